"""Effects for looking at how a mesh is made."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.effects.building import BundledEffect, build, ready_made
from gsnb.effects.colormaps import rgb
from gsnb.effects.parameters import Parameter, hidden, place, real, whole
from gsnb.effects.per_vertex import chosen_colormap, colored, on_cpu_only, painted
from gsnb.effects.programs import bundled
from gsnb.effects.props import add_surface, own_drawing, surface_material
from gsnb.effects.stitching import is_solid
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.checks import choice, flag, vector
from gsnb.geometry.primitives import Primitives
from gsnb.scene.effect import Effect
from gsnb.scene.surface_look import SurfaceMaterial

_DARK = (0.1, 0.1, 0.12)
_GHOST = {"width": 1.0, "color": (0.3, 0.58, 0.92), "opacity": 0.65}


@ready_made
def normals(
    data: Any,
    length: float | None = None,
    *,
    faces: bool = False,
    color: Any = None,
    surface: Any = True,
    **options: Any,
) -> Effect:
    """A line along each normal. The output is the lines; the mesh is a further pass.

    Args:
        data: triangles, or points or lines that have normals. A mesh with none shows those that gsnb works out.
        length: in the data's units.
        faces: one line from the middle of each triangle, on the side from which its corners run anticlockwise.
        color: of all lines. By default x is red, y is green and z is blue.
        surface: the data itself: a colour, a pygfx material, or False for none.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject = Subject.surface(data) if flag(faces, "faces") else Subject.of(data)
    is_mesh = subject.topology == "triangles"
    if is_mesh:
        subject = Subject.surface(subject.data)
    starts = subject if faces else Subject.points(subject.needing_normals().data)
    usual = subject.radius * float(np.clip(6 / max(len(starts.present), 1) ** 0.5, 0.03, 0.25))
    uniforms = {"length": real(length, default=usual, slider=(0, 3 * usual)), "color": rgb(color, "color")}
    material = surface_material(surface, subject) if is_mesh else None
    program = bundled("normals.geom", FACES=bool(faces), ONE_COLOR=color is not None)
    effect = build(program, starts.data, uniforms, options)
    add_surface(effect, material, options, None if faces else subject.data)
    return effect


class _Wireframe(BundledEffect):
    mapped_argument = "fill"


@ready_made
def wireframe(
    data: Any,
    width: float = 1.5,
    *,
    color: Any = None,
    fill: Any = True,
    colormap: Any = None,
    clim: Any = None,
    **options: Any,
) -> Effect:
    """The surface and its smooth-edged lines in one pass. Quads show no diagonal.

    Args:
        data: triangles or quads.
        width: of the lines, in pixels.
        color: of the lines.
        fill: a colour for the faces; True for the data's colours, if it has any; or False to see through them.
            Or for each vertex an RGB row or a number for `colormap`, as an array or by name.
        clim: the numbers at the two ends of `colormap`. By default the lowest and the highest.
        options: those of `gsnb.Effect`.
    """
    subject = Subject.surface(data)
    is_hollow, one_fill = fill is False or fill is None, None
    if not is_hollow and fill is not True:
        if isinstance(fill, str) and fill in subject.names:
            on_cpu_only(subject, "fill")
        subject, one_fill = colored(subject, fill, colormap, options, clim, "fill")
    mesh, is_mapped = subject.data, not is_hollow and fill is not True and one_fill is None
    # Pale blue lines could be taken for values of the colour map.
    uniforms = {
        "width": real(width, 0),
        "color": Parameter(rgb(color, "color") or (_DARK if is_mapped else None), is_derived=True),
        "fill": one_fill,
    }
    settings: dict[str, Any] = {"blend": "alpha"} if is_hollow else {}
    has_quads = isinstance(mesh, Primitives) and mesh.topology == "quads"
    if isinstance(mesh, Primitives) and has_quads:
        # Both halves of a quad would have the same number, and the shader has to tell them apart.
        mesh = mesh.redrawn(mesh.assemble("triangles"), "triangles")
    program = bundled(
        "wireframe.geom",
        "wireframe.frag",
        QUADS=has_quads,
        HOLLOW=is_hollow,
        COLORS=is_mapped or (fill is True and subject.has("colors")),
        IMAGES=fill is True and subject.has_images,
    )
    effect = painted(_Wireframe.build(program, mesh, uniforms, options, **own_drawing(options, **settings)), subject)
    effect.painted_by = "color" if is_hollow else "fill"
    effect.paints_only_edges = is_hollow
    effect.solid = not is_hollow and is_solid(mesh)
    return effect


@ready_made
def explode(
    data: Any,
    distance: float | None = None,
    *,
    scatter: float = 0.8,
    spin: float = 0.15,
    shrink: float = 0.0,
    seed: int = 0,
    colormap: Any = "auto",
    clim: Any = None,
    **options: Any,
) -> Effect:
    """Throws each triangle outward along its own normal.

    Args:
        data: triangles.
        distance: how far the fastest have flown, in the data's units. With 0 the mesh is whole.
        scatter: how much slower some are, from 0 to 1.
        spin: turns that a triangle makes while it flies half the mesh's width.
        shrink: draws the corners toward the middle, from 0 to 1.
        seed: picks other speeds and spins.
        colormap: colours by speed. "auto" gives way to the data's colours and to `material=`. None is no map.
        clim: the speeds at its two ends, where the slowest is 0 and the fastest is 1.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject = Subject.surface(data)
    # Small triangles that fly far are only dust.
    usual = subject.radius * float(np.clip(14 / max(len(subject.present), 1) ** 0.5, 0.1, 0.45))
    mapped = chosen_colormap(colormap, clim, "sunset", subject, options)
    uniforms = {
        "distance": real(distance, default=usual, slider=(0, 1.5 * subject.radius)),
        "scatter": real(scatter, 0, 1),
        "spin": real(spin),
        "shrink": real(shrink, 0, 1),
        "seed": whole(seed),
        "radius": hidden(subject.radius),
    }
    has_colors = subject.has("colors") and not mapped
    program = bundled("explode.geom", TEXCOORDS=subject.has("texcoords"), COLORS=has_colors, COLORMAP=bool(mapped))
    effect = build(program, subject.data, uniforms | mapped, options)
    effect.quantity = "relative speed"
    return effect


@ready_made
def cull(
    data: Any,
    by: str = "plane",
    *,
    direction: Any = None,
    offset: float | None = None,
    viewpoint: Any = None,
    area: float | None = None,
    ghost: bool = True,
    **options: Any,
) -> Effect:
    """Drops whole triangles by a rule. The output is those that are kept, unchanged. Their backs are orange.

    Args:
        data: triangles.
        by: "plane" drops those whose middle is beyond a plane; "back" those that face away from the camera, and
            "front" the others; "area" the small ones.
        direction, offset: for "plane": the side that is dropped, and how far that way it is from the data's centre.
        viewpoint: for "back" and "front": a point in the data's space to judge from, in place of the camera.
        area: for "area": the least that is kept. By default the median.
        ghost: whether those that are dropped show as faint lines.
        options: those of `gsnb.Effect`, such as `material`.
    """
    subject = Subject.surface(data)
    by, radius = choice(by, "by", ("plane", "back", "front", "area")), subject.radius
    given = {"direction": direction, "offset": offset, "viewpoint": viewpoint, "area": area}
    meant = {"plane": ("direction", "offset"), "area": ("area",)}.get(by, ("viewpoint",))
    if stray := [name for name, value in given.items() if value is not None and name not in meant]:
        raise DataError(f"{stray[0]} means nothing with by={by!r}, which takes {' and '.join(meant)}.")

    uniforms: dict[str, Any] = {"center": hidden(subject.center)}
    if by == "plane":
        uniforms["direction"] = None if direction is None else vector(direction, "direction", nonzero=True)
        usual = 0.2 * radius if direction is None else 0.0
        uniforms["offset"] = real(offset, default=usual, slider=(-1.75 * radius, 1.75 * radius))
    elif by == "area":
        areas = subject.triangle_areas
        usual = float(np.median(areas)) if len(areas) else 0.0
        uniforms["area"] = real(area, 0, default=usual, slider=(0, 1.05 * float(areas.max(initial=0)) or 1))
    elif viewpoint is not None:
        uniforms["viewpoint"] = place(viewpoint, subject.slider_for(vector(viewpoint, "viewpoint")))

    rule = {"BACK": by == "back", "FRONT": by == "front", "AREA": by == "area", "FROZEN": viewpoint is not None}
    passed = {role.upper(): subject.has(role) for role in ("normals", "texcoords", "colors")}
    shows_ghost, program = flag(ghost, "ghost"), bundled("cull.geom", **rule, **passed)
    effect = build(program, subject.data, uniforms, options, space="object")
    if options.get("material") is None and isinstance(effect.material, SurfaceMaterial):
        effect.material.side = "front"
        inside = SurfaceMaterial("#ff8a4d", color_mode="uniform", side="back")
        effect.add_pass(bundled(), effect, material=inside, render_order=effect.render_order + 1, name="inside")
    if shows_ghost:
        dropped = effect.add_pass(bundled("cull.geom", DROPPED=True, **rule), space="object", visible=False)
        lines = bundled("wireframe.geom", "wireframe.frag", HOLLOW=True)
        faint = effect.add_pass(lines, dropped, _GHOST, space="object", blend="alpha", name="ghost")
        faint.paints_only_edges = True
    return effect
