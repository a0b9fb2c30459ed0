"""The tessellation stages in Python give what their twins in GLSL give."""

import re
import textwrap

import numpy as np
import pytest

import gsnb
from tests.compiler.front.python.cells import run_cell
from tests.tessellation.patches import VERSION, assert_same_vertices, captured

RANDOM = np.random.default_rng(5)
VERTEX = f"""{VERSION}in vec3 position; in float heat; out float v_heat;
void main() {{ gl_Position = vec4(position, 1); v_heat = heat; }}"""
CORNERS = "vec3 p(int k) { return gl_in[k].gl_Position.xyz; }"
BLENDS = {
    "triangles": "uv.x * V(0) + uv.y * V(1) + uv.z * V(2)",
    "quads": "mix(mix(V(0), V(1), uv.x), mix(V(3), V(2), uv.x), uv.y)",
    "isolines": "mix(V(0), V(1), uv.x)",
}
SIZES = {"triangles": 3, "quads": 4, "isolines": 2}
SURFACE = """
def surface(patch, uv, lift=0.25):
    here = patch.at(uv)
    return here.position + (0, lift * uv[1] + patch.index, 0), {"warmth": here.heat}
"""


def patches(size, count=3):
    attributes = {"position": RANDOM.uniform(-1, 1, (size * count, 3)), "heat": RANDOM.uniform(1, 6, size * count)}
    return gsnb.Primitives(attributes, topology="patches", patch_size=size)


def glsl_control(size, outer, inner):
    return f"""{VERSION}layout(vertices = {size}) out; in float v_heat[]; out float heat[];
    float h(int a, int b) {{ return v_heat[a] + v_heat[b]; }}
    void main() {{
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        heat[gl_InvocationID] = v_heat[gl_InvocationID];
        float o[4] = float[]({outer});
        gl_TessLevelOuter = o;
        gl_TessLevelInner = float[]({inner});
    }}"""


def glsl_evaluation(domain, options="equal_spacing"):
    position, heat = (re.sub(r"V\((\d)\)", each, BLENDS[domain]) for each in (r"p(\1)", r"heat[\1]"))
    return f"""{VERSION}layout({domain}, {options}) in; in float heat[]; out float warmth; {CORNERS}
    void main() {{
        vec3 uv = gl_TessCoord;
        gl_Position = vec4({position} + vec3(0, 0.25 * uv.y + gl_PrimitiveID, 0), 1);
        warmth = {heat};
    }}"""


def assert_same(ours, theirs, names=("gl_Position", "warmth")):
    assert len(theirs) and ours.topology == theirs.topology
    for name in names:
        np.testing.assert_allclose(ours[name][ours.indices], theirs[name][theirs.indices], atol=1e-5)


EDGES = "[a.heat + b.heat for a, b in patch.edges]"
TWINS = [
    ("triangles", "5", "5, 5, 5, 0", "5, 0"),
    ("triangles", EDGES, "h(1, 2), h(2, 0), h(0, 1), 0", "max(max(o[0], o[1]), o[2]), 0"),
    ("triangles", "(2, 3, 4), {'inner': patch[0].heat}", "2, 3, 4, 0", "v_heat[0], 0"),
    ("quads", EDGES, "h(0, 3), h(0, 1), h(1, 2), h(3, 2)", "max(o[1], o[3]), max(o[0], o[2])"),
    ("quads", "7, 2", "2, 7, 2, 7", "7, 2"),
    ("quads", "vec4(1, 2, 3, 4), {'inner': (5, 6)}", "1, 2, 3, 4", "5, 6"),
    ("isolines", EDGES, "1, h(0, 1), 0, 0", "0, 0"),
    ("isolines", "6, 3", "3, 6, 0, 0", "0, 0"),
]


@pytest.mark.parametrize(("domain", "returned", "outer", "inner"), TWINS, ids=[f"{t[0]} {t[1][:9]}" for t in TWINS])
def test_each_stage_matches_its_twin_and_links_with_the_other(domain, returned, outer, inner):
    cell = run_cell(f"@gsnb.tess_control_shader\ndef levels(patch):\n    return {returned}\n{SURFACE}")
    data, control = patches(SIZES[domain]), glsl_control(SIZES[domain], outer, inner)
    twin = {"vertex": VERTEX, "tess_control": control, "tess_evaluation": glsl_evaluation(domain)}
    expected = gsnb.Program(**twin).run(data)
    surface = gsnb.tess_evaluation_shader(domain=domain, level=cell["levels"])(cell["surface"])
    assert_same(surface.run(data), expected)
    assert_same_vertices(surface.run(data), captured(twin, data, names=("gl_Position", "warmth")), atol=1e-4)
    assert_same(gsnb.Program(vertex=VERTEX, tess_control=control, tess_evaluation=surface).run(data), expected)
    assert_same(gsnb.Program(tess_control=cell["levels"], tess_evaluation=twin["tess_evaluation"]).run(data), expected)


@pytest.mark.parametrize(
    ("options", "layout"),
    [
        ({"spacing": "fractional_odd", "winding": "cw"}, "fractional_odd_spacing, cw"),
        ({"spacing": "fractional_even", "point_mode": True}, "fractional_even_spacing, point_mode"),
    ],
)
def test_the_level_is_a_uniform(options, layout):
    function, data = run_cell(SURFACE)["surface"], patches(3)
    levels = {"gl_TessLevelOuter": (4.5,) * 4, "gl_TessLevelInner": (4.5,) * 2}
    expected = gsnb.Program(tess_evaluation=glsl_evaluation("triangles", layout)).run(data, levels)
    assert_same(gsnb.tess_evaluation_shader(**options)(function).run(data, levels), expected)
    surface = gsnb.tess_evaluation_shader(level=2, **options)(function)
    assert_same(surface.run(data, {"level": 4.5}), expected)
    assert_same(surface(data, level=4.5).output, expected)
    assert_same(gsnb.Program(tess_evaluation=surface).run(data, {"level": 4.5}), expected)


def test_each_stage_links_with_hlsl():
    structs = """struct Point { float3 place : POSITION; float heat : HEAT; };
    struct Shared { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float lift : TEXCOORD3; };"""
    hull = f"""{structs} Shared levels(InputPatch<Point, 3> p) {{ return (Shared)(p[1].place.x + 3); }}
    [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
    [patchconstantfunc("levels")]
    Point hull(InputPatch<Point, 3> p, uint k : SV_OutputControlPointID) {{ return p[k]; }}"""
    domain = f"""{structs} [domain("tri")]
    float4 place(Shared s, float3 w : SV_DomainLocation, const OutputPatch<Point, 3> p) : SV_Position {{
        return float4(w.x * p[0].place + w.y * p[1].place + w.z * p[2].place + s.lift * p[2].heat, 1);
    }}"""
    levels = gsnb.tess_control_shader(lambda p: (p[1].position.x + 3, {"lift": p[1].position.x + 3}))
    surface = gsnb.tess_evaluation_shader(lambda p, uv: p.at(uv).position + p.lift * p[2].heat)
    data = patches(3)
    expected = gsnb.Program(tess_control=hull, tess_evaluation=domain).run(data)
    for control, evaluation in ((hull, surface), (levels, domain), (levels, surface)):
        output = gsnb.Program(tess_control=control, tess_evaluation=evaluation).run(data)
        np.testing.assert_allclose(output.positions[output.indices], expected.positions[expected.indices], atol=1e-5)


def test_a_closed_mesh_stays_closed():
    cell = run_cell("""
        def levels(patch):
            return [2 + 9 * abs(a.position.x + b.position.x) for a, b in patch.edges]

        @gsnb.tess_evaluation_shader(level=levels, spacing="fractional_odd")
        def surface(patch, uv):
            place = patch.at(uv).position
            return place * (1 + 0.2 * noise(3 * place))
    """)
    output = cell["surface"].run(gsnb.shapes.icosphere(subdivisions=1))
    corners = np.unique(output.positions + 0.0, axis=0, return_inverse=True)[1].ravel()[output.indices]
    sides = {(a, b) for row in corners.tolist() for a, b in zip(row, row[1:] + row[:1], strict=True)}
    assert len(output) > 2000 and all((b, a) in sides for a, b in sides)


def test_a_control_shader_drops_patches_and_gives_them_attributes():
    cell = run_cell("""
        @gsnb.tess_control_shader
        def levels(patch):
            if patch.index == 1:
                return 0
            return [1, 1, 1], {"heat": max(v.heat for v in patch), "key": 10 * patch.instance, "odd": patch.index > 0}

        @gsnb.tess_evaluation_shader(level=levels)
        def surface(patch, uv):
            own = patch[np.argmax(uv)]
            emit(own.position, gap=patch.heat - own.heat, key=patch.key + patch.index + patch.instance * patch.odd)
    """)
    data = patches(3)
    output, heat = cell["surface"].run(data, instances=2), data.attributes["heat"].reshape(3, 3)[[0, 2, 0, 2]]
    assert output["key"][output.indices[:, 0]].tolist() == [0, 2, 10, 13]
    np.testing.assert_allclose(np.sort(output["gap"][output.indices]), np.sort(heat.max(1)[:, None] - heat), atol=1e-6)


def test_a_control_shader_makes_control_points():
    cell = run_cell("""
        @gsnb.tess_control_shader
        def arch(patch, height=2.0):
            if patch.index == 1:
                return 0
            for k in range(3):
                emit(patch.at(k / 2).position + (0, height * (k == 1), 0), weight=(1, 2, 1)[k])
            return 4

        @gsnb.tess_evaluation_shader(domain="isolines", level=arch)
        def curve(patch, uv):
            return sum(v.weight * uv.x**k * (1 - uv.x) ** (2 - k) * v.position for k, v in enumerate(patch))
    """)
    lines = gsnb.Primitives({"positions": [(0, 0, 0), (4, 0, 0)] * 2}, topology="lines")
    expected = [(x, x * (4 - x) / 4, 0) for x in range(5)]
    np.testing.assert_allclose(np.unique(cell["curve"].run(lines).positions, axis=0), expected, atol=1e-6)


def test_the_stages_share_an_array_and_a_list():
    cell = run_cell("""
        def levels(patch, heights):
            return heights[1, 4], {"row": [2 * heights[0, k] for k in range(5)]}

        @gsnb.tess_evaluation_shader(domain="isolines", level=levels)
        def curve(patch, uv, heights):
            return uv.x, patch.row[round(4 * uv.x)], texture(heights, (0.9, 0.75)).x
    """)
    output = cell["curve"].run(patches(1, 1), {"heights": np.array([(1.0, 3, 5, 7, 9), (0, 1, 2, 3, 4)])})
    np.testing.assert_allclose(np.unique(output.positions, axis=0), [(k / 4, 2 + 4 * k, 4) for k in range(5)], 1e-5)


def test_the_patch_has_the_size_of_the_data():
    cell = run_cell("""
        def levels(patch):
            return 1, {"ends": sum(a.heat + 10 * b.heat for a, b in patch.edges[:2])}

        @gsnb.tess_evaluation_shader(domain="quads", level=levels)
        def surface(patch, uv):
            return np.mean([v.position for v in patch], axis=0), {"count": len(patch), "ends": patch.ends}
    """)
    quads = gsnb.Primitives(patches(4, 1).attributes, topology="quads")
    for data, below, beside in ((quads, 3, 1), (patches(16, 1), 12, 3), (patches(25, 1), 20, 4)):
        output, heat = cell["surface"].run(data), data.attributes["heat"]
        assert set(output["count"]) == {data.vertex_count}
        np.testing.assert_allclose(output.positions[0], data.attributes["position"].mean(axis=0), atol=1e-6)
        np.testing.assert_allclose(output["ends"], 2 * heat[0] + 10 * (heat[below] + heat[beside]), 1e-6)


def test_the_level_can_follow_the_camera():
    by_distance = gsnb.tess_control_shader(lambda patch, eye: 20 / eye.z)
    surface = gsnb.tess_evaluation_shader(domain="isolines", level=by_distance)(lambda patch, uv: (*uv, 0))
    assert surface.uniforms["eye"].role == "eye"
    assert [len(surface.run(patches(2, 1), {"eye": (0, 0, z)})) for z in (3, 8)] == [7, 3]


def test_all_five_stages_link():
    cell = run_cell("""
        @gsnb.vertex_shader
        def widen(vertex):
            return 2 * vertex.position, {"shade": vertex.heat / 2}

        @gsnb.tess_evaluation_shader(domain="quads", level=3)
        def surface(patch, uv):
            return patch.at(uv).position, {"shade": patch.at(uv).shade}

        @gsnb.geometry_shader
        def lower(triangle):
            for v in triangle:
                if triangle.at((1 / 3, 1 / 3, 1 / 3)).position.y < 1 / 3:
                    emit(v.position, shade=v.shade)

        @gsnb.fragment_shader
        def paint(fragment):
            return fragment.shade
    """)
    corners = {"positions": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2, "heat": np.ones(4)}
    program = gsnb.Program(cell["lower"], vertex=cell["widen"], tess_evaluation=cell["surface"], fragment=cell["paint"])
    reds = np.asarray(program.render(gsnb.Primitives(corners, topology="quads"), size=(6, 6)))[..., 0]
    np.testing.assert_allclose(reds, [[0] * 6] * 2 + [[127.5] * 6] * 4, atol=0.5)


def test_both_stages_can_be_edited():
    surface = run_cell(f"@gsnb.tess_evaluation_shader(level=1){SURFACE}")["surface"]
    texts, data = surface.sources, patches(3, 1)
    assert len(surface.replace(tess_control=texts["tess_control"].replace("n level", "n 2 * level")).run(data)) == 6
    as_points = texts["tess_evaluation"].replace("level=1", "level=1, point_mode=True")
    assert surface.replace(tess_evaluation=as_points).run(data).topology == "points"
    with pytest.raises(gsnb.ShaderError, match="belongs to the control stage"):
        surface.replace(tess_evaluation=texts["tess_evaluation"].replace("level=1", "level=2"))


PLAIN = "return patch[0].position"
MISTAKES = [
    ("return 1, 2", PLAIN, "one for each of the 3 patch.edges, but here it gives 2 numbers"),
    ("return (1, 2, 3), 4", PLAIN, "a tuple of 3 among them.*'inner'"),
    ("return 1, {'inner': (1, 2)}", PLAIN, "triangles have 1 inner"),
    ("pass", PLAIN, "on every path, a control shader must return.*0 drops it"),
    ("if patch.index:\n    return 2", PLAIN, "on every path"),
    ("if patch.index:\n    emit(patch[0].position)\nreturn 2", PLAIN, "as many control points on every path"),
    ("for k in range(33):\n    emit(patch[0].position)\nreturn 2", PLAIN, "up to 32"),
    ("emit(patch[0].position)\nreturn 2", "return patch[0].position * patch[0].heat", "no attribute 'heat'"),
    ("return 2, {'centre': 1}", "return patch.center", r"patch\[0\].center. Did you mean 'centre'"),
    ("return 2", "return patch.at(uv.xy).position", "here are 3 and a vec2"),
    ("return 2", "return patch[3].position", "out of range for 3 items"),
    ("return 2", "for v in patch:\n    emit(v.position)", "places one vertex.*geometry shader after it"),
    ("return 2", "if uv.x > 0:\n    emit(uv)", "on every path"),
    ("return 2", "return blend(1, 2, 3, uv)", r"patch.at\(uv\)"),
    ("return 2", "return (patch.at(uv) if uv.x else patch[0]).position", r"a blend from at\(\) in one case"),
    ("return 2", "return uv.at(patch).position", "The patch is the first parameter"),
    ("return 2", "pass", "must return a position"),
]


@pytest.mark.parametrize(("control", "evaluation", "message"), MISTAKES, ids=[each[2][:24] for each in MISTAKES])
def test_a_mistake_is_named(control, evaluation, message):
    control, evaluation = (textwrap.indent(body, "    ") for body in (control, evaluation))
    text = f"def levels(patch):\n{control}\n@gsnb.tess_evaluation_shader(level=levels)\ndef f(patch, uv):\n{evaluation}"
    with pytest.raises(gsnb.ShaderError, match=message) as caught:
        run_cell(text)["f"].check(patches(3))
    assert caught.value.span


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda make: make(domain="quad"), "Did you mean 'quads'"),
        (lambda make: make("quads"), "as in domain='quads'"),
        (lambda make: make(patch_size=16), "comes from the data"),
        (lambda make: make(level=(2, 3))(lambda patch, uv: uv), "two of them for quads or isolines"),
        (lambda make: make(level=65)(lambda patch, uv: uv), "from 1 to 64"),
        (lambda make: make(lambda patch, uv, level=8: uv), "give the level to the decorator"),
        (lambda make: make(level=2)(lambda patch, uv, level=8: uv), "cannot have a parameter of that name"),
        (lambda make: make(lambda patch, uv: uv)(patches(3), level=4), r"\(level=8\)"),
        (lambda make: make(lambda patch, height=1: patch[0].position), r"def surface\(patch, uv\)"),
        (lambda make: make(lambda patch, uv: patch.at(uv).position).run(patches(4)), "domain='quads'"),
        (lambda make: make(level=lambda p: len(p.edges))(lambda patch, uv: uv).run(patches(4)), "a patch has 4"),
        (lambda make: gsnb.Program(make(lambda patch, uv: uv)), "Pass it as tess_evaluation="),
        (lambda _: gsnb.tess_control_shader(lambda patch: 1)(patches(3)), "only says how finely"),
        (lambda _: gsnb.tess_control_shader(vertices=3), "takes no 'vertices'"),
    ],
)
def test_a_wrong_use_is_named(call, message):
    with pytest.raises(gsnb.Error, match=message):
        call(gsnb.tess_evaluation_shader)


def test_a_bezier_patch_as_numpy_writes_it_with_a_level_for_each_direction():
    cell = run_cell(
        """
        def weights(t):
            return np.array([math.comb(3, k) * t**k * (1 - t) ** (3 - k) for k in range(4)])

        @gsnb.tess_evaluation_shader(domain="quads", level=(5, 2))
        def surface(patch, uv):
            net = np.array([vertex.position for vertex in patch]).reshape(4, 4, 3)
            return np.einsum("v,u,vux->x", weights(uv[1]), weights(uv[0]), net), {"uv": uv}
        """
    )
    data, weights = patches(16, 1), cell["weights"]
    for uniforms, counts in (({}, [6, 3]), ({"level": (2, 3)}, [3, 4])):
        output = cell["surface"].run(data, uniforms)
        assert [len(np.unique(column.round(3))) for column in output["uv"].T] == counts
        expected = [np.outer(weights(v), weights(u)).ravel() @ data.positions for u, v in output["uv"]]
        np.testing.assert_allclose(output.positions, expected, atol=1e-5)


def test_u_and_v_are_one_parameter():
    with pytest.raises(gsnb.ShaderError, match="u, v = uv"):
        gsnb.tess_evaluation_shader(domain="quads")(lambda patch, u, v: (u, v, 0)).run(patches(4))
