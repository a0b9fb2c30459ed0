"""Small programs and data for picture tests, and the comparison with the native driver."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import gsnb
from gsnb.runtime.device import get_device
from tests import oracle

SIZE = (64, 48)
BACKGROUND = (0.2, 0.4, 0.6, 0.8)
VERSION = "#version 450 compatibility\n"
VERTEX = "in vec4 position; in vec4 color; out vec4 tint; void main() { gl_Position = position; tint = color; }"
FRAGMENT = "in vec4 tint; out vec4 result; void main() { result = tint; }"


def scatter(count, topology="triangles", seed=0, reach=1.0):
    """Random coloured vertices in clip space, each with a w of its own."""
    random = np.random.default_rng(seed)
    w = random.uniform(0.5, 2, (count, 1))
    position = np.hstack([random.uniform(-reach, reach, (count, 3)) * w, w])
    return gsnb.Primitives({"position": position, "color": random.uniform(0, 1, (count, 4))}, topology=topology)


def screen():
    """Two triangles over the whole picture."""
    corners = [[-1, -1, 0, 1], [1, -1, 0, 1], [-1, 1, 0, 1], [1, 1, 0, 1]]
    return gsnb.Primitives({"position": np.float32(corners), "color": np.eye(4)}, topology="triangle_strip")


def versioned(*sources):
    return [source and (source if "#version" in source else VERSION + source) for source in sources]


def program(geometry=None, vertex=VERTEX, fragment=FRAGMENT):
    geometry, vertex, fragment = versioned(geometry, vertex, fragment)
    return gsnb.Program(geometry, vertex=vertex, fragment=fragment)


def render(data, uniforms=None, *, geometry=None, vertex=VERTEX, fragment=FRAGMENT, size=SIZE, **settings):
    return program(geometry, vertex, fragment).render(data, uniforms, size=size, background=BACKGROUND, **settings)


def native(data, uniforms=None, *, geometry=None, vertex=VERTEX, fragment=FRAGMENT, size=SIZE, **options):
    sources = versioned(geometry, vertex, fragment)
    return oracle.render(*sources, data, uniforms, size=size, background=BACKGROUND, **options)


def compare(
    data, uniforms=None, *, geometry=None, vertex=VERTEX, fragment=FRAGMENT, configure=None, stray=0.01, **settings
):
    """Draws with gsnb's `settings`, and natively with the state that `configure` sets."""
    stages = {"geometry": geometry, "vertex": vertex, "fragment": fragment}
    shared = {name: settings[name] for name in ("size", "instances") if name in settings}
    expected = native(
        data, uniforms, configure=configure, depth_test=settings.get("depth_test", True), **stages, **shared
    )
    assert_alike(render(data, uniforms, **stages, **settings), expected, stray)


def assert_alike(actual, expected, stray=0.01):
    """At most the share `stray` of the drawn pixels may be off by more than 2 in 255."""
    assert actual.shape == expected.shape
    assert actual.dtype == np.uint8
    drawn = (np.abs(expected - 255 * np.array(BACKGROUND)) > 1).any(axis=-1).sum()
    assert drawn > 0, "the expected picture is blank"
    low = high = expected.astype(int)
    if "llvmpipe" not in get_device().adapter.info["device"]:
        # Other rasterisers round positions to other grids than the oracle's, which moves edges by up to a pixel.
        around = sliding_window_view(np.pad(low, ((1, 1), (1, 1), (0, 0)), "edge"), (3, 3), axis=(0, 1))
        low, high, stray = around.min(axis=(-2, -1)), around.max(axis=(-2, -1)), stray + 0.02
    wrong = ((actual < low - 2) | (actual > high + 2)).any(axis=-1).sum()
    assert wrong <= stray * drawn, f"{wrong} pixels differ, and {drawn} were drawn"
