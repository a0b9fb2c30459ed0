"""Blocks, branches, loops, switches and jumps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gsnb.compiler.front import limits
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.conversions import with_kind
from gsnb.compiler.front.core.declarations import Declarations
from gsnb.compiler.front.core.switches import Case, switch_body
from gsnb.compiler.front.text import syntax
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import (
    Assign,
    Block,
    Break,
    Constant,
    Continue,
    Discard,
    Expression,
    Function,
    If,
    Loop,
    Once,
    Return,
    Statement,
)
from gsnb.schedule.types import BOOL, INT, UINT, Scalar

# A longer `else if` chain is cut into runs of this many arms, since passes and naga recurse over nested blocks.
_ARMS_IN_A_RUN = 8


@dataclass(slots=True)
class Breakable:
    is_loop: bool
    continued: bool = False


class Statements(Declarations):
    function: Function  # the one being lowered
    _breakables: tuple[Breakable, ...] = ()
    _depth = 0

    def statement(self, node: syntax.Node) -> None:
        match node:
            case syntax.Declaration():
                self.declare_variables(node)
            case syntax.Compound():
                self.builder.add(*self.block([node]))
            case syntax.Branch():
                self._branch(node)
            case syntax.ForLoop():
                self._for_loop(node)
            case syntax.DoLoop():
                self._do_loop(node)
            case syntax.Switch():
                self._switch(node)
            case syntax.Jump():
                self.jump(node)
            case syntax.Label():
                raise node.token.error(f"'{node.token.value}' must stand directly inside a switch.")
            case _:
                self.effect(node)

    def block(self, nodes: Iterable[syntax.Node | None]) -> Block:
        """Lowers statements in a scope of their own. Braces around them add no second one."""
        with self.builder.block() as statements, self.scopes.nested():
            for node in filter(None, nodes):
                with self._deeper(node):
                    for inner in node.body if isinstance(node, syntax.Compound) else [node]:
                        self.statement(inner)
        return tuple(statements)

    @contextmanager
    def _deeper(self, node: syntax.Node, levels: int = 1) -> Iterator[None]:
        self._depth += levels
        if self._depth > limits.STATEMENT_NESTING:
            raise node.token.error(f"statements nest more than {limits.STATEMENT_NESTING} deep here.")
        yield
        self._depth -= levels

    @contextmanager
    def breakable(self, *, is_loop: bool) -> Iterator[Breakable]:
        outer = self._breakables
        self._breakables = (*outer, Breakable(is_loop))
        yield self._breakables[-1]
        self._breakables = outer

    def _branch(self, node: syntax.Branch) -> None:
        arms = [node]
        while isinstance(arms[-1].reject, syntax.Branch):
            arms.append(arms[-1].reject)
        runs = [arms[start : start + _ARMS_IN_A_RUN] for start in range(0, len(arms), _ARMS_IN_A_RUN)]
        reached: Expression | None = None
        for run in runs:
            passed = None if run is runs[-1] else self.builder.temporary("unmatched", Constant(BOOL, False))
            lowered = self._arms(run, passed)
            self.builder.add(*([If(reached, lowered)] if reached else lowered))
            reached = passed

    def _arms(self, arms: list[syntax.Branch], passed: Expression | None) -> Block:
        """If no arm is taken, `passed` is set, or without it the last arm's `else` runs."""
        arm = arms[0]
        with self.builder.block() as statements:
            condition = self.condition(arm.condition)
            accept = self.block([arm.accept])
            if len(arms) > 1:
                with self._deeper(arms[1]):
                    reject = self._arms(arms[1:], passed)
            else:
                reject = (Assign(passed, Constant(BOOL, True)),) if passed else self.block([arm.reject])
            if isinstance(condition, Constant):
                self.builder.add(*(accept if condition.value else reject))
            else:
                self.builder.add(If(condition, accept, reject, arm.token.span))
        return tuple(statements)

    def loop_test(self, node: syntax.Node) -> list[Statement]:
        """Statements that leave the loop unless the condition holds."""
        with self.builder.block() as statements:
            if isinstance(node, syntax.Declaration):
                if node.declarators[0].initializer is None:
                    raise node.token.error(f"'{node.token.value}' needs a value to be a condition.")
                self.declare_variables(node)
                node = syntax.Name(node.token)
            condition = self.condition(node)
            if condition != Constant(BOOL, True):
                self.builder.add(If(condition, (), (Break(),), node.token.span))
        return statements

    def _for_loop(self, node: syntax.ForLoop) -> None:
        with self.scopes.nested():
            if node.start:
                self.statement(node.start)
            with self.scopes.nested():
                test = self.loop_test(node.condition) if node.condition else []
                with self.breakable(is_loop=True):
                    body = self.block([node.body])
            self.builder.add(Loop((*test, *body), self.block([node.step]), node.token.span))

    def _do_loop(self, node: syntax.DoLoop) -> None:
        with self.breakable(is_loop=True) as loop:
            body = self.block([node.body])
        if not loop.continued:
            self.builder.add(Loop((*body, *self.loop_test(node.condition)), (), node.token.span))
            return
        # A Continue goes to the step, which may not jump. So the step only notes whether to go on.
        again = self.builder.temporary("again", Constant(BOOL, True))
        with self.builder.block() as step:
            self.builder.add(Assign(again, self.condition(node.condition)))
        self.builder.add(Loop((If(again, (), (Break(),)), *body), tuple(step), node.token.span))

    def _switch(self, node: syntax.Switch) -> None:
        selector = self.index_value(node.selector)
        if selector.type not in (INT, UINT):
            raise node.selector.token.error(f"a switch needs an int or a uint, not {article(selector.type)}.")
        selector = self.builder.temporary("selector", selector, node.token.span)
        cases, seen, after_label = [Case()], set(), False
        with self.scopes.nested(), self.breakable(is_loop=False), self._deeper(node, 2):
            for item in node.body:
                if isinstance(item, syntax.Label):
                    label = self._label(item.value, selector) if item.value else None
                    if label in seen:
                        raise item.token.error("this switch already has that case.")
                    seen.add(label)
                    if not after_label:
                        cases.append(Case())
                    cases[-1].labels.append(label)
                else:
                    with self.builder.block() as statements:
                        self.statement(item)
                    cases[-1].body += statements
                after_label = isinstance(item, syntax.Label)
        self.builder.add(Once(switch_body(selector, cases), node.token.span))

    def _label(self, node: syntax.Node, selector: Expression) -> Constant:
        assert isinstance(selector.type, Scalar)
        number = self.whole_number(node, "a case", range(-(2**31), 2**32))
        label = fold.fold(with_kind(Constant(INT if number < 0 else UINT, number), selector.type.kind))
        assert isinstance(label, Constant)
        return label

    def jump(self, node: syntax.Jump) -> None:
        word = node.token
        if word.value == "return":
            self.builder.add(Return(self._returned(node), word.span))
        elif word.value == "discard":
            if self.stage != "fragment":
                raise word.error("'discard' works only in a fragment shader. To drop a primitive, emit nothing.")
            self.builder.add(Discard(word.span))
        elif word.value == "break":
            if not self._breakables:
                raise word.error("'break' must be inside a loop or a switch.")
            self.builder.add(Break(word.span))
        else:
            loop = next((outer for outer in reversed(self._breakables) if outer.is_loop), None)
            if loop is None:
                raise word.error("'continue' must be inside a loop.")
            loop.continued = True
            self.builder.add(Continue(word.span))

    def _returned(self, node: syntax.Jump) -> Expression | None:
        name, result = self.function.name, self.function.result
        if result is None:
            if node.value and self.expression(node.value):
                raise node.token.error(f"'{name}' is void, so it cannot return a value.")
            return None
        if node.value is None:
            raise node.token.error(f"'{name}' must return {article(result)}.")
        return self.coerce(self.value(node.value), result, node.value.token, f"the result of '{name}'")
