"""The tessellator against the native driver's, over domains, spacings and random levels."""

from collections import Counter

import numpy as np
import pytest

import gsnb
from gsnb.runtime.expansion.runner import Expansion
from gsnb.runtime.expansion.tuning import CPU_TUNING, GPU_TUNING
from gsnb.schedule.stages import DOMAINS, SPACINGS
from tests.runtime.variants import tuned
from tests.tessellation.patches import VERSION, captured, showing_coordinates, with_levels

AWKWARD = [0, -1, np.nan, np.inf, 0.25, 1, 1.00001, 1.0001, 2, 2.00002, 3, 62.5, 63.5, 1e30]


def random_levels(seed, count=70):
    random = np.random.default_rng(seed)
    levels = random.uniform(0.5, 1, (count, 6)) * random.choice([2, 2, 4, 4, 9, 9, 20, 66], (count, 1))
    levels = np.where(random.random((count, 1)) < 0.3, levels.round(), levels)
    levels = np.where(random.random((count, 6)) < 0.08, random.choice(AWKWARD, (count, 6)), levels)
    alike = np.repeat([*AWKWARD, *range(4, 9)], 6).reshape(-1, 6)
    return np.concatenate([levels, alike, 1 + np.eye(6), 1 + 0.3 * np.eye(6)])


def native_positions(stages, levels):
    """Mesa 22.3 numbers the vertices of one draw in 16 bits, so it is given a few patches at a time."""
    captures = []
    for first in range(0, len(levels), 15):
        captures.append(captured(stages, with_levels(levels[first : first + 15]))["gl_Position"] + (0, 0, 0, first))
    return np.concatenate(captures)


def rows(array):
    """The different vertices, each as one number. Coordinates have 16 bits, and the third follows from two."""
    vertices = array.reshape(-1, 4).astype("f8")
    assert not vertices[:, 2].any() or (vertices[:, :3].sum(axis=1) == 1).all()
    return np.unique(vertices @ [2**16, 2**33, 0, 2**34])


def doubled_areas(triangles):
    first, second = (triangles[:, corner, :2].astype("f8") - triangles[:, 0, :2] for corner in (1, 2))
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def assert_is_the_drivers(output, native):
    ours = output["gl_Position"][output.indices]
    np.testing.assert_array_equal(output.source, native[:, 0, 3])
    np.testing.assert_array_equal(ours[:, :, 3], native[:, :, 3])
    np.testing.assert_array_equal(rows(ours), rows(native))


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("domain", DOMAINS)
def test_vertices_counts_and_winding_are_the_drivers(domain, spacing):
    seed = 3 * DOMAINS.index(domain) + SPACINGS.index(spacing)
    stages = showing_coordinates(f"{domain}, {spacing}, {('ccw', 'cw')[seed % 2]}")
    levels = random_levels(seed)
    output, native = gsnb.Program(**stages).run(with_levels(levels)), native_positions(stages, levels)
    assert_is_the_drivers(output, native)
    ours = output["gl_Position"][output.indices]
    assert len(np.unique(output.indices)) == output.vertex_count
    if domain == "isolines":
        np.testing.assert_array_equal(ours, native)
        return
    # The triangles all face the driver's way, and cover the domain once.
    areas, facing = doubled_areas(ours), np.sign(doubled_areas(native).sum())
    assert (areas * facing).min() > -1e-4
    covered = np.bincount(output.source, areas)[np.unique(output.source)]
    np.testing.assert_allclose(covered * facing, 1 if domain == "triangles" else 2, rtol=1e-9)
    directed = np.stack([output.indices, np.roll(output.indices, -1, axis=1)], axis=2).reshape(-1, 2)
    assert len(np.unique(directed.astype("i8") @ [1 << 32, 1])) == len(directed)


@pytest.mark.parametrize("layout", ["triangles, fractional_odd_spacing", "quads", "isolines, fractional_even_spacing"])
def test_point_mode_gives_each_vertex_once(layout):
    stages, levels = showing_coordinates(f"{layout}, point_mode"), random_levels(20, 40)
    output = gsnb.Program(**stages).run(with_levels(levels))
    assert output.topology == "points"
    assert_is_the_drivers(output, native_positions(stages, levels))


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize(
    "tuning",
    [GPU_TUNING, tuned(CPU_TUNING, part_bytes=1 << 18, batch_items=70, first_slice=1 << 16, largest_slice=1 << 16)],
    ids=["GPU shape", "small batches, parts and slices"],
)
def test_every_work_shape_gives_the_same(domain, tuning):
    program = gsnb.Program(**showing_coordinates(f"{domain}, fractional_odd_spacing"))
    levels = random_levels(30)
    levels[40:90, 0] = 0
    data, expansion = with_levels(levels), Expansion(program.compiled, tuning)
    usual, shaped = program.run(data, instances=2), expansion.run(expansion.prepare(data, None, 2))
    assert (len(shaped.parts) > 1) == (tuning is not GPU_TUNING)
    for name in ("indices", "source", "source_instance"):
        np.testing.assert_array_equal(getattr(shaped, name), getattr(usual, name))
    np.testing.assert_array_equal(shaped["gl_Position"], usual["gl_Position"])


@pytest.mark.parametrize("lanes", [4, 8])
@pytest.mark.parametrize("domain", ["triangles", "isolines"])
def test_lanes_that_take_small_patches_in_turn_miss_none(domain, lanes):
    """One lane meets only dropped patches and another all the large ones, and then most patches are dropped."""
    random, number = np.random.default_rng(lanes), np.arange(120_000)
    levels = np.repeat(random.choice([1, 1, 1, 2, 3], len(number)), 6).reshape(-1, 6)
    levels[(number % 8000 < 80) & (number % 8 == 1)] *= 20
    levels[(number % 4 == 2) | ((number > 40_000) & (random.random(len(number)) < 0.9)), 0] = 0
    levels[90_000:119_000, 0] = 0
    program, data = gsnb.Program(**showing_coordinates(domain)), with_levels(levels)
    alone, in_turn = (Expansion(program.compiled, each) for each in (GPU_TUNING, tuned(CPU_TUNING, lanes=lanes)))
    run = in_turn.prepare(data, None, 1)
    expected, output = alone.run(alone.prepare(data, None, 1)), in_turn.run(run)
    numbers = in_turn.launches(run)["0"].workspace(items=len(data), vertex_count=output.vertex_count).numbers
    assert numbers["patch_stride"] == lanes
    np.testing.assert_array_equal(output["gl_Position"], expected["gl_Position"])
    np.testing.assert_array_equal(output.indices, expected.indices)


BLENDS = {
    "triangles": "at.x * corner(0) + at.y * corner(1) + at.z * corner(2)",
    "quads": "mix(mix(corner(0), corner(1), at.x), mix(corner(3), corner(2), at.x), at.y)",
}
SIDES = {"triangles": [(1, 2), (2, 0), (0, 1)], "quads": [(3, 0), (0, 1), (1, 2), (2, 3)]}
CUBE = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("domain", BLENDS)
def test_a_closed_mesh_stays_closed_to_the_bit(domain, spacing):
    random = np.random.default_rng(SPACINGS.index(spacing))
    corners = (np.arange(8)[:, None] >> [2, 1, 0] & 1) * 2 - 1 + random.uniform(-0.4, 0.4, (8, 3))
    faces = np.array(CUBE) if domain == "quads" else np.array(CUBE)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    faces = np.array([np.roll(face, random.integers(4)) for face in faces])
    levels = "".join(f"gl_TessLevelOuter[{n}] = level({a}, {b});" for n, (a, b) in enumerate(SIDES[domain]))
    control = f"""{VERSION}layout(vertices = {faces.shape[1]}) out; uniform float detail;
        float level(int a, int b) {{
            return detail * (1.1 + sin(7.0 * length(gl_in[a].gl_Position + gl_in[b].gl_Position)));
        }}
        void main() {{
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            {levels} gl_TessLevelInner = float[](detail, 0.5 * detail);
        }}"""
    evaluation = f"""{VERSION}layout({domain}, {spacing}) in;
        vec3 corner(int n) {{ return gl_in[n].gl_Position.xyz; }}
        void main() {{
            vec3 at = gl_TessCoord, p = normalize({BLENDS[domain]});
            gl_Position = vec4(p * (1.0 + 0.1 * sin(9.0 * p.x)), 1.0);
        }}"""
    program = gsnb.Program(tess_control=control, tess_evaluation=evaluation)
    for detail in (1.7, 6.3, 23.0):
        output = program.run(gsnb.Primitives({"positions": corners}, faces, domain), {"detail": detail})
        welded = np.unique(output["gl_Position"], axis=0, return_inverse=True)[1].ravel()[output.indices]
        edges = Counter(map(tuple, np.stack([welded, np.roll(welded, -1, axis=1)], axis=2).reshape(-1, 2).tolist()))
        assert len(edges) > 3 * len(faces)
        assert all(edges[b, a] == count for (a, b), count in edges.items())
