"""Refusing data that a user's shader, which computes in float32, would see visibly ruined."""

from __future__ import annotations

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.precision import NO_ORIGIN, float32_step
from gsnb.geometry.primitives import Primitives
from gsnb.runtime.expansion.inputs import match_inputs
from gsnb.runtime.output import Output
from gsnb.schedule.interface import Interface
from gsnb.schedule.types import Scalar, Vector


def refuse_origin(data: Primitives | Output) -> None:
    if data.origin is not NO_ORIGIN and data.origin.any():
        place = ", ".join(f"{coordinate:.10g}" for coordinate in data.origin)
        raise DataError(
            f"The positions lie around ({place}), too far from zero for their size: a shader sees them as float32, "
            f"in steps of {float32_step(np.abs(data.origin).max()):.3g}. Run it near zero and move the result back, "
            "with program.run(data.centered()).moved(data.origin) or "
            "gsnb.Effect(program, data.centered(), origin=data.origin)."
        )


def check_rounding(interface: Interface, data: Primitives | Output) -> None:
    """Refuses an attribute such as a timestamp, if the shader reads it as a float."""
    if isinstance(data, Output) or not data.unrounded:
        return
    for variable, name in match_inputs(interface, data).items():
        if (values := data.unrounded.get(name)) is None:
            continue
        is_whole = isinstance(variable.type, Scalar | Vector) and variable.type.kind != "float"
        if not (is_whole and values.dtype.kind != "f"):
            low, high = float(np.nanmin(values)), float(np.nanmax(values))
            raise DataError(
                f"The shader's input '{variable.name}' reads the attribute '{name}', which runs from {low:.15g} to "
                f"{high:.15g}. A shader sees that as float32, in steps of {float32_step(max(-low, high)):.3g}. "
                "Subtract an offset first, as in values - np.nanmin(values, axis=0); "
                f"data.unrounded['{name}'] has the values."
            )
