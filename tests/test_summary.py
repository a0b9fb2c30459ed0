"""How programs, outputs, data and effects show in a notebook."""

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

import gsnb
from gsnb.runtime import compute
from tests.notebook.samples import HOSTILE, SHRINK, effect_of, read_html


def shown(value):
    return read_html(DisplayFormatter().format(value)[0]["text/html"])


def test_a_program_lists_its_layout_plan_and_uniforms():
    text = shown(gsnb.Program(SHRINK))
    for part in ("triangles → triangle_strip", "max_vertices = 3", "Every primitive emits alike", "gl_Position"):
        assert part in text
    assert "scale float = 0.9 · [0, 1] · Size of each triangle" in text
    assert "passes primitives through" in shown(gsnb.Program(None))


def test_an_output_gives_counts_and_losses_without_reading_anything_back(monkeypatch):
    data = gsnb.shapes.icosphere(subdivisions=0)
    whole = gsnb.Program(SHRINK).run(data)
    cut = gsnb.Program(SHRINK.replace("max_vertices = 3", "max_vertices = 2")).run(data)
    monkeypatch.setattr(compute, "submit_plainly", lambda *_: pytest.fail("the GPU was asked"))
    assert "20 triangles on 60 vertices From 20 input primitives; 1.2 KiB" in shown(whole)
    assert "20 emits past max_vertices. 40 emits in strips that were too short." in shown(cut)


def test_primitives_give_their_arrays_and_box():
    data = gsnb.Primitives({"aPos": np.eye(3)}, per_instance={"lift": np.zeros(5)})
    text = shown(data)
    for part in ("1 triangle on 3 vertices", "(0, 0, 0) to (1, 1, 1)", "aPos float32 (3, 3) taken as positions"):
        assert part in text
    assert "per instance lift float32 (5,)" in text
    assert "4 points" in shown(gsnb.Primitives({}, topology="points", count=4))
    assert "and 6 more" in shown(gsnb.Primitives({f"a{n}": np.zeros(3) for n in range(30)}))


def test_an_effect_gives_its_present_values_and_runs_nothing():
    effect = effect_of(data=effect_of(name="first"), uniforms={"scale": 0.25}, name="second")
    assert "second: triangles in object space Made from first." in shown(effect)
    assert "= 0.25" in shown(effect)
    assert effect.runs == 0
    assert len(effect.output) == 20
    assert "20 triangles" in shown(effect)
    effect.close()
    assert list(DisplayFormatter().format(effect)[0]) == ["text/plain"]


def test_users_text_stays_text():
    source = SHRINK.replace("Size of each triangle", HOSTILE)
    data = gsnb.shapes.triangle().with_attributes({HOSTILE: np.zeros(3)})
    for value in (gsnb.Program(source), data, effect_of(source), effect_of(data=effect_of(name=HOSTILE), name=HOSTILE)):
        assert HOSTILE in shown(value)
