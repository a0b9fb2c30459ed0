"""Functions that work on each component alone: angles, exponentials, common functions and derivatives."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from gsnb.compiler.ir.builtins.rows import Numbers, Row, Signature, kind_of, known_below, shapes
from gsnb.compiler.ir.nodes import Apply

_SAME_NAME: dict[str, Callable[..., Numbers]] = {
    "radians": np.radians,
    "degrees": np.degrees,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "exp": np.exp,
    "log": np.log,
    "exp2": np.exp2,
    "log2": np.log2,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "round": np.rint,
    "fract": lambda x: x - np.floor(x),
}
_DERIVATIVES = {"dFdx": "dpdx", "dFdy": "dpdy", "fwidth": "fwidth"}
_SMOOTHSTEP = "let t = saturate((c - a) / (b - a));\nreturn t * t * (3.0 - 2.0 * t);"
# Stands in for a pinned `pow`, which the driver cannot fold to the exact 100 that `int(pow(10.0, float(i)))` relies on.
_WHOLE_POWER = """\
let power = pow(a, b);
return select(power, round(power), (a == floor(a)) & (b == floor(abs(b))));"""


def _clamp(x: Numbers, low: Numbers, high: Numbers) -> Numbers:
    return np.fmin(np.fmax(x, low), high)


def _spell_clamp(call: Apply) -> str:
    if known_below(*call.arguments[1:]):
        return "clamp({0}, {1:wide}, {2:wide})"
    return "min(max({0}, {1:wide}), {2:wide})"


def _smoothstep(low: Numbers, high: Numbers, x: Numbers) -> Numbers:
    t = _clamp((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _spell_smoothstep(call: Apply) -> str:
    return "smoothstep({0:wide}, {1:wide}, {2})" if known_below(*call.arguments[:2]) else _SMOOTHSTEP


def _mixable() -> Iterator[Signature]:
    yield from shapes("FFF>F", "FFf>F")()
    yield from shapes("TTB>T", kinds="biuf")()


def _mix(x: Numbers, y: Numbers, share: Numbers) -> Numbers:
    return np.where(share, y, x) if share.dtype == bool else x * (1 - share) + y * share


def _spell_mix(call: Apply) -> str:
    chooses = kind_of(call.arguments[2].type) == "bool"
    return "select({0}, {1}, {2})" if chooses else "mix({0}, {1}, {2})"


def _test_exponent(comparison: str) -> str:
    # Drivers may assume that floats are finite, so these look at the bits.
    return f"return (bitcast<{{uint}}>(a) & {{uint}}(0x7fffffffu)) {comparison} {{uint}}(0x7f800000u);"


ROWS = {
    **{name: Row(shapes("F>F"), evaluate, f"{name}({{0}})") for name, evaluate in _SAME_NAME.items()},
    **{
        name + precision: Row(shapes("F>F"), np.zeros_like, f"{wgsl}{precision}({{0}})", fragment_only=True)
        for name, wgsl in _DERIVATIVES.items()
        for precision in ("", "Fine", "Coarse")
    },
    "atan": Row(
        shapes("F>F", "FF>F"),
        lambda y, x=None: np.arctan(y) if x is None else np.arctan2(y, x),
        lambda call: "atan({0})" if len(call.arguments) == 1 else "atan2({0}, {1})",
    ),
    "pow": Row(shapes("FF>F"), np.power, "pow({0}, {1})"),
    "pow.whole": Row(shapes("FF>F"), np.power, _WHOLE_POWER),
    "inversesqrt": Row(shapes("F>F"), lambda x: 1 / np.sqrt(x), "inverseSqrt({0})"),
    "roundEven": Row(shapes("F>F"), np.rint, "round({0})"),
    "abs": Row(shapes("T>T", kinds="if"), np.abs, "abs({0})"),
    "sign": Row(shapes("T>T", kinds="if"), np.sign, "sign({0})"),
    "mod": Row(shapes("FF>F", "Ff>F"), lambda x, y: x - y * np.floor(x / y), "return a - b * floor(a / b);"),
    "min": Row(shapes("TT>T", "Tt>T", kinds="iuf"), np.fmin, "min({0}, {1:wide})"),
    "max": Row(shapes("TT>T", "Tt>T", kinds="iuf"), np.fmax, "max({0}, {1:wide})"),
    "clamp": Row(shapes("TTT>T", "Ttt>T", kinds="iuf"), _clamp, _spell_clamp),
    "mix": Row(_mixable, _mix, _spell_mix),
    "step": Row(shapes("FF>F", "fF>F"), lambda edge, x: x >= edge, "step({0:wide}, {1})"),
    "smoothstep": Row(shapes("FFF>F", "ffF>F"), _smoothstep, _spell_smoothstep),
    "isnan": Row(shapes("F>B"), np.isnan, _test_exponent(">")),
    "isinf": Row(shapes("F>B"), np.isinf, _test_exponent("==")),
    "fma": Row(shapes("FFF>F"), lambda a, b, c: a * b + c, "fma({0}, {1}, {2})"),
    "ldexp": Row(shapes("FI>F"), np.ldexp, "return ldexp(a, b);"),
    "modf.fraction": Row(shapes("F>F"), lambda x: x - np.trunc(x), "return a - trunc(a);"),
    "frexp.fraction": Row(shapes("F>F"), lambda x: np.frexp(x)[0], "frexp({0}).fract"),
    "frexp.exponent": Row(shapes("F>I"), lambda x: np.frexp(x)[1], "frexp({0}).exp"),
}
