"""Each bundled effect at two sizes, and five of them beside the libraries that do the same job.

Times are the least of several runs, and rivals take turns. Give "examples", "peers", "fields" or "memory" to run
one part. On a busy machine add "cpu", which counts the time of all cores in place of the clock's.
"""

import itertools
import subprocess
import sys
import time

import numpy as np

import gsnb
from gsnb import effects, shapes
from gsnb.effects.examples import EXAMPLES
from gsnb.effects.examples.fields import lattice, whirlwind
from tests.benchmarks import scaled_examples
from tests.benchmarks.bench_expansion import timed
from tests.effects.pictures import effect_in

SIDE = 256


def cpu_time(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def least(*works, rounds=7):
    """The milliseconds of each."""
    measure = cpu_time if "cpu" in sys.argv[1:] else timed
    return 1000 * np.min([[measure(work) for work in works] for _ in range(rounds)], axis=0)


def moving(effect, name):
    """What a slider asks for: a new value, and the output for it."""
    values = itertools.cycle(effect.uniforms[name] + np.array([1e-4, 2e-4]))

    def work():
        effect.uniforms[name] = next(values)
        return effect.output.wait()

    return work


def examples():
    print(f"{'effect':<15}" + f"{'primitives':>13}{'expand ms':>11}{'frame ms':>10}" * 2)
    for name, example in EXAMPLES.items():
        print(f"{name:<15}" + "".join(example_columns(example, scale) for scale in (1, 10)), flush=True)


def example_columns(example, scale):
    """The effect with its passes and what is upstream of it, and then one 640 x 480 frame."""
    built = getattr(scaled_examples, example.name)(scale)
    viewer = gsnb.show(built, play=False, **example.view)
    members = [item for item in effect_in(built, example.name).iter() if isinstance(item, gsnb.Effect)]
    links = list(dict.fromkeys(link for member in members for link in member.chain))
    runs = [(link.program, link.data, link.values) for link in links]
    expand, frame = least(
        lambda: [program.run(data, values).wait() for program, data, values in runs],
        viewer._figure.stage.draw,
        rounds=4,
    )
    primitives = len(effect_in(built, example.name).output)
    viewer.close()
    return f"{primitives:>13,}{expand:>11.1f}{frame:>10.1f}"


def compare(job, ours, rivals, rounds=7):
    count = len(ours())
    own, *others = least(ours, *rivals.values(), rounds=rounds)
    for rival, other in zip(rivals, others, strict=True):
        print(f"{job:<40}{count:>11,}{own:>9.1f}  {rival:<14}{other:>8.1f}{other / own:>7.2f}x", flush=True)


def blob():
    x, y, z = np.meshgrid(*[np.linspace(-1, 1, SIDE, dtype=np.float32)] * 3, indexing="ij", sparse=True)
    return np.sqrt(x**2 + y**2 + z**2) - 0.75 + 0.1 * np.sin(7 * x) * np.sin(7 * y) * np.sin(7 * z)


def other_volumes():
    """Unlike the blob: full of surface, nearly empty, small, and laid out and typed as scans that VTK has read."""
    random, (x, y, z) = np.random.default_rng(0), np.ogrid[-1:1:300j, -1:1:280j, -1:1:190j]
    yield "noise 80^3", random.normal(size=(80, 80, 80)).astype(np.float32)
    yield "thin ring", (np.hypot(np.hypot(x - 0.4, y) - 0.5, z) - 0.02).astype(np.float32)
    yield "blob 32^3", blob()[::8, ::8, ::8].copy()
    yield "int16 scan", np.asfortranarray(900 * np.sin(9 * x * y) * np.cos(7 * z) - 300, np.int16)
    x, y, z = np.ogrid[-1:1:512j, -1:1:512j, -1:1:100j]
    yield "512^2 x 100", np.asfortranarray(1000 * (0.6 - x * x - 2 * y * y - z**4), np.int16)


def compare_isosurfaces(name, volume, level=0.0, **rivals):
    import pyvista

    grid = pyvista.ImageData(dimensions=volume.shape[::-1])
    grid["values"] = volume.ravel()
    settings = {"method": "flying_edges", "compute_normals": True, "compute_scalars": False}
    rivals["flying edges"] = lambda: grid.contour([level], **settings)
    compare(f"isosurface {name}, a new level", moving(effects.isosurface(volume, level), "level"), rivals, 5)
    compare(f"isosurface {name}, a new array", lambda: effects.isosurface(volume, level).output.wait(), rivals, 3)


def compare_tubes(name, lines, sides, caps=True):
    """`lines` are (lines, points, 3)."""
    import pyvista

    count, length, _ = lines.shape
    cells = np.insert(np.arange(count * length).reshape(count, length), 0, length, axis=1)
    theirs = pyvista.PolyData(lines.reshape(-1, 3), lines=cells.ravel())
    rival = {"PyVista": lambda: theirs.tube(radius=0.002, n_sides=sides, capping=caps)}

    def ours():
        return effects.tubes(lines, 0.002, sides, caps=caps, color="white")

    compare(f"tubes, {name}, a new radius", moving(ours(), "radius"), rival)
    compare(f"tubes, {name}, new points", lambda: ours().output.wait(), rival, 4)


def peers():
    import pyvista
    from skimage.measure import marching_cubes

    print(f"{'job':<40}{'triangles':>11}{'gsnb ms':>9}  {'peer':<14}{'ms':>8}{'ratio':>8}")
    volume = blob()
    compare_isosurfaces(f"{SIDE}^3", volume, **{"scikit-image": lambda: marching_cubes(volume, 0)})
    for name, other in other_volumes():
        compare_isosurfaces(name, other, 0.5 if other.dtype.kind == "i" else 0.0)

    helix = np.array(shapes.helix(turns=200, segments=100_000).positions)[None]
    compare_tubes("helix", helix, 8)
    compare_tubes("helix, no caps", helix, 8, caps=False)
    walks = np.random.default_rng(0).normal(0.02, 0.02, (5000, 10, 3)).cumsum(axis=1, dtype=np.float32)
    compare_tubes("5,000 short walks", walks, 12)

    torus = shapes.torus(segments=256, rings=128)
    mesh = pyvista.PolyData.from_regular_faces(np.array(torus.positions), torus.assemble("triangles").astype(int))
    mesh["normals"] = np.array(torus.attributes["normals"])

    def warped():
        fine = mesh.subdivide(2, "linear")
        fine["heights"] = np.sin(5 * fine.points).prod(axis=1)
        fine.point_data.active_normals_name = "normals"
        moved = fine.warp_by_scalar("heights", factor=0.2)
        return moved.compute_normals(cell_normals=False, consistent_normals=False)

    compare("displace, level 4", moving(effects.displace(torus, 4), "amplitude"), {"PyVista": warped}, 4)


def fields():
    print(f"{'job':<40}{'primitives':>11}{'gsnb ms':>9}  {'peer':<14}{'ms':>8}{'ratio':>8}")
    for count, rounds in ((10_000, 20), (100_000, 4)):
        compare_glyphs(count, rounds)
    for count, rounds in ((500, 20), (5000, 4)):
        compare_streamlines(count, rounds)


def compare_glyphs(count, rounds):
    """Both turn and size the same arrow, with its normals, and give each a value for its colour."""
    import pyvista

    points, directions = np.random.default_rng(0).normal(size=(2, count, 3)).astype(np.float32)
    one = effects.glyphs([(0, 0, 0)], scale=1).output
    arrow = pyvista.PolyData.from_regular_faces(np.array(one.positions), one.indices.astype(int))
    arrow.point_data.active_normals = np.array(one["normal"])
    cloud = pyvista.PolyData(points)
    cloud["wind"] = directions
    rival = {"PyVista": lambda: cloud.glyph(orient="wind", scale="wind", factor=0.1, geom=arrow)}

    def ours():
        return effects.glyphs(points, "arrow", directions, 0.1)

    compare(f"glyphs, {count:,}, a new scale", moving(ours(), "scale"), rival, rounds)
    compare(f"glyphs, {count:,}, new arrays", lambda: ours().output.wait(), rival, rounds)


def compare_streamlines(count, rounds):
    """Both take the same steps of the fourth order, and neither works out the vorticity."""
    import pyvista

    field, seeds = whirlwind(lattice(65)).astype(np.float32), np.random.default_rng(0).uniform(-0.7, 0.7, (count, 3))
    grid = pyvista.ImageData(dimensions=field.shape[:3], spacing=(1 / 32,) * 3, origin=(-1, -1, -1))
    grid["wind"] = field.reshape(-1, 3, order="F")
    settings = {"integrator_type": 4, "integration_direction": "forward", "compute_vorticity": False}
    steps = {"step_unit": "l", "initial_step_length": 1 / 64, "max_length": 3}

    def theirs():
        return grid.streamlines_from_source(pyvista.PolyData(seeds), "wind", **settings, **steps)

    def ours():
        return effects.streamlines(field, seeds, spacing=1 / 32, origin=(-1, -1, -1), length=3, step=1 / 64)

    assert abs(ours().output.vertex_count / theirs().n_points - 1) < 0.02
    compare(f"streamlines, {count:,}, a new length", moving(ours(), "length"), {"PyVista": theirs}, rounds)
    compare(f"streamlines, {count:,}, new arrays", lambda: ours().output.wait(), {"PyVista": theirs}, rounds)


def memory():
    """In a process of its own. It goes first, since a new process inherits the peak of its parent."""
    job = (
        "import resource, sys, gsnb; from tests.benchmarks.bench_effects import blob;"
        "gsnb.effects.isosurface(blob()).output.wait();"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == 'darwin' else 10))"
    )
    peak = subprocess.run([sys.executable, "-c", job], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    print(f"isosurface {SIDE}^3: the whole process peaks at {peak} MiB")


def main():
    for part in (memory, examples, peers, fields):
        if part.__name__ in sys.argv[1:] or set(sys.argv[1:]) <= {"cpu"}:
            part()
            print()


if __name__ == "__main__":
    main()
