"""Every effect close up, from inside, and at both ends of each slider."""

import numpy as np
import pygfx
import pytest

import gsnb
from gsnb import effects, shapes
from tests.effects.small import differing, drawn, picture, small, viewer_of

each_effect = pytest.mark.parametrize("name", effects.__all__)


def black(image):
    return (image[..., :3].max(axis=-1) == 0).mean()


@each_effect
def test_the_sides_of_the_screen_only_crop_the_picture(name):
    effect = small(name)
    for zoom in (2, 4, 30):
        viewer = viewer_of(effect, size=(128, 96), zoom=zoom)
        image, camera = picture(viewer), viewer.camera
        viewer.close()
        camera.zoom = 1 / 2
        with_margin = viewer_of(effect, size=(256, 192), camera=camera)
        expected = picture(with_margin)[48:144, 64:192]
        with_margin.close()
        assert black(image) == 0 and differing(image, expected) < 0.02
        assert zoom > 2 or drawn(image).any()


@each_effect
def test_both_ends_of_each_slider_are_drawn(name):
    effect = small(name)
    viewer = viewer_of(effect, zoom=1.5)
    sliders = {key: each.control.range for key, each in effect.tunable.items() if each.control.range}
    assert sliders
    for key, ends in sliders.items():
        first, images = effect.uniforms[key], []
        for end in ends:
            effect.uniforms[key] = np.full(np.shape(first), end).tolist()
            images.append(picture(viewer))
            outputs = [item.output for item in effect.iter() if isinstance(item, gsnb.Effect)]
            assert all(np.isfinite(output.positions).all() and not output.dropped for output in outputs), (key, end)
            assert black(images[-1]) == 0, (key, end)
        effect.uniforms[key] = first
    viewer.close()


@pytest.mark.parametrize(
    "name", ["displace", "npatch", "isosurface", "fur", "grass", "normals", "wireframe", "silhouette", "shadow_volume"]
)
def test_from_inside_a_solid_its_wall_is_all_round(name):
    viewer = viewer_of(small(name), zoom=30)
    assert drawn(picture(viewer)).mean() > 0.99
    viewer.close()


def test_a_solid_looks_the_same_without_its_back(studio):
    effect = effects.npatch(shapes.icosphere(1, 1), 2)
    without_back = studio.draw(effect)
    assert effect.solid
    effect.solid = False
    assert differing(studio.draw(effect), without_back, 2) < 0.002
    effect.solid, effect.data = True, shapes.plane()
    assert not effect.solid


def test_a_bolt_that_passes_the_camera_widens_toward_it():
    camera = pygfx.PerspectiveCamera(60, depth_range=(0.001, 100))
    bolt = effects.lightning((0, -0.2, -8), (0, -0.2, 3), 1, width=0.02, branches=0, glow=0)
    viewer = viewer_of(bolt, size=(200, 200), camera=camera)
    widths = (picture(viewer)[..., 0] > 200).sum(axis=1)
    viewer.close()
    assert not widths[:98].any() and widths[195] == pytest.approx(2 * widths[148], abs=2) and widths[195] > 8


def test_a_bolt_is_as_white_however_finely_it_is_cut():
    def middle(steps):
        viewer = viewer_of(effects.lightning((0, 1, 0), (0, -1, 0), steps, 0, branches=0, width=0.1), view=(0, 0, 1))
        image = picture(viewer)
        viewer.close()
        return image[24, 32, :3]

    assert min(middle(1)) > 200 and np.abs(middle(256) - middle(1)).max() < 25


@pytest.mark.parametrize("glow", [0, 1, 3])
@pytest.mark.parametrize("steps", [256, 1024])
def test_a_bolt_has_a_white_core_and_the_same_halo_however_finely_it_is_cut(steps, glow):
    def straight_bolt(steps):
        bolt = effects.lightning((0, 1, 0), (0, -1, 0), steps, 0, branches=0, width=0.05, glow=glow)
        viewer = viewer_of(bolt, view=(0, 0, 1), zoom=3)
        image = picture(viewer)[..., :3]
        viewer.close()
        return image

    image = straight_bolt(steps)
    assert image[:, 32].min() >= 250
    halo = np.abs(np.arange(64) - 31.5) > 4
    assert np.abs((image - straight_bolt(48)).mean(axis=0))[halo].max() < 6


def test_the_wheel_takes_the_near_plane_along():
    viewer = viewer_of(effects.npatch(shapes.plane(), 1))
    for _ in range(10):
        viewer._navigator.handle({"type": "wheel", "dy": -500}, viewer.size)
    assert viewer.camera.height < 0.01 and drawn(picture(viewer)).all()
    viewer.close()


def test_a_fine_mesh_is_lit_pixel_by_pixel_close_up():
    effect = effects.npatch(shapes.icosphere(1, 1), 3)
    viewer = viewer_of(effect, zoom=3)
    image, effect.material.pick_write = picture(viewer), True  # which pygfx's own shader draws
    assert differing(image, picture(viewer), 4) < 0.01
    viewer.close()
