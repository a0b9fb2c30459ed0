"""HLSL's own names, among them the templates, and the names that are declared only once they are used."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.values import holds_sampler, is_unsized, width
from gsnb.compiler.front.hlsl import types, unity
from gsnb.compiler.front.hlsl.intrinsics import INTRINSICS
from gsnb.compiler.front.hlsl.parser import arguments_of
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.engine_names import engine_of, is_slip_for
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.names import NameResolver
from gsnb.compiler.front.walkers.scopes import Symbol
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.errors import ShaderError
from gsnb.schedule.stages import MAX_PATCH_SIZE, TESSELLATION_STAGES
from gsnb.schedule.types import INT, UINT, Array, Sampler, Scalar, Struct, Type

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering  # noqa: F401

# A loop's counter stays visible in the rest of the block around the loop, under its name and this mark.
AFTER_LOOP = " (of the loop)"
_UNSUPPORTED = {
    r"Process(Tri|Quad|2DQuad|Isoline)TessFactors\w*": "it is not supported. Set the factors yourself.",
    r"GetRenderTargetSample\w+|EvaluateAttribute\w+": "reading and writing single samples is not supported.",
    r"Interlocked[A-Z]\w+": "atomics are not supported.",
}


class HlslNames(NameResolver["HlslLowering"]):
    literal = staticmethod(types.literal)

    def builtin_symbol(self, name: Token) -> Symbol | None:
        return self.scopes.find(name.value + AFTER_LOOP) or self.parts.globals.declare_deferred(name)

    def builtin_names(self, sort: str) -> Iterable[str]:
        common_calls = ("tex2D", "tex2Dlod", "texCUBE", "emitVertex", "restartStrip")
        functions = [*INTRINSICS, *self.parts.calls.definitions, *common_calls]
        deferred = self.parts.globals.deferred.items()
        unused = [name for name, node in deferred if sort == ("variable" if node.declarators else "type")]
        return [*{"type": types.type_names(), "function": functions}.get(sort, []), *unused]

    def unknown(self, name: Token, sort: str) -> ShaderError:
        name.refuse_if_in(_UNSUPPORTED)
        if name.value in self.parts.globals.properties:
            return name.error(f"'{name.value}' is a property, but is not declared. Declare it in the program too.")
        is_doubtful = self.parts.is_unity and unity.may_be_engines(name.value) and not engine_of(name.value)
        if is_doubtful and not is_slip_for(name.value, self.known_names(sort)):
            return name.error(unity.perhaps_lacking(name.value))
        return super().unknown(name, sort)

    def builtin_type(self, name: Token) -> Type | None:
        text, arguments = name.value, arguments_of(name)
        if (deferred := self.parts.globals.deferred.get(text)) and not deferred.declarators:
            struct = self.builtin_symbol(name)
            return struct if isinstance(struct, Struct) else None
        if reason := types.why_unsupported(text):
            raise name.error(f"'{text}': {reason}")
        if text in types.BYTE_BUFFERS:
            return Array(UINT, None)
        named = types.named_type(text) or (types.cg_vector(text) if self.parts.is_cg else None)
        if not arguments:
            if types.takes_arguments(text) and named is None:
                raise name.error(f"'{text}' needs a type in angle brackets, as in {text}<float4>.")
            return named
        element = self.parts.declarations.type_of(syntax.TypeName(arguments[0], []))
        if text in ("vector", "matrix"):
            return self._sized(name, element, arguments[1:])
        if text in types.PATCHES:
            return Array(element, self._patch_size(name, arguments[1:]))
        if len(arguments) > 1 or holds_sampler(element) or is_unsized(element):
            raise name.error(f"'{text}' takes one type, made of numbers.")
        if isinstance(named, Sampler):
            if width(element) is None or kind_of(element) == "bool":
                raise arguments[0].error(f"a {text} holds scalars or vectors of numbers.")
            return replace(named, kind=kind_of(element))
        if text in types.STREAMS:
            stream = Struct(f"{text}<{self.printer.name(element)}>", (("number", INT),))
            self.parts.streams[stream] = types.STREAMS[text], element
            return stream
        if text == "AttribArray":
            return Array(element, self.parts.input_vertices(name.span))
        return Array(element, None) if text in types.BUFFERS else element

    def _count(self, size: Token, most: int) -> int:
        node = (syntax.Name if size.value.isidentifier() else syntax.Literal)(size)
        return self.parts.expressions.whole_number(node, "a size", range(1, most + 1))

    def _patch_size(self, name: Token, sizes: Sequence[Token]) -> int:
        if self.builder.stage not in TESSELLATION_STAGES:
            raise name.error("only hull and domain shaders take a patch.")
        if len(sizes) != 1:
            raise name.error(f"write the type and the number of the control points, as in {name.value}<Point, 3>.")
        return self._count(sizes[0], MAX_PATCH_SIZE)

    def _sized(self, name: Token, element: Type, sizes: Sequence[Token]) -> Type:
        counts = [self._count(size, 4) for size in sizes]
        if isinstance(element, Scalar) and len(counts) == 1 + (name.value == "matrix"):
            rows, columns = [*counts, 1][:2]
            if sized := types.numeric_type(element.kind, rows, columns):
                return sized
        raise name.error("write vector<type, size> with a scalar type, or matrix<float, rows, columns>.")
