"""Lightning."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.colormaps import rgb
from gsnb.effects.parameters import NO_CONTROL, real, whole
from gsnb.effects.programs import bundled
from gsnb.effects.props import drawn_by_passes
from gsnb.effects.subject import Subject, is_array
from gsnb.errors import DataError
from gsnb.geometry.checks import number, numeric, vectors
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.vtk_data import points_of
from gsnb.scene.effect import Effect

_MAX_STEPS = 1024
_MAX_BRANCHES = 16


class _Bolts(BundledEffect):
    def arguments_for(self, data: Any, arguments: dict[str, Any]) -> dict[str, Any]:
        """Points are new starts for the same `end`. Lines have ends of their own."""
        is_points = is_array(data) and not (
            isinstance(data, list | tuple) and data and numeric(data[0], "data").ndim > 1
        )
        return arguments if is_points and numeric(data, "data").ndim < 3 else arguments | {"end": None}


@ready_made
def lightning(
    start: Any,
    end: Any = None,
    steps: int = 48,
    amplitude: float | None = None,
    *,
    seed: int = 0,
    branches: int = 6,
    width: float | None = None,
    glow: float = 1.0,
    color: Any = None,
    flicker: float = 0.0,
    **options: Any,
) -> Effect:
    """Glowing bolts. The output is a line strip for each, from start to end; forks and glow are further passes.

    Args:
        start, end: a point each, or `(n, 3)` for many bolts. Without `end`, `start` is any lines, one for each bolt.
        steps: segments in each bolt, from 1 to 1,024.
        amplitude: the furthest that a bolt strays from the straight line, in the data's units.
        seed: picks other bolts.
        branches: forks of each bolt, from 0 to 16.
        width: of the white core, in the data's units.
        glow, color: the brightness and colour of the halo.
        flicker: strikes in a second. With 0 the effect is still.
        options: those of `gsnb.Effect`. A `material` draws plain lines in place of the glow.
    """
    subject = Subject.lines(start) if end is None else Subject.of(_lines_between(start, end))
    length = _usual_length(subject)
    uniforms = {
        "steps": whole(steps, 1, _MAX_STEPS),
        "amplitude": real(amplitude, 0, default=0.13 * length, slider=(0, 0.4 * length)),
        "seed": whole(seed),
        "flicker": real(flicker, 0),
        "loopSeconds": NO_CONTROL,
        "branches": whole(branches, 0, _MAX_BRANCHES),
        "width": real(width, 0, default=0.007 * length, slider=(0, 0.025 * length)),
        "glow": real(glow, 0),
        "color": rgb(color, "color"),
    }
    macros, material = {"MAX_STEPS": _MAX_STEPS, "FLICKER": number(flicker, "flicker") > 0}, options.get("material")
    program, forking = bundled("lightning.geom", **macros), bundled("lightning.geom", BRANCHES=True, **macros)
    effect = _Bolts.build(program, subject.data, uniforms, options, **drawn_by_passes(options))
    effect.painted_by = "color"
    forks = effect.add_pass(forking, material=material, visible=material is not None, name="forks")
    if material is None:
        halo, core = bundled("glow.geom", "glow.frag"), bundled("glow.geom", "glow.frag", CORE=True)
        for layer, light in {"glow": halo, "core": core}.items():
            for name, lines in {f"forks' {layer}": forks, layer: effect}.items():
                effect.add_pass(light, lines, blend="premultiplied", name=name)
    return effect


def _lines_between(start: Any, end: Any) -> Primitives:
    starts, ends = vectors(points_of(start), "start"), vectors(points_of(end), "end")
    if len(starts) != len(ends) and 1 not in (len(starts), len(ends)):
        raise DataError(
            f"start and end must be as many, or one must be a single point; got {len(starts)} and {len(ends)}."
        )
    return Primitives({"positions": np.stack(np.broadcast_arrays(starts, ends), axis=1).reshape(-1, 3)}, None, "lines")


def _usual_length(subject: Subject) -> float:
    if not isinstance(subject.data, Primitives):
        return float(2 * subject.radius / max(len(subject.present), 1) ** 0.5)
    lengths = subject.segment_lengths
    return float(np.median(lengths)) if len(lengths) else 1.0
