"""GLSL's names for types, and its literals."""

from __future__ import annotations

from functools import cache
from typing import get_args

from gsnb.compiler.front.builder.values import empty_struct, float_constant
from gsnb.compiler.front.text.tokens import Token, real_number, whole_number
from gsnb.compiler.ir.builtins.rows import VECTORS, matrices
from gsnb.compiler.ir.builtins.textures import sampler_types
from gsnb.compiler.ir.nodes import Constant
from gsnb.schedule.types import BOOL, INT, UINT, Kind, Matrix, Type, vector

# Vulkan's `sampler`. A texture always comes with its own settings, so a value of this type is a placeholder.
SAMPLER_STATE = empty_struct("sampler")

_NO_DOUBLES = "double precision is not supported, since WebGPU has none. Use float."
UNSUPPORTED = {
    r"double|dvec[234]|dmat[234](x[234])?|float64_t|f64(vec|mat)\w+": _NO_DOUBLES,
    r"u?int(8|16|64)_t|[iu](8|16|64)vec[234]|float16_t|f16(vec|mat)\w+": "only 32-bit numbers are supported.",
    r"[iu]?image(1D|2D|3D|Cube|Buffer)\w*": "images are not supported. To read one, use a sampler and texelFetch.",
    r"atomic_uint": "atomic counters are not supported.",
    r"[iu]?(sampler|texture)2DMS(Array)?": "multisample textures are not supported.",
    r"[iu]?subpassInput(MS)?": "subpass inputs are not supported.",
}


@cache
def named_types() -> dict[str, Type]:
    vectors = [vector(kind, size) for kind in get_args(Kind) for size in (1, *VECTORS)]
    types: dict[str, Type] = {str(named): named for named in (*vectors, *matrices(), *sampler_types())}
    types |= {f"mat{size}x{size}": Matrix(size, size) for size in VECTORS}
    types |= {str(t).replace("sampler", "texture"): t for t in sampler_types() if not t.shadow}
    return types | {"sampler": SAMPLER_STATE, "samplerShadow": SAMPLER_STATE, "samplerExternalOES": types["sampler2D"]}


def literal(token: Token) -> Constant:
    text = token.value
    if text in ("true", "false"):
        return Constant(BOOL, text == "true")
    unsigned = text[-1] in "uU"
    number = whole_number(text[:-1] if unsigned else text)
    if number is not None:
        if number >= 2**32:
            raise token.error(f"{text} does not fit in 32 bits. For a float, write {number}.0.")
        return Constant(UINT, number) if unsigned else Constant(INT, number - 2**32 * (number >= 2**31))
    if text[-2:] in ("lf", "LF"):
        raise token.error(f"'{text}': {_NO_DOUBLES}")
    real = None if text.isdigit() else real_number(text[:-1] if text[-1] in "fF" else text)
    if real is None:
        reason = " A leading 0 makes it octal." if text.isdigit() else ""
        raise token.error(f"'{text}' is not a number.{reason}")
    return float_constant(real)
