"""WGSL's texture functions, as GLSL's. The sampler is checked and then dropped: a texture has its own settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import joined, with_kind, zero
from gsnb.compiler.front.wgsl.builtin_functions import row
from gsnb.compiler.front.wgsl.names import COMPARISON_SAMPLER, SAMPLER
from gsnb.compiler.ir.builtins.textures import AXES, size_axes
from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.schedule.types import FLOAT, INT, UINT, VEC2, Sampler, Type, scalar_count, vector

# The row behind each function, and the arguments that follow the coordinates and the layer.
_SAMPLING = {
    "textureSample": ("texture", ()),
    "textureSampleBias": ("texture", ("bias",)),
    "textureSampleLevel": ("textureLod", ("level",)),
    "textureSampleGrad": ("textureGrad", ("dx", "dy")),
    "textureSampleCompare": ("texture", ("reference",)),
    "textureSampleCompareLevel": ("textureLod", ("reference",)),
    "textureSampleBaseClampToEdge": ("textureLod", ()),
    "textureGather": ("textureGather", ()),
    "textureGatherCompare": ("textureGather", ("reference",)),
}
QUERIES = ("textureDimensions", "textureNumLayers", "textureNumLevels")
NAMES = (*_SAMPLING, *QUERIES, "textureLoad")
NEED_DERIVATIVES = ("textureSample", "textureSampleBias", "textureSampleCompare")

# The types that each argument may have, by its meaning.
Form: TypeAlias = dict[str, tuple[Type, ...]]


def forms(name: str, texture: Sampler) -> Iterator[Form]:
    axes, whole = AXES[texture.dimension], (INT, UINT)
    form: Form = {"texture": (texture,)}
    layer: Form = {"layer": whole} if texture.arrayed else {}
    if name in QUERIES:
        if texture.arrayed or name != "textureNumLayers":
            yield form
        if name == "textureDimensions":
            yield form | {"level": whole}
    elif name == "textureLoad":
        if texture.dimension != "Cube" and not texture.shadow:
            yield form | {"position": (vector("int", axes), vector("uint", axes)), **layer, "level": whole}
    elif _can_sample(name, texture):
        form |= {"sampler": (COMPARISON_SAMPLER if texture.shadow else SAMPLER,), "position": (vector("float", axes),)}
        form |= layer | {part: (vector("float", axes if part[0] == "d" else 1),) for part in _SAMPLING[name][1]}
        form = {"component": whole, **form} if name == "textureGather" else form
        yield form
        if texture.dimension in ("2D", "3D") and "Clamp" not in name:
            yield form | {"offset": (vector("int", axes),)}


def _can_sample(name: str, texture: Sampler) -> bool:
    if texture.shadow != ("Compare" in name):
        return False
    if "Gather" in name:
        return size_axes(texture) == 2
    return texture == Sampler("2D") if "Clamp" in name else texture.kind == "float"


def read_texture(name: str, given: Mapping[str, Expression]) -> Expression:
    """`given` fits one of the function's forms."""
    texture = given["texture"]
    assert isinstance(texture.type, Sampler)
    if name == "textureNumLevels":
        return with_kind(row("textureQueryLevels", texture), "uint")
    if name in QUERIES:
        size = row("textureSize", texture, with_kind(given.get("level", zero(INT)), "int"))
        axes = size_axes(texture.type)
        return with_kind(access.swizzle(size, [axes] if name == "textureNumLayers" else range(axes)), "uint")
    if name == "textureLoad":
        texel = joined([with_kind(given[part], "int") for part in ("position", "layer") if part in given])
        return row("texelFetch", texture, texel, with_kind(given["level"], "int"))
    return _sample(name, texture, dict(given))


def _sample(name: str, texture: Expression, given: dict[str, Expression]) -> Expression:
    function = _SAMPLING[name][0]
    if "Clamp" in name:
        margin = row("/", Constant(FLOAT, 0.5), with_kind(row("textureSize", texture, zero(INT)), "float"))
        given["position"] = row("clamp", given["position"], margin, row("-", Constant(VEC2, (1.0, 1.0)), margin))
    if function == "textureLod":
        given.setdefault("level", zero(FLOAT))
    where = [with_kind(given[part], "float") for part in ("position", "layer") if part in given]
    # GLSL takes the depth to compare with as one more coordinate, where there is room.
    if "reference" in given and function != "textureGather" and sum(scalar_count(part.type) for part in where) < 4:
        where.append(given.pop("reference"))
    if "component" in given:
        given["component"] = with_kind(given["component"], "int")
    rest = (given[part] for part in ("reference", "level", "dx", "dy", "offset", "bias", "component") if part in given)
    return row(function + "Offset" if "offset" in given else function, texture, joined(where), *rest)
