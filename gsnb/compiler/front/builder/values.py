"""Predicates on types, and unchecked helpers that make IR values."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.schedule.types import (
    FLOAT,
    INT,
    Array,
    Kind,
    Sampler,
    Scalar,
    Struct,
    Type,
    Vector,
    holds,
    innermost,
    nested_types,
    scalar_count,
    scalar_kinds,
    vector,
    vector_size,
)
from gsnb.schedule.vertex_layout import Interpolation


def width(value_type: Type) -> int | None:
    """The number of components of a scalar or a vector. None for any other type."""
    return value_type.size if isinstance(value_type, Vector) else 1 if isinstance(value_type, Scalar) else None


def holds_sampler(value_type: Type) -> bool:
    return holds(value_type, Sampler)


def is_unsized(value_type: Type) -> bool:
    """Whether the type is or holds an array with no length."""
    return any(isinstance(part, Array) and part.length is None for part in nested_types(value_type))


def holds_only_floats(value_type: Type) -> bool:
    return set(scalar_kinds(innermost(value_type))) <= {"float"}


def usual_interpolation(value_type: Type) -> Interpolation:
    """For a varying that names none: only floats can be interpolated."""
    return "smooth" if holds_only_floats(value_type) else "flat"


def empty_struct(name: str) -> Struct:
    """For a type that holds no data, such as a sampler's settings. The IR's structs need a member."""
    return Struct(name, (("unused", INT),))


def zero(value_type: Type) -> Constant:
    return Constant(value_type, fold.zero(value_type))


def float_constant(value: float) -> Constant:
    with np.errstate(over="ignore"):
        return Constant(FLOAT, float(np.float32(value)))


def with_kind(value: Expression, kind: Kind) -> Expression:
    """A scalar or a vector, with each component converted."""
    assert isinstance(value.type, Scalar | Vector)
    return fold.converted(value, vector(kind, vector_size(value.type)))


def bitcast(value: Expression, kind: Kind) -> Expression:
    """A scalar or a vector, with the bits of each component read as another kind."""
    source = kind_of(value.type)
    if "float" not in (source, kind) or source == kind:
        return with_kind(value, kind)
    row = f"floatBitsTo{kind.title()}" if source == "float" else f"{source}BitsToFloat"
    return fold.apply(row, vector(kind, vector_size(value.type)), value)


def joined(parts: Iterable[Expression]) -> Expression:
    """Scalars and vectors of one kind, end to end."""
    first, *rest = parts
    size = sum(scalar_count(part.type) for part in (first, *rest))
    return fold.apply("construct", vector(kind_of(first.type), size), first, *rest) if rest else first
