"""GLSL from text to IR, for OpenGL or for Vulkan."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from gsnb.compiler.front.glsl.lowering import GlslLowering
from gsnb.compiler.front.glsl.preprocessor import GlslPreprocessor
from gsnb.compiler.front.glsl.qualifiers import QUALIFIERS, refuse_unsupported_word
from gsnb.compiler.front.glsl.translation_unit import GlslUnit
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.parser import Parser
from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.text.tokens import Token, without_runs
from gsnb.compiler.ir.nodes import Function, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import ShaderError
from gsnb.schedule.stages import DIRECT3D

VULKAN = replace(DIRECT3D, clip_y_down=True)

_VULKAN_LAYOUTS = ("set", "push_constant", "constant_id", "input_attachment_index")
_VULKAN_VARIABLES = ("gl_VertexIndex", "gl_InstanceIndex")
_VULKAN_TYPE = re.compile(r"sampler(Shadow)?|[iu]?texture([123]D|Cube|Buffer|2DRect)(Array)?")


class _GlslParser(Parser):
    def _explain(self, position: int, accepted: set[str]) -> ShaderError:
        # The grammar has no rule for `subroutine(Type)`, which stands before each function of that type.
        if (self.text_at(position), self.text_at(position + 1)) == ("subroutine", "("):
            refuse_unsupported_word(self.tokens[position])
        return super()._explain(position, accepted)


def _without_extension_syntax(tokens: list[Token]) -> list[Token]:
    """Drops hints such as `[[unroll]]`, and spells EXT_gpu_shader4's `unsigned int` as one word."""
    kept: list[Token] = []
    for token in without_runs(tokens, ["[", "["], ["]", "]"]):
        is_uint = token.value == "int" and kept and kept[-1].value == "unsigned"
        kept.append(Token(kept.pop().type, "uint", token.shown) if is_uint else token)
    return kept


def compile_glsl(source: SourceText, options: SourceOptions) -> Shader:
    preprocessor = GlslPreprocessor(source, options)
    tokens = _without_extension_syntax(preprocessor.run())
    unit = _GlslParser(tokens, QUALIFIERS).unit()
    shader = GlslUnit(GlslLowering(source, options)).lower(unit, options.entry_of(source.stage) or "main")
    precise = preprocessor.all_invariant or any(token.value in ("precise", "invariant") for token in tokens)
    if options.dialect == "vulkan" or (options.dialect != "opengl" and _needs_vulkan(unit, tokens)):
        shader = replace(shader, conventions=VULKAN)
        if source.stage == "tess_evaluation" and (layout := shader.tessellation):
            # Vulkan's v runs downward, which turns the winding about.
            shader = replace(shader, tessellation=replace(layout, winding="ccw" if layout.winding == "cw" else "cw"))
    return replace(shader, precise=precise)


def lower_library(source: SourceText, options: SourceOptions) -> tuple[dict[str, list[Function]], list[Variable]]:
    """The functions and the globals of a file that has no entry point, for another front end to use."""
    lowering = GlslLowering(source, options)
    lowering.builder.leaves_marks = False  # to that front end, these are built-in functions
    GlslUnit(lowering).declare_all(_GlslParser(GlslPreprocessor(source, options).run(), QUALIFIERS).unit())
    return lowering.functions, lowering.builder.variables


def _needs_vulkan(unit: Sequence[syntax.Node], tokens: Sequence[Token]) -> bool:
    """Whether the shader has something that only Vulkan's GLSL allows."""
    declarations = [node for node in unit if isinstance(node, syntax.Declaration | syntax.InterfaceBlock)]
    types = [node.type for node in declarations if isinstance(node, syntax.Declaration)]
    built_in = {named.token.value for named in types} - {named.token.value for named in types if named.members}
    return (
        any(name in node.qualifiers.layout for node in declarations for name in _VULKAN_LAYOUTS)
        or any(map(_VULKAN_TYPE.fullmatch, built_in))
        or any(token.value in _VULKAN_VARIABLES for token in tokens)
    )
