"""One run of one section over all of its data, which it takes in batches."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.lru import LruCache
from gsnb.runtime import staging
from gsnb.runtime.device import get_device
from gsnb.runtime.expansion.inputs import Inputs
from gsnb.runtime.expansion.interpreter import Interpreter, Workspace
from gsnb.runtime.expansion.resources import USAGES, Resource
from gsnb.runtime.expansion.tuning import check_part
from gsnb.runtime.memory import Lease, create_buffer, fits, with_headroom
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part
from gsnb.schedule.formulas import Numbers
from gsnb.schedule.pattern import Journal, Pattern
from gsnb.schedule.steps import JournalStep, Section
from gsnb.schedule.tables import INPUT_TABLES

_Result = TypeVar("_Result")
_KEPT_BUFFERS = 16
_KEPT_BYTES = 256 << 20
# By pattern and size, oldest first. They never change, so outputs share them.
_index_buffers: dict[tuple[bytes, int], wgpu.GPUBuffer] = {}


class KeptResults:
    """What the earlier runs of one section have left for later ones."""

    def __init__(self) -> None:
        self.numbers = LruCache(16)  # by those that were given
        self.patterns = LruCache(64)  # by the values of the uniforms that decide them
        self.results: WeakKeyDictionary[Inputs, tuple[Hashable, Any]] = WeakKeyDictionary()  # see `Launch.cached`
        self.guesses: WeakKeyDictionary[Inputs, dict[str, int] | None] = WeakKeyDictionary()  # see counted.py
        self.indices: WeakKeyDictionary[Inputs, tuple[Hashable, Lease[Resource]]] = WeakKeyDictionary()


class Batch(NamedTuple):
    workspace: Workspace
    first_of_run: int  # the number, in the whole run, of its first item


@dataclass(slots=True)
class Launch:
    interpreter: Interpreter
    section: Section
    kept: KeptResults
    inputs: Inputs
    instances: int
    resources: dict[str, Resource]  # from an earlier section
    tessellated: Output | None = None  # what `inputs` hold, where a geometry stage follows tessellation
    _keys: dict[str, Hashable] = field(default_factory=dict, init=False)

    @property
    def items(self) -> int:
        return self.inputs.primitives * self.instances * self.section.items_per_primitive

    def key(self, pass_name: str) -> Hashable:
        """Equal for two runs on the same inputs only if the pass gives both the same results."""
        if pass_name not in self._keys:
            self._keys[pass_name] = self.interpreter.bound.key(self.section.first_dispatches[pass_name].stale_with)
        return self._keys[pass_name]

    def cached(self, pass_name: str, make: Callable[[], _Result]) -> _Result:
        """What `make` last gave for these inputs, unless the pass would now give something else, or is being timed."""
        key, results = (self.key(pass_name), self.instances), self.kept.results
        if results.get(self.inputs, (None,))[0] != key or self.interpreter.timings is not None:
            results.pop(self.inputs, None)  # first, so that its buffers can serve again
            results[self.inputs] = key, make()
        result: _Result = results[self.inputs][1]
        return result

    def journal(self, step: JournalStep, workspace: Workspace) -> Journal:
        """Runs one item, and lists its emits."""
        cause = "the emits that max_vertices allows one primitive"
        check_part(workspace.bytes_of(step.buffer), self.interpreter.tuning, cause)
        self.interpreter.run(workspace, step.pass_name)
        assert workspace.journal
        return workspace.journal

    def workspace(self, chunk: int = 0, **given: int) -> Workspace:
        data, section = self.inputs.chunks[chunk], self.section
        given |= {"primitives": data.primitives, "first_primitive": data.first_primitive}
        given |= section.pattern.numbers if section.pattern else {}
        numbers = self.kept.numbers.get(tuple(given.items()), lambda: Numbers(section.numbers, **given))
        return Workspace(section, numbers, dict(zip(INPUT_TABLES, data.tables, strict=True), **self.resources))

    def batches(self, most: int, **numbers: int) -> Iterator[Batch]:
        """Every item in OpenGL's order, at most `most` at a time."""
        chunks, primitives, each = self.inputs.chunks, self.inputs.primitives, self.section.items_per_primitive
        together = max(1, min(self.instances, most // (primitives * each))) if len(chunks) == 1 else 1
        for instance in range(0, self.instances, together):
            for number, chunk in enumerate(chunks):
                items = chunk.primitives * min(together, self.instances - instance) * each
                for first in range(0, items, most):
                    place = {"first_item": first, "items": min(most, items - first), "first_instance": instance}
                    workspace = self.workspace(number, **place, **numbers)
                    yield Batch(workspace, (instance * primitives + chunk.first_primitive) * each + first)

    def write(self, workspace: Workspace, pattern: Pattern | None, first_primitive: int) -> Part:
        if first_primitive:
            # One part at a time, so that an interrupt stops the rest.
            staging.wait()
        self.interpreter.run(workspace, *self.writing_passes(workspace, first_primitive))
        return self.part(workspace, pattern, first_primitive)

    def writing_passes(self, workspace: Workspace, first_primitive: int) -> tuple[str, ...]:
        """While the counts or the tessellation levels stay, the first part shares the last run's indices."""
        if not self._stores_indices:
            return ("write",)
        # Taken out, so that indices which are out of date can go back to the pool.
        key, lease = (None, None) if first_primitive else self.kept.indices.pop(self.inputs, (None, None))
        if lease and key == self._indices_key() and self.interpreter.timings is None:
            workspace.leases["indices"], workspace.resources["indices"] = lease, lease.resource
        has_indices = int("indices" in workspace.resources)
        if self.section.patch_record:
            return ("write",) if has_indices else ("write", "indices")
        if workspace.numbers["has_indices"] != has_indices:
            workspace.numbers = workspace.numbers.given(has_indices=has_indices)
        return ("write",)

    @property
    def _stores_indices(self) -> bool:
        return self.section.is_counted and not self.section.pattern

    def _indices_key(self) -> Hashable:
        return self.key("indices" if self.section.patch_record else "count"), self.instances, self.interpreter.tuning

    def part(self, workspace: Workspace, pattern: Pattern | None, first_primitive: int) -> Part:
        """What the write pass has stored in `workspace`. With a pattern, the indices are those that repeat it."""
        indices = (
            _repeated_indices(self.interpreter, workspace, pattern)
            if pattern
            else workspace.resources["indices"].binding
        )
        if self._stores_indices and not first_primitive:
            self.kept.indices[self.inputs] = self._indices_key(), workspace.leases["indices"]
        leases = tuple(lease for name, lease in workspace.leases.items() if name in ("vertices", "indices"))
        counts = workspace.numbers["vertex_count"], workspace.numbers["primitive_count"], first_primitive
        return Part(workspace.resources["vertices"].binding, indices, *counts, leases)

    def output(
        self, parts: tuple[Part, ...], dropped: int, stranded: int, items: Callable[[], NDArray[np.int64]]
    ) -> Output:
        """`items` gives the item that each output primitive came from."""
        section, each = self.section, self.section.items_per_primitive
        shape = section.geometry.topology, section.layout, parts
        if (first := self.tessellated) is not None:
            counts = first.input_count, first.instances, dropped, stranded
            return Output(*shape, *counts, lambda: first._items()[items() // each])
        return Output(*shape, self.items // each, self.instances, dropped, stranded, lambda: items() // each)


def _repeated_indices(interpreter: Interpreter, workspace: Workspace, pattern: Pattern) -> wgpu.GPUBuffer:
    """A buffer that repeats the pattern's indices, for at least as many primitives as the workspace has."""
    size = workspace.bytes_of("indices")
    key = next((key for key in reversed(_index_buffers) if key[0] == pattern.words and fits(size, key[1])), None)
    if key:
        _index_buffers[key] = _index_buffers.pop(key)
        return _index_buffers[key]
    indices = Resource(create_buffer(with_headroom(size), USAGES["indices"]))
    workspace = workspace.given(primitive_count=-(-indices.binding.size // (4 * pattern.indices.shape[1])))
    given = get_device().create_buffer_with_data(data=pattern.words, usage=wgpu.BufferUsage.STORAGE)
    workspace.resources |= {"pattern": Resource(given), "indices": indices}
    interpreter.run(workspace, "indices")
    _index_buffers[pattern.words, indices.binding.size] = indices.binding
    for oldest in list(_index_buffers)[:-1]:
        if len(_index_buffers) > _KEPT_BUFFERS or sum(size for _, size in _index_buffers) > _KEPT_BYTES:
            del _index_buffers[oldest]
    return indices.binding
