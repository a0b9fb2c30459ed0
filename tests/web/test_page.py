"""`viewer.save("figure.html")`, opened from its file in Chromium."""

import numpy as np
import pygfx
import pytest

import gsnb
from gsnb.web import store
from tests.scene.studio import BARE, DOTS, MVP, PUSH, SPIKES, ball, program, square
from tests.tessellation.patches import BALL, SPINES
from tests.web.pages import assert_alike, difference

COPIES = """
layout(triangles) in;
layout(triangle_strip, max_vertices = 300) out;
uniform int copies = 1; // [0, 100]
void main() {
    if (gl_in[0].gl_Position.x > 5.0) return;
    for (int copy = 0; copy < copies; copy++) {
        for (int i = 0; i < 3; i++) {
            gl_Position = vec4(0.09 * gl_in[i].gl_Position.xyz + vec3(copy % 10, copy / 10, 0) * 0.2 - 0.9, 1.0);
            EmitVertex();
        }
        EndPrimitive();
    }
}
"""
HLSL = """
float4x4 WorldViewProjection;
float shrink = 0.9; // [0, 1]
Texture2D image; SamplerState smooth;
struct Corner { float4 place : SV_Position; float2 uv : TEXCOORD0; nointerpolation float3 tint : COLOR0; };
Corner VS(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0) {
    Corner corner; corner.place = float4(position, 1); corner.uv = uv; corner.tint = abs(normal); return corner;
}
[maxvertexcount(3)]
void GS(triangle Corner corners[3], inout TriangleStream<Corner> stream) {
    float4 middle = (corners[0].place + corners[1].place + corners[2].place) / 3;
    for (int i = 0; i < 3; i++) {
        Corner corner = corners[i];
        corner.place = mul(lerp(middle, corner.place, shrink), WorldViewProjection);
        stream.Append(corner);
    }
}
float4 PS(Corner corner) : SV_Target { return float4(corner.tint * image.Sample(smooth, corner.uv).rgb, 1); }
"""
LEGACY = """
#version 120
varying vec3 normal;
void main() { normal = gl_NormalMatrix * gl_Normal; gl_Position = ftransform(); }
"""
LIT = """
#version 120
varying vec3 normal;
void main() { gl_FragColor = normalize(normal).z * gl_FrontLightProduct[0].diffuse + 0.1 * gl_FrontMaterial.emission; }
"""
DRIFT = """
layout(points) in;
layout(points, max_vertices = 1) out;
uniform float deltaTime;
uniform float speed = 1.0; // [-2, 2]
void main() { gl_Position = gl_in[0].gl_Position + vec4(speed * deltaTime, 0.0, 0.0, 0.0); EmitVertex(); }
"""
ROLES = """
uniform mat4 viewInverse, projectionInverse; uniform mat3 normalMatrix; uniform vec3 cameraPosition;
uniform vec2 resolution; uniform float time, near;
out vec4 color;
void main() {
    vec3 sum = viewInverse[0].xyz + projectionInverse[1].xyz + normalMatrix[1] + 0.1 * cameraPosition + near;
    color = vec4(0.5 + 0.4 * sin(sum + time + 6.0 * gl_FragCoord.x / resolution.x), 1.0);
}
"""
KEEP_DEVICE = """{
    const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (options) {
        return window.device = await request.call(this, options);
    };
}"""
IMAGE = np.random.default_rng(0).integers(100, 256, (4, 4, 3), np.uint8)


def drag(figure, viewer, across, down, button="left"):
    box = figure.canvas.bounding_box()
    mouse, (x, y) = figure.page.mouse, (box["x"] + 40, box["y"] + 40)
    mouse.move(x, y)
    mouse.down(button=button)
    mouse.move(x + across, y + down)
    mouse.up(button=button)
    buttons = {"buttons": (1 if button == "left" else 2,), "modifiers": ()}
    for kind, place in (("pointer_down", (0, 0)), ("pointer_move", (across, down)), ("pointer_up", (across, down))):
        viewer._navigator.handle({"type": kind, "x": place[0], "y": place[1], **buttons}, viewer.size)


def test_the_page_is_one_small_file_whose_controls_carry_the_uniforms_names(show, saved, tmp_path):
    viewer = show(gsnb.effects.displace(gsnb.shapes.sphere(), level=1, amplitude=0.2), size=(640, 480))
    figure = saved(viewer, offline=True)
    assert_alike(figure, viewer)
    assert (tmp_path / "figure.html").stat().st_size < 150_000
    assert all(url.startswith(("data:", "blob:")) for url in figure.requests[1:])
    count = int(figure.status.removesuffix(" triangles").replace(",", ""))
    figure.page.get_by_role("slider", name="level").press("ArrowRight")
    assert figure.page.get_by_role("spinbutton", name="level").input_value() == "2"
    assert figure.status == f"{4 * count:,} triangles"


@pytest.mark.parametrize("geometry", [None, SPINES], ids=["alone", "before a geometry stage"])
def test_a_page_tessellates_along_a_live_chain(show, saved, geometry):
    coarse = gsnb.effects.displace(gsnb.shapes.icosphere(subdivisions=0), level=1, amplitude=0.2)
    effect = gsnb.Effect(gsnb.Program(geometry, **BALL), coarse)
    viewer = show(effect)
    figure = saved(viewer)
    pictures = [assert_alike(figure, viewer)]
    for owner, name, value in ((effect, "detail", 7), (coarse, "amplitude", 0)):
        figure.set(name, value)
        owner.uniforms[name] = value
        pictures.append(assert_alike(figure, viewer))
    assert figure.status == f"{len(effect.output):,} {effect.output.topology}"
    assert difference(*pictures[:2]) > 0 and difference(*pictures[1:]) > 0


def test_a_count_that_grows_a_hundredfold_shows_whole(show, saved):
    effect = gsnb.Effect(program(COPIES), gsnb.shapes.sphere(1, 8, 6))
    viewer = show(effect, zoom=0.08)
    assert effect.program.plan.kind == "data"
    figure = saved(viewer)
    assert figure.status == "80 triangles"
    for copies in (100, 0, 37):
        figure.set("copies", copies)
        effect.uniforms["copies"] = copies
        assert figure.status == f"{80 * copies:,} triangles"
        assert_alike(figure, viewer)


@pytest.mark.parametrize("fov", [35, 0])
def test_orbit_pan_and_zoom_move_the_camera_and_the_lights_as_in_the_kernel(show, saved, fov):
    camera = pygfx.PerspectiveCamera(fov)
    camera.show_object((0, 0, 0, 1.5), view_dir=(-1, -1, -2))
    viewer = show(gsnb.effects.npatch(gsnb.shapes.torus(1, 0.4, 5, 4), 2), camera=camera)
    figure = saved(viewer)
    pictures = [assert_alike(figure, viewer)]
    for across, down, button in ((60, 25, "left"), (20, -10, "right"), (0, 300, "left")):
        drag(figure, viewer, across, down, button)
        pictures.append(assert_alike(figure, viewer))
    figure.canvas.dispatch_event("wheel", {"deltaY": 300})
    viewer._navigator.handle({"type": "wheel", "dy": 300}, viewer.size)
    pictures.append(assert_alike(figure, viewer))
    assert min(map(difference, pictures, pictures[1:])) > 0.05
    figure.page.get_by_role("button", name="Reset").click()
    assert difference(figure.picture(), pictures[0], 0) == 0


def test_it_fits_a_phone_and_follows_two_fingers(show, saved):
    phone = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
    figure = saved(show(gsnb.Effect(program(PUSH), ball()), size=(640, 480), background="#000"), **phone)
    covered = figure.picture()[..., :3].any(axis=-1).sum()
    assert figure.page.evaluate("document.documentElement.scrollWidth") <= 360
    for box in (part.bounding_box() for part in figure.page.locator("canvas, input[type=range]").all()):
        assert box["x"] >= 0 and box["width"] > 100 and box["x"] + box["width"] <= 360
    middle, touch = figure.canvas.bounding_box()["y"] + 100, figure.page.context.new_cdp_session(figure.page)
    for kind, reach in (("touchStart", 100), ("touchMove", 50)):
        points = [{"x": 180 + side * reach, "y": middle, "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert 0.15 < figure.picture()[..., :3].any(axis=-1).sum() / covered < 0.3


def _far_ball():
    data = ball().moved(np.array([4e6, 5e6, 0.0]))
    return gsnb.Effect(program(BARE, MVP, ROLES), data, origin="auto")


def _instances():
    vertex = "in vec3 position, shift; void main() { gl_Position = vec4(0.4 * position + shift, 1.0); }"
    data = gsnb.Primitives({"positions": ball().positions}, ball().indices, per_instance={"shift": np.eye(3)})
    return gsnb.Effect(program(BARE.replace("shift", "lift"), vertex), data, instances=3)


def _storage():
    geometry = BARE.replace(
        "uniform vec3 shift = vec3(0.0);", "buffer Moves { float moves[]; }; uniform isampler1D signs;"
    )
    geometry = geometry.replace("shift", "vec3(moves[gl_PrimitiveIDIn % 4] * float(texelFetch(signs, 1, 0).x))")
    return gsnb.Effect(program(geometry), ball(), {"moves": np.array([0, 0.1, 0.2, 0.3]), "signs": np.array([1, -1])})


def _moved(item):
    item.local.position, item.local.scale, item.local.euler_z = (0.5, 0, 0), (1, -0.5, 1), 0.4
    return item


def _lit_scene():
    bulb, camera = pygfx.PointLight("#48f", 9), pygfx.PerspectiveCamera(35)
    bulb.local.position = (-2, 1, 2)
    camera.add(pygfx.DirectionalLight("#f84", 2)).show_object((0, 0, 0, 1.2), view_dir=(0, 0, -1))
    return [pygfx.Scene().add(gsnb.Effect(program(PUSH), ball()), bulb, camera)], {"camera": camera}


def _pygfx_objects():
    line = pygfx.Line(
        pygfx.Geometry(positions=[[-2, -1, 0], [0, 1.5, 0], [2, -1, 0]]), pygfx.LineMaterial(4, color="#f80")
    )
    dots = pygfx.Points(pygfx.Geometry(positions=[[-2, 1, 0], [2, 1, 0]]), pygfx.PointsMaterial(14, color="#0f8"))
    box = _moved(pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshPhongMaterial(color="#c4f")))
    glass = pygfx.Mesh(pygfx.plane_geometry(3, 1), pygfx.MeshBasicMaterial(color="#08f", opacity=0.5))
    glass.local.z = 1
    return [line, dots, box, glass], {}


FIGURES = {
    "plain data": lambda: ([ball(), ball().positions * 1.5, gsnb.shapes.circle(1.3)], {}),
    "HLSL with a texture": lambda: ([gsnb.Effect(gsnb.Program(HLSL), ball(), {"image": IMAGE})], {}),
    "every role": lambda: ([_moved(gsnb.Effect(program(BARE, MVP, ROLES), ball()))], {}),
    "far from zero": lambda: ([_far_ball()], {}),
    "flat outputs": lambda: ([gsnb.Effect(program(PUSH, COLOR="flat"), ball())], {}),
    "lines and sized points": lambda: ([gsnb.Effect(program(each), ball().points()) for each in (SPIKES, DOTS)], {}),
    "instances": lambda: ([_instances()], {}),
    "a storage buffer": lambda: ([_storage()], {}),
    "a clear background": lambda: ([ball()], {"background": (0, 0, 0, 0)}),
    "the user's lights": _lit_scene,
    "pygfx's objects": _pygfx_objects,
    "pygfx's helpers": lambda: ([ball(), pygfx.AxesHelper(2, 3), pygfx.GridHelper(4, 4)], {}),
    "pygfx's materials": lambda: (
        [
            gsnb.Effect(program(PUSH, COLOR="smooth"), ball(), material=pygfx.MeshPhongMaterial(color_mode="vertex")),
            gsnb.Effect(program(PUSH), ball(), {"push": 0.3}, material=pygfx.LineMaterial(2, color="#ff0")),
        ],
        {},
    ),
}


@pytest.mark.parametrize("name", FIGURES)
def test_figures_match_the_kernel_also_from_another_side(show, saved, name):
    objects, options = FIGURES[name]()
    viewer = show(*objects, **options)
    figure = saved(viewer)
    picture = assert_alike(figure, viewer, 0.02)
    assert difference(picture, np.broadcast_to(picture[:, :1], picture.shape)) > 0.05
    drag(figure, viewer, 50, 20)
    assert_alike(figure, viewer, 0.02)


def test_fixed_function_state_follows_the_controls_that_it_is_derived_from(show, saved):
    effect = gsnb.Effect(program(None, LEGACY, LIT), ball())
    viewer = show(effect)
    figure = saved(viewer)
    before = assert_alike(figure, viewer)
    figure.set("gl_FrontMaterial.diffuse.z", 0.1)
    effect.uniforms["gl_FrontMaterial.diffuse"] = (0.8, 0.8, 0.1, 1)
    assert difference(before, assert_alike(figure, viewer)) > 0.1


def test_every_kind_of_control_reaches_the_shader(show, saved):
    fragment = """
        uniform vec3 color = vec3(0.2); uniform bool inverts; uniform ivec2 cells = ivec2(1); // [1, 8]
        uniform int channel; // [red, green, blue]
        uniform float gain = 0.1; // [0.001, 10, log]
        out vec4 result;
        void main() {
            vec3 value = color + 0.03 * vec3(cells, 0);
            value[channel] += gain;
            result = vec4(inverts ? 1.0 - value : value, 1.0);
        }"""
    effect = gsnb.Effect(program(None, None, fragment), square())
    viewer = show(effect)
    figure, page = (opened := saved(viewer)), opened.page
    page.get_by_label("color").fill("#336600")
    page.get_by_label("inverts").check()
    page.get_by_label("channel").select_option("blue")
    figure.set("cells.y", 6.4)
    page.get_by_role("slider", name="gain").fill("-0.3")
    effect.uniforms.update(color=(0.2, 0.4, 0), inverts=True, channel=2, cells=(1, 6), gain=0.501)
    assert difference(figure.picture(), viewer.snapshot(), 1) == 0


def test_the_wireframe_button(show, saved):
    viewer = show(gsnb.Effect(program(PUSH), ball()), _moved(gsnb.Effect(program(BARE, MVP, ROLES), square(z=-1.2))))
    figure = saved(viewer)
    solid = assert_alike(figure, viewer)
    figure.page.get_by_role("checkbox", name="Wireframe").check()
    viewer.toolbar.wireframe.value = True
    assert difference(solid, assert_alike(figure, viewer, 0.02)) > 0.1


def test_feedback_goes_on_from_where_it_was_saved(show, saved):
    effect = gsnb.Effect(program(DRIFT), gsnb.shapes.point_cloud([[-1, 0, 0]]), feedback=True)
    camera = pygfx.OrthographicCamera(8, 6)
    viewer = show(effect, camera=camera, background="#000")
    for seconds in (0.5, 1.0):
        effect.time = seconds
        viewer.snapshot()
    figure = saved(viewer)

    def place():
        return (np.nonzero(figure.picture()[..., 2] > 100)[1].mean() + 0.5 - 80) / 20

    assert place() == pytest.approx(0, abs=0.05)
    figure.set("speed", 2)
    assert place() == pytest.approx(0.5, abs=0.05)
    figure.page.get_by_role("checkbox", name="Play").check()
    figure.page.wait_for_function(
        "document.querySelector('canvas').getContext('2d').getImageData(90, 60, 1, 1).data[2] < 100"
    )
    figure.page.get_by_role("checkbox", name="Play").uncheck()
    assert 0.5 < place() < 4


@pytest.mark.parametrize("stage", ["geometry", "fragment"])
def test_a_runaway_loop_is_named_and_the_last_picture_stays(show, saved, stage):
    loop = "float x = 0.0; while (x < 1.0) x += step;"
    geometry = BARE.replace("void main() {", f"uniform float step = 0.5; // [0, 1]\nvoid main() {{ {loop}")
    fragment = f"uniform float step = 0.5; // [0, 1]\nout vec4 color;\nvoid main() {{ {loop} color = vec4(x); }}"
    shaders = (geometry.replace("shift, 0.0", "shift * x, 0.0"),) if stage == "geometry" else (None, None, fragment)
    figure = saved(show(gsnb.Effect(program(*shaders), square(half=0.1)), size=(64, 48)))
    before = figure.picture()
    figure.set("step", 0)
    assert f"{stage} shader, line" in figure.messages and "while (x < 1.0)" in figure.messages
    assert np.array_equal(figure.picture(), before)
    figure.set("step", 0.25)
    assert figure.messages == ""


def test_too_large_an_output_is_refused_and_the_last_picture_stays(show, saved):
    figure = saved(show(gsnb.effects.displace(gsnb.shapes.sphere(1, 200, 100), 1)))
    before = figure.picture()
    figure.set("level", 64)
    assert "MiB, but the GPU allows" in figure.messages
    assert np.array_equal(figure.picture(), before)


def test_a_lost_device_keeps_the_last_picture_and_the_next_move_gets_another(show, saved):
    viewer = show(gsnb.Effect(program(PUSH), ball()))
    figure = saved(viewer, KEEP_DEVICE)
    before = figure.picture()
    figure.page.evaluate("device.destroy()")
    figure.page.get_by_text("The GPU was lost").wait_for()
    assert np.array_equal(figure.picture(), before)
    figure.set("push", 0.2)
    viewer.controls["push"].value = 0.2
    assert_alike(figure, viewer)


def test_a_gpu_that_is_not_back_at_the_first_move_is_asked_for_again(show, saved):
    viewer = show(gsnb.Effect(program(PUSH), ball()))
    figure = saved(viewer, KEEP_DEVICE)
    figure.wait()
    figure.page.evaluate("navigator.gpu.requestAdapter = async () => null; device.destroy()")
    figure.page.get_by_text("The GPU was lost").wait_for()
    figure.set("push", 0.1)
    assert "found no GPU" in figure.messages
    figure.page.evaluate("delete navigator.gpu.requestAdapter")
    figure.set("push", 0.2)
    viewer.controls["push"].value = 0.2
    assert_alike(figure, viewer)


def test_with_no_webgpu_the_page_shows_the_still_and_says_why(show, saved):
    viewer = show(gsnb.Effect(program(PUSH), ball()))
    figure = saved(viewer, "delete Navigator.prototype.gpu")
    assert figure.messages == "This is a still picture, because this browser has no WebGPU."
    figure.page.get_by_role("alert").evaluate("messages => messages.remove()")
    assert difference(figure.screenshot()[10:110, 10:150], viewer.snapshot()[10:110, 10:150]) < 0.04


def test_a_gpu_that_cannot_filter_floats_runs_those_that_are_only_fetched_and_names_the_others(show, saved):
    without_features, heights = "GPUSupportedFeatures.prototype.has = () => false", np.eye(4, dtype=np.float32)
    viewer = show(gsnb.effects.terrain(heights))
    assert_alike(saved(viewer, without_features), viewer)
    viewer = show(gsnb.effects.displace(ball(), 1, heightmap=heights))
    assert 'cannot filter the 32-bit floats of "heightmap"' in saved(viewer, without_features).messages


def test_the_notes_of_the_saved_figure_show_until_a_control_moves(show, saved):
    figure = saved(show(gsnb.Effect(program(PUSH), ball(), {"count": 0})))
    figure.wait()
    assert figure.page.locator(".gsnb-note").is_visible()
    figure.set("count", 50)
    assert figure.status == "50 triangles" and not figure.page.locator(".gsnb-note").is_visible()


def test_names_and_shader_text_stay_text(show, saved):
    attack = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1">\'"<!--'
    source = f"""uniform float step = 0.5; // [0, 1] {attack}
        out vec4 color;
        void main() {{ float x = 0.0; while (x < 1.0) x += step; color = vec4(x); }} // {attack}"""
    shown = [gsnb.Effect(program(None, None, source), square(half=0.05), name=name) for name in (attack, "other")]
    figure = saved(show(*shown, size=(64, 48)))
    figure.set("step", 0)
    assert attack in figure.messages and figure.page.get_by_role("heading").first.inner_text() == attack
    assert figure.page.evaluate("window.ran") is None and figure.page.locator("img").count() == 1


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: pygfx.Text(text="a", name="title"), "Text 'title'"),
        (lambda: pygfx.Background.from_color("#123"), "unnamed Background"),
        (lambda: pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshStandardMaterial()), "MeshStandardMaterial"),
        (
            lambda: gsnb.Effect(program(), ball(), material=pygfx.MeshPhongMaterial(map=pygfx.cm.viridis)),
            "effect .* a map",
        ),
        (
            lambda: gsnb.Effect(program(), ball(), material=pygfx.PointsMaterial(size_space="world")),
            "size_space='world'",
        ),
    ],
)
def test_what_a_browser_cannot_draw_is_named_and_an_earlier_file_stays(show, tmp_path, make, named):
    (path := tmp_path / "figure.html").write_text("earlier")
    viewer = show(ball(), make())
    with pytest.raises(gsnb.DataError, match=named):
        viewer.save(path)
    assert path.read_text() == "earlier" and viewer.snapshot().any()


def test_a_shadow_whose_light_rides_on_the_camera_is_named(show, tmp_path):
    camera = pygfx.PerspectiveCamera().add(lamp := pygfx.PointLight())
    with pytest.raises(gsnb.DataError, match=r"'shadow_volume' cannot run in a browser\. Only Python"):
        show(gsnb.effects.shadow_volume(ball(), lamp), camera=camera).save(tmp_path / "figure.html")


def test_too_much_data_is_refused(show, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 1000)
    with pytest.raises(gsnb.LimitError, match="a browser can be given at most"):
        show(ball()).save(tmp_path / "figure.html")


def test_stand_ins_an_array_of_cameras_and_an_alpha_slider(show, saved):
    vertex = """in vec3 position, aColor; uniform mat4 viewProjection[2]; uniform int screenWidth; out vec3 color;
    void main() { color = aColor; gl_Position = viewProjection[1] * vec4(position, screenWidth > 9); }"""
    fragment = """in vec3 color; uniform sampler2D bark; uniform vec4 tint; out vec4 c;
    void main() { c = tint * texture(bark, color.xy); }"""
    viewer = show(gsnb.Effect(gsnb.Program(vertex=vertex, fragment=fragment), gsnb.shapes.cube(), blend="alpha"))
    figure = saved(viewer)
    opaque = assert_alike(figure, viewer)
    assert "Stand-ins are shown for aColor, bark, tint" in figure.page.locator(".gsnb-note").inner_text()
    figure.set("tint.a", 0.3)
    viewer.controls["tint.a"].value = 0.3
    assert difference(assert_alike(figure, viewer), opaque) > 0.1
