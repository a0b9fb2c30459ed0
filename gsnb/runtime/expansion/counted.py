"""Runs a section whose emits depend on the data: count, scan, and write in as many parts as the output needs.

The host needs the total before it can allocate. It waits for it only if the last run gives no guide: counts are kept
while nothing that decides them changes, and a small output is written at once into a buffer of the last one's size.
"""

from __future__ import annotations

from collections.abc import Iterator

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
from gsnb.schedule.tables import PATCH_TOTALS_WORD, PLACE_MASK, PRIMITIVES_SHIFT

_MOST_VERTICES = 2**32 - 1
_OUTPUTS = ("vertices", "indices")


class CrowdedBlockError(LimitError):
    """A block of items emits more than one part can hold. Smaller blocks may fit."""


def run_counted(launch: Launch) -> Output:
    written: list[Part] = []

    def count() -> list[Batch]:
        guess = launch.kept.guesses.get(launch.inputs)
        if guess and guess["items"] == launch.items and launch.interpreter.timings is None:
            workspace = launch.workspace(**guess)
            written.extend(_count_and_write(launch, workspace))
            batches = [Batch(workspace, 0)]
        else:
            batches = _count(launch)
        launch.kept.guesses[launch.inputs] = _guess(launch, batches[0].workspace)
        return batches

    batches = launch.cached("count", count)
    _check_memory(launch, batches)
    return launch.output(
        tuple(written or _write_all(launch, batches)),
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

    def cause() -> str:
        # A count stops at the largest word.
        over = "over " if last.numbers["primitive_count"] == _MOST_VERTICES else ""
        some = "the first " if seen < launch.items else ""
        return f"{over}{_total(batches, 'primitive_count'):,} {topology} from {some}{seen:,} primitives"

    check_memory(sum(workspace.bytes_of(name) for workspace, _ in batches for name in _OUTPUTS), cause)
    if last.numbers["vertex_count"] == _MOST_VERTICES:
        raise LimitError(f"{seen:,} primitives emit more than {_MOST_VERTICES:,} vertices, which is too many to index.")


def _count(launch: Launch) -> list[Batch]:
    items, whole = launch.items, launch.workspace(items=launch.items)
    check_memory(whole.bytes_of("records"), lambda: f"the counts of {items:,} input primitives")
    batches = []
    for batch in launch.batches(min(launch.interpreter.tuning.batch_items, whole.numbers["most_items"])):
        launch.interpreter.run(batch.workspace, "count", "scan")
        batches.append(batch)
        _check_memory(launch, batches)  # so that a run which is too large ends early
    return batches


def _guess(launch: Launch, counted: Workspace) -> dict[str, int] | None:
    """The room to leave for the next output of as many items, if this one is small."""
    numbers, tuning = counted.numbers, launch.interpreter.tuning
    if not 0 < _largest_buffer(counted) <= min(tuning.guessed_bytes, tuning.part_bytes // 2):
        return None
    rooms = {f"{name}_room": _with_margin(numbers[f"{name}_count"]) for name in ("vertex", "primitive")}
    return {"items": numbers["items"], **rooms}


def _with_margin(count: int) -> int:
    """About 2% more, and rounded, so that runs with nearly equal counts share one job and one set of sizes."""
    step = 1 << max(count.bit_length() - 7, 0)
    return (count // step + 2) * step


def _count_and_write(launch: Launch, workspace: Workspace) -> list[Part]:
    """Counts, and gives the whole output too if the room that `workspace` leaves for it turns out to be right."""
    passes = "count", "scan", *launch.writing_passes(workspace, 0)
    if not (is_written := launch.interpreter.try_at_once(workspace, *passes)):
        launch.interpreter.run(workspace, "count", "scan")
    stored = [name for name in _OUTPUTS if name in workspace.resources]
    is_good = is_written and all(fits(workspace.bytes_of(n), workspace.resources[n].binding.size) for n in stored)
    # Tessellation starts only as many threads as the room asks for, though its buffers may hold more.
    is_good = is_good and not (launch.section.patch_record and workspace.numbers["overflows"])
    has_output = is_good and workspace.numbers["primitive_count"]
    parts = [launch.part(workspace, launch.section.pattern, 0)] if has_output else []
    # The workspace is kept for its counts, and must not hold on to the output.
    for name in stored:
        del workspace.resources[name], workspace.leases[name]
    return parts


def _write_all(launch: Launch, batches: list[Batch]) -> Iterator[Part]:
    before = instance_start = 0
    for batch in batches:
        counted = batch.workspace
        if launch.section.patch_record and batch.first_of_run:
            instance_start = instance_start if batch.first_of_run % launch.inputs.primitives else before
            counted = counted.given(instance_start=instance_start)
        for workspace in _split(launch, counted):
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
    if record := workspace.section.patch_record:
        items = np.arange(workspace.numbers["items"])
        so_far = table.read().ravel()[PATCH_TOTALS_WORD + 1 :: record.stride][: len(items)].astype(np.int64)
        return np.repeat(items, so_far - np.where(items % per_thread, np.roll(so_far, 1), 0))
    threads, places = np.nonzero(np.arange(per_thread) < (_read(workspace, "totals")[:, 2:3] & PLACE_MASK))
    records = table.read()[threads * per_thread + places]
    primitives = records[:, 1] if records.shape[1] == 2 else records[:, 0] >> PRIMITIVES_SHIFT
    return np.repeat(threads * per_thread + (records[:, 0] & PLACE_MASK), primitives)
