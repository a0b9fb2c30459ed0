"""A viewer as a figure that runs in a browser with no kernel."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import ipywidgets
import numpy as np
import pygfx

from gsnb.notebook.controls.knobs import Controls, Knob
from gsnb.notebook.controls.sliders import FloatLogSlider, Slider
from gsnb.notebook.controls.toolbar import Toolbar
from gsnb.notebook.picture.figure import Figure
from gsnb.web.figure import packed_figure
from gsnb.web.page import PageControl, figure_html
from gsnb.web.uniforms import Tuned

_TYPE_LIMITS = {"float": (-math.inf, math.inf), "int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1), "bool": (0, 1)}


def tuned_by(knobs: Sequence[Knob]) -> list[Tuned]:
    return [
        Tuned(knob.owner.uniforms, knob.key, [f"control{number}_{part}" for part in range(np.size(knob.value))])
        for number, knob in enumerate(knobs)
    ]


def live_figure(figure: Figure, controls: Controls, toolbar: Toolbar) -> str:
    """The HTML of the figure as it is now, with the controls that are laid out."""
    still = figure.snapshot(strict=True)
    figure.diagnose()
    knobs = [knob for _, group in controls.groups for knob in group]
    tuned = dict(zip(knobs, tuned_by(knobs), strict=True))
    rows: list[str | PageControl] = []
    for title, group in controls.groups:
        rows += [title] if len(controls.groups) > 1 else []
        rows += [control for knob in group for control in _page_controls(knob, tuned[knob].names)]
    return figure_html(
        packed_figure(figure.stage.scenery(), list(tuned.values()), toolbar.wirable()),
        still,
        rows,
        figure.notes,
        playing=toolbar.play.value if any(effect.animated for effect in figure.effects) else None,
        wireframe=toolbar.wireframe.value if toolbar.wirable() else None,
    )


def _page_controls(knob: Knob, names: Sequence[str]) -> Iterator[PageControl]:
    description = knob.declaration.control.description
    for part, own in knob.inputs(names):
        yield PageControl(
            part.description,
            description,
            own,
            # A picker also takes names and short hex, which HTML's does not.
            pygfx.Color(part.value).hex if isinstance(part, ipywidgets.ColorPicker) else part.value,
            scale=(part.min, part.max, part.step) if isinstance(part, Slider) else None,
            is_log=isinstance(part, FloatLogSlider),
            is_whole=knob.declaration.type.kind != "float",
            limits=knob.owner.uniforms.limits.get(knob.key, _TYPE_LIMITS[knob.declaration.type.kind]),
            choices=part.options if isinstance(part, ipywidgets.Dropdown) else (),
        )
