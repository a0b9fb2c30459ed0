"""Where each attribute may stand, and what the built-in values of each stage are."""

from __future__ import annotations

from typing import NamedTuple, get_args

from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.wgsl import advice, tree
from gsnb.errors import suggestion
from gsnb.schedule.stages import Stage
from gsnb.schedule.types import BOOL, FLOAT, UINT, VEC2, VEC4, Array, Type
from gsnb.schedule.vertex_layout import Interpolation

_ON_SLOTS = {"location": (1,), "builtin": (1,), "interpolate": (1, 2), "invariant": (0,)}
# For each kind of declaration: its attributes, and how many arguments each may have.
_ATTRIBUTES: dict[str, dict[str, tuple[int, ...]]] = {
    "a function": {
        **dict.fromkeys(("vertex", "fragment", "must_use"), (0,)),
        **dict.fromkeys(("max_vertices", "invocations"), (1,)),
        "geometry": (0, 2),
    },
    "a variable": dict.fromkeys(("group", "binding", "id"), (1,)),
    "a parameter or a result": _ON_SLOTS,
    "a member": {**_ON_SLOTS, "align": (1,), "size": (1,)},
}
_INTERPOLATIONS: dict[str, Interpolation] = {"perspective": "smooth", "linear": "noperspective", "flat": "flat"}


class BuiltinValue(NamedTuple):
    type: Type
    # Its GLSL name in each stage that reads it, and in each that writes it.
    read: dict[Stage, str]
    written: dict[Stage, str]


def _passed_on(value_type: Type, system: str, geometry: str = "", fragment: str = "") -> BuiltinValue:
    """A value that the vertex and geometry stages write, and that the stage after them may know by another name."""
    read: dict[Stage, str] = {"geometry": geometry or system, "fragment": fragment or system}
    return BuiltinValue(value_type, read, {"vertex": system, "geometry": system})


BUILTIN_VALUES = {
    "position": _passed_on(VEC4, "gl_Position", fragment="gl_FragCoord"),
    "point_size": _passed_on(FLOAT, "gl_PointSize"),
    "clip_distances": _passed_on(Array(FLOAT, None), "gl_ClipDistance"),
    "layer_index": _passed_on(UINT, "gl_Layer"),
    "viewport_index": _passed_on(UINT, "gl_ViewportIndex"),
    "primitive_index": _passed_on(UINT, "gl_PrimitiveID", geometry="gl_PrimitiveIDIn"),
    "vertex_index": BuiltinValue(UINT, {"vertex": "gl_VertexID"}, {}),
    "instance_index": BuiltinValue(UINT, {"vertex": "gl_InstanceID"}, {}),
    "invocation_index": BuiltinValue(UINT, {"geometry": "gl_InvocationID"}, {}),
    "front_facing": BuiltinValue(BOOL, {"fragment": "gl_FrontFacing"}, {}),
    "point_coord": BuiltinValue(VEC2, {"fragment": "gl_PointCoord"}, {}),
    "sample_index": BuiltinValue(UINT, {"fragment": "gl_SampleID"}, {}),
    "sample_mask": BuiltinValue(UINT, {"fragment": "gl_SampleMaskIn"}, {}),
    "frag_depth": BuiltinValue(FLOAT, {}, {"fragment": "gl_FragDepth"}),
}


def check(given: tree.Attributes, owner: str) -> None:
    allowed = _ATTRIBUTES[owner]
    for name, attribute in given.items():
        where = attribute.token
        where.refuse_if_in(advice.UNSUPPORTED)
        if name not in allowed:
            hint = advice.FORM if advice.is_geometry_guess(name) else suggestion(name, allowed)
            raise where.error(f"'@{name}' is not an attribute of {owner}.{hint}")
        if len(attribute.arguments) not in allowed[name]:
            if name == "geometry":
                raise where.error(f"@geometry takes the input primitive and the output primitive.{advice.FORM}")
            raise where.error(f"@{name} takes {' or '.join(map(str, allowed[name]))} argument(s).")


def stage_of(routine: tree.Routine) -> Stage | None:
    stages: list[Stage] = [stage for stage in get_args(Stage) if stage in routine.attributes]
    if len(stages) > 1:
        raise routine.attributes[stages[1]].token.error("a function can be the entry point of only one stage.")
    for name in ("max_vertices", "invocations"):
        if name in routine.attributes and stages != ["geometry"]:
            raise routine.attributes[name].token.error(f"@{name} goes with @geometry.{advice.FORM}")
    return stages[0] if stages else None


def choice(argument: syntax.Node, choices: list[str], what: str) -> Token:
    """An argument that is one of a few words."""
    word = argument.token
    if not isinstance(argument, syntax.Name) or word.value not in choices:
        word.refuse_if_in(advice.UNSUPPORTED)
        raise word.error(f"{what} must be one of {', '.join(choices)}.{suggestion(word.value, choices)}")
    return word


def interpolation_of(given: tree.Attributes) -> Interpolation | None:
    if "interpolate" not in given:
        return None
    kind, *sampling = given["interpolate"].arguments
    for argument in sampling:
        choice(argument, ["center", "centroid", "sample", "first", "either"], "the sampling")
    return _INTERPOLATIONS[choice(kind, list(_INTERPOLATIONS), "the interpolation").value]
