"""Checks of the arrays, numbers and choices that a user passes."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gsnb.errors import DataError, suggestion
from gsnb.geometry.arrays import LARGEST_FLOAT, Array


def numeric(value: ArrayLike, label: str) -> Array:
    """`value` as an array of real numbers or bools. Masked values become NaN; otherwise nothing is copied."""
    try:
        array = np.ma.asarray(value) if _has_mask(value) else np.asanyarray(value)  # which may have a mask too
    except (ValueError, TypeError) as error:
        raise DataError(f"{label} must be an array of numbers with rows of equal length: {error}") from None
    if array.dtype.kind not in "biuf":
        raise DataError(f"{label} must hold real numbers, but got {type(value).__name__} of dtype {array.dtype}.")
    if _has_mask(array) and np.ma.is_masked(array):
        return np.ma.filled(array.astype(np.result_type(array.dtype, np.float32)), np.nan)
    return np.asarray(array)


def _has_mask(value: object) -> bool:
    """Whether this is a masked array, or a list of them. Whoever holds one has already imported numpy.ma."""
    if (masked := sys.modules.get("numpy.ma")) is None:
        return False
    kinds = set(map(type, value)) if isinstance(value, list | tuple) else (type(value),)
    return any(issubclass(kind, masked.MaskedArray) for kind in kinds)


def point(value: ArrayLike, label: str) -> NDArray[np.float64]:
    array = numeric(value, label)
    if array.shape != (3,) or not np.isfinite(array).all():
        raise DataError(f"{label} must be three finite numbers, but got {value!r}.")
    return array.astype(np.float64)


def vectors(value: Any, label: str) -> NDArray[np.float64]:
    """One or many points or directions, as `(n, 3)`. Without a z it is 0. NaN stands for a missing one."""
    array = np.atleast_2d(numeric(value, label)).astype(np.float64)
    if array.shape[1:] not in ((2,), (3,)):
        raise DataError(f"{label} must have the shape (3,) or (n, 3), but its shape is {np.shape(value)}.")
    if (np.abs(array) > LARGEST_FLOAT).any():
        raise DataError(f"{label} must hold finite numbers, but has infinity.")
    return np.pad(array, ((0, 0), (0, 3 - array.shape[1])))


def vector(value: Any, label: str, *, nonzero: bool = False) -> NDArray[np.float64]:
    """One finite point or direction."""
    array = vectors(value, label)
    if len(array) != 1:
        raise DataError(f"{label} must be three numbers, but its shape is {np.shape(value)}.")
    if np.isnan(array).any():
        raise DataError(f"{label} must hold finite numbers, but has NaN.")
    if nonzero and not array.any():
        raise DataError(f"{label} is a direction, so it must not be zero.")
    return array.ravel()


def finite_range(values: NDArray[Any], label: str) -> tuple[float, float]:
    """The lowest and the highest value, leaving out NaN, which stands for a missing one. With none, both are 0."""
    low, high = (float(extreme.reduce(values, None)) if values.size else math.nan for extreme in (np.fmin, np.fmax))
    if math.isinf(low) or math.isinf(high):
        raise DataError(f"{label} must hold finite numbers, or NaN for those that are missing, but has infinity.")
    return (0.0, 0.0) if math.isnan(low) else (low, high)


def unwrapped(value: Any) -> Any:
    """The number in an array without axes, such as the mean of an xarray. Anything else stays as it is."""
    is_lone = hasattr(value, "__array__") and not isinstance(value, np.generic) and np.ndim(value) == 0
    return np.asanyarray(value)[()] if is_lone else value


def number(
    value: Any, label: str, least: float = -math.inf, most: float = math.inf, *, default: float | None = None
) -> float:
    """A finite number within a range. None stands for `default`, if there is one."""
    if value is None and default is not None:
        return default
    value = unwrapped(value)
    if not isinstance(value, Real) or not max(least, -LARGEST_FLOAT) <= float(value) <= min(most, LARGEST_FLOAT):
        at_least = f" of at least {least:g}" if least > -math.inf else ""
        within = f" from {least:g} to {most:g}" if most < math.inf else at_least
        raise DataError(f"{label} must be a finite number{within}, but got {value!r}.")
    return float(value)


def positive(value: Any, label: str) -> float:
    """A finite number above zero."""
    if (result := number(value, label)) <= 0:
        raise DataError(f"{label} must be above zero, but got {value!r}.")
    return result


def whole_number(value: Any, label: str, least: int = 0, most: int = 2**32 - 2) -> int:
    """`value` as an int within the given range."""
    value = unwrapped(value)
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise DataError(f"{label} must be a whole number from {least} to {most:,}, but got {value!r}.")
    return operator.index(value)


def flag(value: Any, label: str) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise DataError(f"{label} must be True or False, but got {value!r}.")
    return bool(value)


def choice(value: Any, label: str, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise DataError(f"{label} must be one of {', '.join(known)}, but got {value!r}.{suggestion(str(value), known)}")
    return value
