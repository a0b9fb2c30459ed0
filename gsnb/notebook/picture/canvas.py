"""The widget that shows a picture. By default it is jupyter_rfb's, which carries frames to the browser."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import anywidget
import simplejpeg
import traitlets
from IPython.utils.capture import capture_output
from jupyter_rfb import RemoteFrameBuffer

from gsnb.notebook.picture.arrays import Image, on_white
from gsnb.notebook.widgets.assets import asset
from gsnb.notebook.widgets.closing import close_all

Event = dict[str, Any]

# Jupyter's server leaves Nagle's algorithm on, so a frame smaller than one TCP packet is held back for the 40 ms of
# the browser's delayed acknowledgement. Packets are that large only on the loopback device, where frames are padded.
_LOOPBACK_PACKET = 66_000


def encode(image: Image, quality: int) -> bytes:
    """A JPEG with colour at full resolution, which thin lines need."""
    return bytes(
        simplejpeg.encode_jpeg(image, quality, colorspace="RGBX", colorsubsampling="444", fastdct=quality < 90)
    )


class BaseCanvas(anywidget.AnyWidget):
    """What a figure needs of its widget, whichever side draws."""

    still_mark = traitlets.Unicode().tag(sync=True)
    listener: Callable[[Event], None] | None = None
    attached = False
    # Whether stills.js can write to the notebook, as in JupyterLab. None until a page has said.
    reaches_notebook: bool | None = None
    visible: Any

    @property
    def ready(self) -> bool:
        """Whether the browser has taken all that was sent, so that more would not wait in line."""
        raise NotImplementedError

    def set_size(self, size: tuple[int, int]) -> None:
        raise NotImplementedError

    def present(self, image: Image, quality: int, width: int) -> None:
        """`width` is in CSS pixels."""
        raise NotImplementedError

    def trust_next_frame(self) -> None:
        """The next frame may count as taken once it is sent."""

    def save_still(self, jpeg: str) -> None:
        """Hands stills.js a still, in base64, to write into the notebook."""
        self.send({"type": "still", "jpeg": jpeg})

    def copy_to_clipboard(self, text: str) -> None:
        self.send({"type": "copy", "text": text})

    def handle_event(self, event: Event) -> None:
        if event["type"] == "page":
            self.reaches_notebook = event["notebook"]
        self.attached |= event["type"] in ("attach", "resize")
        if self.listener is not None:
            self.listener(event)

    def close(self) -> None:
        self.listener = None
        self.attached = False
        close_all(self)
        super().close()


class Canvas(BaseCanvas, RemoteFrameBuffer):  # type: ignore[misc]
    """Shows the frames that it is given. It decides nothing about when to draw: see `Pacer`.

    The rest of gsnb uses only the members that this class adds, and none of jupyter_rfb's.
    """

    _event_compatibility = 2
    _frame_feedback = traitlets.Dict().tag(sync=True, echo_update=False)

    def __init__(self, size: tuple[int, int]) -> None:
        scripts = ("notebook.js", "stills.js", "sizing.js", "sliders.js", "canvas.js")
        self._esm = str(RemoteFrameBuffer._esm) + "".join(map(asset, scripts))
        self._css = str(RemoteFrameBuffer._css) + asset("viewer.css")
        self._is_local = self._trusts_next = False
        self._sent = self._awaited = 0  # the numbers of the last frame sent, and of the last that is to be confirmed
        # jupyter_rfb displays a log area in the cell that makes a canvas.
        with capture_output(stderr=False):
            super().__init__(cursor="grab")
        self.set_size(size)
        self.observe(lambda _: self.handle_event({"type": "ready"}), ["_frame_feedback", "_has_visible_views"])

    @property
    def visible(self) -> bool:
        return bool(self._has_visible_views)

    @property
    def ready(self) -> bool:
        return self.attached and self._frame_feedback.get("index", 0) >= self._awaited

    def set_size(self, size: tuple[int, int]) -> None:
        with self.hold_sync():
            self.css_width, self.css_height = (f"{side}px" for side in size)

    def present(self, image: Image, quality: int, width: int) -> None:
        # `send_frame` would follow each frame with a PNG, and block the kernel while it compresses that.
        self._sent += 1
        is_trusted, self._trusts_next = self._trusts_next, False
        self._awaited = self._awaited if is_trusted else self._sent
        header = {"type": "framebufferdata", "mimetype": "image/jpeg", "index": self._sent, "timestamp": time.time()}
        jpeg = encode(on_white(image), quality)
        padding = [bytes(_LOOPBACK_PACKET - len(jpeg))] if self._is_local and len(jpeg) < _LOOPBACK_PACKET else []
        self.send(header | {"width": width, "trusted": is_trusted}, [jpeg, *padding])

    def trust_next_frame(self) -> None:
        # On a slower link than the loopback device, frames could wait in line.
        self._trusts_next = self._is_local

    def handle_event(self, event: Event) -> None:
        if event["type"] == "attach":
            # A frame that was on its way when the page reloaded will never be confirmed.
            self._awaited, self._is_local = 0, event.get("local", False)
        super().handle_event(event)

    def close(self) -> None:
        close_all(self._output_context)
        super().close()
