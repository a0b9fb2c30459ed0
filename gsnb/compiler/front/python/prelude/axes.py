"""Functions that make arrays, or work along their axes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np


def argmin(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: _first_extreme(line, lambda item, best: item < best), a, axis)


def argmax(a: Any, axis: Any = None) -> Any:
    return _along(lambda line: _first_extreme(line, lambda item, best: item > best), a, axis)


def _first_extreme(line: Any, is_better: Any) -> Any:
    """As in numpy, a NaN beats every number."""
    place, best = 0, line[0]
    for at, item in enumerate(line):
        if is_better(item, best) or (np.isnan(item) and not np.isnan(best)):
            place, best = at, item
    return place


def _along(function: Any, a: Any, axis: Any) -> Any:
    """Applies a function of a line of numbers along one axis, or else to all the numbers."""
    a = np.array(a)
    if axis is None or a.ndim == 1:
        return function(np.ravel(a))
    assert a.ndim == 2, "in a shader, this takes an array with one or two axes."
    if axis % 2:
        return np.array([function(row) for row in a])
    return np.array([function(column) for column in a.T]).T


def with_axis(reduced: Any, a: Any, axis: Any, keepdims: Any) -> Any:
    """The result of a reduction of `a`, with the lost axes put back if `keepdims`."""
    if not keepdims:
        return reduced
    axes = np.array(a).ndim
    assert axes <= 2, "in a shader, keepdims takes an array with one or two axes."
    if axes == 1 or axis is None:
        return np.array([reduced] if axes == 1 else [[reduced]])
    return reduced[:, None] if axis % 2 else reduced[None]


def mean(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    count = np.array(a).size if axis is None else np.array(a).shape[axis]
    return np.sum(a, axis, keepdims=keepdims) / count


def var(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Any:
    count = np.array(a).size if axis is None else np.array(a).shape[axis]
    offsets = np.array(a) - mean(a, axis, keepdims=axis is not None)
    return np.sum(np.square(offsets), axis, keepdims=keepdims) / (count - ddof)


def std(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Any:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


def ptp(a: Any, axis: Any = None) -> Any:
    return np.max(a, axis) - np.min(a, axis)


def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(a, axis)
    if np.array(weights).ndim < np.array(a).ndim:
        assert axis is not None, "weights of another shape than the array's need an axis."
        return _along(lambda line: np.dot(line, weights), a, axis) / np.sum(weights)
    return np.sum(np.array(a) * np.array(weights), axis) / np.sum(weights, axis)


def _middle(line: Any) -> Any:
    ordered = sort(line)
    return ordered[-1] if np.isnan(ordered[-1]) else (ordered[(len(line) - 1) // 2] + ordered[len(line) // 2]) / 2


def median(a: Any, axis: Any = None) -> Any:
    return _along(_middle, a, axis)


def meshgrid(x: Any, y: Any, /, *, indexing: Any = "xy") -> Any:
    assert indexing in ("xy", "ij"), 'indexing is "xy" or "ij".'
    across, down = np.ravel(x)[None], np.ravel(y)[:, None]
    xs, ys = across + np.zeros_like(down != 0), down + np.zeros_like(across != 0)
    return (xs, ys) if indexing == "xy" else (xs.T, ys.T)


def tile(A: Any, reps: Any) -> Any:
    assert np.array(A).ndim <= 1 and np.array(reps).size <= 2, "in a shader, this tiles a number or a row, in two axes."
    if np.array(reps).size == 2:
        return np.array([_tiled_row(A, reps[1])] * reps[0])
    return _tiled_row(A, np.ravel(reps)[0])


def _tiled_row(row: Any, count: Any) -> Any:
    return np.ravel(np.array([row] * count))


def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    assert np.array(repeats).ndim == 0, "in a shader, every item is repeated the same number of times."
    return _along(lambda line: np.array([line[at // repeats] for at in range(len(line) * repeats)]), a, axis)


def between(start: Any, stop: Any, at: Any, num: Any, endpoint: Any) -> Any:
    return start + (stop - start) * (at / max(num - endpoint, 1))


def float_range(start: Any, stop: Any, step: Any) -> Any:
    # In 32 bits, a quotient that should be whole may be a little more.
    return start + step * np.arange(math.ceil((stop - start) / step * (1 - 1e-6)))


def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    assert axis is not None or np.array(a).ndim == 1, "in a shader, this needs an axis."
    return _along(lambda line: np.array([line[(at - shift) % len(line)] for at in range(len(line))]), a, axis)


def flip(m: Any, axis: Any = None) -> Any:
    m = np.array(m)
    assert m.ndim <= 2, "in a shader, this takes an array with one or two axes."
    if m.ndim == 1 or (axis is not None and axis % 2 == 0):
        return m[::-1]
    return m[::-1, ::-1] if axis is None else m[:, ::-1]


def _running_totals(line: Any) -> Any:
    totals = [item + 0 for item in line]
    for at, item in enumerate(tuple(totals[1:])):
        totals[at + 1] = totals[at] + item
    return np.array(totals)


def cumsum(a: Any, axis: Any = None) -> Any:
    return _along(_running_totals, a, axis)


def zeros_like(a: Any) -> Any:
    return np.where(False, a, False)


def ones_like(a: Any) -> Any:
    return np.where(False, a, True)


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return np.array(np.where(np.ones(shape, bool), fill_value, fill_value), dtype)


def append(arr: Any, values: Any) -> Any:
    return np.hstack((np.ravel(arr), np.ravel(values)))


def flatten_method(a: Any, /) -> Any:
    return np.array(np.ravel(a))


def reshape_method(a: Any, /, *shape: Any) -> Any:
    return np.reshape(a, shape[0] if len(shape) == 1 else shape)


def tolist_method(a: Any, /) -> Any:
    return a if a.ndim == 0 else [tolist_method(row) for row in a]


def _nan_last(number: Any) -> Any:
    return np.isnan(number), number


def sort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    return _along(lambda line: np.array(sorted(line, key=_nan_last)), a, axis)


def argsort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    return _along(lambda line: np.array(sorted(range(len(line)), key=lambda at: _nan_last(line[at]))), a, axis)


def searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    def place(wanted: Any) -> Any:
        low, high = 0, len(a)
        while low < high:
            middle = (low + high) // 2
            is_after = a[middle] >= wanted if side == "left" else a[middle] > wanted
            low, high = (low, middle) if is_after else (middle + 1, high)
        return low

    return np.array([place(each) for each in v]) if np.array(v).ndim else place(v)


def differences(a: Any, axis: Any, subtract: Any) -> Any:
    a = np.array(a)
    assert axis % a.ndim < 2, "in a shader, this works along the first or the second axis."
    return subtract(a[:, 1:], a[:, :-1]) if axis % a.ndim else subtract(a[1:], a[:-1])


def column_stack(tup: Any) -> Any:
    return np.vstack([np.transpose(each) for each in tup]).T
