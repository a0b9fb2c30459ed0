"""What a saved, reloaded, restarted or reopened notebook shows."""

import nbconvert
import pytest
from playwright.sync_api import expect

from tests.browser.lab import CANVAS, STILL, differs, handle, stills
from tests.notebook.samples import PULSE, SHRINK

SETUP = f"""import gsnb, ipywidgets
%load_ext gsnb
def figure(source={SHRINK!r}):
    return gsnb.show(gsnb.Effect(gsnb.Program(source), gsnb.shapes.icosphere(1, 0)), size=(160, 120))"""
CELLS = [
    SETUP,
    "alone = figure()\nalone",
    "ipywidgets.HBox([figure(), ipywidgets.VBox([ipywidgets.Label('beside'), figure()])])",
    "front, behind = figure(), figure()\ndisplay(ipywidgets.Tab([front, behind]))",
    f"playing = figure({PULSE.replace('cos(time)', 'max(1.0 - time, 0.3)')!r})\nplaying",
    "",
]
PICTURES = {1: 1, 2: 2, 3: 2, 4: 1}


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open(CELLS, size=(1200, 2000)) as opened:
        opened.run(0)
        for index in PICTURES:
            opened.figure(index)
        yield opened


def expect_only_stills(notebook):
    page = notebook.page
    expect(page.locator(f"{STILL}:visible")).to_have_count(sum(PICTURES.values()))
    expect(page.locator(".jp-OutputArea .jupyter-widgets, .jp-OutputArea [data-mime-type*=widget]")).to_have_count(0)
    assert "".join(page.locator(".jp-OutputArea-output").all_inner_texts()).strip() == ""


def test_each_figure_in_any_layout_has_one_still_that_is_hidden_while_it_is_live(notebook):
    expect(notebook.page.locator(STILL)).to_have_count(sum(PICTURES.values()))
    expect(notebook.page.locator(f"{STILL}:visible")).to_have_count(0)
    saved = notebook.save()
    assert {index: len(stills(saved.cells[index])) for index in PICTURES} == PICTURES
    page, _ = nbconvert.HTMLExporter().from_notebook_node(saved)
    assert page.count('src="data:image/jpeg') == sum(PICTURES.values())


def test_a_playing_figure_saves_the_present_frame(notebook):
    first = stills(notebook.save().cells[1])[0]
    notebook.wait_for_value("playing.effects[0].time > 1", True)
    notebook.wait_for_change(notebook.cell(4), first)
    (saved,) = stills(notebook.save().cells[4])
    assert differs(saved, first) and not differs(saved, notebook.picture(notebook.cell(4)))
    assert not notebook.page.evaluate("jupyterapp.shell.currentWidget.context.model.dirty")
    notebook.cell(4).get_by_title("Pause").click()


def test_a_figure_out_of_sight_follows_a_later_cell(notebook):
    notebook.run(5, "behind.controls['scale'].value = 0.3")
    notebook.settle()
    assert differs(*stills(notebook.save().cells[3]))


def test_after_a_reload_figures_are_live_and_their_stills_follow(notebook):
    (before,) = stills(notebook.save().cells[1])
    notebook.load()
    expect(notebook.page.locator(f"{CANVAS}:visible")).to_have_count(sum(PICTURES.values()) - 1)
    expect(notebook.page.locator(f"{STILL}:visible")).to_have_count(0)
    cell = notebook.cell(1)
    address = cell.locator(STILL).get_attribute("src")
    notebook.drag(handle(cell, "scale"), -150)
    notebook.wait_for_change(cell, before)
    expect(cell.locator(STILL)).not_to_have_attribute("src", address)
    assert differs(stills(notebook.save().cells[1])[0], before)


def test_a_restarted_and_a_reopened_notebook_show_only_the_pictures(notebook):
    notebook.save()
    notebook.restart_kernel()
    expect_only_stills(notebook)
    notebook.load()
    expect_only_stills(notebook)
    # A figure of the new kernel brings none of the old ones back.
    notebook.run(0)
    notebook.figure(5, "figure()")
    notebook.run(5, "pass")
    expect_only_stills(notebook)


def test_in_another_front_end_a_figure_shows_once_and_its_edits_are_saved(notebook):
    """Like VS Code and Colab, this page gives widgets no way to the notebook, and has other classes on its outputs."""
    notebook.run(0)
    notebook.page.evaluate(
        """() => {
            const { context } = jupyterapp.shell.currentWidget
            const { get } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(context), 'model')
            const isWidget = () => new Error().stack.includes('notebookContext')
            Object.defineProperty(context, 'model', { get: () => isWidget() ? null : get.call(context) })
        }"""
    )
    cell = notebook.figure(5, source := f"%%geometry_shader --size 160, 120 --editor\n{SHRINK}")
    cell.locator(".gsnb-editor textarea").fill(edited := SHRINK.replace("0.9;", "0.25; /* <i> */"))
    expect(cell.locator("details pre")).to_have_text(edited)
    cell.evaluate("(cell) => cell.querySelectorAll('.jp-OutputArea-child').forEach((each) => { each.className = '' })")
    expect(cell.locator("img")).to_have_count(2)
    expect(cell.locator("img:visible")).to_have_count(1)
    saved = notebook.save().cells[5]
    assert saved.source == source and "0.25; /* &lt;i&gt; */" in saved.outputs[-1].data["text/html"] and stills(saved)
    expect(notebook.figure(5).locator(".gsnb-editor textarea")).to_have_value(edited)
