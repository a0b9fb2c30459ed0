"""The code that builds an example, rewritten as a notebook cell that a user can paste and run."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from gsnb.effects.examples import Example


class _AtUsualSize(ast.NodeTransformer):
    """Takes out the benchmark's `scale`, as if it were 1."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(1, kind="scale") if node.id == "scale" else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if _is_scale(node.right) and isinstance(node.op, ast.Mult | ast.Div | ast.FloorDiv):
            return node.left
        if _is_scale(node.left) and isinstance(node.op, ast.Mult | ast.Pow):
            return node.right if isinstance(node.op, ast.Mult) else node.left
        match node:
            case ast.BinOp(ast.Constant(int() as left), ast.Add(), ast.Constant(int() as right)):
                return ast.Constant(left + right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("round"), [ast.Constant(int() | float() as number)]):
                return ast.Constant(round(number))
        return node


def recipe(example: Example) -> str:
    function = ast.parse(textwrap.dedent(inspect.getsource(example.build))).body[0]
    assert isinstance(function, ast.FunctionDef)
    *steps, last = (_AtUsualSize().visit(step) for step in function.body[bool(ast.get_docstring(function)) :])
    used = {node.id for step in (*steps, last) for node in ast.walk(step) if isinstance(node, ast.Name)}
    lines = [ast.unparse(step) for step in steps]
    if not isinstance(last.value, ast.Name):
        lines.append(f"shown = {ast.unparse(last.value)}")
    shown = last.value.id if isinstance(last.value, ast.Name) else "shown"
    arguments = [shown, *(f"{name}={value!r}" for name, value in example.view.items())]
    return "\n".join([*_imports(used, example.build), "", *lines, f"gsnb.show({', '.join(arguments)})"])


def _is_scale(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.kind == "scale"


def _imports(names: set[str], function: Any) -> Iterator[str]:
    plain, by_module = ["gsnb"], dict[str, list[str]]()
    for name in sorted(names & function.__globals__.keys()):
        value = function.__globals__[name]
        if not isinstance(value, ModuleType):
            home = value.__module__ if inspect.isfunction(value) or inspect.isclass(value) else function.__module__
            by_module.setdefault(home, []).append(name)
        elif value.__name__ == f"gsnb.{name}":
            by_module.setdefault("gsnb", []).append(name)
        else:
            plain.append(name if value.__name__ == name else f"{value.__name__} as {name}")
    yield f"import {', '.join(plain)}"
    yield from (f"from {module} import {', '.join(members)}" for module, members in sorted(by_module.items()))
