"""The types that a declaration can name: templates, typedefs, and structs with their semantics and methods."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gsnb.compiler.front.core.builder import holds_sampler
from gsnb.compiler.front.core.context import check_nesting, is_unsized
from gsnb.compiler.front.core.conversions import width
from gsnb.compiler.front.core.geometry_layout import LayoutSettings
from gsnb.compiler.front.hlsl import types
from gsnb.compiler.front.hlsl.conversions import kind_of
from gsnb.compiler.front.hlsl.functions import Functions
from gsnb.compiler.front.hlsl.intrinsics import INTRINSICS
from gsnb.compiler.front.hlsl.parser import StructName, arguments_of, semantic_of
from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.front.text.tokens import WORD, Token
from gsnb.compiler.ir.nodes import Constant, Variable
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.types import INT, UINT, Array, Sampler, Scalar, Struct, Type

_HOW_TO_DECLARE = {"input": "triangle Vertex corners[3]", "output": "inout TriangleStream<Vertex> stream"}
_HOW_TO_DECLARE_IN_CG = {"input": "TRIANGLE void main(...)", "output": "TRIANGLE TRIANGLE_OUT void main(...)"}

Member = tuple[syntax.Declaration, syntax.Declarator]


class NamedTypes(Functions):
    def __init__(self, source: Source, options: SourceOptions, *, is_cg: bool) -> None:
        super().__init__(source)
        self.is_cg = is_cg
        self.settings = LayoutSettings(options, _HOW_TO_DECLARE_IN_CG if is_cg else _HOW_TO_DECLARE)
        self.members: dict[Struct, list[Member]] = {}
        self.semantics: dict[Variable, Token] = {}  # of parameters and locals

    def literal(self, token: Token) -> Constant:
        return types.literal(token)

    def builtin_names(self, sort: str) -> Iterable[str]:
        functions = [*INTRINSICS, *self.definitions, "tex2D", "tex2Dlod", "texCUBE", "emitVertex", "restartStrip"]
        return {"type": types.type_names(), "function": functions}.get(sort, [])

    def builtin_type(self, name: Token) -> Type | None:
        text, arguments = name.value, arguments_of(name)
        if reason := types.why_unsupported(text):
            raise name.error(f"'{text}': {reason}")
        if text in types.BYTE_BUFFERS:
            return Array(UINT, None)
        named = types.named_type(text) or (types.cg_vector(text) if self.is_cg else None)
        if not arguments:
            if types.takes_arguments(text) and named is None:
                raise name.error(f"'{text}' needs a type in angle brackets, as in {text}<float4>.")
            return named
        element = self.type_of(syntax.TypeName(arguments[0], []))
        if text in ("vector", "matrix"):
            return self._sized(name, element, arguments[1:])
        if len(arguments) > 1 or holds_sampler(element) or is_unsized(element):
            raise name.error(f"'{text}' takes one type, made of numbers.")
        if isinstance(named, Sampler):
            if width(element) is None or kind_of(element) == "bool":
                raise arguments[0].error(f"a {text} holds scalars or vectors of numbers.")
            return replace(named, kind=kind_of(element))
        if text in types.STREAMS:
            stream = Struct(f"{text}<{element}>", (("number", INT),))
            self.streams[stream] = types.STREAMS[text], element
            return stream
        if text == "AttribArray":
            return Array(element, self.input_vertices(name))
        return Array(element, None) if text in types.BUFFERS else element

    def input_vertices(self, where: Token) -> int:
        if self.stage != "geometry":
            raise where.error("only a geometry shader takes the vertices of a primitive.")
        return INPUT_VERTICES[self.settings.required(self.settings.input, where)]

    def _sized(self, name: Token, element: Type, sizes: Sequence[Token]) -> Type:
        nodes = ((syntax.Name if size.value.isidentifier() else syntax.Literal)(size) for size in sizes)
        counts = [self.whole_number(node, "a size", range(1, 5)) for node in nodes]
        if isinstance(element, Scalar) and len(counts) == 1 + (name.value == "matrix"):
            rows, columns = [*counts, 1][:2]
            if sized := types.numeric_type(element.kind, rows, columns):
                return sized
        raise name.error("write vector<type, size> with a scalar type, or matrix<float, rows, columns>.")

    def type_of(self, node: syntax.TypeName) -> Type:
        if not isinstance(node, StructName):
            return super().type_of(node)
        inherited = self.type_of(syntax.TypeName(node.base, [])) if node.base else None
        if node.base and inherited not in self.members:
            raise node.base.error(f"'{node.base.value}' is not a struct.")
        own = [
            (declaration, declarator) for declaration in node.members or () for declarator in declaration.declarators
        ]
        members = [*(self.members[inherited] if isinstance(inherited, Struct) else ()), *own]
        # Each struct has its own semantics, so those with no name must not compare equal.
        name = node.token
        label = Token(WORD, f"unnamed{len(self.members)}", name.shown) if name.value == "struct" else name
        declarations = list(dict.fromkeys(declaration for declaration, _ in members))
        struct = self.struct_of(label, declarations) if members else Struct(label.value, (("unused", INT),))
        self.scopes.declare(label, struct)
        self.members[struct] = members
        if inherited:
            for key in [key for key in self.definitions if key.startswith(f"{inherited}.")]:
                self.definitions[f"{struct}.{key.partition('.')[2]}"] = self.definitions[key].copy()
        for method in node.methods:
            self.note_function(method, struct.name)
        return self.array_of(struct, node.dimensions, name)

    def typedef(self, node: syntax.Declaration) -> None:
        for declarator, declared in self.declared(node):
            check_nesting(declared, declarator.token)
            if self.scopes.innermost.get(declarator.token.value) != declared:
                self.scopes.declare(declarator.token, declared)

    def parameter(self, node: syntax.Declaration) -> Variable:
        variable = super().parameter(node)
        self.note_variable(variable, node.type, node.declarators[0] if node.declarators else None)
        return variable

    def note_variable(self, variable: Variable, named: syntax.TypeName, declarator: syntax.Declarator | None) -> None:
        """Keeps what the IR's variable has no room for."""
        if declarator and (semantic := semantic_of(declarator)):
            self.semantics[variable] = semantic
        if holds_sampler(variable.type) and (arguments := arguments_of(named.token)):
            self.channels[variable] = width(self.type_of(syntax.TypeName(arguments[0], []))) or 4
