"""Marks each step and call with the names in scope, and lowers `print`. An ordinary compilation gets no marks."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np

from gsnb.compiler.front.builder.marks import Watched
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import (
    NO_RESULT,
    UNBOUND,
    Frame,
    FrozenList,
    Instance,
    MaybeNone,
    Unusable,
    Value,
    Vertex,
    class_of,
    described,
    is_list,
)
from gsnb.compiler.ir.nodes import Expression, Mark
from gsnb.errors import ShaderError
from gsnb.schedule.debugging import Group, InputVertex, Known, Maybe, Name, Note, Placeholder, View

_DEEPEST = 8  # a list may hold itself


class Marker(PythonPart):
    @property
    def _is_on(self) -> bool:
        """The prelude stands for Python's own functions, which have no steps."""
        stack = self.parts.stack
        return self.builder.leaves_marks and bool(stack) and not stack[-1].definition.is_prelude

    def step(self, node: ast.AST, result: Value = NO_RESULT) -> None:
        if self._is_on and self.parts.paths.is_reachable:
            self._mark("step", node, result)

    def condition(self, node: ast.expr) -> bool | Expression:
        holds: bool | Expression = self.parts.expressions.condition(node)
        if self._is_on:
            self.step(node, holds := self.parts.arithmetic.kept(holds, "condition"))
        return holds

    @contextmanager
    def call(self) -> Iterator[None]:
        """Around a call from the present frame. One of the prelude counts too, as it may call the user's `key`."""
        is_on = self._is_on
        if is_on:
            self._mark("call", self.parts.node)
        yield
        if is_on:
            self.code.add(Mark("leave", self.parts.span))

    def index(self, position: int | Expression, length: int | Expression) -> None:
        """Python's sequences are seldom arrays of the IR, so the front end says which indices to check."""
        if self.builder.leaves_marks and not (isinstance(position, int) and isinstance(length, int)):
            lift = self.parts.arithmetic.lift
            self.code.add(Mark("index", self.parts.span, (lift(position), lift(length))))

    def _mark(self, kind: Literal["step", "call"], node: ast.AST, result: Value = NO_RESULT) -> None:
        watched, top = Watched(), self.parts.stack[-1]
        names: dict[str, Name] = {}
        frame: Frame | None = top
        while frame:
            # The parameters come first, and then the other names in the order of their first assignments.
            assigned = (str(key) for holder, key in self.parts.paths.slots if holder is frame)
            for name in filter(frame.names.__contains__, (*frame.items, *assigned)):
                value = self.parts.paths.read(frame, name)
                if name not in names and value is not UNBOUND and not isinstance(value, Unusable):
                    names[name] = Name(name, self._view(value, watched), self._type_name(value))
            frame = frame.parent
        shown = None if result is NO_RESULT else self._view(result, watched)
        span = top.definition.source.span(node, self.builder.stage)
        self.code.add(Mark(kind, span, watched.values, Note(top.definition.name, tuple(names.values()), shown)))

    def _type_name(self, value: Value) -> str:
        if isinstance(value, Expression):
            return self.printer.name(value.type)
        if isinstance(value, MaybeNone):
            return self._type_name(value.value)
        return class_of(value).__name__

    def _view(self, value: Value, watched: Watched, depth: int = 0) -> View:
        def inner(part: Value) -> View:
            return self._view(part, watched, depth + 1) if depth < _DEEPEST else Known("...")

        match value:
            case _ if isinstance(value, Expression):
                return watched.view(value)
            case MaybeNone(is_none, present):
                return Maybe(inner(is_none), inner(present))
            case Vertex(corner) if not isinstance(corner, dict):
                return InputVertex(None if corner is None else inner(corner))
            case Instance(items):
                parts = tuple(inner(self.parts.paths.read(value, key)) for key in items)
                return Group("list", parts) if is_list(value) else Group("dict", parts, tuple(items))
            case dict():
                return Group("dict", tuple(map(inner, value.values())), tuple(value))
            case tuple():
                return Group("list" if isinstance(value, FrozenList) else "tuple", tuple(map(inner, value)))
            case None | int() | float() | str() | range() | np.ndarray():
                return Known(value)
        return Known(None if value is UNBOUND or value is NO_RESULT else described(value))

    def print_(self, node: ast.Call) -> None:
        """The arguments are lowered in any case, for their errors and effects. What nothing reads is then dropped."""
        options = {"sep": " ", "end": "\n"}
        for keyword in node.keywords:
            if keyword.arg in options and isinstance(given := self.parts.expressions.raw(keyword.value), str):
                options[keyword.arg] = given
            elif keyword.arg != "flush":
                raise ShaderError("in a shader, print() takes values, and constant strings for sep and end.")
        watched = Watched()
        groups = [group for argument in node.args for group in self._printed(argument, watched)]
        text = [piece for group in groups for piece in (options["sep"], *group)][1:]
        if self.builder.leaves_marks:
            self.code.add(Mark("print", self.parts.span, watched.values, Note(text=(*text, options["end"]))))

    def _printed(self, node: ast.expr, watched: Watched) -> list[list[str | Placeholder]]:
        """The pieces of each thing that an argument prints."""

        def placeholder(value: Value, spec: str = "") -> Placeholder:
            return Placeholder(self._view(self.parts.arithmetic.kept(value), watched), spec)

        if not isinstance(node, ast.JoinedStr):
            return [[placeholder(value)] for value in self.parts.expressions.values([node])]
        pieces: list[str | Placeholder] = []
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                pieces.append(placeholder(self.parts.expressions.raw(part.value), _spec(part)))
            else:
                pieces.append(ast.literal_eval(part))
        return [pieces]


def _spec(field: ast.FormattedValue) -> str:
    parts = field.format_spec.values if isinstance(field.format_spec, ast.JoinedStr) else []
    if not all(isinstance(part, ast.Constant) for part in parts):
        raise ShaderError("in a shader, the format after ':' must be written out, as in {x:.3f}.")
    return "".join(map(ast.literal_eval, parts))
