"""The names in scope, and what each can stand for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir.nodes import Expression
from gsnb.schedule.types import Type


@dataclass(frozen=True, slots=True)
class Instance:
    """The name of an interface block whose members are separate variables.

    Where the instance is an array, so is each member: `block[i].member` means `member[i]`.
    """

    members: Collection[str]
    member: Callable[[str], Expression]
    lengths: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Pointer:
    """Another name for a variable or a part of one. The place's indices never change."""

    place: Expression


Symbol: TypeAlias = Expression | Type | Instance | Pointer


class Scopes:
    """What each name means, block by block. Functions are kept apart, so a variable `mix` hides no function."""

    def __init__(self) -> None:
        self._scopes: list[dict[str, Symbol]] = [{}]

    @property
    def is_global(self) -> bool:
        return len(self._scopes) == 1

    @property
    def globals(self) -> dict[str, Symbol]:
        return self._scopes[0]

    @property
    def innermost(self) -> dict[str, Symbol]:
        return self._scopes[-1]

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._scopes.append({})
        yield
        self._scopes.pop()

    @contextmanager
    def outermost(self) -> Iterator[None]:
        """Inside the `with`, only the global names are visible."""
        inner, self._scopes = self._scopes, self._scopes[:1]
        yield
        self._scopes = inner

    def declare(self, name: Token, symbol: Symbol) -> None:
        if name.value in self.innermost:
            raise name.error(f"'{name.value}' is already declared.")
        self.innermost[name.value] = symbol

    def find(self, name: str) -> Symbol | None:
        for scope in reversed(self._scopes):
            if name in scope:
                return scope[name]
        return None

    def items(self) -> Iterator[tuple[str, Symbol]]:
        for scope in self._scopes:
            yield from scope.items()
