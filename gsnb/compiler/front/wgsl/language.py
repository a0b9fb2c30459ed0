"""WGSL from text to IR, and the parts that lower a stage."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from gsnb.compiler.front.builder.sequencer import Sequencer
from gsnb.compiler.front.builder.typed import TypedBuilder
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.walkers.lowering import Lowering
from gsnb.compiler.front.wgsl.abstract import WGSL_CONVERSIONS, AbstractTypePrinter
from gsnb.compiler.front.wgsl.calls import WgslCalls
from gsnb.compiler.front.wgsl.entry_point import WgslEntryPoint
from gsnb.compiler.front.wgsl.expressions import WgslExpressions
from gsnb.compiler.front.wgsl.module_scope import ModuleScope
from gsnb.compiler.front.wgsl.names import WgslNames
from gsnb.compiler.front.wgsl.operators import WgslConstructors, WgslOperators
from gsnb.compiler.front.wgsl.parser import WgslParser
from gsnb.compiler.front.wgsl.scanner import scan
from gsnb.compiler.front.wgsl.statements import WgslDeclarations, WgslStatements
from gsnb.compiler.ir.shader import Shader


class WgslLowering(Lowering):
    def __init__(self, source: SourceText, options: SourceOptions) -> None:
        super().__init__(TypedBuilder(source.stage, AbstractTypePrinter(), WGSL_CONVERSIONS, Sequencer()))
        self.source = source
        self.operators = WgslOperators(self.builder)
        self.constructors: WgslConstructors = WgslConstructors(self.builder)
        self.names: WgslNames = WgslNames(self)
        self.expressions: WgslExpressions = WgslExpressions(self)
        self.calls: WgslCalls = WgslCalls(self)
        self.declarations: WgslDeclarations = WgslDeclarations(self)
        self.statements = WgslStatements(self)
        self.module = ModuleScope(self)
        self.entry_point = WgslEntryPoint(self, options)


def compile_wgsl(source: SourceText, options: SourceOptions) -> Shader:
    tokens = scan(source)
    shader = WgslLowering(source, options).entry_point.lower(WgslParser(tokens).unit())
    return replace(shader, precise=("@", "invariant") in pairwise(token.value for token in tokens))


def holds_stage(source: SourceText, options: SourceOptions) -> bool:
    return ("@", source.stage) in pairwise(token.value for token in scan(source))
