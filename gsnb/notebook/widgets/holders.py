"""The user's boxes, Outputs and links that hold a figure or a part of one. A widget does not know its holders."""

from __future__ import annotations

import asyncio
import inspect
import traceback
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import ipywidgets
from ipywidgets.widgets.widget import _instances
from ipywidgets.widgets.widget_link import Link

_WIDGETS_TO_JSON = ipywidgets.widget_serialization["to_json"]
# The names of each class's traits that can hold widgets. anywidget makes a class for every instance.
_widget_traits: WeakKeyDictionary[type, list[str]] = WeakKeyDictionary()
_placeholders: list[ipywidgets.Label] = []


def open_widgets(kind: type) -> list[Any]:
    return [widget for widget in list(_instances.values()) if isinstance(widget, kind)]


def placeholder() -> ipywidgets.Label:
    """What a box shows in place of a closed figure or part, which has no model in the browser."""
    if not _placeholders or _placeholders[0].comm is None:
        _placeholders[:] = [ipywidgets.Label("<closed gsnb figure>")]
    return _placeholders[0]


def is_being_appended() -> bool:
    """Whether `Output.append_display_data` is asking for a widget's bundle. IPython does not tell a formatter that."""
    code = ipywidgets.Output.append_display_data.__code__
    return any(frame.f_code is code for frame, _ in traceback.walk_stack(inspect.currentframe()))


def leave_outputs(figure: ipywidgets.Box) -> None:
    """Takes a closing figure out of the Outputs that it was appended to."""
    appended = {"version": 1, "widget": figure.model_id}
    for holder in open_widgets(ipywidgets.Output):
        kept = [output for output in holder.outputs if output.get("metadata", {}).get("gsnb") != appended]
        if len(kept) < len(holder.outputs):
            holder.outputs = kept


def holders_of(widgets: set[ipywidgets.Widget]) -> list[tuple[ipywidgets.Widget, ipywidgets.Widget]]:
    """Each other open widget that refers to one of these, with the one that it refers to."""
    holders = (holder for holder in open_widgets(ipywidgets.Widget) if holder not in widgets)
    return [(holder, held) for holder in holders for held in _held_by(holder) if held in widgets]


def let_go(holder: ipywidgets.Widget, closed: ipywidgets.Widget) -> None:
    """Keeps a holder's state fit to send. A page that loads asks for all states at once, and one fault loses them all.

    Until the running code ends or sets a box's children, a closed widget keeps its place there. A cell that is run
    again may count on that, as in `box.children = [show(...), box.children[1]]`.
    """
    if isinstance(holder, Link):
        holder.close()
        return
    # `model_id` is a property, so only a class can replace it.
    kind = type(closed)
    closed.__class__ = type(kind.__name__, (kind,), {"model_id": property(lambda _: placeholder().model_id)})
    if isinstance(holder, ipywidgets.Box) and closed in holder.children:
        # `box.children += (show(key=...),)` puts back what it read before `show` closed the old figure.
        holder.observe(_drop_closed_children, "children")
        try:
            asyncio.get_running_loop().call_soon(_drop_closed_children, {"owner": holder})
        except RuntimeError:
            _drop_closed_children({"owner": holder})
    else:
        # No widget may open while ipywidgets collects the states.
        placeholder()


def _held_by(holder: ipywidgets.Widget) -> Iterator[ipywidgets.Widget]:
    if (names := _widget_traits.get(kind := type(holder))) is None:
        names = _widget_traits[kind] = holder.trait_names(sync=True, to_json=lambda each: each is _WIDGETS_TO_JSON)
    values = [getattr(holder, name) for name in names]
    while values:
        if isinstance(value := values.pop(), ipywidgets.Widget):
            yield value
        elif isinstance(value, list | tuple | dict):
            values += value.values() if isinstance(value, dict) else value


def _drop_closed_children(change: Any) -> None:
    box = change["owner"]
    kept = [place for place, child in enumerate(box.children) if child.comm is not None]
    if box.comm is None or len(kept) == len(box.children):
        return
    titles = getattr(box, "titles", ())
    with box.hold_sync():
        box.children = [box.children[place] for place in kept]
        if titles:
            box.titles = [titles[place] for place in kept if place < len(titles)]
