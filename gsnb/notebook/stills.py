"""The picture that a saved notebook keeps of a figure.

It is an output of its own after the widget's, because front ends and nbconvert drop a picture inside the widget's
bundle. viewer.css hides it while the figure is live.
"""

from __future__ import annotations

import base64
import io
from collections import deque
from typing import Any

import ipywidgets
import PIL.Image
from IPython.display import DisplayHandle, display

from gsnb.notebook.sharpening import Image

_QUALITY = 78
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Stills:
    """The stills of one figure: one for each of the last few places where it was displayed."""

    def __init__(self) -> None:
        self._handles: deque[DisplayHandle] = deque(maxlen=4)
        self._shown: Image | None = None

    def __bool__(self) -> bool:
        return bool(self._handles)

    def display(self, widget: ipywidgets.DOMWidget, image: Image, size: tuple[int, int]) -> None:
        widget.add_class("gsnb-has-still")
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        display({_WIDGET_VIEW: view, "text/plain": ""}, raw=True)
        self.update(image, size)
        self._shown = image
        self._handles.append(display(_bundle(image, size), raw=True, display_id=True))

    def update(self, image: Image, size: tuple[int, int]) -> None:
        # An update marks the notebook as changed, so send none that is not needed.
        if self._handles and image is not self._shown:
            self._shown, bundle = image, _bundle(image, size)
            for handle in self._handles:
                handle.update(bundle, raw=True)


def _bundle(image: Image, size: tuple[int, int]) -> dict[str, Any]:
    file = io.BytesIO()
    PIL.Image.fromarray(image).convert("RGB").resize(size).save(file, "JPEG", quality=_QUALITY, optimize=True)
    return {"image/jpeg": base64.b64encode(file.getvalue()).decode(), "text/plain": "<gsnb figure>"}
