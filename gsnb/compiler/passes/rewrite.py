"""Copying an entry function, and all that it calls, with some expressions or statements changed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from gsnb.compiler.ir.nodes import Block, Call, Expression, Function, Statement
from gsnb.compiler.ir.walk import map_expressions, map_operands, map_statements, reachable_functions


def rewritten(entry: Function, change: Callable[[Expression], Expression]) -> Function:
    """`change` sees every expression, after its operands."""

    def change_expression(expression: Expression) -> Expression:
        return change(map_operands(expression, change_expression))

    return with_statements_changed(entry, lambda statement: map_expressions(statement, change_expression))


def with_statements_changed(entry: Function, change: Callable[[Statement], Statement | None]) -> Function:
    """`change` sees every statement of the original, before those of its inner blocks. None leaves one out."""
    return _copied(entry, lambda function: function.body, change)


def with_bodies_changed(entry: Function, body_of: Callable[[Function], Block]) -> Function:
    """`body_of` sees each original function, a callee before its callers."""
    return _copied(entry, body_of, lambda statement: statement)


def _copied(
    entry: Function, body_of: Callable[[Function], Block], change: Callable[[Statement], Statement | None]
) -> Function:
    copies: dict[Function, Function] = {}

    def relinked(original: Statement) -> Statement | None:
        statement = change(original)
        return replace(statement, function=copies[statement.function]) if isinstance(statement, Call) else statement

    for function in reachable_functions(entry):
        copies[function] = replace(function, body=map_statements(body_of(function), relinked))
    return copies[entry]
