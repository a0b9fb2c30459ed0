"""The default look of lines and points, against pygfx's own shaders."""

import numpy as np
import pygfx
import pytest

import gsnb
from gsnb.scene import stock
from tests.devices import is_swiftshader
from tests.scene.studio import DOTS, SPIKES, assert_alike, ball, covered, program

KINDS = {SPIKES: (pygfx.LineSegmentMaterial, "thickness"), DOTS: (pygfx.PointsMaterial, "size")}
SOURCES = pytest.mark.parametrize("source", KINDS, ids=["lines", "points"])


def pictures(studio, source, data, width=2, **changes):
    """Under the default material with some changes, and under pygfx's own with the same."""
    kind, width_name = KINDS[source]
    effect = gsnb.Effect(program(source), data.points())
    effect.local.scale = (1.2, -0.9, 1)
    twin = kind(color="#fff", color_mode="vertex", **({"size_mode": "vertex"} if source is DOTS else {}))
    for material in (effect.material, twin):
        for name, value in {width_name: width, **changes}.items():
            setattr(material, name, value)
    image = studio.draw(effect)
    was_stock, effect.material = isinstance(effect._painter._painter, stock.StockPainter), twin
    return image, studio.draw(effect), was_stock


@SOURCES
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"width": 0.3, "size_mode": "uniform"},
        {"width": 9, "size_mode": "uniform", "color_mode": "uniform", "color": "#c84"},
        {"opacity": 0.5},
        {"alpha_mode": "add", "depth_test": False},
    ],
    ids=str,
)
@pytest.mark.parametrize("pixel_ratio", [1, 2])
def test_the_picture_is_pygfxs(studio, source, changes, pixel_ratio):
    studio.renderer.pixel_ratio = pixel_ratio
    data = gsnb.shapes.icosphere(subdivisions=0)
    changes = {name: value for name, value in changes.items() if source is DOTS or name != "size_mode"}
    image, expected, was_stock = pictures(studio, source, data, **changes)
    assert not was_stock
    # SwiftShader rounds positions to a sixteenth of a pixel, so more edges fall either way.
    assert_alike(image, expected, pixels=covered(expected).sum() // (25 if is_swiftshader() else 50))


@SOURCES
@pytest.mark.parametrize("changes", [{"aa": True}, {"pick_write": True}, {"clipping_planes": [(1, 0, 0, 0)]}], ids=str)
def test_rarer_settings_go_to_pygfx(studio, source, changes):
    image, expected, was_stock = pictures(studio, source, ball(), **changes)
    assert was_stock
    assert_alike(image, expected, pixels=0)


def test_a_line_that_passes_the_camera_is_cut_and_one_that_is_not_finite_is_left_out(studio):
    studio.look_from((0, 0, 4))
    ends = [[0, -1, 0], [0, -1, 9], [1, 1, 9], [1, 1, 20], [0, 1, 0], [np.nan, 1, 0], [0, 1, 0], [np.inf, 1, 0]]
    rows, columns = covered(
        studio.draw(gsnb.Effect(program(), gsnb.Primitives({"positions": ends}, topology="lines")))
    ).nonzero()
    assert (set(columns), rows.max()) == ({47, 48}, 63)
    assert rows.min() == 55  # the round end, a pixel above the first point


def test_a_flat_colour_comes_from_the_last_end(studio):
    vertex = "in vec3 position; flat out vec3 color; void main() { color = position; gl_Position = vec4(position, 1); }"
    data = gsnb.Primitives({"positions": [[1.0, 0, 0], [0, 1, 0]]}, topology="lines")
    image = studio.draw(gsnb.Effect(program(None, vertex), data))
    assert np.unique(image[covered(image)], axis=0).tolist() == [[0, 255, 0, 255]]
