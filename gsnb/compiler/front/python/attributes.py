"""What follows a dot: the fields and methods of records, lists, dicts, numbers and modules."""

from __future__ import annotations

import dataclasses
from enum import Enum
from types import ModuleType

import numpy as np

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.python.capture import Definition, is_record
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import (
    SWIZZLE_LETTERS,
    UNBOUND,
    Instance,
    Method,
    Primitive,
    Rows,
    Value,
    Vertex,
    class_of,
    described,
    is_plain_tuple,
)
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.types import Scalar, Vector

_ARRAY_METHODS = (
    *("all", "any", "argmax", "argmin", "argsort", "astype", "clip", "copy", "cumsum", "dot"),
    *("max", "mean", "min", "prod", "ravel", "repeat", "round", "std", "sum", "trace", "transpose", "var"),
)
# Methods that are functions of the prelude, with `_method` behind their names.
_LIST_METHODS = ("append", "clear", "count", "extend", "index", "insert", "pop", "remove", "reverse", "sort")
_DICT_METHODS = ("items", "keys", "values")
_NUMBER_METHODS = ("flatten", "is_integer", "reshape", "tolist")


class Attributes(PythonPart):
    def read(self, owner: Value, name: str) -> Value:
        parts, known = self.parts, self.parts.stage.snapshot.attributes
        if isinstance(owner, Primitive | Vertex):
            return parts.inputs.attribute(owner, name)
        if (parts.sequences.is_list(owner) or is_plain_tuple(owner)) and name in (*_LIST_METHODS, "copy"):
            return Method(list, owner) if name == "copy" else self._written_method(owner, name)
        if isinstance(owner, dict) and name in (*_DICT_METHODS, "get"):
            return Method(parts.dicts.get, owner) if name == "get" else self._written_method(owner, name)
        if isinstance(owner, Enum) and name in ("name", "value"):
            return parts.stage.snapshot.freeze(getattr(owner, name), name)
        if is_record(kind := class_of(owner)):
            return self._member(owner, kind, name)
        if isinstance(owner, int | float | np.ndarray | Expression | Rows):
            return self._of_numbers(owner, name)
        if (id(owner), name) in known:
            return self._bound(known[id(owner), name], None, owner)
        if isinstance(owner, ModuleType):
            raise ShaderError(f"module '{owner.__name__}' has no attribute '{name}'.{suggestion(name, dir(owner))}")
        advice = (
            " Make it a vector, with vec3(...)." if isinstance(owner, tuple | Instance) and name[0] in "xyz" else ""
        )
        raise ShaderError(f"{described(owner)} has no attribute '{name}' that a shader can use.{advice}")

    def _written_method(self, owner: Value, name: str) -> Method:
        return Method(self.parts.library.written(f"{name}_method"), owner)

    def _member(self, record: Value, kind: type, name: str) -> Value:
        fields = list(record.items) if isinstance(record, Instance) else record._fields
        if name in fields:
            return self.parts.paths.read(record, name) if isinstance(record, Instance) else getattr(record, name)
        if name == "_replace" and isinstance(record, tuple):
            return Method(dataclasses.replace, record)
        if (member := self.parts.stage.snapshot.attributes.get((id(kind), name), UNBOUND)) is UNBOUND:
            raise ShaderError(access.no_member(described(record), name, fields).replace("member", "attribute", 1))
        return self._bound(member, record, kind)

    def _bound(self, member: Value, instance: Value, owner: Value) -> Value:
        """A class's member, as Python gives it through an instance or through the class."""
        if isinstance(member, property) and instance is not None:
            return self.parts.calls.call(member.fget, [instance], {})
        if isinstance(member, staticmethod | classmethod):
            return member.__func__ if isinstance(member, staticmethod) else Method(member.__func__, owner)
        return Method(member, instance) if isinstance(member, Definition) and instance is not None else member

    def _of_numbers(self, numbers: Value, name: str) -> Value:
        if name in _ARRAY_METHODS:
            return Method(getattr(np, name), numbers)
        if name in _NUMBER_METHODS:
            return self._written_method(numbers, name)
        if name == "T":
            return self.parts.calls.call(np.transpose, [numbers], {})
        if name in ("shape", "ndim"):
            shape = self.parts.arrays.shape(numbers)
            return shape if name == "shape" else len(shape)
        if name == "size":
            return self.parts.calls.call(np.prod, [self.parts.arrays.shape(numbers)], {})
        number = numbers if isinstance(numbers, Rows) else self.parts.arithmetic.lift(numbers)
        if name == "at" and self.builder.stage == "tess_evaluation":
            raise ShaderError(
                f"{described(number)} has no 'at'. The patch is the first parameter, and `uv` the second."
            )
        is_swizzle = len(name) <= 4 and set(name) <= set(SWIZZLE_LETTERS)
        if not is_swizzle or isinstance(number, Rows) or not isinstance(number.type, Scalar | Vector):
            advice = suggestion(name, (*_ARRAY_METHODS, *_NUMBER_METHODS, "size"))
            raise ShaderError(f"{described(number)} has no attribute '{name}' that a shader can use.{advice}")
        return dataclasses.replace(self.builder.field(number, name, self.parts.span))  # .xyz makes a copy too
