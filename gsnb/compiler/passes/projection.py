"""Whether a program emits positions in clip space."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from gsnb.compiler.ir.nodes import Call, Emit, Expression, Index, Load, Storage, Swizzle, Variable
from gsnb.compiler.ir.walk import assigned, evaluated, operands, statements, variables_read
from gsnb.compiler.passes.fuse import Fused, fuse
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.pairs import StagePair
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.types import BOOL


def projections(linked: Linked) -> dict[Variable, str]:
    """The uniforms that hold the projection, or a product with it, each with its name."""
    return {
        variable: uniform.name
        for variable, uniform in linked.uniforms.items()
        if uniform.stages and "projection" in (role := uniform.role or "") and "inverse" not in role
    }


def position_code(linked: Linked) -> Fused:
    """The vertex and geometry stages as one block, whose emits give `gl_Position` alone."""
    geometry = linked.geometry_for("points")
    outputs = tuple(each for each in geometry.stored_in(Storage.OUTPUT) if varying_of(each).system == "gl_Position")
    return fuse(StagePair.of(linked, geometry), outputs, 0)


def projecting_uniform(linked: Linked) -> str | None:
    """The name of a projection matrix that `gl_Position` is computed from.

    A matrix that only decides a branch, or whose elements are only looked at, as for a level of detail, is not one.
    """
    if not (matrices := projections(linked)):
        return None
    sources: defaultdict[Variable, set[Variable]] = defaultdict(set)
    pending: list[Variable] = []
    for statement in statements(position_code(linked).block):
        read = set(_values_read(evaluated(statement), matrices))
        if isinstance(statement, Call):
            read |= variables_read(statement.function)
        if isinstance(statement, Emit):
            pending += read
        for variable in assigned(statement):
            sources[variable] |= read
    reached = set(pending)
    while pending:
        new = sources[pending.pop()] - reached
        reached |= new
        pending += new
    return next((name for variable, name in matrices.items() if variable in reached), None)


def _values_read(expressions: Iterable[Expression], matrices: Collection[Variable]) -> Iterator[Variable]:
    pending = list(expressions)
    while pending:
        match expression := pending.pop():
            case Load(variable):
                yield variable
            case Index(base=Index(base=Load(variable))) | Swizzle(base=Index(base=Load(variable))) if (
                variable in matrices
            ):
                pass
            case _ if expression.type != BOOL:
                pending += operands(expression)
