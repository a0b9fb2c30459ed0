"""The functions of Python and `itertools` that make or measure sequences."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from functools import partial, reduce

from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.sequences import MOST_ITEMS
from gsnb.compiler.front.python.values import Run, Value
from gsnb.errors import ShaderError


def _small_constant(value: Value, name: str) -> int:
    if not isinstance(value, int) or not 0 <= value <= MOST_ITEMS:
        raise ShaderError(f"{name} must be a small constant int.")
    return value


class SequenceFunctions(PythonPart):
    def of_len(self, obj: Value) -> Value:
        length = self.parts.sequences.run(obj).length
        return length if isinstance(length, int) else self.parts.arithmetic.call("max", length, 0)

    def of_range(self, start: Value, stop: Value = None, step: Value = 1) -> Value:
        ends = (0, start) if stop is None else (start, stop)
        numbers = [self.parts.integers.whole(each, "an argument of range()") for each in (*ends, step)]
        known = [each for each in numbers if isinstance(each, int)]
        return range(*known) if len(known) == 3 and known[2] else self.parts.sequences.range_of(*numbers)

    def of_enumerate(self, iterable: Value, start: Value = 0) -> Run:
        run, binary = self.parts.sequences.run(iterable), self.parts.arithmetic.binary
        return Run(run.length, lambda at: (binary("+", at, start) if start != 0 else at, run.item(at)), run.unrolls)

    def of_zip(self, *iterables: Value, strict: Value = False) -> Run:
        runs = list(map(self.parts.sequences.run, iterables))
        lengths = [run.length for run in runs] or [0]
        if strict and len({length for length in lengths if isinstance(length, int)}) > 1:
            raise ShaderError("zip(): the sequences have different lengths.")
        length = self.parts.arithmetic.kept(reduce(partial(self.parts.reductions.step, min), lengths), "count")
        unrolls = isinstance(length, int) and any(run.unrolls for run in runs)
        return Run(length, lambda at: tuple(run.item(at) for run in runs), unrolls)

    def of_reversed(self, sequence: Value) -> Run:
        run, binary = self.parts.sequences.run(sequence), self.parts.arithmetic.binary
        return Run(run.length, lambda at: run.item(binary("-", binary("-", run.length, 1), at)), run.unrolls)

    def of_pairwise(self, iterable: Value) -> Run:
        run, arithmetic = self.parts.sequences.run(iterable), self.parts.arithmetic
        count = arithmetic.kept(self.parts.reductions.step(max, arithmetic.binary("-", run.length, 1), 0), "count")
        return Run(count, lambda at: (run.item(at), run.item(arithmetic.binary("+", at, 1))), run.unrolls)

    def of_product(self, *iterables: Value, repeat: Value = 1) -> Value:
        return self._listed(itertools.product(*map(self.of_tuple, iterables), repeat=_small_constant(repeat, "repeat")))

    def of_combinations(self, iterable: Value, r: Value) -> Value:
        return self._listed(itertools.combinations(self.of_tuple(iterable), _small_constant(r, "r")))

    def _listed(self, items: Iterable[Value]) -> Value:
        if len(listed := tuple(itertools.islice(items, MOST_ITEMS + 1))) > MOST_ITEMS:
            raise ShaderError(f"this makes more than {MOST_ITEMS:,} items. Nest for loops instead.")
        return listed

    def of_tuple(self, iterable: Value = ()) -> Value:
        return self.parts.arithmetic.kept(tuple(self.parts.sequences.items(iterable)))

    def of_list(self, iterable: Value = ()) -> Value:
        return self.parts.sequences.new_list(self.parts.sequences.items(iterable))

    def of_dict(self, **items: Value) -> Value:
        return self.parts.dicts.of(items.items())
