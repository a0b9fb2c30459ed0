"""Whatever is passed for an argument, the call works or raises a `gsnb.Error`."""

import contextlib
from pathlib import Path

import numpy as np
import pytest

import gsnb
from tests.notebook.samples import SHRINK

ODD_VALUES = [
    *(None, "x", b"x", -1, 1.5, float("nan"), 10**30, [], {1: 2}, [[1, 2], [3]], len, Path("missing")),
    *(np.zeros((0, 3)), np.full((3, 3), np.nan), np.array(["a"]), (10**9, 10**9)),
]
TRIANGLE = gsnb.shapes.triangle()
PROGRAM = gsnb.Program(SHRINK)
# The function, good arguments, and the arguments to spoil.
CALLS = {
    "Program": (gsnb.Program, {"geometry": SHRINK}, "geometry vertex language entry input max_vertices defines bind"),
    "Primitives": (gsnb.Primitives, {"attributes": {}, "count": 3}, "attributes indices topology count per_instance"),
    "run": (PROGRAM.run, {"data": TRIANGLE}, "data uniforms instances keep"),
    "uniform": (lambda scale: PROGRAM.run(TRIANGLE, {"scale": scale}), {}, "scale"),
    "render": (PROGRAM.render, {"data": TRIANGLE, "size": (4, 4)}, "size background blend cull stencil"),
    "trace": (PROGRAM.trace, {"data": TRIANGLE}, "primitive instance instances"),
    "stream": (lambda number: PROGRAM.run(TRIANGLE).stream(number), {}, "number"),
    "Texture": (gsnb.Texture, {"data": np.zeros((2, 2, 4))}, "data filter wrap mipmaps flip"),
    "load": (gsnb.load, {}, "path"),
    "cube": (gsnb.shapes.cube, {}, "size segments topology"),
    "polyline": (gsnb.shapes.polyline, {}, "points closed"),
    "memory": (lambda size: gsnb.set_memory_limit(gsnb.set_memory_limit(size)), {}, "size"),
    "Effect": (
        gsnb.Effect,
        {"program": PROGRAM, "data": TRIANGLE},
        "program data uniforms material space instances feedback controls cast_shadow render_order visible",
    ),
    "show": (lambda **options: gsnb.show(**options).close(), {"size": (8, 8)}, "size background camera view zoom key"),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", CALLS)
def test_no_other_exception_comes_out(name):
    function, good, spoiled = CALLS[name]
    for argument in spoiled.split():
        accepted = 0
        for value in ODD_VALUES:
            with contextlib.suppress(gsnb.Error):
                function(**good | {argument: value})
                accepted += 1
        assert accepted < len(ODD_VALUES), f"{argument} takes anything"
