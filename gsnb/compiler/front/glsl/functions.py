"""GLSL's built-in functions that are not rows of the table under the same name, and its names for everything else."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from gsnb.compiler.front import limits
from gsnb.compiler.front.core import access
from gsnb.compiler.front.core.constructors import zero
from gsnb.compiler.front.core.geometry_layout import LayoutSettings
from gsnb.compiler.front.core.lowering import Lowering
from gsnb.compiler.front.core.scopes import Symbol
from gsnb.compiler.front.glsl import types
from gsnb.compiler.front.glsl.builtin_variables import BuiltinVariables
from gsnb.compiler.front.glsl.fixed_function import state_uniforms
from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import builtins, fold
from gsnb.compiler.ir.nodes import Constant, Emit, EndStrip, Expression, Load
from gsnb.errors import ShaderError
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.types import FLOAT, INT, UINT, VEC2, VEC4, Array, Sampler, Struct, Type, Vector, vector

_FLOATS = [vector("float", size) for size in (1, 2, 3, 4)]
_EMITS = {"EmitVertex": Emit, "EndPrimitive": EndStrip, "EmitStreamVertex": Emit, "EndStreamPrimitive": EndStrip}
# What each takes after the input.
_INTERPOLANTS: dict[str, list[Type]] = {
    "interpolateAtCentroid": [],
    "interpolateAtSample": [INT],
    "interpolateAtOffset": [VEC2],
}
_SPECIAL = (*_EMITS, *_INTERPOLANTS, "ftransform", "noise1", "noise2", "noise3", "noise4")
_SHAPES = r"(?:1D|2D|3D|Cube|2DRect|1DArray|2DArray|CubeArray|Buffer)"
_LEGACY_TEXTURE = (
    rf"(texture|shadow|texelFetch|textureSize){_SHAPES}((?:Proj)?(?:Lod|Grad)?(?:Offset)?)(?:ARB|EXT|OES)?"
)
_RENAMED = {"truncate": "trunc", "textureQueryLOD": "textureQueryLod"}
_UNSUPPORTED = {
    r"image(Load|Store|Size|Samples|Atomic\w+)": "images are not supported.",
    r"atomic(Add|Min|Max|And|Or|Xor|Exchange|CompSwap|Counter\w*)": "atomics are not supported.",
    r"barrier|(groupM|m)emoryBarrier\w*": "barriers are not supported.",
    r"(un)?packDouble2x32": "double precision is not supported.",
    r"textureSamples": "multisample textures are not supported.",
    r"subgroup[A-Z]\w+|(any|all)Invocations?(Equal)?(ARB)?": "subgroup operations are not supported.",
}
_FROM_HLSL = {
    "lerp": "mix",
    "frac": "fract",
    "fmod": "mod",
    "atan2": "atan(y, x)",
    "rsqrt": "inversesqrt",
    "saturate": "clamp(x, 0.0, 1.0)",
    "mul": "a * b",
    "tex2D": "texture",
}
_VECTOR_COMPARISONS = {"<": "lessThan", "<=": "lessThanEqual", ">": "greaterThan", ">=": "greaterThanEqual"}
_HOW_TO_DECLARE = {"input": "layout(triangles) in;", "output": "layout(triangle_strip, max_vertices = 3) out;"}


@lru_cache(maxsize=1024)
def _row(name: str) -> str | None:
    """The row of the table of built-ins that a function's name means."""
    if legacy := re.fullmatch(_LEGACY_TEXTURE, name):
        name = legacy[1].replace("shadow", "texture") + legacy[2]
    name = _RENAMED.get(name, name)
    return name if name in builtins.names() else None


class GlslBuiltins(Lowering):
    def __init__(self, source: Source, options: SourceOptions) -> None:
        super().__init__(source)
        self.settings = LayoutSettings(options, _HOW_TO_DECLARE)
        self.later_functions: set[str] = set()  # all that the source declares, for a hint on their order
        self.gl = BuiltinVariables(self, self.input_vertices)

    def input_vertices(self, where: Token) -> int:
        return INPUT_VERTICES[self.settings.required(self.settings.input, where)]

    def literal(self, token: Token) -> Constant:
        return types.literal(token)

    def builtin_type(self, name: Token) -> Type | None:
        if name.value.startswith("gl_"):
            held = (
                state.type.element if isinstance(state.type, Array) else state.type
                for state in state_uniforms().values()
            )
            return next((part for part in held if isinstance(part, Struct) and part.name == name.value), None)
        return types.named_types().get(name.value)

    def constructible_type(self, name: Token) -> Type | None:
        # Vulkan's type `texture2D` has the name of an old function, and of some that users write.
        if name.value in self.functions or (name.value.startswith("texture") and not self.scopes.find(name.value)):
            return None
        return self.find_type(name)

    def builtin_symbol(self, name: Token) -> Symbol | None:
        return self.gl.find(name.value, name) if name.value.startswith("gl_") else None

    def is_builtin_function(self, name: Token) -> bool:
        return name.value in _SPECIAL or _row(name.value) is not None

    def builtin_names(self, sort: str) -> Iterable[str]:
        if sort == "function":
            return (*builtins.names(), *_SPECIAL, "texture2D")
        return self.gl.names() if sort == "variable" else types.named_types()

    def unknown(self, name: Token, sort: str) -> ShaderError:
        types.refuse_unsupported_type(name)
        for pattern, reason in _UNSUPPORTED.items():
            if sort == "function" and re.fullmatch(pattern, name.value):
                return name.error(f"'{name.value}': {reason}")
        if name.value in _SPECIAL:
            return name.error(f"'{name.value}' is a function. To call it, write {name.value}(...).")
        if sort == "function" and name.value in self.later_functions:
            return name.error(f"'{name.value}' is declared further down. Move it up, or put its prototype above.")
        spelling = re.sub(r"^(float|half|fixed)(?=[234])", "mat" if "x" in name.value[5:] else "vec", name.value)
        if sort != "variable" and (spelling := _FROM_HLSL.get(spelling, spelling)) != name.value:
            return name.error(f"'{name.value}' is HLSL. In GLSL, write {spelling}.")
        return super().unknown(name, sort)

    def operator_advice(self, operator: str, left: Type, right: Type) -> str:
        if operator == "%" and (left in _FLOATS or right in _FLOATS):
            return " For floats, use mod(x, y)."
        if operator in _VECTOR_COMPARISONS and isinstance(left, Vector):
            return f" For vectors, use {_VECTOR_COMPARISONS[operator]}(x, y)."
        return " For a power, use pow(x, y)." if operator == "^" and FLOAT in (left, right) else ""

    def builtin_call(self, node: syntax.Invocation, arguments: list[Expression]) -> Expression | None:
        name = node.token
        if name.value in _EMITS:
            self._emit(name, arguments)
            return None
        if name.value in _INTERPOLANTS:
            return self._interpolate(name, arguments)
        if name.value == "ftransform":
            if arguments or self.stage != "vertex":
                raise name.error("ftransform() takes no arguments, and works only in a vertex shader.")
            matrix, vertex = (self.gl.load(text, name) for text in ("gl_ModelViewProjectionMatrix", "gl_Vertex"))
            return self.binary("*", matrix, vertex, name)
        row = _row(name.value)
        if row is None:
            # The specification has the noise functions return zero.
            if len(arguments) != 1:
                raise self.no_overload(name, arguments, [[floats] for floats in _FLOATS])
            return zero(vector("float", int(name.value[-1])))
        result = self.table_call(row, node, arguments)
        if result and result.type == FLOAT and name.value.startswith("shadow"):
            grey = fold.apply("construct", Vector("float", 3), result)
            return fold.apply("construct", VEC4, grey, Constant(FLOAT, 1.0))
        return result

    def _interpolate(self, name: Token, arguments: Sequence[Expression]) -> Expression:
        """A pixel's one sample is at its centre. An offset from there follows the input's derivatives."""
        if self.stage != "fragment":
            raise name.error(f"'{name.value}' works only in a fragment shader.")
        wanted = _INTERPOLANTS[name.value]
        if len(arguments) != 1 + len(wanted) or arguments[0].type not in _FLOATS:
            raise self.no_overload(name, arguments, [[floats, *wanted] for floats in _FLOATS])
        value = result = arguments[0]
        where = self.coerce(arguments[1], wanted[0], name, "the second argument") if wanted else None
        if where and where.type == VEC2:
            offset = self.builder.share(where, "offset")
            for axis, row in enumerate(("dFdx", "dFdy")):
                step = self.binary("*", fold.apply(row, value.type, value), access.swizzle(offset, [axis]), name)
                result = self.binary("+", result, step, name)
        return result

    def _emit(self, name: Token, arguments: Sequence[Expression]) -> None:
        if self.stage != "geometry":
            raise name.error(f"'{name.value}' works only in a geometry shader.")
        wanted = [INT] if "Stream" in name.value else []
        if len(arguments) != len(wanted):
            raise self.no_overload(name, arguments, [wanted])
        stream = fold.fold(arguments[0]) if arguments else Constant(INT, 0)
        if not (isinstance(stream, Constant) and stream.type in (INT, UINT) and stream.value in range(limits.STREAMS)):
            raise name.error(f"the stream must be a constant from 0 to {limits.STREAMS - 1}.")
        assert isinstance(stream.value, int)
        self.builder.add(_EMITS[name.value](stream=stream.value, span=name.span))

    def construct(self, target: Type, arguments: Sequence[Expression], where: Token) -> Expression:
        """Adds Vulkan's `sampler2D(texture, sampler)`, which is the texture, since that has its own settings."""
        if not (isinstance(target, Sampler) and len(arguments) == 2 and arguments[1].type == types.SAMPLER_STATE):
            return super().construct(target, arguments, where)
        texture = arguments[0]
        if isinstance(texture, Load) and texture.type == replace(target, shadow=False):
            texture.variable.type = target
        return self.coerce(texture, target, where, "the texture")
