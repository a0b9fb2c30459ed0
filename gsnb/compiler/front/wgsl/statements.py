"""The statements that WGSL has beyond the C family's."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.typed import located
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.walkers.statements import StatementWalker
from gsnb.compiler.front.wgsl import tree
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Apply, Break, Constant, Expression, If, Return, Statement
from gsnb.schedule.types import BOOL, INT, UINT

if TYPE_CHECKING:
    from gsnb.compiler.front.wgsl.lowering import WgslLowering  # noqa: F401

# Used only for integers, since a NaN fails both a test and its opposite.
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class WgslStatements(StatementWalker["WgslLowering"]):
    def statement(self, node: syntax.Node) -> None:
        with located(node.token.span):
            match node:
                case tree.Binding():
                    self.parts.declarations.declare_binding(node)
                case tree.Assertion():
                    self.check_assertion(node)
                case tree.OpenLoop():
                    self._open_loop(node)
                case tree.Phony() if self.parts.expressions.is_pointer(node.value):
                    self.parts.expressions.pointed(node.value, "this")
                case tree.Phony():
                    self.parts.expressions.operand(node.value)
                case _:
                    super().statement(node)

    def check_assertion(self, node: tree.Assertion) -> None:
        with self.code.block() as effects:
            holds = fold.fold(self.parts.expressions.condition(node.condition))
        if effects or not isinstance(holds, Constant):
            raise node.condition.token.error("a const_assert needs a constant.")
        if not holds.value:
            raise node.token.error("this assertion fails.")

    def _open_loop(self, node: tree.OpenLoop) -> None:
        with self.scopes.nested(), self.parts.flow.deeper(node.token.span):
            with self.parts.flow.breakable(is_loop=True) as loop, self.code.block() as body:
                for inner in node.body:
                    self.statement(inner)
            step, finished = self._continuing(node)
        match body:
            case [If(condition, (Break(),) as leave, (), span), *_]:
                # Passes count a loop's turns only if its test has the form that a `for` gives it.
                body[0] = If(_negated(condition), (), leave, span)
        if finished:
            self.parts.flow.do_while(loop, body, step, _negated(finished), node.token.span)
        else:
            self.parts.flow.loop(body, step, node.token.span)

    def _continuing(self, node: tree.OpenLoop) -> tuple[list[Statement], Expression | None]:
        with self.scopes.nested(), self.code.block() as step, self.parts.flow.breakable(is_loop=True) as own:
            for inner in node.continuing:
                self.statement(inner)
            finished = self.parts.expressions.condition(node.until) if node.until else None
        returns = any(isinstance(statement, Return) for statement in walk.statements(tuple(step)))
        if own.continued or returns or any(map(_breaks, node.continuing)):
            raise node.token.error("the only way out of this loop's 'continuing' is a `break if` at its end.")
        return step, finished


def _negated(condition: Expression) -> Expression:
    match condition:
        case Apply(_, "!", (operand,)):
            return operand
        case Apply(_, operation, sides) if operation in _OPPOSITES and sides[0].type in (INT, UINT):
            return Apply(BOOL, _OPPOSITES[operation], sides)
    return fold.apply("!", BOOL, condition)


def _branches(node: syntax.Branch) -> list[syntax.Node | None]:
    """The body of each arm of an `else if` chain, and that of its `else`, which may be missing."""
    bodies: list[syntax.Node | None] = []
    rest: syntax.Node | None = node
    while isinstance(rest, syntax.Branch):
        bodies.append(rest.accept)
        rest = rest.reject
    return [*bodies, rest]


def _breaks(node: syntax.Node | None) -> bool:
    """Whether the statement holds a `break` that leaves the loop or the switch around it."""
    if isinstance(node, syntax.Compound):
        return any(map(_breaks, node.body))
    if isinstance(node, syntax.Branch):
        return any(map(_breaks, _branches(node)))
    return isinstance(node, syntax.Jump) and node.token.value == "break"


def can_finish(node: syntax.Node | None) -> bool:
    """Whether control can reach what follows the statement. A `discard` is taken as the end."""
    match node:
        case syntax.Compound():
            return all(map(can_finish, node.body))
        case syntax.Branch():
            return any(map(can_finish, _branches(node)))
        case syntax.Switch():
            return any(can_finish(case) or _breaks(case) for case in node.body if isinstance(case, syntax.Compound))
        case tree.OpenLoop():
            return node.until is not None or any(map(_breaks, node.body))
        case syntax.ForLoop():
            return node.condition is not None or _breaks(node.body)
    return not isinstance(node, syntax.Jump)
