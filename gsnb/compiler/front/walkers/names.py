"""What a name or a literal means: the user's declarations come first, and then the language's own."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from gsnb.compiler.front.text.engine_names import engine_of, is_slip_for, lacking
from gsnb.compiler.front.text.tokens import PRINTS, Token
from gsnb.compiler.front.walkers.lowering import Parts, Walker
from gsnb.compiler.front.walkers.scopes import Instance, Symbol
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.types import Type


class NameResolver(Walker[Parts], ABC):
    literal: Callable[[Token], Constant]

    @abstractmethod
    def builtin_type(self, name: Token) -> Type | None: ...

    def builtin_symbol(self, name: Token) -> Symbol | None:
        """What a name means that the user has not declared."""
        return None

    @abstractmethod
    def builtin_names(self, sort: str) -> Iterable[str]:
        """The built-in names of one sort ("type", "variable" or "function"), for suggestions."""

    def find_type(self, name: Token) -> Type | None:
        symbol = self.scopes.find(name.value)
        return symbol if isinstance(symbol, Type) else self.builtin_type(name)

    def known_names(self, sort: str) -> list[str]:
        own = [text for text, symbol in self.scopes.items() if isinstance(symbol, Type) == (sort != "variable")]
        callable_names = [*self.parts.functions, *self.builtin_names("type")] if sort == "function" else []
        return [*own, *self.builtin_names(sort), *callable_names]

    def unknown(self, name: Token, sort: str) -> ShaderError:
        """The error for a name that means nothing, with the nearest one of its sort."""
        if name.value in PRINTS:
            return name.error(f'{name.value} takes a string and then values, as in {name.value}("x = %f", x).')
        known = self.known_names(sort)
        if (engine := engine_of(name.value)) and not is_slip_for(name.value, known):
            return name.error(lacking(name.value, engine))
        what = "is not declared" if sort == "variable" else f"is not a known {sort}"
        return name.error(f"'{name.value}' {what}.{suggestion(name.value, known)}")

    def symbol(self, name: Token) -> Symbol | None:
        return self.scopes.find(name.value) or self.builtin_symbol(name)

    def variable(self, name: Token) -> Expression:
        symbol = self.symbol(name)
        if isinstance(symbol, Expression):
            return symbol
        if isinstance(symbol, Instance):
            example = f"{name.value}{'[0]' * len(symbol.lengths)}.{next(iter(symbol.members))}"
            raise name.error(f"'{name.value}' is a block. Name one of its members, as in {example}.")
        if self.find_type(name):
            raise name.error(f"'{name.value}' is a type. To make a value of it, write {name.value}(...).")
        if name.value in self.parts.functions:
            raise name.error(f"'{name.value}' is a function. To call it, write {name.value}(...).")
        raise self.unknown(name, "variable")
