"""Notebooks run by nbclient, where no browser ever looks."""

import base64
import io
import re

import nbclient
import nbconvert
import nbformat
import numpy as np
import PIL.Image
import pytest

from tests.notebook.samples import RUNAWAY, covered

CELLS = {
    "setup": f"import gsnb\ndef effect(): return gsnb.Effect(gsnb.Program({RUNAWAY!r}), gsnb.shapes.icosphere(1, 0))",
    "last expression": "gsnb.show(effect())",
    "assigned": "viewer = gsnb.show(effect())",
    "displayed": "display(viewer)",
    "changed": "viewer.controls['scale'].value = 0.3",
    "in boxes": "import ipywidgets as w; w.Tab([w.HBox([gsnb.show(effect()), w.Label()]), viewer])",
    "no figure": "w.HBox([w.Label()])",
    "failed first draw": "e = effect(); e.uniforms['scale'] = 2; gsnb.show(e)",
    "failed draw": "other = gsnb.show(effect()); other.controls['scale'].value = 2",
    "failed callback": "other.on_draw(lambda: 1 / 0); other.controls['scale'].value = 0.5",
}


@pytest.fixture(scope="module")
def ran():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    statuses = []
    nbclient.NotebookClient(
        notebook,
        allow_errors=True,
        on_cell_executed=lambda execute_reply, **_: statuses.append(execute_reply["content"].get("ename")),
    ).execute()
    outputs = {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}
    return notebook, outputs, dict(zip(CELLS, statuses, strict=True))


def still(outputs):
    _, picture = outputs
    jpeg = base64.b64decode(picture["data"]["image/jpeg"])
    assert len(jpeg) < 30_000
    return np.asarray(PIL.Image.open(io.BytesIO(jpeg)))


def test_each_displayed_figure_has_one_small_and_current_still(ran):
    _, outputs, _ = ran
    assert outputs["setup"] == outputs["assigned"] == outputs["changed"] == []
    whole, shrunk = (covered(still(outputs[name])).mean() for name in ("last expression", "displayed"))
    assert whole > 3 * shrunk > 0.03


def test_a_box_has_a_still_for_each_of_its_figures_and_is_otherwise_left_alone(ran):
    *pictures, box = ran[1]["in boxes"]
    whole, shrunk = (covered(still([box, picture])).mean() for picture in pictures)
    assert whole > 3 * shrunk > 0.03
    (plain,) = ran[1]["no figure"]
    assert plain.output_type == "execute_result" and plain.data.keys() == box.data.keys() and not plain.metadata


def test_errors_in_draws_and_callbacks_fail_their_cells(ran):
    failures = {name: error for name, error in ran[2].items() if error}
    assert failures == {
        "failed first draw": "LoopError",
        "failed draw": "LoopError",
        "failed callback": "ZeroDivisionError",
    }


def test_nbconvert_keeps_the_stills(ran):
    page, _ = nbconvert.HTMLExporter().from_notebook_node(ran[0])
    assert len(re.findall('<img[^>]*src="data:image/jpeg', page)) == 4
