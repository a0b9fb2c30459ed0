"""Many small primitives go through a visibility buffer. The picture must be the one that the rasteriser gives."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.runtime.draw import visibility
from gsnb.runtime.expansion import runner
from tests.runtime.draw import pictures
from tests.runtime.draw.deferring import deferring, skip_without_kernels
from tests.runtime.draw.pictures import BACKGROUND, SIZE, assert_alike, scatter
from tests.runtime.draw.test_conventions import FLAT, painting

TOPOLOGIES = pytest.mark.parametrize("topology", ["points", "lines", "triangles"])
VERTEX = "layout(location = 0) in vec4 position; layout(location = 1) in vec4 color; " + (
    "layout(location = 0) out vec4 tint; void main() { gl_Position = position; tint = color; }"
)
FRAGMENT = "layout(location = 0) in vec4 tint; layout(location = 0) out vec4 result; " + (
    "void main() { result = vec4(tint.r, gl_FragCoord.yzw / vec3(48, 1, 2)); }"
)
HLSL = """
    struct Corner { float4 place : SV_Position; nointerpolation float first : FIRST; noperspective float even : EVEN; };
    Corner VS(float4 position : POSITION, float4 color : COLOR) {
        Corner corner = { position, color.r, color.g };
        return corner;
    }
    float4 PS(Corner corner) : SV_Target { return float4(corner.first, corner.even, corner.place.zw / 2); }"""


@pytest.fixture(autouse=True, scope="module")
def _needs_the_kernel():
    skip_without_kernels()


def both_ways(program, data, uniforms=None, *, size=SIZE, **options):
    """The picture with deferring allowed, the rasteriser's, and whether the first was deferred."""
    images, found = [], []
    for always in (True, False):
        with deferring(always) as searches:
            images.append(program.render(data, uniforms, size=size, background=BACKGROUND, **options))
        found += searches
    return *images, bool(found) and all(found)


def check(program, data, *, stray=0.005, **options):
    deferred, rasterised, was_deferred = both_ways(program, data, **options)
    assert was_deferred
    assert_alike(deferred, rasterised, stray)
    return deferred


@pytest.fixture(scope="module")
def plain():
    return pictures.program()


@TOPOLOGIES
@settings(max_examples=8)
@given(seed=st.integers(0, 1000), width=st.integers(33, 130), depth_test=st.booleans())
def test_the_picture_is_opengls(plain, topology, seed, width, depth_test):
    data, options = scatter(400, topology, seed, reach=1.3), {"size": (width, 70), "depth_test": depth_test}
    assert_alike(check(plain, data, stray=0.03, **options), pictures.native(data, **options), 0.02)


@TOPOLOGIES
@pytest.mark.parametrize("depth_test", [False, "less", "less_equal"])
@pytest.mark.parametrize("vulkan", [False, True])
def test_ties_of_place_and_depth_fall_as_the_rasterisers_do(topology, depth_test, vulkan):
    random = np.random.default_rng(0)
    corners = 3 if topology == "triangles" else 2
    starts = random.integers(8, 120, (600 // corners, 1, 2))
    halves = np.hstack([starts, starts + random.integers(-6, 7, (len(starts), corners - 1, 2))]).reshape(-1, 2)
    position = np.column_stack([halves / 64 - 1, random.integers(1, 3, len(starts)).repeat(corners) / 4, np.ones(600)])
    data = gsnb.Primitives({"position": position, "color": random.random((600, 4))}, topology=topology)
    vertex, fragment = ("#version 450\n" + stage for stage in (VERTEX, FRAGMENT))
    program = gsnb.Program(vertex=vertex, fragment=fragment, language="vulkan" if vulkan else "glsl")
    check(program, data, size=(64, 64), depth_test=depth_test)


@TOPOLOGIES
def test_what_a_fragment_is_given(topology):
    data = scatter(300, topology)
    data = data.with_attributes(position=np.abs(data.attributes["position"]) * (1, -1, 1, 1))
    check(pictures.program(**FLAT), data, color_write="rg", clear_depth=0.8)
    check(pictures.program(fragment=painting("vec4(gl_PrimitiveID / 300.0, gl_FrontFacing, tint.zw)")), data)
    check(gsnb.Program(vertex=HLSL, fragment=HLSL, language="hlsl"), data)
    check(gsnb.Program(vertex=pictures.VERSION + pictures.VERTEX), data)


def test_lines_that_pass_behind_the_eye_or_are_not_finite(plain):
    data = scatter(120, "lines", reach=1.5)
    position = data.attributes["position"] * np.tile([-1, 1, 1, 1], 30)[:, None]
    expected = pictures.native(data.with_attributes(position=position))
    spoilt = np.tile(np.float32([[0.5, 0.5, 0, 1], [-0.5, 0, 0, 1]]), (5, 1))
    spoilt[[0, 3, 4, 7], [0, 1, 2, 3]], spoilt[8] = np.nan, 0
    attributes = {"position": np.vstack([position, spoilt]), "color": np.resize(data.attributes["color"], (130, 4))}
    assert_alike(both_ways(plain, gsnb.Primitives(attributes, topology="lines"))[0], expected)


def test_lines_across_a_very_wide_picture_are_whole(plain):
    heights = (np.arange(200).repeat(2) + 0.5) / 100 - 1
    position = np.column_stack([np.tile([-2, 2], 200), heights, 0 * heights, np.ones(400)])
    data = gsnb.Primitives({"position": position, "color": np.ones((400, 4))}, topology="lines")
    assert (check(plain, data, size=(4000, 200)) == 255).all()


@pytest.mark.parametrize("depth_test", [True, False])
def test_layers_and_parts(monkeypatch, depth_test):
    geometry = """layout(lines) in; layout(line_strip, max_vertices = 2) out; in vec4 tint[]; out vec4 shade;
        void main() { for (int i = 0; i < 2; i++) {
            gl_Position = gl_in[i].gl_Position; shade = tint[i]; gl_Layer = gl_PrimitiveIDIn % 2; EmitVertex(); } }"""
    small_parts = dataclasses.replace(runner.device_tuning(), part_bytes=1 << 14)
    monkeypatch.setattr(runner, "device_tuning", lambda: small_parts)
    program, data = (
        pictures.program(geometry, fragment=pictures.FRAGMENT.replace("tint", "shade")),
        scatter(900, "lines"),
    )
    assert len(program.run(data).parts) > 1
    check(program, data, layers=2, depth_test=depth_test, stray=0.01)


@pytest.mark.parametrize(
    ("stages", "options"),
    [
        ({"fragment": painting("tint; if (tint.r > 0.5) discard")}, {}),
        ({"fragment": painting("tint; gl_FragDepth = tint.g")}, {}),
        ({"fragment": painting("fwidth(tint)")}, {}),
        ({"fragment": painting("texture(image, tint.xy)", "uniform sampler2D image;")}, {}),
        ({"vertex": pictures.VERTEX.replace("tint =", "gl_ClipDistance[0] = color.r - 0.5; tint =")}, {}),
        ({}, {"blend": "alpha"}),
        ({}, {"depth_write": False}),
        ({}, {"depth_test": "greater", "clear_depth": 0}),
        ({}, {"depth_clamp": True}),
        ({}, {"stencil": {"compare": "equal", "depth_pass": "increment"}}),
        ({}, {"line_width": 2}),
        ({}, {"depth_bias": (1, 1)}),
        ({}, {"samples": 4}),
        ({}, {"viewports": [(5, 5, 30, 30)]}),
    ],
)
def test_the_rasteriser_draws_what_needs_more_than_the_nearest_line(stages, options):
    uniforms = {"image": gsnb.Texture(np.eye(64), mipmaps=True)} if "image" in stages.get("fragment", "") else None
    assert not both_ways(pictures.program(**stages), scatter(100, "lines"), uniforms, **options)[2]


def test_few_lines_in_each_of_many_layers_get_no_buffer_for_each():
    geometry = """layout(lines) in; layout(line_strip, max_vertices = 2) out; void main() {
        for (int i = 0; i < 2; i++) {
            gl_Position = gl_in[i].gl_Position; gl_Layer = gl_PrimitiveIDIn; EmitVertex(); } }"""
    program, data = pictures.program(geometry, fragment=None), scatter(200, "lines")
    with deferring() as searches:
        program.render(data, size=SIZE, layers=100)
        assert not searches
        program.render(data, size=SIZE)
    assert searches == [True]


# Triangles alone


def specks(count, seed=0, size=0.1):
    """Triangles of a few pixels, some of them across the picture's rim and the near and far planes."""
    data, random = scatter(3 * count, seed=seed), np.random.default_rng(seed)
    places = random.uniform(-1.1, 1.1, (count, 1, 3)) + random.uniform(-size, size, (count, 3, 3))
    w = data.attributes["position"][:, 3:]
    return data.with_attributes(position=np.hstack([places.reshape(-1, 3) * w, w]))


@settings(max_examples=10)
@given(
    seed=st.integers(0, 1000),
    cull=st.sampled_from([None, "back", "front"]),
    front_face=st.sampled_from(["ccw", "cw"]),
    language=st.sampled_from(["glsl", "vulkan"]),
)
def test_small_triangles_and_their_sides(seed, cull, front_face, language):
    fragment = FRAGMENT.replace("vec4(tint.r,", "vec4(gl_FrontFacing ? tint.r : 0.0,")
    program = gsnb.Program(vertex="#version 450\n" + VERTEX, fragment="#version 450\n" + fragment, language=language)
    check(program, specks(900, seed), cull=cull, front_face=front_face)


@pytest.mark.parametrize("size", [(64, 48), (700, 333)])
def test_a_sheet_has_no_holes_between_small_large_and_clipped_triangles(plain, size):
    """It reaches past every side of the picture, and its rows and columns are of very unequal widths."""
    random = np.random.default_rng(1)
    steps = (random.random((2, 40)) ** 8).cumsum(axis=1)
    x, y = np.meshgrid(*(6 * steps / steps[:, -1:] - 3.2))
    w = 1 + 0.1 * x
    position = np.stack([0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x, 0 * x, w], axis=-1).reshape(-1, 4)
    corners = np.arange(1600).reshape(40, 40)[:-1, :-1].reshape(-1, 1) + np.array([0, 1, 41, 40])
    data = gsnb.Primitives({"position": position, "color": np.ones((1600, 4))}, corners, "quads")
    assert (check(plain, data, size=size) == 255).all()


def test_triangles_that_pass_behind_the_eye_or_are_not_finite(plain):
    data = scatter(90, reach=1.5)
    position = data.attributes["position"] * np.tile([-1, 1, 1, 1, 1], 18)[:, None]
    expected = pictures.native(data.with_attributes(position=position), size=(150, 120))
    spoilt = np.tile(np.float32([[0.5, 0.5, 0, 1], [-0.5, 0, 0, 1], [0, -0.5, 0, 1]]), (6, 1))
    spoilt[[0, 4, 8, 9], [0, 1, 2, 3]], spoilt[12], spoilt[15, 0] = np.nan, 0, np.inf
    attributes = {"position": np.vstack([position, spoilt]), "color": np.resize(data.attributes["color"], (108, 4))}
    picture, _, was_deferred = both_ways(plain, gsnb.Primitives(attributes), size=(150, 120))
    assert was_deferred
    assert_alike(picture, expected)


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_clip_space_of_any_scale(plain, unit):
    data = specks(400)
    check(plain, data.with_attributes(position=unit * data.attributes["position"]))


def test_one_triangle_over_a_large_picture_is_whole(plain):
    data = gsnb.Primitives({"position": [(-9, -9, 0, 1), (30, -9, 0, 1), (-9, 30, 0, 1)], "color": np.ones((3, 4))})
    assert (check(plain, data, size=(4000, 300)) == 255).all()


def test_more_inputs_than_the_rasteriser_carries():
    vertex = pictures.VERTEX.replace("void main() {", "out vec4 many[24]; noperspective out float even; void main() {")
    vertex = vertex.replace("tint =", "even = color.a; for (int i = 0; i < 24; i++) many[i] = color / (i + 1); tint =")
    fragment = painting(
        "vec4(many[int(tint.r * 23)].gb * 9, many[0].r, even)", "in vec4 many[24]; noperspective in float even;"
    )
    check(pictures.program(vertex=vertex, fragment=fragment), specks(400), stray=0.02)


def crowd(count=17_000, zoom=1):
    """Specks that are all between the near and far planes."""
    data = specks(count, size=0.03)
    return data.with_attributes(position=data.attributes["position"] * np.array([zoom, zoom, 0.5, 1]))


def test_with_no_memory_to_spare_the_rasteriser_draws(plain, monkeypatch):
    refusals = []

    def refuse(*arguments):
        refusals.append(arguments)
        raise MemoryError

    monkeypatch.setattr(visibility, "copied_table", refuse)
    assert_alike(plain.render(crowd(), size=SIZE, background=BACKGROUND), pictures.native(crowd()))
    assert refusals


def test_only_many_small_triangles_are_worth_it(plain):
    floor = scatter(3).attributes
    with_floor = {name: np.vstack([floor[name], array]) for name, array in crowd().attributes.items()}
    cases = crowd(3000), scatter(51_000), crowd(zoom=9), crowd(), gsnb.Primitives(with_floor)
    with deferring() as searches:
        for data in cases:
            assert_alike(plain.render(data, size=SIZE, background=BACKGROUND), pictures.native(data))
    assert searches == [False, False, True, True]
