"""Blocks, branches, loops, switches and jumps."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from gsnb.compiler.front.builder.flow import Arm, Case, switch_body
from gsnb.compiler.front.builder.values import with_kind
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Parts, Walker
from gsnb.compiler.front.walkers.scopes import Symbol
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Block, Constant, Expression, Function, Once, Statement
from gsnb.schedule.types import INT, UINT, Scalar


class StatementWalker(Walker[Parts]):
    def statement(self, node: syntax.Node) -> None:
        match node:
            case syntax.Declaration():
                self.parts.declarations.declare_variables(node)
                self.parts.marker.step(node.type.token)
            case syntax.Compound():
                self.code.add(*self.block([node]))
            case syntax.Branch():
                self._branch(node)
            case syntax.ForLoop():
                self._for_loop(node)
            case syntax.DoLoop():
                self._do_loop(node)
            case syntax.Switch():
                self._switch(node)
            case syntax.Jump():
                self._jump(node)
            case syntax.CaseLabel():
                raise node.token.error(f"'{node.token.value}' must stand directly inside a switch.")
            case _:
                self.parts.expressions.effect(node)
                self.parts.marker.step(node.token)

    def block(self, nodes: Iterable[syntax.Node | None]) -> Block:
        """Lowers statements in a scope of their own. Braces around them add no second one."""
        with self.code.block() as statements, self.scopes.nested():
            for node in filter(None, nodes):
                with self.parts.flow.deeper(node.token.span):
                    for inner in node.body if isinstance(node, syntax.Compound) else [node]:
                        self.statement(inner)
        return tuple(statements)

    def function_body(self, function: Function, parameters: Iterable[tuple[Token, Symbol]], body: syntax.Node) -> None:
        with self.scopes.nested():
            for name, symbol in parameters:
                self.scopes.declare(name, symbol)
            self.parts.flow.define(function, partial(self.block, [body]))

    def condition(self, node: syntax.Node, where: Token) -> Expression:
        return self.parts.marker.step_with(where, self.parts.expressions.condition(node))

    def _branch(self, node: syntax.Branch) -> None:
        chain, test = node.chain(), self.condition
        arms = [Arm(partial(test, a.condition, a.token), partial(self.block, [a.accept]), a.token.span) for a in chain]
        self.parts.flow.branch(arms, partial(self.block, [chain[-1].reject]))

    def _loop_test(self, node: syntax.Node) -> list[Statement]:
        """Statements that leave the loop unless the condition holds."""
        with self.code.block() as statements:
            if isinstance(node, syntax.Declaration):
                if node.declarators[0].initializer is None:
                    raise node.token.error(f"'{node.token.value}' needs a value to be a condition.")
                self.parts.declarations.declare_variables(node)
                node = syntax.Name(node.token)
            self.parts.flow.break_unless(self.condition(node, node.token), node.token.span)
        return statements

    def _for_loop(self, node: syntax.ForLoop) -> None:
        with self.scopes.nested():
            if node.start:
                self.statement(node.start)
            with self.scopes.nested():
                test = self._loop_test(node.condition) if node.condition else []
                with self.parts.flow.breakable(is_loop=True):
                    body = self.block([node.body])
                self.parts.flow.loop([*test, *body], list(self.block([node.step])), node.token.span)

    def _do_loop(self, node: syntax.DoLoop) -> None:
        with self.parts.flow.breakable(is_loop=True) as loop:
            body = self.block([node.body])
        with self.code.block() as step:
            condition = self.condition(node.condition, node.condition.token)
        self.parts.flow.do_while(loop, list(body), step, condition, node.token.span)

    def _switch(self, node: syntax.Switch) -> None:
        selector = self.parts.expressions.index_value(node.selector)
        if selector.type not in (INT, UINT):
            a = self.printer.a
            raise node.selector.token.error(f"a switch needs {a(INT)} or {a(UINT)}, not {a(selector.type)}.")
        selector = self.code.temporary("selector", self.parts.marker.step_with(node.token, selector), node.token.span)
        cases, seen, after_label = [Case()], set(), False
        with self.scopes.nested(), self.parts.flow.breakable(is_loop=False), self.parts.flow.deeper(node.token.span, 2):
            for item in node.body:
                if isinstance(item, syntax.CaseLabel):
                    label = self._label(item.value, selector) if item.value else None
                    if label in seen:
                        raise item.token.error("this switch already has that case.")
                    seen.add(label)
                    if not after_label:
                        cases.append(Case())
                    cases[-1].labels.append(label)
                else:
                    with self.code.block() as statements:
                        self.statement(item)
                    cases[-1].body += statements
                after_label = isinstance(item, syntax.CaseLabel)
        self.code.add(Once(switch_body(selector, cases), node.token.span))

    def _label(self, node: syntax.Node, selector: Expression) -> Constant:
        assert isinstance(selector.type, Scalar)
        number = self.parts.expressions.whole_number(node, "a case", range(-(2**31), 2**32))
        label = fold.fold(with_kind(Constant(INT if number < 0 else UINT, number), selector.type.kind))
        assert isinstance(label, Constant)
        return label

    def _jump(self, node: syntax.Jump) -> None:
        flow, expressions, word, span = self.parts.flow, self.parts.expressions, node.token.value, node.token.span
        # A void function may return the call of another.
        lower = expressions.value if flow.function.result else expressions.expression
        if value := lower(node.value) if node.value else None:
            value = self.parts.marker.step_with(node.token, value)
        else:
            self.parts.marker.step(node.token)
        if word == "return":
            flow.return_(value, span, (node.value or node).token.span)
        elif word == "discard":
            flow.discard(word, span)
        elif word == "break":
            flow.break_(span)
        else:
            flow.continue_(span)
