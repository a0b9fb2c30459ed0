"""Reading numbers as the C family spells them."""

from __future__ import annotations

import re


def whole_number(digits: str) -> int | None:
    """The value of decimal, octal or hexadecimal digits that have no suffix."""
    for pattern, base in ((r"[1-9][0-9]*", 10), (r"0[0-7]*", 8), (r"0[xX][0-9a-fA-F]+", 16)):
        if re.fullmatch(pattern, digits):
            return int(digits, base)
    return None


def real_number(digits: str) -> float | None:
    """The value of decimal digits, with or without a point and an exponent, that have no suffix."""
    return float(digits) if re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", digits) else None
