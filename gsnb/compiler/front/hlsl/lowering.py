"""The parts that lower a stage of HLSL or Cg."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gsnb.compiler.front.builder.layout_settings import LayoutSettings
from gsnb.compiler.front.builder.typed import TypedBuilder
from gsnb.compiler.front.hlsl import parser
from gsnb.compiler.front.hlsl.calls import HlslCalls
from gsnb.compiler.front.hlsl.conversions import HLSL_CONVERSIONS
from gsnb.compiler.front.hlsl.declarations import HlslDeclarations
from gsnb.compiler.front.hlsl.expressions import HlslExpressions, ScatteringSequencer
from gsnb.compiler.front.hlsl.global_variables import HlslGlobals
from gsnb.compiler.front.hlsl.host_notes import HostNotes
from gsnb.compiler.front.hlsl.intrinsics import Intrinsics
from gsnb.compiler.front.hlsl.names import AFTER_LOOP, HlslNames
from gsnb.compiler.front.hlsl.operators import HlslConstructors, HlslOperators
from gsnb.compiler.front.hlsl.outputs import HlslOutputs
from gsnb.compiler.front.hlsl.patches import HlslPatches
from gsnb.compiler.front.hlsl.texture_reads import TextureReads
from gsnb.compiler.front.hlsl.types import SAMPLER_STATE
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Lowering
from gsnb.compiler.front.walkers.statements import StatementWalker
from gsnb.errors import ShaderError, Span
from gsnb.schedule.stages import Language
from gsnb.schedule.type_printers import TYPE_PRINTERS
from gsnb.schedule.types import Type

_HOW_TO_DECLARE = {"input": "triangle Vertex corners[3]", "output": "inout TriangleStream<Vertex> stream"}
_HOW_TO_DECLARE_IN_CG = {"input": "TRIANGLE void main(...)", "output": "TRIANGLE TRIANGLE_OUT void main(...)"}


class HlslStatements(StatementWalker["HlslLowering"]):
    def statement(self, node: syntax.Node) -> None:
        if isinstance(node, parser.HlslFunction):
            self.parts.calls.note_function(node)
        elif isinstance(node, parser.Typedef):
            self.parts.declarations.typedef(node.declaration)
        elif isinstance(node, syntax.ForLoop) and isinstance(node.start, syntax.Declaration):
            with self.scopes.nested():
                self.statement(node.start)
                counters = self.scopes.innermost.copy()
                super().statement(replace(node, start=None))
            self.scopes.innermost.update({name + AFTER_LOOP: symbol for name, symbol in counters.items()})
        else:
            super().statement(node)


class HlslLowering(Lowering):
    def __init__(
        self,
        source: SourceText,
        options: SourceOptions,
        tokens: Sequence[Token],
        notes: HostNotes,
        *,
        is_cg: bool,
        is_unity: bool,
    ) -> None:
        self.language: Language = "cg" if is_cg else "hlsl"
        printer = TYPE_PRINTERS[self.language]
        super().__init__(TypedBuilder(source.stage, printer, HLSL_CONVERSIONS, ScatteringSequencer()))
        self.source, self.is_cg, self.is_unity = source, is_cg, is_unity
        self.settings = LayoutSettings(options, _HOW_TO_DECLARE_IN_CG if is_cg else _HOW_TO_DECLARE)
        self.streams: dict[Type, tuple[str, Type]] = {}  # the output primitive and the vertex of each type of stream
        self.operators: HlslOperators = HlslOperators(self.builder)
        self.constructors: HlslConstructors = HlslConstructors(self.builder)
        self.names = HlslNames(self)
        self.expressions = HlslExpressions(self)
        self.calls: HlslCalls = HlslCalls(self)
        self.declarations: HlslDeclarations = HlslDeclarations(self)
        self.statements = HlslStatements(self)
        self.intrinsics = Intrinsics(self)
        self.textures = TextureReads(self)
        self.globals = HlslGlobals(self, tokens, notes)
        self.outputs = HlslOutputs(self)
        self.patches = HlslPatches(self)

    def is_opaque(self, value_type: Type) -> bool:
        return value_type in self.streams or value_type == SAMPLER_STATE

    def input_vertices(self, span: Span) -> int:
        if self.builder.stage != "geometry":
            raise ShaderError("only a geometry shader takes the vertices of a primitive.", span)
        return self.settings.input_vertices(span)
