import gc
import weakref

import ipywidgets
import numpy as np
import pygfx
import pytest
import trimesh
import wgpu
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from tests.notebook.samples import PULSE, RUNAWAY, SHRINK, SIZE, FrontEnd, covered, effect_of, send


def box(color="#f00"):
    return pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshBasicMaterial(color=color))


@pytest.mark.parametrize(
    "make",
    [
        effect_of,
        box,
        lambda: pygfx.Scene().add(box()),
        gsnb.shapes.torus,
        gsnb.shapes.helix,
        gsnb.shapes.point_cloud,
        trimesh.creation.icosphere,
        pygfx.box_geometry,
        lambda: effect_of().output,
    ],
)
def test_shows_effects_objects_and_plain_data(show, make, capsys):
    viewer = show(make())
    image = viewer.snapshot()
    assert image.shape == (72, 96, 4) and image.dtype == np.uint8 and (image[..., 3] == 255).all()
    assert covered(image).mean() > 0.02
    assert viewer.notes == [] and capsys.readouterr().out == ""


@settings(max_examples=8)
@given(st.floats(-4, 6), st.tuples(*[st.floats(-50, 50)] * 3), st.tuples(*[st.sampled_from([0.1, 1, 1, 3])] * 3))
def test_frames_data_of_any_scale_and_place(exponent, place, stretch):
    ball = gsnb.shapes.icosphere(subdivisions=1)
    viewer = gsnb.show(ball.with_attributes(positions=(ball.positions * stretch + place) * 10**exponent), size=SIZE)
    rows, columns = np.nonzero(covered(viewer.snapshot(antialias=False)))
    viewer.close()
    assert 0 < rows.min() < rows.max() < 71 and 0 < columns.min() < columns.max() < 95
    assert max(np.ptp(rows) / 72, np.ptp(columns) / 96) > 0.45


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1), (2, 0, 1)])
@pytest.mark.parametrize("options", [{}, {"up": (0, 0, 1)}])
def test_a_flat_thing_is_never_seen_edge_on(show, axes, options):
    flat = gsnb.Primitives({"positions": np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])[:, axes]})
    assert covered(show(flat, **options).snapshot(antialias=False)).mean() > 0.04


def test_view_from_straight_above(show):
    viewer = show(box(), view=(0, 1, 0))
    assert np.allclose(viewer.camera.world.forward, (0, -1, 0), atol=0.05)
    assert covered(viewer.snapshot()).mean() > 0.3


def test_snapshot_is_antialiased_to_the_right_coverage(show):
    mesh = box("#fff")
    mesh.local.euler_z = 0.3
    viewer = show(mesh, background="#000", view=(0, 0, 1), zoom=0.8)
    assert set(np.unique(viewer.snapshot(antialias=False))) == {0, 255}
    level = viewer.snapshot()[..., 0] / 255
    linear = np.where(level < 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    side = np.linalg.norm(np.diff(viewer.project([(0, 0, 0.5), (1, 0, 0.5)]), axis=0))
    assert len(np.unique(level)) == 8 and linear.sum() == pytest.approx(side**2, rel=0.003)


def test_status_counts_primitives_in_and_out(show):
    status = show(effect_of(SHRINK.replace("void main() {", "void main() { if (gl_PrimitiveIDIn > 0) return;"))).status
    assert status.value.startswith("20 → 1 triangle · first run ") and status.value.endswith(" ms")


def test_a_users_scene_is_left_alone_and_keeps_its_own_look(show):
    lit = pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshPhongMaterial())
    scene = pygfx.Scene().add(lit, pygfx.AmbientLight("#0f0", 3), pygfx.Background.from_color("#00f"))
    children = scene.children
    viewer = show(scene)
    image = viewer.snapshot()
    assert viewer.scene is scene and tuple(image[0, 0]) == (0, 0, 255, 255) and image[36, 48, 0] == 0 < image[36, 48, 1]
    viewer.close()
    assert scene.children == children


def test_one_effect_in_two_figures(show):
    effect = effect_of()
    first, second = show(effect), show(effect)
    first.controls["scale"].value = 0.5
    assert second.controls["scale"].value == 0.5
    picture = first.snapshot()
    assert np.array_equal(picture, second.snapshot())
    first.close()
    assert np.array_equal(picture, second.snapshot())


def test_add_and_remove(show):
    viewer = show(box())
    before = viewer.snapshot()
    (added,) = viewer.add(effect_of())
    assert list(viewer.controls) == ["scale"] and not np.array_equal(viewer.snapshot(), before)
    viewer.remove(added)
    assert not viewer.controls and np.array_equal(viewer.snapshot(), before)


def test_orbit_pan_and_zoom_run_no_shader_and_reset_undoes_them(show):
    effect = effect_of()
    viewer = show(effect)
    home, runs, front = viewer.snapshot(), effect.runs, FrontEnd(viewer)
    distance = np.linalg.norm(viewer.camera.world.position)
    front.drag(30, 10)
    assert np.linalg.norm(viewer.camera.world.position) == pytest.approx(distance)
    assert not np.array_equal(viewer.snapshot(), home)
    front.event("wheel", dy=-100)
    assert np.linalg.norm(viewer.camera.world.position) < distance
    front.drag(10, -5, button=2)
    assert viewer.project((0, 0, 0)) == pytest.approx((58, 31), abs=0.5)
    assert effect.runs == runs
    viewer.controls["scale"].value = 0.3
    viewer.toolbar.reset.click()
    assert np.array_equal(viewer.snapshot(), home)


def test_clicks_rays_and_picking(show):
    mesh = box()
    mesh.material.pick_write = True
    viewer, clicks = show(mesh), []
    viewer.on_click(lambda *pixel: clicks.append(pixel))
    front = FrontEnd(viewer)
    front.drag(20, 0)
    front.drag(0, 0)
    assert clicks == [(40, 30)] and viewer.pick(48, 36)["world_object"] is mesh
    origin, direction = viewer.ray(40, 30)
    assert viewer.project(origin + 2 * direction) == pytest.approx((40, 30))


def test_wireframe_and_input_toggles(show):
    viewer = show(effect_of(uniforms={"scale": 0.6}), size=(200, 150))
    solid = covered(viewer.snapshot()).sum()
    viewer.toolbar.inputs.value = True
    assert covered(viewer.snapshot()).sum() > 1.1 * solid
    viewer.toolbar.inputs.value = False
    assert covered(viewer.snapshot()).sum() == solid
    viewer.toolbar.wireframe.value = True
    assert 0 < covered(viewer.snapshot()).sum() < 0.8 * solid


def test_without_a_browser_a_failed_draw_raises_once_and_keeps_the_picture(show):
    viewer = show(effect_of(RUNAWAY))
    before = viewer.snapshot()
    with pytest.raises(gsnb.ShaderError, match="line 6"):
        viewer.controls["scale"].value = 2
    assert np.array_equal(viewer.snapshot(), before) and viewer.error.line == 6
    viewer.controls["scale"].value = 0.5
    assert viewer.error is None


def test_in_a_browser_errors_of_callbacks_show_as_text(show):
    viewer = show(effect_of())
    FrontEnd(viewer)
    viewer.controls["scale"].observe(lambda change: change["new"] < 0.5 and int("<b>"), "value")
    send(viewer.controls["scale"], value=0.25)
    messages = viewer._figure.messages
    assert isinstance(viewer.error, ValueError) and "&lt;b&gt;" in messages.value and "<b>" not in messages.value
    send(viewer.controls["scale"], value=0.75)
    assert viewer.error is None and messages.value == ""


@pytest.mark.parametrize(
    "options",
    [
        {"size": 640},
        {"size": (0, 4)},
        {"size": (10**6, 4)},
        {"background": "no such colour"},
        {"view": (0, 0, 0)},
        {"up": "z"},
        {"zoom": 0},
        {"camera": "front"},
        {"controls": "scale"},
        {"editor": True},
    ],
)
def test_a_bad_argument_is_named_and_leaves_nothing_behind(show, options):
    mesh, widgets = box(), len(ipywidgets.widgets.widget._instances)
    with pytest.raises(gsnb.DataError, match=next(iter(options))):
        show(mesh, **options)
    assert mesh.parent is None and len(ipywidgets.widgets.widget._instances) == widgets


@pytest.mark.parametrize("name", ["editor", "play"])
def test_a_switch_is_on_or_off_and_nothing_else(show, name):
    viewer = show(effect_of(PULSE), **{"play": False, name: np.False_})
    assert viewer.editor is None and not viewer.toolbar.play.value
    with pytest.raises(gsnb.DataError, match=f"{name} must be True or False"):
        show(effect_of(PULSE), **{name: "no"})


@pytest.mark.parametrize("color", ["red", "#f00"])
def test_a_page_spells_a_pickers_colour_as_html_needs_it(show, color):
    viewer = show(effect_of(SHRINK.replace("void main", "uniform vec3 tint;\nvoid main").replace("scale)", "tint.r)")))
    viewer.controls["tint"].value = color
    assert 'type="color" value="#ff0000"' in viewer.live_html()


def test_things_that_cannot_be_shown(show):
    with pytest.raises(gsnb.DataError, match="needs data"):
        show(gsnb.Program(SHRINK))
    with pytest.raises(gsnb.DataError, match="str"):
        show("teapot")


def test_closing_frees_everything(show):
    def counts():
        gc.collect()
        objects = wgpu.diagnostics.object_counts.get_dict()
        return len(ipywidgets.widgets.widget._instances), objects["Texture"]["count"]

    def use():
        viewer = show(effect_of(), editor=True)
        viewer.toolbar.inputs.value = True
        effect = weakref.ref(viewer.effects[0])
        viewer.close()
        return viewer, effect

    use()
    before = counts()
    viewer, effect = use()
    assert counts() == before and effect() is None
    with pytest.raises(gsnb.Error, match="closed"):
        viewer.snapshot()


def test_slider_moves_make_no_lasting_gpu_objects(show):
    viewer, counts = show(effect_of()), []
    for _ in range(2):
        for value in np.linspace(0.1, 1, 20):
            viewer.controls["scale"].value = value
        gc.collect()
        counts.append(wgpu.diagnostics.object_counts.get_dict())
    assert counts[0] == counts[1]


def test_an_array_is_shown_as_points_and_a_list_of_objects_is_explained(show):
    (effect,) = show(np.eye(3)).effects
    assert effect.topology == "points" and np.array_equal(effect.output.positions, np.eye(3))
    with pytest.raises(gsnb.DataError, match="unpack the list"):
        show([effect])
