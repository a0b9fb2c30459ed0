"""A set of pages: their addresses, and writing each through the nbconvert template."""

from __future__ import annotations

import base64
import contextlib
import functools
import io
import itertools
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import PIL.Image
import PIL.ImageOps
from bs4 import BeautifulSoup
from markupsafe import Markup
from nbconvert.exporters import TemplateExporter
from nbconvert.filters import ansi2html
from traitlets.config import Config

from gsnb.paths import replacing
from gsnb.publishing.highlighting import cell_language, highlighted
from gsnb.publishing.links import mend_links
from gsnb.publishing.outputs import PART
from gsnb.publishing.prose import markdown_html
from gsnb.web.data_urls import image_url
from gsnb.web.page import head_html

INDEX = "index.html"
_THUMBNAIL_SIZE = (384, 256)
_FIRST_PICTURE = re.compile(r'class="outputs".*?<img src="data:image/(?:webp|png|jpeg);base64,([^"]+)"', re.DOTALL)
_REMOVING_TAGS = {
    "remove_cell_tags": {"remove-cell", "remove_cell"},
    "remove_all_outputs_tags": {"remove-output", "remove_output"},
}
_SOURCE_HIDING_TAGS = {"remove-input", "remove_input", *_REMOVING_TAGS["remove_cell_tags"]}


@dataclass(eq=False)
class Page:
    """A page named index.html also lists the pages in its folder and below."""

    address: str  # in the site's folder, with forward slashes
    notebook: Any
    source: Path  # the notebook's file, from which its links and images are found
    group: str = ""  # its heading in lists of pages
    thumbnail: str = ""  # known once the page is written
    title: str = field(init=False)
    summary: str = field(init=False)

    def __post_init__(self) -> None:
        prose = [cell.source for cell in self.notebook.cells if cell.cell_type == "markdown" and _shows_source(cell)]
        soup = BeautifulSoup("".join(markdown_html(source, [], []) for source in prose[:3]), "html.parser")
        self.title = (soup.h1.get_text().strip() if soup.h1 else "") or self.source.stem
        self.summary = re.split(r"(?<=[.?!])\s", soup.p.get_text(), maxsplit=1)[0] if soup.p else ""

    @property
    def is_index(self) -> bool:
        return posixpath.basename(self.address) == INDEX

    def link(self, address: str) -> str:
        """From this page to an address in the site."""
        return quote(posixpath.relpath(f"/{address}", posixpath.dirname(f"/{self.address}")))


@dataclass
class Site:
    title: str
    folder: Path
    pages: Sequence[Page]
    style: str = ""  # CSS to add to each page

    def write(self, page: Page) -> list[str]:
        """Writes a page whose notebook has run. Returns a note on each thing that it lacks, with the cell's number."""
        writer = _PageWriter(self, page)
        html = writer.html()
        file = self.folder / page.address
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as draft:
            draft.write_text(html, "utf-8", errors="replace")
        page.thumbnail = _thumbnail(html)
        return list(dict.fromkeys(writer.notes))


class _PageWriter:
    """The template calls its public methods."""

    def __init__(self, site: Site, page: Page) -> None:
        self.site, self.page = site, page
        self.notes: list[str] = []
        self.headings: list[tuple[str, str]] = []  # the id and the text of each section
        self.has_figures = False
        self._ids: set[str] = set()
        self._macros: list[str] = []

    def html(self) -> str:
        exporter = _exporter()
        exporter.environment.globals.update(writer=self, site=self.site, page=self.page, PART=PART, player=head_html)
        for number, cell in enumerate(self.page.notebook.cells, 1):
            cell.metadata["number"] = number  # as it was before tagged cells were removed
        return str(exporter.from_notebook_node(self.page.notebook)[0])

    def note(self, text: str, cell: Any) -> str:
        self.notes.append(f"cell {cell.metadata.number}: {text}")
        return text

    def figure(self, html: str) -> Markup:
        self.has_figures = True
        return Markup(html)

    def markdown(self, source: str, cell: Any) -> Markup:
        notes: list[str] = []
        html = markdown_html(source, notes, self._macros)
        for text in notes:
            self.note(text, cell)
        return self.fragment(html, cell)

    def fragment(self, html: str, cell: Any) -> Markup:
        """The notebook's own HTML, with its links mended and its tags closed."""
        soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")  # it warns of bare text that looks like an address
        for text in mend_links(soup, self.page.source.parent, cell.get("attachments", {}), self._link_to):
            self.note(text, cell)
        for heading in soup.select("h1, h2, h3, h4, h5, h6"):
            text = heading.get_text().strip()
            wanted = str(heading.get("id") or text.replace(" ", "-"))  # as in Jupyter, so that links to it hold
            names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
            heading["id"] = name = next(name for name in names if name not in self._ids)
            self._ids.add(name)
            if heading.name == "h2":
                self.headings.append((name, text))
        return Markup(soup)

    def groups(self, below: str = "") -> dict[str, list[Page]]:
        """The pages in a folder of the site and below it, by their headings."""
        groups: dict[str, list[Page]] = {}
        for page in self.site.pages:
            if page.address.startswith(below) and page.address != below + INDEX:
                groups.setdefault(page.group, []).append(page)
        return groups

    def neighbour(self, step: int) -> Page | None:
        pages = [page for page in self.site.pages if page.address != INDEX]
        place = pages.index(self.page) + step if self.page in pages else -1
        return pages[place] if 0 <= place < len(pages) else None

    def _link_to(self, notebook: Path) -> str | None:
        return next(
            (self.page.link(each.address) for each in self.site.pages if each.source.resolve() == notebook), None
        )


@functools.cache
def _exporter() -> Any:
    """One for all pages, since compiling the template takes longer than filling it in."""
    exporter = TemplateExporter(
        extra_template_basedirs=[str(Path(__file__).parent)],
        template_name="template",
        template_file="page.html",
        filters={"highlighted": highlighted, "cell_language": cell_language, "terminal": _terminal},
        config=Config(TagRemovePreprocessor=_REMOVING_TAGS),
    )
    exporter.environment.tests["with_source"] = _shows_source
    exporter.environment.autoescape = True
    exporter.environment.trim_blocks = exporter.environment.lstrip_blocks = True
    return exporter


def _shows_source(cell: Any) -> bool:
    return _SOURCE_HIDING_TAGS.isdisjoint(cell.metadata.get("tags", ()))


def _terminal(text: str) -> Markup:
    """Text with ANSI colours, in which a carriage return starts its line again."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n"))
    return Markup(ansi2html("\n".join(lines)))


def _thumbnail(html: str) -> str:
    if match := _FIRST_PICTURE.search(html, html.find("<main")):
        with contextlib.suppress(OSError, ValueError):  # a broken image in a notebook's output
            picture = PIL.Image.open(io.BytesIO(base64.b64decode(match[1]))).convert("RGBA")
            thumbnail = PIL.ImageOps.fit(picture, _THUMBNAIL_SIZE, PIL.Image.Resampling.LANCZOS)
            return image_url(thumbnail, "webp", quality=72)
    return ""
