"""The comment after a uniform, which says what control it should get: `// [0, 1] Height of the noise`."""

from __future__ import annotations

import difflib
import math
import re
from dataclasses import replace

from gsnb.compiler.ir.nodes import Variable
from gsnb.compiler.role_names import name_words
from gsnb.schedule.interface import Control
from gsnb.schedule.types import INT, UINT, VEC3, VEC4, Scalar

_COLOR_WORDS = {"color", "colour", "col", "rgb", "rgba", "tint", "albedo", "diffuse", "specular", "ambient", "emissive"}


def read_control(variable: Variable) -> Control:
    control = _control(variable)
    return replace(control, mistake=_mistake(variable, control))


def _control(variable: Variable) -> Control:
    """A comment is never an error: brackets that make no sense as a control stay in the description."""
    comment = variable.comment.strip()
    may_be_color = variable.type in (VEC3, VEC4)
    named_color = may_be_color and not _COLOR_WORDS.isdisjoint(name_words(variable.name))
    if bracketed := re.fullmatch(r"\[([^\]]*)\][\s:-]*(.*)", comment, re.DOTALL):
        items = [item.strip() for item in bracketed[1].split(",")]
        description = bracketed[2]
        if may_be_color and items[0].lower() in ("color", "colour"):
            return Control(color=True, description=description)
        if ranged := _range_control(items, description):
            return ranged
        if variable.type in (INT, UINT) and len(items) > 1 and all(item[:1].isalpha() for item in items):
            return Control(choices=tuple(items), description=description)
    return Control(color=named_color, description=comment)


def _mistake(variable: Variable, control: Control) -> str:
    """What is wrong with a comment that looks meant as a control, if anything. `[m/s]` and `[1]` do not look so."""
    if not (bracketed := re.match(r"\s*(\[([^\])]*)[\])]?)", variable.comment)):
        return ""
    inside = bracketed[2].strip().lower()
    if control.range:
        advice = "A logarithmic range must start above 0." if "log" in inside and not control.log else ""
    elif control.choices or (control.color and inside in ("color", "colour")):
        advice = ""
    elif re.match(r"[-+\u2212]?\.?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?![\d/]|\.\d|e[-+]?\d).*(?:\d|inf)", inside):
        advice = "Write a range as [low, high], [low, high, step] or [low, high, log], in finite numbers from low up."
    elif difflib.get_close_matches(inside, ("color", "colour"), cutoff=0.8):
        advice = "Write [color], after a vec3 or a vec4."
    elif re.fullmatch(r"[a-z]\w*(\s*[,;|]\s*\w*)+", inside) and isinstance(variable.type, Scalar):
        advice = "A range takes numbers. Choices are names with commas between them, after an int."
    else:
        advice = ""
    return advice and f"The control of {variable.name} ignores {bracketed[1]}. {advice}"


def _range_control(items: list[str], description: str) -> Control | None:
    try:
        low, high, *steps = (float(item.removesuffix("f")) for item in items if item != "log")
    except ValueError:
        return None
    if not (low < high and math.isfinite(high - low) and len(steps) <= 1 and all(0 < s < math.inf for s in steps)):
        return None
    return Control((low, high), steps[0] if steps else None, "log" in items and low > 0, description=description)
