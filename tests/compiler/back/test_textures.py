"""Every texture function on every kind of sampler, against the native driver."""

import numpy as np
import pytest

import gsnb
from gsnb.compiler.ir import builtins
from gsnb.compiler.ir.builtins import textures
from gsnb.schedule.types import scalar_count
from tests import oracle
from tests.compiler import probes

POINTS = 16
EXTENTS = {"1D": (8,), "Buffer": (37,), "2D": (4, 8), "2DRect": (4, 8), "3D": (4, 4, 8), "Cube": (6, 4, 4)}


def make_texture(sampler, wrap):
    random = np.random.default_rng(3)
    shape = (3,) * sampler.arrayed + EXTENTS[sampler.dimension] + (() if sampler.shadow else (4,))
    mipmaps = sampler.kind == "float" and not sampler.shadow and sampler.dimension not in ("Buffer", "2DRect")
    if sampler.kind == "float":
        return gsnb.Texture(random.random(shape, "f4"), wrap=wrap, mipmaps=mipmaps)
    return gsnb.Texture(random.integers(-99 * (sampler.kind == "int"), 99, shape), wrap=wrap, filter="nearest")


def in_glsl(name, sampler, form):
    """gsnb takes some more forms than GLSL 4.50 has."""
    layered = sampler.arrayed and sampler.dimension != "1D"
    if sampler.dimension in ("2DRect", "Buffer") and ("Lod" in name or "Levels" in name or "bias" in form):
        return False
    if sampler.shadow and (("level" in form and name != "textureSize") or "bias" in form):
        return not (layered or sampler.dimension == "Cube")
    return not ("reference" in form and "dx" in form)


def argument(role, value_type, name, sampler, levels):
    """Cube maps are read away from the seams, which OpenGL by default does not filter across."""
    axes = textures.AXES[sampler.dimension]
    if role == "position" and name.startswith("texelFetch"):
        return f"{value_type}(ivec4(id % 2, id / 2 % 2, id / 4 % 2, 0))" if sampler.dimension != "Buffer" else "2 * id"
    if role == "position":
        place = {"Cube": "direction[id]", "2DRect": "place[id] * 4.0"}.get(sampler.dimension, "place[id]")
        parts = [f"({place}).{axis}" for axis in "xyz"[:axes]] + ["other[id].x * 4.0 - 1.0"] * sampler.arrayed
        parts += ["other[id].y"] * (scalar_count(value_type) - len(parts))
        if "Proj" in name:
            parts[-1] = "1.0 + other[id].z"
        return f"{value_type}({', '.join(parts)})"
    if role == "level" and name == "textureSize":
        # The native driver gives neighbouring invocations the size of one and the same level.
        return str(int(levels))
    if role == "level":
        return f"{value_type}(id % 2)" if levels else f"{value_type}(0)"
    return {
        "reference": "other[id].y",
        "dx": f"{value_type}(0.001)",
        "dy": f"{value_type}(0.001)",
        "offset": f"{value_type}(ivec3(1, 0, 0))" if name.startswith("texel") else f"{value_type}(ivec3(1, -2, 3))",
        "offsets": "ivec2[4](ivec2(1, 0), ivec2(-2, 1), ivec2(0, 3), ivec2(2, 2))",
        "component": "2",
    }[role]


def make_uniforms():
    random = np.random.default_rng(5)
    direction = random.uniform(-0.45, 0.45, (POINTS, 3))
    direction[range(POINTS), np.arange(POINTS) % 3] = np.where(np.arange(POINTS) % 2, 1, -1)
    return {
        "place": random.uniform(-1.5, 2.5, (POINTS, 3)),
        "direction": direction,
        "other": random.random((POINTS, 3)),
    }


SAMPLERS = [
    pytest.param(sampler, ("repeat", "mirror", "clamp", "mirror", "repeat")[number % 5], id=str(sampler))
    for number, sampler in enumerate(textures.sampler_types())
]


@pytest.mark.parametrize(("sampler", "wrap"), SAMPLERS)
def test_lookups_match_the_native_driver(sampler, wrap):
    texture = make_texture(sampler, "clamp" if sampler.dimension == "Cube" else wrap)
    uses = []
    for name in textures.ROWS:
        results = {signature.parameters: signature.result for signature in builtins.overloads(name)}
        for form in textures.forms(name, sampler):
            if in_glsl(name, sampler, form) and "bias" not in form and not builtins.fragment_only(name):
                arguments = [argument(*part, name, sampler, texture.mipmaps) for part in form.items()]
                use = f"{name}({', '.join(['image', *arguments])})"
                uses.append((use, *probes.emitted(use, results[sampler, *form.values()])[0]))
    uniforms = make_uniforms()
    declarations = f"uniform {sampler} image; uniform vec3 {', '.join(f'{name}[{POINTS}]' for name in uniforms)};"
    source = probes.shader([line for _, line, _ in uses], declarations)
    uniforms["image"] = texture
    expected, actual = probes.native(source, uniforms, POINTS), probes.ours(source, uniforms, POINTS)
    faults = [
        fault
        for number, (use, _, kind) in enumerate(uses)
        for fault in probes.differences(use, kind, actual[:, number], expected[:, number], 5e-3)
    ]
    assert not faults, "\n".join(faults)


def test_each_primitive_gets_the_size_of_its_own_level():
    source = probes.shader(["bits.xy = uvec2(textureSize(image, id)); EmitVertex();"], "uniform sampler2D image;")
    sizes = probes.ours(source, {"image": gsnb.Texture(np.zeros((3, 10, 4)), mipmaps=True)}, 4)[:, 0, :2]
    assert sizes.tolist() == [[10, 3], [5, 1], [2, 1], [1, 1]]


def test_samplers_in_arrays_structs_and_parameters():
    declarations = """
        struct Layer { float weight; sampler2D maps[2]; vec2 shift; };
        uniform Layer layers[2];
        uniform sampler2D plain, many[3];
        uniform int pick;
        vec4 read(sampler2D map, vec2 place) { return texture(map, place); }
        vec4 relay(sampler2D map) { return read(map, vec2(0.3)); }
        vec4 blend(Layer layer) { return layer.weight * read(layer.maps[1], layer.shift); }
    """
    uses = [
        "relay(plain)",
        "relay(many[2])",
        "relay(many[pick - 1])",
        "texture(many[pick], vec2(0.6))",
        "blend(layers[1])",
    ]
    uses += ["textureGatherOffset(plain, vec2(0.4), ivec2(pick, -2))", "texture(layers[0].maps[pick], vec2(0.1))"]
    source = probes.shader([f"bits = floatBitsToUint({use}); EmitVertex();" for use in uses], declarations)
    images = iter(np.random.default_rng(1).random((8, 4, 4, 4), "f4"))
    names = ["plain", *(f"many[{i}]" for i in range(3)), *(f"layers[{i}].maps[{j}]" for i in (0, 1) for j in (0, 1))]
    uniforms = dict(zip(names, images, strict=True)) | {
        "pick": 1,
        "layers[1].weight": 2.0,
        "layers[1].shift": (0.2, 0.7),
    }
    # One point only: for its neighbours, the native driver reads zero through a sampler in a struct parameter.
    assert not probes.differences("", "float", probes.ours(source, uniforms), probes.native(source, uniforms), 5e-3)


FRAGMENT_USES = [
    *(f"vec4({name}(wave) * 2.0 + 0.5, {name}(wave.x), 1.0)" for name in ("dFdx", "dFdy", "fwidth")),
    *(f"vec4({name}{way}(place), 0.0, 1.0) * 4.0" for name in ("dFdx", "dFdy", "fwidth") for way in ("Fine", "Coarse")),
    "texture(image, place * 2.0)",
    "texture(image, place, 1.0)",
    "textureProjOffset(image, vec3(place, 2.0), ivec2(1, -1))",
    "textureGrad(image, place, vec2(0.125, 0.0), vec2(0.0, 0.125))",
    "vec4(textureQueryLod(image, place * 4.0) / 4.0, 0.0, 1.0)",
    "branching(place)",
]


@pytest.mark.parametrize("use", FRAGMENT_USES)
def test_derivatives_and_implicit_levels(use):
    vertex = """#version 450
        in vec3 positions; out vec2 place;
        void main() { gl_Position = vec4(positions, 1.0); place = positions.xy; }"""
    fragment = f"""#version 450
        in vec2 place; out vec4 color; uniform sampler2D image;
        vec4 branching(vec2 at) {{ if (at.x > 0.0) return texture(image, at) + dFdx(at.x); return vec4(0.0); }}
        void main() {{ vec2 wave = place * mat2(1.0, -2.0, 0.5, 1.5); color = {use}; }}"""
    uniforms = {"image": gsnb.Texture(np.random.default_rng(2).random((16, 16, 4), "f4"), mipmaps=True)}
    actual = gsnb.Program(None, vertex=vertex, fragment=fragment).render(
        probes.SCREEN, uniforms, size=(32, 32), background=(0, 0, 0, 0)
    )
    np.testing.assert_allclose(
        actual, oracle.render(None, vertex, fragment, probes.SCREEN, uniforms, size=(32, 32)), atol=3
    )
