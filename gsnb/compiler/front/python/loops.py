"""`for` and `while`.

A loop stays a loop where it can. If that leads to an error, as where a list has another length in each turn, and the
number of turns is known, lowering starts again and writes each turn out.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gsnb.compiler.front.builder.values import zero
from gsnb.compiler.front.python.includes import Tessellation
from gsnb.compiler.front.python.merging import Slot
from gsnb.compiler.front.python.part import PythonPart, Restart
from gsnb.compiler.front.python.paths import Label
from gsnb.compiler.front.python.syntax import assigned_names, own_nodes
from gsnb.compiler.front.python.values import Holder, Run, Unusable, Value
from gsnb.compiler.ir import nodes
from gsnb.compiler.ir.nodes import Block, Load, Storage, Variable
from gsnb.schedule.types import INT

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_MOST_TURNS = 256  # that are written out


class _Jumps(NamedTuple):
    """How to leave a loop that is being lowered, and how to go on to its next turn."""

    leave: Callable[[], None]
    skip: Callable[[], None]


class _Body(NamedTuple):
    in_loop: Callable[[Label], None]  # lowers it inside the IR's loop
    in_region: Callable[[Callable[[], None]], None]  # lowers one turn by itself, given how to leave the loop
    assigned: Sequence[Slot]
    breaks: bool


class Loops(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self.open: list[_Jumps] = []
        # The loops that an error may come from: those around this place, and those that left a variable unusable.
        self._suspects: list[ast.AST] = []

    def unroll_one(self) -> bool:
        """After an error, chooses a loop to write out next time. False if there is none left to try."""
        unrolled = self.parts.hindsight.unrolled
        if site := next((site for site in reversed(self._suspects) if site not in unrolled), None):
            unrolled[site] = True
        return site is not None

    @contextmanager
    def _suspected(self, site: ast.AST | None) -> Iterator[None]:
        before, place = self.parts.paths.slots.copy(), len(self._suspects)
        self._suspects += [site] if site else []
        yield
        slots = self.parts.paths.slots.items()
        if site and not any(isinstance(value, Unusable) and before.get(slot) is not value for slot, value in slots):
            del self._suspects[place]

    def statement(self, node: ast.For | ast.While) -> None:
        parts, paths, outcome = self.parts, self.parts.paths, Holder({"is_finished": True})
        names = assigned_names(*node.body, node.target if isinstance(node, ast.For) else node.test)
        assigned: list[Slot] = [(frame, name) for name in sorted(names) if (frame := parts.expressions.owner(name))]
        assigned += [(outcome, "is_finished")] if node.orelse else []
        kinds = {type(inner) for inner in own_nodes(*node.body)}

        def body(leave: Callable[[], None], skip: Callable[[], None]) -> None:
            def leave_unfinished() -> None:
                if node.orelse:
                    paths.write(outcome, "is_finished", False)
                leave()

            depth = len(self.open)
            self.open.append(_Jumps(leave_unfinished, skip))
            try:
                parts.statements.block(node.body)
            finally:
                del self.open[depth:]

        def in_loop(label: Label) -> None:
            body(partial(paths.jump, label), partial(paths.jump, label, nodes.Continue))

        def in_region(leave: Callable[[], None]) -> None:
            with paths.region(is_needed=ast.Continue in kinds) as turn:
                body(leave, partial(paths.jump, turn))

        if isinstance(node, ast.While):
            self._while(node, _Body(in_loop, in_region, assigned, ast.Break in kinds))
        else:
            self._for(node, _Body(in_loop, in_region, assigned, ast.Break in kinds))
        if node.orelse and paths.is_reachable:
            is_finished = parts.arithmetic.truth(paths.read(outcome, "is_finished"))
            paths.branch(is_finished, partial(parts.statements.block, node.orelse), lambda: None)

    def _while(self, node: ast.While, body: _Body) -> None:
        paths, condition = self.parts.paths, partial(self.parts.marker.condition, node.test)
        if self.parts.hindsight.unrolled.get(node):
            with paths.region(is_needed=body.breaks) as whole:
                for _ in range(_MOST_TURNS):
                    if not paths.is_reachable or (goes_on := condition()) is False:
                        return
                    if goes_on is not True:
                        break
                    body.in_region(partial(paths.jump, whole))
                self.parts.hindsight.unrolled[node] = False
                raise Restart

        def turn(label: Label) -> None:
            paths.branch(condition(), lambda: None, partial(paths.jump, label))
            body.in_loop(label)

        with self._suspected(node):
            paths.loop(turn, body.assigned, lambda block: (nodes.Loop(block, (), self.parts.span),))

    def _for(self, node: ast.For, body: _Body) -> None:
        parts, paths = self.parts, self.parts.paths
        sequence = parts.expressions.value(node.iter)

        def take(item: Value) -> None:
            outer, parts.node = parts.node, node.iter
            parts.iterators.check_lazy_use(sequence, body.assigned)
            parts.node = outer
            parts.statements.assign(node.target, item)
            parts.marker.step(node.target)

        def in_region(item: Value, leave: Callable[[], None]) -> None:
            take(item)
            body.in_region(leave)

        def in_loop(item: Value, label: Label) -> None:
            take(item)
            body.in_loop(label)

        if isinstance(sequence, Tessellation):
            parts.includes.tessellate(sequence, in_region, body.assigned)
            return
        parts.node = node.iter
        run, afresh = parts.sequences.run(sequence), parts.iterators.read_afresh(node)
        run, parts.node = self._as_planned(replace(run, item=afresh or run.item), node), node
        with parts.aliases.looping(sequence, is_afresh=bool(afresh)):
            if not run.unrolls:
                self._counted_loop(run, in_loop, body.assigned, node)
                return
            with paths.region(is_needed=body.breaks) as whole:
                self.iterate(run, partial(in_region, leave=partial(paths.jump, whole)))

    def _as_planned(self, run: Run, site: ast.AST) -> Run:
        return replace(run, unrolls=True) if self.parts.hindsight.unrolled.get(site) and _is_short(run) else run

    def iterate(self, run: Run, turn: Callable[[Value], None]) -> None:
        """Gives each item to `turn`, which makes no jumps of its own unless the run unrolls."""
        if not self._as_planned(run, site := self.parts.node).unrolls:
            self._counted_loop(run, lambda item, _label: turn(item), (), site)
            return
        assert isinstance(run.length, int)
        for index in range(run.length):
            if self.parts.paths.is_reachable:
                turn(run.item(index))

    def _counted_loop(
        self, run: Run, body: Callable[[Value, Label], None], assigned: Iterable[Slot], site: ast.AST
    ) -> None:
        arithmetic, paths, span = self.parts.arithmetic, self.parts.paths, self.parts.span
        if run.length == 0:
            return
        counter = Load(Variable("turn", INT, Storage.LOCAL))
        self.parts.integers.naturals.add(counter.variable)

        def turn(label: Label) -> None:
            paths.branch(arithmetic.binary("<", counter, run.length), lambda: None, partial(paths.jump, label))
            body(run.item(counter), label)

        def counted(block: Block) -> Block:
            step = nodes.Assign(counter, arithmetic.binary("+", counter, 1))
            return nodes.Declare(counter.variable, zero(INT)), nodes.Loop(block, (step,), span)

        with self._suspected(site if _is_short(run) else None):
            paths.loop(turn, assigned, counted)


def _is_short(run: Run) -> bool:
    return isinstance(run.length, int) and run.length <= _MOST_TURNS
