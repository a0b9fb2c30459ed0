"""GLSL from text to IR."""

from __future__ import annotations

from dataclasses import replace

from gsnb.compiler.front.glsl.lowering import GlslLowering
from gsnb.compiler.front.glsl.preprocessor import GlslPreprocessor
from gsnb.compiler.front.glsl.qualifiers import QUALIFIERS
from gsnb.compiler.front.glsl.translation_unit import GlslUnit
from gsnb.compiler.front.glsl.vulkan import VULKAN, needs_vulkan
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text.parser import Parser
from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir.shader import Shader


def _without_extension_syntax(tokens: list[Token]) -> list[Token]:
    """Drops hints such as `[[unroll]]`, and spells EXT_gpu_shader4's `unsigned int` as one word."""
    kept: list[Token] = []
    start = None
    for token in tokens:
        pair = f"{kept[-1].value} {token.value}" if kept else ""
        kept.append(token)
        if pair == "unsigned int":
            kept[-2:] = [Token(token.type, "uint", token.shown)]
        elif pair == "[ [":
            start = len(kept) - 2
        elif pair == "] ]" and start is not None:
            del kept[start:]
            start = None
    return kept


def compile_glsl(source: SourceText, options: SourceOptions) -> Shader:
    preprocessor = GlslPreprocessor(source, options)
    tokens = _without_extension_syntax(preprocessor.run())
    unit = Parser(tokens, QUALIFIERS).unit()
    shader = GlslUnit(GlslLowering(source, options)).lower(unit, options.entry_of(source.stage) or "main")
    precise = preprocessor.all_invariant or any(token.value in ("precise", "invariant") for token in tokens)
    if options.dialect == "vulkan" or (options.dialect != "opengl" and needs_vulkan(unit, tokens)):
        shader = replace(shader, conventions=VULKAN)
    return replace(shader, precise=precise)
