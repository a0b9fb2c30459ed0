"""Finds how often loops can turn, and so which of them the watchdog has to guard.

Turns are counted as lavapipe counts them: it runs both sides of a branch, and may run a turn whose test fails.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np

from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.builtins import ROWS
from gsnb.compiler.ir.fold import fold
from gsnb.compiler.ir.walk import assigned, inner_blocks, loop_test, statements
from gsnb.errors import Span
from gsnb.schedule.types import DTYPES, Scalar

# The most turns that one run may take unguarded. Eight such runs fit under lavapipe's cap of 65,535.
UNGUARDED_TURNS = 8000
# The same for all the runs of one stage that share a thread.
_STAGE_TURNS = 24000
# Below this no integer arithmetic here wraps, and every integer is a float.
_LARGEST = 1 << 24
# A function is analysed for this many sets of arguments, and after that for unknown ones.
_CONTEXTS = 16
_STEPS = ("+", "-", "*", "/", "<<", ">>")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}

Range: TypeAlias = tuple[float, float]
Ranges: TypeAlias = dict[ir.Variable, Range]


def trip_count(loop: ir.Loop, preceding: ir.Block) -> int | None:
    """How often the loop's test passes, if a counter alone decides that. A jump in the body may end it sooner."""
    known: Ranges = {}
    for statement in preceding:
        _advance(known, statement)
    test = loop_test(loop)
    count = _count(fold(test), loop, known) if test else None
    return count.turns if count and count.exact else None


def iterations(entry: ir.Function, loops: Container[int] | None = None) -> int | None:
    """A bound on all the turns of one run, or None if there is none within UNGUARDED_TURNS.

    With `loops`, only the turns of those count, by id: the others have been unrolled or pruned.
    """
    counter = _TurnCounter(UNGUARDED_TURNS, loops)
    turns = counter.turns(entry.body, {})
    return None if counter.guarded or turns > UNGUARDED_TURNS else turns


def guarded_loops(runs: Mapping[ir.Function, int]) -> dict[int, Span]:
    """The loops to guard, by id. `runs` says how often one thread may have to run each entry function."""
    guarded: dict[int, Span | None] = {}
    for entry, count in runs.items():
        most = min(UNGUARDED_TURNS, _STAGE_TURNS // count)
        counter = _TurnCounter(most)
        # Many small loops can add up, in which case the larger of them are guarded too.
        while counter.turns(entry.body, {}) > most and counter.allowance:
            counter = _TurnCounter(counter.allowance // 4)
        guarded |= counter.guarded
    return {loop: span for loop, span in guarded.items() if span}


class _TurnCounter:
    """Counts turns. A loop that may take more than `allowance` is guarded, and then counts as one turn."""

    def __init__(self, allowance: int, loops: Container[int] | None = None) -> None:
        self.allowance = allowance
        self._loops = loops
        self.guarded: dict[int, Span | None] = {}
        self._calls: dict[tuple[ir.Function, tuple[Range | None, ...]], int] = {}
        self._contexts: Counter[ir.Function] = Counter()

    def turns(self, block: ir.Block, outer: Ranges) -> int:
        known, total = dict(outer), 0
        for statement in block:
            if isinstance(statement, ir.Loop):
                total += self._loop(statement, known)
            elif isinstance(statement, ir.Call):
                total += self._call(statement, known)
            else:
                total += sum(self.turns(part, known) for part in inner_blocks(statement))
                total += isinstance(statement, ir.Once)
            _advance(known, statement)
        return total

    def _call(self, call: ir.Call, known: Ranges) -> int:
        function = call.function
        ranges = tuple(_range(fold(argument), known) for argument in call.arguments)
        if (function, ranges) not in self._calls and self._contexts[function] >= _CONTEXTS:
            ranges = (None,) * len(ranges)
        if (function, ranges) not in self._calls:
            self._contexts[function] += 1
            given = {parameter: span for parameter, span in zip(function.parameters, ranges, strict=True) if span}
            self._calls[function, ranges] = self.turns(function.body, given)
        return self._calls[function, ranges]

    def _loop(self, loop: ir.Loop, known: Ranges) -> int:
        inside = dict(known)
        _advance(inside, loop)
        test = loop_test(loop)
        counts = [count for part in _conjuncts(fold(test)) if (count := _count(part, loop, known))] if test else []
        inside |= {count.counter: count.values for count in counts if count.values}
        own = self._loops is None or loop.id in self._loops
        cost = own + self.turns(loop.body, inside) + self.turns(loop.step, {})
        if counts and (total := (min(count.turns for count in counts) + 1) * cost) <= self.allowance:
            return total
        self.guarded[loop.id] = loop.span
        return cost


@dataclass(frozen=True, slots=True)
class _LoopCount:
    """The most turns that a counter allows a loop, and the values that the counter takes."""

    counter: ir.Variable
    turns: int
    exact: bool
    values: Range | None


def _conjuncts(test: ir.Expression) -> Iterator[ir.Expression]:
    if isinstance(test, ir.Apply) and test.operation == "&&":
        for argument in test.arguments:
            yield from _conjuncts(argument)
    else:
        yield test


def _count(test: ir.Expression, loop: ir.Loop, known: Ranges) -> _LoopCount | None:
    if not (isinstance(test, ir.Apply) and test.operation in _MIRRORED):
        return None
    steady = dict(known)
    _advance(steady, loop)
    left, right = test.arguments
    for side, comparison, other in ((left, test.operation, right), (right, _MIRRORED[test.operation], left)):
        if isinstance(side, ir.Load) and side.variable in known:
            limit, step = _range(other, steady), _step(side.variable, loop, steady)
            if limit and step:
                return _run_counter(side.variable, known[side.variable], comparison, limit, *step)
    return None


def _step(counter: ir.Variable, loop: ir.Loop, steady: Ranges) -> tuple[str, float] | None:
    """The operator and constant of the counter's only assignment, if every turn makes it."""
    writes = [statement for statement in statements((loop,)) if counter in assigned(statement)]
    skips = any(isinstance(statement, ir.Continue) for statement in statements(loop.body))
    if len(writes) != 1 or writes[0] not in (loop.step if skips else loop.step + loop.body):
        return None
    match writes[0]:
        case ir.Assign(ir.Load(), ir.Apply(_, operation, (ir.Load(variable), operand))) if operation in _STEPS:
            amount = _range(fold(operand), steady)
            if variable is counter and amount and amount[0] == amount[1]:
                return operation, amount[0]
    return None


def _run_counter(
    counter: ir.Variable, start: Range, comparison: str, limit: Range, operation: str, amount: float
) -> _LoopCount | None:
    """Steps the counter in its own arithmetic, from the start and to the limit that make the loop longest."""
    assert isinstance(counter.type, Scalar)
    rising = comparison.startswith("<")
    exact = start[0] == start[1] and limit[0] == limit[1]
    if not exact:
        stride = {"+": amount, "-": -amount}.get(operation, 0)
        could_wrap = counter.type.kind == "uint" and stride < -1
        if comparison == "!=" or could_wrap or not (stride > 0 if rising else stride < 0):
            return None
    passes, advance = ROWS[comparison].evaluate if comparison != "!=" else np.not_equal, ROWS[operation].evaluate
    assert passes and advance
    dtype = DTYPES[counter.type.kind]
    value, end, by = (np.array(number, dtype) for number in (start[not rising], limit[rising], amount))
    seen = [*start]
    with np.errstate(all="ignore"):
        for turns in range(UNGUARDED_TURNS):
            if not passes(value, end):
                # A body may see the counter after its last step.
                reach = seen if exact else [*seen, limit[rising] + stride]
                return _LoopCount(counter, turns, exact, _checked(counter.type, reach))
            value = advance(value, by).astype(dtype)
            seen.append(value.item())
    return None


def _advance(known: Ranges, statement: ir.Statement) -> None:
    """Updates what is known of the locals to what holds after the statement."""
    match statement:
        case ir.Declare(variable, value) | ir.Assign(ir.Load(variable), value) if isinstance(variable.type, Scalar):
            found = _range(fold(value), known)
            if found and variable.storage in (ir.Storage.LOCAL, ir.Storage.PARAMETER):
                known[variable] = found
                return
    if known:
        for inner in statements((statement,)):
            for variable in assigned(inner):
                known.pop(variable, None)


def _checked(value_type: Scalar, values: Iterable[float]) -> Range | None:
    numbers = list(values)
    lowest = 0 if value_type.kind == "uint" else -_LARGEST
    return (min(numbers), max(numbers)) if all(lowest <= number <= _LARGEST for number in numbers) else None


def _range(expression: ir.Expression, known: Ranges) -> Range | None:
    value_type = expression.type
    if not isinstance(value_type, Scalar) or value_type.kind == "bool":
        return None
    match expression:
        case ir.Constant(_, int(value) | float(value)):
            return _checked(value_type, [value])
        case ir.Load(variable):
            return known.get(variable)
        case ir.Apply(_, "clamp", (_, low, high)):
            lows, highs = _range(low, known), _range(high, known)
            # A float may be NaN, which lies in no range.
            return _checked(value_type, lows + highs) if lows and highs and value_type.kind != "float" else None
        case ir.Apply(_, "select", (_, accept, reject)):
            first, second = _range(accept, known), _range(reject, known)
            return _checked(value_type, first + second) if first and second else None
        case ir.Apply(_, "convert", (operand,)) if found := _range(operand, known):
            return _checked(value_type, found if value_type.kind == "float" else map(int, found))
        case ir.Apply(_, "+" | "-" | "*" | "min" | "max" as operation, (left, right)):
            lefts, rights, evaluate = _range(left, known), _range(right, known), ROWS[operation].evaluate
            if lefts and rights and evaluate:
                number = np.float32 if value_type.kind == "float" else np.int64
                return _checked(value_type, (evaluate(number(a), number(b)).item() for a, b in product(lefts, rights)))
    return None
