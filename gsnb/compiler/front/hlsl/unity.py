"""What is known of Unity beside the bundled include: how to tell its shaders, its files and its other names."""

from __future__ import annotations

import re
from importlib.resources import files
from pathlib import Path

from gsnb.compiler.front.text.tokens import Token
from gsnb.schedule.types import Value

# Unity puts its own names in front of every program, so a text that matches this gets the bundled include.
SIGNS = (
    r"\b(?:CG|HLSL)(?:PROGRAM|INCLUDE)\b|#[ \t]*pragma[ \t]+(?:vertex|geometry|fragment)[ \t]+\w"
    r"|\b(?:UNITY|unity)_|\bUnity(?:Object|World|View)"
    r"|\b_(?:(?:Sin|Cos)?Time|WorldSpaceCameraPos|ScreenParams|Object2World)\b"
    r"|\bappdata_(?:base|tan|full)\b"
)
ENGINE_FILES = re.compile(r"(Unity\w*|Lighting|AutoLight|HLSLSupport)\.cginc|Packages/com\.unity\..*", re.IGNORECASE)
# What Unity gives an input for which the mesh has no array.
ATTRIBUTE_DEFAULTS: dict[str, Value] = {
    "COLOR0": (1.0, 1.0, 1.0, 1.0),
    "TANGENT0": (1.0, 0.0, 0.0, 1.0),
    **{f"TEXCOORD{unit}": (0.0, 0.0, 0.0, 1.0) for unit in range(1, 8)},
}
_ENGINE_NAMES = re.compile(
    r"(UNITY_|unity_|Unity[A-Z]|Universal[A-Z]|Shade(SH|Vertex|4)|V2F_|SHADOW_|TRANSFER_|LIGHT(ING)?_|DECLARE_|SAMPLE_"
    r"|SurfaceOutput|Decode(HDR|Lightmap|Float|Depth)|Linear(01|Eye)Depth|Sample(SH|Scene)|_Camera|_Grab|_ZBuffer"
    r"|Get(Main|Additional)Light|GetShadow|TransformWorldToShadow|MainLight|ApplyShadow|ComputeGrab|Lighting[A-Z])\w*"
)


def include_path() -> Path:
    return Path(str(files("gsnb.shaders") / "include" / "unity.hlsl"))


def is_bundled(token: Token) -> bool:
    path = token.shown.source.path
    return path is not None and path.name == "unity.hlsl" and path == include_path()


def refusal(name: str) -> str | None:
    """The message for a name that nothing declares, if it is one of the engine's."""
    if _ENGINE_NAMES.fullmatch(name):
        return f"'{name}' is part of Unity's engine, and gsnb has only its common names. Define it, or take it out."
    return None
