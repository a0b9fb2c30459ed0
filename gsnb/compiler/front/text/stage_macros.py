"""The macros by which one text tells its stages apart, such as VERTEX_SHADER, _GEOMETRY_ or COMPILING_FS."""

from __future__ import annotations

import re

from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.ir.shader import Stage

_WORDS: dict[Stage, str] = {
    "vertex": "VERTEX|VERT|VS|VSH|VP",
    "geometry": "GEOMETRY|GEOM|GEO|GS|GSH|GP",
    "fragment": "FRAGMENT|FRAG|FS|FSH|FP|PIXEL|PS",
}
_BEFORE = r"_*(?:(?:COMPILING|COMPILE|BUILDING|BUILD|STAGE|SHADER|SHADERTYPE|TYPE|IS|GL|GLSL)_)*"
_AFTER = r"(?:_?(?:SHADER|PROGRAM|STAGE|BUILD))*_*"


def stage_macros(text: str, options: SourceOptions) -> dict[Stage, list[str]]:
    """For each stage, the macros that name it, which the text tests and nothing else defines."""
    tests = " ".join(re.findall(r"#[ \t]*(?:if|elif|ifdef|ifndef)\b([^\n/]*)", text))
    defined = {*re.findall(r"#[ \t]*define[ \t]+(\w+)", text), *(options.defines or ())}
    names = sorted(set(re.findall(r"\w{2,40}", tests, re.ASCII)) - defined)
    return {
        stage: [name for name in names if re.fullmatch(f"{_BEFORE}(?:{words}){_AFTER}", name, re.IGNORECASE)]
        for stage, words in _WORDS.items()
    }
