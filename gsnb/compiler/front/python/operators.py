"""Python's binary operators. The other parts know each by its symbol."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

_TABLE: tuple[tuple[type[ast.AST], str, Callable[[Any, Any], Any]], ...] = (
    (ast.Add, "+", operator.add),
    (ast.Sub, "-", operator.sub),
    (ast.Mult, "*", operator.mul),
    (ast.Div, "/", operator.truediv),
    (ast.FloorDiv, "//", operator.floordiv),
    (ast.Mod, "%", operator.mod),
    (ast.Pow, "**", operator.pow),
    (ast.MatMult, "@", operator.matmul),
    (ast.BitAnd, "&", operator.and_),
    (ast.BitOr, "|", operator.or_),
    (ast.BitXor, "^", operator.xor),
    (ast.LShift, "<<", operator.lshift),
    (ast.RShift, ">>", operator.rshift),
    (ast.Lt, "<", operator.lt),
    (ast.LtE, "<=", operator.le),
    (ast.Gt, ">", operator.gt),
    (ast.GtE, ">=", operator.ge),
    (ast.Eq, "==", operator.eq),
    (ast.NotEq, "!=", operator.ne),
)

SYMBOLS = {node: symbol for node, symbol, _ in _TABLE}
IN_PYTHON = {symbol: function for _, symbol, function in _TABLE}
# Of the methods behind the operators, as in `__add__`.
METHOD_NAMES = {symbol: function.__name__.rstrip("_") for _, symbol, function in _TABLE}
