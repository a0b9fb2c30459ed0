"""The table of built-ins: for each operator and function, its signatures, its value and its spelling in WGSL.

Rows are named as in GLSL 4.60. A few operations fit any type, and so have no row:
"==", "!=", "select" (condition, if true, if false), "convert", "construct" and "length_of".
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from gsnb.compiler.ir.builtins import algebra, arithmetic, bits, operators, textures
from gsnb.compiler.ir.builtins.rows import Row, Signature

__all__ = ["OUT_RESULTS", "ROWS", "Row", "Signature", "fragment_only", "names", "overloads"]

ROWS: dict[str, Row] = operators.ROWS | arithmetic.ROWS | algebra.ROWS | bits.ROWS | textures.ROWS

# Expressions are pure, so a function with out parameters is one row for its return value and one for each of those.
OUT_RESULTS: dict[str, tuple[str | None, tuple[str, ...]]] = {
    "modf": ("modf.fraction", ("trunc",)),
    "frexp": ("frexp.fraction", ("frexp.exponent",)),
    "uaddCarry": ("uaddCarry.sum", ("uaddCarry.carry",)),
    "usubBorrow": ("usubBorrow.difference", ("usubBorrow.borrow",)),
    "umulExtended": (None, ("umulExtended.upper", "umulExtended.lower")),
    "imulExtended": (None, ("imulExtended.upper", "imulExtended.lower")),
}


@cache
def _signatures(name: str) -> tuple[Signature, ...]:
    return tuple(dict.fromkeys(ROWS[name].signatures()))


def overloads(name: str) -> Sequence[Signature]:
    """The signatures of a row, or none if there is no such row."""
    return _signatures(name) if name in ROWS else ()


def names() -> list[str]:
    """The functions that GLSL source can call, those of OUT_RESULTS among them."""
    return [name for name in (*ROWS, *OUT_RESULTS) if name.isidentifier() and name not in ("negate", "fmod")]


def fragment_only(name: str) -> bool:
    return name in ROWS and ROWS[name].fragment_only
