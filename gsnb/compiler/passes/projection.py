"""Whether a program emits positions in clip space."""

from __future__ import annotations

from collections import defaultdict

from gsnb.compiler.ir.nodes import Call, Emit, Storage, Variable
from gsnb.compiler.ir.walk import assigned, evaluated, loaded, statements, variables_read
from gsnb.compiler.passes.fuse import fuse
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.pairs import Pair
from gsnb.compiler.passes.varyings import varying_of


def projecting_uniform(linked: Linked) -> str | None:
    """The name of a projection matrix that `gl_Position` is computed from. One that only decides a branch is not."""
    matrices = {
        uniform.variable: name
        for name, uniform in linked.uniforms.items()
        if uniform.stages and "projection" in (role := uniform.role or "") and "inverse" not in role
    }
    if not matrices:
        return None
    geometry = linked.geometry_for("points")
    outputs = tuple(each for each in geometry.stored_in(Storage.OUTPUT) if varying_of(each).system == "gl_Position")
    sources: defaultdict[Variable, set[Variable]] = defaultdict(set)
    pending: list[Variable] = []
    for statement in statements(fuse(Pair.of(linked, geometry), outputs, 0).block):
        read = set(loaded(*evaluated(statement)))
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
