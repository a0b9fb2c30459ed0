"""Marks each step and call with the names in scope, and lowers `printf`. An ordinary compilation gets no marks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from gsnb.compiler.front.builder.marks import Watched
from gsnb.compiler.front.builder.typed import BuilderPart
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.includes import BUNDLED
from gsnb.compiler.front.text.tokens import PRINTS, Token
from gsnb.compiler.front.walkers.scopes import Pointer
from gsnb.compiler.ir.nodes import Constant, Declare, Expression, Load, Mark, Storage, Variable
from gsnb.errors import Span
from gsnb.schedule.debugging import Name, Note, Placeholder
from gsnb.schedule.types import Sampler, holds

if TYPE_CHECKING:
    from gsnb.compiler.front.walkers.lowering import Lowering

# C's flags, width and precision; then Vulkan's size of a vector and C's size of a number, which the type settles here.
_CONVERSION = re.compile(r"(%[-+ #0]*\d{0,3}(?:\.\d{0,3})?)(?:v[234])?[hl]{0,2}(.?)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t"}


class Marker(BuilderPart):
    def __init__(self, parts: Lowering) -> None:
        super().__init__(parts.builder)
        self._parts = parts

    def _is_on(self, token: Token) -> bool:
        """The initialisers of globals are no steps, and the functions of gsnb's own includes count as built in."""
        if not self.builder.leaves_marks or self._parts.scopes.is_global:
            return False
        path = token.shown.source.path
        return path is None or BUNDLED not in path.parents

    def step(self, token: Token) -> None:
        if self._is_on(token):
            self._mark("step", token.span)

    def step_with(self, token: Token, result: Expression) -> Expression:
        """A step that works out `result`, which is given back to be used."""
        if self._is_on(token):
            if not (isinstance(result, Constant) or holds(result.type, Sampler)):
                result = self.code.temporary("result", result, token.span)
            self._mark("step", token.span, result)
        return result

    @contextmanager
    def call(self, token: Token) -> Iterator[None]:
        if self._is_on(token):
            self._mark("call", token.span)
        yield
        if self._is_on(token):
            self.code.add(Mark("leave", token.span))

    def unset(self, variable: Variable) -> None:
        if self.builder.leaves_marks:
            self.code.add(Mark("unset", variable.span, (Load(variable),)))

    def _mark(self, kind: Literal["step", "call"], span: Span, result: Expression | None = None) -> None:
        watched, scopes = Watched(), self._parts.scopes
        names: dict[str, Name] = {}
        for key, symbol in scopes.items():
            # HLSL keeps a loop's counter in the scope around it, under its name and a remark.
            name = key.partition(" ")[0]
            value = symbol.place if isinstance(symbol, Pointer) else symbol
            if not isinstance(value, Expression) or (name != key and scopes.find(name)):
                continue
            sort: Literal["local", "constant"] = "local"
            if scopes.globals.get(key) is symbol:
                # The other globals are variables of the stage. To read them here would change what it takes.
                if not isinstance(value, Constant) and not _is_table(value):
                    continue
                sort = "constant"
            if not self._parts.is_opaque(value.type):
                names[name] = Name(name, watched.view(value), self.printer.name(value.type), sort)
        note = Note(self._parts.flow.function.name, tuple(names.values()), watched.view(result) if result else None)
        self.code.add(Mark(kind, span, watched.values, note))

    def printf(self, node: syntax.Invocation) -> None:
        """For a call whose first argument is a string. Without marks, only the effects of the others are left."""
        name = node.token
        if name.value not in PRINTS:
            raise node.arguments[0].token.error("only printf takes a string.")
        string, *arguments = node.arguments
        with self.code.block() as effects:
            values = self._parts.expressions.values(arguments)
        pieces = _pieces(string.token)
        if len(specs := pieces[1::2]) != len(values):
            raise string.token.error(f"this string has a place for {len(specs)} value(s), but {len(values)} follow.")
        if self._is_on(name) or not all(isinstance(statement, Declare) for statement in effects):
            self.code.add(*effects)
        if self._is_on(name):
            watched = Watched()
            views = map(watched.view, values)
            text: list[str | Placeholder] = [*pieces]
            text[1::2] = (Placeholder(view, spec, is_c=True) for view, spec in zip(views, specs, strict=True))
            text[-1] = pieces[-1].removesuffix("\n") + "\n"
            self.code.add(Mark("print", name.span, watched.values, Note(text=tuple(text))))


def _is_table(value: Expression) -> bool:
    return isinstance(value, Load) and value.variable.storage is Storage.CONSTANT


def _pieces(string: Token) -> list[str]:
    """Text and conversions, such as "%5.2f", in turn. Text comes first and last."""
    text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), string.value[1:-1])
    first, *rest = _CONVERSION.split(text)
    pieces = [first]
    for start, letter, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if letter == "%":
            pieces[-1] += f"%{following}"
        elif letter and letter in "diuoxXfFeEgGaA":
            pieces += [start + letter, following]
        else:
            raise string.error(
                f"'{start}{letter.strip()}' prints nothing. Write %d, %u, %x, %f, %e or %g, or %% for '%'."
            )
    return pieces
