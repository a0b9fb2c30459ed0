"""A graph of passes for the player: stored data, views that give a node other indices, and programs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gsnb.errors import DataError, LimitError
from gsnb.geometry.arrays import finite_rows
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.geometry.welding import weld_steps
from gsnb.graph.node import PassNode
from gsnb.graph.repeats import ITERATIONS
from gsnb.program import Program
from gsnb.runtime.expansion.inputs import Inputs, upload_inputs
from gsnb.runtime.output import Output
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.tables import index_layout
from gsnb.schedule.vertex_layout import Field
from gsnb.web.portable import portable_schedule
from gsnb.web.store import Store
from gsnb.web.terms import Term
from gsnb.web.uniforms import UniformWriter


class NodeWriter:
    """Lists each node after those that it reads. `PassNode.place` must have given the nodes their transforms."""

    def __init__(self, store: Store, uniforms: UniformWriter) -> None:
        self.nodes: list[dict[str, Any]] = []
        self._store, self._uniforms = store, uniforms
        self._numbers: dict[Hashable, int] = {}

    def number(self, node: PassNode) -> int:
        """The node's index in `nodes`. On first use it is added, after all that it reads."""
        # A node that is in no scene itself takes the transform of each node that it feeds, and may have several.
        key = node, *(link.model.tobytes() for link in node.chain if link.roles)
        if key not in self._numbers:
            self._numbers[key] = self._view_node(node) if node.view else self._program(node)
        return self._numbers[key]

    def step_of(self, node: PassNode) -> str:
        """The name of the number that is a node's time step."""
        return str(self.nodes[self.number(node)].get("step", "time"))

    def edges(self, source: int, output: Output) -> int:
        return self._add(**self._view("edges", source, output.corners, 2)) if output.topology == "triangles" else source

    def points(self, source: int, output: Output) -> int:
        return self._add(**self._view("points", source, output.corners, 1))

    def _view_node(self, node: PassNode) -> int:
        assert isinstance(node.source, PassNode)
        source, output = self.number(node.source), node.source.output
        if node.view == "points":
            return self.points(source, output)
        return self.edges(source, output) if node.view == "edges" else source

    def _program(self, node: PassNode) -> int:
        run, output = node.inputs(), node.output
        program, upstream = run.program, node.source
        if isinstance(upstream, PassNode) and node.reads_unrefined:
            upstream = upstream.unrefined()
        if isinstance(upstream, PassNode) and (_is_direct(program, run.data, upstream) or self._can_change(upstream)):
            source, inputs = self._live_input(program, run.data, upstream)
        else:
            inputs = _uploaded(program, run.data)
            source = self._data(inputs)
        step = f"step{len(self.nodes)}"
        if node.sorts_far_to_near:
            name = next(name for name, role in node.roles.items() if role == "model_view")
            positions, stride = _position_field(program, run.data, inputs), inputs.format.vertices.stride
            depth = self._uniforms.terms(node, step)[name][2, :3]
            source = self._add(**self._view("far_to_near", source, 1, 1, stride, positions, depth))
            inputs = replace(inputs, format=replace(inputs.format, indices=index_layout(1)))
        uniforms = self._uniforms.describe(node, program, run.values, step)

        def schedule(given: Inputs, instances: int) -> dict[str, Any]:
            kind = given.format, given.primitive, given.draw_mode, given.corners
            return portable_schedule(program, *kind, instanced=instances > 1, uniforms=uniforms.layout)

        feedback = None
        if node.feedback:
            if output.topology != inputs.primitive and not program.tessellation:
                raise DataError(
                    f"A browser cannot feed {output.topology} back to a shader that takes {inputs.primitive}."
                )
            fed_back = node.last.fed_back
            start = None if fed_back is None else self._data(_uploaded(program, fed_back.centered()))
            feedback = {"schedule": schedule(_uploaded(program, output.centered()), 1), "start": start}
        repeats = None
        if node.counter is not None:
            view, again = self._as_input(program, output.centered(), source)
            count = self._uniforms.terms(node, step).get(ITERATIONS, [node.iterations])[0]
            repeats = {"count": self._uniforms.writer.formula(count), "schedule": schedule(again, 1), "view": view}
        return self._add(
            kind="program",
            source=source,
            schedule=schedule(inputs, node.instances),
            instances=node.instances,
            room=[count + count // 8 + 64 for count in (output.vertex_count, len(output))],
            uniforms=uniforms.description,
            step=step,
            reads=sorted(program.expansion_reads),
            follows_time=node.feedback or "time_step" in node.roles.values(),
            last_step=node.last.step,
            feedback=feedback,
            repeats=repeats,
        )

    def _can_change(self, node: PassNode) -> bool:
        """Whether a control, the camera, the time or feedback changes the output. If not, it is stored as data."""
        terms = (value for link in node.chain for value in self._uniforms.terms(link, "").values())
        return any(link.feedback for link in node.chain) or any(
            isinstance(number, Term) for value in terms for number in np.asarray(value, object).flat
        )

    def _live_input(self, program: Program, data: Primitives | Output, upstream: PassNode) -> tuple[int, Inputs]:
        """For a program that reads `upstream` as the browser runs it: the node to read, and its format."""
        output = upstream.output.centered()
        wanted = _taken_from(upstream.topology, program)
        # The player leaves out the same lines with missing ends that an effect does.
        if data is not output and wanted != "lines_adjacency":
            raise DataError(
                "It closes the seams of its input in Python, so a browser cannot follow the controls upstream of it. "
                "Give it `upstream.output`, which keeps the present shape."
            )
        source = self.number(upstream)
        view, inputs = self._as_input(program, output, source)
        return source if view is None else self._add(**view), inputs

    def _as_input(self, program: Program, output: Output, source: int) -> tuple[dict[str, Any] | None, Inputs]:
        """How the program reads an output in the browser: the view that finds its neighbours, if it takes those."""
        wanted = _taken_from(output.topology, program)
        inputs = upload_inputs(program.interface, output, output.topology, "last")
        if wanted == output.topology:
            return None, inputs
        positions, indices = output.positions, index_layout(INPUT_VERTICES[wanted])
        finite = positions[finite_rows(positions)]
        steps = weld_steps(finite) if len(finite) else (0, 0, 0)
        view = self._view(
            wanted, source, output.corners, indices.stride, output.layout.stride, output.position_field, steps
        )
        return view, replace(inputs, format=replace(inputs.format, indices=indices), primitive=wanted)

    def _view(
        self,
        kind: str,
        source: int,
        corners: int,
        index_stride: int,
        stride: int = 0,
        positions: Field | None = None,
        axis: Sequence[Any] = (),
    ) -> dict[str, Any]:
        """A node that gives `source` other indices. `axis` is the direction to sort along, or the welding steps."""
        return {
            "kind": kind,
            "source": source,
            "corners": corners,
            "index_stride": index_stride,
            "stride": stride,
            "position": (positions.offset, positions.words) if positions else (0, 0),
            "axis": list(map(self._uniforms.writer.formula, axis)),
        }

    def _data(self, inputs: Inputs) -> int:
        if len(inputs.chunks) > 1:
            raise LimitError("Its input is too large for a browser: it does not fit one buffer.")
        stored: dict[str, Any] = dict.fromkeys(("vertices", "instances", "indices"))
        for chunk in inputs.chunks:
            self._store.check_room(4 * chunk.vertices * inputs.format.vertices.stride)
            tables = (table.read() for table in chunk.tables)
            stored = {
                name: self._store.add(words) if words.size else None for name, words in zip(stored, tables, strict=True)
            }
        vertices = sum(chunk.vertices for chunk in inputs.chunks)
        return self._add(kind="data", vertex_count=vertices, primitive_count=inputs.primitives, **stored)

    def _add(self, **node: Any) -> int:
        """Equal data and equal views are listed once. A program has state of its own."""
        if node["kind"] != "program" and node in self.nodes:
            return self.nodes.index(node)
        self.nodes.append(node)
        return len(self.nodes) - 1


def _is_direct(program: Program, data: Primitives | Output, upstream: PassNode) -> bool:
    """Whether the program reads the node's output just as it lies on the GPU."""
    return data is upstream.output.centered() and _taken_from(upstream.topology, program) == upstream.topology


def _taken_from(topology: str, program: Program) -> str:
    """The kind of primitive that the program takes. One that tessellates takes any kind as its patches."""
    return program.layout.input if program.layout and not program.tessellation else topology


def _uploaded(program: Program, data: Primitives | Output) -> Inputs:
    given, primitive = program.expansion.resolve(data)
    return upload_inputs(program.interface, given, primitive, program.interface.provoking)


def _position_field(program: Program, data: Primitives | Output, inputs: Inputs) -> Field | None:
    if isinstance(data, Output):
        return data.position_field
    attribute = match_attribute(["positions"], data.attributes)
    return inputs.format.vertices.find(next(name for name, read in program.match(data).items() if read == attribute))
