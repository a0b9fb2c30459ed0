"""The shaders that docs/languages.md sets side by side are told apart by their text, and do the same."""

import re
from pathlib import Path

import numpy as np
import pytest

import gsnb

PAGE = (Path(__file__).parents[4] / "docs" / "languages.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("language", ["glsl", "hlsl", "cg", "wgsl"])
def test_side_by_side(language):
    program = gsnb.Program(re.search(f"(?s)```{language}\n(.*?)```", PAGE)[1])
    triangle = gsnb.shapes.triangle()
    output = program.run(triangle, {"gap": 0.5})
    assert program.compiled.linked.geometry.language == language
    np.testing.assert_allclose(output.positions[output.indices[0]], triangle.attributes["positions"] + [0, 0.5, 0])
