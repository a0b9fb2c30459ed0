"""Closing widgets so that nothing of them is kept, and nothing is logged."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import ipywidgets
from ipywidgets.comm import get_comm_manager

from gsnb.errors import Error
from gsnb.notebook.widgets.holders import holders_of, is_being_appended, leave_outputs, let_go, placeholder

_MOST_DRAINING = 1000
_draining: deque[Any] = deque()  # closed comms that still swallow messages, oldest first


class FigureBox(ipywidgets.VBox):  # type: ignore[misc]
    """What a viewer, an inspector and a gallery have in common: how they are displayed, and how they close."""

    closed = True  # also before `__init__` has run, since ipywidgets closes a widget that is collected
    # The attributes that closing deletes. IPython's `Out` keeps a closed widget for ever, so it must hold nothing.
    _parts: tuple[str, ...] = ()

    def __init__(self, children: list[ipywidgets.Widget]) -> None:
        super().__init__(children)
        self.add_class("gsnb-viewer")
        self.closed = False
        self._close_callbacks: list[Callable[[], object]] = []

    @property
    def model_id(self) -> str:
        """A box cannot be sent to the browser unless each of its children has one."""
        return str(placeholder().model_id if self.comm is None else super().model_id)

    @property
    def main_viewer(self) -> Any:
        """The `Viewer` whose still stands for this figure: its `viewer`, or itself."""
        return getattr(self, "viewer", self)

    def on_close(self, callback: Callable[[], object]) -> None:
        self._close_callbacks.append(callback)

    def close(self) -> None:
        """Frees the pictures and all the widgets. The objects shown can be shown again."""
        if self.closed:
            return
        self.closed = True
        self._release()
        leave_outputs(self)
        close_all(self)
        self.children = ()
        for name in self._parts:
            delattr(self, name)
        while self._close_callbacks:
            self._close_callbacks.pop(0)()

    def retire(self) -> None:
        """Closes a figure that another replaces. stills.js takes it out of any Output, where the two would pile up."""
        if (viewer := self.main_viewer) is not None and not viewer.closed:
            viewer.canvas.send({"type": "replaced"})
        self.close()

    def _release(self) -> None:
        """Frees whatever is not a child widget."""

    def __getattr__(self, name: str) -> Any:
        if name in self._parts:
            raise Error(f"this {type(self).__name__.lower()} is closed, by close() or because its cell was run again")
        return object.__getattribute__(self, name)

    def _ipython_display_(self) -> None:
        if self.closed:
            print(self)
        elif is_being_appended():
            raise NotImplementedError  # IPython then asks for the bundle, as it does of any box
        else:
            self.main_viewer.display_in(self)


def close_all(*widgets: ipywidgets.Widget) -> None:
    """Closes widgets with their children, layouts and styles, which ipywidgets would otherwise keep for ever."""
    closing = dict.fromkeys(part for widget in widgets for part in _open_parts(widget))
    holdings = holders_of(set(closing)) if closing else []
    # A layout or a style that another widget shares is still in use.
    shared = {held for holder, held in holdings if held in _looks(holder)}
    for part in closing:
        if part not in shared:
            _close(part)
    for holder, held in holdings:
        if held not in shared:
            let_go(holder, held)


def _looks(widget: ipywidgets.Widget) -> list[ipywidgets.Widget]:
    return [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]


def _open_parts(widget: ipywidgets.Widget) -> Iterator[ipywidgets.Widget]:
    for child in getattr(widget, "children", ()):
        yield from _open_parts(child)
    yield from (part for part in (*_looks(widget), widget) if part.comm is not None)


def _close(widget: ipywidgets.Widget) -> None:
    # With a view count, the browser would report each view that it removes, through the comm that has just closed.
    comm, widget._view_count = widget.comm, None
    widget.unobserve_all()
    ipywidgets.Widget.close(widget)
    if isinstance(widget, ipywidgets.DOMWidget):
        _drain(comm)


def _drain(comm: Any) -> None:
    """Keeps a closed comm registered, or the kernel would log "No such comm" for each message still on its way."""
    if (manager := get_comm_manager()) is None:
        return
    comm.on_msg(None)
    # Under the widgets' own target name, a page that loads would ask this comm for its state and wait for ever.
    comm.target_name = "gsnb.closed"
    manager.register_comm(comm)
    _draining.append(comm)
    if len(_draining) > _MOST_DRAINING:
        manager.comms.pop(_draining.popleft().comm_id, None)
