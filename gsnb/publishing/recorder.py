"""Runs in the kernel, where it describes the displayed widgets after each cell."""

from __future__ import annotations

import base64
import html
from collections.abc import Iterator
from functools import cache
from typing import Any

import ipywidgets
from IPython.display import JSON

from gsnb.notebook.reruns.cells import cells
from gsnb.notebook.widgets.closing import FigureBox
from gsnb.publishing.figures import figure_part
from gsnb.publishing.outputs import PART, Part, widget_id, without_stills

_CLOSED = {"kind": "column", "children": [], "notes": ["A widget was closed before its cell ended, so it is not live."]}
_LONGEST_VALUE = 200


class Recorder:
    """A place is described once, and again when a later cell changes what its boxes and Outputs hold."""

    def __init__(self) -> None:
        self._places: dict[str, _Place] = {}
        self._marks: set[str] = set()  # of the stills of the figures that have been described

    def look(self, places: list[str]) -> None:
        for name in places:
            self._places.setdefault(name, _Place(name.partition(" ")[2], self._marks)).update()

    def record(self) -> JSON:
        return JSON({"parts": {name: place.part for name, place in self._places.items()}, "marks": list(self._marks)})


@cache
def recorder() -> Recorder:
    return Recorder()


class _Place:
    """One widget, as one cell displayed it."""

    def __init__(self, model: str, marks: set[str]) -> None:
        self.part: Part = _CLOSED
        self._model, self._marks = model, marks
        self._contents: list[object] = []
        self._figures: dict[FigureBox, Part] = {}
        self._inert: list[str] = []  # the names of the widgets that do nothing without a kernel

    def update(self) -> None:
        root = _find(self._model)
        # A figure that a later cell closes leaves its box, but stays on the page.
        still_open = [each for each in self._contents if not (isinstance(each, FigureBox) and each.closed)]
        if root is None or (contents := list(_contents(root))) in (self._contents, still_open):
            return
        self._contents, self._inert = contents, []
        self.part = self._describe(root)
        if self._inert:
            names = ", ".join(dict.fromkeys(self._inert))
            note = f"These widgets need Python, so they stay as they are: {names}."
            self.part = {"kind": "column", "children": [self.part], "notes": [note]}

    def _describe(self, widget: Any) -> Part:
        if _is_hidden(widget):
            return {"kind": "column", "children": []}
        # A layout may hold a viewer's canvas and none of the rest.
        widget = next((each for each in cells().figures if getattr(each, "canvas", each) is widget), widget)
        if widget in self._figures:
            return self._figures[widget]
        if widget is None or widget.comm is None:
            return _CLOSED
        if isinstance(widget, FigureBox):
            self._figures[widget] = figure_part(widget)
            self._marks.add(widget.main_viewer.canvas.still_mark)
            return self._figures[widget]
        if isinstance(widget, ipywidgets.Output):
            outputs = [self._output(output) for output in widget.outputs]
            return {"kind": "outputs", "outputs": without_stills(outputs, self._marks)}
        if isinstance(widget, ipywidgets.Tab | ipywidgets.Accordion | ipywidgets.Stack):
            children = list(map(self._describe, widget.children))
            return {"kind": "tabs", "children": children, "titles": widget.titles, "open": widget.selected_index}
        if isinstance(widget, ipywidgets.Box):
            is_row = isinstance(widget, ipywidgets.HBox | ipywidgets.GridBox) or type(widget) is ipywidgets.Box
            children = [self._describe(child) for child in widget.children if not _is_hidden(child)]
            return {"kind": "row" if is_row else "column", "children": children}
        return self._leaf(widget)

    def _output(self, output: dict[str, Any]) -> dict[str, Any]:
        return output | {"data": {PART: self._describe(_find(model))}} if (model := widget_id(output)) else output

    def _leaf(self, widget: Any) -> Part:
        if isinstance(widget, ipywidgets.HTML | ipywidgets.HTMLMath):
            label = widget.description if widget.description_allow_html else html.escape(widget.description)
            mime_type = "text/markdown" if isinstance(widget, ipywidgets.HTMLMath) else "text/html"
            return _bundle(mime_type, f"{label} {widget.value}")
        if isinstance(widget, ipywidgets.Label):
            return {"kind": "label", "text": widget.value}
        if isinstance(widget, ipywidgets.Image) and widget.format in ("png", "jpeg", "jpg", "gif", "webp"):
            return _bundle(f"image/{widget.format.replace('jpg', 'jpeg')}", base64.b64encode(widget.value).decode())
        name = str(getattr(widget, "description", "") or type(widget).__name__)
        self._inert.append(name)
        return {"kind": "setting", "name": name, "value": _value_text(widget)}


def _value_text(widget: Any) -> str:
    """Only what the notebook showed: no password, no uploaded file, and nothing of a widget that is not known."""
    is_known = type(widget).__module__.startswith(("ipywidgets.", "gsnb.")) and widget.has_trait("value")
    if not is_known or isinstance(widget, ipywidgets.Password | ipywidgets.FileUpload):
        return ""
    value = widget.label if widget.has_trait("label") else widget.value
    if value is None or isinstance(value, bytes | memoryview):
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)[:_LONGEST_VALUE]


def _find(model: str) -> Any:
    """The open widget with this id, or None."""
    found = ipywidgets.widget_serialization["from_json"](f"IPY_MODEL_{model}", None)
    return found if isinstance(found, ipywidgets.Widget) else None


def _is_hidden(widget: Any) -> bool:
    return getattr(getattr(widget, "layout", None), "display", None) == "none"


def _contents(widget: Any) -> Iterator[object]:
    """Everything inside a widget, down to its figures. None stands for a hidden part."""
    if _is_hidden(widget):
        yield None
        return
    yield widget
    if isinstance(widget, ipywidgets.Output):
        for output in widget.outputs:
            model = widget_id(output)
            yield model or output
            if model and (inner := _find(model)):
                yield from _contents(inner)
    elif isinstance(widget, ipywidgets.Box) and not isinstance(widget, FigureBox):
        for child in widget.children:
            yield from _contents(child)


def _bundle(mime_type: str, value: str) -> Part:
    return {"kind": "outputs", "outputs": [{"output_type": "display_data", "data": {mime_type: value}, "metadata": {}}]}
