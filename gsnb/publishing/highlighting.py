"""Source text as HTML, with shaders in their own language even where a Python cell holds them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.token import Token
from pygments.util import ClassNotFound

from gsnb.compiler.front import signs
from gsnb.compiler.front.text.source import without_comments

_MAGIC = re.compile(r"\s*%%\w+_shader\b.*")
_LONG_STRING = re.compile(r"(\"\"\"|''')(.*?)\1", re.DOTALL)
_SHADER_SIGNS = re.compile(r"\bvoid\s+\w+\s*\(|\bfn\s+\w+\s*\(")
_LANGUAGE_SIGNS = {"python": r"\bdef\s+\w+\s*\("} | signs.PATTERNS
_BUILT_IN = re.compile(r"gl_\w+|Emit(Stream)?Vertex|End(Stream)?Primitive|emitVertex|[rR]estartStrip|Append|end_strip")
# The kinds that page.css colours. The first that fits is taken, and any other text gets no element.
_KINDS = (
    *(Token.Comment.Preproc, Token.Comment, Token.Keyword.Type, Token.Keyword, Token.Operator.Word),
    *(Token.String, Token.Number, Token.Name.Builtin, Token.Name.Decorator),
)

Tokens = Iterator[tuple[Any, str]]


def highlighted(text: str, language: str) -> Markup:
    """`language` is one that Pygments knows, or "shader" to tell it from the text."""
    text = text.strip("\n")
    tokens = _cell_tokens(text) if language == "python" else _tokens(text, language)
    merged = ((next((kind for kind in _KINDS if token in kind), Token.Text), value) for token, value in tokens)
    return Markup(pygments.format(merged, HtmlFormatter(nowrap=True)).rstrip())


def cell_language(text: str) -> str:
    """Of a Python cell: the shader's language if a magic makes the cell a shader."""
    return _shader_language(text) if _MAGIC.match(text) else "python"


def _shader_language(text: str) -> str:
    code = without_comments(text)
    return next((language for language, pattern in _LANGUAGE_SIGNS.items() if re.search(pattern, code)), "glsl")


def _cell_tokens(text: str) -> Tokens:
    if magic := _MAGIC.match(text):
        yield Token.Comment.Preproc, magic[0]
        yield from _tokens(text[magic.end() :], "shader")
        return
    done = 0
    for string in _LONG_STRING.finditer(text):
        if _SHADER_SIGNS.search(string[2]):
            yield from _tokens(text[done : string.start()], "python")
            yield from [(Token.String, string[1]), *_tokens(string[2], "shader"), (Token.String, string[1])]
            done = string.end()
    yield from _tokens(text[done:], "python")


def _tokens(text: str, language: str) -> Tokens:
    language = {"shader": _shader_language(text), "cg": "hlsl"}.get(language, language)
    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        yield Token.Text, text
        return
    for token, value in lexer.get_tokens(text):
        yield Token.Name.Builtin if token in Token.Name and _BUILT_IN.fullmatch(value) else token, value
