"""Calls. The user's functions are inlined, which specialises them for each use, and their classes become records."""

from __future__ import annotations

import ast
import dataclasses
import inspect
import itertools
from collections.abc import Mapping, Sequence
from enum import EnumType
from typing import Any

from gsnb.compiler.front import limits
from gsnb.compiler.front.python.capture import Definition, is_record
from gsnb.compiler.front.python.iterators import READ_LATE
from gsnb.compiler.front.python.library import bound
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.syntax import FunctionNode, body_of, default_nodes, local_names, makes_closures
from gsnb.compiler.front.python.values import (
    NO_RESULT,
    Closure,
    Frame,
    Instance,
    Method,
    Value,
    class_of,
    described,
    is_scalar,
)
from gsnb.errors import ShaderError

_MAKE_ITERATORS = (zip, map, enumerate, reversed, itertools.pairwise, itertools.product, itertools.combinations)


class Calls(PythonPart):
    def call_node(self, node: ast.Call) -> Value:
        expressions = self.parts.expressions
        function = expressions.value(node.func)
        if function is print:
            self.parts.marker.print_(node)
            return None
        if (reduced := self.parts.reductions.of_comprehension(function, node)) is not None:
            return reduced
        arguments, keywords = expressions.values(node.args), dict[str, Value]()
        for keyword in node.keywords:
            value = expressions.raw(keyword.value)
            if keyword.arg is None and not isinstance(value, dict):
                raise ShaderError(f"what follows ** must be a dict, but this is {described(value)}.")
            keywords |= {keyword.arg: value} if keyword.arg else value
        if _is_among(function, (any, all, zip, enumerate)):
            for argument in arguments:
                self.parts.iterators.check_lazy_use(argument)
        if _is_among(function, _MAKE_ITERATORS):
            mark = self.parts.iterators.mark()
            result = self.call(function, arguments, keywords)
            if _is_among(function, READ_LATE):
                self.parts.aliases.note_origins(result, [each for each in arguments if not is_scalar(each)])
            return self.parts.iterators.made(result, mark, node, is_copy=_is_among(function, (map, itertools.pairwise)))
        return self.call(function, arguments, keywords)

    def call(self, function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        function = self.parts.expressions.usable(function)
        if isinstance(function, Method):
            return self.call(function.function, [function.owner, *arguments], keywords)
        if isinstance(function, Closure | Definition):
            definition, parent = (
                (function.definition, function.frame) if isinstance(function, Closure) else (function, None)
            )
            return self.inline(
                definition, parent, bound(definition.name, definition.signature, arguments, keywords).arguments
            )
        if method := self.special(function, "__call__"):
            return self.call(method, arguments, keywords)
        is_delegated = len(arguments) == 1 and _is_among(function, (len, abs, float, int))
        if is_delegated and (method := self.special(arguments[0], f"__{function.__name__}__")):
            return self.call(method, [], {})
        if is_record(function):
            return self._construct(function, arguments, keywords)
        if isinstance(function, EnumType) and len(arguments) == 1 and issubclass(function, int):
            number = self.parts.integers.whole(arguments[0], f"the value of a {function.__name__}")
            return next((member for member in self.parts.sequences.items(function) if member == number), number)
        if isinstance(getattr(function, "__self__", None), PythonPart):
            return function(*bound(function.__name__, inspect.signature(function), arguments, keywords).args)
        if function is dataclasses.replace:
            return self.replaced(*arguments[:1], **keywords)
        result = self.parts.library.call(function, arguments, keywords)
        return self.parts.fills.through(function.__name__, arguments, result)

    def special(self, record: Value, name: str) -> Method | None:
        """A method such as `__add__`, if this is a dataclass or a named tuple that defines it."""
        if not isinstance(record, Instance | tuple):
            return None
        method = self.parts.stage.snapshot.attributes.get((id(class_of(record)), name))
        return Method(method, record) if isinstance(method, Definition) else None

    def inline(self, definition: Definition, parent: Frame | None, arguments: Mapping[str, Value]) -> Value:
        parts, calls = self.parts, [frame.definition for frame in self.parts.stack if frame.call]
        # The prelude's functions may be inside each other, as in sorted(..., key=lambda x: sorted(x)).
        if any(each.node is definition.node for each in calls) and not definition.is_prelude:
            start = [each.node for each in calls].index(definition.node)
            cycle = " -> ".join(each.name for each in (*calls[start:], definition))
            raise ShaderError(
                f"a GPU has no call stack, so a shader cannot use recursion: {cycle}. Write a loop, and keep what "
                "is still to do in a list of fixed length."
            )
        if len(calls) > limits.CALL_DEPTH:
            raise ShaderError(f"calls nest more than {limits.CALL_DEPTH} deep here.")
        items: dict[Any, Value] = {name: parts.arithmetic.kept(value, name) for name, value in arguments.items()}
        frame = Frame(items | {"return": NO_RESULT}, definition, local_names(definition.node), parent, parts.node)
        with parts.marker.call():
            parts.stack.append(frame)
            with parts.paths.region() as parts.statements.returns[frame]:
                parts.statements.block(body_of(definition.node), is_last=True)
            parts.stack.pop()
        parts.paths.is_reachable = True  # even after a loop that never ends, the rest of the caller is lowered
        result = parts.paths.read(frame, "return")
        if not makes_closures(definition.node):
            for name in (*frame.names, "return"):
                parts.paths.slots.pop((frame, name), None)
        return result

    def closure(self, node: FunctionNode) -> Closure:
        frame, raw = self.parts.stack[-1], self.parts.expressions.raw
        defaults = {name: self.parts.arithmetic.kept(raw(default)) for name, default in default_nodes(node).items()}
        return Closure(dataclasses.replace(frame.definition, node=node, defaults=defaults), frame)

    def _construct(self, kind: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        members = self.parts.stage.snapshot.attributes
        signature = inspect.signature(kind)
        defaults = (
            p if p.default is p.empty else p.replace(default=members.get((id(kind), name)))
            for name, p in signature.parameters.items()
        )
        given = bound(kind.__name__, signature.replace(parameters=list(defaults)), arguments, keywords).arguments
        if issubclass(kind, tuple):
            return self.parts.arithmetic.kept(tuple.__new__(kind, given.values()))
        if (id(kind), "__init__") in members:
            raise ShaderError(f"'{kind.__name__}' has an __init__ of its own. In a shader, use __post_init__.")
        names = (field.name for field in dataclasses.fields(kind))
        fields = {
            name: self.parts.arithmetic.kept(given.get(name, members.get((id(kind), name))), name) for name in names
        }
        instance = Instance(dict[Any, Value](fields), kind)
        if finish := members.get((id(kind), "__post_init__")):
            self.call(finish, [instance], {})
        return instance

    def replaced(self, record: Value = None, /, **changes: Value) -> Value:
        """`dataclasses.replace`, and a named tuple's `_replace`."""
        kind = class_of(record)
        if not is_record(kind):
            raise ShaderError(f"replace() takes a dataclass, but this is {described(record)}.")
        names = inspect.signature(kind).parameters
        return self._construct(kind, (), {name: self.parts.attributes.read(record, name) for name in names} | changes)


def _is_among(function: Value, functions: Sequence[Any]) -> bool:
    """Without `==`, which an array answers item by item."""
    return any(function is each for each in functions)
