"""The statements that WGSL has beyond the C family's: `var`, `let` and `const`, `loop`, and assertions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.typed import located
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.walkers.declarations import DeclarationWalker
from gsnb.compiler.front.walkers.scopes import Pointer
from gsnb.compiler.front.walkers.statements import StatementWalker
from gsnb.compiler.front.wgsl import abstract, tree
from gsnb.compiler.front.wgsl.expressions import is_fixed
from gsnb.compiler.front.wgsl.names import is_handle
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Apply, Break, Constant, Expression, If, Return, Statement

if TYPE_CHECKING:
    from gsnb.compiler.front.wgsl.language import WgslLowering  # noqa: F401


class WgslStatements(StatementWalker["WgslLowering"]):
    def statement(self, node: syntax.Node) -> None:
        with located(node.token.span):
            match node:
                case tree.Binding():
                    self.parts.declarations.declare_binding(node)
                    self.parts.marker.step(node.token)
                case tree.Assertion():
                    self._check_assertion(node)
                case tree.OpenLoop():
                    self._open_loop(node)
                case tree.Phony() if self.parts.expressions.is_pointer(node.value):
                    self.parts.expressions.pointed(node.value, "this")
                    self.parts.marker.step(node.token)
                case tree.Phony():
                    self.parts.marker.step_with(node.token, self.parts.expressions.operand(node.value))
                case _:
                    super().statement(node)

    def _check_assertion(self, node: tree.Assertion) -> None:
        if not (holds := self.code.constant(lambda: self.parts.expressions.condition(node.condition))):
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
                body[0] = If(fold.negated(condition), (), leave, span)
        if finished:
            self.parts.flow.do_while(loop, body, step, fold.negated(finished), node.token.span)
        else:
            self.parts.flow.loop(body, step, node.token.span)

    def _continuing(self, node: tree.OpenLoop) -> tuple[list[Statement], Expression | None]:
        with self.scopes.nested(), self.code.block() as step, self.parts.flow.breakable(is_loop=True) as own:
            for inner in node.continuing:
                self.statement(inner)
            finished = self.condition(node.until, node.until.token) if node.until else None
        returns = any(isinstance(statement, Return) for statement in walk.statements(tuple(step)))
        if own.continued or returns or any(map(_breaks, node.continuing)):
            raise node.token.error("the only way out of this loop's 'continuing' is a `break if` at its end.")
        return step, finished


def _branches(node: syntax.Branch) -> list[syntax.Node | None]:
    """The body of each arm of an `else if` chain, and that of its `else`, which may be missing."""
    chain = node.chain()
    return [*(arm.accept for arm in chain), chain[-1].reject]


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


class WgslDeclarations(DeclarationWalker["WgslLowering"]):
    def initial(self, node: tree.Binding) -> Expression | None:
        """A binding's value, if it has one, in the type that it declares."""
        name, keyword = node.token, node.keyword.value
        if node.value is None:
            if keyword in ("let", "const") or node.type is None:
                raise name.error(f"'{name.value}' needs a value{'' if keyword in ('let', 'const') else ' or a type'}.")
            return None
        value = self.parts.expressions.value(node.value)
        if is_handle(value.type) and keyword != "let":
            raise node.value.token.error(f"only a 'let' can stand for {self.printer.a(value.type)}.")
        if node.type:
            declared = self.parts.names.named_type(node.type)
            return self.builder.coerce(value, declared, node.value.token.span, f"the value of '{name.value}'")
        return value if keyword == "const" else abstract.concrete(value)

    def declare_binding(self, node: tree.Binding) -> None:
        """Declares a local, or outside functions a `const` or a `var<private>`."""
        name, keyword = node.token, node.keyword.value
        if not self.scopes.is_global and (keyword == "override" or any(w.value != "function" for w in node.space)):
            raise node.keyword.error("this declaration belongs outside functions.")
        if keyword == "let" and node.value and self.parts.expressions.is_pointer(node.value):
            self._declare_pointer(node, node.value)
            return
        since = len(self.code.statements)
        value = self.initial(node)
        if value and keyword == "const":
            value = fold.fold(value)
            if len(self.code.statements) > since or not isinstance(value, Constant):
                reason = f"the value of '{name.value}' is not known until the shader runs"
                raise name.error(f"{reason}, so it cannot be 'const'.")
        if value and (abstract.is_abstract(value.type) or is_handle(value.type)):
            self.scopes.declare(name, value)
        elif value and keyword == "let" and is_fixed(value):
            # Nothing is copied, so an input that is never used need not be in the data.
            self.scopes.declare(name, self._with_anchored_parts(value))
        elif value:
            self.bind_variable(name, value.type, value, constant=keyword != "var")
        elif node.type:
            self.bind_variable(name, self.parts.names.plain_type(node.type, f"'{name.value}'"), None, constant=False)

    def _with_anchored_parts(self, value: Expression) -> Expression:
        if isinstance(value, Apply):
            return walk.map_operands(value, self._with_anchored_parts)
        return self.code.anchored(value)

    def _declare_pointer(self, node: tree.Binding, value: syntax.Node) -> None:
        place = self.parts.expressions.pointed(value, "this")
        declared = self.parts.names.pointed_type(node.type) if node.type else None
        if node.type and (declared is None or declared[1] != place.type):
            raise node.type.token.error(f"this is not the type of a pointer to {self.printer.a(place.type)}.")
        self.scopes.declare(node.token, Pointer(self.code.anchored(place)))
