"""Function bodies, branches, loops and jumps, and the finished stage."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder.call_graph import check_calls
from gsnb.compiler.front.builder.sizing import size_arrays
from gsnb.compiler.front.builder.switches import hoist_shared_locals
from gsnb.compiler.front.builder.typed import BuilderPart, TypedBuilder
from gsnb.compiler.ir import nodes
from gsnb.compiler.ir.nodes import Constant, Expression, Function
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import ShaderError, Span
from gsnb.schedule.stages import Conventions, GeometryLayout, Language
from gsnb.schedule.types import BOOL

# A longer `else if` chain is cut into runs of this many arms, since passes and naga recurse over nested blocks.
_ARMS_IN_A_RUN = 8


Code: TypeAlias = list[nodes.Statement]
BlockMaker: TypeAlias = Callable[[], nodes.Block]


class Arm(NamedTuple):
    """An `if` or an `else if`. Each function builds its part when it is called."""

    condition: Callable[[], Expression]
    body: BlockMaker
    span: Span


@dataclass(slots=True)
class Breakable:
    """A loop or a switch that is being built."""

    is_loop: bool
    continued: bool = False


class ControlFlow(BuilderPart):
    function: Function  # the one being built

    def __init__(self, builder: TypedBuilder) -> None:
        super().__init__(builder)
        self.defined: dict[Function, None] = {}  # those that have a body, in order
        self._breakables: tuple[Breakable, ...] = ()
        self._depth = 0

    def define(self, function: Function, body: BlockMaker) -> None:
        self.function = function
        function.body = body()
        self.defined[function] = None
        self.code.note_effects(function)

    @contextmanager
    def deeper(self, span: Span, levels: int = 1) -> Iterator[None]:
        self._depth += levels
        if self._depth > limits.STATEMENT_NESTING:
            raise ShaderError(f"statements nest more than {limits.STATEMENT_NESTING} deep here.", span)
        yield
        self._depth -= levels

    @contextmanager
    def breakable(self, *, is_loop: bool) -> Iterator[Breakable]:
        outer = self._breakables
        self._breakables = (*outer, Breakable(is_loop))
        yield self._breakables[-1]
        self._breakables = outer

    def branch(self, arms: Sequence[Arm], otherwise: BlockMaker) -> None:
        reached: Expression | None = None  # whether no arm of the earlier runs was taken
        for start in range(0, len(arms), _ARMS_IN_A_RUN):
            is_last = start + _ARMS_IN_A_RUN >= len(arms)
            unmatched = None if is_last else self.code.temporary("unmatched", Constant(BOOL, False))
            run = self._run(arms[start : start + _ARMS_IN_A_RUN], unmatched, otherwise)
            self.code.add(*([nodes.If(reached, run)] if reached else run))
            reached = unmatched

    def _run(self, arms: Sequence[Arm], unmatched: Expression | None, otherwise: BlockMaker) -> nodes.Block:
        """Nested Ifs. If no arm is taken they set `unmatched`, or in the last run they do `otherwise`."""
        with self.code.block() as statements:
            condition, accept = arms[0].condition(), arms[0].body()
            if len(arms) > 1:
                with self.deeper(arms[1].span):
                    reject = self._run(arms[1:], unmatched, otherwise)
            else:
                reject = (nodes.Assign(unmatched, Constant(BOOL, True)),) if unmatched else otherwise()
            if isinstance(condition, Constant):
                self.code.add(*(accept if condition.value else reject))
            else:
                self.code.add(nodes.If(condition, accept, reject, arms[0].span))
        return tuple(statements)

    def break_unless(self, condition: Expression, span: Span) -> None:
        if condition != Constant(BOOL, True):
            self.code.add(nodes.If(condition, (), (nodes.Break(),), span))

    def loop(self, body: Code, step: Code, span: Span) -> None:
        """Repeats until a `break`. `step` runs after each turn, also after a `continue`, and may not jump."""
        self.code.add(*hoist_shared_locals([body, step]))
        self.code.add(nodes.Loop(tuple(body), tuple(step), span))

    def do_while(self, loop: Breakable, body: Code, step: Code, condition: Expression, span: Span) -> None:
        """A loop that tests after its step. `loop` is what `breakable` gave while the body was built."""
        if not loop.continued:
            with self.code.block() as test:
                self.break_unless(condition, span)
            self.loop([*body, *step, *test], [], span)
            return
        # A Continue goes to the step, which may not jump. So the step only notes whether to go on.
        again = self.code.temporary("again", Constant(BOOL, True))
        self.loop([nodes.If(again, (), (nodes.Break(),)), *body], [*step, nodes.Assign(again, condition)], span)

    def break_(self, span: Span) -> None:
        if not self._breakables:
            raise ShaderError("'break' must be inside a loop or a switch.", span)
        self.code.add(nodes.Break(span))

    def continue_(self, span: Span) -> None:
        loop = next((outer for outer in reversed(self._breakables) if outer.is_loop), None)
        if loop is None:
            raise ShaderError("'continue' must be inside a loop.", span)
        loop.continued = True
        self.code.add(nodes.Continue(span))

    def discard(self, name: str, span: Span) -> None:
        self.builder.require_stage("fragment", name, span, " To drop a primitive, emit nothing.")
        self.code.add(nodes.Discard(span))

    def emit(self, stream: int, span: Span) -> None:
        """Emits a vertex made of the stream's output variables, as they are now."""
        self.code.add(nodes.Emit(stream, span))

    def end_strip(self, stream: int, span: Span) -> None:
        self.code.add(nodes.EndStrip(stream, span))

    def return_(self, value: Expression | None, span: Span, value_span: Span) -> None:
        name, result = self.function.name, self.function.result
        if value and result:
            value = self.builder.coerce(value, result, value_span, f"the result of '{name}'")
        elif value:
            raise ShaderError(f"'{name}' is void, so it cannot return a value.", span)
        elif result:
            raise ShaderError(f"'{name}' must return {self.printer.a(result)}.", span)
        self.code.add(nodes.Return(value, span))

    def finish(
        self, language: Language, text: str, entry: Function, layout: GeometryLayout | None, conventions: Conventions
    ) -> Shader:
        """`entry` has no parameters. The statements that initialise globals go in front of its own."""
        entry.body = (*self.code.statements, *entry.body)
        self.defined[entry] = None
        check_calls(entry, self.defined)
        size_arrays(self.builder, list(self.defined))
        return Shader(self.builder.stage, language, text, entry, tuple(self.builder.variables), layout, conventions)
