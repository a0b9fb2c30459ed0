"""The syntax tree. It belongs to no one language, and each node's `token` is where errors about it point."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias, dataclass_transform

from gsnb.compiler.front.text.tokens import Token


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class _Record:
    """Makes each subclass a dataclass that compares by identity."""

    def __init_subclass__(cls) -> None:
        dataclass(eq=False)(cls)


class Node(_Record):
    token: Token


class Literal(Node):
    """A number, `true` or `false`, as it is spelt."""


class Name(Node):
    pass


class Unary(Node):
    operand: Node


class Increment(Node):
    """`++` or `--`."""

    operand: Node


class PostIncrement(Increment):
    """One that stands after its operand."""


class Binary(Node):
    left: Node
    right: Node


class Assignment(Node):
    """`=`, or an operator and `=`."""

    target: Node
    value: Node


class Conditional(Node):
    condition: Node
    accept: Node
    reject: Node


class Comma(Node):
    parts: list[Node]


class Invocation(Node):
    """The callee is a Name (a function or a type), a FieldAccess (a method) or a Subscript (an array type)."""

    callee: Node
    arguments: list[Node]


class Subscript(Node):
    base: Node
    index: Node | None


class FieldAccess(Node):
    """The token is the name after the dot."""

    base: Node


def accessed(node: Node) -> Node:
    """What a chain of members and subscripts starts from."""
    while isinstance(node, FieldAccess | Subscript):
        node = node.base
    return node


class InitializerList(Node):
    items: list[Node]


# What stands in each pair of square brackets, outermost first.
Dimensions: TypeAlias = list[Node | None]


class Setting(Node):
    """`name` or `name = value`, in a `layout(...)`."""

    value: Node | None


class Qualifiers(_Record):
    words: dict[str, Token] = field(default_factory=dict)
    layout: dict[str, Setting] = field(default_factory=dict)


class TypeName(Node):
    """With `members`, it also defines a struct. A struct with no name has the keyword as its token."""

    dimensions: Dimensions
    members: list[Declaration] | None = None


class Declarator(Node):
    dimensions: Dimensions
    initializer: Node | None = None


class Declaration(Node):
    """Variables, struct members, or one parameter, which may lack a declarator. The token is the last one."""

    qualifiers: Qualifiers
    type: TypeName
    declarators: list[Declarator]


class InterfaceBlock(Node):
    qualifiers: Qualifiers
    members: list[Declaration]
    instance: Declarator | None


class Defaults(Node):
    """Qualifiers with no type: `layout(points) in;`, `invariant gl_Position;` or `precision highp float;`."""

    qualifiers: Qualifiers


class FunctionDefinition(Node):
    """A prototype has no body."""

    qualifiers: Qualifiers
    result: TypeName
    parameters: list[Declaration]
    body: list[Node] | None = None


class Compound(Node):
    body: list[Node]


class Branch(Node):
    condition: Node
    accept: Node
    reject: Node | None

    def chain(self) -> list[Branch]:
        """This `if` and each `else if` after it."""
        arms = [self]
        while isinstance(arms[-1].reject, Branch):
            arms.append(arms[-1].reject)
        return arms


class ForLoop(Node):
    """A `while` loop too. The condition may be a Declaration."""

    start: Node | None
    condition: Node | None
    step: Node | None
    body: Node


class DoLoop(Node):
    body: Node
    condition: Node


class Switch(Node):
    """Labels stand among the body's statements."""

    selector: Node
    body: list[Node]


class CaseLabel(Node):
    """`case value:`, or `default:`."""

    value: Node | None = None


class Jump(Node):
    """`break`, `continue`, `discard` or `return`."""

    value: Node | None = None
