"""From a notebook that has run to its page. No kernel is needed."""

import base64

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from gsnb.publishing.highlighting import cell_language, highlighted
from gsnb.publishing.site import Page, Site
from tests.notebook.samples import HOSTILE, SHRINK


@pytest.fixture
def written(tmp_path):
    """Gives the page's HTML and its notes."""
    (tmp_path / "course").mkdir()

    def write(*cells):
        cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        page = Page("lab.html", new_notebook(cells=cells), tmp_path / "course/lab.ipynb")
        other = Page("more/lab #2.html", new_notebook(), tmp_path / "course/more/lab #2.ipynb")
        notes = Site(HOSTILE, tmp_path / "site", [page, other]).write(page)
        return BeautifulSoup((tmp_path / "site/lab.html").read_text("utf-8"), "html.parser"), notes

    return write


def showing(*outputs):
    outputs = [new_output("display_data", each) if "output_type" not in each else each for each in outputs]
    return new_code_cell("pass", outputs=outputs)


def test_images_come_along_and_other_files_do_not(written, tmp_path):
    (tmp_path / "my plot.png").write_bytes(b"picture")
    (tmp_path / "course/keys.txt").write_text("secret")
    attached = new_markdown_cell("![](attachment:a%20b.png)", attachments={"a b.png": {"image/png": "AAAA"}})
    page, notes = written(
        '![](../my%20plot.png) <img src="../my plot.png" width=9>', attached, "![](keys.txt) ![](attachment:lost.png)"
    )
    embedded = f"data:image/png;base64,{base64.b64encode(b'picture').decode()}"
    assert [image["src"] for image in page.select("main img[src]")] == [
        embedded,
        embedded,
        "data:image/png;base64,AAAA",
    ]
    assert base64.b64encode(b"secret").decode() not in str(page)
    assert [note.split()[1:3] for note in notes] == [["3:", "keys.txt"], ["3:", "attachment:lost.png"]]


def test_posters_and_style_sheets_are_embedded_or_noted(written, tmp_path):
    (tmp_path / "course/first.png").write_bytes(b"picture")
    page, notes = written('<video poster="first.png"></video><link rel=stylesheet href="https://example.invalid/a">')
    assert page.video["poster"].startswith("data:image/png")
    assert notes == ["cell 1: https://example.invalid/a is loaded from the network."]


def test_links_lead_to_pages_and_headings(written):
    links = "[a](./more/lab%20%232.ipynb#Part-2) [b](#Hint) [c](https://example.invalid/x.ipynb) [d](data.csv)"
    page, notes = written(links, "## Hint", "## Hint")
    addresses = ["more/lab%20%232.html#Part-2", "#Hint", "https://example.invalid/x.ipynb", "data.csv"]
    assert [link["href"] for link in page.select(".prose a")] == addresses
    assert [heading["id"] for heading in page.select("h2")] == ["Hint", "Hint-2"]
    assert notes == ["cell 1: A link leads to data.csv, which is not among the pages."]


def test_formulas_need_no_script(written):
    aligned = "$$\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}$$"
    page, notes = written(
        r"$a_1 < \pi \text{<b>}$ `$x$`", aligned, showing({"text/latex": r"$\frac{1}{2}$"}), r"$\left( x$"
    )
    inline, block, output = page.select("math")
    assert inline.msub
    assert inline.text == "a1<π<b>"
    assert (block["display"], len(block.select("mtr"))) == ("block", 2)
    assert "&" not in block.text
    assert output.mfrac
    assert [code.text for code in page.select("code")] == ["$x$", r"\left( x"]
    assert len(notes) == 1
    assert not page.select("script")


def test_macros_hold_for_later_formulas_and_an_unknown_command_is_noted(written):
    macros = r"$\newcommand{\R}{\mathbb{R}}$ $\DeclareMathOperator{\tr}{tr} \newcommand{\half}[1]{\frac{#1}{2}}$"
    numbered = r"\begin{align} a &= b \tag{7} \\ c &= d \nonumber \end{align}"
    page, notes = written(macros, r"$\tr M \in \R^\half{3}$", numbered, r"$\eqref{e}$")
    assert ["".join(formula.text.split()) for formula in page.select("math")] == ["", "", "trM∈\u211d32", "a=b(7)c=d"]
    assert notes == [r"cell 4: A formula cannot be laid out, and is shown as LaTeX: \eqref{e}"]


def test_formulas_in_a_block_of_html_are_laid_out_and_prices_are_not(written):
    page, _ = written(r'<div title="$a$">$x^2 \label{one}$ <code>$b$</code><i>$5</i><i>$6</i></div>')
    assert [formula.text for formula in page.select("math")] == ["x2"]
    assert page.select_one('[title="$a$"]').text.endswith("$b$$5$6")


def test_only_what_the_notebook_means_as_html_is_html(written):
    error = new_output("error", ename=HOSTILE, evalue="", traceback=[HOSTILE])
    outputs = showing(new_output("stream", text=HOSTILE), {"text/plain": HOSTILE}, error, {"text/html": "<u>open"})
    page, _ = written(f"# `{HOSTILE}`\n\n`{HOSTILE}`", new_code_cell(HOSTILE), new_raw_cell(HOSTILE), outputs, "After")
    assert not page.select("[onerror], script")
    assert [text.text for text in page.select("pre")].count(HOSTILE) == 5
    assert page.u.text == "open"


def test_streams_are_joined_and_an_output_for_jupyter_alone_is_noted(written):
    streams = [new_output("stream", text=text) for text in ("10%\r", "100%\ndo", "ne\n")]
    page, notes = written(showing(*streams, {"application/javascript": "alert(1)"}))
    assert [text.text for text in page.select(".outputs pre")] == ["100%\ndone"]
    assert notes == [f"cell 1: {page.select_one('.note').text}"]
    assert "application/javascript" in notes[0]


def test_tags_leave_cells_and_code_out(written):
    hidden, figure = new_markdown_cell("# Answers"), showing({"text/plain": "result"})
    hidden.metadata.tags, figure.metadata.tags = ["remove-cell"], ["remove-input"]
    page, _ = written(hidden, figure)
    assert "Answers" not in str(page)
    assert [text.text for text in page.select("pre")] == ["result"]


@pytest.mark.parametrize("new_cell", [new_markdown_cell, new_raw_cell])
def test_remove_input_leaves_prose_out_too(written, new_cell):
    page, _ = written(new_cell("# Answers\n\nAnswers.", metadata={"tags": ["remove-input"]}))
    assert "Answers" not in str(page)


def test_a_cells_language_is_the_one_that_the_compiler_takes():
    texts = {"glsl": "/* was float4 */ void main() {}", "hlsl": "float4 main() : SV_Target {}", "wgsl": "fn main() {}"}
    assert [cell_language(f"%%fragment_shader\n{text}") for text in texts.values()] == list(texts)


@pytest.mark.parametrize("cell", [f"%%geometry_shader tiles\n{SHRINK}", f'text = """{SHRINK}"""\nimport gsnb'])
def test_shaders_are_highlighted_as_shaders(cell):
    code = BeautifulSoup(highlighted(cell, "python"), "html.parser")
    assert "vec4" in [word.text for word in code.select(".kt")]
    assert code.select_one(".c").text == "// [0, 1] Size of each triangle"
    assert cell_language(cell) == ("glsl" if cell.startswith("%%") else "python")


@given(st.lists(st.sampled_from(['"""', "\n", " ", "void f(", "fn f(", "float4", "%%vertex_shader", "<b>", "&", "#"])))
def test_highlighting_keeps_the_text(pieces):
    text = "".join(["x" if pieces[:1] in (["\n"], [" "]) else "", *pieces, "x"])
    assert BeautifulSoup(f"<pre>{highlighted(text, 'python')}</pre>", "html.parser").text == text
