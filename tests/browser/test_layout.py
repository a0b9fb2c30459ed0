"""Figures in a narrow window, on a dense screen, with the adapter taken for a hardware one."""

import PIL.Image
import pytest
from playwright.sync_api import expect

from tests.browser.lab import CANVAS, stills
from tests.notebook.samples import DRIFT

SETUP = """import gsnb, ipywidgets
import gsnb.notebook.picture.stage
gsnb.notebook.picture.stage.is_cpu_adapter = lambda: False
def figure(size):
    return gsnb.show(gsnb.effects.displace(gsnb.shapes.icosphere(1, 0), level=2), size=size)"""


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open([SETUP, "", ""], size=(900, 1100), density=2) as opened:
        opened.run(0)
        yield opened


def right_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"]


def test_a_figure_shrinks_beside_its_neighbour_and_keeps_its_own_pixels(notebook):
    source = """viewer, clicks = figure((640, 480)), []
viewer.on_click(lambda *pixel: clicks.append(pixel))
ipywidgets.HBox([viewer, ipywidgets.VBox([ipywidgets.IntSlider().add_class('neighbour')])])"""
    cell = notebook.figure(1, source)
    neighbour, picture = cell.locator(".neighbour"), cell.locator(CANVAS).bounding_box()
    assert neighbour.bounding_box()["width"] > 290 and right_of(neighbour) <= right_of(cell)
    assert 300 < picture["width"] < 500 and picture["width"] / picture["height"] == pytest.approx(4 / 3, abs=0.01)
    cell.locator(CANVAS).click()
    notebook.wait_for_value("len(clicks)", 1)
    assert notebook.evaluate("[*clicks[0], *viewer.size]") == pytest.approx([320, 240, 640, 480], abs=3)


def test_two_figures_keep_apart(notebook):
    cell = notebook.figure(1, "ipywidgets.HBox([figure((400, 200)), figure((400, 200))])")
    expect(cell.locator(f"{CANVAS}:visible")).to_have_count(2)
    left, right = cell.locator(".gsnb-viewer").all()
    assert (
        right.locator(".gsnb-control .widget-label").first.bounding_box()["x"]
        - right_of(left.locator(".widget-readout").first)
        > 16
    )
    assert right_of(right.locator(CANVAS)) <= right_of(cell.locator(".jp-OutputArea"))


@pytest.mark.parametrize("width", [64, 240, 380])
def test_the_status_line_is_whole_on_a_small_figure(notebook, width):
    status = notebook.figure(1, f"figure(({width}, 48))").locator(".gsnb-status")
    expect(status).to_contain_text("frame")
    assert status.evaluate(
        """(status) => {
            const range = document.createRange()
            range.selectNodeContents(status.querySelector('.widget-html-content'))
            const [words, room] = [range, status].map((each) => each.getBoundingClientRect())
            return words.right <= room.right + 1 && words.bottom <= room.bottom + 1 && words.height < 50
        }"""
    )


def test_pictures_and_films_have_the_size_asked_for_and_leave_feedback_alone(notebook):
    source = f"""effect = gsnb.Effect(gsnb.Program({DRIFT!r}), gsnb.shapes.icosphere(1, 0), feedback=True)
viewer = gsnb.show(effect, size=(161, 120))
viewer"""
    cell = notebook.figure(1, source)
    expect(cell.locator(CANVAS)).to_have_js_property("naturalWidth", 322)
    notebook.wait_for_value("effect.time > 0.5", True)
    cell.get_by_title("Pause").click()
    notebook.settle()
    before = notebook.evaluate("effect.output.positions.tolist()")
    notebook.run(2, "viewer.save('a.png')\nviewer.record('a.gif', seconds=1, fps=30, antialias=False)")
    assert notebook.evaluate("effect.output.positions.tolist()") == before
    assert notebook.evaluate("viewer.snapshot().shape") == [120, 161, 4]
    with (
        PIL.Image.open(notebook.lab.folder / "a.png") as picture,
        PIL.Image.open(notebook.lab.folder / "a.gif") as film,
    ):
        assert picture.size == film.size == (161, 120)
        assert sum(film.seek(number) or film.info["duration"] for number in range(film.n_frames)) == 1000
    notebook.wait_until(lambda: stills(notebook.save().cells[1])[0].shape == (120, 161, 3), "the still")
    expect(cell.locator(CANVAS)).to_have_js_property("naturalWidth", 322)


def test_sliders_keep_a_track_and_stay_in_their_figure_at_any_width(notebook):
    cell = notebook.figure(1, "ipywidgets.HBox([figure((640, 480)), figure((640, 480)), ipywidgets.IntSlider()])")
    expect(cell.locator(".gsnb-control .noUi-base:visible")).to_have_count(8)
    for width in (1300, 1100, 700, 800, 900):
        notebook.page.set_viewport_size({"width": width, "height": 1100})
        notebook.settle()
        for viewer in cell.locator(".gsnb-viewer").all():
            assert min(track.bounding_box()["width"] for track in viewer.locator(".noUi-base").all()) > 70
            assert max(map(right_of, viewer.locator(".widget-readout").all())) <= right_of(viewer) + 1


def test_a_films_progress_shows_and_nothing_of_it_is_saved(notebook):
    notebook.figure(1, "viewer = figure((64, 48))\nviewer")
    notebook.page.evaluate(
        "new MutationObserver(() => { window.sawBar ||= /b\\.gif: +\\d+%/.test(document.body.textContent) })"
        ".observe(document.body, {childList: true, subtree: true})"
    )
    record = "viewer.record('b.gif', seconds=1, antialias=False)"
    for source in (record, f"viewer.on_draw(lambda: 1 / 0)\ntry: {record}\nexcept ZeroDivisionError: pass"):
        cell = notebook.run(2, f"print('kept')\n{source}")
        notebook.settle()
        assert [output.get("text") for output in notebook.save().cells[2].outputs] == ["kept\n"]
        assert "%" not in cell.locator(".jp-OutputArea").inner_text()
    assert notebook.page.evaluate("window.sawBar")
