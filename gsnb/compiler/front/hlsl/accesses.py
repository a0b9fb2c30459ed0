"""Rows and swizzles of matrices. The IR keeps columns, so these are gathered when read and scattered when written."""

from __future__ import annotations

import re

from gsnb.compiler.front.core import access
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.builder import Builder, _Writes
from gsnb.compiler.front.hlsl.conversions import entry, row_of, transposed
from gsnb.compiler.front.hlsl.operators import Operators
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Apply, Assign, Constant, Expression, Statement, Swizzle
from gsnb.schedule.types import INT, Array, Matrix, Scalar, Vector


def _gathered(value: Expression) -> tuple[Expression, ...]:
    """The places that a vector's components come from, if each has one."""
    if not (isinstance(value, Apply) and value.operation == "construct" and isinstance(value.type, Vector)):
        return ()
    is_gathered = len(value.arguments) == value.type.size and all(map(walk.root_variable, value.arguments))
    return value.arguments if is_gathered else ()


def _gather(parts: list[Expression]) -> Expression:
    assert isinstance(parts[0].type, Scalar)
    return parts[0] if len(parts) == 1 else fold.apply("construct", Vector(parts[0].type.kind, len(parts)), *parts)


class _ScatteringBuilder(Builder):
    """Lets a gathered vector stand wherever a place can."""

    def add(self, *statements: Statement) -> None:
        for statement in statements:
            if isinstance(statement, Assign) and (places := _gathered(statement.target)):
                value = self.temporary("row", statement.value)
                super().add(*(Assign(part, access.element(value, i), statement.span) for i, part in enumerate(places)))
            else:
                super().add(statement)

    def shallow(self, value: Expression) -> Expression:
        parts = _gathered(value)
        return _gather(list(map(super().shallow, parts))) if parts else super().shallow(value)

    def pinned(self, place: Expression) -> Expression:
        return _gather(list(map(super().pinned, parts))) if (parts := _gathered(place)) else super().pinned(place)

    def _keep_place(self, place: Expression, since: int, later: _Writes) -> Expression:
        if parts := _gathered(place):
            return _gather([self._keep_place(part, since, later) for part in parts])
        return super()._keep_place(place, since, later)


class Accesses(Operators):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.builder = _ScatteringBuilder()
        self._rows: dict[Expression, tuple[Expression, Expression]] = {}  # the matrix and the index behind each

    def select(self, base: Expression, name: Token) -> Expression:
        if isinstance(base.type, Matrix):
            return _gather([entry(base, row, column) for row, column in _matrix_swizzle(base.type, name)])
        if isinstance(base.type, Array) and base.type.length and name.value in ("length", "Length"):
            return Constant(INT, base.type.length)
        picked = access.checked_field(base, name)
        if isinstance(picked, Swizzle) and (parts := _gathered(picked.base)):
            return _gather([parts[component] for component in picked.components])
        return picked

    def field(self, node: syntax.Field) -> Expression:
        return super().field(node) if self.instance_in(node.base) else self.select(self.operand(node.base), node.token)

    def _index(self, base: Expression, node: syntax.Subscript) -> Expression:
        if node.index is None or not (isinstance(base.type, Matrix | Scalar) or _gathered(base)):
            return super()._index(base, node)
        since = len(self.builder.statements)
        index = self.builder.share(self.index_value(node.index), "index")
        base = self.builder.keep_place(base, since)
        if isinstance(base.type, Scalar):  # a row of a matrix of one column
            if not (isinstance(index, Constant) and index.value == 0):
                raise node.token.error(f"{article(base.type)} cannot be indexed.")
            return base
        whole = transposed(base) if isinstance(base.type, Matrix) else base
        checked = access.checked_element(whole, index, node.token, node.index.token)
        if isinstance(base.type, Matrix):
            self._rows[row := row_of(self.builder.share(base), index)] = base, index
            return row
        return entry(*self._rows[base], index) if base in self._rows else checked

    def check_writable(self, node: syntax.Node, place: Expression) -> None:
        parts = _gathered(place)
        if len(set(parts)) < len(parts):
            raise node.token.error(f"'.{node.token.value}' names a component twice, so it cannot be assigned to.")
        for part in parts or (place,):
            super().check_writable(node, part)


def _matrix_swizzle(matrix: Matrix, name: Token) -> list[tuple[int, int]]:
    """`_m00` counts from zero, and `_11` from one."""
    if re.fullmatch(r"(_m?[0-4][0-4]){1,4}", name.value):
        found = re.findall(r"_(m?)(.)(.)", name.value)
        places = [(int(row) - (not zero), int(column) - (not zero)) for zero, row, column in found]
        if all(0 <= row < matrix.rows and 0 <= column < matrix.columns for row, column in places):
            return places
    last = f"_m{matrix.rows - 1}{matrix.columns - 1}"
    raise name.error(f"{article(matrix)} has no '.{name.value}'. Its entries run from _m00 to {last}.")
