"""Uniforms and storage buffers, as a shader sees them."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.runtime.uniforms import UniformPacker

POINT = gsnb.Primitives({}, topology="points", count=1)
LIGHTS = "struct Light { vec3 color; float power[2]; }; uniform Light lights[2];"
BLOCK = "uniform Block { float a; vec2 b; } block;"


@functools.cache
def reading(declarations, expression):
    vertex = f"#version 450 compatibility\n{declarations} out vec4 seen; void main() {{ seen = vec4({expression}); }}"
    return gsnb.Program(None, vertex=vertex)


def seen(declarations, expression, uniforms):
    return reading(declarations, expression).run(POINT, uniforms)["seen"][0].tolist()


@pytest.mark.parametrize(
    "uniforms",
    [
        {"lights[1].color": (1, 2, 3), "lights[0].power[1]": 4},
        {"lights": [{"power": [0, 4]}, {"color": np.array([1, 2, 3])}]},
        {"lights[1]": {"color": [1, 2, 3]}, "lights[0].power[0]": [9, 4]},
        {"lights": {1: ((1, 2, 3), (0, 0)), 0: {"power[1]": 4.0}}},
        {"lights": np.array([((0, 0, 0), (0, 4)), ((1, 2, 3), (0, 0))], [("color", "f8", 3), ("power", "i4", 2)])},
    ],
)
def test_ways_to_set_an_array_of_structs(uniforms):
    assert seen(LIGHTS, "lights[1].color, lights[0].power[1]", uniforms) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "uniforms",
    [{"Block.a": 1, "Block.b": (2, 3)}, {"block.a": 1, "block.b": (2, 3)}, {"Block": {"a": 1.0, "b": (2, 3)}}],
)
def test_ways_to_set_a_block(uniforms):
    assert seen(BLOCK, "block.a, block.b, 0", uniforms) == [1, 2, 3, 0]


@settings(max_examples=9)
@given(st.integers(2, 4), st.integers(2, 4))
def test_a_2d_matrix_is_mathematical_and_a_flat_one_column_major(columns, rows):
    matrices = np.arange(2.0 * rows * columns).reshape(2, rows, columns)
    declared = f"uniform mat{columns}x{rows} m[2];"
    expected = [matrices[1, 0, 1], matrices[1, 1, 0], matrices[1, -1, -1], 0]
    flat = matrices.swapaxes(1, 2).reshape(2, -1)
    for uniforms in ({"m": matrices}, {"m": flat}, {"m": flat.ravel()}, {"m[1]": matrices[1]}, {"m[1]": flat[1]}):
        assert seen(declared, f"m[1][1][0], m[1][0][1], m[1][{columns - 1}][{rows - 1}], 0", uniforms) == expected


def test_an_array_may_be_given_in_part():
    for uniforms in ({"m": [[1, 2], [3, 4]]}, {"m": [[[1, 2], [3, 4]]]}, {"m": [1, 3, 2, 4]}):
        assert seen("uniform mat2 m[3];", "m[0][1], m[1][1]", uniforms) == [2, 4, 0, 0]


def test_unset_uniforms_take_the_initialiser_or_identity_or_zero():
    declared = "uniform mat2 k = mat2(1, 2, 3, 4); uniform mat4 projection, other; uniform float z;"
    expression = "k[0][1], projection[2][2], other[2][2], z"
    assert seen(declared, expression, {"k": np.zeros((2, 2)), "z": 5.0}) == [0, 1, 0, 5]
    assert seen(declared, expression, None) == [2, 1, 0, 0]
    assert reading(declared, expression).uniforms["k"].default == ((1, 3), (2, 4))


def test_integers_bools_and_named_choices():
    declared = "uniform uint u; uniform bvec2 b; uniform int mode; // [flat, smooth, wire]\n"
    assert seen(declared, "u >> 28, b, mode", {"u": 0xF0000000, "b": (0, 0.5), "mode": "wire"}) == [15, 0, 1, 2]


def test_fixed_function_matrices_follow_from_the_two_that_are_set():
    model_view, projection = np.diag([2.0, 4, 1, 1]), np.eye(4) + np.eye(4, k=1)
    uniforms = {"gl_ModelViewMatrix": model_view, "gl_ProjectionMatrix": projection}
    assert seen("", "gl_ModelViewProjectionMatrix[1].xy, gl_NormalMatrix[1].xy", uniforms) == [4, 4, 0, 0.25]


def test_an_array_that_is_changed_in_place_is_read_again():
    values, stored = np.zeros(2), np.zeros(2, "f4")
    declared = "uniform vec2 v; buffer B { float data[]; };"
    for number in (1, 2, 2, 1):
        values[:], stored[:] = number, -number
        assert seen(declared, "v, data[0], data[1]", {"v": values, "B": stored}) == [number, number, -number, -number]


PARTICLES = np.array([((0, 0, 0), 0), ((1, 2, 3), 4)], [("place", "f8", 3), ("age", "i8")])


@pytest.mark.parametrize(
    "value",
    [
        PARTICLES,
        {"items": PARTICLES},
        [{"place": (0, 0, 0), "age": 0}, {"place": (1, 2, 3), "age": 4}],
        PARTICLES.astype([("place", "f4", 3), ("age", "i4")]).tobytes(),
    ],
)
def test_ways_to_fill_a_buffer_of_structs(value):
    declared = "struct P { vec3 place; int age; }; layout(std430) buffer Particles { P items[]; };"
    assert seen(declared, "items[1].place, items[items.length() - 1].age", {"Particles": value}) == [1, 2, 3, 4]


@pytest.mark.parametrize("packing", ["std140", "std430"])
def test_buffer_members_are_padded_by_the_declared_rules(packing):
    declared = f"layout({packing}) buffer B {{ float pair[2]; mat2 m; vec3 points[]; }};"
    uniforms = {"pair": [1, 2], "m": [[0, 3], [0, 0]], "B.points": np.arange(9).reshape(3, 3)}
    assert seen(declared, "pair[1], m[1][0], points[2].y, points.length()", uniforms) == [2, 3, 7, 3]


@pytest.mark.parametrize("packing", ["std140", "std430"])
@pytest.mark.parametrize("head", ["", "vec4 a;", "vec4 a; float b;"])
@pytest.mark.parametrize(("element", "shape"), [("float", ()), ("vec2", (2,)), ("vec3", (3,))])
def test_a_buffer_has_the_length_that_it_was_given(packing, head, element, shape):
    declared = f"layout({packing}) buffer B {{ {head} {element} items[]; }};"
    for count in (0, 1, 3, 0, 4):
        assert seen(declared, "items.length()", {"items": np.ones((count, *shape))}) == [count] * 4


@pytest.mark.parametrize(
    ("uniforms", "message"),
    [
        ({"cuont": 1}, "no uniform 'cuont'. Did you mean 'count'?"),
        ({3: 1}, "no uniform 3"),
        ({"count": 1.5}, r"uniforms\['count'\] \(int\) takes whole numbers, but got 1.5"),
        ({"count": 2**31}, "takes numbers from -2147483648 to 2147483647"),
        ({"count": "3"}, r"uniforms\['count'\] \(int\) must hold real numbers"),
        ({"count": None}, "must hold real numbers"),
        ({"count": [1, 2]}, r"takes one number, but got the shape \(2,\)"),
        ({"m": np.eye(3)}, r"\(mat4\) takes the shape \(4, 4\), but got the shape \(3, 3\)"),
        ({"lights[2].color": (1, 2, 3)}, "past the end of 'lights'"),
        ({"lights[0].colour": (1, 2, 3)}, "Did you mean 'color'"),
        ({"lights[0].color": 1}, r"takes the shape \(3,\), but got one number"),
        ({"lights[0].power": [1, 2, 3]}, r"takes the shape \(2,\)"),
        ({"lights[0]": 1}, "takes a mapping of its members"),
        ({"B": b"abc"}, "got 3 bytes"),
        ({"B": {"dta": [1]}}, "Did you mean 'data'"),
        ({}, "a buffer that the shader reads"),
        ([("count", 1)], "uniforms must map names to values"),
    ],
)
def test_a_bad_uniform_is_named(uniforms, message):
    with pytest.raises(gsnb.DataError, match=message):
        seen(LIGHTS + "uniform int count; uniform mat4 m; buffer B { float data[]; };", "data[0]", uniforms)


@pytest.mark.parametrize("seed", range(4))
def test_python_numbers_are_packed_as_numpy_packs_them(seed):
    source = """layout(points) in; layout(points, max_vertices = 1) out;
        uniform float a; uniform vec3 b[2]; uniform ivec2 c;
        void main() { gl_Position = vec4(b[c.x], a); EmitVertex(); }"""
    packer, random = UniformPacker(gsnb.Program(source).interface), np.random.default_rng(seed)
    for _ in range(20):
        floats = random.choice([0.1, -0.0, 1e-42, 3e9, 1e39, np.nan, -7.3], 4)
        values = {"a": floats[0], "b[1]": floats[1:], "c": random.integers(-(2**31), 2**31, 2) >> random.integers(8)}
        plain = {name: value.tolist() for name, value in values.items()}
        assert packer.pack(plain).slots == packer.pack(values).slots


def test_keys_tell_which_uniforms_changed():
    program = reading("uniform float a, b; uniform sampler2D image;", "a * b * texture(image, vec2(0))")
    image = np.zeros((2, 2))

    def keys(**uniforms):
        bound = program.bindings.prepare({"image": image, **uniforms})
        return [bound.key([name]) for name in program.uniforms]

    before, after = keys(a=1.0), keys(a=2.0)
    image[0, 0] = 1
    assert [old == new for old, new in zip(before, after, strict=True)] == [False, True, True]
    assert [old == new for old, new in zip(after, keys(a=2), strict=True)] == [True, True, False]


@pytest.mark.parametrize("form", [tuple, list, np.array])
def test_a_change_of_bits_alone_is_a_change(form):
    vertex = """uniform vec2 pair; uniform float one; buffer Data { float item[]; }; uniform sampler1D row;
        out uvec4 bits;
        void main() { bits = floatBitsToUint(vec4(pair.x, one, item[0], texelFetch(row, 0, 0).x)); }"""
    program, data = gsnb.Program(vertex=vertex), gsnb.shapes.point_cloud(1)
    for number in (0.0, -0.0, 0, np.nan, -np.nan, 0.0):
        pair = form((number, 1.0))
        bits = program.run(data, {"pair": pair, "one": number, "item": pair, "row": pair})["bits"]
        assert bits.tolist() == [[np.float32(number).view(np.uint32)] * 4]
