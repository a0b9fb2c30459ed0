"""The widget in which the browser draws a figure."""

from __future__ import annotations

import traitlets

from gsnb.notebook.picture.arrays import Image, on_white
from gsnb.notebook.picture.canvas import BaseCanvas, encode
from gsnb.notebook.widgets.assets import asset
from gsnb.web.data_urls import data_url
from gsnb.web.scripts import joined


class PlayerCanvas(BaseCanvas):
    """All that a view needs is in the traits, so one can start while the kernel is busy. See web/player/widget.js."""

    figure = traitlets.Dict().tag(sync=True)
    # The kernel's picture, as a data URL. It shows until the browser has drawn one.
    picture = traitlets.Unicode().tag(sync=True)
    # Either side sets these two.
    pose = traitlets.Dict().tag(sync=True)
    time = traitlets.Dict().tag(sync=True, echo_update=False)
    # Only the browser sets these.
    loaded = traitlets.Int().tag(sync=True, echo_update=False)  # the number of the last figure that it took
    visible = traitlets.Bool().tag(sync=True, echo_update=False)
    cannot_draw = traitlets.Bool().tag(sync=True, echo_update=False)
    fault = traitlets.Unicode().tag(sync=True, echo_update=False)  # what it shows over its picture

    def __init__(self) -> None:
        self._esm = joined("player/widget.js") + "".join(
            map(asset, ("notebook.js", "stills.js", "sliders.js", "player.js"))
        )
        self._css = asset("viewer.css")
        super().__init__()
        self.on_msg(lambda canvas, event, _buffers: canvas.handle_event(event))
        self.observe(lambda _: self.handle_event({"type": "ready"}), ["loaded", "visible"])

    @property
    def ready(self) -> bool:
        return self.attached and self.loaded >= self.figure.get("number", 0)

    def set_size(self, size: tuple[int, int]) -> None:
        """The size goes to the browser with the figure."""

    def present(self, image: Image, quality: int, width: int) -> None:
        self.picture = data_url("image/jpeg", encode(on_white(image), quality))
