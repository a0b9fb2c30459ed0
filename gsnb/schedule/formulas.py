"""Sizes and counts as formulas over named whole numbers, such as `("*", "items", "pattern_vertices", 32)`."""

from __future__ import annotations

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


class Numbers(dict[str, int]):
    """Named numbers: those that the host has given, and those that formulas derive from them on first use."""

    def __init__(self, formulas: Mapping[str, Formula], **given: int) -> None:
        super().__init__(given)
        self._formulas, self._given = formulas, given

    def __missing__(self, name: str) -> int:
        self[name] = value = self.evaluate(self._formulas[name])
        return value

    def evaluate(self, formula: Formula) -> int:
        if isinstance(formula, int):
            return formula
        if isinstance(formula, str):
            return self[formula]
        combine, result = _OPERATORS[formula[0]], self.evaluate(formula[1])
        for operand in formula[2:]:
            result = combine(result, self.evaluate(operand))
        return result

    def given(self, **numbers: int) -> Numbers:
        """With more numbers given. They take the place of formulas of the same name."""
        return Numbers(self._formulas, **self._given | numbers) if numbers else self
