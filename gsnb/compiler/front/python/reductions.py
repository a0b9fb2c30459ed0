"""`sum`, `min`, `any` and their kin, of Python and of numpy."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import UNBOUND, Holder, Instance, MaybeNone, Run, Value, is_scalar
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError
from gsnb.schedule.types import FLOAT

# The first value of each reduction. None stands for its first item.
_REDUCTIONS: dict[Any, Value] = {sum: 0, math.prod: 1, any: False, all: True}
_REDUCTIONS |= dict.fromkeys((next, min, max, np.minimum, np.maximum))


class Reductions(PythonPart):
    def step(self, reduction: Any, total: Value, item: Value) -> Value:
        """`total` with one more item taken in."""
        arithmetic = self.parts.arithmetic
        if reduction is next and isinstance(item, MaybeNone | None):  # None stands for "not found yet"
            raise ShaderError("in a shader, next() cannot find None. Leave it out, with `if item is not None`.")
        item = item if reduction in (any, all) else self.parts.expressions.usable(item)
        if reduction in (sum, math.prod):
            is_first = total is _REDUCTIONS[reduction] and isinstance(item, Expression) and kind_of(item.type) != "bool"
            return item if is_first else self.parts.expressions.binary("+" if reduction is sum else "*", total, item)
        if reduction in (any, all):
            truth = partial(arithmetic.truth, item)
            sides = (lambda: True, truth) if reduction is any else (truth, lambda: False)
            return self.parts.paths.choose(arithmetic.truth(total), *sides)
        if total is None or isinstance(total, MaybeNone):
            later = partial(self.step, reduction, getattr(total, "value", None), item)
            return self.parts.paths.choose(total is None or arithmetic.truth(total.is_none), lambda: item, later)
        if reduction is next:
            return total
        if isinstance(reduction, np.ufunc):
            return arithmetic.elementwise(partial(self.parts.number_functions.extreme, reduction.__name__), total, item)
        if is_scalar(total) and is_scalar(item) and FLOAT in (getattr(each, "type", None) for each in (total, item)):
            # Python keeps the first of two numbers that do not compare, as a NaN does not.
            total, item = arithmetic.kept((total, item))
            return arithmetic.select(arithmetic.binary("<" if reduction is min else ">", item, total), item, total)
        if isinstance(item, tuple | Instance):
            is_better = self.parts.comparisons.compare(ast.Lt if reduction is min else ast.Gt, item, total)
            return self.parts.paths.choose(arithmetic.truth(is_better), lambda: item, lambda: total)
        if isinstance(total, int | float) and isinstance(item, int | float):
            return reduction(total, item)
        return arithmetic.extreme(reduction.__name__, total, item, reduction.__name__)

    def _reduced(self, reduction: Any, start: Value, walk: Callable[..., None], default: Value = UNBOUND) -> Value:
        """`walk` gives each item to its first argument. The second tells it whether the result is still open."""
        paths, arithmetic, holder = self.parts.paths, self.parts.arithmetic, Holder({"total": start})
        read = partial(paths.read, holder, "total")

        def is_open() -> bool | Expression:
            if reduction is next:
                return arithmetic.truth(self.parts.comparisons.compare(ast.Is, read(), None))
            return (arithmetic.negation if reduction is any else arithmetic.truth)(read())

        walk(lambda item: paths.write(holder, "total", self.step(reduction, read(), item)), is_open)
        total, usable = read(), self.parts.expressions.usable
        if default is not UNBOUND and (total is None or isinstance(total, MaybeNone)):
            return paths.choose(
                total is None or arithmetic.truth(total.is_none), lambda: default, lambda: usable(total)
            )
        if total is None:
            raise ShaderError(f"{reduction.__name__}() of an empty sequence has no value.")
        return self.parts.number_functions.of_bool(total) if reduction in (any, all) else usable(total)

    def of_comprehension(self, function: Any, node: ast.Call) -> Value | None:
        """`sum(... for ...)` and its kin become loops, so that the number of items need not be known."""
        if not any(function is each for each in (sum, math.prod, any, all, min, max, next)):
            return None
        keywords = [keyword.arg for keyword in node.keywords]
        if keywords and not (function in (min, max) and keywords == ["default"]):
            return None
        match node.args:
            case [ast.GeneratorExp() as items, fallback] if function is next:
                default = self.parts.expressions.raw(fallback)
                return self._reduced(next, None, partial(self._walk, next, items), default)
            case [ast.GeneratorExp() | ast.ListComp() as items]:
                default = self.parts.expressions.raw(node.keywords[0].value) if keywords else UNBOUND
                return self._reduced(function, _REDUCTIONS[function], partial(self._walk, function, items), default)
        return None

    def _walk(
        self, reduction: Any, node: ast.GeneratorExp | ast.ListComp, take: Callable[[Value], None], is_open: Any
    ) -> None:
        # `any`, `all` and `next` leave the rest of a generator unread, which shows only if making an item has effects.
        may_have_effects = any(isinstance(each, ast.Call | ast.NamedExpr) for each in ast.walk(node))
        stops = reduction in (any, all, next) and isinstance(node, ast.GeneratorExp) and may_have_effects
        self.parts.expressions.comprehend(node, take, is_wanted=is_open if stops else lambda: True)

    def _over(self, reduction: Any, iterable: Value, start: Value, default: Value = UNBOUND) -> Value:
        run = self.parts.sequences.run(iterable)
        return self._reduced(reduction, start, lambda take, _is_open: self.parts.loops.iterate(run, take), default)

    def of_sum(self, iterable: Value, start: Value = 0) -> Value:
        return self._over(sum, iterable, start)

    def of_prod(self, iterable: Value, *, start: Value = 1) -> Value:
        return self._over(math.prod, iterable, start)

    def of_any(self, iterable: Value) -> Value:
        return self._over(any, iterable, False)

    def of_all(self, iterable: Value) -> Value:
        return self._over(all, iterable, True)

    def of_min(self, first: Value, *others: Value, key: Value = None, default: Value = UNBOUND) -> Value:
        return self._extreme(min, (first, *others) if others else first, key, default)

    def of_max(self, first: Value, *others: Value, key: Value = None, default: Value = UNBOUND) -> Value:
        return self._extreme(max, (first, *others) if others else first, key, default)

    def _extreme(self, reduction: Any, items: Value, key: Value, default: Value) -> Value:
        if key is None:
            return self._over(reduction, items, None, default)
        items = tuple(items) if isinstance(items, dict) else items
        best = partial(self.parts.library.in_python, "extreme_by", items, key, reduction is min)
        if default is UNBOUND:
            return best()
        has_items = self.parts.arithmetic.binary(">", self.parts.sequences.run(items).length, 0)
        return self.parts.paths.choose(self.parts.arithmetic.truth(has_items), best, lambda: default)

    def along(self, reduction: Any, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
        """numpy's reductions, of a vector, a matrix, an array or a list of vectors."""
        if keepdims is not False:
            return self.parts.library.in_python("with_axis", self.along(reduction, a, axis), a, axis, keepdims)
        sequences, arrays = self.parts.sequences, self.parts.arrays
        if is_scalar(a):
            return self.step(reduction, _REDUCTIONS[reduction], a)
        run = sequences.run(a)
        if not (axis is None or isinstance(axis, int)):
            raise ShaderError("axis must be a constant int.")
        if axis and (inner_axis := axis % len(arrays.shape(a)) - 1) >= 0:
            rows = sequences.run(arrays.copied(a))
            return arrays.of_rows(rows.length, lambda at: self.along(reduction, rows.item(at), inner_axis))
        inner = partial(self.along, reduction) if axis is None else self.parts.array_functions.of_array
        return self._over(
            reduction, Run(run.length, lambda at: inner(run.item(at)), run.unrolls), _REDUCTIONS[reduction]
        )
