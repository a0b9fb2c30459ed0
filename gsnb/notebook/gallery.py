"""`gallery`: every bundled effect, live, beside its code."""

from __future__ import annotations

import ipywidgets
import pygfx

from gsnb.effects.examples import EXAMPLES
from gsnb.geometry.checks import choice
from gsnb.notebook.picture.stage import as_size
from gsnb.notebook.picture.status import messages_html
from gsnb.notebook.picture.stills import Stills
from gsnb.notebook.reruns.cells import Tracked, cells
from gsnb.notebook.viewer import Viewer
from gsnb.notebook.widgets.closing import FigureBox
from gsnb.notebook.widgets.listing import listing
from gsnb.notebook.widgets.panel import Panel, buttons, heading_html
from gsnb.scene.effect import Effect


class Gallery(FigureBox):
    """A widget for browsing the bundled effects, each live with its controls, its call and its shaders.

    Args:
        name: the function of `gsnb.effects` to start on. Setting the attribute closes `viewer` and makes a new one.
        size: of the picture, in pixels.
    """

    _parts = ("index", "_stills")

    def __init__(self, name: str | None = None, *, size: tuple[int, int] = (640, 440)) -> None:
        self._name = next(iter(EXAMPLES)) if name is None else choice(name, "name", EXAMPLES)
        self._size = as_size(size)
        self.viewer: Viewer | None = None
        self._built: pygfx.WorldObject | None = None
        self._stills: Stills | None = None
        self.index, self.about = Panel("index", self._clicked), Panel("about")
        self.call, self.source = Panel("code").add_class("gsnb-call"), Panel("code").add_class("gsnb-long")
        self.files = Panel("chips", self._show_file)
        self._place = ipywidgets.VBox().add_class("gsnb-place")
        super().__init__([self.index, self.about, self._place, self.call, self.files, self.source])
        self.add_class("gsnb-tool")
        cells().track(self, Tracked(self.retire))
        try:
            self.name = self._name
        except BaseException:
            self.close()
            raise

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        example = EXAMPLES[choice(name, "name", EXAMPLES)]
        self.index.show(_index_html(), name)
        self._name = name
        if self.viewer is not None:
            self.add_class("gsnb-browsed")
        self.about.show(heading_html(f"gsnb.effects.{name}", example.summary))
        self.call.show(listing(example.cell, "python"))
        self._show_file(example.files[0])
        self._place.layout.min_height = f"{self._size[1] + 31}px"
        self._free_figure()
        self._built = example.build()
        # The figure belongs to the gallery, and not to whichever cell is running.
        with cells().outside():
            self.viewer = Viewer(self._built, size=self._size, **example.view)
        self._stills = self.viewer.stills = self._stills or self.viewer.stills
        self._place.children = [self.viewer]

    def __repr__(self) -> str:
        return "<closed gsnb gallery>" if self.closed else f"<gsnb gallery at {self._name!r}>"

    def _release(self) -> None:
        cells().forget(self)
        self._free_figure()

    def _free_figure(self) -> None:
        viewer, built, self.viewer, self._built = self.viewer, self._built, None, None
        self._place.children = ()
        if viewer is not None:
            viewer.close()
        for item in list(built.iter()) if built else ():
            for link in item.chain if isinstance(item, Effect) else ():
                link.close()

    def _clicked(self, name: str) -> None:
        if self.viewer is None:
            self._browse(name)
        else:
            self.viewer.soon(self._browse, name)

    def _browse(self, name: str) -> None:
        try:
            self.name = name
        except Exception as error:
            self.about.html += messages_html([error], [])

    def _show_file(self, name: str) -> None:
        sources = EXAMPLES[self._name].sources
        self.files.show(buttons((each, each) for each in sources), name)
        self.source.show(listing(sources[name], "glsl"))


def _index_html() -> str:
    families: dict[str, list[tuple[str, str]]] = {}
    for name, example in EXAMPLES.items():
        families.setdefault(example.family, []).append((name, name))
    return "".join(
        f'<div>{heading_html("", family)}<div class="gsnb-chips">{buttons(names)}</div></div>'
        for family, names in families.items()
    )


gallery = Gallery
