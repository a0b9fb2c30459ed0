"""Dicts. Their keys are constants, and a key that varies picks among their values."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from enum import Enum

from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import UNBOUND, MaybeNone, Value, described
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.types import INT

_KEYS_SHOWN = 12


class Dicts(PythonPart):
    def of(self, pairs: Iterable[tuple[Value, Value]]) -> dict[Value, Value]:
        made = {}
        for key, value in pairs:
            if not _is_constant(key):
                raise ShaderError(f"a dict is filled by constant keys, but this is {described(key)}. Use a list.")
            made[key] = self.parts.arithmetic.kept(value)
        return made

    def get(self, mapping: dict[Value, Value], key: Value, default: Value = None) -> Value:
        if isinstance(key, MaybeNone) and (None in mapping or default is not UNBOUND):
            return self.parts.expressions.on_each_path(key, lambda found: self.get(mapping, found, default))
        arithmetic, key = self.parts.arithmetic, self.parts.arithmetic.kept(self.parts.expressions.usable(key), "key")
        if _is_constant(key) and (key in mapping or default is not UNBOUND):
            return mapping.get(key, default)
        # A GPU has no strings, so a key that varies equals none.
        known = [each for each in mapping if isinstance(each, tuple if isinstance(key, tuple) else int | float)]
        if _is_constant(key) or not (known or default is not UNBOUND):
            raise _no_key(mapping, key)
        values = [mapping[each] for each in known] + ([] if default is UNBOUND else [default])
        if default is UNBOUND and known == list(range(len(known))) and arithmetic.lift(key).type == INT:
            return self.parts.sequences.subscript(tuple(values), key)
        place: Value = len(values) - 1
        for at, each in enumerate(known[: len(values) - 1]):
            is_equal = arithmetic.lift(arithmetic.truth(self.parts.comparisons.compare(ast.Eq, key, each)))
            place = arithmetic.kept(arithmetic.select(is_equal, at, place), "place")
        return self.parts.sequences.subscript(tuple(values), place)


def _is_constant(key: Value) -> bool:
    return all(map(_is_constant, key)) if isinstance(key, tuple) else isinstance(key, int | float | str | Enum | None)


def _no_key(mapping: dict[Value, Value], key: Value) -> ShaderError:
    keys = ", ".join(map(repr, list(mapping)[:_KEYS_SHOWN])) + (", ..." if len(mapping) > _KEYS_SHOWN else "")
    wanted = f"the key {key!r}" if _is_constant(key) else f"a key that is {described(key)}"
    hint = suggestion(key, map(str, mapping)) if isinstance(key, str) else ""
    return ShaderError(f"this dict does not have {wanted}. It has {keys or 'none'}.{hint}")
