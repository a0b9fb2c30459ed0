"""An upper bound on work, by which a host cuts a long pass into slices."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cost:
    """The most work that one item takes, in additions of one number, of which two CPU cores do 10¹⁰ a second."""

    once: int  # outside all loops
    turn: int  # one turn of the costliest loop, without the loops inside it
    turns: int = 0  # of all loops, besides those that burn fuel
    is_guarded: bool = False  # whether any loop burns fuel

    def total(self, fuel: int = 0) -> int:
        return max(self.once + self.turn * (self.turns + fuel), 1)
