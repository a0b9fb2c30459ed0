"""HLSL and Cg from text to IR."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from gsnb.compiler.front.hlsl import unity
from gsnb.compiler.front.hlsl.effect_files import shader_code
from gsnb.compiler.front.hlsl.entries import Entries
from gsnb.compiler.front.hlsl.entry_point import HlslEntryPoint
from gsnb.compiler.front.hlsl.host_notes import chosen_pass, left_out_warning
from gsnb.compiler.front.hlsl.lowering import HlslLowering
from gsnb.compiler.front.hlsl.parser import HlslParser, join_type_names
from gsnb.compiler.front.hlsl.preprocessor import HlslPreprocessor
from gsnb.compiler.front.hlsl.render_state import draw_settings
from gsnb.compiler.front.hlsl.states import States
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text.engine_names import engine_of, lacking
from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.text.syntax import Declaration, Node
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import DataError, ShaderError
from gsnb.schedule.stages import TESSELLATION_STAGES


class _ParsedText:
    """One stage's view of a source, parsed."""

    def __init__(self, source: SourceText, options: SourceOptions) -> None:
        preprocessor = HlslPreprocessor(source, options)
        self.tokens = shader_code(join_type_names(preprocessor.run()), preprocessor.notes)
        self.notes, self.is_unity = preprocessor.notes, preprocessor.is_unity
        self.is_shaderlab = preprocessor.is_shaderlab
        bundled = unity.declarations(source.stage, preprocessor.macros) if self.is_unity else []
        self.unit = [*bundled, *_parse(self.tokens, bundled)]
        if options.entry_of("pass") is not None and not self.notes.passes and source.stage == "geometry":
            raise DataError("entry names a pass, but this text has no technique and no ShaderLab pass.")
        chosen = self.notes.chosen or (chosen_pass(self.notes.passes, options) if self.notes.passes else None)
        if chosen and not options.entry and (warning := left_out_warning(self.notes.passes, chosen)):
            source.warnings.append(warning)
        self.states = chosen.states if chosen else States()
        named = preprocessor.pragmas or (chosen.stages if chosen and not preprocessor.is_shaderlab else {})
        self.entries = Entries(self.unit, self.tokens, named, options)


def compile_hlsl(source: SourceText, options: SourceOptions, *, is_cg: bool = False) -> Shader:
    text = _ParsedText(source, options)
    entry = text.entries.find(source.stage)
    if entry is None:
        raise text.entries.missing(source.stage)
    lowering = HlslLowering(source, options, text.tokens, text.notes, is_cg=is_cg, is_unity=text.is_unity)
    precise = any(token.value == "precise" for token in text.tokens)
    shader = HlslEntryPoint(lowering).lower(text.unit, entry)
    shader = replace(shader, settings=draw_settings(text.states), precise=precise)
    if text.is_shaderlab and text.states:
        return replace(shader, engine="unity")
    return replace(shader, engine="direct3d") if "cullmode" in text.states else shader


compile_cg = partial(compile_hlsl, is_cg=True)


def holds_stage(source: SourceText, options: SourceOptions) -> bool:
    texts = (file.text.lower() for file in source.with_includes())
    if source.stage in TESSELLATION_STAGES and not any("domain" in text or "hull" in text for text in texts):
        return False  # which spares most programs two more parses
    return _ParsedText(source, options).entries.find(source.stage, optional=True) is not None


def _parse(tokens: list[Token], bundled: list[Node]) -> list[Node]:
    structs = [node.type.token.value for node in bundled if isinstance(node, Declaration) and not node.declarators]
    try:
        return HlslParser(tokens, [*structs, "real"] if bundled else ()).unit()
    except ShaderError as error:
        # One of an engine's macros that nothing defines shows as a fault of syntax, on its line or just after it.
        line = error.line or 0
        for position, token in enumerate(tokens):
            if re.fullmatch("[A-Z0-9]+(_[A-Z0-9]+)+", token.value) and line - 1 <= token.span.line <= line:
                if engine := engine_of(token.value):
                    raise token.error(lacking(token.value, engine)) from None
                if bundled and tokens[position - 1].value in ";{}" and _stands_alone(token, tokens[position + 1 :]):
                    raise token.error(unity.perhaps_lacking(token.value)) from None
        raise


def _stands_alone(word: Token, following: list[Token]) -> bool:
    """Whether what follows the first word of a statement shows that it is no type and no variable."""
    return not following or following[0].value in "(;}" or following[0].span.line > word.span.line
