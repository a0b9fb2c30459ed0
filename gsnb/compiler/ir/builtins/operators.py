"""Operators and comparisons, with GLSL's meaning and shapes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from gsnb.compiler.ir.builtins.rows import (
    VECTORS,
    Numbers,
    Operator,
    Row,
    Signature,
    Spelling,
    kind_of,
    matrices,
    shapes,
)
from gsnb.compiler.ir.nodes import Apply
from gsnb.schedule.types import FLOAT, Matrix, Vector

_MIXED = ("TT>T", "Tt>T", "tT>T")


def _arithmetic(*, algebra: bool = False) -> Iterator[Signature]:
    yield from shapes(*_MIXED, kinds="iuf")()
    for matrix in matrices():
        yield Signature((matrix, FLOAT), matrix)
        yield Signature((FLOAT, matrix), matrix)
        if algebra:
            row, column = Vector("float", matrix.columns), Vector("float", matrix.rows)
            yield Signature((matrix, row), column)
            yield Signature((column, matrix), row)
            for columns in VECTORS:
                yield Signature((matrix, Matrix(columns, matrix.columns)), Matrix(columns, matrix.rows))
        else:
            yield Signature((matrix, matrix), matrix)


def _negatable() -> Iterator[Signature]:
    yield from shapes("T>T", kinds="iuf")()
    yield from (Signature((matrix,), matrix) for matrix in matrices())


def _multiply(left: Numbers, right: Numbers) -> Numbers:
    # Matrices are stored transposed, which swaps the factors.
    return right @ left if left.ndim + right.ndim > 2 else left * right


def _divide(left: Numbers, right: Numbers) -> Numbers:
    if left.dtype.kind == "f":
        return left / right
    wide = left.astype(np.int64)
    return (wide - np.fmod(wide, right)) // np.where(right == 0, 1, right)


def column_by_column(symbol: str, call: Apply) -> str:
    """A helper for what WGSL does to vectors but not to matrices."""
    assert isinstance(call.type, Matrix)
    columns = []
    for column in range(call.type.columns):
        parts = [
            f"{name}[{column}]" if isinstance(argument.type, Matrix) else name
            for name, argument in zip("ab", call.arguments, strict=False)
        ]
        columns.append(f" {symbol} ".join(parts) if len(parts) == 2 else symbol + parts[0])
    return f"return {{T}}({', '.join(columns)});"


def _spell_sum(symbol: str, call: Apply) -> Spelling:
    if isinstance(call.type, Matrix) and call.arguments[0].type != call.arguments[1].type:
        return column_by_column(symbol, call)
    return Operator(symbol)


def _spell_divide(call: Apply) -> Spelling:
    return column_by_column("/", call) if isinstance(call.type, Matrix) else Operator("/", right="divisor")


def _spell_remainder(call: Apply) -> Spelling:
    if kind_of(call.type) == "uint":
        return Operator("%", right="divisor")
    # NVIDIA's Vulkan driver gets the remainder of negative numbers wrong.
    return "return select(a - b * (a / b), {T}(), {T}(b) == {T}());"


def _spell_negate(call: Apply) -> Spelling:
    if isinstance(call.type, Matrix):
        return column_by_column("-", call)
    return "({T}() - {0:operand})" if kind_of(call.type) == "uint" else Operator("-")


def _spell_not_equal(call: Apply) -> Spelling:
    # As naga compiles it, `!=` is false when either side is NaN.
    return "(!({0:operand} == {1:operand}))" if kind_of(call.arguments[0].type) == "float" else Operator("!=")


def _shift(symbol: str, move: Callable[..., Numbers]) -> Row:
    return Row(
        shapes("TI>T", "TU>T", "Ti>T", "Tu>T", kinds="iu"),
        lambda value, amount: move(value, (amount & 31).astype(value.dtype)),
        Operator(symbol, right="shift"),
    )


def _bitwise(symbol: str, evaluate: Callable[..., Numbers]) -> Row:
    return Row(shapes(*_MIXED, kinds="iu"), evaluate, Operator(symbol, "wide", "wide"))


def _order(symbol: str, name: str, evaluate: Callable[..., Numbers]) -> dict[str, Row]:
    return {
        symbol: Row(shapes("tt>b", kinds="iuf"), evaluate, Operator(symbol)),
        name: Row(shapes("TT>B", kinds="iuf", sizes=VECTORS), evaluate, Operator(symbol)),
    }


ROWS = {
    "+": Row(_arithmetic, np.add, partial(_spell_sum, "+")),
    "-": Row(_arithmetic, np.subtract, partial(_spell_sum, "-")),
    "*": Row(partial(_arithmetic, algebra=True), _multiply, Operator("*")),
    "/": Row(_arithmetic, _divide, _spell_divide),
    "%": Row(shapes(*_MIXED, kinds="iu"), np.fmod, _spell_remainder),
    "fmod": Row(shapes(*_MIXED), np.fmod, "return a - b * trunc(a / b);"),
    "negate": Row(_negatable, np.negative, _spell_negate),
    "<<": _shift("<<", np.left_shift),
    ">>": _shift(">>", np.right_shift),
    "&": _bitwise("&", np.bitwise_and),
    "|": _bitwise("|", np.bitwise_or),
    "^": _bitwise("^", np.bitwise_xor),
    "~": Row(shapes("T>T", kinds="iu"), np.invert, Operator("~")),
    "&&": Row(shapes("bb>b"), np.logical_and, Operator("&&")),
    "||": Row(shapes("bb>b"), np.logical_or, Operator("||")),
    "^^": Row(shapes("bb>b"), np.logical_xor, Operator("!=")),
    "!": Row(shapes("b>b"), np.logical_not, Operator("!")),
    **_order("<", "lessThan", np.less),
    **_order("<=", "lessThanEqual", np.less_equal),
    **_order(">", "greaterThan", np.greater),
    **_order(">=", "greaterThanEqual", np.greater_equal),
    "equal": Row(shapes("TT>B", kinds="biuf", sizes=VECTORS), np.equal, Operator("==")),
    "notEqual": Row(shapes("TT>B", kinds="biuf", sizes=VECTORS), np.not_equal, _spell_not_equal),
    "not": Row(shapes("B>B", sizes=VECTORS), np.logical_not, Operator("!")),
    "any": Row(shapes("B>b", sizes=VECTORS), np.any, "any({0})"),
    "all": Row(shapes("B>b", sizes=VECTORS), np.all, "all({0})"),
}
