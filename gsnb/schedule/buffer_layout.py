"""Where values lie in a storage buffer under OpenGL's std430 and std140 rules or tightly packed, in 32-bit words."""

from __future__ import annotations

from itertools import repeat

from gsnb.schedule.types import Array, Matrix, Scalar, Struct, Type, Vector, element_type


def _round_up(words: int, multiple: int) -> int:
    return -(-words // multiple) * multiple


def alignment(value_type: Type, packing: str) -> int:
    if isinstance(value_type, Scalar) or packing == "tight":
        return 1
    if isinstance(value_type, Vector):
        return 2 if value_type.size == 2 else 4
    if packing == "std140":
        return 4
    if isinstance(value_type, Struct):
        asked = (aligned for aligned, _ in value_type.placement)
        return max([*asked, *(alignment(member, packing) for _, member in value_type.members)])
    return alignment(element_type(value_type), packing)


def stride(container: Type, packing: str) -> int:
    """From one element of an array, column of a matrix or component of a vector to the next."""
    if isinstance(container, Vector):
        return 1
    return _round_up(size(element_type(container), packing), alignment(container, packing))


def _extents(struct: Struct, packing: str) -> list[range]:
    extents = [range(0)]
    asked = zip(struct.members, struct.placement or repeat((1, 0)), struct.offsets or repeat(0), strict=False)
    for (_, member), (aligned, words), offset in asked:
        start = _round_up(max(extents[-1].stop, offset), max(alignment(member, packing), aligned))
        extents.append(range(start, start + max(size(member, packing), words)))
    return extents[1:]


def member_offsets(struct: Struct, packing: str) -> list[int]:
    return [extent.start for extent in _extents(struct, packing)]


def size(value_type: Type, packing: str) -> int:
    """An array with no length counts as empty."""
    match value_type:
        case Vector(_, count) | Matrix(count) | Array(_, count):
            return (count or 0) * stride(value_type, packing)
        case Struct():
            return _round_up(_extents(value_type, packing)[-1].stop, alignment(value_type, packing))
    return 1
