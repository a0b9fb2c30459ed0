"""Collects statements in evaluation order.

IR expressions are pure, so in `a + f()` the read of `a` is copied to a temporary if `f` may write it. Expressions that
nest too deeply are split with temporaries too.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from gsnb.compiler.front.builder.values import holds_sampler
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Load, Storage, Variable
from gsnb.errors import Span

Item = TypeVar("Item")

# Deeper expressions are split with temporaries, since the passes and naga recurse over them.
_DEEPEST_EXPRESSION = 24
_MUTABLE_GLOBALS = (Storage.PRIVATE, Storage.OUTPUT)


@dataclass(slots=True)
class Writes:
    """What a run of statements may assign to."""

    variables: set[Variable] = field(default_factory=set)
    any_global: bool = False  # there is a call of a function whose body has not been seen yet

    def affect(self, value: Expression) -> bool:
        read = walk.loaded(value) if self.variables or self.any_global else ()
        return any(v in self.variables or (self.any_global and v.storage in _MUTABLE_GLOBALS) for v in read)


class Sequencer:
    def __init__(self) -> None:
        self.statements: list[ir.Statement] = []
        self._depths: dict[int, tuple[int, Expression]] = {}  # by id, with the value, so that no id is used again
        self._effects: dict[ir.Function, Writes] = {}

    def add(self, *statements: ir.Statement) -> None:
        self.statements.extend(statements)

    def assign(self, place: Expression, value: Expression, span: Span | None) -> None:
        self.add(ir.Assign(place, value, span))

    @contextmanager
    def block(self) -> Iterator[list[ir.Statement]]:
        """Statements that are added inside the `with` go to the list that it gives."""
        outer, self.statements = self.statements, []
        yield self.statements
        self.statements = outer

    def constant(self, build: Callable[[], Expression]) -> Constant | None:
        """The value that `build` gives, if it is known while compiling and takes no statements."""
        with self.block() as effects:
            value = fold.fold(build())
        return value if isinstance(value, Constant) and not effects else None

    def temporary(self, name: str, value: Expression, span: Span | None = None) -> Load:
        variable = Variable(name, value.type, Storage.LOCAL, span)
        self.add(ir.Declare(variable, value, span))
        return Load(variable)

    def share(self, value: Expression, name: str = "value") -> Expression:
        """The value, in a temporary if it takes any computing, so that several uses compute it once."""
        if any(isinstance(part, Apply) for part in walk.subexpressions(value)):
            return self.temporary(name, value)
        return value

    def shallow(self, value: Expression) -> Expression:
        """The value, kept in a temporary if it nests deeply. Of a variable's part, only the indices are kept."""
        if self._depth(value) <= _DEEPEST_EXPRESSION:
            return value
        return self.anchored(value) if walk.root_variable(value) else self.temporary("partial", value)

    def anchored(self, place: Expression) -> Expression:
        """The place (a variable or a part of one), with its indices copied so that later statements cannot move it."""
        return walk.map_indices(place, lambda i: i if isinstance(i, Constant) else self.temporary("index", i))

    def _depth(self, value: Expression) -> int:
        if isinstance(value, Constant | Load):
            return 0
        if id(value) not in self._depths:
            self._depths[id(value)] = 1 + max(map(self._depth, walk.operands(value)), default=0), value
        return self._depths[id(value)][0]

    def in_order(self, items: Sequence[Item], lower: Callable[[Item], Expression]) -> list[Expression]:
        """Lowers operands from left to right, so that none sees the effects of a later one."""
        return self.values_and_places(items, lower, ())[0]

    def values_and_places(
        self, items: Sequence[Item], lower: Callable[[Item], Expression], wanted: Container[int]
    ) -> tuple[list[Expression], list[Expression]]:
        """As `in_order`. The second list has, at the `wanted` positions, the places that the values came from."""
        values, ends = [], []
        for item in items:
            values.append(lower(item))
            ends.append(len(self.statements))
        places, later = values.copy(), Writes()
        for position in reversed(range(len(values) - 1)):
            self._note_writes(self.statements[ends[position] : ends[position + 1]], later)
            if position in wanted:
                places[position] = self._keep_place(values[position], ends[position], later)
            values[position] = self._keep(values[position], ends[position], later)
        return values, places

    def keep(self, value: Expression, since: int) -> Expression:
        """The value as it was before `statements[since:]`. If they change it, a copy is inserted ahead of them."""
        return self._keep(value, since, self._note_writes(self.statements[since:], Writes()))

    def keep_place(self, place: Expression, since: int) -> Expression:
        """As `keep`, but only the indices of `place` are kept, so that it can still be assigned to."""
        return self._keep_place(place, since, self._note_writes(self.statements[since:], Writes()))

    def _keep(self, value: Expression, since: int, later: Writes) -> Expression:
        if not later.affect(value):
            return value
        root = walk.root_variable(value)
        if root and holds_sampler(value.type):
            return self._keep_place(value, since, later)
        variable = Variable(f"{root.name.rpartition('.')[2]}_before" if root else "operand", value.type, Storage.LOCAL)
        self.statements.insert(since, ir.Declare(variable, value))
        return Load(variable)

    def _keep_place(self, place: Expression, since: int, later: Writes) -> Expression:
        if not later.affect(place):
            return place
        if walk.root_variable(place) is None:
            return self._keep(place, since, later)
        return walk.map_indices(place, lambda index: self._keep(index, since, later))

    def _note_writes(self, block: Sequence[ir.Statement], writes: Writes) -> Writes:
        for statement in walk.statements(tuple(block)):
            writes.variables.update(walk.assigned(statement))
            if isinstance(statement, ir.Call):
                by_callee = self._effects.get(statement.function, Writes(any_global=True))
                writes.variables |= by_callee.variables
                writes.any_global |= by_callee.any_global
        return writes

    def note_effects(self, function: ir.Function) -> None:
        """Records which globals a finished function can write."""
        writes = self._note_writes(function.body, Writes())
        writes.variables = {variable for variable in writes.variables if variable.storage in _MUTABLE_GLOBALS}
        self._effects[function] = writes
