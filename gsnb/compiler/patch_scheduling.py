"""The section of a schedule that runs the tessellation stages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gsnb.compiler.back.kernels import tessellated as kernels
from gsnb.compiler.back.kernels.inputs import ItemFormat
from gsnb.compiler.ir.nodes import Storage
from gsnb.compiler.scheduling import JOB, TURNS_PER_THREAD, Binding, SectionWriter, blocks_in, item_cost
from gsnb.compiler.tessellation import TessellationPlan
from gsnb.schedule import steps
from gsnb.schedule.formulas import Formula
from gsnb.schedule.modules import Module
from gsnb.schedule.tables import NO_FIELDS, TABLE_WIDTH, InputFormat

_MOST_WORKGROUPS = 65535
# The records of one batch of patches take at most 256 MiB.
_TEXELS_IN_RECORDS = TABLE_WIDTH * 2048
_MOST_SEARCH_TURNS = 26  # of the binary search by which a thread finds a patch, with the turn around it
# The lanes of a SIMD register wait for each other at the end of every patch. Where patches are large, lanes form a
# team, and share the vertices of the same patches. Each member then sets up every one of those patches, which costs
# more than it saves if they are small.
_TEAM_OF_FOUR_FROM, _TEAM_OF_ALL_FROM = 48, 512  # vertices or primitives in the average patch
# Small patches are taken by the members in turn, since neighbours tend to be equally large. It needs a long stretch.
_IN_TURN_FROM = 128  # vertices for each thread


class PatchSectionWriter(SectionWriter):
    """Is made with the plan of the control pass, which counts, and changes to the evaluation pass's to write."""

    def tessellation(self, plan: TessellationPlan) -> steps.Section:
        control, evaluation, shape = plan.control, plan.evaluation, self._shape
        record, texels = control.layout, control.layout.stride // 4
        self._share_out_items()
        self._numbers["most_items"] = ("min", self._numbers["most_items"], _TEXELS_IN_RECORDS // texels)
        self._buffer("records", "table4", ("*", "items", 16 * texels), "count")
        wgsl = kernels.control_kernel(self._builder(control.count), plan.layout, shape.workgroup_size)
        self._run_user_code("count", wgsl, control.count, [("records", "write_table4"), ("totals", "write")], [])
        self._scan(evaluation.geometry.corners)

        self._plan, self._items = evaluation, ItemFormat(InputFormat(record, NO_FIELDS, None))
        self._tables = [("records", "table4")]
        scanned = [(name, "read") for name in ("sums", "block_starts", "thread_starts") if name in self._buffers]
        self._write_vertices(plan, texels, scanned)
        self._write_indices(plan, texels, scanned)
        geometry = replace(control.geometry, output=evaluation.geometry.output)
        return replace(self._section(), geometry=geometry, patch_record=record)

    def _write_vertices(self, plan: TessellationPlan, texels: int, scanned: Sequence[Binding]) -> None:
        code, cost = plan.evaluation.write, item_cost(plan.evaluation, ())
        turns = cost.turns + (steps.USUAL_FUEL if cost.is_guarded else 0) + blocks_in(code)
        is_small = ("floor/", 1, sharers := self._sharers("vertex_count"))
        stride = ("*", self._shape.lanes, is_small, _reaches("vertices_per_thread", _IN_TURN_FROM))
        self._numbers["patch_stride"] = ("max", 1, stride)
        self._share_out(
            "vertices", "vertex_count", self._per_thread("vertex_count", turns), ("*", sharers, "patch_stride")
        )
        self._buffer("vertices", "vertices", ("*", "vertex_count", 4 * plan.evaluation.layout.stride), "write")
        wgsl = kernels.evaluation_kernel(self._builder(code), plan.layout, self._shape, texels)
        outputs = [("vertices", "write")]
        # One large patch may fill the whole stretch of a team whose members take patches in turn.
        most_runs = ("*", "vertices_per_thread", "patch_stride")
        self._run_user_code("write", wgsl, code, scanned, outputs, "vertices_threads", most_runs)

    def _write_indices(self, plan: TessellationPlan, texels: int, scanned: Sequence[Binding]) -> None:
        size, turn = self._shape.workgroup_size, kernels.primitives_per_turn(plan.layout, self._shape)
        # This pass is never cut into slices.
        in_one_dispatch = ("ceil/", "primitive_count", (_MOST_WORKGROUPS - 1) * size)
        turns = ("ceil/", ("max", self._per_thread("primitive_count", 0), in_one_dispatch), turn)
        self._share_out("primitives", "primitive_count", ("*", turns, turn), self._sharers("primitive_count"))
        turn_bytes = 4 * turn * plan.evaluation.geometry.corners
        self._buffer("indices", "indices", ("*", ("ceil/", "primitive_count", turn), turn_bytes), "indices")
        module = Module(kernels.connection_kernel(plan.layout, self._shape, texels), ())
        groups = [[JOB, *scanned], [("records", "table4"), ("indices", "write")]]
        step = self._dispatch("indices", "indices", module, groups, "primitives_threads", size)
        deciding = {
            name
            for each in plan.deciding_levels
            for name in (self._upstream if each.storage is Storage.INPUT else (each.host_name,))
        }
        self._steps.append(replace(step, stale_with=tuple(sorted(deciding))))

    def _per_thread(self, count: str, turns: int) -> Formula:
        """How many of `count` vertices or primitives one thread makes, if the loops for each take `turns` turns."""
        # On lavapipe, all lanes use up one budget of loop turns. Every second vertex may need a search.
        by_turns = 2 * TURNS_PER_THREAD // (self._shape.lanes * (turns + 1 + _MOST_SEARCH_TURNS // 2))
        return ("max", 1, ("min", self._shape.rows_per_thread, by_turns, ("floor/", count, self._shape.busy_threads)))

    def _share_out(self, what: str, count: str, per_thread: Formula, team: Formula) -> None:
        self._numbers |= {
            f"{what}_in_part": count,
            f"{what}_per_thread": per_thread,
            f"{what}_team": team,
            f"{what}_threads": ("*", ("ceil/", count, f"{what}_per_thread", f"{what}_team"), f"{what}_team"),
        }

    def _sharers(self, count: str) -> Formula:
        """The threads that share each patch."""
        each = ("floor/", count, "items")
        teams = (4, _TEAM_OF_FOUR_FROM), (self._shape.lanes, _TEAM_OF_ALL_FROM)
        return ("max", 1, *(("*", size, _reaches(each, least)) for size, least in teams))


def _reaches(number: Formula, least: int) -> Formula:
    """1 if it does, and else 0."""
    return ("min", 1, ("floor/", number, least))
