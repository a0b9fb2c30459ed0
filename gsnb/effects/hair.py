"""Effects that grow something on a surface."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.colormaps import rgb
from gsnb.effects.landscapes import Terrain
from gsnb.effects.parameters import NO_CONTROL, above_zero, hidden, real, whole
from gsnb.effects.per_data import Data, remembered
from gsnb.effects.programs import bundled, is_bundled, variant
from gsnb.effects.props import add_surface, own_drawing, surface_material
from gsnb.effects.stitching import StitchedEffect, closed_up
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.checks import flag, number
from gsnb.geometry.primitives import Primitives
from gsnb.graph.role_values import TIME_ROLES
from gsnb.graph.runs import RunInputs
from gsnb.scene.effect import Effect
from gsnb.scene.surface_look import SurfaceMaterial

_USUAL_BLADES = 9000
_MAX_BLADES = 1820  # of nine vertices each, in one run of the shader
_MAX_RUNS = 32
_DENSITY_SLIDER = 4  # times the first density
_SOIL = "#1d3a17"

_MAX_SHELLS = 64
_USUAL_SHELL_TRIANGLES = 200_000


class _Grass(BundledEffect):
    limited_uniform = "density"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # Blades are sown by the number of their triangle, so the camera must not change the triangles.
        self.node.reads_unrefined = True

    def before_run(self, inputs: RunInputs) -> RunInputs:
        ground, macros = self.data, dict[str, bool | int]()
        density, largest = inputs.values.get("density", 0), _largest_area(inputs.data)
        if density * largest > _MAX_BLADES * _MAX_RUNS:
            raise DataError(
                f"density must be from 0 to {_MAX_BLADES * _MAX_RUNS / largest:g} on this mesh, but got {density:g}: "
                f"one triangle takes at most {_MAX_BLADES * _MAX_RUNS:,} blades. For more, cut the mesh finer with "
                "displace(data, level, 0)."
            )
        is_on_land = isinstance(ground, Terrain) and is_bundled(ground.program)
        self.node.borrowed = ground.land_uniforms if isinstance(ground, Terrain) and is_on_land else {}
        if is_on_land:
            macros["LAND"] = True
        elif isinstance(ground, Effect):
            if any(_is_cut_by_camera(link) for link in ground.chain if not isinstance(link, Terrain)):
                macros["BY_PLACE"] = True
            largest = max(largest, _largest_uncut_area(ground))
        runs, layout = _runs_for(max(density, self.slider_top("density")) * largest), inputs.program.layout
        if layout and runs > layout.invocations:
            macros["RUNS"] = min(1 << (runs - 1).bit_length(), _MAX_RUNS)
        return replace(inputs, program=variant(inputs.program, **macros))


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
        surface: the ground: a colour, a pygfx material, or False for none. By default soil, or a model's images.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject = Subject.surface(data).needing_normals()
    area = _ground_area(subject)
    usual_height = min(0.085 * math.sqrt(area), 0.3 * subject.radius)
    density = number(density, "density", 0, default=_USUAL_BLADES / area)
    height = number(height, "height", 0, default=usual_height)
    width = number(width, "width", 0, default=0.085 * (height or usual_height))
    ground = surface_material(_SOIL if surface is True and not subject.has_images else surface, subject)
    if surface is True and ground is not None:
        ground.specular = "#000"

    largest = _largest_area(subject.present.centered())
    densest = _DENSITY_SLIDER * (density or _USUAL_BLADES / area)
    # Just short of the limit, since a slider's value is rounded.
    densest = min(densest, 0.999 * _MAX_BLADES * _MAX_RUNS / largest) if largest else densest
    uniforms = {
        "density": real(density, 0, slider=(0, densest)),
        "height": real(height, 0, slider=(0, 2.5 * (height or usual_height))),
        "width": real(width, 0, slider=(0, 4 * (width or 0.085 * usual_height))),
        "bend": real(bend, 0),
        "wind": real(wind, 0),
        "detail": above_zero(detail),
        "color": rgb(color, "color"),
        "tip_color": rgb(tip_color, "tip_color"),
        "seed": whole(seed),
        "loopSeconds": NO_CONTROL,
        "center": hidden(subject.center),
    }
    has_wind = number(wind, "wind") > 0
    program = bundled("grass.geom", WIND=has_wind, MAX_BLADES=_MAX_BLADES, RUNS=_runs_for(densest * largest))
    effect = _Grass.build(program, subject.data, uniforms, options)
    if options.get("material") is None and isinstance(effect.material, SurfaceMaterial):
        effect.material.specular = "#202020"
    add_surface(effect, ground, options, is_uncoated=True)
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
        color, tip_color: of the coat. By default the data's colours and images, if it has any.
        options: those of `gsnb.Effect`.
    """
    subject, seen = closed_up(data)
    radius = subject.radius
    usual_shells = int(np.clip(_USUAL_SHELL_TRIANGLES // max(len(subject.present), 1), 6, 14))
    uniforms = {
        "length": real(length, 0, default=0.18 * radius, slider=(0, 0.5 * radius)),
        "shells": whole(usual_shells if shells is None else shells, 1, _MAX_SHELLS),
        "thickness": above_zero(thickness, default=0.016 * radius, slider=(0.005 * radius, 0.1 * radius)),
        "droop": real(droop),
        "ruffle": real(ruffle, 0),
        "fins": flag(fins, "fins"),
        "color": rgb(color, "color"),
        "tip_color": rgb(tip_color, "tip_color"),
        "center": hidden(subject.center),
    }
    program = bundled(
        "fur.geom",
        "fur.frag",
        MAX_SHELLS=_MAX_SHELLS,
        COLORS=subject.has("colors") and color is None,
        IMAGES=subject.has_images and color is None,
        CREASES=seen.has("outward"),
    )
    return StitchedEffect.build(program, subject.data, uniforms, options, **own_drawing(options))


def _largest_uncut_area(ground: Effect) -> float:
    """That of the mesh at the start of a chain, whose triangles a `level` slider can bring back."""
    first = Subject(ground.chain[0].data)
    return _largest_area(first.present.centered()) if first.topology == "triangles" and first.has("positions") else 0


def _is_cut_by_camera(effect: Effect) -> bool:
    roles = [role for name, role in effect.roles.items() if name in effect.program.expansion_reads]
    return any(role not in TIME_ROLES for role in roles) and effect.program.plan.kind == "data"


def _runs_for(blades: float) -> int:
    return math.ceil(blades / _MAX_BLADES) or 1


@remembered
def _largest_area(mesh: Data) -> float:
    if isinstance(mesh, Primitives):
        return float(Subject(mesh).triangle_areas.max(initial=0))
    box = bundled("areas.geom").run(mesh).bounds
    return 0.0 if box is None else float(box[1, 0])


def _ground_area(subject: Subject) -> float:
    """Data on the GPU is not read back, so there it is judged by its box."""
    sides = subject.bounds[1] - subject.bounds[0]
    area = subject.triangle_areas.sum() if isinstance(subject.data, Primitives) else sides @ np.roll(sides, 1)
    return float(area) or subject.radius**2
