"""The macros by which one text tells its stages apart, such as VERTEX_SHADER, _GEOMETRY_ or COMPILING_FS."""

from __future__ import annotations

import re

from gsnb.compiler.front.other_stages import other_stage_named
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text.source import SourceText, without_comments
from gsnb.errors import Span
from gsnb.schedule.stages import Stage

_WORDS: dict[Stage, str] = {
    "vertex": "VERTEX|VERT|VTX|VS|VSH|VP|V_?SHADER",
    "geometry": "GEOMETRY|GEOM|GEO|GS|GSH|GP|G_?SHADER",
    "fragment": "FRAGMENT|FRAG|FS|FSH|FP|PIXEL|PS|[FP]_?SHADER",
}
_BEFORE = r"_*(?:(?:COMPILING|COMPILE|BUILDING|BUILD|STAGE|SHADER|SHADERTYPE|TYPE|IS|GL|GLSL)_)*"
_AFTER = r"(?:_?(?:SHADER|PROGRAM|STAGE|BUILD))*_*"
_CONDITION = r"#[ \t]*(?:if|elif|ifdef|ifndef)\b([^\n/]*)"


def tested_macros(text: str, options: SourceOptions) -> list[str]:
    """Those that the text tests and nothing defines."""
    tests = " ".join(re.findall(_CONDITION, text))
    defined = {"defined", *re.findall(r"#[ \t]*define[ \t]+(\w+)", text), *(options.defines or ())}
    return sorted(set(re.findall(r"\b[A-Za-z_]\w{1,63}\b", tests, re.ASCII)) - defined)


def stage_macros(text: str, options: SourceOptions) -> dict[Stage, list[str]]:
    """For each stage, the macros that name it, which the text tests and nothing else defines."""
    names = tested_macros(text, options)
    return {
        stage: [name for name in names if re.fullmatch(f"{_BEFORE}(?:{words}){_AFTER}", name, re.IGNORECASE)]
        for stage, words in _WORDS.items()
    }


def other_stage_macros(source: SourceText, options: SourceOptions) -> dict[str, str]:
    """The macros in a source or its includes that name a stage which gsnb does not run, each with that stage."""
    names = (name for file in source.with_includes() for name in tested_macros(file.text, options))
    cores = {name: re.sub(f"^{_BEFORE}|{_AFTER}$", "", name, flags=re.IGNORECASE) for name in names}
    return {name: stage for name, core in cores.items() if (stage := other_stage_named(core))}


def where_tested(macro: str, source: SourceText) -> Span | None:
    for file in source.with_includes():
        for condition in re.finditer(_CONDITION, without_comments(file.text)):
            if name := re.search(rf"\b{macro}\b", condition[1]):
                return file.span(condition.start(1) + name.start(), len(macro))
    return None
