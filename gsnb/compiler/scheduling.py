"""Turns a plan into a section of a schedule: its modules, the formulas for its sizes, and its steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from gsnb.compiler.back.kernels import job
from gsnb.compiler.back.kernels.builder import KernelBuilder
from gsnb.compiler.back.kernels.counted import count_kernel, counted_kernel, record_words
from gsnb.compiler.back.kernels.index_stores import IndexStores, stores_by_strip, stores_by_vertex
from gsnb.compiler.back.kernels.inputs import ItemFormat
from gsnb.compiler.back.kernels.journal import journal_kernel
from gsnb.compiler.back.kernels.patterned import patterned_kernel, row_layouts
from gsnb.compiler.ir.nodes import Block, EndStrip, Function, Loop, Once, Storage
from gsnb.compiler.ir.walk import reachable_statements, statements
from gsnb.compiler.passes.cost import cost_of
from gsnb.compiler.passes.dependence import Dependences
from gsnb.compiler.passes.fuel import iterations
from gsnb.compiler.passes.shape import emits_of, zeroed_once
from gsnb.compiler.passes.strips import has_looped_strips
from gsnb.compiler.plan import Plan, trace_code
from gsnb.schedule import steps
from gsnb.schedule.formulas import Formula
from gsnb.schedule.interface import Cost
from gsnb.schedule.modules import GroupLayout, Module, compute_layout, kernel_source
from gsnb.schedule.pattern import JOURNAL_HEADER_WORDS, strip_pattern
from gsnb.schedule.tables import INPUT_TABLES, PLACE_BITS
from gsnb.schedule.vertex_layout import VertexLayout

# lavapipe silently ends all loops of a thread after 65,535 turns.
TURNS_PER_THREAD = 30_000
_PERIODS_PER_THREAD = 16
# A trace also shows this many emits past max_vertices.
_SPARE_EMITS = 256

# A resource's name, and the kind of its binding.
Binding = tuple[str, str]
JOB = ("job", "uniform")


def item_cost(plan: Plan, code: Block) -> Cost:
    """Of one item, or of one row of a table, in the pass that runs `code`. With no code, all loops' turns count."""
    pair, layout = plan.pair, plan.geometry
    loops = {s.id for s in reachable_statements(Function("", (), None, code)) if isinstance(s, Loop)} if code else None
    vertex, geometry = (iterations(shader.entry, loops) or 0 for shader in (pair.vertex, pair.geometry))
    return replace(
        cost_of(code),
        turns=vertex * layout.input_vertices + (geometry + 2) * layout.invocations,
        is_guarded=any(span.stage != "fragment" for span in pair.resources.guarded.values()),
    )


def blocks_in(code: Block) -> int:
    return sum(isinstance(statement, Once) for statement in statements(code))


def _item_turns(plan: Plan, cost: Cost) -> int:
    """For guarded loops this is a guess. If it is too low the watchdog says so, and the host asks for another shape."""
    # lavapipe runs a Once, such as a switch or an inlined call, as a loop of one turn, perhaps inside every loop.
    return cost.turns + steps.USUAL_FUEL if cost.is_guarded else cost.turns * (1 + blocks_in(plan.write or plan.count))


def _strip_index_turns(plan: Plan, cost: Cost, shape: steps.WorkShape) -> int:
    """The most turns that `stores_by_strip` would add to an item's. 0 where it would not pay, or they might not fit."""
    layout = plan.geometry
    has_own_strips = plan.form == "counted" and not plan.strip_length and layout.output.endswith("_strip")
    # A run that lacked turns is tried again with one item for each thread, and must then not need these.
    if not (has_own_strips and shape.packs_indices and shape.items_per_thread > 1 and has_looped_strips(plan.write)):
        return 0
    if cost.is_guarded:
        return steps.USUAL_FUEL
    # Each end of a strip takes a turn even if it is not reached, and lanes may end their strips at different times.
    ends = sum(isinstance(statement, EndStrip) for statement in statements(plan.write))
    turns = ends * cost.turns + shape.lanes * layout.max_vertices * layout.invocations
    return turns if _item_turns(plan, cost) + turns <= TURNS_PER_THREAD else 0


class SectionWriter:
    """Writes one section, and adds its modules to `modules`, with `prefix` before their names.

    `after` is the section of the vertex pass, if this one reads its results in place of the data's attributes.
    """

    def __init__(
        self,
        plan: Plan,
        items: ItemFormat,
        shape: steps.WorkShape,
        uniforms: GroupLayout,
        modules: dict[str, Module],
        prefix: str = "",
        after: steps.Section | None = None,
    ) -> None:
        self._plan, self._items, self._shape = plan, items, shape
        self._uniforms, self._modules, self._prefix = uniforms, modules, prefix
        names = ("vertex_results", *INPUT_TABLES[1:]) if after else INPUT_TABLES
        self._tables = [(name, f"table{width}") for name, width in zip(names, items.tables.widths, strict=True)]
        self._upstream = after.first_dispatches["vertex"].stale_with if after else ()
        self._pattern = plan.pattern
        self._buffers: dict[str, steps.Buffer] = {}
        self._steps: list[steps.Step] = []
        self._draw_arguments: tuple[str, int] | None = None
        self._numbers: dict[str, Formula] = {
            **dict.fromkeys(job.WORDS, 0),
            "one": 1,
            "items_per_thread": 1,
            "threads_per_item": 1,
            "rows_per_thread": 1,
            "end_thread": "threads",
            "fuel": steps.ALL_FUEL,
        }

    def stream(self) -> steps.Section:
        plan = self._plan
        if plan.form == "counted":
            self._count()
            self._scan(plan.geometry.corners)
            self._write_counted()
        else:
            self._find_pattern()
            self._write_patterned("write", "vertices")
        self._buffer("vertices", "vertices", ("*", "vertex_count", 4 * plan.layout.stride), "write")
        if "indices" in plan.passes:
            self._repeat_indices()
        else:
            self._buffer("indices", "indices", ("*", "primitive_count", 4 * plan.geometry.corners), "write")
        return self._section()

    def vertex_pass(self) -> steps.Section:
        layout = self._plan.layout
        self._buffer("stored", "storage", ("*", "items", 4 * layout.stride), "vertex")
        self._buffer("vertex_results", f"table{layout.width}", "stored_bytes", "vertex")
        self._write_patterned("vertex", "stored")
        self._steps.append(steps.CopyStep("vertex", "stored", "vertex_results"))
        return self._section()

    def trace(self) -> steps.Section:
        self._numbers["threads"] = 1
        for name, code, layout in trace_code(self._plan):
            self._journal(name, code, self._plan.geometry.max_vertices + _SPARE_EMITS, layout=layout)
        return self._section()

    def _section(self) -> steps.Section:
        plan = self._plan
        return steps.Section(
            plan.geometry,
            plan.layout,
            plan.provoking,
            self._numbers,
            self._buffers,
            tuple(self._steps),
            self._pattern,
            self._items.invocations,
            self._draw_arguments,
        )

    # Fixed and uniform plans

    def _find_pattern(self) -> None:
        plan = self._plan
        if not plan.pattern:
            rows = row_layouts(plan) if plan.form == "table" else []
            words = rows[0].stride if rows else 0
            self._journal("pattern", plan.probe, plan.geometry.max_vertices, recipes=len(rows), recipe_words=words)

    def _write_patterned(self, pass_name: str, target: str) -> None:
        plan, shape = self._plan, self._shape
        is_table = plan.form == "table"
        per_thread = self._items_per_thread("pattern_vertices" if is_table else 0)
        if is_table:
            for_rows = ("ceil/", "pattern_vertices", shape.rows_per_thread)
            to_keep_busy = ("floor/", shape.busy_threads, "items")
            self._numbers["threads_per_item"] = ("max", 1, ("min", "pattern_vertices", ("max", for_rows, to_keep_busy)))
            self._numbers["rows_per_thread"] = ("ceil/", "pattern_vertices", "threads_per_item")
            # Threads that share an item take no other. Formulas have no `if`, so this multiplies by 1 or by 0.
            per_thread = ("max", 1, ("*", per_thread, ("floor/", 1, "threads_per_item")))
        self._numbers |= {
            "items_per_thread": per_thread,
            "threads": ("*", ("ceil/", "items", "items_per_thread"), "threads_per_item"),
            "vertex_count": ("*", "items", "pattern_vertices"),
            "primitive_count": ("*", "items", "pattern_primitives"),
        }
        wgsl = patterned_kernel(self._builder(plan.write), shape.workgroup_size)
        scratch = [("row_table", "table4")] if is_table else []
        self._run_user_code(pass_name, wgsl, plan.write, scratch, [(target, "write")])

    def _repeat_indices(self) -> None:
        corners = self._plan.geometry.corners
        # The kernel stores four indices at once, so its period is four patterns. See repeat_indices.wgsl.
        self._buffer("indices", "indices", ("*", ("ceil/", ("*", "primitive_count", corners), 4), 16), "indices")
        runs = ("ceil/", "primitive_count", ("*", "pattern_primitives", 4 * _PERIODS_PER_THREAD))
        self._numbers["index_threads"] = ("*", runs, "pattern_primitives", corners)
        module = Module(kernel_source("repeat_indices"), (), {"REPEATS_PER_THREAD": _PERIODS_PER_THREAD})
        groups = [[("pattern", "read"), ("indices", "write")]]
        self._steps.append(self._dispatch("indices", "indices", module, groups, "index_threads", 64))

    # Data plans

    def _count(self) -> None:
        self._share_out_items()
        words = record_words(self._plan)
        self._buffer("records", f"table{words}", ("*", "threads", "items_per_thread", 4 * words), "count")
        wgsl = count_kernel(self._builder(self._plan.count), self._shape)
        scratch = [("records", f"write_table{words}"), ("totals", "write")]
        self._run_user_code("count", wgsl, self._plan.count, scratch, [])

    def _share_out_items(self) -> None:
        shape = self._shape
        self._numbers |= {
            "items_per_thread": self._items_per_thread(0),
            "blocks": ("ceil/", "items", ("*", "items_per_thread", shape.block_threads)),
            "threads": ("*", "blocks", shape.block_threads),
            # One workgroup scans all the blocks, in a loop.
            "most_items": ("*", TURNS_PER_THREAD * shape.block_threads, "items_per_thread"),
        }
        self._buffer("totals", "storage", ("*", "threads", 16), "count")

    def _scan(self, corners: int) -> None:
        size, totals = self._shape.block_threads, "totals"

        def scan(name: str, threads: str, *buffers: str) -> None:
            code = f"{job.declarations(0)}\n{kernel_source('scan_totals')}"
            module = Module(code, (), {"SIZE": size, "ACROSS_BLOCKS": int(name == "scan"), "CORNERS": corners})
            bindings = [JOB, *zip(buffers, ("read", "write", "write"), strict=True)]
            self._steps.append(self._dispatch("scan", name, module, [bindings], threads, size))

        if size > 1:
            self._buffer("thread_starts", "storage", ("*", "threads", 8), "scan")
            self._buffer("block_totals", "storage", ("*", "blocks", 16), "scan")
            scan("scan_blocks", "threads", "totals", "thread_starts", totals := "block_totals")
        self._buffer("block_starts", "storage", ("*", "blocks", 8), "scan")
        self._buffer("sums", "arguments", 64, "scan")
        scan("scan", "one", totals, "block_starts", "sums")
        sums = "vertex_count", "primitive_count", "stranded_bits", "dropped", "overflows"
        self._steps.append(steps.ReadStep("scan", "sums", sums))
        self._draw_arguments = "sums", 4 * len(sums)
        self._numbers |= {
            "vertex_count": "vertex_room",
            "primitive_count": "primitive_room",
            "stranded": ("floor/", "stranded_bits", 1 << PLACE_BITS),
        }

    def _write_counted(self) -> None:
        plan = self._plan
        outputs, indices = [("vertices", "write")], IndexStores()
        if plan.strip_length:
            self._pattern = strip_pattern(plan.strip_length, plan.geometry.output, plan.provoking)
        else:
            outputs.append(("indices", "write"))
            stores = stores_by_strip if _strip_index_turns(plan, self._cost, self._shape) else stores_by_vertex
            indices = stores(plan, self._shape)
        scanned = (name for name in ("totals", "block_starts", "thread_starts") if name in self._buffers)
        scratch = [("records", self._buffers["records"].kind), *((name, "read") for name in scanned)]
        wgsl = counted_kernel(self._builder(plan.write), self._shape, indices)
        self._run_user_code("write", wgsl, plan.write, scratch, outputs)

    # In every plan

    @cached_property
    def _cost(self) -> Cost:
        """Of one item, with the turns of all its loops. Counting those steps through each loop."""
        return item_cost(self._plan, ())

    def _items_per_thread(self, rows: Formula) -> Formula:
        plan, shape = self._plan, self._shape
        if zeroed_once(plan.write + plan.count):
            return 1
        turns = _item_turns(plan, self._cost) + _strip_index_turns(plan, self._cost, shape)
        by_turns = ("floor/", TURNS_PER_THREAD, ("+", turns, rows))
        return ("max", 1, ("min", shape.items_per_thread, ("floor/", "items", shape.busy_threads), by_turns))

    def _journal(
        self, name: str, code: Block, most_emits: int, layout: VertexLayout | None = None, **recipes: int
    ) -> None:
        (wgsl, row_words), buffer = journal_kernel(self._builder(code), code, most_emits), f"{name}_journal"
        rows = most_emits * self._plan.geometry.invocations
        self._buffer(buffer, "storage", 4 * (JOURNAL_HEADER_WORDS + rows * row_words), name)
        self._run_user_code(name, wgsl, code, [], [(buffer, "write")], threads="one")
        sites = tuple(emit.span for emit in emits_of(code))
        self._steps.append(steps.JournalStep(name, buffer, row_words, sites, layout, **recipes))

    def _buffer(self, name: str, kind: str, size: Formula, filled_by: str) -> None:
        self._buffers[name], self._numbers[f"{name}_bytes"] = steps.Buffer(kind, filled_by), size

    def _builder(self, code: Block) -> KernelBuilder:
        return KernelBuilder(self._plan, code, self._items, self._uniforms, self._shape)

    def _run_user_code(
        self,
        name: str,
        wgsl: str,
        code: Block,
        scratch: Sequence[Binding],
        outputs: Sequence[Binding],
        threads: str = "threads",
        runs_per_thread: Formula | None = None,
    ) -> None:
        read = (
            variable.host_name for variable in Dependences(code).externals() if variable.storage is not Storage.INPUT
        )
        stale_with = tuple(sorted({*read, *(self._upstream if name != "pattern" else ())}))
        groups = [self._tables, [JOB, *scratch], *([outputs] if outputs else [])]
        size = 1 if threads == "one" else self._shape.workgroup_size
        step = self._dispatch(name, name, Module(wgsl, (self._uniforms,)), groups, threads, size)
        cost = item_cost(self._plan, code)
        step = replace(step, runs_per_thread=runs_per_thread) if runs_per_thread else step
        self._steps.append(replace(step, groups=(("uniforms",), *step.groups), stale_with=stale_with, cost=cost))

    def _dispatch(
        self, pass_name: str, name: str, module: Module, groups: Sequence[Sequence[Binding]], threads: str, size: int
    ) -> steps.DispatchStep:
        layouts = (compute_layout(*(kind for _, kind in group)) for group in groups)
        self._modules[self._prefix + name] = replace(module, layouts=(*module.layouts, *layouts))
        resources = tuple(tuple(resource for resource, _ in group) for group in groups)
        return steps.DispatchStep(pass_name, self._prefix + name, resources, threads, size)
