"""`gsnb publish` on notebooks that really run. One run makes the pages that most of the tests read."""

import base64
import contextlib
import io
import json
import struct
import zlib
from importlib import util
from types import SimpleNamespace

import nbformat
import PIL.Image
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gsnb.cli import main
from tests.notebook.samples import HOSTILE, SHRINK
from tests.web.pages import SavedFigure, browsing

START = f"""
import gsnb, ipywidgets, pygfx
from IPython.display import display
%load_ext gsnb
program = gsnb.Program({SHRINK!r})
def effect(scale):
    return gsnb.Effect(program, gsnb.shapes.triangle(), {{"scale": scale}})
def figure(scale, **options):
    return gsnb.show(effect(scale), size=(96, 72), **options)
"""
CELLS = {
    "plain": "first = figure(0.5)\ndisplay(first)\nfirst.controls['scale'].value = 0.75",
    "later": "first.controls['scale'].value = 0.125\nfirst",
    "closing": "first.close()",
    "tabs": "ipywidgets.Tab([ipywidgets.HBox([figure(0.25), figure(0.5)]), figure(1)], titles=['a', '<b>'])",
    "interact": "@ipywidgets.interact(size=0.25)\ndef show(size):\n    print('made')\n    return figure(size)",
    "browser": "figure(0.875, draw='browser')",
    "canvas": "ipywidgets.VBox([figure(0.625).canvas])",
    "empty": "out = ipywidgets.Output()\nout",
    "filling": "with out:\n    display(figure(0.375))",
    "editor": f"%%geometry_shader --editor --size 96, 72\n// {HOSTILE}\n{SHRINK}",
    "foreign": "gsnb.show(pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshNormalMaterial(), name='crate'), size=(96, 72))",
    "callbacks": "last = figure(0.5)\nlast.on_click(print)\nlast.controls['scale'].observe(lambda _: 0, 'value')\nlast",
    "closed": "gone = figure(0.5)\ndisplay(gone)\ngone.close()",
    "inspector": "gsnb.inspect(effect(0.5), step=2, size=(96, 72))",
    "secret": "ipywidgets.Password('hunter' + '2')",
    "hidden": "ipywidgets.Text('hunter' + '2', layout={'display': 'none'})",
    "labelled": f"ipywidgets.HTML('<u>value</u>', description={HOSTILE!r})",
    "folder": "print(open('beside.txt').read())",
}


def write(path, *cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells), metadata=metadata), path)
    return path


def publish(*arguments):
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        return main(["publish", *map(str, arguments)]), said.getvalue()


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    cells = [new_code_cell(source, metadata={"tags": [name]}) for name, source in CELLS.items()]
    paths = [
        write(root / "a/lab.ipynb", new_code_cell(START), *cells),
        write(root / "b/broken.ipynb", new_markdown_cell("Text"), new_code_cell("count = 1\ncount / 0")),
        write(
            root / "b/lab.ipynb",
            new_markdown_cell("# Other\n\n[Back](../a/lab.ipynb#Top)"),
            kernelspec={"name": "elsewhere", "display_name": "Another machine's"},
        ),
    ]
    (root / "a/beside.txt").write_text(HOSTILE)
    (site := root / "site/b").mkdir(parents=True)
    (site / "broken.html").write_text("earlier")
    before = [path.read_bytes() for path in paths]
    status, said = publish(*paths, "-o", site.parent)
    assert [path.read_bytes() for path in paths] == before
    return SimpleNamespace(site=site.parent, status=status, said=said, page=read(site.parent / "a/lab.html"))


def scales(cell):
    """Of each live figure: the value in its number box, which must be the one in its data too."""
    found = []
    for form in cell.select("form.gsnb-figure"):
        file = zlib.decompress(base64.b64decode(form.script.string))
        (value,) = json.loads(file[4 : 4 + struct.unpack_from("<I", file)[0]])["values"].values()
        found.append(float(form.select_one("[type=number]")["value"]))
        assert value == pytest.approx(found[-1])
    return found


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "plain": [0.75],
        "later": [0.125],
        "tabs": [0.25, 0.5, 1],
        "interact": [0.25],
        "canvas": [0.625],
        "browser": [0.875],
        "empty": [0.375],
    }.items(),
)
def test_each_figure_is_live_as_its_cell_left_it(run, name, expected):
    cell = run.page.select_one(f".tag-{name}")
    assert scales(cell) == expected
    assert len(cell.select("img")) == len(expected), "the notebook's own stills are not shown as well"
    assert len(cell.select(".note")) == (name == "interact")


@pytest.mark.parametrize(
    ("name", "reason", "kept"),
    [
        ("interact", "stay as they are: size", ".setting:-soup-contains('0.25')"),
        ("editor", "The editor needs Python", ".sources:-soup-contains('EmitVertex')"),
        ("foreign", "Mesh 'crate'", ".still img"),
        ("callbacks", "on_click, what observes scale", "form"),
        ("closed", "closed before its cell ended", "img"),
        ("inspector", "the inspector's steps", "figure:not([hidden]):-soup-contains('Emit 1 continues')"),
    ],
)
def test_what_needs_a_kernel_is_named_in_the_page_and_by_the_command(run, name, reason, kept):
    cell = run.page.select_one(f".tag-{name}")
    note = cell.select_one(".note").text
    assert reason in note
    assert f"lab.ipynb, cell {list(CELLS).index(name) + 2}: {note}" in run.said
    assert cell.select_one(kept)


def test_text_stays_text_and_a_password_and_a_hidden_widget_stay_out(run):
    assert not run.page.select("[onerror]")
    assert HOSTILE in run.page.select_one(".tag-editor .sources").text
    assert run.page.select_one(".tag-folder .outputs").text.strip() == HOSTILE
    assert [summary.text for summary in run.page.select(".tag-tabs summary")] == ["a", "<b>"]
    assert run.page.select_one(".tag-labelled .outputs").text.strip() == f"{HOSTILE} value"
    assert not run.page.select(".tag-hidden .note")
    assert "hunter2" not in str(run.page)


def test_namesakes_have_a_page_each_and_the_index_leads_to_them(run):
    assert read(run.site / "b/lab.html").select_one(".prose a")["href"] == "../a/lab.html#Top"
    cards = read(run.site / "index.html").select(".cards a")
    assert [(card["href"], card.b.text) for card in cards] == [
        ("a/lab.html", "lab"),
        ("b/broken.html", "broken"),
        ("b/lab.html", "Other"),
    ]
    assert PIL.Image.open(io.BytesIO(base64.b64decode(cards[0].img["src"].partition(",")[2]))).format == "WEBP"


def test_a_failing_cell_is_named_and_its_earlier_page_is_kept(run):
    assert run.status == 1
    assert "broken.ipynb: cell 2 (count = 1) failed" in run.said
    assert "ZeroDivisionError" in run.said
    assert "\x1b" not in run.said
    assert (run.site / "b/broken.html").read_text() == "earlier"


def test_the_page_runs_offline_at_a_phones_width(run):
    with browsing() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 300})
        page.set_default_timeout(60_000)
        saved = SavedFigure(page, run.site / "a/lab.html")
        saved.canvas.scroll_into_view_if_needed()
        page.wait_for_selector(".tag-plain canvas[aria-busy=false]")
        before = saved.picture()
        page.locator(".tag-plain [type=number]").fill("0.25")
        page.wait_for_selector(".tag-plain canvas[aria-busy=false]")
        assert (saved.picture() != before).any(axis=-1).mean() > 0.02
        assert page.locator(".tag-callbacks img").is_visible(), "a figure that is far away has not started"

        page.locator(".inspector input").fill("3")
        assert "completes the triangle" in page.locator(".inspector figure:visible").inner_text()
        assert page.locator(".gsnb-emits .gsnb-lit").get_attribute("data-part") == "3"
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not saved.faults
        assert all(address.startswith(("file:", "data:")) for address in saved.requests)


def test_an_index_that_gsnb_did_not_write_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("gsnb.publishing.command.run_notebook", lambda *_: None)
    paths = [write(tmp_path / f"{name}.ipynb") for name in "ab"]
    paths[0].write_text(paths[0].read_text(), "utf-8-sig", newline="\r\n")
    for title in ("First", "Second"):
        assert publish(*paths, "-o", tmp_path, "--title", title)[0] == 0
        assert read(tmp_path / "index.html").h1.text == title
    (tmp_path / "index.html").write_text("mine")
    assert "Kept" in publish(*paths, "-o", tmp_path)[1]
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.parametrize("contents", [None, b"", b"[]", b"{}", b"\x89PNG\xff", b'{"nbformat": 4, "cells": 3}'])
def test_a_file_that_is_no_notebook_is_named_before_anything_runs(tmp_path, contents):
    if contents is not None:
        (tmp_path / "bad.ipynb").write_bytes(contents)
    status, said = publish(write(tmp_path / "good.ipynb"), tmp_path / "bad.ipynb", "-o", tmp_path / "site")
    assert (status, said.count("\n")) == (1, 1)
    assert "bad.ipynb" in said
    assert not (tmp_path / "site").exists()


def test_a_missing_package_is_named(tmp_path, monkeypatch):
    find_spec = util.find_spec
    monkeypatch.setattr(util, "find_spec", lambda name: None if name == "nbconvert" else find_spec(name))
    status, said = publish(tmp_path / "any.ipynb", "-o", tmp_path)
    assert status == 1
    assert said.endswith("pip install nbconvert\n")


def test_no_page_links_to_one_that_was_never_written(tmp_path):
    good = write(tmp_path / "good.ipynb", new_markdown_cell("[On](bad.ipynb)"))
    status, said = publish(good, write(tmp_path / "bad.ipynb", new_code_cell("1 / 0")), "-o", tmp_path / "site")
    assert status == 1 and "A link leads to bad.ipynb" in said
    assert not any("bad.html" in page.read_text("utf-8") for page in (tmp_path / "site").iterdir())
