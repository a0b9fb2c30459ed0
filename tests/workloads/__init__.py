"""Unlike geometry shaders with data of any size. The benchmark times them, and the tests check them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import gsnb
from gsnb.effects.cube_cases import case_table
from gsnb.effects.programs import shader_path

FOLDER = Path(__file__).parent
# Powers of two, so that both drivers place a vertex at exactly the same point and decide alike about it.
PLACEMENT = np.diag([1.0, 0.5, 1.0, 1.0])


@dataclass(frozen=True)
class Case:
    geometry: Path | str
    vertex: Path | str | None
    data: gsnb.Primitives
    uniforms: dict
    options: dict = field(default_factory=dict)
    varied: str = "k"  # a float uniform to change on each call; where counts depend on one, that one

    def program(self):
        return gsnb.Program(self.geometry, vertex=self.vertex, defines=self.options.get("defines"))


@dataclass(frozen=True)
class Workload:
    name: str
    kind: str
    make: Callable[[int], Case]  # from a number of input primitives
    sizes: tuple[int, ...] = ()  # for the benchmark, if it is not to choose them


def sphere(triangles):
    rings = max(3, round((triangles / 4) ** 0.5))
    return gsnb.shapes.sphere(1, 2 * rings, rings + 1)


def bumpy_sphere(triangles):
    """Rough enough that about a tenth of its edges are silhouettes, and on a grid that floats hold exactly."""
    mesh = sphere(triangles)
    noise = np.random.default_rng(1).uniform(-1, 1, mesh.positions.shape)[mesh.welded]
    grid = 16 * 2 ** np.ceil(np.log2(triangles) / 2)
    return mesh.with_attributes(positions=np.round((mesh.positions + noise * 1.2 / triangles**0.5) * grid) / grid)


def scattered(topology, corners):
    def make(primitives):
        positions = np.random.default_rng(0).random((primitives * corners, 3))
        return gsnb.Primitives({"positions": positions}, topology=topology)

    return make


def own(name, kind, shader, make_data, uniforms=None, **options):
    def make(primitives):
        data = make_data(primitives)
        vertex = "mesh.vert" if "normals" in data.attributes else "point.vert"
        values = {"placement": PLACEMENT, "k": 0.1, **(uniforms or {})}
        return Case(
            FOLDER / f"{shader}.geom", FOLDER / vertex, data, values, options, "cut" if "cut" in values else "k"
        )

    return Workload(name, kind, make)


def displace(triangles):
    uniforms = {"level": 4, "amplitude": 0.2}
    return Case(shader_path("displace.geom"), FOLDER / "plain.vert", sphere(triangles), uniforms, {}, "amplitude")


def marching_cubes(cells):
    side = max(2, round(cells ** (1 / 3)))
    x, y, z = np.ogrid[: side + 1, : side + 1, : side + 1]
    gyroid = sum(np.sin(a / 3) * np.cos(b / 3) for a, b in ((x, y), (y, z), (z, x)))
    # On a coarse grid of values, so that no corner is within rounding of the level.
    volume = gsnb.Texture((np.round(gyroid * 64) / 64).astype("f4"), filter="nearest")
    uniforms = {"level": 0.2, "side": side, "volume": volume, "cases": case_table()}
    data = gsnb.Primitives({}, topology="points", count=side**3)
    return Case(FOLDER / "cubes.geom", FOLDER / "numbered.vert", data, uniforms, {}, "level")


POINTS = scattered("points", 1)
WORKLOADS = [
    Workload("bundled displace, level 4", "uniform", displace, (400, 4096, 65536)),
    own("tessellation, fixed level 4", "fixed", "tessellate", sphere, defines={"LEVEL": 4}),
    own("tessellation, uniform level 6", "uniform", "tessellate", sphere, {"level": 6}),
    own("sprites", "fixed", "sprites", POINTS),
    own("Bezier strips of 65", "fixed", "bezier", scattered("lines_adjacency", 4)),
    own("streamlines of 48", "fixed", "streamlines", POINTS),
    own("three short strips", "fixed", "normals", sphere),
    own("tubes", "fixed", "tubes", scattered("lines", 2)),
    own("six invocations", "fixed", "shells", sphere),
    own("points culled to 50%", "data", "cull", POINTS, {"cut": 0.5}),
    own("points culled to 5%", "data", "cull", POINTS, {"cut": 0.05}),
    own("back faces culled", "data", "backfaces", sphere, {"cut": 0.001}),
    own("silhouettes", "data", "silhouette", bumpy_sphere, {"cut": 1e-12}, adjacency=True),
    own("blades of 2 to 16 triangles", "data", "blades", POINTS, {"cut": 8.0}),
    Workload("marching cubes", "data", marching_cubes),
]
