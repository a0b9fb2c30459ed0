"""Effects that grow something on a surface."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from gsnb.effects.arguments import MAX_SEED, number, positive, rgb
from gsnb.effects.building import build, bundled, ready_made
from gsnb.effects.props import add_surface, own_drawing, surface_material
from gsnb.effects.subject import Subject
from gsnb.effects.surfaces import closed_up
from gsnb.errors import DataError
from gsnb.geometry.arrays import flag, whole_number
from gsnb.geometry.primitives import Primitives
from gsnb.scene.effect import Effect
from gsnb.scene.surface import SurfaceMaterial

_USUAL_BLADES = 9000
_MAX_BLADES = 1820  # of nine vertices each, in one run of the shader
_MAX_RUNS = 32
_DENSITY_SLIDER = 4  # times the first density
_SOIL = "#1d3a17"

_MAX_SHELLS = 64
_USUAL_SHELL_TRIANGLES = 200_000


@ready_made
def grass(
    data: Any,
    density: float | None = None,
    height: float | None = None,
    *,
    width: float | None = None,
    bend: float = 0.6,
    wind: float = 0.6,
    detail: float = 40.0,
    color: Any = None,
    tip_color: Any = None,
    seed: int = 0,
    surface: Any = True,
    **options: Any,
) -> Effect:
    """Blades of grass, sown by area, that bend in the wind. The output is the blades; the ground is a further pass.

    Args:
        data: triangles: `Primitives`, a trimesh or pygfx mesh, an `Output` or an `Effect`.
        density: blades on one square unit. By default about 9,000 grow in all.
        height, width: of a blade, in the data's units.
        bend: how far the blades droop.
        wind: the strength of the gusts. With 0 the effect is still.
        detail: this many heights from the camera, a blade is one triangle. Nearer ones have up to seven, and further
            off there are fewer and wider blades.
        color, tip_color: of the blades.
        seed: sows them anew.
        surface: the ground: a colour, a pygfx material, or False for none.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject = Subject.surface(data).needing_normals()
    area, largest = _ground_areas(subject)
    usual_height = min(0.085 * math.sqrt(area), 0.3 * subject.radius)
    uniforms: dict[str, Any] = {
        "density": number(density, "density", 0, default=_USUAL_BLADES / area),
        "height": number(height, "height", 0, default=usual_height),
        "bend": number(bend, "bend", 0),
        "wind": number(wind, "wind", 0),
        "detail": positive(detail, "detail"),
        "color": rgb(color, "color"),
        "tip_color": rgb(tip_color, "tip_color"),
        "seed": whole_number(seed, "seed", 0, MAX_SEED),
        "center": subject.center,
    }
    uniforms["width"] = number(width, "width", 0, default=0.085 * (uniforms["height"] or usual_height))
    ground = surface_material(_SOIL if surface is True else surface, subject)
    if surface is True and ground is not None:
        ground.specular = "#000"

    if uniforms["density"] * largest > _MAX_BLADES * _MAX_RUNS:
        raise DataError(
            f"density: {density:g} puts {uniforms['density'] * largest:,.0f} blades on the largest triangle, but the "
            f"most is {_MAX_BLADES * _MAX_RUNS:,}. Lower it, or cut the mesh finer with displace(data, level, 0)."
        )
    densest = _DENSITY_SLIDER * (uniforms["density"] or _USUAL_BLADES / area)
    runs = min(math.ceil(densest * largest / _MAX_BLADES) or 1, _MAX_RUNS)
    program = bundled("grass.geom", WIND=bool(wind > 0), MAX_BLADES=_MAX_BLADES, RUNS=runs)
    ranges = {
        "density": (0, densest),
        "height": (0, 2.5 * (uniforms["height"] or usual_height)),
        "width": (0, 4 * (uniforms["width"] or 0.085 * usual_height)),
    }
    effect = build("grass", program, subject.data, uniforms, options, ranges=ranges, hidden=["center"])
    if options.get("material") is None and isinstance(effect.material, SurfaceMaterial):
        effect.material.specular = "#202020"
    add_surface(effect, ground, options)
    return effect


@ready_made
def fur(
    data: Any,
    length: float | None = None,
    shells: int | None = None,
    *,
    thickness: float | None = None,
    droop: float = 0.5,
    ruffle: float = 0.6,
    fins: bool = True,
    color: Any = None,
    tip_color: Any = None,
    **options: Any,
) -> Effect:
    """A coat of fur: shells that a fragment shader cuts hairs out of, and fins along the outline.

    Args:
        data: triangles. They need no texture coordinates.
        length: of the longest hairs, in the data's units.
        shells: layers above the skin, from 1 to 64. By default 14, or fewer on a large mesh.
        thickness: of a hair at its root, in the data's units.
        droop: how far the hairs hang down, along -y.
        ruffle: how untidy they are.
        fins: whether the gaps between the shells are filled along the outline.
        color, tip_color: of the coat. By default the data's colours, if it has any.
        options: those of `gsnb.Effect`.
    """
    subject = closed_up(data)
    radius = subject.radius
    usual_shells = int(np.clip(_USUAL_SHELL_TRIANGLES // max(len(subject.present), 1), 6, 14))
    uniforms = {
        "length": number(length, "length", 0, default=0.18 * radius),
        "shells": whole_number(usual_shells if shells is None else shells, "shells", 1, _MAX_SHELLS),
        "thickness": positive(thickness, "thickness", default=0.016 * radius),
        "droop": number(droop, "droop"),
        "ruffle": number(ruffle, "ruffle", 0),
        "fins": flag(fins, "fins"),
        "color": rgb(color, "color"),
        "tip_color": rgb(tip_color, "tip_color"),
        "center": subject.center,
    }
    program = bundled(
        "fur.geom",
        "fur.frag",
        MAX_SHELLS=_MAX_SHELLS,
        COLORS=subject.has("colors") and color is None,
        CREASES=subject.has("outward"),
    )
    ranges = {"length": (0, 0.5 * radius), "thickness": (0.005 * radius, 0.1 * radius)}
    settings = own_drawing(options)
    return build("fur", program, subject.data, uniforms, options, ranges=ranges, hidden=["center"], **settings)


def _ground_areas(subject: Subject) -> tuple[float, float]:
    """In all, and of the largest triangle. Data on the GPU is not read back, so there they are judged by its box."""
    if isinstance(subject.data, Primitives):
        areas = subject.triangle_areas
        return float(areas.sum()) or subject.radius**2, float(areas.max(initial=0))
    sides = subject.bounds[1] - subject.bounds[0]
    area = float(sides @ np.roll(sides, 1)) or subject.radius**2
    return area, area * min(4 / max(len(subject.present), 1), 1)
