"""Reading textures and buffers: the methods of their objects, and the older functions such as `tex2D`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import joined, width, zero
from gsnb.compiler.front.hlsl.sampling import Given, Samplers
from gsnb.compiler.front.hlsl.types import DIMENSIONS
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Lowering, Walker
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.builtins.textures import AXES, forms
from gsnb.compiler.ir.nodes import Constant, Expression, Variable
from gsnb.errors import suggestion
from gsnb.schedule import buffer_layout
from gsnb.schedule.types import FLOAT, INT, UINT, VEC3, VEC4, Array, Sampler, Vector, vector, vector_size

LOOKUP = re.compile(r"(?:[fhx]([1-4]))?tex(1D|2D|3D|CUBE|RECT|BUF)(ARRAY)?(lod|bias|proj|grad|fetch|size)?")
# The row behind each method, and what its arguments mean after the sampler state. An offset may follow them.
_METHODS = {
    "Sample": ("texture", ("position",)),
    "SampleBias": ("texture", ("position", "bias")),
    "SampleLevel": ("textureLod", ("position", "level")),
    "SampleGrad": ("textureGrad", ("position", "dx", "dy")),
    "SampleCmp": ("texture", ("position", "reference")),
    "SampleCmpLevelZero": ("textureLod", ("position", "reference")),
    "GatherCmp": ("textureGather", ("position", "reference")),
    "CalculateLevelOfDetail": ("textureQueryLod", ("position",)),
    "CalculateLevelOfDetailUnclamped": ("textureQueryLod", ("position",)),
    **{f"Gather{channel}": ("textureGather", ("position",)) for channel in ("", "Red", "Green", "Blue", "Alpha")},
}
_GATHERED = {"GatherGreen": 1, "GatherBlue": 2, "GatherAlpha": 3}


class TextureReads(Walker[Lowering]):
    def __init__(self, parts: Lowering) -> None:
        super().__init__(parts)
        self.channels: dict[Variable, int] = {}  # of each texture that is declared with a type in angle brackets
        self.byte_buffers: set[Variable] = set()
        self.samplers = Samplers(parts.builder, self.size)

    def texture_method(self, texture: Expression, node: syntax.Invocation) -> Expression | None:
        name, sampler = node.token, texture.type
        assert isinstance(sampler, Sampler)
        if name.value == "GetDimensions":
            self._dimensions(texture, node)
            return None
        if name.value == "Load":
            return self._load(texture, node)
        if name.value not in _METHODS:
            raise name.error(f"a texture has no method '{name.value}'.{suggestion(name.value, [*_METHODS, 'Load'])}")
        row, roles = _METHODS[name.value]
        if not len(roles) < len(node.arguments) <= len(roles) + 2:
            raise name.error(f"'{name.value}' takes a sampler state, then: {', '.join(roles)}.")
        if ("reference" in roles) != sampler.shadow:
            raise name.error("a texture that is compared with SampleCmp must be a global that is read in no other way.")
        if row == "textureQueryLod":
            self.builder.require_stage("fragment", name.value, name.span)
        state, *values = self.parts.expressions.values(node.arguments)
        given = dict(zip((*roles, "offset"), values, strict=False))
        if name.value in _GATHERED:
            given["component"] = Constant(INT, _GATHERED[name.value])
        if row == "textureQueryLod":
            return access.element(self._look_up(row, texture, given, name), int(name.value.endswith("Unclamped")))

        def look_up(sampled: Expression, arguments: Given) -> Expression:
            given = dict(arguments)
            if sampler.shadow and row != "textureGather":
                self._append_reference(sampler, given, name)
                given |= {"level": zero(FLOAT)} if row == "textureLod" else {}
            return self._look_up(row + "Offset" if "offset" in given else row, sampled, given, name)

        result = self.samplers.read(texture, state, given, look_up, name)
        return result if row == "textureGather" else self._texel(texture, result)

    def _append_reference(self, sampler: Sampler, given: dict[str, Expression], where: Token) -> None:
        size = AXES[sampler.dimension] + sampler.arrayed
        if size < 4:
            position = self.builder.coerce(given["position"], vector("float", size), where.span, "the position")
            reference = self.builder.coerce(given.pop("reference"), FLOAT, where.span, "this")
            given["position"] = joined((position, zero(FLOAT), reference) if size == 1 else (position, reference))

    def _look_up(self, row: str, texture: Expression, given: Given, where: Token) -> Expression:
        assert isinstance(texture.type, Sampler)
        fitting = [form for form in forms(row, texture.type) if form.keys() == given.keys()]
        if not fitting:
            raise where.error(f"{self.printer.a(texture.type)} cannot be read in this way.")
        form = next((form for form in fitting if all(form[role] == given[role].type for role in form)), fitting[-1])
        arguments = (self.builder.coerce(given[role], form[role], where.span, f"the {role}") for role in form)
        return self.builder.row(row, texture, *arguments)

    def _texel(self, texture: Expression, value: Expression) -> Expression:
        root = walk.root_variable(texture)
        is_cut = root in self.channels and value.type != FLOAT
        return access.swizzle(value, range(self.channels[root])) if root and is_cut else value

    def fetch(self, texture: Expression, given: dict[str, Expression], where: Token) -> Expression:
        assert isinstance(texture.type, Sampler)
        if texture.type.dimension in ("Buffer", "2DRect"):
            del given["level"]
        row = "texelFetchOffset" if "offset" in given else "texelFetch"
        return self._texel(texture, self._look_up(row, texture, given, where))

    def _load(self, texture: Expression, node: syntax.Invocation) -> Expression:
        """`Load` takes the mip level as the last component of its position."""
        assert isinstance(texture.type, Sampler)
        if len(node.arguments) not in (1, 2):
            raise node.token.error("'Load' takes a position, and perhaps an offset.")
        given = dict(zip(("position", "offset"), self.parts.expressions.values(node.arguments), strict=False))
        position = given["position"] = self.code.share(given["position"], "position")
        size = AXES[texture.type.dimension] + texture.type.arrayed
        given["level"] = access.element(position, size) if (width(position.type) or 0) > size else zero(INT)
        return self.fetch(texture, given, node.token)

    def size(self, texture: Expression, level: Expression, where: Token) -> Expression:
        assert isinstance(texture.type, Sampler)
        given = {} if texture.type.dimension in ("Buffer", "2DRect") else {"level": level}
        return self._look_up("textureSize", texture, given, where)

    def _dimensions(self, texture: Expression, node: syntax.Invocation) -> None:
        count = vector_size(self.size(texture, zero(INT), node.token).type)
        if len(node.arguments) not in (count, count + 2):
            raise node.token.error(f"'GetDimensions' takes {count} results, or a level, those and a count of levels.")
        by_level = len(node.arguments) > count
        level = self.parts.expressions.value(node.arguments[0]) if by_level else zero(INT)
        size = self.code.temporary("size", self.size(texture, level, node.token))
        results = [*access.scalars(size), self.builder.row("textureQueryLevels", texture)]
        self._store_results(node.arguments[by_level:], results)

    def _store_results(self, arguments: Sequence[syntax.Node], results: Sequence[Expression]) -> None:
        for argument, result in zip(arguments, results, strict=False):
            place = self.parts.expressions.value(argument)
            self.parts.expressions.store_result(argument, place, result, "this", argument.token.span)

    def buffer_method(self, buffer: Expression, node: syntax.Invocation) -> Expression | None:
        assert isinstance(buffer.type, Array)
        name, by_byte = node.token, walk.root_variable(buffer) in self.byte_buffers
        if name.value == "GetDimensions" and len(node.arguments) == 2 - by_byte:
            count = fold.apply("length_of", INT, buffer)
            stride = Constant(INT, 4 * buffer_layout.stride(buffer.type, "tight"))
            self._store_results(node.arguments, [self.builder.row("*", count, stride)] if by_byte else [count, stride])
            return None
        if not (re.fullmatch("Load[234]?" if by_byte else "Load", name.value) and len(node.arguments) == 1):
            raise name.error("a buffer can only be read: with [index], Load(index) or GetDimensions(...).")
        index = self.builder.coerce(self.parts.expressions.value(node.arguments[0]), UINT, name.span, "the index")
        if not by_byte:
            return access.element(buffer, index)
        first = self.code.share(self.builder.row("/", index, Constant(UINT, 4)), "word")
        indices = (self.builder.row("+", first, Constant(UINT, word)) for word in range(int(name.value[4:] or 1)))
        return joined(access.element(buffer, word) for word in indices)

    def lookup_function(self, name: Token, arguments: Sequence[Expression]) -> Expression:
        """`tex2D` and its kin. Those that take a level or a bias find it in the position's w."""
        parts = LOOKUP.fullmatch(name.value)
        assert parts is not None
        channels, dimension, arrayed, variant = parts.groups()
        wanted = Sampler(DIMENSIONS[dimension], arrayed=bool(arrayed))
        texture = arguments[0] if arguments else zero(INT)
        if not isinstance(texture.type, Sampler) or replace(texture.type, kind="float", shadow=False) != wanted:
            raise name.error(f"the first argument of '{name.value}' must be a sampler{dimension}{arrayed or ''}.")
        has_gradients = variant == "grad" or (variant is None and len(arguments) == 4)
        if len(arguments) != 2 + 2 * has_gradients:
            wanted_arguments = "a position, dx and dy" if has_gradients else "a position"
            raise name.error(f"'{name.value}' takes a sampler and {wanted_arguments}.")
        given = dict(zip(("position", "dx", "dy"), arguments[1:], strict=False))
        if variant == "size":
            size = self.size(texture, arguments[1], name)
            return fold.apply("construct", Vector("int", 3), size, *[Constant(INT, 1)] * (3 - vector_size(size.type)))
        if variant == "fetch" or dimension == "BUF":
            position = self.code.share(arguments[1], "position")
            level = access.element(position, 3) if width(position.type) == 4 else zero(INT)
            return self.fetch(texture, {"position": position, "level": level}, name)
        row = "textureGrad" if has_gradients else "texture"
        if variant in ("lod", "bias") or (variant == "proj" and dimension == "CUBE"):
            position = self.code.share(self.builder.coerce(arguments[1], VEC4, name.span, "the position"), "position")
            last = access.element(position, 3)
            given = {"position": position, "level" if variant == "lod" else "bias": last}
            if variant == "proj":
                given = {"position": self.builder.row("/", self.conversions.convert(position, VEC3), last)}
        row += {"lod": "Lod", "proj": "" if dimension == "CUBE" else "Proj"}.get(variant, "")
        result = self.samplers.read(texture, None, given, partial(self._look_up, row, where=name), name)
        return access.swizzle(result, range(int(channels or 4))) if result.type != FLOAT else result
