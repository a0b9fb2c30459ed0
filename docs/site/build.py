"""Builds gsnb's own site, of the tutorials and the gallery: `python -m docs.site.build FOLDER`."""

import argparse
import re
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import gsnb
from gsnb.effects.examples import EXAMPLES, Example
from gsnb.publishing.command import write_and_report
from gsnb.publishing.outputs import PART
from gsnb.publishing.running import read_notebook, run_notebook
from gsnb.publishing.site import INDEX, Page, Site

HERE = Path(__file__).parent
TUTORIALS = sorted((HERE.parents[1] / "notebooks").glob("*.ipynb"))
GALLERY = """# Gallery

Every effect that comes with gsnb. Each has a live figure, the call that makes it, and the GLSL that it runs."""
SET_UP = "../docs/site/index.ipynb#Run-it-yourself"
INVITATION = f"The figures here run in your browser. To edit the cells and run them, [use JupyterLab]({SET_UP})."
# Patterns of what the tutorials say to a reader in Jupyter, and what a page says in its place.
REWORDINGS = {
    r"Run each cell with .*": INVITATION,
    r"Change it and run the cell\.": f"Change it and run the cell [in JupyterLab]({SET_UP}).",
    r"\*\*Things to try([.,])\*\*": rf"**Things to try** ([edits need JupyterLab]({SET_UP}))\1",
    r"; drag to turn both| Click one to see its number\.": "",
    r"`gsnb\.gallery\(\)`": "[The gallery](../docs/site/gallery)",
    r"\[([^]]*)\]\(\.\./(docs/(?!site/)[^)#]*)[^)]*\)": r"\1 (`\2` in gsnb's source)",
    r"\nNext: \[.*": "",
}


def landing_page() -> Page:
    page = Page(INDEX, read_notebook(HERE / "index.ipynb"), HERE / "index.ipynb")
    run_notebook(page.notebook, page.source)
    return page


def tutorial_page(path: Path) -> Page:
    page = Page(f"tutorials/{path.stem}.html", read_notebook(path), path, "Tutorials")
    run_notebook(page.notebook, path)
    for cell in page.notebook.cells:
        if cell.cell_type == "markdown":
            for pattern, words in REWORDINGS.items():
                cell.source = re.sub(pattern, words, cell.source)
    # A page leads with its first figure, and not with the imports. The tour's few lines are part of what it shows.
    first = next(cell for cell in page.notebook.cells if cell.cell_type == "code")
    if path != TUTORIALS[0] and any(PART in output.get("data", ()) for output in first.outputs):
        first.metadata.jupyter = {"source_hidden": True}
    return page


def effect_pages() -> list[Page]:
    """A page each, so that a visitor loads only the data of the effect that they look at. One kernel runs them all."""
    notebook = new_notebook(cells=[new_code_cell(example.cell) for example in EXAMPLES.values()])
    run_notebook(notebook, HERE / "gallery")
    return [_effect_page(example, cell) for example, cell in zip(EXAMPLES.values(), notebook.cells, strict=True)]


def _effect_page(example: Example, figure: nbformat.NotebookNode) -> Page:
    figure.metadata.tags = ["remove-input"]
    listings = [f"## {name}\n\n```glsl\n{text.rstrip()}\n```" for name, text in example.sources.items()]
    listings.insert(0, f"## The call\n\n```python\n{example.cell}\n```")
    cells = [new_markdown_cell(f"# {example.name}\n\n{example.summary}"), figure]
    cells += [new_markdown_cell(text, metadata={"tags": ["listing"]}) for text in listings]
    return Page(f"gallery/{example.name}.html", new_notebook(cells=cells), HERE / example.name, "Gallery")


def write_site(folder: Path, landing: Page, tutorials: list[Page], effects: list[Page]) -> None:
    gallery = Page(f"gallery/{INDEX}", new_notebook(cells=[new_markdown_cell(GALLERY)]), HERE / "gallery", "Gallery")
    gallery.title = "All effects"
    pages = [landing, *tutorials, gallery, *effects]
    site = Site("Geometry shaders", folder, pages, (HERE / "site.css").read_text("utf-8"))
    for page in (*tutorials, *effects, gallery, landing):
        write_and_report(site, page)


def main(folder: Path) -> None:
    print(f"Running {len(TUTORIALS)} tutorials and {len(EXAMPLES)} effects, which takes minutes.", flush=True)
    try:
        write_site(folder, landing_page(), [tutorial_page(path) for path in TUTORIALS], effect_pages())
    except gsnb.Error as error:
        sys.exit(str(error))
    print(f"Open {folder / INDEX}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
