"""A program's part in a deferred draw: where its vertices lie, and what its fragment stage gets at a pixel."""

from __future__ import annotations

from gsnb.compiler.back.draw_vertex import DISTANCE, LINE_CROSSING, carry, line_axis, position_of
from gsnb.compiler.back.interpolants import Interpolants
from gsnb.compiler.back.module import braced
from gsnb.compiler.passes.cost import cost_of
from gsnb.compiler.passes.link import Linked
from gsnb.schedule.deferred import deferred_source
from gsnb.schedule.drawing import LEAST_SHADING_COST, Deferral
from gsnb.schedule.modules import kernel_source

# Of `Cost`, in one of `Deferral.shading_cost`. Half of the pixels are taken to be empty, and so shaded in vain.
_COST_UNITS = 360


def deferral(linked: Linked, interpolants: Interpolants) -> Deferral:
    lines = [f"var place = {position_of(interpolants, 'here', 'job.transform')};"]
    lines += [] if linked.conventions.clip_depth_from_zero else ["place.z = 0.5 * (place.z + place.w);"]
    corner = "\n".join(braced("fn stored_corner(here: u32) -> vec4f", [*lines, "return place;"]))
    cost = cost_of(linked.fragment.entry.body if linked.fragment else ())
    return Deferral(corner, LEAST_SHADING_COST + (cost.once + cost.turn) / _COST_UNITS)


def deferred_stage(interpolants: Interpolants) -> str:
    """The vertex stage, and `gsnb_visible`, which gives what the rasteriser would have for the primitive at a pixel."""
    corners = interpolants.corners
    lines = ["let seen = gsnb_seen_at(at);", "gsnb_is_covered = seen.is_covered;", "gsnb_front = seen.is_front;"]
    lines += [f"let corner{n} = gsnb_vertex_at({corners}u * seen.primitive + {n}u);" for n in range(corners)]
    if corners == 1:
        lines += ["let here = corner0;", f"let place = {position_of(interpolants, 'here')};"]
    elif corners == 2:
        lines += [
            *line_axis(interpolants),
            "let along = gsnb_line_crossing(start, end, major, dot(seen.pixel, major));",
            "let place = start + along * (end - start);",
            "let along_screen = along * end.w / place.w;",
        ]
    else:
        lines += _in_triangle(interpolants)
    lines += [*carry(interpolants), "carried.place = vec4f(at, seen.depth, 1.0 / place.w);", "return carried;"]
    variables = [f"var<private> gsnb_{each};" for each in ("is_covered: bool", "front: bool", "sides: mat2x3f")]
    function = braced("fn gsnb_visible(at: vec2f) -> gsnb_Carried", lines)
    vertex = deferred_source(interpolants.request), kernel_source("deferred_vertex")
    return "\n".join([*vertex, *variables, LINE_CROSSING, *function])


def _in_triangle(interpolants: Interpolants) -> list[str]:
    """`gsnb_sides` are for the default shading, which would else find the facet from neighbouring pixels."""
    points = (f"vec3f(place{n}.xy, {DISTANCE.format(f'place{n}')})" for n in range(3))
    return [
        *(f"let place{n} = {position_of(interpolants, f'corner{n}')};" for n in range(3)),
        "let weights = gsnb_weights(place0, place1, place2, seen.pixel);",
        "let place = place0 + weights.x * (place1 - place0) + weights.y * (place2 - place0);",
        "let screen_weights = weights * vec2f(place1.w, place2.w) / place.w;",
        f"let points = mat3x3f({', '.join(points)});",
        "gsnb_sides = mat2x3f(points[1] - points[0], points[2] - points[0]);",
    ]
