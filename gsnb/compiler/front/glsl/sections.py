"""Which part of a text belongs to which stage, where an engine would cut it up before compiling it."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from gsnb.compiler.front.text.source import without_comments
from gsnb.compiler.ir.shader import Stage

_STAGES: dict[str, Stage] = {"v": "vertex", "g": "geometry", "f": "fragment", "p": "fragment"}
_NAME = r"(vert(?:ex)?|geom(?:etry)?|frag(?:ment)?|pixel)"
_HEADING = re.compile(
    rf"^[ \t]*(?:[#$@][ \t]*(?:shader|type|stage|region|section|pragma[ \t]+(?:shader_)?stage)"
    rf"[ \t:(]+{_NAME}\b(?:.*\S)?"
    rf"|(?:[#@$]+|#?\[|[-~=]{{2,}})[ \t]*(?:GL_)?{_NAME}(?:[ _]?shader)?"
    r"(?:[ \t]*[-~=#\]]+)?(?=[ \t]*$))",
    re.IGNORECASE | re.MULTILINE,
)
# A file that C++ includes as a string literal.
_RAW_STRING = re.compile(r'\s*(R"(\w{0,16})\().*(\)\2";?)\s*', re.DOTALL)


class _Section(NamedTuple):
    stage: Stage
    start: int
    code_start: int


def section_stages(text: str) -> set[Stage]:
    return {section.stage for section in _sections(without_comments(_unquoted(text)))}


def stage_code(text: str, stage: Stage) -> str:
    """The text, with spaces in place of all that is not meant for the stage's compiler."""
    text = _unquoted(text)
    sections = _sections(without_comments(text))
    ends = [*(section.start for section in sections), len(text)]
    pieces = [text[: ends[0]]]
    for section, end in zip(sections, ends[1:], strict=True):
        kept = section.code_start if section.stage == stage else end
        pieces += [_blank(text[section.start : kept]), text[kept:end]]
    return "".join(pieces)


def _unquoted(text: str) -> str:
    if raw := _RAW_STRING.fullmatch(without_comments(text)):
        return _blank(text[: raw.end(1)]) + text[raw.end(1) : raw.start(3)] + _blank(text[raw.start(3) :])
    return text


def _blank(text: str) -> str:
    return re.sub(".", " ", text)


def _sections(code: str) -> list[_Section]:
    headings = _HEADING.finditer(code)
    named = [_Section(_STAGES[(found[1] or found[2])[0].lower()], *found.span()) for found in headings]
    return named or _whole_shaders(code)


def _whole_shaders(code: str) -> list[_Section]:
    """Shaders that were pasted one after another, each from its #version on. What they do tells their stages."""
    starts = [found.start() for found in re.finditer(r"^[ \t]*#[ \t]*version\b", code, re.MULTILINE)]
    parts = [code[start:end] for start, end in pairwise([*starts, len(code)])]
    if len(parts) not in (2, 3) or not all(map(_is_whole_shader, parts)):
        return []
    told = list(map(_evident_stage, parts))
    stages: list[Stage] = [
        stage or ("fragment" if "vertex" in told or place else "vertex") for place, stage in enumerate(told)
    ]
    return list(map(_Section, stages, starts, starts)) if len(set(stages)) == len(stages) else []


def _is_whole_shader(code: str) -> bool:
    opened, closed = (len(re.findall(rf"#[ \t]*{word}", code)) for word in ("if", "endif"))
    return opened == closed and re.search(r"\bvoid\s+main\b", code) is not None


def _evident_stage(code: str) -> Stage | None:
    if re.search(r"\b(Emit(Stream)?Vertex|max_vertices)\b", code):
        return "geometry"
    if re.search(r"\b(gl_Position|gl_Vertex\w*|gl_Instance\w+|attribute)\b", code):
        return "vertex"
    return "fragment" if re.search(r"\b(gl_Frag\w+|discard)\b", code) else None
