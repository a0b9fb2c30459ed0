"""The memory limit, and a pool that recycles the buffers of outputs that are no longer in use."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import wgpu

from gsnb.errors import LimitError
from gsnb.geometry.checks import whole_number
from gsnb.runtime.device import get_device

DEFAULT_MEMORY_LIMIT = 4 << 30
_POOL_ITEMS = 32
_POOL_BYTES = 512 << 20

_memory_limit = DEFAULT_MEMORY_LIMIT
_Resource = TypeVar("_Resource")


def set_memory_limit(size: int) -> int:
    """Sets the most GPU memory, in bytes, that one run may take, and returns the limit that held before."""
    global _memory_limit
    before, _memory_limit = _memory_limit, whole_number(size, "The memory limit", 1, 1 << 62)
    return before


def memory_limit() -> int:
    return _memory_limit


def check_memory(size: int, cause: Callable[[], str]) -> None:
    if size > _memory_limit:
        raise LimitError(
            f"This run needs {spell_bytes(size)} for {cause()}, but the limit is {spell_bytes(_memory_limit)}. "
            "Use less data or emit less, or raise the limit with gsnb.set_memory_limit(bytes)."
        )


def spell_bytes(size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, 4)
    return f"{size / 1024**power:,.{1 if power else 0}f} {('bytes', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def create_buffer(size: int, usage: int) -> wgpu.GPUBuffer:
    try:
        return get_device().create_buffer(size=size, usage=usage)
    except wgpu.GPUError:
        raise LimitError(f"The device has no room left for a buffer of {spell_bytes(size)}.") from None


def fits(size: int, capacity: int) -> bool:
    """Whether something made for `capacity` may serve for `size` without wasting much."""
    return size <= capacity <= size + size // 9 + 4096


def with_headroom(size: int) -> int:
    """Up to a sixteenth more, so that a result which grows a little still fits. A multiple of 16."""
    step = max(16, 1 << max(size.bit_length() - 5, 0))
    return max(-(-size // step), 1) * step


@dataclass(eq=False, slots=True)
class _Pooled:
    kind: Hashable
    capacity: int
    resource: Any


# Each with its capacity, oldest first. The garbage collector can end a lease at any point, so loops take a copy.
_free: dict[_Pooled, int] = {}
# By the lease's id. Without this, the collector would finalise a resource whose lease is in a reference cycle.
_on_loan: dict[int, _Pooled] = {}


class Lease(Generic[_Resource]):
    """A resource on loan from the pool. It goes back when the lease is no longer referred to."""

    __slots__ = ("resource",)

    def __init__(self, kind: Hashable, size: int, make: Callable[[int], _Resource]) -> None:
        entry = _take(kind, size) or _Pooled(kind, with_headroom(size), make(with_headroom(size)))
        self.resource: _Resource = entry.resource
        _on_loan[id(self)] = entry

    def keep(self) -> None:
        """The resource is never recycled, since someone may hold it for longer than the lease."""
        _on_loan.pop(id(self), None)

    def __del__(self) -> None:
        # At exit, the pool may be gone already.
        if _on_loan and (entry := _on_loan.pop(id(self), None)):
            _free[entry] = entry.capacity
            for oldest in list(_free):
                if len(_free) <= _POOL_ITEMS and sum(_free.values()) <= _POOL_BYTES:
                    break
                _free.pop(oldest, None)


def _take(kind: Hashable, size: int) -> _Pooled | None:
    for entry in reversed(list(_free)):
        if entry.kind == kind and fits(size, entry.capacity) and _free.pop(entry, 0):
            return entry
    return None
