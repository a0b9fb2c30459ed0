"""Where values lie in a storage buffer under OpenGL's std430 and std140 rules or tightly packed, in 32-bit words."""

from __future__ import annotations

from gsnb.compiler.ir.types import Array, Matrix, Scalar, Struct, Type, Vector, element_type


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
        return max(alignment(member, packing) for _, member in value_type.members)
    return alignment(element_type(value_type), packing)


def stride(container: Type, packing: str) -> int:
    """From one element of an array, column of a matrix or component of a vector to the next."""
    if isinstance(container, Vector):
        return 1
    return _round_up(size(element_type(container), packing), alignment(container, packing))


def member_offsets(struct: Struct, packing: str) -> list[int]:
    offsets, end = [], 0
    for _, member in struct.members:
        offsets.append(_round_up(end, alignment(member, packing)))
        end = offsets[-1] + size(member, packing)
    return offsets


def size(value_type: Type, packing: str) -> int:
    """An array with no length counts as empty."""
    match value_type:
        case Vector(_, count) | Matrix(count) | Array(_, count):
            return (count or 0) * stride(value_type, packing)
        case Struct(_, members):
            end = member_offsets(value_type, packing)[-1] + size(members[-1][1], packing)
            return _round_up(end, alignment(value_type, packing))
    return 1
