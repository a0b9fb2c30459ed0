"""The viewer in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import CANVAS, STILL, differs, handle
from tests.notebook.samples import PULSE, RUNAWAY, SHRINK

FIGURE = "viewer = gsnb.show(gsnb.effects.displace(gsnb.shapes.sphere(), level=4, amplitude=0.2))\nviewer"
MAGIC = f"%%geometry_shader shrunk --size 320, 240\n{SHRINK}"


def test_dragging_a_slider_changes_the_picture(notebook):
    cell = notebook.figure(1, FIGURE)
    expect(cell.locator(".gsnb-status")).to_contain_text("triangles ·")
    expect(cell.locator("img:visible")).to_have_count(1)
    before = notebook.picture(cell)
    notebook.drag(handle(cell, "amplitude"), 80)
    notebook.wait_for_change(cell, before)
    assert notebook.evaluate("float(viewer.effects[0].uniforms['amplitude'])") > 0.25
    cell.get_by_title("Copy the values").click()
    notebook.wait_until(lambda: "level=4" in notebook.page.evaluate("navigator.clipboard.readText()"), "the values")


@pytest.mark.parametrize("button", ["left", "right"])
def test_orbit_or_pan_and_reset(notebook, button):
    cell = notebook.figure(1, "gsnb.show(gsnb.shapes.torus(), size=(320, 240))")
    home = notebook.picture(cell)
    notebook.drag(cell.locator(CANVAS), 40, 70, button=button)
    notebook.wait_for_change(cell, home)
    expect(notebook.page.locator(".lm-Menu")).to_have_count(0)
    cell.get_by_title("Reset").click()
    notebook.wait_until(lambda: not differs(notebook.picture(cell), home), "the first view")


def test_a_rerun_keeps_the_slider_and_a_compile_error_gives_the_cells_line(notebook):
    cell = notebook.figure(1, MAGIC)
    before = notebook.picture(cell)
    notebook.drag(handle(cell, "scale"), -2000)
    expect(cell.locator(".gsnb-note")).to_contain_text("No triangle has any area")
    output = notebook.run(1, MAGIC.replace("mix(", "<b>mix(")).locator(".jp-OutputArea")
    expect(output).to_contain_text("geometry shader, line 8")
    assert "<b>mix(" in output.inner_text() and "Traceback" not in output.inner_text()
    notebook.figure(1, MAGIC.replace(", scale)", ", scale + 0.5)"))
    expect(cell.locator(".widget-readout")).to_have_text("0.00")
    assert differs(notebook.picture(cell), before)


def test_typing_in_the_editor(notebook):
    cell = notebook.figure(1, MAGIC.replace("--size", "--uniforms {'scale': 0.8} --editor --size"))
    before, text = notebook.picture(cell), cell.locator(".gsnb-editor textarea")
    text.fill(SHRINK.replace("mix(", "<i>mix("))
    expect(cell.locator(".gsnb-editor-error")).to_contain_text("line 7")
    expect(cell.locator(".gsnb-faulty")).to_contain_text("<i>mix(")
    assert not differs(notebook.picture(cell), before)
    text.fill(SHRINK[: SHRINK.index(", scale)")])
    # Letters that are JupyterLab's shortcuts must reach the text.
    text.press_sequentially(", scale * 0.5);\nfloat add = 0.0;\nEmitVertex(); }}")
    notebook.wait_for_change(cell, before)
    expect(cell.locator(".gsnb-editor-error")).to_be_hidden()


def test_an_error_in_a_draw_shows_in_the_cell(notebook):
    cell = notebook.figure(1, f"%%geometry_shader --size 320, 240\n{RUNAWAY.replace('[0, 1]', '[0, 2]')}")
    before = notebook.picture(cell)
    handle(cell, "scale").press("End")
    expect(cell.locator(".gsnb-error")).to_contain_text("line 7")
    assert not differs(notebook.picture(cell), before)


def test_time_plays_and_pauses(notebook):
    cell = notebook.figure(1, f"%%geometry_shader pulse --size 320, 240\n{PULSE}")
    notebook.wait_for_change(cell, notebook.picture(cell))
    cell.get_by_title("Pause").click()
    expect(cell.get_by_title("Play")).to_be_visible()
    assert notebook.evaluate("pulse.time") == notebook.evaluate("pulse.time") > 0


def test_twenty_figures(notebook):
    source = "for n in range(20): display(gsnb.show(gsnb.shapes.sphere(1, 3 + n), size=(64, 48)))"
    expect(notebook.run(1, source).locator(f"{CANVAS}[src^='blob:']")).to_have_count(20)
    expect(notebook.cell(1).locator(f"{STILL}:visible")).to_have_count(0)
