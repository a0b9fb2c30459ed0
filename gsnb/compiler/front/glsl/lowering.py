"""The parts that lower a GLSL stage. GLSL's rules are the shared ones, so most add little."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gsnb.compiler.front.builder.constructors import Constructors
from gsnb.compiler.front.builder.conversions import GLSL_CONVERSIONS
from gsnb.compiler.front.builder.layout_settings import LayoutSettings
from gsnb.compiler.front.builder.operators import VECTOR_COMPARISONS, Operators
from gsnb.compiler.front.builder.sequencer import Sequencer
from gsnb.compiler.front.builder.typed import TypedBuilder
from gsnb.compiler.front.builder.values import width
from gsnb.compiler.front.glsl.builtin_calls import GlslCalls
from gsnb.compiler.front.glsl.builtin_variables import BuiltinVariables
from gsnb.compiler.front.glsl.names import GlslNames
from gsnb.compiler.front.glsl.qualifiers import check_qualifiers, storage_of
from gsnb.compiler.front.glsl.types import SAMPLER_STATE
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.walkers.declarations import DeclarationWalker, check_room_for_overload
from gsnb.compiler.front.walkers.expressions import ExpressionWalker
from gsnb.compiler.front.walkers.lowering import Lowering
from gsnb.compiler.front.walkers.statements import StatementWalker
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Expression, Function, Load
from gsnb.errors import Span
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import FLOAT, Sampler, Type, Vector

_HOW_TO_DECLARE = {"input": "layout(triangles) in;", "output": "layout(triangle_strip, max_vertices = 3) out;"}


class GlslOperators(Operators):
    def advice(self, operator: str, left: Type, right: Type | None = None) -> str:
        if right is None:
            return " Use not(...)." if isinstance(left, Vector) and left.kind == "bool" else ""
        if operator == "%" and any(width(side) and kind_of(side) == "float" for side in (left, right)):
            return " For floats, use mod(x, y)."
        if operator in ("<", "<=", ">", ">=") and isinstance(left, Vector):
            return f" For vectors, use {VECTOR_COMPARISONS[operator]}(x, y)."
        return " For a power, use pow(x, y)." if operator == "^" and FLOAT in (left, right) else ""


class GlslConstructors(Constructors):
    def construct(self, target: Type, arguments: Sequence[Expression], span: Span) -> Expression:
        """Adds Vulkan's `sampler2D(texture, sampler)`, which is the texture, since that has its own settings."""
        if not (isinstance(target, Sampler) and len(arguments) == 2 and arguments[1].type == SAMPLER_STATE):
            return super().construct(target, arguments, span)
        texture = arguments[0]
        if isinstance(texture, Load) and texture.type == replace(target, shadow=False):
            texture.variable.type = target  # only its use shows that a texture holds depths
        return self.builder.coerce(texture, target, span, "the texture")


class GlslStatements(StatementWalker[Lowering]):
    def statement(self, node: syntax.Node) -> None:
        if isinstance(node, syntax.Declaration | syntax.InterfaceBlock):
            check_qualifiers(node.qualifiers, self.builder.stage)
            if isinstance(node, syntax.InterfaceBlock) or storage_of(node.qualifiers, self.builder.stage):
                first = next(iter(node.qualifiers.words.values()), node.token)
                raise first.error(f"'{first.value}' declarations belong outside functions.")
        if isinstance(node, syntax.FunctionDefinition):
            self.declare_function(node)
        elif not isinstance(node, syntax.Defaults):
            super().statement(node)

    def declare_function(self, node: syntax.FunctionDefinition) -> None:
        """Declares a function, or finds its prototype, and lowers its body if it has one."""
        name, declarations = node.token, self.parts.declarations
        result, parameters = declarations.result_type(node.result), tuple(map(declarations.parameter, node.parameters))
        types, directions = [each.type for each in parameters], [each.direction for each in parameters]
        signature = self.printer.call(name.value, types)
        overloads = self.parts.functions.setdefault(name.value, [])
        function = next((known for known in overloads if [p.type for p in known.parameters] == types), None)
        if function is None:
            check_room_for_overload(overloads, name)
            function = Function(name.value, parameters, result, span=name.span)
            overloads.append(function)
        elif result != function.result or directions != [parameter.direction for parameter in function.parameters]:
            raise name.error(f"{signature} was declared before, with another result or 'out'.")
        if node.body is not None:
            if function in self.parts.flow.defined:
                raise name.error(f"{signature} already has a body.")
            function.parameters, function.span = parameters, name.span
            pairs = zip(node.parameters, parameters, strict=True)
            named = [(each.declarators[0].token, Load(variable)) for each, variable in pairs if each.declarators]
            self.function_body(function, named, syntax.Compound(name, node.body))


class GlslLowering(Lowering):
    def __init__(self, source: SourceText, options: SourceOptions) -> None:
        super().__init__(TypedBuilder(source.stage, TypePrinter(), GLSL_CONVERSIONS, Sequencer()))
        self.source = source
        self.settings = LayoutSettings(options, _HOW_TO_DECLARE)
        self.gl = BuiltinVariables(self.builder, self.settings)
        self.operators = GlslOperators(self.builder)
        self.constructors = GlslConstructors(self.builder)
        self.names: GlslNames = GlslNames(self)
        self.expressions = ExpressionWalker(self)
        self.calls = GlslCalls(self)
        self.declarations = DeclarationWalker(self)
        self.statements: GlslStatements = GlslStatements(self)
