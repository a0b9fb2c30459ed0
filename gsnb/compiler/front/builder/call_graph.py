"""Checks that need every function: recursion, missing bodies, and how deep calls go."""

from __future__ import annotations

from collections.abc import Container

from gsnb.compiler.front import limits
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Call, Function
from gsnb.errors import ShaderError


def check_calls(entry: Function, defined: Container[Function]) -> None:
    measured: dict[Function, int] = {}

    def measure(path: list[Function]) -> int:
        """How deep the calls of the last function go."""
        depth = 0
        for statement in walk.statements(path[-1].body):
            if not isinstance(statement, Call):
                continue
            callee = statement.function
            if callee in path:
                cycle = " -> ".join(function.name for function in [*path[path.index(callee) :], callee])
                raise ShaderError(f"shaders cannot recurse, but this call does: {cycle}. Use a loop.", statement.span)
            if callee not in defined:
                raise ShaderError(f"'{callee.name}' is declared, but has no body.", statement.span)
            if callee not in measured and len(path) <= limits.CALL_DEPTH:
                measured[callee] = measure([*path, callee])
            inner_depth = measured.get(callee, 0)
            depth = max(depth, inner_depth + 1)
            if len(path) + inner_depth > limits.CALL_DEPTH:
                raise ShaderError(f"calls nest more than {limits.CALL_DEPTH} deep here.", statement.span)
        return depth

    measure([entry])
