"""Effects that find the outline of a mesh, from the eye or from a light, by looking at each triangle's neighbours."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pygfx

from gsnb.effects.building import BundledEffect, build, ready_made
from gsnb.effects.colormaps import rgb
from gsnb.effects.parameters import Parameter, above_zero, hidden, place, real
from gsnb.effects.programs import bundled
from gsnb.effects.props import Prop, add_surface, drawn_by_passes, own_drawing, surface_material
from gsnb.effects.stitching import stitched
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.geometry.checks import flag, vector
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.shapes import circle
from gsnb.graph.matrices import Matrix
from gsnb.scene.effect import Effect
from gsnb.scene.frame import Frame
from gsnb.scene.internals import light_target
from gsnb.scene.surface_look import SurfaceMaterial

_SUN = (-0.45, 1.0, 0.25)
_BACKLIGHT = (-0.45, -0.1, -0.95)  # from the data's centre, in radii
_LAMPS = (pygfx.PointLight, pygfx.SpotLight, pygfx.DirectionalLight)

# Counting the faces that lie behind each pixel, and not those in front, stays right with the camera in the shadow.
_COUNT = {"depth_fail": "decrement_wrap", "back": {"depth_fail": "increment_wrap"}}
# Darkening clears the count, so that a pixel in the shadows of two casters is darkened once.
_DARKEN = {"compare": "not_equal", "read_mask": 0x7F, "depth_fail": "zero", "depth_pass": "zero"}
# The stencil's top bit marks pixels that are already dimmed, so that several casters dim a pixel once.
_ONCE_IF_LIT = {"compare": "equal", "depth_pass": "invert", "write_mask": 0x80}


class _LightFollower(BundledEffect):
    """What a mesh casts away from a light. It follows the pygfx light in `lamp`, if there is one."""

    lamp: pygfx.Light | None = None

    def take_over(self, fresh: Self, uniforms: Mapping[str, Any]) -> None:
        super().take_over(fresh, uniforms)
        self.lamp = fresh.lamp

    def before_draw(self, frame: Frame) -> None:
        if self.lamp is not None and not np.array_equal(where := _place_of(self.lamp), self.uniforms["light"]):
            self.uniforms["light"] = where


class _ShadowVolume(_LightFollower):
    def _local_bounds(self) -> Matrix | None:
        """The volume is all but endless, so a camera frames the mesh."""
        box = None if self.node.is_closed else Subject(self.data).present.centered().bounds
        return None if box is None else box + self.origin


@ready_made
def silhouette(
    data: Any, width: float = 4.0, *, crease: float = 50.0, color: Any = None, surface: Any = True, **options: Any
) -> Effect:
    """Inks the outline that the camera sees, open edges and sharp creases. The output is those edges, as lines.

    Args:
        data: triangles. Their neighbours are found by position, so seams do not show.
        width: of the ink, in pixels.
        crease: edges that bend by more degrees than this are drawn too. With 180, none is.
        color: of the ink.
        surface: the mesh itself: a colour, a pygfx material, or False for none.
        options: those of `gsnb.Effect`. A `material` draws plain lines in place of the ink.
    """
    subject = _welded(data)
    uniforms = {"crease": real(crease, 0, 180), "width": real(width, 0), "color": rgb(color, "color")}
    material = surface_material(surface, subject)
    effect = build(bundled("silhouette.geom"), subject.data, uniforms, options, **drawn_by_passes(options))
    if options.get("material") is None:
        effect.add_pass(bundled("ink.geom", "ink.frag"), effect, name="ink")
        effect.painted_by = "color"
    add_surface(effect, material, options, is_uncoated=True)
    return effect


@ready_made
def shadow_volume(
    data: Any,
    light: Any = None,
    *,
    parallel: bool | None = None,
    reach: float | None = None,
    color: Any = None,
    haze: float = 0.0,
    surface: Any = True,
    floor: bool = True,
    **options: Any,
) -> Effect:
    """Casts sharp stencil shadows on everything in the scene. The output is the closed volume of the shadow.

    Args:
        data: triangles, open or closed.
        light: a place in the world, or a pygfx light to follow. By default a sun, high on the left.
        parallel: takes `light` as the way to a sun, and not as the place of a lamp.
        reach: how long the shadow is, in the data's units. By default 100 times the data's width.
        color: what white becomes in the shadow.
        haze: shows the volume itself, from 0 to 1.
        surface: the mesh itself: a colour, a pygfx material, or False for none.
        floor: whether a floor takes the shadow while the scene has nothing else.
        options: those of `gsnb.Effect`. A `material` draws the volume as a plain mesh, with no shadows.
    """
    subject = _welded(data)
    radius, material = subject.radius, surface_material(surface, subject, "#ffab66")
    if light is None:
        parallel = parallel is None or flag(parallel, "parallel")
        light = _SUN if parallel else subject.origin + subject.center + 3 * radius * np.array(_SUN)
    uniforms = _lighting(subject, light, parallel) | {
        "reach": above_zero(reach, default=200 * radius, slider=(0.1 * radius, 1000 * radius)),
        "color": rgb(color, "color"),
        "haze": real(haze, 0, 1),
        "radius": hidden(radius),
    }
    has_floor = flag(floor, "floor")
    counting = {"depth_test": "less_equal", "depth_clamp": True, "depth_bias": _bias(subject), "stencil": _COUNT}
    settings = own_drawing(options, blend="alpha", **counting) | {"render_order": -3}
    program = bundled("shadow_volume.geom", "shadow_volume.frag")
    effect = _ShadowVolume.build(program, subject.data, uniforms, options | {"cast_shadow": False}, **settings)
    effect.lamp = light if isinstance(light, _LAMPS) else None
    add_surface(effect, material, options)
    if options.get("material") is None:
        _add_darkening(effect, _bias(subject), has_dusk=material is not None and subject.has("normals"))
    if has_floor:
        effect.add(_floor(subject))
    return effect


@ready_made
def light_shafts(
    data: Any,
    light: Any = None,
    *,
    parallel: bool | None = None,
    reach: float | None = None,
    intensity: float = 1.0,
    streaks: float = 0.9,
    color: Any = None,
    surface: Any = True,
    **options: Any,
) -> Effect:
    """Beams that stream from a mesh's outline, away from a light. The output is the sheets of light.

    Args:
        data: triangles: the panes of a window, or a solid with the light behind it. Its colours tint the beams.
        light: a place in the world, or a pygfx light to follow. By default a lamp behind the mesh, fixed to it.
        parallel: takes `light` as the way to a sun, and not as the place of a lamp.
        reach: how long the beams are, in the data's units.
        intensity, streaks: how bright they are, and how uneven from 0 to 1.
        color: of the light.
        surface: the mesh itself: a colour, a pygfx material, or False for none.
        options: those of `gsnb.Effect`.
    """
    subject = _welded(data)
    radius, has_colors = subject.radius, subject.has("colors")
    behind = np.array(_BACKLIGHT)
    if parallel is not True:
        behind = subject.origin + subject.center + 1.5 * radius * behind
    uniforms = _lighting(subject, behind if light is None else light, parallel) | {
        "reach": real(reach, 0, default=1.8 * radius, slider=(0, 8 * radius)),
        "intensity": real(intensity, 0),
        "streaks": real(streaks, 0, 1),
        "color": Parameter(rgb("#fff" if color is None and has_colors else color, "color"), is_derived=True),
        "center": hidden(subject.center),
        "modelInverse": hidden(np.eye(4) if light is None else None),
        "radius": hidden(radius),
    }
    material = surface_material(surface, subject, "#2b3560")
    program = bundled("light_shafts.geom", "light_shafts.frag", COLORS=has_colors)
    settings = own_drawing(options, blend="premultiplied")
    effect = _LightFollower.build(program, subject.data, uniforms, options, **settings)
    effect.lamp = light if isinstance(light, _LAMPS) else None
    effect.painted_by = "color"
    add_surface(effect, material, options)
    return effect


def _welded(data: Any) -> Subject:
    """Copies of a vertex get the very same position, or a hairline of light would leak between them."""
    subject = Subject.surface(data)
    return Subject(stitched(subject.data)) if isinstance(subject.data, Primitives) else subject


def _lighting(subject: Subject, light: Any, parallel: bool | None) -> dict[str, Any]:
    """The uniforms of `lamp.glsl`."""
    if isinstance(light, pygfx.Light):
        if not isinstance(light, _LAMPS) or parallel is not None:
            raise DataError("light must be a point, spot or directional light, whose kind then decides `parallel`.")
        where, is_parallel, ends = _place_of(light), isinstance(light, pygfx.DirectionalLight), None
    else:
        is_parallel = parallel is not None and flag(parallel, "parallel")
        where = vector(light, "light", nonzero=is_parallel)
        most = 1.5 * float(np.abs(where).max())
        ends = (-most, most) if is_parallel else subject.slider_for(where)
    lamp = Parameter(where, slider=ends, has_control=ends is not None) if is_parallel else place(where, ends)
    return {"light": lamp, "parallel": hidden(is_parallel)}


def _place_of(light: pygfx.Light) -> Matrix:
    """Where a light is; for a directional one, the way to it."""
    where = np.array(light.world.position)
    return where - light_target(light) if isinstance(light, pygfx.DirectionalLight) else where


def _bias(subject: Subject) -> Matrix:
    """The volume's near cap has to go behind the mesh's own surface, and the "dusk" pass in front of it.

    The slope bias is small, since it moves the shadow's edge by as many pixels. The constant one grows with the mesh's
    distance from the origin, as the rounding of depths does.
    """
    return np.array((0.01, 16 + min(float(np.linalg.norm(subject.center)) / subject.radius, 2**16)))


def _add_darkening(effect: Effect, bias: Matrix, *, has_dusk: bool) -> None:
    """All volumes in a scene are counted first, and then the first of these passes to come darkens for all.

    The "dusk" pass dims the mesh itself gradually as it turns from the light, which hides the shadow's ragged edge.
    """
    order, screen = effect.render_order, bundled("shadow.geom", "shadow.frag")
    settings: dict[str, Any]
    if has_dusk:
        dusk = bundled("shadow.geom", "shadow.frag", DUSK=True)
        settings = {"depth_test": "less_equal", "depth_bias": -bias, "stencil": _ONCE_IF_LIT}
        effect.add_pass(dusk, space="object", blend="multiply", render_order=order + 1, name="dusk", **settings)
    anything = Primitives({}, count=3)
    settings = {"depth_test": "greater", "stencil": _DARKEN}
    effect.add_pass(screen, anything, blend="multiply", render_order=order + 2, name="shadow", **settings)


def _floor(subject: Subject) -> Prop:
    middle = subject.center * (1, 0, 1) + (0, subject.bounds[0, 1] - 0.35 * subject.radius, 0)
    rim = circle(1, 96).positions[:, [1, 2, 0]] * (1.8 * subject.radius)
    disc = Primitives({"positions": middle + rim, "normals": np.tile((0.0, 1, 0), (len(rim), 1))}, None, "triangle_fan")
    material = SurfaceMaterial("#dfeaff", specular="#000", side="front")
    return Prop(bundled(), disc.moved(subject.origin), material=material, name="floor")
