"""Sizes and counts as formulas over named whole numbers, such as `("*", "items", "pattern_vertices", 32)`."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping
from typing import TypeAlias

# A number, the name of one, or an operator with its operands, which it combines from left to right.
Formula: TypeAlias = "int | str | tuple[Formula, ...]"

_OPERATORS: dict[Formula, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "floor/": operator.floordiv,
    "ceil/": lambda dividend, divisor: -(-dividend // divisor),
    "min": min,
    "max": max,
}


class Formulas:
    """Named formulas, which may use each other's names."""

    def __init__(self, by_name: Mapping[str, Formula]) -> None:
        self.by_name = by_name
        self._affected: dict[tuple[str, ...], frozenset[str]] = {}

    def affected_by(self, names: tuple[str, ...]) -> frozenset[str]:
        """The formulas whose values can change with these numbers."""

        def is_affected(formula: Formula) -> bool:
            if isinstance(formula, tuple):
                return any(map(is_affected, formula[1:]))
            return formula in names or (isinstance(formula, str) and is_affected(self.by_name.get(formula, 0)))

        if names not in self._affected:
            self._affected[names] = frozenset(name for name, formula in self.by_name.items() if is_affected(formula))
        return self._affected[names]


class Numbers(dict[str, int]):
    """Named numbers: those that the host has given, and those that formulas derive from them on first use."""

    def __init__(self, formulas: Formulas) -> None:
        self._formulas = formulas
        self._given: frozenset[str] = frozenset()
        # What the newest numbers do not affect is worked out in the parent, which a later run may use again.
        self._parent: Numbers | None = None
        self._affected: frozenset[str] = frozenset()

    def __missing__(self, name: str) -> int:
        if self._parent is None or name in self._affected:
            self[name] = self.evaluate(self._formulas.by_name[name])
        else:
            self[name] = self._parent[name]
        return self[name]

    def evaluate(self, formula: Formula) -> int:
        if isinstance(formula, int):
            return formula
        if isinstance(formula, str):
            return self[formula]
        return functools.reduce(_OPERATORS[formula[0]], map(self.evaluate, formula[1:]))

    def given(self, **numbers: int) -> Numbers:
        """A copy with more numbers given. They take the place of formulas of the same name."""
        child = Numbers(self._formulas)
        child._parent, child._given = self, self._given.union(numbers)
        child._affected = self._formulas.affected_by(tuple(numbers))
        child.update(self)
        for name in child._affected - self._given:
            child.pop(name, None)
        child.update(numbers)
        return child
