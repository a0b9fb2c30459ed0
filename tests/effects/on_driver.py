"""Runs a bundled effect's own files, with its own values, on the native driver."""

import numpy as np

import gsnb
from tests import oracle
from tests.runtime.draw.pictures import BACKGROUND, assert_alike


def teams(effect):
    """The effect and those of its passes that have a geometry shader."""
    return [item for item in effect.iter() if isinstance(item, gsnb.Effect) and item.program.layout]


def _native_call(effect):
    """The limits that macros raise stay at their defaults, which is all that OpenGL has room for."""
    run = effect.present_run()
    arguments, data = run.program._arguments, run.data
    options = {
        "defines": {name: value for name, value in arguments["defines"].items() if not name.startswith("MAX_")},
        "bind": run.program.match(data),
        "adjacency": effect.program.layout.input.endswith("_adjacency"),
    }
    return arguments, data.to_primitives() if isinstance(data, gsnb.Output) else data, options


def assert_same_geometry(effect, **tolerances):
    arguments, data, options = _native_call(effect)
    values = effect.present_run().values
    captured = oracle.capture(arguments["geometry"], None, data, values, effect.output.keys(), **options)
    assert len(effect.output) > 0
    oracle.assert_same(effect.output, captured, **tolerances)


def assert_same_picture(effect, camera, size=(96, 64), stray=0.02):
    """Output in object space is first moved to the screen, as a scene does."""
    arguments, data, options = _native_call(effect)
    geometry = arguments["geometry"].read_text("utf-8")
    values = effect.values
    if effect.space == "object":
        geometry = geometry.replace("EmitVertex();", "{ gl_Position = toScreen * gl_Position; EmitVertex(); }")
        geometry = geometry.replace("\n", "\nuniform mat4 toScreen;\n", 1)
        values["toScreen"] = np.diag([1, 1, 0.5, 1]) @ camera.camera_matrix
    expected = oracle.render(
        geometry, None, arguments["fragment"], data, values, size=size, background=BACKGROUND, **options
    )
    actual = effect.program.replace(geometry=geometry).render(data, values, size=size, background=BACKGROUND)
    assert_alike(actual, expected, stray)
