"""Keeps a driver from optimising across an operation, for those that passes/pinning.py has marked.

A value's bits are ORed with a zero that only the host knows. A compiler cannot see through that, with or without
fast-math, so it cannot fuse, reorder or fold what lies on one side with what lies on the other.

lavapipe compiles twice. Mesa regroups floats, and then LLVM, which keeps to IEEE 754, does not. So *light* pins use a
zero that Mesa cannot work out and LLVM can, and take no time when the kernel runs.
"""

from __future__ import annotations

from collections.abc import Callable

from gsnb.compiler.back.module import WgslModule
from gsnb.compiler.back.syntax import Code, call
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.schedule.types import UINT, Matrix, Type, element_type, vector, vector_size

# Whatever `gsnb_zero` holds, no carry of this sum reaches the bits of the last mask.
_LIGHT_ZERO = "((gsnb_zero & 0xff00ff00u) + ((gsnb_zero >> 1u) & 0xff00ff00u)) & 0x00fe0000u"
# LLVM works these out on constants just as the processor would. It may round the polynomial behind `sin` otherwise.
_FOLDED_EXACTLY = frozenset({"*", "/", "sqrt", "dot", "cross", "length", "distance", "normalize", "mix"})


class Pins:
    def __init__(self, module: WgslModule, read_zero: Callable[[], str], *, are_light: bool) -> None:
        self._module = module
        self._read_zero = read_zero
        self._are_light = are_light
        self._operations = 0

    def result(self, code: Code, value_type: Type) -> Code:
        if kind_of(value_type) in ("int", "uint"):
            return code
        zero = "gsnb_light_zero" if self._are_light else "gsnb_zero"
        body = f"return {self._masked('a', value_type, zero)};"
        return call(self._helper("pin", {"a": value_type}, body), code)

    def arguments(self, operation: str, arguments: list[tuple[Code, Type]]) -> list[Code]:
        """The arguments of one function, such as `mix` or `dot`, which a driver breaks up into several operations.

        A driver may break it up in another way where two calls have an argument in common. So each call's arguments
        are masked with a zero that is worked out differently, and no two calls seem to have one in common.
        """
        self._operations += 1
        number = Code(f"{self._operations}u")
        zero = "gsnb_zero * number"
        if self._are_light:
            zero = "gsnb_light_zero * number"
            zero = zero if operation in _FOLDED_EXACTLY else f"(({zero}) | gsnb_zero)"
        hidden = []
        for code, value_type in arguments:
            body = f"return {self._masked('a', value_type, zero)};"
            hidden.append(call(self._helper("hide", {"a": value_type, "number": UINT}, body), code, number))
        return hidden

    def _helper(self, purpose: str, parameters: dict[str, Type], body: str) -> str:
        self._module.preload("gsnb_zero", UINT, self._read_zero)
        if self._are_light:
            self._module.preload("gsnb_light_zero", UINT, lambda: _LIGHT_ZERO)
        return self._module.helper(f"{purpose}_{parameters['a']}", parameters, parameters["a"], body)

    def _masked(self, text: str, value_type: Type, zero: str) -> str:
        spelled = self._module.type(value_type)
        if isinstance(value_type, Matrix):
            columns = (self._masked(f"{text}[{n}]", element_type(value_type), zero) for n in range(value_type.columns))
            return f"{spelled}({', '.join(columns)})"
        words = self._module.type(vector("uint", vector_size(value_type)))
        if kind_of(value_type) == "bool":
            # Under fast-math, `!(a < b)` may become `a >= b`, which differs for NaN.
            return f"{text} != {spelled}({zero} != 0u)"
        return f"bitcast<{spelled}>(bitcast<{words}>({text}) | {words}({zero}))"
