"""Follows Python's variables through branches, loops and jumps.

Assigning a variable builds no code: it only notes the new value. Where paths meet, each value that differs between them
goes into an IR variable of their common type, which each path assigns before it arrives. This is SSA form, and it lets
a name change its type as it can in Python.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gsnb.compiler.front.builder.flow import Code
from gsnb.compiler.front.builder.values import zero
from gsnb.compiler.front.python.merging import Combine, Merger, Slot, Slots, read_slot
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import (
    UNBOUND,
    Holder,
    MaybeNone,
    Unusable,
    Value,
    is_array,
    is_matrix,
    next_serial,
)
from gsnb.compiler.ir import fold, nodes, walk
from gsnb.compiler.ir.nodes import Assign, Block, Constant, Declare, Expression, Load, Statement, Storage, Variable
from gsnb.compiler.passes.dependence import sliced
from gsnb.errors import ShaderError
from gsnb.schedule.types import BOOL

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

# A loop is lowered again each time that a type in it widens, which can happen only so often.
_MOST_LOOP_PASSES = 24


class UnboundError(ShaderError):
    """A local variable is read before any path has assigned it."""


class _Edge(NamedTuple):
    """The start of a region, or one path's arrival at its end. Statements in `gap` will stand at that place."""

    slots: Slots
    gap: Code
    serial: int


@dataclass(eq=False)
class Label:
    """A region that code can jump to the end of."""

    start: _Edge
    serial: int = field(default_factory=next_serial)
    edges: list[_Edge] = field(default_factory=list)
    is_left: bool = False  # whether anything breaks out of it
    flag: Load | None = None  # set by a jump to it from inside another region, which one Break does not get past
    passing: list[Load] = field(default_factory=list)  # the flags of the jumps that pass through it


class Paths(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self.slots: Slots = {}
        self.is_reachable = True
        self.labels: list[Label] = []
        self.forks: tuple[Label, ...] = ()  # the branches and loops around this place that are decided while running
        self._gaps: dict[Statement, Code] = {}
        self._unbound: list[ShaderError] | None = None  # inside a loop, the reads that an earlier turn may yet explain

    def read(self, holder: Holder, key: Hashable) -> Value:
        return read_slot(self.slots, holder, key)

    def write(self, holder: Holder, key: Hashable, value: Value) -> None:
        self.slots[holder, key] = self.parts.arithmetic.kept(value, key if isinstance(key, str) else "item")

    def is_straight_since(self, serial: int) -> bool:
        """Whether every path from the making of that number comes to this place, and only once."""
        edges = (edge for label in self.labels for edge in label.edges)
        return all(fork.serial < serial for fork in self.forks) and all(edge.serial < serial for edge in edges)

    # Branches and jumps

    def branch(self, condition: bool | Expression, accept: Callable[[], object], reject: Callable[[], object]) -> None:
        if isinstance(condition, bool):
            (accept if condition else reject)()
            return
        span, region = self.parts.span, Label(self._edge())
        blocks = [self._side(region, side) for side in (accept, reject)]
        self.code.add(nodes.If(condition, tuple(blocks[0]), tuple(blocks[1]), span))
        self._join(region)

    def choose(self, condition: bool | Expression, accept: Callable[[], Value], reject: Callable[[], Value]) -> Value:
        """The value of one of two sides. If neither has effects, both are worked out, which spares a branch."""
        if isinstance(condition, bool):
            return (accept if condition else reject)()
        condition, result = self.parts.arithmetic.kept(condition, "condition"), Holder({})
        region = Label(self._edge())
        blocks = [self._side(region, partial(self._set_result, result, side)) for side in (accept, reject)]
        is_pure = all(isinstance(each, Declare) or each in self._gaps for block in blocks for each in block)
        if is_pure and len(region.edges) == 2 and not self.builder.leaves_marks:
            self.code.add(*blocks[0], *blocks[1])
            self._join(region, partial(self._select, condition))
        else:
            self.code.add(nodes.If(condition, tuple(blocks[0]), tuple(blocks[1]), self.parts.span))
            self._join(region)
        return self.slots.pop((result, "result"), None)

    def _set_result(self, holder: Holder, build: Callable[[], Value]) -> None:
        self.slots[holder, "result"] = build()

    def _select(self, condition: Expression, sides: list[Expression | None], _name: str) -> Expression:
        first, second = sides
        if not (first and second):
            return next(filter(None, sides))
        if first.type == BOOL and (second in (condition, zero(BOOL)) or first in (condition, Constant(BOOL, True))):
            is_and = second in (condition, zero(BOOL))
            return fold.apply("&&" if is_and else "||", BOOL, condition, first if is_and else second)
        return fold.apply("select", first.type, condition, first, second)

    def _side(self, region: Label, build: Callable[[], object]) -> Code:
        parts = self.parts
        self.slots, self.is_reachable = dict(region.start.slots), True
        node, stack, labels, forks = parts.node, parts.stack.copy(), self.labels.copy(), self.forks
        with self.code.block() as block:
            self.forks += (region,)
            try:
                build()
            except UnboundError as error:
                if self._unbound is None or error.span:
                    raise
                # As in `if i > 0: use(previous)`. The loop is lowered again once it knows what its turns assign.
                self._unbound.append(parts.located(error))
                parts.node, parts.stack, self.labels, self.is_reachable = node, stack, labels, False
            self._arrive(region)
        self.forks = forks
        return block

    @contextmanager
    def region(self, *, is_needed: bool = True) -> Iterator[Label]:
        """Code inside the `with` may jump to its end, unless that is said not to be needed."""
        label = Label(self._edge() if is_needed else _Edge({}, [], 0))
        if not is_needed:
            yield label
            return
        self.labels.append(label)
        with self.code.block() as body:
            yield label
            if label.is_left:
                self._arrive(label)
        self._close(label, [nodes.Once(tuple(body), self.parts.span)] if label.is_left else body)
        if label.is_left:
            self._join(label)

    def jump(self, label: Label, statement: type[nodes.Break | nodes.Continue] = nodes.Break) -> None:
        self._arrive(label)
        if crossed := self.labels[self.labels.index(label) + 1 :]:
            if label.flag is None:
                label.flag = self._declare(label.start, "leaves", zero(BOOL))
            self.code.add(Assign(label.flag, Constant(BOOL, True)))
            for inner in crossed:
                inner.is_left = True
                inner.passing += [label.flag] if label.flag not in inner.passing else []
        label.is_left |= statement is nodes.Break
        self.code.add(statement(self.parts.span))
        self.is_reachable = False

    def _close(self, label: Label, statements: Iterable[Statement]) -> None:
        self.labels.pop()
        self.code.add(*statements, *(nodes.If(flag, (nodes.Break(),)) for flag in label.passing))

    def _edge(self) -> _Edge:
        self.code.add(marker := nodes.Once(()))
        return _Edge(dict(self.slots), self._gaps.setdefault(marker, []), next_serial())

    def _arrive(self, label: Label) -> None:
        if self.is_reachable:
            label.edges.append(self._edge())

    def _declare(self, edge: _Edge, name: str, value: Expression) -> Load:
        edge.gap.append(Declare(variable := Variable(name, value.type, Storage.LOCAL), value))
        return Load(variable)

    def _declare_unset(self, edge: _Edge, name: str, model: Expression, *, is_only_value: bool = False) -> Load:
        """With `is_only_value`, an ordinary run has `model` on every path, and the debugger's steps must agree."""
        variable = self._declare(edge, name, model if is_only_value else zero(model.type))
        edge.gap.extend([nodes.Mark("unset", None, (variable,))] if self.builder.leaves_marks else [])
        return variable

    def _changed(self, before: Slots, label: Label) -> list[Slot]:
        """The slots from outside the region that any path through it has assigned."""
        pairs = (pair for edge in label.edges for pair in edge.slots.items() if pair[0][0].serial < label.serial)
        return list({slot: None for slot, value in pairs if value is not read_slot(before, *slot)})

    def _join(self, label: Label, combine: Combine | None = None) -> None:
        def assign_on_each_path(values: list[Expression | None], name: str) -> Expression:
            given = list(filter(None, values))
            is_outer = all(each.storage is not Storage.LOCAL for each in walk.loaded(given[0]))
            is_only_value = self.builder.leaves_marks and is_outer and len(set(given)) == 1
            variable = self._declare_unset(label.start, name, given[0], is_only_value=is_only_value)
            for edge, value in zip(label.edges, values, strict=True):
                edge.gap.extend([Assign(variable, value)] if value else [])
            self.parts.integers.note_sources(variable, given)
            return variable

        ends = [edge.slots for edge in label.edges]
        merger = Merger(self.parts, ends, combine or assign_on_each_path, None if combine else label.serial)
        self.slots, self.is_reachable = dict(label.start.slots), bool(ends)
        if combine:  # all that either side has made lives on
            self.slots |= {slot: value for slots in ends for slot, value in slots.items()}
        for slot in self._changed(label.start.slots, label):
            self.slots[slot] = merger.variable([read_slot(slots, *slot) for slots in ends], _name_of(slot))

    # Loops

    def loop(self, body: Callable[[Label], None], assigned: Iterable[Slot], wrap: Callable[[Block], Block]) -> None:
        """Lowers `body` until the types of all that one turn hands to the next are settled.

        `assigned` are slots that it is known to assign. `wrap` makes the IR's loop around the body.
        """
        before, outer_unbound = self.slots, self._unbound
        outer_edges = [(label, len(label.edges)) for label in self.labels]
        carried = [slot for slot in assigned if read_slot(before, *slot) is not UNBOUND]
        seen = [before]  # the slots as they were found at the start of a turn
        for _ in range(_MOST_LOOP_PASSES):
            self.slots, self.is_reachable, self._unbound = dict(before), True, []
            with self.code.block() as code:
                label = Label(self._edge())
                variables = self._enter_loop(label, carried, seen)
                head = dict(self.slots)
                self.labels.append(label)
                self.forks += (label,)
                with self.code.block() as turn:
                    body(label)
                    self._arrive(label)
                self.forks = self.forks[:-1]
                self._close(label, wrap(tuple(turn)))
            changed = self._changed(head, label)
            may_explain_reads = bool(self._unbound) and not set(changed) <= set(carried)
            if self._leave_loop(label, head, changed, variables) and not may_explain_reads:
                break
            seen += (edge.slots for edge in label.edges)
            carried += (slot for slot in changed if slot not in carried)
            for outer, count in outer_edges:
                del outer.edges[count:]
        else:
            raise ShaderError(
                "a variable of this loop has another size or type in each turn. A GPU cannot follow that."
            )
        self.code.add(*code)
        unbound, self._unbound = self._unbound, outer_unbound
        if unbound and outer_unbound is None:
            raise unbound[0]
        if outer_unbound is not None:
            outer_unbound += unbound

    def _enter_loop(self, label: Label, carried: Iterable[Slot], seen: Sequence[Slots]) -> set[Expression]:
        """Gives each carried slot a value that is made of the loop's own variables, and returns those."""
        variables: set[Expression] = set()

        def declare(values: list[Expression | None], name: str) -> Expression:
            given = list(filter(None, values))
            variable = (self._declare if values[0] else self._declare_unset)(label.start, name, given[0])
            variables.add(variable)
            self.parts.integers.note_sources(variable, given, is_complete=False)
            return variable

        merger = Merger(self.parts, seen, declare, label.serial, is_forced=True)
        for slot in carried:
            values = [read_slot(slots, *slot) for slots in seen]
            if any(is_array(value) and value is not values[0] for value in values):
                self.slots[slot] = Unusable(f"'{_name_of(slot)}' cannot hand a long list or an array to the next turn.")
            else:
                self.slots[slot] = merger.variable(values, _name_of(slot))
        return variables

    def _leave_loop(self, label: Label, head: Slots, changed: Iterable[Slot], variables: set[Expression]) -> bool:
        """Has each path assign the loop's variables. False if those cannot hold all that the paths bring."""
        copies: list[list[tuple[Expression, Expression]]] = [[] for _ in label.edges]
        fits = True

        def assign(values: list[Expression | None], name: str) -> Expression:
            nonlocal fits
            target, *brought = values
            if target is None:  # it has no value when the loop starts
                target = self._declare_unset(label.start, name, next(filter(None, brought)))
            else:
                fits &= target in variables
                variables.discard(target)
                holds_ints = self.parts.aliases.holds_ints
                fits &= not (is_matrix(target) and holds_ints(target)) or all(map(holds_ints, filter(None, brought)))
            for pending, value in zip(copies, brought, strict=True):
                pending.extend([(target, value)] if value and value != target else [])
            self.parts.integers.note_sources(target, list(filter(None, brought)), is_complete=False)
            return target

        states = [head, *(edge.slots for edge in label.edges)]
        merger = Merger(self.parts, states, assign, label.serial)
        self.slots, self.is_reachable = dict(head), label.is_left and bool(label.edges)
        # A list that the loop has made its own is assigned item by item, even where its name is not.
        own = [slot for slot, value in head.items() if value is not read_slot(label.start.slots, *slot)]
        for slot in dict.fromkeys((*changed, *own)):
            first, *_ = values = [read_slot(slots, *slot) for slots in states]
            self.slots[slot] = merged = merger.variable(values, _name_of(slot))
            is_alike = all(isinstance(merged, kind) == isinstance(first, kind) for kind in (Unusable, MaybeNone))
            fits &= first is UNBOUND or is_alike
        for edge, pending in zip(label.edges, copies, strict=True):
            self._copy_at_once(edge, pending)
        return fits

    def _copy_at_once(self, edge: _Edge, copies: Sequence[tuple[Expression, Expression]]) -> None:
        """As in `a, b = b, a`, no value sees another's assignment."""
        targets, assignments = {target for target, _ in copies}, []
        for target, value in copies:
            value = self.parts.arithmetic.as_step(target, value)
            is_affected = any(Load(variable) in targets - {target} for variable in walk.loaded(value))
            assignments.append(Assign(target, self._declare(edge, "next", value) if is_affected else value))
        edge.gap.extend(assignments)

    def finished(self) -> Block:
        """All the code, with its gaps filled, and without the many variables that nothing reads."""

        def filled(block: Block) -> Block:
            groups = (self._gaps[each] if each in self._gaps else [walk.map_blocks(each, filled)] for each in block)
            return tuple(statement for group in groups for statement in group)

        code = filled(tuple(self.code.statements))
        return sliced(code, filter(_has_effect, walk.statements(code)))


def _name_of(slot: Slot) -> str:
    return "result" if slot[1] == "return" else slot[1] if isinstance(slot[1], str) else "item"


def _has_effect(statement: Statement) -> bool:
    """A loop counts, so that one which never ends is reported."""
    if isinstance(statement, Assign):
        return walk.assigned(statement)[0].storage is not Storage.LOCAL
    return isinstance(statement, nodes.Loop | nodes.Discard | nodes.Mark) or (
        isinstance(statement, nodes.Call) and not statement.result
    )
