import numpy as np
import pytest

import gsnb
from tests.scene.studio import program


def filled(studio, declarations, uses, **options):
    """The values that a scene gives these uniforms, for an effect at x = 1 and a camera at (0, 0, 4)."""
    source = f"""layout(points) in; layout(points, max_vertices = 1) out; {declarations}
        void main() {{ gl_Position = vec4({uses}); EmitVertex(); }}"""
    effect = gsnb.Effect(gsnb.Program(source, **options), gsnb.Primitives({}, topology="points", count=1))
    effect.local.x = 1
    studio.look_from((0, 0, 4))
    studio.draw(effect)
    return effect.values


def test_viewport_and_planes(studio):
    values = filled(
        studio, "uniform vec4 viewport; uniform float zNear, zFar, aspect;", "viewport.z, zNear, zFar, aspect"
    )
    assert list(values.pop("viewport")) == [0, 0, 96, 64]
    assert values == pytest.approx({"zNear": 0.5, "zFar": 20, "aspect": 1.5})


def test_the_eye_is_in_a_space_that_the_shader_can_reach(studio):
    assert np.allclose(filled(studio, "uniform vec3 eye;", "eye, 1")["eye"], (-1, 0, 4))
    values = filled(studio, "uniform vec3 eye, e; uniform mat4 model;", "eye + e, model[3].w", bind={"e": "object_eye"})
    assert np.allclose([values["eye"], values["e"], values["model"][:3, 3]], [(0, 0, 4), (-1, 0, 4), (1, 0, 0)])


def test_depth_runs_from_minus_one_in_glsl(studio):
    projection = filled(studio, "uniform mat4 projection, view;", "projection * view[0]")["projection"]
    clip = projection @ np.array([[0, 0, -0.5, 1], [0, 0, -20, 1]]).T
    assert np.allclose(clip[2] / clip[3], (-1, 1), atol=1e-5)


def test_bind_switches_a_role_off(studio):
    assert filled(studio, "uniform float time;", "time", bind={"time": None}) == {}


def test_without_a_camera_the_output_is_that_of_a_plain_run():
    source = "in vec3 position; uniform mat4 MVP; void main() { gl_Position = MVP * vec4(position, 1.0); }"
    data = gsnb.shapes.cube()
    expected = program(None, source).run(data)["gl_Position"]
    assert np.array_equal(gsnb.Effect(program(None, source), data).output["gl_Position"], expected)


def test_changing_an_array_of_values_changes_no_later_one(studio):
    shader = "uniform mat4 model; in vec3 position; void main() { gl_Position = model * vec4(position, 1); }"
    effect = gsnb.Effect(gsnb.Program(vertex=shader), gsnb.shapes.triangle())
    studio.draw(effect)
    effect.values["model"][:] = 0
    assert np.array_equal(effect.values["model"], np.eye(4))
