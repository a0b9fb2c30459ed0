"""Setting `data` on a bundled effect gives what its function would make of that data, with the present uniforms."""

import gc
import weakref

import numpy as np
import pygfx
import pytest
from PIL import Image

import gsnb
from gsnb import effects, shapes
from tests.effects.small import BALL, HILLS, WIND, coil, differing, drawn, picture, placed, viewer_of

FAR = (5e5, 5.4e6, 0)


def ball():
    return shapes.icosphere(1, 1)


def painted(data):
    return data.with_attributes(colors=np.random.default_rng(0).random((data.vertex_count, 3)))


def box():
    """Unlike the ball it has colours, hard edges, another size and an origin."""
    return placed(painted(shapes.cube(1.5)), FAR)


def wire():
    return placed(painted(shapes.polyline(1.5 * coil()[:13])), FAR)


# For each effect: two kinds of data, and values for the uniforms whose defaults depend on the data.
CASES = {
    "displace": (ball, box, {"amplitude": 0.2}),
    "npatch": (lambda: effects.displace(ball(), 1), box, {"level": 3}),
    "fur": (ball, box, {"length": 0.2, "thickness": 0.05, "shells": 3}),
    "grass": (ball, box, {"density": 20, "height": 0.3, "width": 0.05}),
    "normals": (ball, box, {"length": 0.4}),
    "wireframe": (ball, box, {"width": 3}),
    "explode": (ball, box, {"distance": 0.3}),
    "cull": (ball, box, {"offset": 0.1}),
    "silhouette": (ball, box, {"width": 3}),
    "shadow_volume": (ball, box, {"reach": 50}),
    "light_shafts": (ball, box, {"reach": 2, "light": (0, 0, -9)}),
    "cubemap": (ball, lambda: painted(shapes.cube(3)), {"center": (0, 0, 0)}),
    "sprites": (coil, box, {"size": 0.4}),
    "particles": (lambda: (0, 1, 0), box, {"count": 200, "speed": 1, "gravity": 1, "size": 0.1}),
    "lightning": (lambda: coil()[::8], wire, {"amplitude": 0.1, "width": 0.05, "steps": 6}),
    "bezier": (coil, wire, {"tolerance": 0.01}),
    "ribbons": (coil, wire, {"width": 4}),
    "tubes": (coil, wire, {"radius": 0.2}),
    "glyphs": (coil, box, {"scale": 0.4}),
    "streamlines": (lambda: WIND, lambda: -WIND, {"length": 4}),
    "terrain": (lambda: HILLS, lambda: HILLS[:20] ** 2, {"height": 0.5, "clim": (0, 2), "rock": 0.5}),
    "isosurface": (lambda: BALL, lambda: 9 - BALL[2:], {"level": 4}),
}


def assert_same_output(effect, fresh):
    ours, theirs = effect.output, fresh.output
    assert len(ours) == len(theirs) > 0 and ours.keys() == theirs.keys()
    np.testing.assert_array_equal(ours.positions, theirs.positions)
    for name in ours.keys():  # noqa: SIM118
        np.testing.assert_array_equal(ours[name], theirs[name])


def assert_same_picture(effect, fresh):
    camera, images = pygfx.PerspectiveCamera(40), []
    camera.show_object(fresh, (-1, -1, -2), scale=1.3)
    for each in (effect, fresh):
        each.time = 0.5
        each.reset()
        viewer = viewer_of(each, camera=camera)
        images.append(picture(viewer))
        viewer.close()
    assert drawn(images[0]).any() and differing(*images, 0) == 0


def test_every_effect_has_a_case():
    assert sorted(CASES) == sorted(effects.__all__)


@pytest.mark.parametrize("name", CASES)
def test_new_data_gives_what_a_fresh_effect_would(name):
    make, (first, second, uniforms) = getattr(effects, name), CASES[name]
    effect = make(first())
    effect.uniforms.update(uniforms)
    for data in (second, first):
        before = effect.output
        for bad in ("a mesh", np.zeros((2, 7, 1, 5))):
            with pytest.raises(gsnb.DataError):
                effect.data = bad
        assert effect.output is before

        effect.data = data()
        fresh = make(data(), **{key: value for key, value in uniforms.items() if key != "light"})
        fresh.uniforms.update(uniforms)
        assert_same_picture(effect, fresh)
        assert_same_output(effect, fresh)
        assert effect.tunable.keys() == fresh.tunable.keys()
        assert [each.solid for each in (effect, *effect.children)] == [each.solid for each in (fresh, *fresh.children)]


def lamp(*place):
    light = pygfx.PointLight()
    light.local.position = place
    return light


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("wireframe", {"fill": True}, {"fill": np.arange(float(ball().vertex_count))}),
        ("wireframe", {"fill": "red"}, {"fill": False}),
        ("shadow_volume", {"light": lamp(3, 3, 1)}, {"light": lamp(-3, 3, 1)}),
        ("shadow_volume", {"light": lamp(3, 3, 1)}, {"light": (-3, 3, 1)}),
        ("light_shafts", {"light": None}, {"light": (0, 3, -3)}),
        ("cubemap", {"ball": False, "background": "red"}, {"ball": True, "background": "blue"}),
    ],
)
def test_other_arguments_give_what_a_fresh_effect_would(name, first, second):
    make = getattr(effects, name)
    effect = make(ball(), **first)
    for arguments in (second, first):
        effect.data, fresh = arguments, make(ball(), **arguments)
        effect.local.x = fresh.local.x = 2
        assert_same_picture(effect, fresh)
        assert (effect.output.tint, effect.paints_only_edges) == (fresh.output.tint, fresh.paints_only_edges)


def test_a_pass_that_new_arguments_add_follows_the_sliders():
    effect = effects.cull(ball(), ghost=False)
    effect.data = {"ghost": True}
    effect.uniforms["offset"] = -0.5
    assert_same_picture(effect, effects.cull(ball(), offset=-0.5))


def test_a_cube_map_keeps_its_size():
    with pytest.raises(gsnb.DataError, match="size cannot be changed"):
        effects.cubemap(ball(), size=8).data = {"size": 16}


def test_defaults_that_have_sliders_stay():
    effect = effects.displace(ball())
    amplitude, effect.data = effect.uniforms["amplitude"], shapes.cube(5)
    assert_same_output(effect, effects.displace(shapes.cube(5), amplitude=amplitude))


def test_arrays_for_each_vertex_stay_while_they_fit():
    radii, heat = np.linspace(0.1, 0.2, 25), np.arange(25.0) ** 2
    effect, fresh = effects.tubes(coil(), radii, color=heat), effects.tubes(2 * coil(), radii, color=heat)
    radii[:] = 0
    effect.data = 2 * coil()
    with pytest.raises(gsnb.DataError, match=r"radius has the shape \(25,\), but the data has 9 vertices"):
        effect.data = coil()[:9]
    assert_same_output(effect, fresh)


def test_sprites_take_the_sizes_and_opacity_of_new_data():
    data = shapes.cube().points().with_attributes(sizes=np.linspace(0.1, 0.9, 24), colors=np.full((24, 4), 0.5))
    effect = effects.sprites(coil())
    effect.data = data
    assert_same_picture(effect, effects.sprites(data))


def test_a_surface_comes_and_goes_with_the_triangles():
    effect = effects.normals(ball().points())
    for data, names in ((shapes.cube(), ["surface"]), (ball().points(), []), (ball(), ["surface"])):
        effect.data = data
        assert [child.name for child in effect.children] == names
    assert_same_picture(effect, effects.normals(ball()))


def test_what_the_user_has_changed_stays():
    effect, material = effects.displace(ball()), pygfx.MeshBasicMaterial()
    effect.program = effect.program.replace(geometry=effect.program.sources["geometry"] + "// Edited\n")
    effect.material = material
    effect.uniforms.update(colormap="magma", radius=3)
    downstream = effects.explode(effect, 0)
    effect.data = box()
    assert effect.material is material and "// Edited" in effect.program.sources["geometry"]
    uniforms = {name: effect.uniforms[name] for name in ("radius", "amplitude")}
    assert_same_output(effect, effects.displace(box(), colormap="magma", uniforms=uniforms))
    assert len(downstream.output) == len(effect.output)


def test_a_height_map_is_not_read_again_and_wraps_as_the_new_mesh_needs(tmp_path):
    heights = np.uint8(100 + 100 * HILLS)
    Image.fromarray(heights).save(tmp_path / "map.png")
    tiled = shapes.plane().with_attributes(texcoords=3 * shapes.plane().find("texcoords"))
    effect, fresh = (effects.displace(mesh, 4, 1, heightmap=tmp_path / "map.png") for mesh in (shapes.plane(), tiled))
    (tmp_path / "map.png").unlink()
    effect.data = tiled
    assert_same_output(effect, fresh)


def test_a_range_that_depends_on_the_data_applies_to_the_present_value():
    effect = effects.bezier(coil(), 1e-4)
    with pytest.raises(gsnb.DataError, match="tolerance must be at least"):
        effect.data = 1e4 * coil()
    effect.uniforms["tolerance"] = 10
    effect.data = 1e4 * coil()
    assert_same_output(effect, effects.bezier(1e4 * coil(), 10))


def test_bolts_keep_their_end_unless_they_get_lines():
    effect = effects.lightning((0, 1, 0), (0, -1, 0), 1)
    effect.data = (2, 0, 0)
    assert effect.output.positions.tolist() == [[2, 0, 0], [0, -1, 0]]
    effect.data = shapes.polyline([(1, 1, 1), (3, 3, 3)])
    assert effect.output.positions.tolist() == [[1, 1, 1], [3, 3, 3]]


def test_data_that_a_further_pass_or_the_chain_refuses_changes_nothing():
    effect = effects.tubes(coil())
    effect.add_pass(gsnb.Program(vertex="in vec3 colors; void main() { gl_Position = vec4(colors, 1); }"))
    before = effect.output
    with pytest.raises(gsnb.DataError, match="itself"):
        effect.data = effect
    with pytest.raises(gsnb.DataError, match="colors"):
        effect.data = effects.bezier(coil(), color="red")
    assert effect.output is before


def test_old_data_is_let_go():
    effect = effects.silhouette(ball())
    old, effect.data = weakref.ref(effect.data), shapes.cube()
    assert_same_picture(effect, effects.silhouette(shapes.cube()))
    gc.collect()
    assert old() is None


@pytest.mark.parametrize(
    ("make", "changes"),
    [
        (lambda: effects.streamlines(WIND, 3), {"field": -WIND, "seeds": 5, "length": -1}),
        (lambda: effects.terrain(HILLS, spacing=1), {"heightmap": 3 * HILLS[1:], "detail": -1}),
        (lambda: effects.isosurface(BALL), {"volume": BALL[2:], "level": "high"}),
    ],
)
def test_one_refused_argument_changes_none(make, changes):
    effect, told = make(), []
    before = effect.output.positions
    effect.uniforms.observe(lambda name, _: told.append(name))
    with pytest.raises(gsnb.DataError, match=list(changes)[-1]):
        effect.data = changes
    np.testing.assert_array_equal(effect.output.positions, before)
    assert len(before) and not told


def test_random_seeds_are_spread_over_the_new_field():
    settings = {"length": 0.5, "step": 0.25}
    effect = effects.streamlines(WIND, 3, **settings)
    for changes, count in (({"origin": FAR}, 3), ({"origin": (50, 0, 0), "seeds": 5}, 5)):
        effect.data = changes
        fresh = effects.streamlines(WIND, count, origin=changes["origin"], **settings).output.positions
        np.testing.assert_array_equal(effect.output.positions, fresh)
        assert len(fresh)


@pytest.mark.parametrize("steps", [(), ("data",), ("uniforms",), ("data", "data")])
@pytest.mark.parametrize("clim", [None, (0.0, 0.5)])
def test_noise_does_not_keep_the_limits_that_a_height_map_gave(steps, clim):
    effect = effects.displace(shapes.plane(), 4, 0.1, heightmap=100 + HILLS, clim=clim)
    for step in steps:
        if step == "data":
            effect.data = {"heightmap": 200.1 + HILLS}
        else:
            effect.uniforms["heightmap"] = 200.1 + HILLS
    effect.data, fresh = {"heightmap": None}, effects.displace(shapes.plane(), 4, 0.1, clim=clim)
    assert effect.clim == fresh.clim
    assert_same_output(effect, fresh)
