"""What HLSL adds to expressions: casts, rows of matrices, indexed textures, and uniforms that can be written.

The IR keeps a matrix by columns, so a row or a swizzle of one is gathered when read, and scattered when written.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.sequencer import Sequencer, Writes
from gsnb.compiler.front.builder.values import joined, with_kind, zero
from gsnb.compiler.front.hlsl.conversions import entry, row_of, transposed
from gsnb.compiler.front.hlsl.parser import Cast
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.expressions import ExpressionWalker, named_twice
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Apply, Assign, Constant, Expression, Statement, Swizzle
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import BOOL, FLOAT, INT, Array, Matrix, Sampler, Scalar, Vector

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering


class HlslExpressions(ExpressionWalker["HlslLowering"]):
    def __init__(self, parts: HlslLowering) -> None:
        super().__init__(parts)
        self._rows: dict[Expression, tuple[Expression, Expression]] = {}  # the matrix and the index behind each row

    def expression(self, node: syntax.Node) -> Expression | None:
        result = super().expression(node)
        return self.parts.operators.shared_matrix(result) if result else None

    def other_expression(self, node: syntax.Node) -> Expression | None:
        if isinstance(node, Cast):
            target = self.parts.declarations.type_of(node.type)
            return self.parts.constructors.cast(target, self.value(node.operand), node.token.span)
        return super().other_expression(node)

    def conditional(self, node: syntax.Conditional) -> Expression | None:
        operands = self.values((node.condition, node.accept, node.reject))
        return self.parts.operators.choose(node.token.value, operands, node.token.span)

    def index_value(self, node: syntax.Node) -> Expression:
        index = self.value(node)
        return with_kind(index, "int") if index.type in (FLOAT, BOOL) else index

    def field(self, node: syntax.FieldAccess) -> Expression:
        if self.instance_in(node.base):
            return super().field(node)
        base, name = self.operand(node.base), node.token
        if isinstance(base.type, Matrix):
            return joined(entry(base, row, column) for row, column in matrix_swizzle(base.type, name, self.printer))
        if isinstance(base.type, Array) and base.type.length and name.value in ("length", "Length"):
            return Constant(INT, base.type.length)
        picked = self.builder.field(base, name.value, name.span)
        if isinstance(picked, Swizzle) and (parts := gathered(picked.base)):
            return joined(parts[component] for component in picked.components)
        return picked

    def index(self, base: Expression, node: syntax.Subscript) -> Expression:
        if isinstance(base.type, Sampler) and node.index:
            return self.parts.textures.fetch(base, {"position": self.value(node.index), "level": zero(INT)}, node.token)
        if node.index is None or not (isinstance(base.type, Matrix | Scalar) or gathered(base)):
            return super().index(base, node)
        since = len(self.code.statements)
        index = self.code.share(self.index_value(node.index), "index")
        base = self.code.keep_place(base, since)
        if isinstance(base.type, Scalar):  # a row of a matrix of one column
            if not (isinstance(index, Constant) and index.value == 0):
                raise node.token.error(f"{self.printer.a(base.type)} cannot be indexed.")
            return base
        whole = transposed(base) if isinstance(base.type, Matrix) else base
        checked = self.builder.element(whole, index, node.token.span, node.index.token.span)
        if isinstance(base.type, Matrix):
            self._rows[row := row_of(self.code.share(base), index)] = base, index
            return row
        return entry(*self._rows[base], index) if base in self._rows else checked

    def check_writable(self, node: syntax.Node, place: Expression) -> None:
        self.parts.globals.copy_if_uniform(place, node.token)
        parts = gathered(place)
        if len(set(parts)) < len(parts):
            raise named_twice(node.token)
        for part in parts or (place,):
            super().check_writable(node, part)


def gathered(value: Expression) -> tuple[Expression, ...]:
    """The places that a vector's components come from, if each has one."""
    if not (isinstance(value, Apply) and value.operation == "construct" and isinstance(value.type, Vector)):
        return ()
    is_gathered = len(value.arguments) == value.type.size and all(map(walk.root_variable, value.arguments))
    return value.arguments if is_gathered else ()


class ScatteringSequencer(Sequencer):
    """Lets a row of a matrix be assigned to, by treating each of its components as a place of its own."""

    def add(self, *statements: Statement) -> None:
        for statement in statements:
            if isinstance(statement, Assign) and (places := gathered(statement.target)):
                value = self.temporary("row", statement.value)
                super().add(*(Assign(part, access.element(value, i), statement.span) for i, part in enumerate(places)))
            else:
                super().add(statement)

    def shallow(self, value: Expression) -> Expression:
        parts = gathered(value)
        return joined(map(super().shallow, parts)) if parts else super().shallow(value)

    def anchored(self, place: Expression) -> Expression:
        return joined(map(super().anchored, parts)) if (parts := gathered(place)) else super().anchored(place)

    def _keep_place(self, place: Expression, since: int, later: Writes) -> Expression:
        if parts := gathered(place):
            return joined([self._keep_place(part, since, later) for part in parts])
        return super()._keep_place(place, since, later)


def matrix_swizzle(matrix: Matrix, name: Token, printer: TypePrinter) -> list[tuple[int, int]]:
    """The row and the column of each entry that a name picks. `_m00` counts from zero, and `_11` from one."""
    if re.fullmatch(r"(_m?[0-4][0-4]){1,4}", name.value):
        found = re.findall(r"_(m?)(.)(.)", name.value)
        places = [(int(row) - (not zero), int(column) - (not zero)) for zero, row, column in found]
        if all(0 <= row < matrix.rows and 0 <= column < matrix.columns for row, column in places):
            return places
    last = f"_m{matrix.rows - 1}{matrix.columns - 1}"
    raise name.error(f"{printer.a(matrix)} has no '.{name.value}'. Its entries run from _m00 to {last}.")
