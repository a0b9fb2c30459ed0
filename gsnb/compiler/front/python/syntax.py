"""Questions about a function's `ast`: its defaults, its body and the names that it assigns."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

FunctionNode: TypeAlias = ast.FunctionDef | ast.Lambda


def first_line(node: FunctionNode) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def default_nodes(node: FunctionNode) -> dict[str, ast.expr]:
    arguments = node.args
    pairs = (
        *zip(reversed(arguments.posonlyargs + arguments.args), reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    )
    return {parameter.arg: default for parameter, default in pairs if default}


def body_of(node: FunctionNode) -> list[ast.stmt]:
    return node.body if isinstance(node, ast.FunctionDef) else [ast.copy_location(ast.Return(node.body), node.body)]


def own_nodes(*roots: ast.AST) -> Iterator[ast.AST]:
    """The roots and all below them, but for the insides of nested functions and the targets of comprehensions."""
    pending = list(roots)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.comprehension):
            pending += (node.iter, *node.ifs)
        elif not isinstance(node, FunctionNode):
            pending += ast.iter_child_nodes(node)


def assigned_names(*roots: ast.AST) -> set[str]:
    nodes = list(own_nodes(*roots))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.name for node in nodes if isinstance(node, ast.FunctionDef)}


@lru_cache(maxsize=256)
def local_names(function: FunctionNode) -> frozenset[str]:
    parameters = {node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)}
    outer = (node.names for node in own_nodes(*body_of(function)) if isinstance(node, ast.Nonlocal | ast.Global))
    return frozenset(parameters | assigned_names(*body_of(function))).difference(*outer)


@lru_cache(maxsize=256)
def makes_closures(function: FunctionNode) -> bool:
    return any(isinstance(node, FunctionNode) for node in own_nodes(*body_of(function)))
