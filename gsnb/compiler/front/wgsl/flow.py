"""The statements that WGSL has beyond the C family's, and its declarations of variables and values."""

from __future__ import annotations

from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.scopes import Pointer
from gsnb.compiler.front.core.switches import Case, hoist_shared_locals
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.wgsl import abstract, nodes
from gsnb.compiler.front.wgsl.invocations import Invocations
from gsnb.compiler.front.wgsl.places import is_fixed
from gsnb.compiler.front.wgsl.types import is_handle, located
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Apply, Assign, Break, Constant, Expression, If, Loop, Return, Statement
from gsnb.schedule.types import BOOL, INT, UINT

# Only between whole numbers, since a NaN fails both a test and its opposite.
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Flow(Invocations):
    def statement(self, node: syntax.Node) -> None:
        with located(node.token):
            match node:
                case nodes.Binding():
                    self.declare_binding(node)
                case nodes.Assertion():
                    self.check_assertion(node)
                case nodes.OpenLoop():
                    self._open_loop(node)
                case nodes.Phony() if self.is_pointer(node.value):
                    self.pointed(node.value, "this")
                case nodes.Phony():
                    self.operand(node.value)
                case _:
                    super().statement(node)

    def check_assertion(self, node: nodes.Assertion) -> None:
        with self.builder.block() as effects:
            holds = fold.fold(self.condition(node.condition))
        if effects or not isinstance(holds, Constant):
            raise node.condition.token.error("a const_assert needs a constant.")
        if not holds.value:
            raise node.token.error("this assertion fails.")

    def initial(self, node: nodes.Binding) -> Expression | None:
        """A binding's value, if it has one, in the type that it declares."""
        name, keyword = node.token, node.keyword.value
        if node.value is None:
            if keyword in ("let", "const") or node.type is None:
                raise name.error(f"'{name.value}' needs a value{'' if keyword in ('let', 'const') else ' or a type'}.")
            return None
        value = self.value(node.value)
        if is_handle(value.type) and keyword != "let":
            raise node.value.token.error(f"only a 'let' can stand for {article(value.type)}.")
        if node.type:
            return self.coerce(value, self.named_type(node.type), node.value.token, f"the value of '{name.value}'")
        return value if keyword == "const" else abstract.concrete(value)

    def declare_binding(self, node: nodes.Binding) -> None:
        """Declares a local, or outside functions a `const` or a `var<private>`."""
        name, keyword = node.token, node.keyword.value
        if not self.scopes.is_global and (keyword == "override" or any(w.value != "function" for w in node.space)):
            raise node.keyword.error("this declaration belongs outside functions.")
        if keyword == "let" and node.value and self.is_pointer(node.value):
            self._declare_pointer(node, node.value)
            return
        since = len(self.builder.statements)
        value = self.initial(node)
        if value and keyword == "const":
            value = fold.fold(value)
            if len(self.builder.statements) > since or not isinstance(value, Constant):
                raise name.error(
                    f"the value of '{name.value}' is not known until the shader runs, so it cannot be 'const'."
                )
        if value and (abstract.is_abstract(value.type) or is_handle(value.type)):
            self.scopes.declare(name, value)
        elif value and keyword == "let" and is_fixed(value):
            # Nothing is copied, so an input that is never used need not be in the data.
            self.scopes.declare(name, self._with_pinned_indices(value))
        elif value:
            self.bind_variable(name, value.type, value, constant=keyword != "var")
        elif node.type:
            self.bind_variable(name, self.plain_type(node.type, f"'{name.value}'"), None, constant=False)

    def _with_pinned_indices(self, value: Expression) -> Expression:
        if isinstance(value, Apply):
            return walk.map_operands(value, self._with_pinned_indices)
        return self.builder.pinned(value)

    def _declare_pointer(self, node: nodes.Binding, value: syntax.Node) -> None:
        place = self.pointed(value, "this")
        declared = self.pointed_type(node.type) if node.type else None
        if node.type and (declared is None or declared[1] != place.type):
            raise node.type.token.error(f"this is not the type of a pointer to {article(place.type)}.")
        self.scopes.declare(node.token, Pointer(self.builder.pinned(place)))

    def _open_loop(self, node: nodes.OpenLoop) -> None:
        with self.scopes.nested(), self._deeper(node):
            with self.breakable(is_loop=True) as loop, self.builder.block() as body:
                for inner in node.body:
                    self.statement(inner)
            step, finished = self._continuing(node)
        if body and isinstance(first := body[0], If) and not first.reject and _is_break(first.accept):
            # As a loop's test, it lets the passes count the turns.
            body[0] = If(_negated(first.condition), (), first.accept, first.span)
        if finished and not loop.continued:
            self.builder.add(Loop((*body, *step, If(_negated(finished), (), (Break(),))), (), node.token.span))
            return
        if finished:
            again = self.builder.temporary("again", Constant(BOOL, True))
            body.insert(0, If(again, (), (Break(),)))
            step.append(Assign(again, _negated(finished)))
        self.builder.add(*hoist_shared_locals([Case(body=body), Case(body=step)]))
        self.builder.add(Loop(tuple(body), tuple(step), node.token.span))

    def _continuing(self, node: nodes.OpenLoop) -> tuple[list[Statement], Expression | None]:
        with self.scopes.nested(), self.builder.block() as step, self.breakable(is_loop=True) as own:
            for inner in node.continuing:
                self.statement(inner)
            finished = self.condition(node.until) if node.until else None
        returns = any(isinstance(statement, Return) for statement in walk.statements(tuple(step)))
        if own.continued or returns or any(map(_breaks, node.continuing)):
            raise node.token.error("the only way out of this loop's 'continuing' is a `break if` at its end.")
        return step, finished


def _is_break(block: tuple[Statement, ...]) -> bool:
    return len(block) == 1 and isinstance(block[0], Break)


def _negated(condition: Expression) -> Expression:
    if isinstance(condition, Apply) and condition.operation == "!":
        return condition.arguments[0]
    if (
        isinstance(condition, Apply)
        and condition.operation in _OPPOSITES
        and condition.arguments[0].type in (INT, UINT)
    ):
        return Apply(BOOL, _OPPOSITES[condition.operation], condition.arguments)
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
        case nodes.OpenLoop():
            return node.until is not None or any(map(_breaks, node.body))
        case syntax.ForLoop():
            return node.condition is not None or _breaks(node.body)
    return not isinstance(node, syntax.Jump)
