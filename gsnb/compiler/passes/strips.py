"""Finds whether every strip that a shader can finish has the same length, whatever its data.

If so, the indices are one pattern over and over, and the write pass need not store them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from gsnb.compiler.ir.nodes import Block, Break, Continue, Emit, EndStrip, If, Loop, Once
from gsnb.compiler.ir.walk import statements
from gsnb.compiler.passes.shape import output_events
from gsnb.schedule.stages import GeometryLayout

# Lengths from here on are not told apart.
_LONG = 256
Lengths: TypeAlias = frozenset[int]


def strip_length(block: Block, layout: GeometryLayout) -> int | None:
    """The one length of all strips that make a primitive. In a list, each primitive counts as a strip."""
    if layout.is_list or layout.max_vertices <= layout.corners:
        return layout.corners
    follower = _StripFollower()
    follower.run(block, frozenset({0}), _Jumps())
    lengths = follower.finished - {0}
    whole = {length for length in lengths if length >= layout.corners} or {layout.corners}
    length = max(whole)
    if len(whole) > 1 or length >= _LONG:
        return None
    # max_vertices may cut a strip short, which is harmless only if too little is left of it to make a primitive.
    cut_leaves_nothing = lengths == {length} and layout.max_vertices % length < layout.corners
    is_safe = length == layout.corners or cut_leaves_nothing or most_emits(block) <= layout.max_vertices
    return length if is_safe else None


def most_emits(block: Block) -> float:
    """Infinite, if a loop emits."""
    total = 0.0
    for statement in block:
        match statement:
            case Emit():
                total += 1
            case If():
                total += max(most_emits(statement.accept), most_emits(statement.reject))
            case Once():
                total += most_emits(statement.body)
            case Loop() if most_emits(statement.body + statement.step):
                return float("inf")
    return total


def has_looped_strips(block: Block) -> bool:
    """Whether some loop emits, and leaves its strip to be ended after it."""
    loops = (statement for statement in statements(block) if isinstance(statement, Loop))
    return any({*map(type, output_events((loop,)))} == {Emit} for loop in loops)


@dataclass(slots=True)
class _Jumps:
    """The lengths that the open strip can have at the jumps out of a block."""

    breaks: set[int] = field(default_factory=set)
    continues: set[int] = field(default_factory=set)


class _StripFollower:
    def __init__(self) -> None:
        self.finished: set[int] = set()

    def run(self, block: Block, lengths: Lengths, jumps: _Jumps) -> Lengths:
        """The lengths that the open strip can have after the block, from those that it can have before."""
        for statement in block:
            match statement:
                case Emit():
                    lengths = frozenset(min(length + 1, _LONG) for length in lengths)
                case EndStrip():
                    self.finished |= lengths
                    lengths = frozenset({0} if lengths else ())
                case If():
                    lengths = self.run(statement.accept, lengths, jumps) | self.run(statement.reject, lengths, jumps)
                case Once():
                    inner = _Jumps(continues=jumps.continues)
                    lengths = self.run(statement.body, lengths, inner) | inner.breaks
                case Loop():
                    lengths = self._loop(statement, lengths)
                case Break() | Continue():
                    (jumps.breaks if isinstance(statement, Break) else jumps.continues).update(lengths)
                    return frozenset()
        return lengths

    def _loop(self, loop: Loop, lengths: Lengths) -> Lengths:
        jumps = _Jumps()
        after = self.run(loop.step, self.run(loop.body, lengths, jumps) | jumps.continues, jumps)
        if after <= lengths:
            return frozenset(jumps.breaks)
        # The strip stays open from turn to turn, so it can have any length.
        self.finished.add(_LONG)
        return frozenset({_LONG})
