"""What the words in front of a GLSL declaration mean."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.text.syntax import Qualifiers
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir.nodes import Storage
from gsnb.errors import suggestion
from gsnb.schedule.stages import DOMAINS, INPUT_VERTICES, OUTPUT_TOPOLOGIES, SPACINGS, TESSELLATION_STAGES, Stage
from gsnb.schedule.types import Array, Matrix, Struct, Type
from gsnb.schedule.vertex_layout import Interpolation

QUALIFIERS = frozenset(
    {"const", "in", "out", "inout", "attribute", "varying", "uniform", "buffer", "shared", "patch", "subroutine"}
    | {"smooth", "flat", "noperspective", "centroid", "sample", "invariant", "precise"}
    | {"precision", "lowp", "mediump", "highp", "coherent", "volatile", "restrict", "readonly", "writeonly"}
)
_INTERPOLATIONS: tuple[Interpolation, ...] = ("flat", "noperspective", "smooth")
_COMPUTE = "belongs to compute shaders, which are not supported"
_UNSUPPORTED_WORDS = {
    "shared": _COMPUTE,
    "subroutine": "is not supported. Choose with a uniform and a switch instead",
}
_UNSUPPORTED_SETTINGS = {
    **{f"local_size_{axis}{suffix}": _COMPUTE for axis in "xyz" for suffix in ("", "_id")},
    "passthrough": "is an NVIDIA extension that is not supported",
}
# The layout settings that only one stage has, or two.
STAGE_SETTINGS: dict[Stage, tuple[str, ...]] = {
    "geometry": (*INPUT_VERTICES, *OUTPUT_TOPOLOGIES, "max_vertices", "invocations", "stream"),
    "tess_control": ("vertices",),
    "tess_evaluation": (*DOMAINS, *SPACINGS, "cw", "ccw", "point_mode"),
}
# The stages that take an array over vertices for each input.
TAKES_ARRAYS = tuple(STAGE_SETTINGS)
_VARYING_SETTINGS = ("location", "component", "index", "origin_upper_left", "pixel_center_integer")
_HINTS = ("xfb_", "depth_", "blend_support", "early_fragment_tests", "post_depth_coverage")


def refuse_unsupported_word(word: Token) -> None:
    if word.value in _UNSUPPORTED_WORDS:
        raise word.error(f"'{word.value}' {_UNSUPPORTED_WORDS[word.value]}.")


def check_qualifiers(qualifiers: Qualifiers, stage: Stage) -> None:
    """Refuses what is out of scope or misspelt. Other layout settings only steer a driver, and are let be."""
    for word, token in qualifiers.words.items():
        refuse_unsupported_word(token)
        if word == "attribute" and stage != "vertex":
            raise token.error("only a vertex shader has attributes. Pass the value on from there, and use 'in' here.")
        if word == "patch" and {"tess_control": "out", "tess_evaluation": "in"}.get(stage) not in qualifiers.words:
            raise token.error("a control shader gives 'patch out' values, and an evaluation shader takes 'patch in'.")
    own = STAGE_SETTINGS.get(stage, ())
    for name, setting in qualifiers.layout.items():
        if name in _UNSUPPORTED_SETTINGS:
            raise setting.token.error(f"'{name}' {_UNSUPPORTED_SETTINGS[name]}.")
    for name, setting in qualifiers.layout.items():
        if name in own:
            continue
        if homes := [other for other, names in STAGE_SETTINGS.items() if name in names]:
            where = f"'{name}' belongs in a {' or '.join(homes)} shader, but this is the {stage} shader."
            raise setting.token.error(where + passing_advice(stage, homes))
        if qualifiers.words.keys() & {"in", "out"} and not (name in _VARYING_SETTINGS or name.startswith(_HINTS)):
            hint = suggestion(name, (*own, *_VARYING_SETTINGS))
            raise setting.token.error(f"'{setting.token.value}' is not a layout of an input or an output.{hint}")


def passing_advice(stage: Stage, homes: Sequence[str]) -> str:
    """A text that is passed with no keyword is taken for the geometry stage."""
    if stage == "geometry" and len(homes) == 1 and homes[0] in TESSELLATION_STAGES:
        return f" If the text is that stage, pass it as {homes[0]}=."
    return ""


def storage_of(qualifiers: Qualifiers, stage: Stage, *, unsized: bool = False) -> Storage | None:
    """None for an ordinary variable. In a geometry shader, a bare `varying` comes in only if it is written `name[]`."""
    words = qualifiers.words
    if "uniform" in words or "buffer" in words:
        return Storage.UNIFORM if "uniform" in words else Storage.BUFFER
    if "inout" in words:
        raise words["inout"].error("only a function's parameter can be 'inout'.")
    if "out" in words:
        return Storage.OUTPUT
    if "in" in words or "attribute" in words:
        return Storage.INPUT
    if "varying" in words:
        return Storage.INPUT if stage == "fragment" or (stage == "geometry" and unsized) else Storage.OUTPUT
    return None


def interpolation_of(qualifiers: Qualifiers) -> Interpolation | None:
    return next((word for word in _INTERPOLATIONS if word in qualifiers.words), None)


def location_count(value_type: Type) -> int:
    match value_type:
        case Array(element, length):
            return (length or 1) * location_count(element)
        case Struct(_, members):
            return sum(location_count(member) for _, member in members)
    return value_type.columns if isinstance(value_type, Matrix) else 1
