"""Runs a section whose emits depend on the data: count, scan, and write in as many parts as the output needs.

The host needs the total before it can allocate. It waits for it only if the last run gives no guide: counts are kept
while nothing that decides them changes, and a small output is written at once into a buffer of the last one's size.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import LimitError
from gsnb.runtime import compute
from gsnb.runtime.expansion.interpreter import Workspace
from gsnb.runtime.expansion.launch import Batch, Launch
from gsnb.runtime.expansion.resources import Table
from gsnb.runtime.expansion.tuning import check_part
from gsnb.runtime.memory import check_memory, fits
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part
from gsnb.schedule.tables import PLACE_MASK

_MOST_VERTICES = 2**32 - 1
_OUTPUTS = ("vertices", "indices")


class CrowdedBlockError(LimitError):
    """A block of items emits more than one part can hold. Smaller blocks may fit."""


class _LastCounts(NamedTuple):
    key: Hashable
    batches: list[Batch]


def run_counted(launch: Launch) -> Output:
    key = launch.key("count"), launch.instances
    last: _LastCounts | None = launch.kept.by_inputs.pop(launch.inputs, None)
    if launch.interpreter.timings is not None:
        last = None
    written = None
    if last and last.key == key:
        batches = last.batches
        _check_memory(launch, batches)
    else:
        guess = _guess(launch, last.batches) if last else None
        # The old counts go first, so that their scratch space can serve again.
        del last
        batches, written = _count_and_write(launch, guess) if guess else (_count(launch), None)
    launch.kept.by_inputs[launch.inputs] = _LastCounts(key, batches)
    return launch.output(
        (written,) if written else tuple(_write_all(launch, batches)),
        _total(batches, "dropped"),
        _total(batches, "stranded"),
        lambda: np.concatenate([first + _items(workspace) for workspace, first in batches]),
    )


def _total(batches: list[Batch], name: str) -> int:
    return sum(workspace.numbers[name] for workspace, _ in batches)


def _largest_buffer(workspace: Workspace) -> int:
    return max(map(workspace.bytes_of, _OUTPUTS))


def _check_memory(launch: Launch, batches: list[Batch]) -> None:
    last, first = batches[-1]
    seen, topology = first + last.numbers["items"], launch.section.geometry.topology
    check_memory(
        sum(workspace.bytes_of(name) for workspace, _ in batches for name in _OUTPUTS),
        lambda: f"{_total(batches, 'primitive_count'):,} {topology} from {seen:,} primitives",
    )
    if last.numbers["vertex_count"] == _MOST_VERTICES:
        raise LimitError(f"{seen:,} primitives emit more than {_MOST_VERTICES:,} vertices, which is too many to index.")


def _count(launch: Launch) -> list[Batch]:
    items, whole = launch.items, launch.workspace(items=launch.items)
    check_memory(whole.bytes_of("records"), lambda: f"the counts of {items:,} input primitives")
    batches = []
    for batch in launch.batches(min(launch.interpreter.tuning.batch_items, whole.numbers["most_items"])):
        launch.interpreter.run(batch.workspace, "count", "scan")
        batches.append(batch)
        _check_memory(launch, batches)
    return batches


def _guess(launch: Launch, last: list[Batch]) -> dict[str, int] | None:
    """The room to leave for the next output, if the last one was small and came from one batch of as many items."""
    workspace, tuning = last[0].workspace, launch.interpreter.tuning
    is_small = _largest_buffer(workspace) <= min(tuning.guessed_bytes, tuning.part_bytes // 2)
    if workspace.numbers["items"] != launch.items or not workspace.numbers["primitive_count"] or not is_small:
        return None
    return {f"{name}_room": workspace.numbers[f"{name}_count"] * 33 // 32 for name in ("vertex", "primitive")}


def _count_and_write(launch: Launch, guess: dict[str, int]) -> tuple[list[Batch], Part | None]:
    """The counts, and the whole output if the guess at its size was good."""
    workspace = next(launch.batches(launch.items)).workspace.given(**guess)
    is_written = launch.interpreter.try_at_once(workspace, "count", "scan", "write")
    if not is_written:
        launch.interpreter.run(workspace, "count", "scan")
    batches, stored = [Batch(workspace, 0)], [name for name in _OUTPUTS if name in workspace.resources]
    _check_memory(launch, batches)
    wastes = any(not fits(workspace.bytes_of(name), workspace.resources[name].binding.size) for name in stored)
    is_good = is_written and workspace.numbers["primitive_count"] and not (workspace.numbers["overflows"] or wastes)
    part = launch.part(workspace, launch.section.pattern, 0) if is_good else None
    # The workspace is kept for its counts, and must not hold on to the output.
    for name in stored:
        del workspace.resources[name], workspace.leases[name]
    return batches, part


def _write_all(launch: Launch, batches: list[Batch]) -> Iterator[Part]:
    before = 0
    for batch in batches:
        for workspace in _split(launch, batch.workspace):
            workspace.resources |= launch.resources
            yield launch.write(workspace, launch.section.pattern, before)
            before += workspace.numbers["primitive_count"]


def _split(launch: Launch, counted: Workspace) -> Iterator[Workspace]:
    """A workspace for each part, which takes a run of whole blocks of threads."""
    tuning, section = launch.interpreter.tuning, launch.section
    if _largest_buffer(counted) <= tuning.part_bytes:
        if counted.numbers["primitive_count"]:
            yield counted.given()
        return
    totals = _read(counted, "block_totals" if "block_totals" in section.buffers else "totals")
    starts = np.concatenate([np.zeros((1, 2), np.int64), np.cumsum(totals[:, :2], axis=0, dtype=np.int64)])
    most = [tuning.part_bytes // (4 * words) for words in (section.layout.stride, section.geometry.corners)]
    first = 0
    while starts[first, 1] < starts[-1, 1]:
        end = min(int(np.searchsorted(starts[:, k], starts[first, k] + most[k], "right")) for k in (0, 1)) - 1
        before, counts = np.diff(starts[[0, first, max(end, first + 1)]], axis=0).tolist()
        workspace = counted.given(
            first_thread=first * tuning.shape.block_threads,
            end_thread=end * tuning.shape.block_threads,
            vertices_before=before[0],
            primitives_before=before[1],
            vertex_count=counts[0],
            primitive_count=counts[1],
        )
        if end == first and tuning != tuning.cautious():
            raise CrowdedBlockError
        check_part(_largest_buffer(workspace), tuning, "what one primitive emits")
        if counts[1]:
            yield workspace
        first = end


def _read(workspace: Workspace, totals: str) -> NDArray[np.uint32]:
    read = compute.Read(workspace.resources[totals].binding, workspace.bytes_of(totals))
    return compute.submit((), [read]).reshape(-1, 4)


def _items(workspace: Workspace) -> NDArray[np.int64]:
    """For each output primitive, the item of the workspace that it came from. schedule/tables.py has the records."""
    per_thread, table = workspace.numbers["items_per_thread"], workspace.resources["records"]
    assert isinstance(table, Table)
    threads, places = np.nonzero(np.arange(per_thread) < (_read(workspace, "totals")[:, 2:3] & PLACE_MASK))
    records = table.read()[threads * per_thread + places]
    return np.repeat(threads * per_thread + (records[:, 0] & PLACE_MASK), records[:, 1])
