"""Visiting and rebuilding the IR, so that a pass spells out only the nodes that it cares about."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from gsnb.compiler.ir.nodes import (
    Apply,
    Assign,
    Block,
    Break,
    Call,
    Declare,
    Emit,
    Expression,
    Function,
    If,
    Index,
    Load,
    Loop,
    Member,
    Once,
    Return,
    Statement,
    Swizzle,
    Variable,
)


def operands(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Apply():
            return expression.arguments
        case Index():
            return expression.base, expression.index
        case Member() | Swizzle():
            return (expression.base,)
    return ()


def map_operands(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    match expression:
        case Apply():
            arguments = tuple(map(change, expression.arguments))
            return Apply(expression.type, expression.operation, arguments, expression.pinned, expression.hidden)
        case Index():
            return Index(expression.type, change(expression.base), change(expression.index))
        case Member():
            return Member(expression.type, change(expression.base), expression.index)
        case Swizzle():
            return Swizzle(expression.type, change(expression.base), expression.components)
    return expression


def subexpressions(*roots: Expression) -> Iterator[Expression]:
    """The roots and all that they contain."""
    pending = list(reversed(roots))
    while pending:
        expression = pending.pop()
        yield expression
        pending.extend(reversed(operands(expression)))


def loaded(*roots: Expression) -> Iterator[Variable]:
    return (expression.variable for expression in subexpressions(*roots) if isinstance(expression, Load))


def root_variable(chain: Expression) -> Variable | None:
    """The variable at the bottom of a chain of members, indices and swizzles."""
    while isinstance(chain, Member | Index | Swizzle):
        chain = chain.base
    return chain.variable if isinstance(chain, Load) else None


def chain_indices(chain: Expression) -> Iterator[Expression]:
    while isinstance(chain, Member | Index | Swizzle):
        if isinstance(chain, Index):
            yield chain.index
        chain = chain.base


def evaluated(statement: Statement) -> tuple[Expression, ...]:
    """The expressions whose values the statement itself reads, without those of its inner blocks."""
    match statement:
        case Assign():
            return statement.value, *chain_indices(statement.target)
        case Declare():
            return (statement.value,)
        case Call():
            return statement.arguments
        case Emit():
            return statement.values
        case If():
            return (statement.condition,)
        case Return() if statement.value is not None:
            return (statement.value,)
    return ()


def assigned(statement: Statement) -> tuple[Variable, ...]:
    """The variables that the statement itself writes or declares, without those of inner blocks or a callee."""
    targets: list[Variable | None] = []
    match statement:
        case Assign():
            targets = [root_variable(statement.target)]
        case Declare():
            targets = [statement.variable]
        case Call():
            pairs = zip(statement.function.parameters, statement.arguments, strict=True)
            targets = [root_variable(argument) for parameter, argument in pairs if parameter.direction != "in"]
            targets.append(statement.result)
    return tuple(target for target in targets if target is not None)


def inner_blocks(statement: Statement) -> tuple[Block, ...]:
    match statement:
        case If():
            return statement.accept, statement.reject
        case Loop():
            return statement.body, statement.step
        case Once():
            return (statement.body,)
    return ()


def map_blocks(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    match statement:
        case If():
            return replace(statement, accept=change(statement.accept), reject=change(statement.reject))
        case Loop():
            return replace(statement, body=change(statement.body), step=change(statement.step))
        case Once():
            return replace(statement, body=change(statement.body))
    return statement


def map_expressions(statement: Statement, change: Callable[[Expression], Expression]) -> Statement:
    """Changes the statement's own expressions, an assignment's target among them."""
    match statement:
        case Assign():
            return replace(statement, target=change(statement.target), value=change(statement.value))
        case Declare():
            return replace(statement, value=change(statement.value))
        case Call():
            return replace(statement, arguments=tuple(map(change, statement.arguments)))
        case Emit():
            return replace(statement, values=tuple(map(change, statement.values)))
        case If():
            return replace(statement, condition=change(statement.condition))
        case Return() if statement.value is not None:
            return replace(statement, value=change(statement.value))
    return statement


def loop_test(loop: Loop) -> Expression | None:
    """The condition that opens the loop's body, if there is one."""
    match loop.body:
        case (If(condition, (), (Break(),)), *_):
            return condition
    return None


def statements(block: Block) -> Iterator[Statement]:
    """Every statement of the block and of its inner blocks, in source order. Calls are not followed."""
    for statement in block:
        yield statement
        for inner in inner_blocks(statement):
            yield from statements(inner)


def reachable_functions(entry: Function) -> list[Function]:
    """`entry` and all that it can call, each callee before its callers."""
    found: dict[Function, None] = {}

    def visit(function: Function) -> None:
        for statement in statements(function.body):
            if isinstance(statement, Call) and statement.function not in found:
                visit(statement.function)
        found[function] = None

    visit(entry)
    return list(found)


def reachable_statements(entry: Function) -> Iterator[Statement]:
    for function in reachable_functions(entry):
        yield from statements(function.body)


def variables_read(entry: Function) -> set[Variable]:
    return {variable for statement in reachable_statements(entry) for variable in loaded(*evaluated(statement))}


def variables_written(entry: Function) -> set[Variable]:
    return {variable for statement in reachable_statements(entry) for variable in assigned(statement)}
