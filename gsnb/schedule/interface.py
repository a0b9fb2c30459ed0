"""What a program takes and gives, whatever its data: its inputs, outputs and uniforms, and where each uniform lies."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gsnb.errors import Span
from gsnb.schedule.modules import GroupLayout
from gsnb.schedule.samplers import Sampling
from gsnb.schedule.slots import slot_count_of
from gsnb.schedule.stages import Conventions, GeometryLayout, Language, Stage, TessellationLayout
from gsnb.schedule.type_printers import TYPE_PRINTERS, TypePrinter
from gsnb.schedule.types import Sampler, Scalar, Type, Value, Vector
from gsnb.schedule.vertex_layout import Varying


@dataclass(frozen=True, slots=True)
class StageText:
    stage: Stage
    language: Language
    text: str
    entry: Span | None  # where its entry function stands


@dataclass(frozen=True, slots=True, repr=False)
class Port:
    """An input or an output of a program. `role` is what its name says that it holds, if anything."""

    name: str
    type: Type
    role: str | None
    varying: Varying
    type_name: str = field(default="", compare=False)  # as its stage's language spells it

    def __repr__(self) -> str:
        return f"<{self.type_name or self.type} {self.name}>"


@dataclass(frozen=True, slots=True)
class Attribute:
    """An input that the program reads from the data."""

    name: str
    type: Type
    names: tuple[str, ...]  # under which the data may have it
    span: Span | None
    is_bound: bool  # whether `bind` gave its name
    is_optional: bool
    places_vertices: bool  # whether it takes the positions if no name fits
    default: Value | None = None  # what it reads where the data has nothing for it


@dataclass(frozen=True, slots=True)
class Control:
    """The widget that the source asks for."""

    range: tuple[float, float] | None = None
    step: float | None = None
    log: bool = False
    color: bool = False
    choices: tuple[str, ...] = ()  # the names of the values 0, 1, 2...
    description: str = ""
    components: int | None = None  # of a vector of tessellation levels: the first so many, which the domain uses
    mistake: str = field(default="", compare=False)  # what is wrong with a comment that looks meant as a control


@dataclass(frozen=True, slots=True)
class BufferBinding:
    packing: str  # see buffer_layout.py
    # Where the raw contents hold matrices by rows: for each word of an element, its place in the raw one.
    row_major_order: tuple[int, ...] = ()
    binding: int | None = None  # None if it is never read
    empty_slot: int | None = None  # which the host sets to 1 if the buffer that it binds stands for one of no words


@dataclass(frozen=True)
class Uniform:
    """A uniform, sampler or storage buffer. A matrix's `default` is the mathematical one: a tuple of rows."""

    name: str
    type: Type
    default: Value | None  # None for what holds a texture or a buffer
    role: str | None  # what a scene fills it with
    stages: tuple[Stage, ...]  # those that read it, or read what is derived from it
    control: Control
    aliases: tuple[str, ...] = ()
    has_initializer: bool = False
    slot: int | None = None  # its first: see slots.py
    buffer: BufferBinding | None = None
    is_read_by_level: bool = False  # whether an array that is given for it needs mipmaps
    type_name: str = field(default="", compare=False)  # as its stage's language spells it

    @cached_property
    def extent(self) -> slice:
        """Its bytes among the slots."""
        first = self.slot or 0
        return slice(16 * first, 16 * (first + (0 if self.slot is None else slot_count_of(self.type))))

    def __repr__(self) -> str:
        role = f", filled with {self.role}" if self.role else ""
        return f"<uniform {self.type_name or self.type} {self.name}{role}{'' if self.stages else ', unused'}>"

    def remark(self, value: Any, *, is_set: bool = False) -> str:
        """A line about it for people. `value` is shown if it is short, and if no role fills it instead."""
        if self.role and not is_set:
            shown = f"filled with {self.role}"
        elif isinstance(self.type, Scalar | Vector) and value is not None:
            numbers = (str(n).lower() if self.type.kind != "float" else f"{n:.4g}" for n in np.ravel(value))
            shown = f"= {', '.join(numbers)}"
        else:
            shown = ""
        ends = "[{:g}, {:g}]".format(*self.control.range) if self.control.range else ""
        return " · ".join(filter(None, (shown, ends, "" if self.stages else "unused", self.control.description)))


@dataclass(frozen=True, slots=True)
class TextureBinding:
    """A texture as one sampler reads it. The WebGPU sampler has the binding after the texture's."""

    key: str  # by which the host sets the texture, as in "lights[0].shadow"
    uniform: str  # the whole uniform that it is part of
    type: Sampler
    binding: int
    sampling: Sampling
    settings_slot: int | None  # of a sampler that the shader emulates: see samplers.py
    color: Value | None  # what it holds until it is set
    is_for_fragments: bool = False  # whether no earlier stage reads it
    is_sampled: bool = True  # False if the program only fetches the texels of level 0, or asks for its size


@dataclass(frozen=True, slots=True)
class SlotValue:
    """What some slots hold from the start: an initialiser, or a constant table. Matrices are tuples of columns."""

    slot: int
    type: Type
    value: Value


@dataclass(frozen=True, slots=True)
class Cost:
    """The most work that one item takes, in scalar additions. Two CPU cores do about 10¹⁰ of those a second."""

    once: int  # outside all loops
    turn: int  # one turn of the costliest loop, without the loops inside it
    turns: int = 0  # of all loops, besides those that burn fuel
    is_guarded: bool = False  # whether any loop burns fuel

    def total(self, fuel: int = 0) -> int:
        return max(self.once + self.turn * (self.turns + fuel), 1)


@dataclass(frozen=True, slots=True, eq=False)
class Interface:
    sources: tuple[StageText, ...]  # of the stages that were given, in order
    geometry: GeometryLayout | None  # what goes in and comes out, unless primitives just pass through
    conventions: Conventions
    inputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]
    outputs: tuple[Port, ...]
    drawn_outputs: tuple[str, ...]  # those that a picture can depend on
    # Whether it has flat outputs, and its API's provoking vertex is the first, where OpenGL's is the last.
    needs_first_provoking: bool
    projection: str | None  # a uniform that puts the positions into clip space

    uniforms: Mapping[str, Uniform]
    takes_fixed_function: bool  # whether it accepts gl_ModelViewMatrix and gl_ProjectionMatrix, read or not
    slot_count: int
    slot_values: tuple[SlotValue, ...]
    textures: tuple[TextureBinding, ...]
    layout: GroupLayout  # of bind group 0, which holds all these
    guarded_loops: tuple[Span, ...]  # in the order of the numbers by which the watchdog names them

    # For deciding on a vertex pass: the work of one run of the vertex stage, and the words that it would store.
    vertex_cost: Cost
    vertex_words: int
    settings: Mapping[str, Any] = field(default_factory=dict)  # for drawing, where the source gives any
    tessellation: TessellationLayout | None = None
    writes_color: bool = True  # False for a fragment shader that writes none, as in a depth pass

    @property
    def provoking(self) -> str:
        """For a run that is to be drawn: the corner of a strip's triangle that must give its flat values."""
        return "first" if self.needs_first_provoking else "last"

    def source(self, stage: Stage) -> StageText | None:
        return next((source for source in self.sources if source.stage == stage), None)

    def type_printer(self, *stages: Stage) -> TypePrinter:
        """For the language of the first of these stages that was given, or else for that of the program's first."""
        sources = (*filter(None, map(self.source, stages)), *self.sources)
        return TYPE_PRINTERS[sources[0].language if sources else "glsl"]


def root_name(key: str) -> str:
    """The variable that a key such as "lights[0].color" starts with."""
    return key.partition("[")[0].partition(".")[0]
