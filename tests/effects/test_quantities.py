"""Numbers become the colours that their map and limits say, in their own units, and new data keeps those limits."""

import inspect
import subprocess
import sys

import cmap
import numpy as np
import pytest
import wgpu

import gsnb
from gsnb import effects, shapes
from tests.effects.small import BALL, HILLS, coil, picture, viewer_of

GREYS = ["black", "white"]
HEAT = np.linspace(10, 30, 25)


def shades(effect):
    output = effect.output
    return output["paint" if "paint" in output.keys() else "color"][:, 0]  # noqa: SIM118


def test_every_effect_with_a_colour_map_has_limits():
    for name in effects.__all__:
        parameters = inspect.signature(getattr(effects, name)).parameters
        assert ("clim" in parameters) == ("colormap" in parameters), name


@pytest.mark.parametrize("make", [effects.tubes, effects.ribbons, effects.sprites, effects.bezier])
@pytest.mark.parametrize("offset", [0, 1e12])
def test_limits_on_lines_and_points(make, offset):
    effect = make(coil(), color=HEAT + offset, colormap=GREYS, clim=(offset, offset + 40))
    assert effect.clim == (offset, offset + 40)
    np.testing.assert_allclose([shades(effect).min(), shades(effect).max()], [0.25, 0.75], atol=1e-6)
    effect.clim = offset + 20, offset + 60
    np.testing.assert_allclose([shades(effect).min(), shades(effect).max()], [0, 0.25], atol=1e-6)


def test_limits_in_shaders():
    relief = effects.displace(shapes.plane(), 2, 1, heightmap=np.full((4, 4), 3.0), colormap=GREYS, clim=(2, 6))
    np.testing.assert_allclose(shades(relief), 0.25, atol=1e-6)
    for make in (lambda **given: effects.explode(shapes.cube(), **given), effects.particles):
        np.testing.assert_allclose(
            shades(make(colormap=GREYS, clim=(0, 2))), shades(make(colormap=GREYS)) / 2, atol=1e-6
        )


@pytest.mark.parametrize("clim", [(1, 1), (2, 1), (0, np.nan), (0, np.inf), 3, (1, 2, 3), "wide"])
def test_bad_limits_are_refused(clim):
    for make in (effects.tubes, lambda _, clim: effects.terrain(HILLS, clim=clim)):
        with pytest.raises(gsnb.DataError, match="clim must"):
            make(coil(), clim=clim)


@pytest.mark.parametrize("name", ["viridis_r", "colorbrewer:RdBu_r", "turbo", "cmocean:balance", "flag"])
def test_named_maps_are_not_sampled_down(name):
    ramp = np.tile(np.arange(256.0), (2, 1))
    output = effects.terrain(ramp, spacing=1, colormap=name, detail=1e6).output
    expected = cmap.Colormap(name)(output.positions[:, 1] / 255)[:, :3]
    np.testing.assert_allclose(output["color"], expected, atol=0.01)


def test_a_shared_name_is_matplotlibs_and_logs_nothing(caplog):
    middle = effects.sprites(coil(), color=HEAT, colormap="coolwarm").data.find("colors")[12]
    np.testing.assert_allclose(middle, (0.865, 0.865, 0.865), atol=0.005)
    assert not caplog.records


def test_the_catalogue_is_loaded_only_for_a_name_that_needs_it():
    code = "import sys, gsnb; gsnb.effects.colormaps.color_table('viridis'); sys.exit('cmap' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_chain_passes_on_what_its_colours_mean():
    curves = effects.bezier(coil(), color=HEAT)
    assert effects.tubes(curves).clim == (10, 30)
    assert effects.tubes(curves, color="red").clim is None


@pytest.mark.parametrize("origin", [(3, 0, -4), (5e5, 0, 5.4e6)])
def test_terrain_keeps_true_heights(origin):
    heights = 1200 + 80 * HILLS.astype(float)
    effect = effects.terrain(heights, spacing=(2, 3), origin=origin, colormap=GREYS)
    low, high = heights.min(), heights.max()
    for now, factor in ((heights, 1), (heights[:20] - 30, 1), (heights + 9, 2.5)):
        effect.data = now
        effect.uniforms["exaggeration"] = factor
        x, y, z = (effect.output.positions - origin).T
        expected = now[np.rint(z / 3).astype(int), np.rint(x / 2).astype(int)]
        np.testing.assert_allclose(y, low + factor * (expected - low), atol=1e-3)
        np.testing.assert_allclose(shades(effect), ((expected - low) / (high - low)).clip(0, 1), atol=1e-5)


def test_grass_stands_on_true_terrain():
    land = effects.terrain(np.full((9, 9), 50.0), spacing=2, origin=(100, 0, 7), exaggeration=3)
    land.data = np.full((9, 9), 51.0)
    low, high = effects.grass(land, 2, 0.1).output.bounds
    np.testing.assert_allclose([low, high], [(100, 53, 7), (116, 53, 23)], atol=0.5)


def test_terrain_is_coloured_by_a_second_field():
    field = 1e12 + np.add.outer(np.zeros(9), np.arange(9.0))
    field[:, 4] = np.nan
    effect = effects.terrain(HILLS[:9, :9], 8, color=field, colormap=GREYS, detail=1e5)
    np.testing.assert_allclose(shades(effect), (effect.output.positions[:, 0] + 4) / 8, atol=1e-6)
    with pytest.raises(gsnb.DataError, match=r"color has the shape \(9, 9\)"):
        effect.data = HILLS[:5, :5]
    effect.data = {"heightmap": HILLS[:5, :5], "color": np.full((5, 5), 1e12 + 2)}
    np.testing.assert_allclose(shades(effect), 0.25, atol=1e-6)


def test_a_series_keeps_its_first_limits_and_its_sliders():
    points = coil()
    effect = effects.tubes(points, color=np.zeros(25), colormap=GREYS)
    effect.uniforms["sides"] = 5
    points += 100
    effect.data = {"color": HEAT}
    effect.data = {"color": HEAT / 2 + 10}
    assert effect.clim == (10, 30)
    expected = effects.tubes(coil(), sides=5, color=HEAT / 2 + 10, colormap=GREYS, clim=(10, 30)).output
    np.testing.assert_array_equal(effect.output.positions, expected.positions)
    np.testing.assert_array_equal(effect.output["color"], expected["color"])
    effect.clim = None
    effect.data = {"data": coil()[:3], "color": HEAT[:3], "radius": np.array([0.1, 0.2, 0.4])}
    assert effect.clim == (HEAT[0], HEAT[2]) and effect.uniforms["radius"] == 0.4
    with pytest.raises(gsnb.DataError, match=r"no argument 'colour'.*'color'"):
        effect.data = {"colour": HEAT}


SERIES = {
    "tubes": lambda step: {"data": coil()[: 25 - step] * (1 + step), "color": HEAT[: 25 - step] + step},
    "sprites": lambda step: {"data": coil()[: 25 - step] * (1 + step), "color": HEAT[step:], "size": HEAT[step:] / 99},
    "terrain": lambda step: {"heightmap": HILLS * (1 + step), "color": HILLS + step},
    "isosurface": lambda step: {"volume": BALL + step / 4},
    "displace": lambda step: {"data": shapes.icosphere(1 + step, 1)},
}


@pytest.mark.parametrize("name", SERIES)
def test_a_series_compiles_nothing_and_redraws(name, monkeypatch):
    effect = getattr(effects, name)(**SERIES[name](0))
    viewer = viewer_of(effect)
    pictures, draws = [picture(viewer)], []
    viewer.on_drawn(lambda: draws.append(1))
    for method in ("create_shader_module", "create_compute_pipeline", "create_render_pipeline"):
        monkeypatch.setattr(wgpu.backends.wgpu_native.GPUDevice, method, lambda *_, **__: pytest.fail("It compiled."))
    for step in (1, 2):
        draws.clear()
        effect.data = SERIES[name](step)
        assert draws
        pictures.append(picture(viewer))
        assert not np.array_equal(*pictures[-2:])
    viewer.close()


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda first: effects.displace(shapes.plane(), 2, 1, heightmap=first), "heightmap"),
        (effects.terrain, "heightmap"),
        (lambda first: effects.terrain(first, spacing=1), "heightmap"),
        (lambda first: effects.terrain(np.eye(3), color=first), "color"),
    ],
)
@pytest.mark.parametrize("first", [0, 1])
def test_a_series_of_height_maps_keeps_the_first_limits_that_differ(make, name, first):
    relief = make(first * np.eye(3))
    for peak in (1, 5):
        relief.data = {name: peak * np.eye(3)}
    assert relief.clim == (0, 1)
    relief.clim = None
    relief.data = {name: 7 * np.eye(3)}
    assert relief.clim == (0, 7)


def test_numbers_colour_the_faces_of_a_wireframe():
    sheet = shapes.plane(segments=2, topology="quads")
    load = 10 * sheet.positions[:, 0]
    effect = effects.wireframe(sheet.with_attributes(load=load), fill="load", colormap=GREYS)
    assert (effect.clim, effect.color_scale.name) == ((-10, 10), "load")
    effect.data = sheet.with_attributes(load=load / 2)
    assert effect.clim == (-10, 10)
    expected = effects.wireframe(sheet, fill=np.repeat(0.5 + load[:, None] / 40, 3, axis=1))
    np.testing.assert_allclose(*(picture(viewer_of(each)) for each in (effect, expected)), atol=1)
    assert np.ptp(effect.output["frontColor"]) == pytest.approx(0.5)
    with pytest.raises(gsnb.DataError, match="fill has the shape"):
        effects.wireframe(sheet, fill=np.arange(5))


def test_noise_is_not_called_a_height():
    names = [effects.displace(shapes.plane(), heightmap=each).color_scale.name for each in (None, np.eye(2))]
    assert names == ["noise", "height"]
