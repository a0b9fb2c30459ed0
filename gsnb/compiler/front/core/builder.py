"""Collects statements, and keeps values in temporaries where the order of effects or the depth calls for it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import (
    Apply,
    Call,
    Constant,
    Declare,
    Expression,
    Function,
    Index,
    Load,
    Member,
    Statement,
    Storage,
    Swizzle,
    Variable,
)
from gsnb.compiler.ir.types import Array, Sampler, Struct, Type
from gsnb.errors import Span

Item = TypeVar("Item")

# Passes and naga both recurse over expressions.
_DEEPEST_EXPRESSION = 24
_MUTABLE_GLOBALS = (Storage.PRIVATE, Storage.OUTPUT)


class Builder:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._depths: dict[int, tuple[int, Expression]] = {}
        # None stands for any global: the function calls one whose body has not been seen yet.
        self._globals_written: dict[Function, set[Variable] | None] = {}

    def add(self, *statements: Statement) -> None:
        self.statements.extend(statements)

    @contextmanager
    def block(self) -> Iterator[list[Statement]]:
        """Statements go to a list of their own for a while."""
        outer, self.statements = self.statements, []
        yield self.statements
        self.statements = outer

    def temporary(self, name: str, value: Expression, span: Span | None = None) -> Load:
        variable = Variable(name, value.type, Storage.LOCAL, span)
        self.add(Declare(variable, value, span))
        return Load(variable)

    def share(self, value: Expression, name: str = "value") -> Expression:
        """The value in a form that is cheap to mention several times."""
        if any(isinstance(part, Apply) for part in walk.subexpressions(value)):
            return self.temporary(name, value)
        return value

    def shallow(self, value: Expression) -> Expression:
        """The value, kept in a temporary if it nests deeply."""
        if self._depth(value) > _DEEPEST_EXPRESSION and not holds_sampler(value.type):
            return self.temporary("partial", value)
        return value

    def _depth(self, value: Expression) -> int:
        if isinstance(value, Constant | Load):
            return 0
        if id(value) not in self._depths:
            self._depths[id(value)] = 1 + max(map(self._depth, walk.operands(value)), default=0), value
        return self._depths[id(value)][0]

    def in_order(
        self, items: Sequence[Item], lower: Callable[[Item], Expression], places: Container[int] = ()
    ) -> list[Expression]:
        """Lowers operands from left to right, so that none sees the effects of a later one.

        Those at the positions in `places` may be written to, so they are not copied.
        """
        values, ends = [], []
        for item in items:
            values.append(lower(item))
            ends.append(len(self.statements))
        for position in reversed(range(len(values))):
            is_place = position in places and walk.root_variable(values[position])
            values[position] = (self.keep_place if is_place else self.keep)(values[position], ends[position])
        return values

    def keep(self, value: Expression, since: int) -> Expression:
        """The value as it was when there were `since` statements."""
        if since == len(self.statements) or isinstance(value, Constant):
            return value
        if holds_sampler(value.type) and walk.root_variable(value):
            return self.keep_place(value, since)
        if not self._changes(self.statements[since:], value):
            return value
        root = walk.root_variable(value)
        variable = Variable(f"{_plain_name(root)}_before" if root else "operand", value.type, Storage.LOCAL)
        self.statements.insert(since, Declare(variable, value))
        return Load(variable)

    def keep_place(self, place: Expression, since: int) -> Expression:
        """The same part of the same variable as `place` meant when there were `since` statements."""
        return map_indices(place, lambda index: self.keep(index, since))

    def _changes(self, block: Iterable[Statement], value: Expression) -> bool:
        read = set(walk.loaded(value))
        for statement in walk.statements(tuple(block)):
            if not read.isdisjoint(walk.assigned(statement)):
                return True
            if isinstance(statement, Call):
                written = self._globals_written.get(statement.function)
                if any(v.storage in _MUTABLE_GLOBALS if written is None else v in written for v in read):
                    return True
        return False

    def note_effects(self, function: Function) -> None:
        """Records which globals a finished function can write."""
        written: set[Variable] = set()
        for statement in walk.statements(function.body):
            written.update(variable for variable in walk.assigned(statement) if variable.storage in _MUTABLE_GLOBALS)
            if isinstance(statement, Call):
                by_callee = self._globals_written.get(statement.function)
                if by_callee is None:
                    return
                written |= by_callee
        self._globals_written[function] = written


def map_indices(chain: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Changes the indices of a chain of accesses, and leaves its variable."""
    if isinstance(chain, Index):
        return Index(chain.type, map_indices(chain.base, change), change(chain.index))
    if isinstance(chain, Member | Swizzle):
        return walk.map_operands(chain, lambda base: map_indices(base, change))
    return chain


def holds_sampler(value_type: Type) -> bool:
    if isinstance(value_type, Struct):
        return any(holds_sampler(member) for _, member in value_type.members)
    return holds_sampler(value_type.element) if isinstance(value_type, Array) else isinstance(value_type, Sampler)


def _plain_name(variable: Variable) -> str:
    return variable.name.rpartition(".")[2]
