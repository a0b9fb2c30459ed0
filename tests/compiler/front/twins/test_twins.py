"""Each effect here is written in every language. The native driver runs the GLSL one, and the others must agree.

`NAME.geom` goes with `common.vert` and `common.frag`. A twin is `NAME.ENDING`, which holds all three stages. Its
geometry stage gives a position and an output called `tint`, and its uniforms are named as in the GLSL.
"""

from pathlib import Path

import numpy as np
import pytest

import gsnb
from gsnb.geometry import shapes
from tests import oracle
from tests.devices import is_swiftshader

HERE = Path(__file__).parent
VERTEX, FRAGMENT = HERE / "common.vert", HERE / "common.frag"
# It is not symmetric, has a perspective, and keeps z within 0..w, where all the APIs draw.
MVP = np.array([[0.6, 0.1, 0.2, 0.05], [-0.1, 0.6, 0.15, -0.1], [0.05, 0.1, -0.2, 0.5], [0, 0.03, -0.15, 1]])
HEIGHTS = np.random.default_rng(1).random((5, 7, 4), np.float32)
# The uniforms of each effect, and the plan that it must get.
EFFECTS = {
    "shells": ({"gap": 0.25}, "fixed"),
    "blades": ({"segments": 4}, "uniform"),
    "layers": ({"level": -0.3}, "data"),
    "fins": ({"toward": (0.1, 0.25, 1.0)}, "data"),
    "relief": ({"heights": HEIGHTS}, "fixed"),
}
TWINS = sorted(path for name in EFFECTS for path in HERE.glob(f"{name}.*") if path.suffix != ".geom")
each_twin = pytest.mark.parametrize("twin", TWINS, ids=lambda path: path.name)


def native_arguments(twin):
    return shapes.sphere(segments=12, rings=7), {"mvp": MVP, **EFFECTS[twin.stem][0]}


@each_twin
def test_output_is_the_native_one(twin):
    data, uniforms = native_arguments(twin)
    names, adjacency = ("gl_Position", "tint"), twin.stem == "fins"
    captured = oracle.capture(twin.with_suffix(".geom"), VERTEX, data, uniforms, names, adjacency=adjacency)
    assert len(captured["tint"]) > 20
    oracle.assert_same(gsnb.Program(twin).run(data, uniforms), captured, atol=1e-4)


@each_twin
def test_picture_is_the_native_one(twin):
    data, uniforms = native_arguments(twin)
    view = {"size": (160, 120), "background": (0, 0, 0, 0)}
    geometry = twin.with_suffix(".geom")
    expected = oracle.render(geometry, VERTEX, FRAGMENT, data, uniforms, adjacency=twin.stem == "fins", **view)
    actual = gsnb.Program(twin).render(data, uniforms, **view)
    covered = np.count_nonzero(expected[..., 3])
    assert covered > 1000
    # The APIs break ties on a triangle's edge in opposite directions, and SwiftShader's edges lie on another grid.
    allowed = covered / (50 if is_swiftshader() else 200)
    assert np.count_nonzero(np.abs(actual.astype(int) - expected).max(axis=2) > 2) < allowed


@each_twin
def test_plan_is_that_of_the_glsl(twin):
    plan, expected = gsnb.Program(twin).plan, gsnb.Program(twin.with_suffix(".geom"), vertex=VERTEX).plan
    assert (plan.kind, plan.passes) == (EFFECTS[twin.stem][1], expected.passes)
    assert plan.kind == expected.kind
