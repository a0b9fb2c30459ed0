import numpy as np
import pytest

import gsnb
from tests.notebook.samples import SHRINK, FrontEnd, covered, effect_of, send


def test_an_edit_keeps_values_and_widgets_and_adds_controls(show):
    viewer = show(effect_of(), editor=True)
    slider = viewer.controls["scale"]
    slider.value = 0.8
    before = covered(viewer.snapshot()).sum()
    edited = SHRINK.replace("void main", "uniform float more = 0.5;\nvoid main").replace(", scale)", ", scale * more)")
    viewer.editor.edit(geometry=edited)
    assert list(viewer.controls) == ["scale", "more"] and viewer.controls["scale"] is slider and slider.value == 0.8
    assert covered(viewer.snapshot()).sum() < 0.7 * before


def test_a_fault_keeps_the_last_good_picture(show):
    viewer = show(effect_of(), editor=True)
    before, broken = viewer.snapshot(), SHRINK.replace("mix(", "mixx(")
    with pytest.raises(gsnb.ShaderError):
        viewer.editor.edit(geometry=broken)
    FrontEnd(viewer)
    send(viewer.editor, sources={"geometry": f"\n{broken}"})
    assert viewer.editor.fault["line"] == 8 and "mixx" in viewer.editor.fault["text"]
    assert np.array_equal(viewer.snapshot(), before)
    send(viewer.editor, sources={"geometry": SHRINK})
    assert viewer.editor.fault == {}
