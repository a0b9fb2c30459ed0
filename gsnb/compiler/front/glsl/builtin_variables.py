"""The `gl_` names of one stage. Each becomes a variable when it is first used."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder.layout_settings import LayoutSettings
from gsnb.compiler.front.builder.sizing import fill_sizes
from gsnb.compiler.front.builder.typed import TypedBuilder
from gsnb.compiler.front.builder.values import usual_interpolation
from gsnb.compiler.front.glsl import fixed_function
from gsnb.compiler.front.glsl.fixed_function import CAMERA_MATRICES, LIMITS, state_uniforms
from gsnb.compiler.front.glsl.qualifiers import TAKES_ARRAYS, passing_advice
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.scopes import Instance, Symbol
from gsnb.compiler.ir.nodes import Constant, Load, Storage, Variable
from gsnb.errors import ShaderError, Span
from gsnb.schedule.derived_state import TEXTURE_COORDINATES, sources_of
from gsnb.schedule.stages import MAX_PATCH_SIZE, Stage
from gsnb.schedule.types import BOOL, FLOAT, INT, VEC2, VEC3, VEC4, Array, Type
from gsnb.schedule.vertex_layout import Interpolation, Varying

_COLORS = ("gl_FrontColor", "gl_BackColor", "gl_FrontSecondaryColor", "gl_BackSecondaryColor")
PER_VERTEX: dict[str, Type] = {
    "gl_Position": VEC4,
    "gl_PointSize": FLOAT,
    "gl_ClipDistance": Array(FLOAT, None),
    "gl_CullDistance": Array(FLOAT, None),
    "gl_ClipVertex": VEC4,
    "gl_TexCoord": Array(VEC4, None),
    "gl_FogFragCoord": FLOAT,
    **dict.fromkeys(_COLORS, VEC4),
}
_ARRAY_MAXIMA = {
    "gl_ClipDistance": limits.CLIP_DISTANCES,
    "gl_CullDistance": limits.CLIP_DISTANCES,
    "gl_TexCoord": TEXTURE_COORDINATES,
    "gl_FragData": fixed_function.DRAW_BUFFERS,
}
# These pass from stage to stage like the user's own. The pipeline itself makes or consumes all the others.
_ORDINARY = ("gl_ClipVertex", "gl_TexCoord", "gl_FogFragCoord", *_COLORS)
_SYNONYMS = {
    "gl_VertexIndex": "gl_VertexID",
    "gl_InstanceIndex": "gl_InstanceID",
    "gl_InstanceIDARB": "gl_InstanceID",
    "gl_InstanceIDEXT": "gl_InstanceID",
    "gl_FragDepthEXT": "gl_FragDepth",
}
# These inputs are constant, since gsnb makes one draw call with no base offsets, and shades one sample a pixel.
_CONSTANTS: dict[Stage, dict[str, Constant]] = {
    "vertex": {
        f"gl_{name}{suffix}": Constant(INT, 0)
        for name in ("DrawID", "BaseVertex", "BaseInstance")
        for suffix in ("", "ARB")
    },
    "tess_control": {},
    "tess_evaluation": {},
    "geometry": {},
    "fragment": {
        "gl_SampleID": Constant(INT, 0),
        "gl_SamplePosition": Constant(VEC2, (0.5, 0.5)),
        "gl_SampleMaskIn": Constant(Array(INT, 1), (1,)),
        "gl_HelperInvocation": Constant(BOOL, False),
    },
}
_ROUTING: dict[str, Type] = {"gl_Layer": INT, "gl_ViewportIndex": INT}
_LEVELS: dict[str, Type] = {"gl_TessLevelOuter": Array(FLOAT, 4), "gl_TessLevelInner": Array(FLOAT, 2)}
# OpenGL ES's hint to a tiled GPU, which changes no picture.
_BOUNDS: dict[str, Type] = {f"gl_BoundingBox{suffix}": Array(VEC4, 2) for suffix in ("", "EXT", "OES")}
_OF_A_PATCH: dict[str, Type] = {"gl_PrimitiveID": INT, "gl_PatchVerticesIn": INT}
_ATTRIBUTES: dict[str, Type] = {
    "gl_Vertex": VEC4,
    "gl_Normal": VEC3,
    "gl_FogCoord": FLOAT,
    "gl_Color": VEC4,
    "gl_SecondaryColor": VEC4,
    **{f"gl_MultiTexCoord{unit}": VEC4 for unit in range(TEXTURE_COORDINATES)},
}
_INPUTS: dict[Stage, dict[str, Type]] = {
    "vertex": {**_ATTRIBUTES, "gl_VertexID": INT, "gl_InstanceID": INT},
    "tess_control": {**_OF_A_PATCH, "gl_InvocationID": INT},
    "tess_evaluation": {**_OF_A_PATCH, **_LEVELS, "gl_TessCoord": VEC3},
    "geometry": {"gl_PrimitiveIDIn": INT, "gl_InvocationID": INT},
    "fragment": {
        "gl_FragCoord": VEC4,
        "gl_FrontFacing": BOOL,
        "gl_PointCoord": VEC2,
        "gl_PrimitiveID": INT,
        **_ROUTING,
        **{name: PER_VERTEX[name] for name in ("gl_ClipDistance", "gl_CullDistance", "gl_TexCoord", "gl_FogFragCoord")},
        "gl_Color": VEC4,
        "gl_SecondaryColor": VEC4,
    },
}
_OUTPUTS: dict[Stage, dict[str, Type]] = {
    "vertex": PER_VERTEX | _ROUTING,
    "tess_control": _LEVELS | _BOUNDS,
    "tess_evaluation": PER_VERTEX | _ROUTING,
    "geometry": {**PER_VERTEX, **_ROUTING, "gl_PrimitiveID": INT},
    "fragment": {"gl_FragDepth": FLOAT, "gl_FragColor": VEC4, "gl_FragData": Array(VEC4, None)},
}


@dataclass(frozen=True, slots=True)
class _GlVariable:
    name: str
    type: Type
    storage: Storage
    varying: Varying
    per_vertex: bool = False


@cache
def _entries(stage: Stage) -> dict[str, _GlVariable]:
    """By the name that the user writes."""

    def entry(name: str, declared: Type, storage: Storage) -> _GlVariable:
        key = name.replace("gl_", "gl_Front") if stage == "fragment" and name in _ATTRIBUTES else name
        location = 0 if name in ("gl_FragColor", "gl_FragData") else None
        system = None if key in (*_ORDINARY, *_ATTRIBUTES) or location == 0 else key
        varying = Varying(key, system, location, usual_interpolation(declared), per_patch=name in _LEVELS | _BOUNDS)
        return _GlVariable(name, declared, storage, varying)

    named = {name: entry(name, declared, Storage.INPUT) for name, declared in _INPUTS[stage].items()}
    named |= {name: entry(name, declared, Storage.OUTPUT) for name, declared in _OUTPUTS[stage].items()}
    for name, declared in PER_VERTEX.items() if stage in TAKES_ARRAYS else ():
        named[f"{name}In"] = replace(entry(name, declared, Storage.INPUT), per_vertex=True)
        if stage == "tess_control":
            named[f"{name}Out"] = replace(entry(name, declared, Storage.OUTPUT), per_vertex=True)
    return named


def _blocks(stage: Stage) -> dict[str, Storage]:
    """The arrays of gl_PerVertex."""
    taken = {"gl_in": Storage.INPUT} if stage in TAKES_ARRAYS else {}
    return taken | ({"gl_out": Storage.OUTPUT} if stage == "tess_control" else {})


def member_suffix(storage: Storage) -> str:
    """What follows the name of a member of gl_in or gl_out, in the name of its array."""
    return "In" if storage is Storage.INPUT else "Out"


class BuiltinVariables:
    """Declares each of GLSL's `gl_` variables when it is first used."""

    def __init__(self, builder: TypedBuilder, settings: LayoutSettings) -> None:
        self._builder, self._stage = builder, builder.stage
        self._settings = settings
        self._entries = dict(_entries(self._stage))
        self._made: dict[str, Variable] = {}

    def names(self) -> Iterator[str]:
        yield from (*self._entries, *_CONSTANTS[self._stage], *LIMITS, *CAMERA_MATRICES, *state_uniforms())
        yield from _blocks(self._stage)
        if self._stage == "geometry":
            yield "gl_VerticesIn"

    def find(self, name: str, where: Token) -> Symbol | None:
        name = _SYNONYMS.get(name, name)
        if name in self._made or name in self._entries or name in CAMERA_MATRICES or name in state_uniforms():
            return self.load(name, where)
        if name in LIMITS:
            return Constant(INT, LIMITS[name])
        if storage := _blocks(self._stage).get(name):
            return self.block(storage, where)
        if self._stage == "geometry" and name == "gl_VerticesIn":
            return Constant(INT, self.vertex_count(Storage.INPUT, where.span))
        if name not in _CONSTANTS[self._stage]:
            self._refuse_from_other_stage(name, where)
        return _CONSTANTS[self._stage].get(name)

    def vertex_count(self, storage: Storage, span: Span) -> int:
        """The length of the stage's per-vertex inputs, or of its per-vertex outputs."""
        if storage is Storage.INPUT:
            return self._settings.input_vertices(span) if self._stage == "geometry" else MAX_PATCH_SIZE
        if (count := self._settings.control_points.value) is None:
            advice = "Add a line such as `layout(vertices = 3) out;`."
            raise ShaderError(f"the number of control points that it gives is not declared. {advice}", span)
        return count

    def block(self, storage: Storage, where: Token) -> Instance:
        suffix, count = member_suffix(storage), self.vertex_count(storage, where.span)
        return Instance(PER_VERTEX, lambda member: self.load(member + suffix, where), (count,))

    def load(self, name: str, where: Token) -> Load:
        if name not in self._made:
            self._made[name] = self._builder.add_global(self._make(name, where), where.span)
            for source in sources_of(name):  # so that the host can set them
                self.load(source, where)
        return Load(self._made[name])

    def _make(self, name: str, where: Token) -> Variable:
        if name in CAMERA_MATRICES:
            return Variable(name, CAMERA_MATRICES[name], Storage.UNIFORM, where.span)
        if state := state_uniforms().get(name):
            return Variable(name, state.type, Storage.UNIFORM, where.span, state.value)
        entry = self._entries[name]
        variable = Variable(entry.name, self._full_type(entry, where), entry.storage, where.span, varying=entry.varying)
        if entry.name in _ARRAY_MAXIMA:
            self._builder.array_maxima[variable] = _ARRAY_MAXIMA[entry.name]
        return variable

    def _full_type(self, entry: _GlVariable, where: Token) -> Type:
        return Array(entry.type, self.vertex_count(entry.storage, where.span)) if entry.per_vertex else entry.type

    def is_known(self, name: str) -> bool:
        return name.startswith("gl_") and _SYNONYMS.get(name, name) in self.names()

    def redeclare(self, name: str, declared: Type, interpolation: Interpolation | None, where: Token) -> None:
        """Takes an array's size and the interpolation from a redeclaration, which alone is not a use."""
        entry = self._entries.get(_SYNONYMS.get(name, name))
        if entry is None:
            return
        if fill_sizes(entry.type, declared) != declared and fill_sizes(declared, entry.type) != entry.type:
            raise where.error(f"'{where.value}' is built in, as {self._builder.printer.a(entry.type)}.")
        declared = fill_sizes(declared, entry.type)
        most = _ARRAY_MAXIMA.get(entry.name)
        if most and isinstance(declared, Array) and (declared.length or 0) > most:
            raise where.error(f"'{where.value}' has at most {most} elements.")
        varying = replace(entry.varying, interpolation=interpolation or entry.varying.interpolation)
        self._entries[name] = entry = replace(entry, type=declared, varying=varying)
        if variable := self._made.get(name):
            variable.type, variable.varying = self._full_type(entry, where), varying

    def _refuse_from_other_stage(self, name: str, where: Token) -> None:
        if self._stage == "tess_control" and name in PER_VERTEX:
            raise where.error(f"each invocation gives one control point, so write gl_out[gl_InvocationID].{name}.")
        if name == "gl_SampleMask":
            raise where.error("'gl_SampleMask' is not supported. To drop a fragment, use discard.")
        if re.match("gl_(Global|Local)Invocation|gl_(Num)?WorkGroup", name):
            raise where.error(f"'{name}' belongs to compute shaders, which are not supported.")
        stages: list[str] = [
            each for each in _CONSTANTS if name in (*_entries(each), *_CONSTANTS[each], *_blocks(each))
        ]
        if name == "gl_VerticesIn":
            stages = ["geometry"]
        if stages:
            message = f"'{where.value}' exists only in {' and '.join(stages)} shaders, not in this stage."
            raise where.error(message + passing_advice(self._builder.stage, stages))
