"""What a program did with one input primitive, emit by emit and step by step, as the device ran it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import Span
from gsnb.geometry.checks import whole_number
from gsnb.runtime.debugging.recording import Recording, Step
from gsnb.runtime.expansion.interpreter import Workspace
from gsnb.runtime.expansion.launch import Launch
from gsnb.runtime.words import Words, decode_field
from gsnb.schedule.debugging import PATCH_HEADER_WORDS, PatchListing
from gsnb.schedule.pattern import Journal
from gsnb.schedule.stages import INPUT_VERTICES, TessellationLayout
from gsnb.schedule.steps import JournalStep
from gsnb.schedule.vertex_layout import VertexLayout


@dataclass(frozen=True)
class Patch:
    """How one patch was cut up. Only the levels that its domain uses are here, as they were before any rounding."""

    layout: TessellationLayout
    outer: NDArray[np.float32]
    inner: NDArray[np.float32]
    control: dict[str, NDArray[Any]]  # the control stage's other outputs
    control_layout: VertexLayout
    coordinates: NDArray[np.float32]  # the gl_TessCoord of each vertex
    primitives: NDArray[np.intp]  # the vertices of each


@dataclass(frozen=True)
class Trace:
    """Each array but `inputs` and `primitives` has a row for each emit, with up to 256 of those past max_vertices."""

    topology: str
    inputs: dict[str, NDArray[Any]]  # of the stage after the vertex stage; per-vertex ones have a row for each corner
    outputs: dict[str, NDArray[Any]]
    spans: tuple[Span | None, ...]  # where the emit stands in the source
    strips: NDArray[np.intp]  # counted from 0
    invocations: NDArray[np.uint32]
    dropped: NDArray[np.bool_]  # past max_vertices
    stranded: NDArray[np.bool_]  # in a strip that is too short
    primitives: NDArray[np.intp]  # the emits of each output primitive, in winding order
    layout: VertexLayout
    input_layout: VertexLayout
    _record: Callable[[], Recording] = dataclasses.field(repr=False)
    patch: Patch | None = None

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def is_of_vertices(self) -> bool:
        """Whether its rows are the vertices of a patch, since no geometry stage follows."""
        return self.patch is not None and self.primitives is self.patch.primitives

    @cached_property
    def recording(self) -> Recording:
        """Made when it is first asked for, since it takes a compilation of its own."""
        return self._record()

    @property
    def steps(self) -> list[Step]:
        """The state after each simple statement and each condition, in every stage before the fragment."""
        return self.recording.steps

    @property
    def printed(self) -> list[str]:
        """The lines that `printf`, `debugPrintfEXT` or `print` gave."""
        return self.recording.printed


def one_item(launch: Launch, primitive: int, instance: int) -> Workspace:
    chunks = launch.inputs.chunks
    primitive = whole_number(primitive, "primitive", 0, launch.inputs.primitives - 1)
    instance = whole_number(instance, "instance", 0, launch.instances - 1)
    chunk = max(number for number, chunk in enumerate(chunks) if chunk.first_primitive <= primitive)
    return launch.workspace(chunk, first_item=primitive - chunks[chunk].first_primitive, first_instance=instance)


def trace_primitive(launch: Launch, primitive: int, instance: int, record: Callable[[], Recording]) -> Trace:
    """`launch` is of a schedule that traces."""
    workspace, step = one_item(launch, primitive, instance), _journal_steps(launch)[0]
    assert step.layout
    inputs = _decoded(launch.journal(step, workspace).values[0], step.layout)
    return Trace(inputs=inputs, input_layout=step.layout, _record=record, **_emits(launch, [workspace]))


def trace_patch(
    listing: PatchListing, layout: TessellationLayout, words: Words, record: Callable[[], Recording]
) -> Trace:
    """Each vertex that the evaluation stage places counts as an emit."""
    vertices, primitives = map(int, words[:2])
    levels, (outers, inners) = words[2:PATCH_HEADER_WORDS].view(np.float32), layout.levels
    rows = words[listing.vertices_start :][: vertices * listing.vertex_words].reshape(-1, listing.vertex_words)
    joined = words[listing.primitives_start :][: 3 * primitives].reshape(-1, 3).astype(np.intp)
    patch = Patch(
        layout,
        levels[:outers],
        levels[4:][:inners],
        _decoded(words[PATCH_HEADER_WORDS + listing.inputs.stride :], listing.control),
        listing.control,
        rows[:, :3].view(np.float32),
        joined[:, : INPUT_VERTICES[layout.topology]],
    )
    return Trace(
        layout.topology,
        inputs=_decoded(words[PATCH_HEADER_WORDS:], listing.inputs),
        outputs=_decoded(rows[:, 3:], listing.outputs),
        spans=(None,) * vertices,
        strips=np.zeros(vertices, np.intp),
        invocations=np.zeros(vertices, np.uint32),
        dropped=np.zeros(vertices, np.bool_),
        stranded=np.zeros(vertices, np.bool_),
        primitives=patch.primitives,
        layout=listing.outputs,
        input_layout=listing.inputs,
        _record=record,
        patch=patch,
    )


def with_emits(trace: Trace, launch: Launch, primitives: Iterable[int]) -> Trace:
    """A patch's trace, with what a geometry stage emits for the `primitives` that it has been cut into."""
    return dataclasses.replace(trace, **_emits(launch, (one_item(launch, int(each), 0) for each in primitives)))


def _journal_steps(launch: Launch) -> list[JournalStep]:
    """That of the inputs, and that of the emits."""
    return [step for step in launch.section.steps if isinstance(step, JournalStep)]


def _decoded(words: Words, layout: VertexLayout) -> dict[str, NDArray[Any]]:
    return {field.name: decode_field(words, field) for field in layout.fields}


def _emits(launch: Launch, items: Iterable[Workspace]) -> dict[str, Any]:
    """The fields of a Trace that tell of the emits of these items, one after the other."""
    geometry, step = launch.section.geometry, _journal_steps(launch)[1]
    assert step.layout
    rows, strips = [np.zeros((0, step.row_words), np.uint32)], 0
    for workspace in items:
        own = Journal(launch.journal(step, workspace).rows.copy(), 0)
        own.column("strip")[:] += strips
        strips = int(own.column("strip").max(initial=strips)) + 1
        rows.append(own.rows)
    journal = Journal(np.concatenate(rows), 0)
    accepted, primitives = journal.accepted(geometry), journal.primitives(geometry)
    return {
        "topology": geometry.topology,
        "outputs": _decoded(
            journal.values if len(accepted) else np.zeros((0, step.layout.stride), np.uint32), step.layout
        ),
        "spans": tuple(step.sites[site] for site in journal.column("site")),
        "strips": np.unique(journal.column("strip"), return_inverse=True)[1],
        "invocations": journal.column("invocation"),
        "dropped": ~accepted,
        "stranded": accepted & ~np.isin(np.arange(len(accepted)), primitives),
        "primitives": primitives,
        "layout": step.layout,
    }
