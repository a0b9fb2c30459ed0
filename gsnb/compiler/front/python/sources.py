"""Finds the text and the `ast` of a function, in a file or in a notebook's cell."""

from __future__ import annotations
import __future__

import ast
import contextlib
import linecache
import os
import types
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from gsnb.compiler.front.python.syntax import FunctionNode, first_line
from gsnb.errors import Span


@dataclass(frozen=True, eq=False)
class PythonText:
    """A whole file or cell. `file` is None for a cell."""

    text: str
    file: str | None = None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def span(self, node: Any, stage: str) -> Span:
        """Of a node that goes on over several lines, the part on its first."""
        line = self.lines[node.lineno - 1]
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        start, end = (len(line.encode()[:offset].decode()) for offset in (node.col_offset, end))  # ast counts bytes
        return Span(stage, node.lineno, start + 1, end - start, line, self.file, self.text)


@lru_cache(maxsize=16)
def _functions_in(text: str, file: str | None) -> tuple[list[FunctionNode], PythonText]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):
        nodes = []
    return [node for node in nodes if isinstance(node, FunctionNode)], PythonText(text, file)


def syntax_of(function: types.FunctionType) -> tuple[FunctionNode, PythonText] | None:
    """None if Python has kept no source."""
    code, path = function.__code__, function.__code__.co_filename
    linecache.checkcache(path)  # a module may have been edited and reloaded
    text = "".join(linecache.getlines(path, function.__globals__))
    text = _timed_cell_of(code) if path == "<timed exec>" else text
    is_file = os.path.isfile(path) and "ipykernel" not in path  # its debugger writes each cell to a file
    nodes, source = _functions_in(text, os.path.basename(path) if is_file else None)
    found = [
        node
        for node in nodes
        if first_line(node) == code.co_firstlineno and getattr(node, "name", "<lambda>") == code.co_name
    ]
    if len(found) > 1:  # lambdas on one line: the innermost around all of the code
        starts = [(line, column) for line, _, column, end in code.co_positions() if end]
        found = [
            n for n in found if all((n.lineno, n.col_offset) <= s < (n.end_lineno, n.end_col_offset) for s in starts)
        ]
    return (found[-1], source) if found else None


def _timed_cell_of(code: types.CodeType) -> str:
    """`%%time` keeps no source. But IPython keeps the cell, as a call with that source for its last argument."""
    from IPython.core.inputtransformer2 import TransformerManager  # here, since only a notebook gets this far

    cells = ("".join(entry[2]) for entry in reversed(list(linecache.cache.values())) if len(entry) > 2)
    for cell in cells:
        if cell.startswith("get_ipython().run_cell_magic('time'"):
            *_, body = (node.value for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Constant))
            with contextlib.suppress(SyntaxError):
                text = str(TransformerManager().transform_cell(str(body)))
                if _contains(
                    compile(text, "", "exec", code.co_flags & __future__.annotations.compiler_flag, True), code
                ):
                    return text
    return ""


def _contains(outer: types.CodeType, code: types.CodeType) -> bool:
    inner = (each for each in outer.co_consts if isinstance(each, types.CodeType))
    return outer == code or any(_contains(each, code) for each in inner)
