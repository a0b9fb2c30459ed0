"""Generators, `zip` and their kin are lists in a shader. Where Python would read one late or twice, it is refused."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gsnb.compiler.front.python.merging import Slot, Slots, read_slot
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.syntax import assigned_names, own_nodes
from gsnb.compiler.front.python.values import (
    UNBOUND,
    Frame,
    Holder,
    Instance,
    Run,
    Value,
    is_list,
    is_numeric,
    is_scalar,
    next_serial,
)
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_MAKE_A_LIST = "Make it a list first, with [...] or list(...)."
READ_LATE = (enumerate, zip, reversed)  # they read each item only when it is asked for
_OF_INDICES = (ast.Constant, ast.Slice, ast.Tuple, ast.UnaryOp, ast.BinOp)


class _Iterator(NamedTuple):
    value: Value
    reads: Holder  # whether each variable that holds it has been read
    inputs: Slots  # what its items were worked out from
    has_effects: bool


class Iterators(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self._iterators: dict[int, _Iterator] = {}  # by the ids of their values

    def mark(self) -> tuple[int, Slots]:
        """The state before an iterator's items are worked out."""
        return next_serial(), dict(self.parts.paths.slots)

    def made(self, value: Value, mark: tuple[int, Slots], node: ast.expr, *, is_copy: bool = True) -> Value:
        """`is_copy` says that its items are worked out from the variables that `node` names, as those are now."""
        paths, (serial, before) = self.parts.paths, mark
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        frames = ((self.parts.expressions.owner(name), name) for name in names)
        slots: list[Slot] = [(frame, name) for frame, name in frames if frame and is_copy]
        held = [paths.read(*slot) for slot in slots]
        slots += ((each, key) for each in held if isinstance(each, Instance) for key in each.items)
        has_effects = any(
            isinstance(slot[0], Frame | Instance) and slot[0].serial < serial and now is not read_slot(before, *slot)
            for slot, now in paths.slots.items()
        )
        inputs = {slot: paths.read(*slot) for slot in slots}
        if value == ():  # Python has only one empty tuple, so it cannot be known by its id
            value = Run(0, value.__getitem__, unrolls=True)
        self._iterators[id(value)] = _Iterator(value, Holder({}), inputs, has_effects)
        return value

    def read_afresh(self, loop: ast.For) -> Callable[[int | Expression], Value] | None:
        """Gives each item by working the sequence out again, for a loop that assigns items of a vector that it reads.

        None unless that gives what numpy's view of the vector would.
        """
        parts = self.parts
        targets = (each for each in own_nodes(*loop.body) if isinstance(each, ast.Subscript | ast.Attribute))
        if not any(isinstance(each.ctx, ast.Store) for each in targets):
            return None
        shared = (each.names for each in ast.walk(parts.stack[-1].definition.node) if isinstance(each, ast.Nonlocal))
        rebound = assigned_names(*loop.body, loop.target).union(*shared)

        def is_steady(node: ast.expr, is_argument: bool = False) -> bool:
            match node:
                case ast.Call(ast.Name() as function, arguments, keywords):
                    if not any(parts.expressions.value(function) is each for each in READ_LATE):
                        return False
                    return all(is_steady(each, True) for each in (*arguments, *(each.value for each in keywords)))
                case ast.Subscript(base, key):
                    names = (each for each in ast.walk(key) if isinstance(each, ast.expr))
                    return is_steady(base) and all(isinstance(each, _OF_INDICES) or is_number(each) for each in names)
                case ast.Attribute(base, "T"):
                    return is_steady(base)
                case ast.Name(name) if name not in rebound and not self.is_iterator(value := peek(name)):
                    is_whole = is_argument and (isinstance(value, tuple) or is_list(value))
                    return is_whole or is_numeric(value)
            return isinstance(node, ast.Constant)

        def peek(name: str) -> Value:
            frame = parts.expressions.owner(name)
            return parts.paths.read(frame, name) if frame else parts.stack[-1].definition.outer.get(name)

        def is_number(node: ast.expr) -> bool:
            return isinstance(node, ast.Name) and node.id not in rebound and is_scalar(peek(node.id))

        if not is_steady(loop.iter):
            return None
        return lambda at: parts.sequences.run(parts.expressions.value(loop.iter)).item(at)

    def is_iterator(self, value: Value) -> bool:
        return id(value) in self._iterators

    def check_lazy_use(self, value: Value, assigned: Sequence[Slot] = ()) -> None:
        """For a reader that may stop early or wait, and that assigns these slots between the items."""
        inner = self.parts.aliases.identities(value) if isinstance(value, Run) else [id(value)]
        for found in filter(None, map(self._iterators.get, inner)):
            self._check_inputs(found, assigned)

    def _check_inputs(self, found: _Iterator, assigned: Sequence[Slot]) -> None:
        if found.has_effects:
            raise ShaderError(f"making these items changes other variables, which cannot wait here. {_MAKE_A_LIST}")
        for slot, old in found.inputs.items():
            if old is not UNBOUND and (slot in assigned or self.parts.paths.read(*slot) is not old):
                subject = f"'{slot[1]}'" if isinstance(slot[0], Frame) else "an item"
                raise ShaderError(f"{subject} changes before this generator has been read. {_MAKE_A_LIST}")

    def note_read(self, value: Value, frame: Frame, name: str) -> None:
        if found := self._iterators.get(id(value)):
            found.reads.items.setdefault((frame, name), False)
            if self.parts.paths.read(found.reads, (frame, name)) is not False:
                raise ShaderError(f"'{name}' is an iterator, which an earlier use has emptied. {_MAKE_A_LIST}")
            self.check_lazy_use(value)
            self.parts.paths.write(found.reads, (frame, name), True)
