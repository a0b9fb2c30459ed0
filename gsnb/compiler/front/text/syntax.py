"""The syntax tree. It belongs to no one language, and each node's `token` is where errors about it point."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from gsnb.compiler.front.text.tokens import Token


@dataclass(slots=True, eq=False)
class Node:
    token: Token


class Literal(Node):
    """A number, `true` or `false`, as it is spelt."""


class Name(Node):
    pass


@dataclass(slots=True, eq=False)
class Unary(Node):
    operand: Node


@dataclass(slots=True, eq=False)
class Increment(Node):
    """`++` or `--`."""

    operand: Node
    prefix: bool


@dataclass(slots=True, eq=False)
class Binary(Node):
    left: Node
    right: Node


@dataclass(slots=True, eq=False)
class Assignment(Node):
    """`=`, or an operator and `=`."""

    target: Node
    value: Node


@dataclass(slots=True, eq=False)
class Conditional(Node):
    condition: Node
    accept: Node
    reject: Node


@dataclass(slots=True, eq=False)
class Comma(Node):
    parts: list[Node]


@dataclass(slots=True, eq=False)
class Invocation(Node):
    """The callee is a Name (a function or a type), a Field (a method) or a Subscript (an array type)."""

    callee: Node
    arguments: list[Node]


@dataclass(slots=True, eq=False)
class Subscript(Node):
    base: Node
    index: Node | None


@dataclass(slots=True, eq=False)
class Field(Node):
    """The token is the name after the dot."""

    base: Node


@dataclass(slots=True, eq=False)
class InitializerList(Node):
    items: list[Node]


# What stands in each pair of square brackets, outermost first.
Dimensions: TypeAlias = list[Node | None]


@dataclass(slots=True, eq=False)
class Setting(Node):
    """`name` or `name = value`, in a `layout(...)`."""

    value: Node | None


@dataclass(slots=True, eq=False)
class Qualifiers:
    words: dict[str, Token] = field(default_factory=dict)
    layout: dict[str, Setting] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class TypeName(Node):
    """With `members`, it also defines a struct. A struct with no name has the keyword as its token."""

    dimensions: Dimensions
    members: list[Declaration] | None = None


@dataclass(slots=True, eq=False)
class Declarator(Node):
    dimensions: Dimensions
    initializer: Node | None = None


@dataclass(slots=True, eq=False)
class Declaration(Node):
    """Variables, struct members, or one parameter, which may lack a declarator. The token is the last one."""

    qualifiers: Qualifiers
    type: TypeName
    declarators: list[Declarator]


@dataclass(slots=True, eq=False)
class InterfaceBlock(Node):
    qualifiers: Qualifiers
    members: list[Declaration]
    instance: Declarator | None


@dataclass(slots=True, eq=False)
class Defaults(Node):
    """Qualifiers with no type: `layout(points) in;`, `invariant gl_Position;` or `precision highp float;`."""

    qualifiers: Qualifiers


@dataclass(slots=True, eq=False)
class FunctionDefinition(Node):
    """A prototype has no body."""

    qualifiers: Qualifiers
    result: TypeName
    parameters: list[Declaration]
    body: list[Node] | None = None


@dataclass(slots=True, eq=False)
class Compound(Node):
    body: list[Node]


@dataclass(slots=True, eq=False)
class Branch(Node):
    condition: Node
    accept: Node
    reject: Node | None


@dataclass(slots=True, eq=False)
class ForLoop(Node):
    """A `while` loop too. The condition may be a Declaration."""

    start: Node | None
    condition: Node | None
    step: Node | None
    body: Node


@dataclass(slots=True, eq=False)
class DoLoop(Node):
    body: Node
    condition: Node


@dataclass(slots=True, eq=False)
class Switch(Node):
    """Labels stand among the body's statements."""

    selector: Node
    body: list[Node]


@dataclass(slots=True, eq=False)
class Label(Node):
    """`case value:`, or `default:`."""

    value: Node | None


@dataclass(slots=True, eq=False)
class Jump(Node):
    """`break`, `continue`, `discard` or `return`."""

    value: Node | None = None
