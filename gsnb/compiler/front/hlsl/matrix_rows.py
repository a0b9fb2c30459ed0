"""A row or a swizzle of a matrix. The IR keeps columns, so it is gathered when read, and scattered when written."""

from __future__ import annotations

import re

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.sequencer import Sequencer, Writes
from gsnb.compiler.front.builder.values import joined
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Apply, Assign, Expression, Statement
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import Matrix, Vector


def gathered(value: Expression) -> tuple[Expression, ...]:
    """The places that a vector's components come from, if each has one."""
    if not (isinstance(value, Apply) and value.operation == "construct" and isinstance(value.type, Vector)):
        return ()
    is_gathered = len(value.arguments) == value.type.size and all(map(walk.root_variable, value.arguments))
    return value.arguments if is_gathered else ()


class ScatteringSequencer(Sequencer):
    """Lets a gathered vector stand wherever a place can."""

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

    def pinned(self, place: Expression) -> Expression:
        return joined(map(super().pinned, parts)) if (parts := gathered(place)) else super().pinned(place)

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
