import dataclasses
import gc
import logging
import time
import weakref

import numpy as np
import pygfx
import pytest
import wgpu

import gsnb
from gsnb.runtime import memory
from gsnb.runtime.device import get_device
from gsnb.runtime.expansion import runner
from tests.runtime.draw.deferring import deferring
from tests.scene.studio import BARE, MVP, PUSH, SPIKES, TINT, Studio, assert_alike, ball, covered, program, square


def points_program(declarations, statements):
    return program(f"""layout(points) in; layout(points, max_vertices = 1) out; {declarations}
        void main() {{ gl_Position = gl_in[0].gl_Position; {statements} EmitVertex(); }}""")


def one_point():
    return gsnb.Primitives({"positions": [[0.0, 0.0, 0.0]]}, topology="points")


def x_of(effect):
    return pytest.approx(float(effect.output.positions[0, 0]), abs=1e-5)


def test_it_runs_only_when_something_that_it_reads_changes(studio):
    effect = gsnb.Effect(program(BARE, None, TINT), square(), space="object")
    first = studio.draw(effect)
    studio.look_from((2, 0, 3))
    effect.local.x, effect.time = 0.2, 3
    effect.uniforms.update(tint=(0, 1, 0, 1), shift=np.zeros(3))
    effect.data = effect.data
    assert tuple(studio.draw(effect)[32, 48]) == (0, 255, 0, 255) != tuple(first[32, 48])
    assert effect.output is effect.output
    assert effect.runs == 1
    earlier = effect.output
    effect.uniforms["shift"] = (1, 0, 0)
    assert np.allclose(effect.output.positions, earlier.positions + np.array([1, 0, 0]))
    assert effect.runs == 2


@pytest.mark.parametrize("kind", ["default", "stock", "fragment"])
def test_no_uniform_builds_a_pipeline_and_nothing_piles_up(studio, kind, monkeypatch):
    options = {"stock": {"material": pygfx.MeshPhongMaterial()}, "fragment": {"space": "object", "blend": True}}
    effect = gsnb.Effect(program(PUSH), ball(), **options.get(kind, {}))

    def object_counts(frames):
        for frame in range(frames):
            effect.uniforms.update(push=frame / 200, count=(150, 0, 3, 60)[frame % 4])
            studio.draw(effect)
        gc.collect()
        return {name: row["count"] for name, row in wgpu.diagnostics.object_counts.get_dict().items()}

    gc.collect()
    monkeypatch.setattr(memory, "_free", {})  # the pool, without what earlier tests left in it
    before = object_counts(32)
    for name in ("create_shader_module", "create_render_pipeline", "create_compute_pipeline"):
        monkeypatch.setattr(type(get_device()), name, None)
    after = object_counts(100)
    assert effect.error is None
    assert {name: count for name, count in after.items() if count > before[name]} == {}


@pytest.mark.parametrize("close", [False, True])
@pytest.mark.parametrize("material", [None, pygfx.MeshPhongMaterial])
def test_closing_or_dropping_frees_the_buffers(studio, material, close):
    data, shared, kept = ball(), material and material(), []

    def buffers_after(count):
        for _ in range(count):
            effect = gsnb.Effect(program(PUSH), data, material=shared)
            studio.draw(effect)
            output = weakref.ref(effect.output)
            if close:
                effect.close()
                kept.append(effect)
        del effect
        gc.collect()
        assert output() is None
        return wgpu.diagnostics.object_counts.get_dict()["Buffer"]["count"]

    assert buffers_after(3) >= buffers_after(10)


def test_a_closed_effect_leaves_its_scene_and_says_so(studio):
    effect = gsnb.Effect(program(PUSH), ball())
    output, downstream = effect.output, gsnb.Effect(program(BARE), effect)
    studio.scene.add(effect)
    effect.close()
    effect.close()
    assert effect.parent is None
    assert len(output.positions) > 0
    for each in (effect, downstream):
        with pytest.raises(gsnb.DataError, match="closed"):
            each.output.wait()
    assert not covered(studio.draw(effect, downstream)).any()


def test_a_chain_follows_its_upstream(studio):
    first = gsnb.Effect(program(PUSH), ball())
    second = gsnb.Effect(program(BARE), first, {"shift": (0.5, 0, 0)})
    studio.draw(second)
    first.uniforms["push"] = 0.3
    expected = gsnb.Effect(program(BARE), program(PUSH).run(ball(), {"push": 0.3}), {"shift": (0.5, 0, 0)})
    assert_alike(studio.draw(second), studio.draw(expected), pixels=0)
    second.uniforms["shift"] = (0, 0, 0)
    studio.draw(second)
    assert (second.chain, first.runs, second.runs) == ((first, second), 2, 3)
    with pytest.raises(gsnb.DataError, match="feedback=True"):
        first.data = second


def test_points_and_edges_follow_their_effect(studio):
    effect = gsnb.Effect(program(PUSH), ball(), {"count": 5})
    spikes, edges = gsnb.Effect(program(SPIKES), effect.points()), effect.edges()
    effect.uniforms["count"] = 90
    assert len(spikes.output) == effect.output.vertex_count
    assert np.array_equal(edges.output.indices.reshape(-1, 6), effect.output.indices[:, [0, 1, 1, 2, 2, 0]])
    assert covered(studio.draw(edges)).any()


def test_time_camera_and_transform_reach_upstream(studio):
    first = gsnb.Effect(
        points_program("uniform float time; uniform vec3 eye;", "gl_Position.x = time + eye.x;"), one_point()
    )
    second = gsnb.Effect(points_program("", ""), first)
    second.time, second.local.x = 10, 0.25
    studio.look_from((2, 0, 4))
    studio.draw(second)
    assert second.animated
    assert x_of(second) == 10 + 2 - 0.25


def test_time_runs_by_itself_until_it_is_set(studio):
    effect = gsnb.Effect(points_program("uniform float time;", "gl_Position.x = time;"), one_point())
    studio.draw(effect)
    assert x_of(effect) == 0
    time.sleep(0.01)
    studio.draw(effect)
    assert x_of(effect) == effect.time >= 0.01
    effect.time = 7
    studio.draw(effect)
    assert x_of(effect) == 7
    effect.uniforms["time"] = 1
    assert (x_of(effect), effect.animated) == (1, False)


def test_feedback_steps_with_time_and_starts_again():
    mover = points_program("uniform float deltaTime, speed = 1.0;", "gl_Position.x += speed * deltaTime;")
    effect = gsnb.Effect(mover, one_point(), feedback=True)
    first = weakref.ref(effect.output)
    for effect.time in (1, 1, 3, 4):
        assert x_of(effect) == effect.time
    effect.uniforms["speed"] = 10
    assert x_of(effect) == 3 + 10
    gc.collect()
    assert first() is None
    effect.reset()
    assert x_of(effect) == 0
    effect.time = 5
    assert x_of(effect) == 10
    effect.time = 2
    assert x_of(effect) == 0


@pytest.mark.parametrize("is_held", [True, False])
def test_restoring_puts_back_time_and_feedback_upstream_and_in_passes(studio, is_held):
    counter = points_program("", "gl_Position.x += 1.0;")
    first = gsnb.Effect(counter, one_point(), feedback=True)
    second = gsnb.Effect(points_program("", ""), first)
    extra = second.add_pass(counter, one_point(), feedback=True)
    for second.time in (0, 1, 3):
        studio.draw(second)
    second.time = 3 if is_held else None
    with pytest.raises(KeyboardInterrupt), second.restoring():
        second.reset()
        for second.time in (0, 7):
            studio.draw(second)
        raise KeyboardInterrupt
    assert (second.time, first.time, x_of(second), x_of(extra)) == (3, 3, 3, 3)
    studio.draw(second)
    studio.draw(second)
    assert x_of(second) == x_of(extra) == (3 if is_held else 4)


def test_instances(studio):
    vertex = "in vec3 position; void main() { gl_Position = vec4(position + vec3(gl_InstanceID, 0, 0), 1.0); }"
    effect = gsnb.Effect(program(None, vertex), square(half=0.2), instances=2)
    assert len(effect.output) == 4
    effect.instances = 0
    assert not covered(studio.draw(effect)).any()


def test_one_effect_in_two_scenes_with_other_lights(studio):
    other = Studio()
    other.scene.add(pygfx.PointLight())
    other.look_from((-3, 0, 2))
    for make in (lambda: None, pygfx.MeshPhongMaterial):
        effect = gsnb.Effect(program(PUSH), ball(), material=make())
        for count, each in ((20, studio), (20, other), (150, studio), (150, other)):
            effect.uniforms["count"] = count
            fresh = gsnb.Effect(program(PUSH), ball(), {"count": count}, material=make())
            assert np.array_equal(each.draw(effect), each.draw(fresh))


def test_a_canvas_with_pygfxs_default_settings(studio):
    renderer = pygfx.WgpuRenderer(studio.canvas)
    studio.scene.add(gsnb.Effect(program(None, MVP, TINT), square()))
    studio.canvas.request_draw(lambda: renderer.render(studio.scene, studio.camera))
    assert np.abs(np.asarray(studio.canvas.draw())[32, 48] - np.array([255, 102, 51, 255])).max() <= 1


@pytest.mark.parametrize("is_deferred", [False, True])
@pytest.mark.parametrize("kind", ["default", "stock", "fragment", "wireframe"])
def test_an_output_in_several_parts_draws_as_one(studio, kind, is_deferred, monkeypatch):
    def make():
        options = {"stock": {"material": pygfx.MeshPhongMaterial()}, "default": {}}.get(kind, {"cull": None})
        effect = gsnb.Effect(program(PUSH), data, **options)
        effect.wireframe = kind == "wireframe"
        return effect

    data = gsnb.shapes.sphere(1, 32, 16)
    small_parts = dataclasses.replace(runner.device_tuning(), part_bytes=1 << 15)
    with deferring(is_deferred):
        expected = studio.draw(make())
        monkeypatch.setattr(runner, "device_tuning", lambda: small_parts)
        split = make()
        assert_alike(studio.draw(split), expected, levels=0, pixels=0)
    assert len(split.output.parts) > 2


def test_a_subclass_hears_of_the_camera_before_the_run(studio):
    class Follower(gsnb.Effect):
        def before_draw(self, frame):
            self.uniforms["shift"] = (frame.camera.world.x, 0, 0)

    effect = Follower(program(BARE), square())
    studio.draw(effect)
    assert (effect.last_output.bounds[0, 0], effect.runs) == (0, 1)


def test_bounds():
    effect = gsnb.Effect(program(BARE), square(), {"shift": (5, 0, 0)})
    group = pygfx.Group().add(effect)
    group.local.scale = 2
    assert np.allclose(group.get_world_bounding_box(), [[8, -2, 0], [12, 2, 0]])
    assert np.allclose(gsnb.Effect(program(None, MVP, TINT), effect).get_bounding_box(), [[4, -1, 0], [6, 1, 0]])
    assert np.allclose(gsnb.Effect(program(PUSH), ball(), {"count": 0}).get_bounding_box(), ball().bounds)


def test_an_error_keeps_the_picture_and_is_logged_once(studio, caplog):
    runaway = BARE.replace(
        "void main() {", "uniform float s = 1.0; void main() { float x = 0.0; while (x < 1.0) x += s;"
    )
    effect = gsnb.Effect(program(runaway.replace("shift, 0.0", "shift, x - 1.0")), square())
    good = studio.draw(effect)
    effect.uniforms["s"] = 0
    with caplog.at_level(logging.ERROR, "gsnb"):
        for _ in range(2):
            assert np.array_equal(studio.draw(effect), good)
            assert isinstance(effect.error, gsnb.ShaderError)
    assert ["while (x < 1.0)" in record.getMessage() for record in caplog.records] == [True]
    with pytest.raises(gsnb.ShaderError):
        effect.output.wait()
    effect.uniforms["s"] = 0.5
    studio.draw(effect)
    assert effect.error is None


def test_a_new_program_keeps_uniforms_and_a_bad_one_changes_nothing(studio):
    effect = gsnb.Effect(program(BARE), square(), {"shift": (0.5, 0, 0)})
    good, material = studio.draw(effect), effect.material
    with pytest.raises(gsnb.Error, match="takes points"):
        effect.program = program(SPIKES)
    assert np.array_equal(studio.draw(effect), good)
    effect.program = program(BARE + " ")
    assert (effect.material, effect.uniforms["shift"]) == (material, (0.5, 0, 0))
    effect.program = program(BARE, MVP, TINT)
    assert effect.space == "clip"
    assert (255, 102, 51, 255) in map(tuple, studio.draw(effect)[32])


def test_passes_share_uniforms_time_and_data():
    effect = gsnb.Effect(program(BARE), square(), {"shift": (1, 0, 0)})
    shared = effect.add_pass(program(BARE, None, TINT), space="object")
    pinned = effect.add_pass(program(BARE), effect, {"shift": (0, 0, 7)})
    assert shared.output.bounds[0, 0] == 0
    effect.uniforms.update(shift=(2, 0, 0), tint=(0, 0, 0, 1))
    effect.data, effect.time = square(half=3), 4
    assert np.array_equal(shared.output.bounds, [[-1, -3, 0], [5, 3, 0]])
    assert np.array_equal(pinned.output.bounds, [[-1, -3, 7], [5, 3, 7]])
    assert (shared.uniforms["tint"], shared.time) == ((0, 0, 0, 1), 4)
    assert (list(effect.tunable), shared.tunable) == (["shift", "tint"], {})


def test_controls_change_ranges_and_hide():
    effect = gsnb.Effect(program(PUSH), ball(), controls={"push": {"range": [0, 5]}, "count": None})
    (uniform,) = effect.tunable.values()
    assert (uniform.control.range, uniform.control.description) == ((0, 5), "How far")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"program": PUSH}, r"gsnb.Program\(text\)"),
        ({"program": None}, "program must be"),
        ({"data": None}, "data must be"),
        ({"data": "points"}, "data must be"),
        ({"program": "spikes"}, r"points\(\)"),
        ({"uniforms": {"psh": 1}}, "Did you mean 'push'"),
        ({"uniforms": {"push": (1, 2)}}, "push"),
        ({"uniforms": [1]}, "uniforms must map"),
        ({"material": "red"}, "material must be"),
        ({"material": pygfx.BackgroundMaterial()}, "cannot draw triangles"),
        ({"material": pygfx.MeshBasicMaterial(), "space": "clip"}, "space='object'"),
        ({"material": pygfx.MeshBasicMaterial(), "cull": "back"}, "cull is for a fragment shader"),
        ({"space": "world"}, "space must be"),
        ({"instances": -1}, "instances"),
        ({"blnd": True}, "Did you mean 'blend'"),
        ({"controls": {"psh": None}}, "Did you mean 'push'"),
        ({"controls": {"push": {"range": (1, 0)}}}, "low, high"),
        ({"render_order": "last"}, "render_order"),
    ],
)
def test_bad_arguments(changes, message):
    if changes.get("program") == "spikes":
        changes = {"program": program(SPIKES)}
    with pytest.raises(gsnb.DataError, match=message):
        gsnb.Effect(**{"program": program(PUSH), "data": ball()} | changes)


def test_setting_a_uniform_as_an_attribute_is_not_silently_ignored():
    effect = gsnb.Effect(points_program("uniform float shift;", "gl_Position.x += shift;"), one_point())
    with pytest.raises(gsnb.DataError, match=r"effect\.uniforms\['shift'\]"):
        effect.shift = 2


def test_a_closed_pass_takes_its_uniforms_with_it():
    effect = gsnb.Effect(program(BARE), square())
    effect.add_pass(program(BARE, None, TINT), space="object").close()
    assert "tint" not in effect.uniforms
    again = effect.add_pass(program(BARE, None, TINT), space="object")
    again.uniforms["tint"] = 0, 1, 0, 1
    assert effect.uniforms["tint"] == (0, 1, 0, 1)


def test_a_closed_pass_gets_no_more_data():
    effect = gsnb.Effect(program(PUSH), ball())
    effect.add_pass(program(BARE)).close()
    effect.data = gsnb.shapes.cube()
    assert effect.node.links == [effect.node] and not effect.passes and len(effect.output) == 12
