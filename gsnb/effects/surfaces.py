"""Effects that cut triangles finer and move the new points."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from gsnb.effects.building import ready_made
from gsnb.effects.heightmaps import HoledTexture, heights_of, relief_rule
from gsnb.effects.parameters import Parameter, above_zero, hidden, real, whole
from gsnb.effects.per_data import on_cpu
from gsnb.effects.per_vertex import chosen_colormap
from gsnb.effects.programs import bundled, variant
from gsnb.effects.stitching import StitchedEffect, closed_up, is_solid, stitched, with_seams
from gsnb.effects.subject import Subject
from gsnb.geometry.checks import finite_range
from gsnb.geometry.images import full_scale
from gsnb.geometry.primitives import Primitives
from gsnb.graph.runs import RunInputs
from gsnb.scene.effect import Effect

_MAX_LEVEL = 64
_NOISE_RANGE = -0.65, 0.65  # noise seldom goes further


class _Tessellated(StitchedEffect):
    is_seamless = True

    def before_run(self, inputs: RunInputs) -> RunInputs:
        inputs = super().before_run(inputs)
        if isinstance(inputs.values.get("heightmap"), HoledTexture):
            self.solid = False
            return replace(inputs, program=variant(inputs.program, HOLES=True))
        return inputs


@ready_made
def displace(
    data: Any,
    level: int = 4,
    amplitude: float | None = None,
    *,
    frequency: float = 2.5,
    seed: int = 0,
    heightmap: Any = None,
    colormap: Any = "auto",
    clim: Any = None,
    **options: Any,
) -> Effect:
    """Cuts each triangle into `level`² smaller ones, and moves their points along the normal.

    Args:
        data: triangles: `Primitives`, a trimesh or pygfx mesh, an `Output` or an `Effect`.
        level: segments along each edge, from 1 to 64.
        amplitude: the furthest that noise moves a point, or the height of white in a height map. In the data's units.
        frequency: how many bumps of noise there are from the middle of the data to its side.
        seed: picks another noise.
        heightmap: in place of noise: a 2-D array, an image or a `gsnb.Texture`, read at the texture coordinates.
            Masked and NaN heights leave holes.
        colormap: colours by height. "auto" gives way to the data's colours and to `material=`. None is no map.
        clim: the heights at its two ends, as the map has them, before `amplitude`. Noise lies within -1 and 1.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject, seen = closed_up(data)
    mapped = chosen_colormap(colormap, clim, "lagoon", subject, options)
    uniforms = mapped | {
        "level": whole(level, 1, _MAX_LEVEL),
        "amplitude": real(amplitude, default=0.2 * subject.radius),
        "frequency": above_zero(frequency),
        "seed": whole(seed),
        "valueRange": hidden(_NOISE_RANGE if heightmap is None else None),
        "center": hidden(subject.center),
        "radius": hidden(subject.radius),
    }
    mesh, reach = subject.data, subject.radius / 2
    if heightmap is not None:
        seamed = with_seams(stitched(subject.present))
        mesh, seen = seamed if isinstance(mesh, Primitives) else mesh, Subject(seamed)
        uniforms["heightmap"] = Parameter(heightmap, relief_rule(on_cpu(seamed)))
    program = bundled(
        "displace.geom",
        MAX_LEVEL=_MAX_LEVEL,
        TEXCOORDS=heightmap is not None or subject.has("texcoords"),
        COLORS=subject.has("colors") and not mapped,
        COLORMAP=bool(mapped),
        HEIGHTMAP=heightmap is not None,
        CREASES=seen.has("outward"),
        SEAMS=seen.has("seamEdge"),
    )
    effect = _Tessellated.build(program, mesh, uniforms, options)
    effect.quantity = "noise" if heightmap is None else "height"
    if heightmap is not None:
        low, high = finite_range(heights_of(relief := effect.values["heightmap"]), "heightmap")
        reach /= max(max(-low, high) / full_scale(relief.data), 1)
        effect.uniforms["amplitude"] = 0.4 * reach if amplitude is None else amplitude
    effect.change_controls({"amplitude": {"range": (0, reach)}})
    effect.solid = is_solid(mesh)
    return effect


@ready_made
def npatch(data: Any, level: int = 6, curvature: float = 1.0, **options: Any) -> Effect:
    """Rounds a coarse mesh: each triangle becomes a cubic patch (a PN triangle) at right angles to its normals.

    Args:
        data: triangles. Their corners stay where they are, and hard edges stay straight.
        level: segments along each edge, from 1 to 64.
        curvature: 0 leaves the triangles flat, and 1 gives the usual patch.
        options: those of `gsnb.Effect`, such as `material`.
    """
    uniforms = {"level": whole(level, 1, _MAX_LEVEL), "curvature": real(curvature)}
    subject, seen = closed_up(data)
    program = bundled(
        "npatch.geom",
        MAX_LEVEL=_MAX_LEVEL,
        TEXCOORDS=subject.has("texcoords"),
        COLORS=subject.has("colors"),
        CREASES=seen.has("outward"),
    )
    effect = _Tessellated.build(program, subject.data, uniforms, options)
    effect.solid = is_solid(subject.data)
    return effect
