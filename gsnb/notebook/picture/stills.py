"""The picture that a saved notebook keeps of a figure.

It is an output of its own beside the widget's, because front ends and nbconvert drop a picture inside the widget's
bundle. Every JPEG of one figure starts with the same bytes, its mark. stills.js knows them by that, and hides them
while the figure is live. In JupyterLab it also adds the stills that no cell could display: those of figures in an
`ipywidgets.Output`, or put into a box that is already on show.
"""

from __future__ import annotations

import base64
import io
import uuid
from collections import deque
from collections.abc import Iterator
from typing import Any

import ipywidgets
import PIL.Image
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from gsnb.notebook.picture.arrays import Image, on_white
from gsnb.notebook.picture.canvas import BaseCanvas
from gsnb.notebook.widgets.holders import is_being_appended

_QUALITY = 78
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# What libjpeg starts every file with: the start-of-image marker and a JFIF segment.
_JFIF = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"


def mark_of(figure_id: uuid.UUID) -> str:
    """A JPEG's header and a comment, in base64. They fill whole groups of three bytes, so the rest can follow."""
    comment = b"gsnb " + figure_id.bytes
    return base64.b64encode(_JFIF + b"\xff\xfe" + (len(comment) + 2).to_bytes(2) + comment).decode()


class Stills:
    """The stills of one figure: one for each of the last few places where it was displayed."""

    def __init__(self, canvas: BaseCanvas) -> None:
        self._mark = mark_of(uuid.uuid4())
        self._handles: deque[tuple[DisplayHandle, dict[str, Any]]] = deque(maxlen=4)
        self._shown: Image | None = None
        self._jpeg = self._appendix = ""
        self.follow(canvas)

    def __bool__(self) -> bool:
        """Whether the figure is on show anywhere."""
        return bool(self._handles) or self._canvas.attached

    def follow(self, canvas: BaseCanvas) -> None:
        self._canvas, canvas.still_mark = canvas, self._mark

    def display(self, image: Image, size: tuple[int, int], box: ipywidgets.Box | None = None) -> None:
        self._change(image, size)
        metadata = {} if box is None else tags(holder=box.model_id)
        self._handles.append((display(self._bundle(), raw=True, metadata=metadata, display_id=True), metadata))

    def update(self, image: Image, size: tuple[int, int]) -> None:
        if self._handles or self._canvas.reaches_notebook:
            self._change(image, size)

    def greet_page(self, image: Image, size: tuple[int, int]) -> None:
        """Gives a page that has just loaded the present still, or one of `image` if there is none yet."""
        if self._shown is None:
            self.update(image, size)
        else:
            self.publish()

    def append(self, html: str) -> None:
        """Puts this under the picture, in front ends where nothing else can reach the saved notebook."""
        earlier, self._appendix = self._appendix, html
        if html != earlier and self._canvas.reaches_notebook is False:
            self.publish()

    def publish(self) -> None:
        if self._canvas.reaches_notebook:
            # A display handle would not do here: JupyterLab forgets its id when the page is reloaded.
            self._canvas.save_still(self._jpeg)
        else:
            for handle, metadata in self._handles:
                handle.update(self._bundle(), raw=True, metadata=metadata)

    def _change(self, image: Image, size: tuple[int, int]) -> None:
        # An update marks the notebook as changed, so send none that is not needed.
        if image is self._shown:
            return
        file = io.BytesIO()
        picture = PIL.Image.fromarray(on_white(image)).convert("RGB")
        picture.resize(size).save(file, "JPEG", quality=_QUALITY, optimize=True)
        self._shown, self._jpeg = image, self._mark + base64.b64encode(file.getvalue()[len(_JFIF) :]).decode()
        self.publish()

    def _bundle(self) -> dict[str, str]:
        bundle = {"image/jpeg": self._jpeg, "text/plain": "<gsnb figure>"}
        if self._canvas.reaches_notebook is False:
            # VS Code prefers HTML, and gives a bare image a blob: address, in which the mark cannot be seen.
            bundle["text/html"] = f'<img alt="gsnb figure" src="data:image/jpeg;base64,{self._jpeg}">{self._appendix}'
        return bundle


def display_widget(widget: ipywidgets.DOMWidget) -> None:
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display({_WIDGET_VIEW: view, "text/plain": ""}, raw=True, metadata=tags(widget=widget.model_id, alone=True))


def watch_layouts() -> None:
    """From now on, displaying an HBox, a Tab or any other box also displays the still of each figure in it."""
    if (shell := get_ipython()) is not None:
        formatter: Any = shell.display_formatter
        formatter.mimebundle_formatter.for_type(ipywidgets.Box, _layout_bundle)


def _layout_bundle(box: ipywidgets.Box) -> Any:
    if box.comm is None:
        return None
    bundle = box._repr_mimebundle_()
    if not (viewers := list(dict.fromkeys(_viewers_in(box)))):
        return bundle
    # A still that is displayed lands in the running cell. stills.js adds those of an appended box as it saves.
    for viewer in () if is_being_appended() else viewers:
        viewer.display_still(box)
    return bundle, tags(widget=box.model_id)


def _viewers_in(widget: ipywidgets.Widget) -> Iterator[Any]:
    if hasattr(widget, "display_still"):
        yield widget
    elif isinstance(widget, ipywidgets.Box):
        for child in widget.children:
            yield from _viewers_in(child)


def tags(**values: object) -> dict[str, Any]:
    """The metadata by which stills.js knows an output.

    Args:
        widget: The id of a widget that is to be saved as a blank, since it is of no use without its kernel.
        alone: No stills are to be added for the figures in that widget.
        holder: The id of the box or Output that this still, or this copy of another output, was taken from.
        unsaved: The output is to be left out of the saved file.
    """
    return {"gsnb": {"version": 1, **values}}
