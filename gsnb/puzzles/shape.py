"""All that a program emits for some data, with where each vertex came from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from gsnb.geometry.arrays import columns
from gsnb.geometry.primitives import Primitives
from gsnb.notebook.diagrams.diagram import ball_around
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.picture.diagnosis import EMIT_AND_END
from gsnb.program import Program
from gsnb.puzzles.covering import Numbers
from gsnb.runtime.expansion.trace import Trace

# Comparing two shapes that are cut differently takes time with the product of their sizes.
MOST_PRIMITIVES = 2000


@dataclass(frozen=True, eq=False)
class Shape:
    """`points`, `sources`, `emits` and each of `outputs` have a row for each emit, in order."""

    program: Program
    data: Primitives
    uniforms: Mapping[str, Any]
    traces: tuple[Trace, ...]
    points: Floats  # x, y, z and w
    outputs: dict[str, Floats]  # all but the position
    sources: Numbers  # the input primitive
    emits: Numbers  # counted within that
    primitives: Numbers  # the points of each

    @classmethod
    def of(cls, program: Program, data: Primitives, uniforms: Mapping[str, Any]) -> Shape:
        traces = tuple(program.trace(data, uniforms, number) for number in range(len(data)))
        counts, layout = [len(trace) for trace in traces], traces[0].layout
        outputs = {field.name: _rows(traces, field.name, field.words) for field in layout.fields}
        position = layout.find_system("gl_Position")
        points = columns(outputs.pop(position.name) if position else np.zeros((sum(counts), 4)), (0, 0, 0, 1))
        starts, sources = np.cumsum([0, *counts[:-1]]), np.repeat(np.arange(len(traces)), counts)
        emits = np.arange(len(points)) - starts[sources]
        primitives = np.concatenate([trace.primitives + start for trace, start in zip(traces, starts, strict=True)])
        return cls(program, data, uniforms, traces, points.astype(float), outputs, sources, emits, primitives)

    def keeping(self, outputs: Iterable[str]) -> Shape:
        return replace(self, outputs={name: self.outputs[name] for name in outputs})

    @property
    def topology(self) -> str:
        return self.traces[0].topology

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.points[self.primitives]).all())

    @property
    def calls(self) -> tuple[str, str]:
        """Those that emit and that end a strip, in the program's language."""
        shader = self.program.interface.source("geometry")
        return EMIT_AND_END[shader.language if shader else "glsl"]

    @property
    def dropped(self) -> Numbers:
        return np.flatnonzero(np.concatenate([trace.dropped for trace in self.traces]))

    @property
    def stranded(self) -> Numbers:
        return np.flatnonzero(np.concatenate([trace.stranded for trace in self.traces]))

    @property
    def inputs(self) -> Floats:
        """The corners of each input primitive. Data without positions has none."""
        if self.data.find("positions") is None:
            return np.zeros((0, 1, 3))
        return self.data.positions[self.data.assemble(self.data.primitive.removesuffix("_adjacency"))].astype(float)

    @cached_property
    def ball(self) -> tuple[Floats, float]:
        """The centre and the radius of the input and the output together."""
        return ball_around(self.inputs, self.points[self.primitives][..., :3])

    def output_like(self, name: str, goal: Shape) -> str | None:
        """The output that stands for the goal's of this name: `COLOR0` for `color`, say."""
        layout, wanted = self.traces[0].layout, goal.traces[0].layout.find(name)
        assert wanted
        field = layout.named(name) or layout.feeding([name, *([wanted.varying.key] if wanted.varying else [])])
        return field.name if field and field.name in self.outputs else None

    def corner_values(self, name: str, primitives: Numbers) -> Floats:
        """An output at each corner of these primitives, as it is drawn: a flat one has one vertex's value at all."""
        field = self.traces[0].layout.find(name)
        if field and field.is_flat:
            provoking = np.min if self.program.interface.needs_first_provoking else np.max
            primitives = np.broadcast_to(provoking(primitives, axis=1, keepdims=True), primitives.shape)
        return self.outputs[name][primitives]

    def place_of(self, point: int) -> str:
        """An emit inside a helper has the line of the outermost call, since the helper's is the same for all."""
        emit, source = self.emits[point], self.sources[point]
        calls = (step.frames[0].span for step in self.traces[source].steps if step.emits > emit)
        span = next(calls, self.traces[source].spans[emit])
        return f"emit {emit} of input primitive {source}" + (f" (line {span.line})" if span else "")


def _rows(traces: Iterable[Trace], name: str, width: int) -> Floats:
    """An output's numbers, with a row for each emit."""
    values = np.concatenate([trace.outputs[name] for trace in traces])
    return (structured_to_unstructured(values) if values.dtype.names else values).astype(float).reshape(-1, width)
