import numpy as np
import pytest

import gsnb
from gsnb.lang import emit, normalize, vec3

POINTS = "layout(points) in; layout(points, max_vertices = 4) out;\n"
# Point n is at (n, 0, 0).
ROW = gsnb.Primitives({"positions": np.arange(40.0)[:, None] * (1, 0, 0)}, topology="points")


def found(program, data=ROW, uniforms=None, **options):
    return [(each.kind, each.line, each.primitive) for each in program.diagnose(data, uniforms, **options)]


def glsl(body, top=""):
    opening = "vec4 p = gl_in[0].gl_Position; int n = int(p.x); gl_Position = p;"
    return gsnb.Program(f"{POINTS}{top}\nvoid main() {{ {opening}\n{body}\nEmitVertex(); }}")


def test_each_kind_is_found_once_for_a_line_with_its_first_primitive():
    program = glsl("""float a[8] = float[8](1, 2, 3, 4, 5, 6, 7, 8);
        p.y = a[n] + a[n + 2];
        a[20 - n] = 1.0;
        float s; if (n < 11) s = 1.0;
        p.z = s;
        float root = sqrt(30.5 - p.x);
        gl_Position = p * root + root;""")
    assert found(program) == [("index", 5, 6), ("index", 6, 0), ("unset", 8, 11), ("nan", 9, 31)]
    assert "'s' is read here" in str(program.diagnose(ROW)[2])


def test_guarded_code_is_clean():
    program = glsl(
        """float a[4]; for (int i = 0; i < 4; i++) a[i] = p.x;
        if (n < 4 && a[n] > 0.0) p.y = 1.0;
        if (n >= 4 || a[n] > 0.0) p.y = 1.0;
        p.xyz = length(p.xyz) > 0.0 ? normalize(p.xyz) : vec3(0);
        vec4 half_set; half_set.xy = p.xy; p.zw = half_set.yx;
        vec3 some[8]; some[0] = p.xyz; some[1] = some[0]; p.xyz = sum(some, 2);
        float t; if (hits(p.x, t)) p.y = t;
        Pair pair; if (hits(p.x, pair.a)) p.y = pair.a;
        gl_Position = p + 1.0 / p.z;""",
        "struct Pair { float a, b; };"
        "vec3 sum(vec3 v[8], int n) { vec3 s = vec3(0); for (int i = 0; i < n; i++) s += v[i]; return s; }"
        "bool hits(float x, out float t) { if (x < 0.5) return false; t = x; return true; }",
    )
    assert found(program) == []


def test_what_is_unset_is_followed_through_copies_and_calls():
    program = glsl(
        """vec4 v; v.xyz = p.xyz;
        p.x = v[n % 4];
        Pair made = make(); Pair copy = made; p.y = copy.a;
        p.y = copy.b;
        float t; maybe(n, t);
        p.z = t;
        mat2 m; m[0] = p.xy; p.xy = m[0];
        p.xy = m * p.xy;
        p.w = total;""",
        "struct Pair { float a, b; }; Pair make() { Pair p; p.a = 1.0; return p; } float total;"
        "void maybe(int n, out float t) { if (n != 7) t = 1.0; }",
    )
    assert found(program) == [("unset", line, first) for line, first in ((5, 3), (7, 0), (9, 7), (11, 0), (12, 0))]


def test_an_output_that_is_set_after_its_emit():
    text = """out vec3 c;
        void main() { gl_Position = gl_in[0].gl_Position;
        EmitVertex();
        c = vec3(1); EmitVertex(); EmitVertex(); }"""
    assert found(gsnb.Program(POINTS + text)) == [("unset", 4, 0)]


def test_a_nan_in_the_data_is_not_born_in_the_shader():
    data = gsnb.Primitives({"positions": np.zeros((2, 3)), "w": [1, np.nan]}, topology="points")
    assert found(glsl("gl_Position = sqrt(p * w[0]) / 2.0;", "in float w[];"), data) == []


def test_the_vertex_stage_buffers_uniforms_and_instances():
    vertex = """in vec3 position; uniform float k[3]; buffer B { float items[]; };
        void main() { gl_Position = vec4(position, k[gl_InstanceID]);
            gl_Position.y = items[gl_VertexID]; }"""
    data = gsnb.Primitives({"positions": np.zeros((9, 3))}, topology="triangles")
    findings = gsnb.Program(vertex=vertex).diagnose(data, {"items": np.ones(7, np.float32)}, instances=5)
    assert [(f.stage, f.line, f.primitive, f.instance) for f in findings] == [("vertex", 2, 0, 3), ("vertex", 3, 2, 0)]


def test_hlsl():
    program = gsnb.Program("""struct V { float4 p : SV_Position; float2 uv : TEXCOORD0; };
        [maxvertexcount(1)] void main(point V v[1], uint n : SV_PrimitiveID, inout PointStream<V> s) {
            V o; o.p = v[n / 9].p;
            o.p.xyz = normalize(o.p.xyz - float3(4, 0, 0));
            if (n < 5) o.uv = 0;
            s.Append(o); }""")
    assert found(program) == [("index", 3, 9), ("nan", 4, 4), ("unset", 6, 5)]


def test_python():
    @gsnb.geometry_shader(input="points", output="points")
    def faulty(point):
        n, table = point.index, [1.0, 2.0, point.position.x]
        fine = table[n] if n < 3 else table[-1 - n % 3]
        if n != 6:
            size = table[n - 3]
        way = normalize(point.position - vec3(2, 0, 0))
        emit(way * size * fine)

    findings = faulty.diagnose(ROW)
    assert [(f.kind, f.span.line_text.split()[0], f.primitive) for f in findings] == [
        ("index", "size", 7),
        ("nan", "way", 2),
        ("unset", "emit(way", 6),
    ]


def test_numpy_functions_make_no_nan_of_their_own():
    @gsnb.geometry_shader(input="points", output="points")
    def stepped(point):
        x = point.position.x
        emit(point.position, step=np.interp(x, (0, 1, 1, 2), (0, 1, 5, 6)), is_far=np.isclose(np.exp(9 * x), np.inf))

    assert found(stepped) == []


def test_python_with_a_constant_that_only_one_path_assigns():
    @gsnb.geometry_shader(input="points", output="points")
    def sized(point):
        if point.index < 5:
            size = 0.5
        emit(point.position * size)

    @gsnb.geometry_shader(input="points", output="points")
    def needs_the_constant(point):
        if point.index < 50:
            count = 3
        emit(point.position * sum([1.0] * count))

    assert [(each.kind, each.primitive) for each in sized.diagnose(ROW)] == [("unset", 5)]
    trace = sized.trace(ROW, primitive=6)
    assert trace.steps[-1].variables["size"] * 6 == trace.outputs["gl_Position"][0, 0] == 3
    assert needs_the_constant.diagnose(ROW) == []


@pytest.mark.parametrize(
    ("body", "top", "words"),
    [
        ("p = gl_in[n].gl_Position;", "", "into 'gl_in' is"),
        ("p.x = given[0].w[n];", "in Block { vec2 w; } given[];", "into 'given[...].w' is"),
        ("Pair pairs[2]; p.x = pairs[0].b;", "struct Pair { float a, b; };", "'pairs[...].b' is read"),
        ("vec3 v; v.x = 1.0; p.xy = v.xz;", "", "'v.xz' is read"),
        ("p.x = sign_of(p.x);", "float sign_of(float x) { if (x > 0.0) return 1.0; }", "'sign_of' ends without"),
    ],
)
def test_a_finding_names_what_the_user_wrote(body, top, words):
    (finding,) = glsl(body, top).diagnose(ROW.with_attributes(w=np.ones((40, 2))))
    assert words in finding.message


def test_a_missing_return_is_harmless_if_nothing_asks_for_the_value():
    assert found(glsl("lift(p); p.x = either(p.x);", """float lift(inout vec4 p) { p.y = 1.0; }
        float either(float x) { switch (int(x)) { case 0: return 1.0; default: return 2.0; } }""")) == []  # fmt: skip


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("gl_Position = p; uv.xy = p.xy;", []),
        ("uv = p;", [("unset", 3, 0)]),
        ("gl_Position.xyz = p.xyz; uv = p;", [("unset", 3, 0)]),
        ("gl_Position = p; if (p.x < 7.0) uv = p;", [("unset", 4, 7)]),
        ("gl_Position = p; uv.x = p.x;", [("unset", 5, 0)]),
    ],
)
def test_what_the_vertex_stage_leaves_unset_is_found_where_it_is_read(body, expected):
    geometry = """in vec4 uv[]; out vec4 copy; void main() {
        gl_Position = gl_in[0].gl_Position;
        copy = uv[0];
        gl_Position.y = uv[0].y; EmitVertex(); }"""
    program = gsnb.Program(
        POINTS + geometry, vertex=f"in vec4 pos; out vec4 uv; void main() {{ vec4 p = pos; {body} }}"
    )
    assert found(program)[:1] == expected


@pytest.mark.parametrize(
    ("vertex", "name"),
    [
        (
            "in vec3 pos; void main() { gl_Position.xyz = pos; if (pos.x > 2.0) return; gl_Position.w = 1.0; }",
            "gl_Position",
        ),
        ("in vec4 pos; out vec3 c; void main() { gl_Position = pos; if (pos.x < 3.0) c = pos.xyz; }", "c"),
        (
            """struct V { float4 p : SV_Position; float4 uv : TEXCOORD0; float3 c : COLOR; };
            V vs(float4 p : POSITION) { V o; o.p = p; o.uv.xy = p.xy; if (p.x < 3) o.c = 1; return o; }""",
            "c",
        ),
    ],
)
def test_an_output_that_the_last_stage_ends_without(vertex, name):
    program = gsnb.Program(vertex=vertex)
    (finding,) = program.diagnose(ROW)
    assert (finding.message, finding.primitive) == (f"this function ends before '{name}' has a value.", 3)
    assert program.trace(ROW, primitive=3).steps[-1].findings == (finding,)


def test_a_texel_outside_its_texture():
    program = glsl(
        """p += texelFetch(image, ivec2(min(n, 4), n / 3), 0);
        p += texelFetchOffset(image, ivec2(n, 0), 0, ivec2(1, 0));
        p += n < 6 ? texelFetch(row, n) : texelFetch(row, 0);
        p += texelFetch(row, 9 - n);""",
        "uniform sampler2D image; uniform samplerBuffer row;",
    )
    textures = {"image": np.ones((3, 5, 4), np.float32), "row": np.ones(10, np.float32)}
    assert found(program, ROW, textures) == [("index", 4, 9), ("index", 5, 4), ("index", 7, 10)]
    assert program.trace(ROW, textures).steps[-1].variables["p"][0] == 4


def test_the_error_of_a_traced_loop_that_never_ends_has_its_first_turns():
    with pytest.raises(gsnb.LoopError) as caught:
        glsl('for (int i = 0; i < 3; n++) { printf("%d %d", i, n); gl_Position.y += p.x; }').trace(ROW, primitive=2)
    assert caught.value.printed[:2] == ["0 2", "0 3"]
    assert caught.value.steps[-1].variables["i"] == 0 < caught.value.steps[-1].variables["n"]


def test_a_loop_that_never_ends_raises_as_in_a_run():
    with pytest.raises(gsnb.LoopError, match="line 4"):
        glsl("while (p.x > 3.0) p.y = sqrt(p.y);").diagnose(ROW)


def test_a_file_that_has_changed_since(tmp_path):
    path = tmp_path / "a.geom"
    path.write_text(POINTS + "void main() { float x; gl_Position = vec4(x); EmitVertex(); }")
    program = gsnb.Program(path)
    path.unlink()
    assert found(program) == [("unset", 2, 0)]
