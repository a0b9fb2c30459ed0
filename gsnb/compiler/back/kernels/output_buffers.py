"""How a write pass sees the buffers of output vertices and indices, and the text of its stores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gsnb.compiler.back.module import indent
from gsnb.schedule.vertex_layout import element_width

_BINDINGS = {"vertices": 0, "indices": 1}
_LONG_LINE = 90
# The `max` changes nothing. Without it LLVM takes the pair apart again, and lavapipe stores each half by itself.
PAIR_WORDS = """\
fn gsnb_pair(low: u32, high: u32) -> u64 {
    return max(u64(low) | (u64(high) << 32u), u64(high));
}
"""


@dataclass(frozen=True, slots=True)
class OutputBuffer:
    """An array of the widest vectors that `words` divide into. See `WorkShape.pairs_words`."""

    name: Literal["vertices", "indices"]
    words: int  # that are stored together
    may_pair: bool

    @property
    def _is_paired(self) -> bool:
        return self.may_pair and self.words % 2 == 0

    @property
    def width(self) -> int:
        """The words in one element."""
        return 2 * element_width(self.words // 2) if self._is_paired else element_width(self.words)

    @property
    def _element(self) -> str:
        scalar, size = ("u64", self.width // 2) if self._is_paired else ("u32", self.width)
        return scalar if size == 1 else f"vec{size}<{scalar}>"

    def declaration(self, group: int = 3) -> str:
        place = f"@group({group}) @binding({_BINDINGS[self.name]})"
        return f"{place} var<storage, read_write> gsnb_{self.name}: array<{self._element}>;"

    def store(self, run: str, words: Sequence[str], stored: int = 0) -> list[str]:
        """Stores the whole elements among the first `words` of a run, but for those within the `stored` words."""
        width, lines = self.width, []
        elements = self.words // width
        for element in range(stored // width, len(words) // width):
            parts = words[element * width : (element + 1) * width]
            if self._is_paired:
                parts = [f"gsnb_pair({low}, {high})" for low, high in zip(parts[::2], parts[1::2], strict=True)]
            place = run if elements == 1 else f"({run}) * {elements}u + {element}u"
            opening, listed = f"gsnb_{self.name}[{place}] = {self._element}(", ", ".join(parts)
            is_short = len(opening + listed) < _LONG_LINE
            lines += [f"{opening}{listed});"] if is_short else [opening, *indent([listed]), ");"]
        return lines
