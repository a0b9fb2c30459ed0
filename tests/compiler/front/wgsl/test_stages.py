"""Entry points, what passes between them, and what the host sets."""

import numpy as np
import pygfx
import pytest

import gsnb
from gsnb.compiler.front.wgsl.advice import FORM
from gsnb.runtime.device import get_device
from gsnb.schedule.types import Array, Matrix
from tests.scene import studio

TRIANGLE = gsnb.Primitives({"positions": [[-1.0, -1, 0.5], [3, -1, 0.5], [-1, 3, 0.5]], "colors": np.eye(3)})
POINTS = gsnb.Primitives({"positions": np.arange(9.0).reshape(3, 3)}, topology="points")
PASS = """
struct Vertex { @builtin(position) position: vec4f, @location(0) @interpolate(flat) color: vec3f }
@geometry(triangles, triangle_strip) @max_vertices(3)
fn main(vertices: array<Vertex, 3>) {
    for (var i = 0; i < 3; i++) { emit(vertices[i]); }
}
"""
FLAT = "@fragment fn paint(@location(0) @interpolate(flat) c: vec3f) -> @location(0) vec4f { return vec4(c, 1); }"


def on_points(body, declarations="", parameters=""):
    return gsnb.Program(f"{declarations}\n@geometry(points, points) fn main({parameters}) {{ {body} }}")


def test_a_geometry_shader_alone_reads_the_data_by_name():
    program = gsnb.Program(PASS)
    output = program.run(TRIANGLE)
    assert (program.compiled.linked.geometry.language, program.plan.kind) == ("wgsl", "fixed")
    np.testing.assert_array_equal(output["position"][:, :3], TRIANGLE.attributes["positions"])
    np.testing.assert_array_equal(output["color"], np.eye(3))


def test_a_member_that_is_not_used_need_not_be_in_the_data():
    vertex = "struct V { @builtin(position) place: vec4f, @location(0) missing: f32 }"
    program = on_points("var i = 0; let v = given[i]; i = 5; emit(v.place);", vertex, "given: array<V, 1>")
    np.testing.assert_array_equal(program.run(POINTS).positions, POINTS.attributes["positions"])


def test_inputs_may_be_arrays_of_their_own_and_the_host_may_give_the_layout():
    text = """@geometry fn main(@builtin(position) ends: array<vec4f, 2>, weight: array<f32, 2>) {
        emit(ends[1] * weight[0]);
    }"""
    lines = gsnb.Primitives({"positions": [[0.0, 0, 0], [1, 2, 3]], "weight": [2.0, 9]}, topology="lines")
    assert gsnb.Program(text, input="lines", output="points").run(lines)["position"].tolist() == [[2, 4, 6, 2]]


def test_all_the_vertices_can_be_passed_to_a_helper():
    helper = """struct V { @builtin(position) p: vec4f }
        fn middle(v: array<V, 3>) -> vec4f { return (v[0].p + v[1].p + v[2].p) / 3; }
        @geometry(triangles, points) fn main(v: array<V, 3>) { let copy = v; emit(middle(copy)); }"""
    np.testing.assert_allclose(gsnb.Program(helper).run(TRIANGLE).positions, [[1 / 3, 1 / 3, 0.5]], rtol=1e-6)


def test_streams_have_vertices_of_their_own():
    body = "emit(vec4(f32(id))); emit(Note(id, id == 1), 2); end_strip(2);"
    program = on_points(body, "struct Note { number: u32, odd: bool }", "@builtin(primitive_index) id: u32")
    output = program.run(POINTS)
    assert output["position"][:, 0].tolist() == [0, 1, 2]
    assert output.stream(2)["number"].tolist() == [0, 1, 2]
    assert output.stream(2)["odd"].tolist() == [False, True, False]


def test_vertex_and_instance_numbers():
    vertex = """@vertex
    fn place(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> @builtin(position) vec4f {
        return vec4(f32(v), f32(i), 0, 1); }"""
    output = gsnb.Program(None, vertex=vertex).run(POINTS, instances=2)
    assert output.positions[:, :2].tolist() == [[v, i] for i in range(2) for v in range(3)]


@pytest.mark.parametrize(
    "sources", [{"geometry": PASS + FLAT}, {"geometry": PASS, "fragment": FLAT}], ids=["one", "two"]
)
def test_the_first_vertex_provokes(sources):
    assert gsnb.Program(**sources).render(TRIANGLE, size=(4, 4))[2, 1].tolist() == [255, 0, 0, 255]


def test_stages_may_be_in_different_languages():
    fragment = "#version 330\nflat in vec3 color; out vec4 result; void main() { result = vec4(color.bgr, 1); }"
    assert gsnb.Program(PASS, fragment=fragment).render(TRIANGLE, size=(4, 4))[2, 1].tolist() == [0, 0, 255, 255]


def test_the_window_starts_at_the_top_and_depth_at_zero():
    fragment = """@fragment fn paint(in: Vertex, @builtin(front_facing) front: bool) -> @location(0) vec4f {
        return vec4(in.position.y / 4, dpdy(in.position.y), in.position.z, f32(front)); }"""
    program = gsnb.Program(PASS + fragment)
    picture = program.render(TRIANGLE, size=(4, 4))
    np.testing.assert_allclose(picture[:, 0], [[32 + 64 * row, 255, 128, 255] for row in range(4)], atol=1)
    behind = gsnb.Primitives({**TRIANGLE.attributes, "positions": TRIANGLE.attributes["positions"] * [1, 1, -1]})
    assert not program.render(behind, size=(4, 4))[..., :3].any()


def test_a_fragment_shader_samples_discards_and_writes_depth():
    fragment = """var picture: texture_2d<f32>; var how: sampler;
        struct Result { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
        @fragment fn paint(@builtin(position) pixel: vec4f) -> Result {
            let texel = textureSample(picture, how, pixel.xy / 4) + textureSampleBias(picture, how, pixel.xy / 4, 0);
            if pixel.x < 1 { discard; }
            return Result(texel / 2, select(0.5, 1.0, pixel.x > 3));
        }"""
    texels = np.random.default_rng(0).integers(1, 256, (4, 4, 4), np.uint8)
    picture = gsnb.Program(PASS + fragment).render(TRIANGLE, {"picture": gsnb.Texture(texels)}, size=(4, 4))
    np.testing.assert_allclose(picture[:, 1:3], texels[:, 1:3], atol=1)
    assert not picture[:, [0, 3], :3].any()


def test_point_size_clip_distances_and_layers_are_built_in_values():
    text = """enable clip_distances;
        struct Dot {
            @builtin(position) place: vec4f,
            @builtin(point_size) size: f32,
            @builtin(clip_distances) inside: array<f32, 1>,
            @builtin(layer_index) layer: u32,
            @builtin(primitive_index) id: u32,
        }
        @geometry(points, points) fn main(@builtin(primitive_index) id: u32) {
            emit(Dot(vec4(0, 0, 0.5, 1), f32(2 + 2 * id), array(1.5 - f32(id)), id, 7 + id));
        }
        @fragment fn paint(dot: Dot) -> @location(0) vec4f { return vec4(f32(dot.id) / 255); }"""
    layers = gsnb.Program(text).render(POINTS, size=(8, 8), layers=3, background=(0, 0, 0, 0))[..., 0]
    assert [(np.count_nonzero(layer), layer.max()) for layer in layers] == [(4, 7), (16, 8), (0, 0)]


def test_one_struct_can_serve_all_three_stages():
    text = """struct V {
            @builtin(position) place: vec4f, @builtin(layer_index) layer: u32, @builtin(primitive_index) id: u32,
        }
        @vertex fn place(position: vec3f) -> V { return V(vec4(position, 1), 1, 0); }
        @fragment fn paint(v: V) -> @location(0) vec4f { return vec4(f32(v.layer), f32(v.id), 1, 1); }"""
    geometry = """@geometry(triangles, triangle_strip) fn main(v: array<V, 3>, @builtin(primitive_index) id: u32) {
        for (var i = 0u; i < 3; i++) { emit(v[i + id]); }
    }"""
    for program in (gsnb.Program(text + geometry), gsnb.Program(None, vertex=text, fragment=text)):
        layers = program.render(TRIANGLE, size=(2, 2), layers=2)
        assert layers[:, 0, 0, :3].tolist() == [[0, 0, 0], [255, 0, 255]]


def test_the_form_that_errors_show_runs():
    assert len(gsnb.Program(FORM.partition(":")[2]).run(TRIANGLE)) == 1


def test_entry_points_are_chosen_by_name():
    text = "".join(f"@geometry(points, points) fn g{n}() {{ emit(vec4f({n})); }}" for n in (1, 2))
    assert gsnb.Program(text, entry="g2").run(POINTS)["position"][0, 0] == 2


SETTINGS = """
struct Light { color: vec3f, strength: f32 /* [0, 2] */ }
struct Settings {
    size: f32, // [0, 4] How large
    light: Light,
    offsets: array<vec4<f32>, 2> // Two of them
}
@group(0) @binding(0) var<uniform> u: Settings;
@id(3) override count: u32 = 2; // [1, 8]
override tint = vec3(1, 0.5, 0);
override double = 2 * count;
fn total(s: Settings) -> f32 { return s.size + s.light.strength + s.offsets[1].w; }
"""


def test_members_and_overrides_are_uniforms_with_controls():
    uniforms = on_points("", SETTINGS).uniforms
    assert list(uniforms) == ["u.size", "u.light.color", "u.light.strength", "u.offsets", "count", "tint"]
    ranges = {name: uniform.control.range for name, uniform in uniforms.items() if uniform.control.range}
    assert ranges == {"u.size": (0, 4), "u.light.strength": (0, 2), "count": (1, 8)}
    assert uniforms["u.offsets"].control.description == "Two of them"
    assert (uniforms["count"].default, uniforms["tint"].default, uniforms["tint"].control.color) == (
        2,
        (1, 0.5, 0),
        True,
    )


@pytest.mark.parametrize(
    "given",
    [
        {"u.size": 1, "u.light.strength": 2},
        {"size": 1, "strength": 2},
        {"u": {"size": 1, "light": {"strength": 2}}},
        {"u": np.array((1, (2,)), [("size", "f4"), ("light", [("strength", "f4")])])},
    ],
    ids=["paths", "short names", "mapping", "structured array"],
)
def test_ways_to_set_a_struct(given):
    program = on_points("let all = u; emit(vec4(total(all), f32(double), tint.xy));", SETTINGS)
    assert program.run(POINTS, given | {"count": 5})["position"][0].tolist() == [3, 10, 1, 0.5]


def test_a_buffer_is_laid_out_from_arrays():
    declarations = """struct Item { a: f32, @align(32) b: vec3f, turn: mat2x2f }
        var<storage> items: array<Item>; var<storage, read> spots: array<vec3f>;"""
    body = "let item = &items[arrayLength(&items) - 1]; emit(vec4(item.a, item.b.z, item.turn[1].x, spots[1].x));"
    program = on_points(body, declarations)
    items = {"a": [1, 2], "b": [[0, 0, 3], [0, 0, 4]], "turn": [[[0, 0], [0, 0]], [[0, 5], [0, 0]]]}
    assert program.run(POINTS, {"items": items, "spots": np.eye(3)[::-1] + 6})["position"][0].tolist() == [2, 4, 5, 6]


def test_a_table_of_abstract_numbers_is_stored_once():
    program = on_points(
        "emit(vec4(T[id], T[id + 1], 0, 1));", "const T = array(1, 2.5, 3, 4);", "@builtin(primitive_index) id: u32"
    )
    assert [str(v.type) for v in program.compiled.linked.geometry.variables if isinstance(v.type, Array | Matrix)] == [
        "float[4]"
    ]
    assert program.run(POINTS).positions[:, 1].tolist() == [2.5, 3, 4]


def test_a_scene_fills_the_uniforms_that_pygfx_users_know():
    wgsl = gsnb.Program("""
        struct StdInfo { cam_transform: mat4x4<f32>, projection_transform: mat4x4<f32> }
        struct Object { world_transform: mat4x4<f32> }
        @group(0) @binding(0) var<uniform> u_stdinfo: StdInfo;
        @group(0) @binding(1) var<uniform> u_wobject: Object;
        override push = 0.2; // [0, 1]
        struct In { @location(0) position: vec3f, @location(1) normal: vec3f }
        struct Out { @builtin(position) place: vec4f, @location(0) normal: vec3f }
        @geometry(triangles, triangle_strip) @max_vertices(3) fn main(corners: array<In, 3>) {
            let whole = u_stdinfo.projection_transform * u_stdinfo.cam_transform * u_wobject.world_transform;
            for (var i = 0; i < 3; i++) {
                emit(Out(whole * vec4(corners[i].position + push * corners[0].normal, 1), corners[i].normal));
            }
        }
        @fragment fn paint(in: Out) -> @location(0) vec4f { return vec4(abs(in.normal), 1); }""")
    glsl = gsnb.Program(
        """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        in vec3 position[], normals[]; out vec3 normal; uniform mat4 mvp;
        void main() { for (int i = 0; i < 3; i++) {
            gl_Position = mvp * vec4(position[i] + 0.2 * normals[0], 1); normal = normals[i]; EmitVertex();
        } }""",
        fragment="in vec3 normal; out vec4 color; void main() { color = vec4(abs(normal), 1); }",
    )
    assert [uniform.role for uniform in wgsl.uniforms.values()] == ["view", "projection", "model", None]
    stage, pictures = studio.Studio(), []
    for program in (glsl, wgsl):
        effect = gsnb.Effect(program, studio.ball())
        effect.local.position = (0.4, 0, 0)
        pictures.append(stage.draw(effect))
    assert list(effect.tunable) == ["push"]
    assert np.count_nonzero(pictures[0][..., 3]) > 500
    assert np.count_nonzero(np.abs(pictures[0] - pictures[1]).max(axis=2) > 2) < 10


def test_the_shaders_that_pygfx_writes_compile(monkeypatch):
    device, texts = get_device(), []
    create = device.create_shader_module
    monkeypatch.setattr(device, "create_shader_module", lambda **given: texts.append(given["code"]) or create(**given))
    # Settings that no other test uses, since pygfx keeps the modules that it has made.
    points = pygfx.Geometry(positions=np.eye(3, dtype=np.float32))
    studio.Studio().draw(
        pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshPhysicalMaterial(clearcoat=1, iridescence=1)),
        pygfx.Line(points, pygfx.LineMaterial(dash_pattern=(1, 2, 3, 4))),
        pygfx.Points(points, pygfx.PointsMarkerMaterial(marker="heart")),
    )
    monkeypatch.undo()
    assert len(texts) >= 3
    for text in texts:
        roles = {uniform.role for uniform in gsnb.Program(None, vertex=text, fragment=text).uniforms.values()}
        assert roles >= {"model", "view", "projection"}
