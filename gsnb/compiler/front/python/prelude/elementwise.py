"""Functions that work on each number by itself."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

# Below this, a GPU's hyperbolic functions lose digits, since they go by way of exp or log. A series takes their place.
_SMALL = 0.125


def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = a_min if min is None else min, a_max if max is None else max
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = 3.4028234e38, neginf: Any = -3.4028234e38) -> Any:
    return np.where(np.isnan(x), nan, np.where(np.isinf(x), np.where(np.signbit(x), neginf, posinf), x))


def log1p(x: Any, /) -> Any:
    return np.where(np.abs(x) < 0.03, x * (1 - x * (1 / 2 - x * (1 / 3 - x / 4))), np.log(1 + x))


def expm1(x: Any, /) -> Any:
    return np.where(np.abs(x) < 0.03, x * (1 + x * (1 / 2 + x * (1 / 6 + x / 24))), np.exp(x) - 1)


def log(x: Any, base: Any = None, /) -> Any:
    return np.log(x) if base is None else np.log2(x) / np.log2(base)


def log10(x: Any, /) -> Any:
    return np.log2(x) * math.log10(2)


def square(x: Any, /) -> Any:
    return np.power(x, 2)


def cbrt(x: Any, /) -> Any:
    return np.sign(x) * np.abs(x) ** (1 / 3)


def copysign(x: Any, y: Any, /) -> Any:
    return np.where(np.signbit(y), -1.0, 1.0) * np.abs(x)


def isfinite(x: Any, /) -> Any:
    return np.logical_not(np.isnan(x) | np.isinf(x))


def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return np.all(numpy_isclose(a, b, rtol, atol))


def logical_not(x: Any, /) -> Any:
    return np.equal(x, 0)


def logical_and(x1: Any, x2: Any, /) -> Any:
    return np.not_equal(x1, 0) & np.not_equal(x2, 0)


def logical_or(x1: Any, x2: Any, /) -> Any:
    return np.not_equal(x1, 0) | np.not_equal(x2, 0)


def is_integer_method(x: Any, /) -> Any:
    return np.floor(x) == x and not np.isinf(x)


def sinh(x: Any, /) -> Any:
    squared = square(x)
    return np.where(np.abs(x) < _SMALL, x * (1 + squared * (1 / 6 + squared / 120)), (np.exp(x) - np.exp(-x)) / 2)


def tanh(x: Any, /) -> Any:
    squared = square(x)
    series = x * (1 - squared * (1 / 3 - squared * (2 / 15 - squared * 17 / 315)))
    return np.where(np.abs(x) < _SMALL, series, np.sign(x) * (1 - 2 / (np.exp(2 * np.minimum(np.abs(x), 20)) + 1)))


def asinh(x: Any, /) -> Any:
    squared = square(x)
    series = x * (1 - squared * (1 / 6 - squared * (3 / 40 - squared * 5 / 112)))
    return np.where(np.abs(x) < _SMALL, series, np.sign(x) * np.log(np.abs(x) + hypot(x, 1)))


def acosh(x: Any, /) -> Any:
    return np.log(x + np.sqrt(x - 1) * np.sqrt(x + 1))


def atanh(x: Any, /) -> Any:
    squared = square(x)
    series = x * (1 + squared * (1 / 3 + squared * (1 / 5 + squared / 7)))
    return np.where(np.abs(x) < _SMALL, series, np.log((1 + x) / (1 - x)) / 2)


def hypot(*coordinates: Any) -> Any:
    """Scaled by a power of two, which is exact, so that no square leaves the range of a float."""
    size = sum(np.abs(np.multiply(each, 1.0)) for each in coordinates)
    scale = np.where(size > 2.0**60, 2.0**-70, np.where(size < 2.0**-50, 2.0**80, 1.0))
    return np.sqrt(sum(square(scale * each) for each in coordinates)) / scale


def dist(p: Any, q: Any, /) -> Any:
    return hypot(*np.subtract(p, q))


def interp(x: Any, xp: Any, fp: Any) -> Any:
    y = np.where(np.isnan(x), x, fp[0])
    for at in range(1, len(xp)):
        width = xp[at] - xp[at - 1]  # of a step it is 0, and `diagnose` would find the unused 0 / 0
        between = fp[at - 1] + (fp[at] - fp[at - 1]) * (x - xp[at - 1]) / np.where(width == 0, 1, width)
        y = np.where(x >= xp[at], fp[at], np.where(x > xp[at - 1], between, y))
    return y


def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    return a == b or (math.isfinite(a - b) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def numpy_isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return np.where(isfinite(b), np.abs(np.subtract(a, b)) <= atol + rtol * np.abs(b), np.equal(a, b))
