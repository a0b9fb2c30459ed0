"""What the effects that take a mesh have in common."""

import numpy as np
import pygfx
import pytest
import trimesh

import gsnb
from gsnb import effects, shapes
from tests.effects.on_driver import assert_same_geometry, assert_same_picture, teams
from tests.scene.studio import assert_alike, covered

NAMES = [
    "grass",
    "fur",
    "normals",
    "wireframe",
    "explode",
    "cull",
    "silhouette",
    "shadow_volume",
    "light_shafts",
    "cubemap",
]
each_effect = pytest.mark.parametrize("name", NAMES)


def ring(**options):
    return shapes.torus(0.8, 0.3, 12, 7, **options)


def painted():
    mesh = shapes.cube(1.2, 3)
    return mesh.with_attributes(colors=mesh.positions * 0.7 + 0.5)


def make(name, data, **arguments):
    effect = getattr(effects, name)(data, **arguments)
    effect.time = 0.7
    return effect


def draw(studio, effect):
    image = studio.draw(effect)
    assert [item.error for item in effect.iter() if isinstance(item, gsnb.Effect) and item.error] == []
    return image


@pytest.mark.parametrize(
    ("name", "mesh", "arguments"),
    [
        ("grass", ring, {"density": 40, "detail": 12}),
        ("grass", ring, {"density": 40, "wind": 0}),
        ("fur", ring, {"thickness": 0.1}),
        ("fur", painted, {"thickness": 0.1}),
        ("normals", ring, {}),
        ("normals", ring, {"faces": True, "color": "red"}),
        ("wireframe", ring, {}),
        ("wireframe", painted, {}),
        ("wireframe", lambda: ring(topology="quads"), {"fill": False}),
        ("explode", ring, {"shrink": 0.2}),
        ("explode", painted, {}),
        ("cull", painted, {}),
        ("cull", ring, {"by": "back"}),
        ("cull", ring, {"by": "front", "viewpoint": (3, 1, 0)}),
        ("cull", ring, {"by": "area", "area": 0.05}),
        ("silhouette", ring, {"crease": 40}),
        ("shadow_volume", ring, {"light": (1, 3, 0.5), "haze": 1, "reach": 2}),
        ("light_shafts", ring, {}),
        ("light_shafts", painted, {"parallel": True}),
        ("cubemap", ring, {"size": 8, "color": "red", "center": (0.1, 0.2, 0.05), "ball": False}),
        ("cubemap", painted, {"size": 8, "center": (0.1, 0.2, 0.05), "ball": False}),
    ],
)
def test_every_pass_agrees_with_the_native_driver(studio, name, mesh, arguments):
    effect = make(name, mesh(), **arguments)
    draw(studio, effect)
    for member in teams(effect):
        assert_same_geometry(member, atol=2e-4)
        if member.program.interface.source("fragment") and member.name not in ("shadow", "cubemap"):
            assert_same_picture(member, studio.camera)


@each_effect
def test_looks_the_same_in_millimetres_far_from_the_origin(studio, name):
    mesh, scale, shift = ring(), 512, np.array([40_000, -25_000, 30_000])
    expected = draw(studio, near := make(name, mesh))
    far = make(name, mesh.with_attributes(positions=mesh.positions * scale + shift))
    for uniform in near.tunable.values():
        if (ends := far.tunable[uniform.name].control.range) is not None:
            assert ends[0] <= np.min(far.uniforms[uniform.name]) <= np.max(far.uniforms[uniform.name]) <= ends[1]
    studio.camera.local.position = studio.camera.local.position * scale + shift
    studio.camera.depth_range = (0.5 * scale, 20 * scale)
    assert_alike(draw(studio, far), expected, levels=12, pixels=40)


@each_effect
def test_moving_the_effect_and_the_camera_together_changes_nothing(studio, name):
    effect = make(name, ring())
    expected = draw(studio, effect)
    group = pygfx.Group().add(effect)
    group.local.position, group.local.scale = (7, -3, 2), 2
    studio.camera.local.position = studio.camera.local.position * 2 + (7, -3, 2)
    assert_alike(draw(studio, group), expected, levels=8, pixels=20)
    low, high = group.get_world_bounding_box()
    assert (np.abs((low + high) / 2 - (7, -3, 2)) < 3).all()
    assert 3 < (high - low).max() < 14


@each_effect
def test_takes_foreign_meshes_outputs_and_effects(studio, name):
    bumpy = effects.displace(ring(), 2, 0.05)
    for data in (trimesh.creation.icosphere(1), pygfx.box_geometry(), bumpy.output, bumpy):
        effect = make(name, data)
        before = draw(studio, effect)
        assert covered(before).sum() > 200
    bumpy.uniforms["amplitude"] = 0.4
    assert effect.chain[0] is bumpy
    assert (draw(studio, effect) != before).any(axis=-1).sum() > 100


@each_effect
def test_empty_and_broken_meshes_draw_what_they_can(studio, name):
    assert len(make(name, gsnb.Primitives({"positions": np.zeros((0, 3))})).output) == 0
    draw(studio, make(name, gsnb.Primitives({"positions": np.zeros((3, 3))})))
    positions = ring().positions.copy()
    positions[20] = np.nan
    assert covered(draw(studio, make(name, ring().with_attributes(positions=positions)))).sum() > 200


@each_effect
def test_takes_the_options_of_an_effect(studio, name):
    effect = make(name, ring(), visible=False, render_order=2)
    assert (effect.name, effect.render_order) == (name, 2)
    assert not covered(draw(studio, effect)).any()
    effect.close()
    if name != "cubemap":
        material = pygfx.MeshBasicMaterial(color="#f00")
        if name in ("normals", "silhouette"):
            material = pygfx.LineSegmentMaterial(color="#f00", thickness=3)
        image = draw(studio, make(name, ring(), material=material))
        assert ((image[..., 0] > 60) & ~image[..., 1:3].any(axis=-1)).sum() > 50


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("grass", {"density": -1}),
        ("grass", {"density": 1e9}),
        ("grass", {"wind": "strong"}),
        ("grass", {"surface": "no such colour"}),
        ("fur", {"shells": 65}),
        ("fur", {"thickness": 0}),
        ("fur", {"fins": "yes"}),
        ("normals", {"length": np.nan}),
        ("normals", {"faces": 3}),
        ("wireframe", {"width": -1}),
        ("wireframe", {"fill": (1, 2, 3, 4, 5)}),
        ("explode", {"scatter": 2}),
        ("explode", {"colormap": "sunst"}),
        ("cull", {"by": "plain"}),
        ("cull", {"direction": (0, 0, 0)}),
        ("cull", {"area": 0.1}),
        ("silhouette", {"crease": 200}),
        ("shadow_volume", {"light": (1, 2, 3, 4)}),
        ("shadow_volume", {"light": pygfx.AmbientLight()}),
        ("shadow_volume", {"parallel": "yes"}),
        ("light_shafts", {"light": (0, 0, 0), "parallel": True}),
        ("light_shafts", {"streaks": 2}),
        ("cubemap", {"size": 0}),
        ("cubemap", {"background": ["red", "green"]}),
        ("cubemap", {"material": pygfx.MeshBasicMaterial()}),
    ],
)
def test_a_bad_argument_is_named(name, arguments):
    with pytest.raises(gsnb.DataError, match=next(iter(arguments))):
        make(name, ring(), **arguments)


@each_effect
def test_refuses_what_is_no_mesh(name):
    for data in ("bunny.obj", gsnb.Primitives({"positions": np.eye(3)}, None, "line_strip")):
        with pytest.raises(gsnb.DataError, match="data"):
            make(name, data)


@pytest.mark.parametrize("name", ["grass", "normals", "cull"])
def test_a_viewer_frames_an_effect_with_passes_by_its_vertices(name):
    effect = make(name, shapes.sphere())
    viewer = gsnb.show(effect, size=(64, 64))
    pixels = viewer.project(np.vstack([effect.output.positions, shapes.sphere().positions]))
    viewer.close()
    assert 0 < pixels.min() < 10
    assert 54 < pixels.max() < 64
