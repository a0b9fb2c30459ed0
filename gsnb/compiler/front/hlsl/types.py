"""The names that HLSL and Cg give to types, and their literals."""

from __future__ import annotations

import re

from gsnb.compiler.front.builder.values import empty_struct
from gsnb.compiler.front.glsl import types as glsl
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir.nodes import Constant
from gsnb.schedule.types import FLOAT, MAT4, UINT, VEC4, Dimension, Kind, Matrix, Sampler, Type, vector

SAMPLER_STATE = empty_struct("SamplerState")
PLAIN_SAMPLER = Sampler("2D")  # the type `sampler`, which may also stand for a sampler state
STREAMS = {"PointStream": "points", "LineStream": "line_strip", "TriangleStream": "triangle_strip"}
BUFFERS = ("StructuredBuffer", "RWStructuredBuffer")
BYTE_BUFFERS = ("ByteAddressBuffer", "RWByteAddressBuffer")
PATCHES = ("InputPatch", "OutputPatch")
BLOCKS = ("ConstantBuffer", "TextureBuffer")
DIMENSIONS: dict[str, Dimension] = {
    "1D": "1D",
    "2D": "2D",
    "3D": "3D",
    "CUBE": "Cube",
    "RECT": "2DRect",
    "BUF": "Buffer",
}

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("float", "half", "fixed", "min16float", "min10float", "float32_t"), "float"),
    **dict.fromkeys(("int", "min16int", "min12int", "int32_t"), "int"),
    **dict.fromkeys(("uint", "dword", "min16uint", "uint32_t"), "uint"),
    "bool": "bool",
}
_NUMERIC = re.compile(rf"({'|'.join(_KINDS)})(?:([1-4])(?:x([1-4]))?)?")
_TEXTURE = re.compile(r"(?:RW)?(?:[Tt]exture(1D|2D|3D|Cube|CUBE)(Array)?|Buffer)")
_SAMPLER = re.compile(r"([iu]?)sampler(1D|2D|3D|CUBE|RECT|BUF)?(ARRAY)?(?:_half|_float)?")
_OTHERS: dict[str, Type] = {
    # Direct3D's compiler takes these few in any case.
    **dict.fromkeys(("vector", "Vector", "VECTOR"), VEC4),
    **dict.fromkeys(("matrix", "Matrix", "MATRIX"), MAT4),
    **dict.fromkeys(("Float", "FLOAT"), FLOAT),
    "DWORD": UINT,
    # Direct3D 9 reads a `texture` only through the sampler that names it, so it too holds no data.
    **dict.fromkeys(("SamplerState", "SamplerComparisonState", "texture", "Texture"), SAMPLER_STATE),
}
_UNSUPPORTED = {
    r"double([1-4](x[1-4])?)?": "double precision is not supported, since WebGPU has none. Use float.",
    r"(u?int(16|64)|float(16|64))_t[1-4]?": "only 32-bit numbers are supported.",
    r"(u?int|bool)[2-4]x[2-4]": "only matrices of floats are supported. Use an array of vectors.",
    r"Texture2DMS(Array)?": "multisample textures are not supported.",
    r"(Append|Consume)StructuredBuffer": "writing to buffers is not supported. Emit points, and read the Output.",
}
_SAMPLER_KINDS: dict[str, Kind] = {"": "float", "i": "int", "u": "uint"}


def named_type(name: str) -> Type | None:
    """A matrix of one row or one column is a vector."""
    if numeric := _NUMERIC.fullmatch(name):
        return numeric_type(_KINDS[numeric[1]], int(numeric[2] or 1), int(numeric[3] or 1))
    if texture := _TEXTURE.fullmatch(name):
        if texture[1] == "3D" and texture[2]:
            return None
        return Sampler(DIMENSIONS[(texture[1] or "BUF").upper()], arrayed=bool(texture[2]))
    if (sampler := _SAMPLER.fullmatch(name)) and (sampler[2] in ("1D", "2D", "CUBE") or not sampler[3]):
        return Sampler(DIMENSIONS[sampler[2] or "2D"], _SAMPLER_KINDS[sampler[1]], bool(sampler[3]))
    return _OTHERS.get(name)


def cg_vector(name: str) -> Type | None:
    """NVIDIA's compiler also knows GLSL's names for vectors."""
    return glsl.named_types()[name] if re.fullmatch("[ib]?vec[234]", name) else None


def numeric_type(kind: Kind, rows: int, columns: int) -> Type | None:
    if rows == 1 or columns == 1:
        return vector(kind, rows * columns)
    return Matrix(columns, rows) if kind == "float" else None


def type_names() -> list[str]:
    numeric = [f"{kind}{size}" for kind in ("float", "half", "fixed", "int", "uint", "bool") for size in ("", 2, 3, 4)]
    matrices = [f"float{rows}x{columns}" for rows in (2, 3, 4) for columns in (2, 3, 4)]
    textures = ["Texture1D", "Texture2D", "Texture3D", "TextureCube", "Texture2DArray", "sampler2D", "samplerCUBE"]
    return [*numeric, *matrices, *textures, "SamplerState", *STREAMS, *BUFFERS, *PATCHES, "AttribArray"]


def why_unsupported(name: str) -> str | None:
    return next((reason for pattern, reason in _UNSUPPORTED.items() if re.fullmatch(pattern, name)), None)


def is_type_name(name: str) -> bool:
    return bool(named_type(name) or why_unsupported(name))


def takes_arguments(name: str) -> bool:
    """Whether angle brackets after the name belong to it."""
    listed = name in ("vector", "matrix", "AttribArray", *STREAMS, *BUFFERS, *BLOCKS, *PATCHES)
    return listed or bool(_TEXTURE.fullmatch(name) or why_unsupported(name))


def literal(token: Token) -> Constant:
    """As in GLSL, but with suffixes for half, fixed and long, which are all held in 32 bits."""
    text = token.value
    if not text.lower().startswith("0x"):
        text = re.sub(r"(?<=[0-9.])[hHxX]$", "f", text)
    return glsl.literal(Token(token.type, re.sub(r"[lL]([uU]?)$", r"\1", text), token.shown))
