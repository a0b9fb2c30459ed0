"""The work on the CPU around a run, at a usual size and at ten times it. Linear work grows about tenfold."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import gsnb
from gsnb.geometry.files import save

SIZES = ((256, 129), (810, 406))  # spheres of 65,536 and 656,100 triangles
REPEATS = 5


def median_seconds(work, prepare):
    """`prepare` is not timed. It makes new input each time, so that no cached result is measured."""
    work(prepare())
    times = []
    for _ in range(REPEATS):
        subject = prepare()
        start = time.perf_counter()
        work(subject)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def jobs(mesh, folder):
    """Each job's name, its work, and what makes its input."""
    arrays = {name: array.astype(np.float64) for name, array in mesh.attributes.items()}
    indices = mesh.indices.astype(np.int64)
    program = gsnb.Program(None)

    def fresh():
        return gsnb.Primitives(arrays, indices)

    def read_back(output):
        return output["gl_Position"], output.indices

    yield "Primitives(...) from float64", lambda _: fresh(), lambda: None
    yield "triangle strip assembly", len, lambda: gsnb.Primitives(arrays, indices[:, 0], "triangle_strip")
    yield "triangle adjacency", lambda data: data.assemble("triangles_adjacency"), fresh
    yield "line adjacency", lambda data: data.assemble("lines_adjacency"), lambda: gsnb.shapes.helix(segments=len(mesh))
    yield "edges()", gsnb.Primitives.edges, fresh
    yield "read-back", read_back, lambda: program.run(mesh).wait()
    yield "render, 640 x 480", lambda data: program.render(data, size=(640, 480)), lambda: mesh
    for ending in ("obj", "stl", "ply", "glb"):
        path = folder / f"mesh.{ending}"
        yield f"save .{ending}", lambda data, path=path: save(data, path), fresh
        yield f"load .{ending}", gsnb.load, lambda path=path: path


def main():
    meshes = [gsnb.shapes.sphere(1, *size) for size in SIZES]
    print(f"{'triangles':<30}{len(meshes[0]):>12,}{len(meshes[1]):>12,}{'growth':>9}")
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
        for pair in zip(jobs(meshes[0], Path(usual)), jobs(meshes[1], Path(large)), strict=True):
            first, second = (1000 * median_seconds(work, prepare) for _, work, prepare in pair)
            print(f"{pair[0][0]:<30}{first:>9.1f} ms{second:>9.1f} ms{second / first:>8.1f}x", flush=True)


if __name__ == "__main__":
    main()
