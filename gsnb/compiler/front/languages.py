"""The shading languages, and how to tell which one a source is in."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from gsnb.compiler.front.glsl import held_stages
from gsnb.compiler.front.glsl.language import compile_glsl
from gsnb.compiler.front.hlsl import language as hlsl
from gsnb.compiler.front.source_options import SourceOptions, check_choice
from gsnb.compiler.front.text.source import SourceText, without_comments
from gsnb.compiler.front.wgsl import language as wgsl
from gsnb.compiler.ir.shader import Shader
from gsnb.schedule.stages import Language, Stage


@dataclass(frozen=True, slots=True)
class FrontEnd:
    endings: tuple[str, ...]  # of file names, in lower case, that settle the language
    signs: str  # a pattern that only this language's code matches
    compile: Callable[[SourceText, SourceOptions], Shader]
    # Whether a text that was given as the geometry shader also holds the source's stage.
    holds_stage: Callable[[SourceText, SourceOptions], bool]
    # Raises if a compiled text hides a stage behind a macro: one that cannot run, or one of those named.
    refuse_hidden_stages: Callable[[SourceText, SourceOptions, Collection[Stage]], None] = lambda *_: None


_HLSL_ENDINGS = (".hlsl", ".hlsli", ".fx", ".fxh", ".cginc")
_GLSL_SIGNS = r"#[ \t]*version\b|\bEmitVertex\b|\bgl_[A-Z]"
# Signs are tried in this order, and a text with none of them is GLSL.
FRONT_ENDS: dict[Language, FrontEnd] = {
    "wgsl": FrontEnd((".wgsl",), wgsl.SIGNS, wgsl.compile_wgsl, wgsl.holds_stage),
    "cg": FrontEnd((".cg", ".cgfx"), hlsl.CG_SIGNS, hlsl.compile_cg, hlsl.holds_stage, hlsl.refuse_hidden_stages),
    "hlsl": FrontEnd(_HLSL_ENDINGS, hlsl.SIGNS, hlsl.compile_hlsl, hlsl.holds_stage, hlsl.refuse_hidden_stages),
    "glsl": FrontEnd((".glsl",), _GLSL_SIGNS, compile_glsl, held_stages.holds_stage, held_stages.refuse_hidden_stages),
}
# GLSL, with the conventions of one API whatever its text suggests.
_GLSL_DIALECTS = ("opengl", "vulkan")


def front_end_of(source: SourceText, options: SourceOptions) -> FrontEnd:
    check_choice("language", options.dialect, (*FRONT_ENDS, *_GLSL_DIALECTS))
    named = "glsl" if options.dialect in _GLSL_DIALECTS else options.dialect
    ending = source.path.suffix.lower() if source.path else None
    for name, front_end in FRONT_ENDS.items():
        if name == named or (named is None and ending in front_end.endings):
            return front_end
    code = without_comments(source.text)
    return next((end for end in FRONT_ENDS.values() if re.search(end.signs, code)), FRONT_ENDS["glsl"])


def may_be_cg(source: SourceText) -> bool:
    """For a source that was taken as HLSL: whether neither its file's ending nor its text rules out Cg."""
    is_named = source.path is not None and source.path.suffix.lower() in _HLSL_ENDINGS
    return not is_named and not re.search(hlsl.DIRECT3D_SIGNS, without_comments(source.text))
