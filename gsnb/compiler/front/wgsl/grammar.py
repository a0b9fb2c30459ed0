"""WGSL's LALR grammar, and the syntax node that each of its rules builds.

Operators of different kinds may be mixed without the brackets that the specification asks for, and bind as in C.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lark import v_args

from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.grammar import TreeBuilder
from gsnb.compiler.front.text.syntax import Compound, Node
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.wgsl import nodes
from gsnb.compiler.front.wgsl.nodes import Attributes, Slot

GRAMMAR = r"""
unit: (declaration | _directive | ";")*
_directive: ("enable" | "requires") extension ("," extension)* ","? ";"
extension: NAME
?declaration: attributes "fn" NAME "(" slots ")" [result] compound -> routine
    | attributes binding SEMICOLON -> module_binding
    | "struct" NAME "{" slots "}" -> structure
    | "alias" NAME "=" reference ";" -> alias
    | assertion ";"
attributes: attribute*
attribute: "@" NAME ["(" arguments ")"]
slots: (slot (COMMA slot)* COMMA?)?
slot: attributes NAME ":" reference
result: "->" attributes reference
binding: (VAR | LET | CONST | OVERRIDE) [template] NAME [":" reference] ["=" expression]
assertion: CONST_ASSERT expression

compound: LBRACE statement* "}"
?statement: simple ";"
    | SEMICOLON -> empty
    | assertion ";"
    | compound
    | branches
    | FOR "(" [simple] ";" [expression] ";" [change] ")" compound -> for_loop
    | WHILE expression compound -> while_loop
    | LOOP "{" statement* continuing? "}" -> open_loop
    | SWITCH expression "{" clause* "}" -> selection
    | (BREAK | CONTINUE | DISCARD) ";" -> jump
    | RETURN [expression] ";" -> jump
?simple: binding | change
?change: unary (EQUAL | UPDATE) expression -> assign
    | unary STEP -> step_after
    | UNDERSCORE "=" expression -> phony
    | call
branches: IF expression compound ("else" IF expression compound)* ("else" compound)?
continuing: "continuing" "{" statement* until? "}"
until: BREAK IF expression ";"
clause: CASE selector ("," selector)* ","? ":"? compound
    | DEFAULT ":"? compound
?selector: expression | DEFAULT

?expression: unary
    | unary ((OPERATOR | MINUS | STAR | AMPERSAND) unary)+ -> binary
?unary: postfix
    | (MINUS | NOT) unary -> prefix
    | STAR unary -> dereference
    | AMPERSAND unary -> address_of
?postfix: reference
    | call
    | LITERAL -> literal
    | "(" expression ")"
    | postfix LSQB expression "]" -> subscript
    | postfix "." NAME -> field
call: reference "(" arguments ")"
arguments: (expression ("," expression)* ","?)?
reference: NAME [template]
template: OPEN arguments CLOSE

SEMICOLON: ";"
COMMA: ","
LBRACE: "{"
LSQB: "["
EQUAL: "="
UNDERSCORE: "_"
VAR: "var"
LET: "let"
CONST: "const"
OVERRIDE: "override"
CONST_ASSERT: "const_assert"
IF: "if"
FOR: "for"
WHILE: "while"
LOOP: "loop"
SWITCH: "switch"
CASE: "case"
DEFAULT: "default"
BREAK: "break"
CONTINUE: "continue"
DISCARD: "discard"
RETURN: "return"
%declare NAME LITERAL OPERATOR MINUS STAR AMPERSAND NOT STEP UPDATE OPEN CLOSE
"""


@v_args(inline=True)
class WgslTreeBuilder(TreeBuilder):
    def arguments(self, *items: Node) -> list[Node]:
        return list(items)

    def extension(self, name: Token) -> Node:
        return nodes.Extension(name)

    def routine(
        self, attributes: Attributes, name: Token, parameters: list[Slot], result: Slot | None, body: Compound
    ) -> Node:
        return nodes.Routine(name, attributes, parameters, result, body)

    def module_binding(self, attributes: Attributes, binding: nodes.Binding, end: Token) -> Node:
        return replace(binding, attributes=attributes, end=end)

    def structure(self, name: Token, members: list[Slot]) -> Node:
        return nodes.Structure(name, members)

    def alias(self, name: Token, named: Node) -> Node:
        return nodes.Alias(name, named)

    def attributes(self, *given: nodes.WgslAttribute) -> Attributes:
        by_name: Attributes = {}
        for attribute in given:
            if by_name.setdefault(attribute.token.value, attribute) is not attribute:
                raise attribute.token.error(f"'@{attribute.token.value}' is given twice.")
        return by_name

    def attribute(self, name: Token, arguments: list[Node] | None) -> Node:
        return nodes.WgslAttribute(name, arguments or [])

    def slots(self, *parts: Any) -> list[Slot]:
        for slot, comma in zip(parts[::2], parts[1::2], strict=False):
            slot.end = comma
        return list(parts[::2])

    def slot(self, attributes: Attributes, name: Token, declared: Node) -> Node:
        return Slot(
            name, attributes, declared, declared.end if isinstance(declared, nodes.Templated) else declared.token
        )

    def result(self, attributes: Attributes, declared: Node) -> Node:
        return Slot(declared.token, attributes, declared, declared.token)

    def binding(
        self, keyword: Token, space: nodes.Templated | None, name: Token, declared: Node | None, value: Node | None
    ) -> Node:
        if space and keyword.value != "var":
            raise space.token.error("only a 'var' has an address space.")
        return nodes.Binding(name, keyword, [word.token for word in space.arguments] if space else [], declared, value)

    def assertion(self, keyword: Token, condition: Node) -> Node:
        return nodes.Assertion(keyword, condition)

    def phony(self, mark: Token, value: Node) -> Node:
        return nodes.Phony(mark, value)

    def branches(self, *parts: Any) -> Any:
        chain: Any = parts[-1] if len(parts) % 3 else None
        for start in reversed(range(0, len(parts) - 2, 3)):
            chain = syntax.Branch(parts[start], parts[start + 1], parts[start + 2], chain)
        return chain

    def open_loop(self, keyword: Token, *parts: Any) -> Node:
        if parts and isinstance(parts[-1], tuple):
            return nodes.OpenLoop(keyword, list(parts[:-1]), *parts[-1])
        return nodes.OpenLoop(keyword, list(parts), [], None)

    def continuing(self, *parts: Any) -> tuple[list[Node], Node | None]:
        return (list(parts[:-1]), parts[-1][0]) if parts and isinstance(parts[-1], list) else (list(parts), None)

    def until(self, _break: Token, _if: Token, condition: Node) -> list[Node]:
        return [condition]

    def selection(self, keyword: Token, selector: Node, *clauses: list[Node]) -> Node:
        body = [item for clause in clauses for item in clause]
        if not any(isinstance(item, syntax.Label) and item.value is None for item in body):
            raise keyword.error("a switch needs a default. It may be empty: `default: {}`.")
        return syntax.Switch(keyword, selector, body)

    def clause(self, keyword: Token, *parts: Any) -> list[Node]:
        """Labels, the body, and a break, since no case falls into the next."""
        labels = [
            syntax.Label(part, None) if isinstance(part, Token) else syntax.Label(part.token, part)
            for part in parts[:-1] or [keyword]
        ]
        return [*labels, parts[-1], syntax.Jump(Token("BREAK", "break", keyword.place))]

    def dereference(self, mark: Token, operand: Node) -> Node:
        return nodes.Dereference(mark, operand)

    def address_of(self, mark: Token, operand: Node) -> Node:
        return nodes.AddressOf(mark, operand)

    def call(self, callee: Node, arguments: list[Node]) -> Node:
        return syntax.Invocation(callee.token, callee, arguments)

    def reference(self, name: Token, template: nodes.Templated | None) -> Node:
        return replace(template, token=name) if template else syntax.Name(name)

    def template(self, opener: Token, arguments: list[Node], closer: Token) -> Node:
        return nodes.Templated(opener, arguments, closer)
