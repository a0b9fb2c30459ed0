"""The stages that gsnb does not run, and what a user is told about a file that holds one."""

from __future__ import annotations

import re

TESSELLATION_CONTROL, TESSELLATION_EVALUATION, COMPUTE = "tessellation control", "tessellation evaluation", "compute"
_TESS = "TESS?(?:EL?L?ATION)?"
# What macros and headings call each. Case does not matter.
OTHER_STAGE_NAMES = {
    TESSELLATION_CONTROL: rf"{_TESS}[ _-]?(?:CONTROL|CTRL|CTL|CONT|CS?)|TESC|TCS?H?|HULL|HS|CONTROL",
    TESSELLATION_EVALUATION: rf"{_TESS}[ _-]?(?:EVALUATION|EVALUATE|EVAL|ES?)|TESE|TES?H?|DOMAIN|DS|EVAL(?:UATION)?",
    COMPUTE: "COMPUTE|COMP|CSH?",
}


def other_stage_named(word: str) -> str | None:
    return next((stage for stage, names in OTHER_STAGE_NAMES.items() if re.fullmatch(names, word, re.IGNORECASE)), None)


def refusal(subject: str, stage: str, other_way: str = "") -> str:
    """`other_way` goes on from "Take it out", to say how else the rest of the file can be run."""
    if stage == COMPUTE:
        return f"{subject} is a compute shader, and those are not supported. Take it out{other_way}."
    return (
        f"{subject} is a {stage} shader, and tessellation stages are not supported. "
        f"Take it out and use a finer mesh{other_way}."
    )
