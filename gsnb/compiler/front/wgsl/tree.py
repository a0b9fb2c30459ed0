"""The syntax nodes that only WGSL has. A type is written as a Name or a Templated, like any other expression."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field, fields
from typing import TypeAlias

from gsnb.compiler.front.text.syntax import Compound, Node
from gsnb.compiler.front.text.tokens import Token


class Templated(Node):
    """`name<arguments>`."""

    arguments: list[Node]
    end: Token


class WgslAttribute(Node):
    arguments: list[Node]


Attributes: TypeAlias = dict[str, WgslAttribute]


class AddressOf(Node):
    operand: Node


class Dereference(Node):
    operand: Node


class Binding(Node):
    """A `var`, `let`, `const` or `override`. `space` is what stands between the angle brackets of a `var`."""

    keyword: Token
    space: list[Token]
    type: Node | None
    value: Node | None
    attributes: Attributes = field(default_factory=dict)
    end: Token | None = None  # outside functions, the ';'


class Slot(Node):
    """A struct's member, a parameter or a function's result. `end` is the comma after it, or else its last token."""

    attributes: Attributes
    type: Node
    end: Token


class Structure(Node):
    members: list[Slot]


class Alias(Node):
    type: Node


class Assertion(Node):
    condition: Node


class Extension(Node):
    """One name of an `enable` or a `requires`."""


class Routine(Node):
    attributes: Attributes
    parameters: list[Slot]
    result: Slot | None
    body: Compound


class Phony(Node):
    """`_ = value`."""

    value: Node


class OpenLoop(Node):
    """`loop`, with the statements of its `continuing` block, and the condition of the `break if` that ends those."""

    body: list[Node]
    continuing: list[Node]
    until: Node | None


def descendants(*roots: Node) -> Iterator[Node]:
    """The roots and all nodes below them, but for those in attributes."""
    pending: list[object] = list(reversed(roots))
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending += (getattr(item, part.name) for part in reversed(fields(item)))
        elif isinstance(item, list):
            pending += reversed(item)
