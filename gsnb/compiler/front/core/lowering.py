"""Functions, and putting a finished stage together."""

from __future__ import annotations

from typing import Literal

from gsnb.compiler.front import limits
from gsnb.compiler.front.core.builder import holds_sampler
from gsnb.compiler.front.core.call_graph import check_calls
from gsnb.compiler.front.core.context import is_unsized
from gsnb.compiler.front.core.overloads import spell_call
from gsnb.compiler.front.core.sizing import size_arrays
from gsnb.compiler.front.core.statements import Statements
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.ir.nodes import Function, Load, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.schedule.stages import Conventions, GeometryLayout, Language
from gsnb.schedule.types import Type


class Lowering(Statements):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.defined: dict[Function, None] = {}
        self.array_maxima: dict[Variable, int] = {}  # of built-in arrays that have no size

    def statement(self, node: syntax.Node) -> None:
        if isinstance(node, syntax.FunctionDefinition):
            self.declare_function(node)
        else:
            super().statement(node)

    def parameter(self, node: syntax.Declaration) -> Variable:
        name = node.declarators[0].token if node.declarators else node.token
        declared = self.type_of(node.type)
        if node.declarators:
            declared = self.array_of(declared, node.declarators[0].dimensions, name)
            if node.declarators[0].initializer:
                raise name.error("a parameter cannot have a default value.")
        if is_unsized(declared):
            raise name.error("an array parameter needs a size.")
        self.check_size(declared, Storage.PARAMETER, name)
        words = node.qualifiers.words
        direction: Literal["in", "out", "inout"] = "in"
        if "inout" in words or "out" in words:
            direction = "inout" if "inout" in words or "in" in words else "out"
        label = name.value if node.declarators else "unused"
        variable = Variable(label, declared, Storage.PARAMETER, name.span, direction=direction)
        if "const" in words:
            self.read_only.add(variable)
        return variable

    def result_type(self, node: syntax.TypeName) -> Type | None:
        if node.token.value == "void" and not node.dimensions:
            return None
        result = self.type_of(node)
        if is_unsized(result) or holds_sampler(result):
            raise node.token.error("a function cannot return a sampler, nor an array with no size.")
        self.check_size(result, Storage.LOCAL, node.token)
        return result

    def declare_function(self, node: syntax.FunctionDefinition) -> Function:
        """Declares a function, or finds its prototype, and lowers its body if it has one."""
        name = node.token
        result, parameters = self.result_type(node.result), tuple(map(self.parameter, node.parameters))
        types = [parameter.type for parameter in parameters]
        overloads = self.functions.setdefault(name.value, [])
        function = next((known for known in overloads if [p.type for p in known.parameters] == types), None)
        if function is None:
            if len(overloads) >= limits.OVERLOADS:
                raise name.error(f"a function may have at most {limits.OVERLOADS} overloads.")
            function = Function(name.value, parameters, result, span=name.span)
            overloads.append(function)
        elif result != function.result or [p.direction for p in parameters] != [
            p.direction for p in function.parameters
        ]:
            raise name.error(f"{spell_call(name.value, types)} was declared before, with another result or 'out'.")
        if node.body is not None:
            if function in self.defined:
                raise name.error(f"{spell_call(name.value, types)} already has a body.")
            function.parameters, function.span = parameters, name.span
            self.lower_body(function, node)
        return function

    def lower_body(self, function: Function, node: syntax.FunctionDefinition) -> None:
        self.function = function
        with self.scopes.nested():
            for declaration, variable in zip(node.parameters, function.parameters, strict=True):
                if declaration.declarators:
                    self.scopes.declare(declaration.declarators[0].token, Load(variable))
            function.body = self.block([syntax.Compound(node.token, node.body or [])])
        self.defined[function] = None
        self.builder.note_effects(function)

    def finish(
        self, language: Language, entry: Function, layout: GeometryLayout | None, conventions: Conventions
    ) -> Shader:
        """`entry` has no parameters. The statements that initialise globals go in front of its own."""
        entry.body = (*self.builder.statements, *entry.body)
        self.defined[entry] = None
        check_calls(entry, self.defined)
        size_arrays(self.variables, list(self.defined), self.array_maxima, self.resized)
        return Shader(self.stage, language, self.source.text, entry, tuple(self.variables), layout, conventions)
