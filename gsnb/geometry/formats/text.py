"""Numbers in and out of text, many at a time."""

from __future__ import annotations

import contextlib
import io
import json
import re
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array

_WINDOWS_NOT_FINITE = re.compile(rb"1\.#(?:QNAN|SNAN|IND|INF)\d*|nan\(\w*\)", re.IGNORECASE)
_CONTROLS_TO_SPACES = bytes(32 if code < 32 and code != 10 else code for code in range(256))


def plain_text(content: bytes) -> bytes:
    """UTF-8 whose only white space is spaces and line feeds, with one of those at the end."""
    text = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), errors="replace").read()
    content = text.encode().translate(_CONTROLS_TO_SPACES) + b"\n"
    # Programs that are built with Microsoft's C library have spellings of their own for NaN.
    return _WINDOWS_NOT_FINITE.sub(b"nan", content) if b"1.#" in content or b"(" in content else content


def word_starts(text: bytes) -> NDArray[np.intp]:
    is_word = np.frombuffer(b" " + text, np.uint8) > ord(" ")
    return np.flatnonzero(is_word[1:] > is_word[:-1])


def parse_numbers(text: bytes, dtype: type[np.number], place: Callable[[int], str], count: int | None = None) -> Array:
    """Every word as a number. `place` says where a line of `text` is, for an error. `count` is the number of words."""
    count = len(word_starts(text)) if count is None else count
    if (numbers := _parsed(text, dtype, count)) is not None:
        return numbers
    words = text.split()
    first, end = 0, len(words)
    while end - first > 1:
        middle = (first + end) // 2
        is_before = _parsed(b" ".join(words[first:middle]), dtype, middle - first) is None
        first, end = (first, middle) if is_before else (middle, end)
    where = place(text.count(b"\n", 0, word_starts(text)[first]))
    kind = "a number" if dtype is np.float64 else "a whole number"
    hint = " Numbers need a decimal point, and spaces between them." if b"," in words[first] else ""
    raise DataError(f"{where} has {quoted(words[first])} where {kind} belongs.{hint}")


def _parsed(text: bytes, dtype: type[np.number], count: int) -> Array | None:
    # Older versions of numpy stop at a bad word with only a warning. The added zero shows that the end was reached.
    with contextlib.suppress(ValueError), warnings.catch_warnings(action="ignore"):
        if len(numbers := np.fromstring(text + b" 0", dtype, sep=" ")) == count + 1:
            return numbers[:-1]
    return None


def quoted(word: bytes) -> str:
    return repr(word[:40].decode(errors="replace"))


def float_format(array: Array) -> str:
    """A format that keeps each of the array's numbers exactly."""
    return " %.17g" if array.dtype == np.float64 else " %.9g"


def text_rows(row: str, array: Array) -> bytes:
    return (f"{row}\n" * len(array) % tuple(array.ravel().tolist())).encode()
