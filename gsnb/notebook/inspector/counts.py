"""How many primitives each input made, as a heat map and a histogram."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gsnb.effects.colormaps import color_stops, colors_at
from gsnb.graph.runs import Run
from gsnb.notebook.diagrams.diagram import ball_around, facing, own_corners, shaded
from gsnb.notebook.diagrams.sketch import Sketch, rgba
from gsnb.notebook.inspector.places import Mesh, input_mesh, output_mesh, transformed
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.widgets.panel import heading_html
from gsnb.runtime.output import Output
from gsnb.summary import count_of

Counts = NDArray[np.intp]

_MOST_BARS, _MOST_DRAWN = 24, 300_000


def count_outputs(output: Output, instance: int) -> Counts:
    sources = output.source[output.source_instance == instance]
    return np.bincount(sources, minlength=output.input_count // max(output.instances, 1))


def heat_colors(values: NDArray[np.integer], most: int) -> Floats:
    colors = colors_at(color_stops("sunset"), 0.12 + 0.8 * values / max(most, 1))
    return np.column_stack([colors, np.ones(len(colors))])


class HeatMap:
    """The input primitives, scaled to fit the unit ball. If they have no positions, their outputs are drawn."""

    def __init__(self, run: Run, instance: int) -> None:
        self.counts = counts = count_outputs(run.output, instance)
        mesh, self.owners = input_mesh(run), np.arange(len(counts))
        if mesh is None and (mesh := output_mesh(run)):
            own = run.output.source_instance == instance
            mesh, self.owners = (mesh[0], mesh[1][own]), run.output.source[own].astype(np.intp)
        elif mesh is None:
            # With no positions at all, the primitives stand in rows.
            rows, across = np.divmod(self.owners, int(len(counts) ** 0.5) + 1)
            mesh = np.column_stack([across, -rows, 0.0 * rows]), self.owners[:, None]
        every = -(-len(self.owners) // _MOST_DRAWN) or 1
        self.owners = self.owners[::every]
        points = transformed(run.to_world, mesh[0])
        centre, radius = ball_around(points)
        self.mesh: Mesh = (points - centre) / radius, own_corners(mesh[1][::every])
        self._colors = heat_colors(counts[self.owners], counts.max(initial=0))

    def draw(self, sketch: Sketch, primitive: int, eye: Floats) -> None:
        corners = self.mesh[0][self.mesh[1]]
        chosen = corners[self.owners == primitive]
        if corners.shape[1] == 3:
            sketch.faces(corners, shaded(self._colors, 0.72 + 0.28 * np.abs(facing(corners, eye))))
        elif corners.shape[1] == 2:
            sketch.outlines(corners, self._colors, "thick")
        else:
            furthest_first = np.argsort(corners[:, 0] @ eye)
            sketch.dots(corners[furthest_first, 0], self._colors[furthest_first], 9 if len(corners) < 3000 else 4)
        sketch.outlines(chosen, rgba("#ffffff"), "thick")
        sketch.dots(chosen.mean(axis=1)[:1], rgba("#ffffff"), 17, "ring")


def histogram_html(counts: Counts, topology: str, primitive: int) -> tuple[str, str]:
    """The chart, and the `data-part` of the bar for `primitive`. A bar's part is its first input primitive."""
    title = f"{topology.capitalize()} emitted for each input primitive"
    if not len(counts):
        return heading_html(title, "there is no input"), ""
    most = int(counts.max())
    width = -(-(most + 1) // _MOST_BARS)
    bins = counts // width
    heights = np.bincount(bins)
    firsts = dict(zip(*np.unique(bins, return_index=True), strict=True))
    colors = heat_colors(np.minimum(np.arange(len(heights)) * width + width // 2, most), most)[:, :3] * 255
    bars = []
    for number, height in enumerate(heights):
        low, high = number * width, min(number * width + width - 1, most)
        span = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        part = f' data-part="{firsts[number]}"' if height else ""
        color = "rgb({:.0f} {:.0f} {:.0f})".format(*colors[number])
        pixels = max(150 * height / heights.max(), 2) if height else 0
        bars.append(
            f'<div{part} title="{count_of(height, "primitives")}: {span} {topology}">'
            f"<small>{_brief(height) if height else ''}</small>"
            f'<p style="height: {pixels:.0f}px; background: {color}"></p>'
            f'<span style="border-color: {color}">{_brief(low)}</span></div>'
        )
    facts = {
        "input primitives": f"{len(counts):,}",
        topology: f"{counts.sum():,}",
        "least": f"{counts.min():,}",
        "mean": f"{counts.mean():,.1f}",
        "most": f"{most:,}",
        "emit none": f"{(counts == 0).mean():.0%}",
        f"from primitive {primitive:,}": f"{counts[primitive]:,}",
    }
    tiles = "".join(f"<div><b>{value}</b>{name}</div>" for name, value in facts.items())
    chart = f'<div class="gsnb-facts">{tiles}</div><div class="gsnb-bars">{"".join(bars)}</div>'
    hint = '<div class="gsnb-hint">Click a bar or the heat map to pick a primitive.</div>'
    return heading_html(title) + chart + hint, str(firsts[bins[primitive]])


def _brief(number: int) -> str:
    if number < 1000:
        return str(number)
    return f"{number / 1e3:.{int(number < 1e4)}f}k" if number < 1e6 else f"{number / 1e6:.1f}M"
