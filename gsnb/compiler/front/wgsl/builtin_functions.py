"""WGSL's built-in functions on numbers. Each is a row of the table of built-ins, or is put together from several."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial, reduce

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.conversions import GLSL_CONVERSIONS
from gsnb.compiler.front.builder.overloads import best_builtin
from gsnb.compiler.front.builder.values import joined, width, with_kind
from gsnb.compiler.ir import builtins, fold
from gsnb.compiler.ir.builtins.rows import VECTORS, Signature, kind_of, shapes
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.schedule.types import FLOAT, INT, UINT, VEC2, Kind, Scalar, Struct, Vector

_SAME_NAME = """
    acos acosh asin asinh atanh ceil cos cosh cross degrees determinant distance exp exp2 floor fma fract ldexp length
    log log2 normalize pow radians reflect refract round sign sin sinh sqrt tan tanh transpose trunc
"""
_RENAMED = {
    "inverseSqrt": "inversesqrt",
    "faceForward": "faceforward",
    "reverseBits": "bitfieldReverse",
    **{
        name + precision: row + precision
        for name, row in {"dpdx": "dFdx", "dpdy": "dFdy", "fwidth": "fwidth"}.items()
        for precision in ("", "Fine", "Coarse")
    },
    **{
        f"{verb}{shape}{name.lower()}": f"{verb}{name}{shape}"
        for verb in ("pack", "unpack")
        for name in ("Unorm", "Snorm")
        for shape in ("4x8", "2x16")
    },
    "pack2x16float": "packHalf2x16",
    "unpack2x16float": "unpackHalf2x16",
}


@dataclass(frozen=True, slots=True)
class Builtin:
    """`meaning` names a row, or builds the result. It mentions arguments of the `repeated` kinds several times."""

    signatures: Callable[[], Iterable[Signature]]
    meaning: str | Callable[..., Expression]
    repeated: tuple[Kind, ...] = ("int", "uint")


def row(name: str, *arguments: Expression) -> Expression:
    """A row, on arguments that have exactly the types of one of its signatures."""
    signature = best_builtin(name, tuple(argument.type for argument in arguments), GLSL_CONVERSIONS)
    assert signature is not None
    return fold.apply(name, signature.result, *arguments)


def _number(number: int, like: Expression) -> Constant:
    kind = kind_of(like.type)
    return Constant(Scalar(kind), float(number) if kind == "float" else number)


def _dot(left: Expression, right: Expression) -> Expression:
    if kind_of(left.type) == "float":
        return row("dot", left, right)
    return reduce(partial(row, "+"), map(partial(row, "*"), access.scalars(left), access.scalars(right)))


def _select(if_false: Expression, if_true: Expression, condition: Expression) -> Expression:
    return fold.apply("select", if_true.type, condition, if_true, if_false)


def _of_vector(name: str) -> Builtin:
    return Builtin(shapes("B>b"), lambda value: row(name, value) if isinstance(value.type, Vector) else value)


def _counting(count: Callable[[Expression], Expression]) -> Builtin:
    """GLSL's counts are signed, and WGSL's are of their argument's type."""
    return Builtin(shapes("T>T", kinds="iu"), lambda value: with_kind(count(value), kind_of(value.type)))


def _leading_zeros(value: Expression) -> Expression:
    return row("-", Constant(INT, 31), row("findMSB", with_kind(value, "uint")))


def _trailing_zeros(value: Expression) -> Expression:
    return row("min", with_kind(row("findLSB", value), "uint"), Constant(UINT, 32))


def _bit_field(name: str, pattern: str) -> Builtin:
    def meaning(*arguments: Expression) -> Expression:
        return row(name, *arguments[:-2], *(with_kind(number, "int") for number in arguments[-2:]))

    return Builtin(shapes(pattern, kinds="iu"), meaning)


def _with_two_results(name: str, **rows: str) -> Builtin:
    def meaning(value: Expression) -> Expression:
        parts = {member: row(part, value) for member, part in rows.items()}
        members = tuple((member, part.type) for member, part in parts.items())
        return fold.apply("construct", Struct(f"{name}_result_{width(value.type)}", members), *parts.values())

    return Builtin(shapes("F>F"), meaning, ("float",))


def _quantized(value: Expression) -> Expression:
    halves = (row("packHalf2x16", fold.apply("construct", VEC2, part)) for part in access.scalars(value))
    return joined(access.swizzle(row("unpackHalf2x16", half), [0]) for half in halves)


def _unpack_bytes(kind: Kind, word: Expression) -> Expression:
    word = with_kind(word, kind)
    return joined(row("bitfieldExtract", word, Constant(INT, 8 * byte), Constant(INT, 8)) for byte in range(4))


def _pack_bytes(limits: tuple[int, int] | None, value: Expression) -> Expression:
    if limits:
        value = row("clamp", value, *(_number(limit, value) for limit in limits))
    low = row("&", with_kind(value, "uint"), Constant(UINT, 0xFF))
    return _dot(low, Constant(Vector("uint", 4), (1, 1 << 8, 1 << 16, 1 << 24)))


def _dot_of_bytes(kind: Kind, left: Expression, right: Expression) -> Expression:
    return _dot(_unpack_bytes(kind, left), _unpack_bytes(kind, right))


def _byte_functions(kind: Kind, limits: tuple[int, int]) -> dict[str, Builtin]:
    letter = kind[0].upper()
    packing = shapes(f"{letter}>u", sizes=(4,))
    return {
        f"pack4x{letter}8": Builtin(packing, partial(_pack_bytes, None)),
        f"pack4x{letter}8Clamp": Builtin(packing, partial(_pack_bytes, limits)),
        f"unpack4x{letter}8": Builtin(shapes(f"u>{letter}", sizes=(4,)), partial(_unpack_bytes, kind)),
        f"dot4{letter}8Packed": Builtin(shapes(f"uu>{kind[0]}"), partial(_dot_of_bytes, kind)),
    }


@cache
def functions() -> dict[str, Builtin]:
    rows = {name: name for name in _SAME_NAME.split()} | _RENAMED
    zero, one = Constant(FLOAT, 0.0), Constant(FLOAT, 1.0)
    return {
        **{name: Builtin(partial(builtins.overloads, meaning), meaning) for name, meaning in rows.items()},
        "atan": Builtin(shapes("F>F"), "atan"),
        "atan2": Builtin(shapes("FF>F"), "atan"),
        "abs": Builtin(shapes("T>T", kinds="iuf"), "abs"),
        "min": Builtin(shapes("TT>T", kinds="iuf"), "min"),
        "max": Builtin(shapes("TT>T", kinds="iuf"), "max"),
        "clamp": Builtin(shapes("TTT>T", kinds="iuf"), "clamp"),
        "mix": Builtin(shapes("FFF>F", "FFf>F"), "mix"),
        "step": Builtin(shapes("FF>F"), "step"),
        "smoothstep": Builtin(shapes("FFF>F"), "smoothstep"),
        "saturate": Builtin(shapes("F>F"), lambda value: row("clamp", value, zero, one)),
        "dot": Builtin(shapes("TT>t", kinds="iuf", sizes=VECTORS), _dot),
        "select": Builtin(shapes("TTb>T", "TTB>T", kinds="iufb"), _select, ()),
        "all": _of_vector("all"),
        "any": _of_vector("any"),
        "modf": _with_two_results("modf", fract="modf.fraction", whole="trunc"),
        "frexp": _with_two_results("frexp", fract="frexp.fraction", exp="frexp.exponent"),
        "quantizeToF16": Builtin(shapes("F>F"), _quantized, ("float",)),
        "countOneBits": _counting(partial(row, "bitCount")),
        "firstLeadingBit": _counting(partial(row, "findMSB")),
        "firstTrailingBit": _counting(partial(row, "findLSB")),
        "countLeadingZeros": _counting(_leading_zeros),
        "countTrailingZeros": _counting(_trailing_zeros),
        "extractBits": _bit_field("bitfieldExtract", "Tuu>T"),
        "insertBits": _bit_field("bitfieldInsert", "TTuu>T"),
        **_byte_functions("int", (-128, 127)),
        **_byte_functions("uint", (0, 255)),
    }
