"""GLSL's own names, and what to tell someone who uses one that it lacks."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from gsnb.compiler.front.glsl import types
from gsnb.compiler.front.glsl.builtin_calls import SPECIAL_FUNCTIONS
from gsnb.compiler.front.glsl.fixed_function import state_uniforms
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.names import NameResolver
from gsnb.compiler.front.walkers.scopes import Symbol
from gsnb.compiler.ir import builtins
from gsnb.errors import ShaderError
from gsnb.schedule.types import Struct, Type, innermost

if TYPE_CHECKING:
    from gsnb.compiler.front.glsl.lowering import GlslLowering  # noqa: F401

_UNSUPPORTED_FUNCTIONS = {
    r"image(Load|Store|Size|Samples|Atomic\w+)": "images are not supported.",
    r"atomic(Add|Min|Max|And|Or|Xor|Exchange|CompSwap|Counter\w*)": "atomics are not supported.",
    r"(groupM|m)emoryBarrier\w*": "this barrier is for memory that gsnb's stages cannot write.",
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


class GlslNames(NameResolver["GlslLowering"]):
    later_functions: Container[str] = ()  # all that the source declares, for a hint on their order
    literal = staticmethod(types.literal)

    def builtin_type(self, name: Token) -> Type | None:
        if name.value.startswith("gl_"):
            held = (innermost(state.type) for state in state_uniforms().values())
            return next((part for part in held if isinstance(part, Struct) and part.name == name.value), None)
        return types.named_types().get(name.value)

    def builtin_symbol(self, name: Token) -> Symbol | None:
        return self.parts.gl.find(name.value, name) if name.value.startswith("gl_") else None

    def builtin_names(self, sort: str) -> Iterable[str]:
        if sort == "function":
            return (*builtins.names(), *SPECIAL_FUNCTIONS, "texture2D")
        return self.parts.gl.names() if sort == "variable" else types.named_types()

    def unknown(self, name: Token, sort: str) -> ShaderError:
        name.refuse_if_in(types.UNSUPPORTED | _UNSUPPORTED_FUNCTIONS if sort == "function" else types.UNSUPPORTED)
        if name.value in SPECIAL_FUNCTIONS:
            return name.error(f"'{name.value}' is a function. To call it, write {name.value}(...).")
        if sort == "function" and name.value in self.later_functions:
            return name.error(f"'{name.value}' is declared further down. Move it up, or put its prototype above.")
        spelling = re.sub(r"^(float|half|fixed)(?=[234])", "mat" if "x" in name.value[5:] else "vec", name.value)
        if sort != "variable" and (spelling := _FROM_HLSL.get(spelling, spelling)) != name.value:
            return name.error(f"'{name.value}' is HLSL. In GLSL, write {spelling}.")
        return super().unknown(name, sort)
