"""Closing widgets so that nothing of them is kept, and nothing is logged."""

from __future__ import annotations

from collections import deque
from typing import Any

import ipywidgets
from ipywidgets.comm import get_comm_manager

_MOST_DRAINING = 1000
_draining: deque[Any] = deque()


def close_all(widget: ipywidgets.Widget) -> None:
    """Closes a widget with its children, layouts and styles, each of which ipywidgets would otherwise keep for ever."""
    for child in getattr(widget, "children", ()):
        close_all(child)
    parts = [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]
    # The browser would try to report each view that goes, through the closed comm.
    comm, widget._view_count = widget.comm, None
    for part in (*parts, widget):
        part.unobserve_all()
        ipywidgets.Widget.close(part)
    if comm is not None:
        _drain(comm)


def _drain(comm: Any) -> None:
    """The browser sends until it hears of the closing, and the kernel logs each message that no comm takes."""
    if (manager := get_comm_manager()) is None:
        return
    comm.on_msg(None)
    # A page that loads asks for the comms of the widgets' target, and waits for each to answer.
    comm.target_name = "gsnb.closed"
    manager.register_comm(comm)
    _draining.append(comm)
    if len(_draining) > _MOST_DRAINING:
        manager.comms.pop(_draining.popleft().comm_id, None)
