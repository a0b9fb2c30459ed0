"""How the values of one vertex lie side by side in a buffer, in 32-bit words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gsnb.schedule.types import Type, scalar_count

Interpolation: TypeAlias = Literal["smooth", "flat", "noperspective"]


@dataclass(frozen=True, slots=True)
class Varying:
    """How an input or output meets its neighbouring stage."""

    # Equal keys link: the name, "Block.member", an HLSL semantic ("TEXCOORD0"), or the name that the producing
    # stage writes for a legacy built-in (`gl_FrontColorIn` and a fragment's `gl_Color` have "gl_FrontColor").
    key: str
    # For a value that the pipeline makes or consumes, its GLSL name in any language: "gl_Position", "gl_Layer"...
    system: str | None = None
    location: int | None = None
    interpolation: Interpolation = "smooth"
    stream: int = 0
    component: int = 0  # the first of the location's four that it takes


def element_width(words: int) -> int:
    """The widest vector that a run of words divides into."""
    return next(width for width in (4, 2, 1) if words % width == 0)


@dataclass(frozen=True, slots=True)
class Field:
    """One value. Its scalars follow each other with no gaps, and a bool is a word that holds 0 or 1."""

    name: str
    type: Type
    offset: int
    varying: Varying | None = None

    @property
    def words(self) -> int:
        return scalar_count(self.type)


@dataclass(frozen=True, slots=True)
class VertexLayout:
    fields: tuple[Field, ...]
    stride: int

    @classmethod
    def pack(cls, values: Iterable[tuple[str, Type, Varying | None]]) -> VertexLayout:
        fields, words = [], 0
        for name, value_type, varying in values:
            fields.append(Field(name, value_type, words, varying))
            words += scalar_count(value_type)
        # Wide loads and stores cost little more than narrow ones, so a third more memory is worth spending on them.
        strides = (-(-words // width) * width for width in (4, 2, 1))
        return cls(tuple(fields), max(1, next(stride for stride in strides if 3 * stride <= 4 * words)))

    @property
    def width(self) -> int:
        """The words in one element of the buffer, as a kernel sees it."""
        return element_width(self.stride)

    def find(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)

    def find_system(self, system: str) -> Field | None:
        return next((field for field in self.fields if field.varying and field.varying.system == system), None)
