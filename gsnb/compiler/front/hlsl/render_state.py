"""ShaderLab's commands for blending, culling and depth, as the settings that a draw takes."""

from __future__ import annotations

import re

_FACTOR = "One|Zero|SrcAlphaSaturate|(?:OneMinus)?(?:Src|Dst)(?:Color|Alpha)"
_EQUATIONS = {"add": "add", "sub": "subtract", "revsub": "reverse_subtract", "min": "min", "max": "max"}
_COMPARISONS = "less|greater|lequal|gequal|equal|notequal|always|never|off"


def render_state(words: list[str]) -> dict[str, object]:
    """`words` are the tokens of the blocks around a program, the outermost first. Later commands win."""
    text = f" {' '.join(words).lower()} "

    def last(command: str, arguments: str) -> list[str]:
        found = re.findall(rf" {command} ({arguments.lower()})(?= )", text)
        return list(found[-1].replace(",", "").split()) if found else []

    state: dict[str, object] = {}
    pair = f"(?:{_FACTOR}) (?:{_FACTOR})"
    if len(blend := last("blend", f"off|{pair}(?: , {pair})?")) > 1:
        factors = [re.sub("(one(?=m)|minus|src|dst|alpha(?=s))", r"\1_", name) for name in blend]
        equation = _EQUATIONS[(last("blendop", "|".join(_EQUATIONS)) or ["add"])[0]]
        state["blend"] = (*factors[:2], equation), (*factors[-2:], equation)
    for side in last("cull", "back|front|off"):
        state["cull"] = None if side == "off" else side
    for switch in last("zwrite", "on|off"):
        state["depth_write"] = switch == "on"
    for comparison in last("ztest", _COMPARISONS):
        state["depth_test"] = comparison.replace("off", "always")
    for channels in last("colormask", "[rgba]{1,4}|0"):
        state["color_write"] = channels.strip("0")
    return state
