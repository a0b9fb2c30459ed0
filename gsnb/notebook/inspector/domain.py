"""A patch's domain as a drawing, with its levels, beside what else the control stage gave."""

from __future__ import annotations

import numpy as np

from gsnb.notebook.inspector.tables import per_corner_html, value_text
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.widgets.panel import heading_html
from gsnb.runtime.expansion.trace import Patch

_SIDE, _MARGIN = 140, 34
_MOST_DOTS = 300
# Where u, v and w are 1, in a square whose y runs down.
_TRIANGLE = np.array([(0, 0.93), (1, 0.93), (0.5, 0.07)])
# The middle of the edge that each outer level cuts. Isolines count their lines up the side.
_EDGES = {
    "triangles": [(0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)],
    "quads": [(0, 0.5, 0), (0.5, 0, 0), (1, 0.5, 0), (0.5, 1, 0)],
    "isolines": [(0, 0.5, 0), (0.5, 0, 0)],
}


def domain_html(patch: Patch) -> str:
    """A vertex's part is its number, counted from 1."""
    layout = patch.layout
    facts = [layout.domain, layout.spacing, "point_mode" if layout.point_mode else layout.winding]
    levels = {"outer": patch.outer, "inner": patch.inner}
    listed = "".join(f"<div>{name} <code>{value_text(each)}</code></div>" for name, each in levels.items() if len(each))
    dropped = "" if len(patch.coordinates) else "<div class=gsnb-broken>An outer level is 0 or less, or NaN.</div>"
    control = per_corner_html("Control outputs", "out", patch.control, patch.control_layout) if patch.control else ""
    heading = heading_html("Domain", ", ".join(filter(None, facts)))
    return f"{_drawing(patch)}<div>{heading}{listed}{dropped}{control}</div>"


def _drawing(patch: Patch) -> str:
    domain = str(patch.layout.domain)

    def placed(coordinates: Floats) -> Floats:
        flat = coordinates @ _TRIANGLE if domain == "triangles" else coordinates[:, :2] * (1, -1) + (0, 1)
        return np.asarray(flat * _SIDE)

    points, middles = placed(patch.coordinates.astype(float)), placed(np.array(_EDGES[domain]))
    sides = np.stack([patch.primitives, np.roll(patch.primitives, 1, axis=1)], axis=2).reshape(-1, 2)
    edges = points[np.unique(np.sort(sides, axis=1), axis=0)]
    path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*edge.flat) for edge in edges)
    dots = (f'<circle data-part="{n}" cx="{x:.1f}" cy="{y:.1f}" r="2.5"/>' for n, (x, y) in enumerate(points, 1))
    outward = np.sign((middles - _SIDE / 2).round()) * (20, 11)
    labels = (
        f'<text x="{x:.0f}" y="{y + 4:.0f}"><title>gl_TessLevelOuter[{side}]</title>{level:.3g}</text>'
        for side, (level, (x, y)) in enumerate(zip(patch.outer, middles + outward, strict=True))
    )
    width, height = _SIDE + 2 * _MARGIN, _SIDE + _MARGIN + 6
    return (
        f'<svg width="{width}" height="{height}" viewBox="{-_MARGIN} -20 {width} {height}">'
        f'<path d="{path}" stroke-width="{1 if len(points) < _MOST_DOTS else 0.3}" stroke-linecap="round"/>'
        f"{''.join(dots) if len(points) < _MOST_DOTS else ''}{''.join(labels)}</svg>"
    )
