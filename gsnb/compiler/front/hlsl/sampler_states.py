"""What a sampler's state block, or in Unity its name, says."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from gsnb.compiler.front.hlsl.states import COMPARISONS, States, spellings, unusable
from gsnb.compiler.front.text.tokens import Token
from gsnb.errors import ShaderError
from gsnb.schedule.samplers import Sampling

_WRAPS = spellings(
    "repeat=wrap mirror=mirroredrepeat clamp=clamptoedge border=clamptoborder "
    "mirror_once=mirrorclamp=mirrorclamptoedge",
    1,
)
_FILTERS = spellings("nearest=point=1 linear=2=anisotropic=3 none=0")
# CgFX names two filters at once, as OpenGL does.
_MINIFYING = {name: (way, "") for name, way in _FILTERS.items()} | {
    f"{within}mipmap{between}": (within, between)
    for within in ("nearest", "linear")
    for between in ("nearest", "linear")
}
# For each of Direct3D 10's words: minifying, magnifying, and between levels.
_FILTER = re.compile(r"(?:comparison)?min(point|linear)?mag(point|linear)?mip(point|linear)")


@dataclass(frozen=True, slots=True)
class SamplerState:
    """`sampling` is what a WebGPU sampler can do. The other fields become shader code around each read."""

    sampling: Sampling = field(default_factory=Sampling)
    bordered: tuple[int, ...] = ()  # axes
    mirrored_once: tuple[int, ...] = ()
    border: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    comparison: str = "less_equal"
    fault: ShaderError | None = None  # raised only if a texture is read with this state


def from_block(states: States, *, is_combined: bool) -> SamplerState:
    try:
        return _parsed(states, is_combined)
    except ShaderError as error:
        return SamplerState(fault=error)


def _parsed(states: States, is_combined: bool) -> SamplerState:
    """Direct3D 10's states clamp unless they say otherwise. The older kind leaves the host's settings alone."""
    for name in ("miplodbias", "mipmaplodbias", "lodbias", "minlod", "maxmiplevel"):
        if states.number(name) != 0 and not (name == "minlod" and states.number(name) < 0):
            raise unusable(states[name])
    minify, between = states.choice("minfilter", _MINIFYING, ("", ""))
    magnify, between = states.choice("magfilter", _FILTERS, ""), states.choice("mipfilter", _FILTERS, between)
    if state := states.find("filter"):
        found = _FILTER.fullmatch(state.values[0].replace("anisotropic", "minmagmiplinear"))
        if found is None:
            raise unusable(state)
        between = _FILTERS[found[3]]
        magnify = _FILTERS[found[2] or found[3]]
        minify = _FILTERS[found[1] or found[2] or found[3]]
    unsaid = "" if is_combined else "clamp"
    wraps = [states.choice(f"address{axis} wrap{other}", _WRAPS, unsaid) for axis, other in ("us", "vt", "wr")]
    filters = (name.replace("none", "nearest") or None for name in (magnify, minify))
    return SamplerState(
        Sampling(next(filters), next(filters), between or None, tuple(map(_on_device, wraps))),
        tuple(axis for axis, wrap in enumerate(wraps) if wrap == "border"),
        tuple(axis for axis, wrap in enumerate(wraps) if wrap == "mirror_once"),
        _border(states) if "border" in wraps else SamplerState().border,
        states.choice("comparisonfunc comparefunc", COMPARISONS, "less_equal"),
    )


def from_unity_name(name: Token) -> SamplerState | None:
    """Such as `sampler_point_clamp` or `Linear_RepeatU_ClampV`."""
    text, states = name.value.lower(), States()
    way = re.search("point|trilinear|linear", text)
    wraps = re.findall(r"(clamp|repeat|mirroronce|mirror)([uvw]?)", text)
    if not (way and wraps):
        return None
    states.put("filter", name, {"point": "minmagmippoint", "linear": "minmaglinearmippoint"}.get(way[0], "anisotropic"))
    for wrap, axes in sorted([("repeat", ""), *wraps], key=lambda found: bool(found[1])):
        for axis in axes or "uvw":
            states.put(f"address{axis}", name, wrap)
    return from_block(states, is_combined=False)


def _on_device(wrap: str) -> str | None:
    return "clamp" if wrap in ("border", "mirror_once") else wrap or None


def _border(states: States) -> tuple[float, ...]:
    state = states.find("bordercolor")
    if state and len(state.values) == 1:  # 0xAARRGGBB
        return tuple((int(states.number("bordercolor")) >> shift & 255) / 255 for shift in (16, 8, 0, 24))
    return tuple(states.number("bordercolor", part=part) for part in range(4))
