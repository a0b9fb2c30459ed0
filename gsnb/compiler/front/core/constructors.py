"""Scalars, vectors and matrices built from any mix of others, as GLSL's constructors build them."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.core import access
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.builder import Builder
from gsnb.compiler.front.core.conversions import width, with_kind
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.schedule.types import FLOAT, Kind, Matrix, Scalar, Type, Vector, scalar_count


def zero(value_type: Type) -> Constant:
    return Constant(value_type, fold.zero(value_type))


def construct_numeric(
    builder: Builder, target: Scalar | Vector | Matrix, arguments: Sequence[Expression], where: Token
) -> Expression:
    for argument in arguments:
        if not isinstance(argument.type, Scalar | Vector | Matrix):
            raise where.error(f"{article(target)} cannot be made from {article(argument.type)}.")
    only = arguments[0] if len(arguments) == 1 else None
    if only and only.type == target:
        return only
    if only and isinstance(target, Matrix) and not isinstance(only.type, Vector):
        return _diagonal(builder, target, only) if isinstance(only.type, Scalar) else _resize(builder, target, only)
    if only and isinstance(target, Vector) and isinstance(only.type, Scalar):
        return fold.apply("construct", target, with_kind(only, target.kind))
    counts, wanted = [scalar_count(argument.type) for argument in arguments], scalar_count(target)
    if sum(counts) < wanted or sum(counts[:-1]) >= wanted:
        raise where.error(f"{article(target)} has {wanted} component{'s' * (wanted > 1)}, but got {sum(counts)}.")
    if isinstance(target, Matrix):
        return fold.apply("construct", target, *regroup(builder, arguments, "float", target.rows, target.columns))
    return regroup(builder, arguments, target.kind, wanted, 1)[0]


def regroup(builder: Builder, arguments: Sequence[Expression], kind: Kind, size: int, count: int) -> list[Expression]:
    """The first components of the arguments, in order, as `count` scalars or vectors of `size` components."""
    pieces: list[Expression] = []
    for argument in arguments:
        if isinstance(argument.type, Matrix):
            matrix = builder.share(argument, "matrix")
            pieces += (access.element(matrix, column) for column in range(argument.type.columns))
        else:
            pieces.append(argument)
    pieces.reverse()
    groups: list[Expression] = []
    while len(groups) < count:
        parts, missing = [], size
        while missing:
            piece = pieces.pop()
            available = width(piece.type) or 1
            if available > missing:
                if len(groups) + 1 < count:
                    piece = builder.share(piece)
                    pieces.append(access.swizzle(piece, range(missing, available)))
                piece, available = access.swizzle(piece, range(missing)), missing
            parts.append(with_kind(piece, kind))
            missing -= available
        groups.append(parts[0] if len(parts) == 1 else fold.apply("construct", Vector(kind, size), *parts))
    return groups


def _diagonal(builder: Builder, target: Matrix, value: Expression) -> Expression:
    entry = builder.share(with_kind(value, "float"), "diagonal")
    columns = [[entry if r == c else zero(FLOAT) for r in range(target.rows)] for c in range(target.columns)]
    return _from_columns(target, columns)


def _resize(builder: Builder, target: Matrix, value: Expression) -> Expression:
    """The top left corner of the matrix, filled up from the identity."""
    assert isinstance(value.type, Matrix)
    source, matrix = value.type, builder.share(value, "matrix")
    columns = []
    for column in range(target.columns):
        kept = min(source.rows, target.rows) if column < source.columns else 0
        parts = [access.swizzle(access.element(matrix, column), range(kept))] if kept else []
        columns.append(parts + [Constant(FLOAT, float(row == column)) for row in range(kept, target.rows)])
    return _from_columns(target, columns)


def _from_columns(target: Matrix, columns: Sequence[Sequence[Expression]]) -> Expression:
    column_type = Vector("float", target.rows)
    vectors = [parts[0] if len(parts) == 1 else fold.apply("construct", column_type, *parts) for parts in columns]
    return fold.apply("construct", target, *vectors)
