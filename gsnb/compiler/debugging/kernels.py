"""The debugger's kernels: to search every primitive for faults, to record the steps of one, and to list a patch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from gsnb.compiler.back.kernels import job
from gsnb.compiler.back.kernels.inputs import ItemFormat, load_inputs
from gsnb.compiler.back.kernels.tessellated import tessellator
from gsnb.compiler.back.module import braced
from gsnb.compiler.back.writer import Writer
from gsnb.compiler.debugging.pipeline import Pipeline, Wgsl
from gsnb.compiler.debugging.recording import Recorder
from gsnb.compiler.debugging.rewriting import as_word, private, test, without_marks, word
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.passes.cost import cost_of
from gsnb.compiler.passes.fuse import stream_outputs
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.debugging import PATCH_HEADER_WORDS, PATCH_PRIMITIVES, Fault, PatchListing, Probes
from gsnb.schedule.interface import Cost
from gsnb.schedule.types import INT, UINT
from gsnb.schedule.vertex_layout import VertexLayout

_STARTS = "@group(3) @binding(1) var<storage> gsnb_starts: array<i32>;"


class DebugKernel:
    """`threads_per_item` threads take each item. The one buffer that they write is `gsnb_results`."""

    declarations = "@group(3) @binding(0) var<storage, read_write> gsnb_results: array<u32>;"
    probes: Probes
    _code: ir.Block

    def __init__(self, linked: Linked, corners: int) -> None:
        self._resources, self._corners = linked.resources, corners
        self._pipeline = Pipeline(linked, corners)
        # Whether it reads, for each item of its batch, the number of the first primitive that its patch is cut into.
        self.needs_starts = bool(linked.tessellation and linked.geometry)

    def module(self, items: ItemFormat, workgroup_size: int, storage_formats: Mapping[int, str]) -> tuple[str, Cost]:
        pipeline, writer = self._pipeline, Writer(self._resources, "compute", storage_formats=storage_formats)
        writer.hooks = partial(_lines_of, writer)
        item = [
            "let gsnb_item = gsnb_job.first_item + gsnb_next;",
            f"{writer.expression(pipeline.pieces)} = i32(gsnb_job.threads_per_item);",
            f"{writer.expression(pipeline.piece)} = i32(gsnb_thread % gsnb_job.threads_per_item);",
            *(
                [f"{writer.expression(pipeline.first_primitive)} = gsnb_starts[gsnb_next];"]
                if self.needs_starts
                else []
            ),
            *load_inputs(writer, pipeline.sources, pipeline.sources, self._corners, items),
            *writer.block(self._code),
        ]
        entry = braced(
            job.entry_point(workgroup_size),
            [
                job.LOAD_JOB,
                "let gsnb_thread = gsnb_job.first_thread + gsnb_id.x;",
                "let gsnb_next = gsnb_thread / gsnb_job.threads_per_item;",
                *writer.enter("i32(gsnb_job.fuel)"),
                *writer.shielded(braced("if gsnb_thread < gsnb_job.end_thread", item), self._code),
                *writer.leave(),
            ],
        )
        parts = [writer.declarations(), job.declarations(2), items.declarations(), self.declarations]
        parts += [_STARTS] if self.needs_starts else []
        geometry = pipeline.stages.get("geometry")
        turns = 2 * self._corners + (geometry.layout.invocations if geometry and geometry.layout else 0)
        if pipeline.tessellation:
            parts += tessellator(pipeline.tessellation), "var<private> gsnb_cut: gsnb_Patch;"
            turns += PATCH_PRIMITIVES // 16
        cost = replace(cost_of(self._code), turns=turns, is_guarded=bool(self._resources.guarded))
        return "\n".join([*parts, *entry]), cost


def _lines_of(writer: Writer, statement: ir.Emit | ir.EndStrip) -> list[str]:
    """Any other Emit stores its values, from the place that is the first of them."""
    values = walk.evaluated(statement)
    if isinstance(statement, Wgsl):
        return [statement.template.format(*map(writer.expression, values))]
    lines, (place, *stored) = writer.words(values)
    return braced("", [*lines, *(f"gsnb_results[{place} + {n}u] = {each};" for n, each in enumerate(stored))])


class SearchKernel(DebugKernel):
    """A thread gathers its faults as bits, so that a check stores nothing."""

    declarations = """\
@group(3) @binding(0) var<storage, read_write> gsnb_results: array<atomic<u32>>;

fn gsnb_found(first_fault: u32, bits: u32, item: u32) {
    for (var left = bits; left != 0u; left &= left - 1u) {
        atomicMax(&gsnb_results[first_fault + firstTrailingBit(left)], ~item);
    }
}
"""

    def __init__(self, linked: Linked, corners: int) -> None:
        super().__init__(linked, corners)
        self._faults: dict[Fault, int] = {}
        self._found: list[ir.Load] = []
        self._pipeline.instrument(lambda shader: without_marks(self._pipeline.checked(shader, self._report)))
        self._pipeline.lasting.update(self._found)
        self.probes = Probes(tuple(self._faults))
        # A run that the watchdog has cut short is made again with more fuel, and what it found may be untrue.
        template = "gsnb_found({}, {} * u32(gsnb_fuel > 0), gsnb_next);"
        template = template if linked.resources.guarded else "gsnb_found({}, {}, gsnb_next);"
        stores = (Wgsl(values=(word(32 * n), bits), template=template) for n, bits in enumerate(self._found))
        self._code = (*self._pipeline.code(), *stores)

    def _report(self, fault: Fault, happens: ir.Expression) -> ir.Statement:
        number = self._faults.setdefault(fault, len(self._faults))
        if number == 32 * len(self._found):
            self._found.append(private("found", UINT))
        bits, bit = self._found[number // 32], fold.apply("select", UINT, happens, word(1 << number % 32), word(0))
        return ir.Assign(bits, fold.apply("|", UINT, bits, bit))


class RecordingKernel(DebugKernel):
    """One thread writes the log that schedule/debugging.py describes."""

    def __init__(self, linked: Linked, corners: int) -> None:
        super().__init__(linked, corners)
        pipeline, recorder = self._pipeline, Recorder(self._pipeline.run)
        pipeline.instrument(lambda shader: recorder.recorded(pipeline.checked(shader, recorder.report)))
        pipeline.lasting.update(recorder.log.state)
        pipeline.noted = recorder.written
        self._code = (*recorder.opening, *pipeline.code(), recorder.log.header())
        self.probes = Probes(records=tuple(recorder.log.records), cells=tuple(recorder.cells))


class PatchKernel(DebugKernel):
    """Writes a `PatchListing`. It needs no marks, and leaves any geometry stage out."""

    def __init__(self, linked: Linked, corners: int) -> None:
        super().__init__(linked, corners)
        self.needs_starts, pipeline = False, self._pipeline
        pipeline.instrument(without_marks)
        control, evaluation = pipeline.stages["tess_control"], pipeline.stages["tess_evaluation"]
        given = [each for each in stream_outputs(control, 0) if varying_of(each).system not in pipeline.levels]
        groups = list(pipeline.from_vertices), given, stream_outputs(evaluation, 0)
        listing = PatchListing(*(VertexLayout.pack((v.name, v.type, varying_of(v)) for v in each) for each in groups))
        self.probes = Probes(patch=listing)

        def vertex(number: ir.Expression) -> Iterator[ir.Statement]:
            yield from pipeline.evaluated(evaluation, number)
            row = _place(listing.vertices_start, number, listing.vertex_words)
            yield ir.Emit(values=(row, pipeline.coordinates))
            yield from _stores(fold.apply("+", UINT, row, word(3)), listing.outputs, groups[2])

        def primitive(number: ir.Expression) -> ir.Block:
            return pipeline.join(number), ir.Emit(values=(_place(listing.primitives_start, number, 3), pipeline.joined))

        once = (
            ir.Emit(values=(word(0), pipeline.vertices, pipeline.primitives, *pipeline.levels.values())),
            *_stores(word(PATCH_HEADER_WORDS), listing.inputs, groups[0]),
            *_stores(word(PATCH_HEADER_WORDS + listing.inputs.stride), listing.control, groups[1]),
        )
        self._code = (
            *pipeline.cut(),
            ir.If(test("==", pipeline.piece, ir.Constant(INT, 0)), once),
            *pipeline.shared_out(pipeline.vertices, vertex),
            *pipeline.shared_out(pipeline.primitives, primitive),
        )


def _place(start: int, row: ir.Expression, words: int) -> ir.Expression:
    return fold.apply("+", UINT, word(start), fold.apply("*", UINT, as_word(row), word(words)))


def _stores(start: ir.Expression, layout: VertexLayout, variables: Iterable[ir.Variable]) -> Iterator[ir.Emit]:
    by_name = {variable.name: variable for variable in variables}
    for field in layout.fields:
        yield ir.Emit(values=(fold.apply("+", UINT, start, word(field.offset)), ir.Load(by_name[field.name])))
