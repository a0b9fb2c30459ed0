"""Fragment shaders in scenes, against the native driver and against pygfx's own objects."""

import numpy as np
import pygfx
import pytest

import gsnb
from tests import oracle
from tests.scene.studio import BARE, MVP, SIZE, TINT, assert_alike, ball, covered, placing, program, square

VERTEX = """#version 330
in vec3 position; in vec3 normal; uniform mat4 model, view, projection; out vec3 n;
void main() { n = normal; gl_Position = projection * view * model * vec4(position, 1.0); }
"""
FRAGMENT = """#version 330
in vec3 n; uniform vec2 resolution; out vec4 color;
void main() { color = vec4(abs(n.x), gl_FragCoord.y / resolution.y, gl_FrontFacing ? gl_FragCoord.z : 0.0, 1.0); }
"""


def flat(color, z, half=1.0, **options):
    return gsnb.Effect(program(None, MVP, TINT), square(z, half), {"tint": color}, **options)


def test_the_picture_is_opengls(studio):
    effect = gsnb.Effect(program(None, VERTEX, FRAGMENT), ball())
    effect.local.position = (0.3, 0.2, 0)
    image = studio.draw(effect)
    assert effect.roles == {"model": "model", "view": "view", "projection": "projection", "resolution": "viewport"}
    native = oracle.render(None, VERTEX, FRAGMENT, ball(), effect.values, size=SIZE, background=(0, 0, 0, 0))
    assert_alike(image, native.astype(int))


@pytest.mark.parametrize(
    ("declarations", "matrix"),
    [
        ("uniform mat4 model, view, projection;", "projection * view * model"),
        ("uniform mat4 model, projection;", "projection * model"),
        ("uniform mat4 view, projection;", "projection * view"),
        ("uniform mat4 projection;", "projection"),
        ("uniform mat4 modelView, projection;", "projection * modelView"),
        ("uniform mat4 viewProjection, model;", "viewProjection * model"),
        ("uniform mat4 viewProjection;", "viewProjection"),
        ("uniform mat4 modelView;", "modelView"),
        ("uniform mat4 model, view;", "view * model"),
        ("", "gl_ModelViewProjectionMatrix"),
        ("", "mat4(1.0)"),
    ],
)
def test_any_set_of_matrices_orbits_and_moves(studio, declarations, matrix):
    space = "object" if matrix == "mat4(1.0)" else None
    effect = gsnb.Effect(program(None, placing(declarations, matrix), TINT), square(), space=space)
    mesh = pygfx.Mesh(pygfx.plane_geometry(2, 2), pygfx.MeshBasicMaterial(color=(1, 0.4, 0.2)))
    wall = pygfx.Mesh(pygfx.box_geometry(1, 3, 0.5), pygfx.MeshBasicMaterial(color="blue"))
    for position in ((1, 1.5, 4), (-3, 0.5, 2)):
        studio.look_from(position)
        for each in (effect, mesh):
            each.local.x += 0.2
            each.local.euler_y = 0.5
        assert_alike(studio.draw(effect, wall), studio.draw(mesh, wall))


def test_a_program_without_matrices_just_draws(studio):
    effect = gsnb.Effect(program(BARE, None, TINT), square(half=0.5))
    expected = effect.program.render(effect.data, size=SIZE, background=(0, 0, 0, 0))
    assert_alike(studio.draw(effect), expected.astype(int), levels=0, pixels=0)
    assert effect.get_bounding_box() is None


def test_a_given_matrix_overrides_its_role_until_it_is_deleted(studio):
    effect = flat((1, 1, 1, 1), 0)
    by_role = studio.draw(effect)
    effect.uniforms["MVP"] = np.eye(4)
    assert covered(studio.draw(effect)).all()
    assert effect.roles == {}
    del effect.uniforms["MVP"]
    assert np.array_equal(studio.draw(effect), by_role)


def test_blending_is_of_stored_values_and_furthest_first(studio):
    near, far = flat((1, 0, 0, 0.5), 0, blend="alpha"), flat((0, 1, 0, 0.5), 0, blend="alpha")
    near.local.z, far.local.z = 0.5, 0.2
    wall = pygfx.Mesh(pygfx.plane_geometry(9, 9), pygfx.MeshBasicMaterial(color="#00f", alpha_mode="solid"))
    image = studio.draw(near, far, wall)
    assert np.abs(image[32, 48] - (128, 64, 64, 255)).max() <= 1
    wall.local.z = 1
    assert tuple(studio.draw(near, far, wall)[32, 48, :3]) == (0, 0, 255)


def test_alpha_without_blending_makes_no_hole_in_the_canvas(studio):
    for settings in ({}, {"stencil": {}}):
        assert tuple(studio.draw(flat((1, 0, 0, 0), 0, **settings))[32, 48]) == (255, 0, 0, 255)


def test_a_blended_effect_alone_starts_from_a_cleared_picture(studio):
    effect = flat((0.2, 0.2, 0.2, 1), 0, blend="additive")
    assert [studio.draw(effect)[32, 48, 0] for _ in range(2)] == [51, 51]


def test_culling_follows_a_mirrored_transform(studio):
    effect = flat((1, 1, 1, 1), 0, cull="back")
    effect.local.scale_x = -1
    assert covered(studio.draw(effect)).any()
    studio.look_from((0, 0, -4))
    assert not covered(studio.draw(effect)).any()


def test_the_stencil_is_shared_in_a_frame_and_sees_the_scenes_depth(studio):
    studio.look_from((0, 0, 4))
    mark = {"stencil": {"depth_pass": "increment"}, "color_write": False, "depth_write": False}
    mask = flat((1, 1, 1, 1), 0, 0.5, render_order=1, **mark)
    paint = flat((1, 0, 0, 1), 0, 9, render_order=2, depth_test=False, stencil={"compare": "equal", "reference": 1})
    wall = pygfx.Mesh(pygfx.plane_geometry(2, 4), pygfx.MeshBasicMaterial(color="#00f"))
    wall.local.position = (1, 0, 0.5)
    expected = studio.draw(flat((1, 0, 0, 1), 0, 0.5), wall)
    for _ in range(2):
        assert_alike(studio.draw(paint, mask, wall), expected, levels=0, pixels=0)


def test_depth_written_under_a_stencil_hides_later_objects(studio):
    late = pygfx.Mesh(pygfx.plane_geometry(9, 9), pygfx.MeshBasicMaterial(color="#00f", render_queue=4000))
    image = studio.draw(flat((1, 0, 0, 1), 0.5, stencil={}), late)
    assert_alike(image, studio.draw(flat((1, 0, 0, 1), 0.5), late), levels=0)
    assert tuple(image[32, 48]) == (255, 0, 0, 255)


@pytest.mark.parametrize("blend", [None, "alpha"])
def test_picking(studio, blend):
    effect = flat((1, 1, 1, 1), 0, blend=blend)
    for pick_write in (False, True):
        effect.material.pick_write = pick_write
        studio.draw(effect)
        assert studio.renderer.get_pick_info((48, 32))["world_object"] is (effect if pick_write else None)


def test_two_viewports_with_two_cameras(studio):
    effect = gsnb.Effect(program(None, VERTEX, FRAGMENT), ball(), blend="alpha", depth_write=True)
    studio.scene.add(effect)
    halves = []
    for index, position in enumerate(((0, 0, 4), (3, 3, 0))):
        studio.look_from(position)
        studio.renderer.render(studio.scene, studio.camera, rect=(48 * index, 0, 48, 64), flush=False)
        halves.append(effect.program.render(ball(), effect.values, size=(48, 64), background=(0, 0, 0, 0)))
    assert_alike(studio.renderer.snapshot().astype(int), np.hstack(halves).astype(int))


def test_a_runaway_loop_in_a_fragment_shader_is_reported(studio):
    source = (
        "uniform float step = 0.0; out vec4 c; void main() { float x = 0.0;\nwhile (x < 1.0) x += step; c = vec4(x); }"
    )
    effect = gsnb.Effect(program(None, MVP, source), square(half=0.1))
    studio.draw(effect)
    assert effect.error.line == 2
    effect.uniforms["step"] = 0.5
    assert covered(studio.draw(effect)).any()
    assert effect.error is None


def test_the_rest_of_the_picture_comes_back_from_a_blended_pass_unchanged(studio):
    ramp = "out vec4 c; void main() { c = vec4(vec3(gl_FragCoord.x - 0.5 + vec3(0, 96, 192)) / 255.0, 1.0); }"
    backdrop = gsnb.Effect(program(None, None, ramp), square())
    before = studio.draw(backdrop)
    assert len(np.unique(before)) > 250
    assert np.array_equal(studio.draw(backdrop, flat((1, 1, 1, 0), 0, blend="alpha", depth_test=False)), before)
