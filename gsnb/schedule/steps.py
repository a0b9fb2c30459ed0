"""What a host does to expand one part of an output: the buffers that it allocates, and the steps that fill them.

An *item* is one input primitive of one instance. The host gives these numbers, and the rest follow by formula:

    items, first_item              how many items to run, and the first of them
    primitives                     in one instance of the data
    first_primitive                the gl_PrimitiveIDIn of the data's first primitive
    first_instance
    instance_start                 with tessellation: the primitives that all instances before the first have made

It also gives the three input tables, and the bind group "uniforms". Every dispatch reads the uniform buffer "job",
which holds the numbers that `Schedule.job` names.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from gsnb.errors import Span
from gsnb.schedule.formulas import Formula
from gsnb.schedule.interface import Cost, Interface
from gsnb.schedule.modules import Module
from gsnb.schedule.pattern import Pattern
from gsnb.schedule.stages import GeometryLayout
from gsnb.schedule.tables import InputFormat
from gsnb.schedule.vertex_layout import VertexLayout

# The job's `fuel` unless the host lowers it. The watchdog's own limit holds as well.
ALL_FUEL = 2**31 - 1
# The loop turns that an item is taken to need, where only the data can tell.
USUAL_FUEL = 256


@dataclass(frozen=True, slots=True)
class WorkShape:
    """How work is shared out among threads. Software devices and GPUs want opposite things."""

    workgroup_size: int
    items_per_thread: int  # at most
    busy_threads: int  # enough to fill the device. Only beyond that does a thread take several items
    # The rows of one item are shared out among threads if it has more than this, or if threads are short.
    rows_per_thread: int
    # The totals of this many threads are scanned side by side, with barriers, before those blocks are scanned.
    block_threads: int
    # Stores the indices of triangles four at a time, for a device on which stores cost by their number.
    packs_indices: bool
    # Stores two words of the output as one u64, which WebGPU lacks. On lavapipe a store costs by its components.
    pairs_words: bool = False
    # Shuffles a data plan's workgroups, for a device that gives each of its cores one run of them.
    deals_workgroups: bool = False
    # Pins floats only against the first of lavapipe's two compilers. See compiler/back/pins.py.
    light_pins: bool = False
    lanes: int = 8  # the threads that a software device runs in one SIMD register


@dataclass(frozen=True, slots=True)
class Request:
    """What a schedule is made for, besides the program."""

    format: InputFormat
    shape: WorkShape
    primitive: str  # the kind that is taken from the data
    draw_mode: str  # the data's, as in "triangle_strip"
    instanced: bool = False
    provoking: str = "last"  # "first" keeps the oldest vertex of a strip's triangle in front, as Direct3D does
    keep: tuple[str, ...] | None = None  # the only outputs to store, all of stream 0
    vertex_pass: bool = False  # runs the vertex stage once for each vertex, in place of once for each corner
    splits_invocations: bool = False  # makes each invocation an item of its own
    traces: bool = False  # journals one item, in place of expanding all
    patch_size: int | None = None  # of the data, for a program that tessellates
    # Textures that are never sampled, and that kernels are to read as storage textures: each binding, with its format.
    storage_textures: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Buffer:
    """Its size is the number that has its name and "_bytes"."""

    kind: str  # "storage", "vertices", "indices", "arguments", or a table with its words in a texel, as in "table4"
    filled_by: str  # a pass


@dataclass(frozen=True, slots=True)
class DispatchStep:
    """`groups` names the resource at each binding. One that runs the user's code has a `cost`, and can be sliced."""

    pass_name: str
    module: str
    groups: tuple[tuple[str, ...], ...]
    threads: str  # the name of their number
    workgroup_size: int
    stale_with: tuple[str, ...] = ()  # the uniforms that its results depend on
    cost: Cost | None = None
    runs_per_thread: Formula = ("*", "items_per_thread", "rows_per_thread")  # each of which may have that cost


@dataclass(frozen=True, slots=True)
class CopyStep:
    """From a buffer into a table."""

    pass_name: str
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class ReadStep:
    """Gives names to the first words of a buffer."""

    pass_name: str
    buffer: str
    numbers: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class JournalStep:
    """Reads the emits of one item: see `pattern.Journal`.

    In the pass "pattern", the host then finds the pattern, and gives the numbers and resources that `Pattern` does.
    """

    pass_name: str
    buffer: str
    row_words: int
    sites: tuple[Span | None, ...]  # where each emit of the code stands in the source
    layout: VertexLayout | None = None  # of a row's values, in a trace
    recipes: int = 0  # of a table plan
    recipe_words: int = 0  # in a row of its table


Step: TypeAlias = DispatchStep | CopyStep | ReadStep | JournalStep


@dataclass(frozen=True, eq=False)
class Section:
    """The steps of one vertex stream, of the vertex stage's own pass, or of a trace.

    A stream ends with the buffers "vertices" and "indices", and the numbers `vertex_count` and `primitive_count`.

    Where those are counted, a host can still draw without waiting for them. It gives `vertex_room` and
    `primitive_room`, which then stand for the counts, and draws indirectly. If the output does not fit, nothing is
    drawn and `overflows` reads 1.
    """

    geometry: GeometryLayout
    layout: VertexLayout
    provoking: str  # "first" or "last": the corner that gives a triangle of a strip its flat values
    numbers: Mapping[str, Formula]
    buffers: Mapping[str, Buffer]
    steps: tuple[Step, ...]
    pattern: Pattern | None = None  # where it is known without running anything
    items_per_primitive: int = 1
    draw_arguments: tuple[str, int] | None = None  # for drawIndexedIndirect: a buffer, and an offset in bytes
    patch_record: VertexLayout | None = None  # of a section that tessellates: see tables.py

    @property
    def is_counted(self) -> bool:
        return self.draw_arguments is not None

    @cached_property
    def first_dispatches(self) -> Mapping[str, DispatchStep]:
        """By pass."""
        return {step.pass_name: step for step in reversed(self.steps) if isinstance(step, DispatchStep)}


@dataclass(frozen=True, slots=True, eq=False)
class Schedule:
    interface: Interface
    request: Request
    modules: Mapping[str, Module]
    job: tuple[str, ...]  # the number in each word of the job buffer
    vertex_pass: Section | None  # its items are the data's vertices
    streams: Mapping[str, Section]  # by the stream's number
    # Where a geometry stage follows tessellation: the section whose output the streams take as their one instance.
    tessellation: Section | None = None
