"""Work that is done once for each `Primitives` or `Output`, and kept for as long as that lives."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np

from gsnb.geometry.arrays import Array
from gsnb.geometry.primitives import Primitives
from gsnb.runtime.output import Output

Data: TypeAlias = Primitives | Output
_Result = TypeVar("_Result")
_Given = TypeVar("_Given", bound=Data)


def remembered(work: Callable[[Data], _Result]) -> Callable[[Data], _Result]:
    """The result must not refer to the data, which would then live for ever."""
    results: weakref.WeakKeyDictionary[Data, _Result] = weakref.WeakKeyDictionary()

    @functools.wraps(work)
    def recalled(data: Data) -> _Result:
        if data not in results:
            results[data] = work(data)
        return results[data]

    return recalled


class Repair:
    """Decorates a function that mends data on the CPU. It runs once for each data, and never on its own result.

    It sees the data without its origin. Data that needs no change comes back as it is, so an `Output` stays one.
    """

    def __init__(self, change: Callable[[Primitives], Primitives]) -> None:
        self._change = change
        self._results: weakref.WeakKeyDictionary[Data, Primitives | None] = weakref.WeakKeyDictionary()

    def __call__(self, data: _Given) -> _Given | Primitives:
        if data not in self._results:
            before = on_cpu(data).centered()
            if (after := self._change(before)) is before:
                self._results[data] = None
            else:
                self._results[data] = moved = after.moved(data.origin)
                self._results.update({moved: None, moved.centered(): None})
        result = self._results[data]
        return data if result is None else result


def on_cpu(data: Data) -> Primitives:
    return data if isinstance(data, Primitives) else data.to_primitives()


def without_vertices(data: Primitives, is_missing: Array) -> Primitives:
    """The primitives that use none of those vertices. All vertices keep their numbers."""
    if not is_missing.any():
        return data
    if data.topology == "quads":
        topology, rows = "quads", data.assemble("patches")
    else:
        topology, rows = data.primitive, data.assemble(data.primitive)
    return data.redrawn(rows[~is_missing[rows].any(axis=1)], topology)


@Repair
def without_missing(data: Primitives) -> Primitives:
    """Leaves a gap wherever a position is masked or not finite."""
    is_finite = np.isfinite(data.positions)
    return data if is_finite.all() else without_vertices(data, np.asarray(~is_finite.all(axis=1)))
