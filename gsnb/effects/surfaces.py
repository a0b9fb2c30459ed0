"""Effects that cut triangles finer and move the new points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gsnb.effects.arguments import MAX_SEED, number, positive
from gsnb.effects.building import build, bundled, ready_made
from gsnb.effects.colormaps import color_stops
from gsnb.effects.heightmaps import height_texture
from gsnb.effects.stitching import is_solid, stitched, with_seams
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.arrays import whole_number
from gsnb.geometry.primitives import Primitives
from gsnb.scene.effect import Effect

MAX_LEVEL = 64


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
        colormap: colours by height. "auto" gives way to the data's colours and to `material=`. None is no map.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject = closed_up(data)
    mesh = subject.data
    uniforms = {
        "level": whole_number(level, "level", 1, MAX_LEVEL),
        "amplitude": number(amplitude, "amplitude", default=0.2 * subject.radius),
        "frequency": positive(frequency, "frequency"),
        "seed": whole_number(seed, "seed", 0, MAX_SEED),
        "center": subject.center,
        "radius": subject.radius,
    }
    if isinstance(colormap, str) and colormap == "auto":
        colormap = None if subject.has("colors") or options.get("material") is not None else "lagoon"
    if colormap is not None:
        uniforms["colormap"] = color_stops(colormap)
    reach = subject.radius / 2
    if heightmap is not None:
        if not subject.has("texcoords"):
            raise DataError(f"heightmap needs texture coordinates, but the data has only {subject.names}.")
        uniforms["heightmap"], (low, high) = height_texture(heightmap, subject)
        uniforms["heightRange"] = low, high
        reach /= max(-low, high, 1)
        uniforms["amplitude"] = number(amplitude, "amplitude", default=0.4 * reach)
        mesh = with_seams(mesh) if isinstance(mesh, Primitives) else mesh
    program = bundled(
        "displace.geom",
        MAX_LEVEL=MAX_LEVEL,
        TEXCOORDS=subject.has("texcoords"),
        COLORS=subject.has("colors") and colormap is None,
        COLORMAP=colormap is not None,
        HEIGHTMAP=heightmap is not None,
        CREASES=subject.has("outward"),
        SEAMS=heightmap is not None and Subject(mesh).has("seamEdge"),
    )
    ranges = {"amplitude": (0, reach)}
    hidden = ("center", "radius", "colormap", "heightRange")
    return _hide_inside(build("displace", program, mesh, uniforms, options, ranges=ranges, hidden=hidden), options)


@ready_made
def npatch(data: Any, level: int = 6, curvature: float = 1.0, **options: Any) -> Effect:
    """Rounds a coarse mesh: each triangle becomes a cubic patch (a PN triangle) at right angles to its normals.

    Args:
        data: triangles. Their corners stay where they are, and hard edges stay straight.
        level: segments along each edge, from 1 to 64.
        curvature: 0 leaves the triangles flat, and 1 gives the usual patch.
        options: those of `gsnb.Effect`, such as `material`.
    """
    uniforms = {"level": whole_number(level, "level", 1, MAX_LEVEL), "curvature": number(curvature, "curvature")}
    subject = closed_up(data)
    program = bundled(
        "npatch.geom",
        MAX_LEVEL=MAX_LEVEL,
        TEXCOORDS=subject.has("texcoords"),
        COLORS=subject.has("colors"),
        CREASES=subject.has("outward"),
    )
    return _hide_inside(build("npatch", program, subject.data, uniforms, options), options)


def closed_up(data: Any) -> Subject:
    """Triangles with normals, which stay closed while their points move along those."""
    subject = Subject.surface(data).needing_normals()
    return Subject(stitched(subject.data)) if isinstance(subject.data, Primitives) else subject


def _hide_inside(effect: Effect, options: Mapping[str, Any]) -> Effect:
    """Skips the back faces of a solid, which take a third of the time to draw."""
    data = effect.data
    if options.get("material") is None and effect.cull is None and isinstance(data, Primitives) and is_solid(data):
        effect.material.side = "front"
    return effect
