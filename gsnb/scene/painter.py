"""Chooses how an Output is drawn, from the effect's material, and keeps only that painter's GPU objects."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from gsnb.errors import DataError, Error
from gsnb.graph.matrices import translation
from gsnb.scene.fragment import FragmentMaterial, FragmentPainter
from gsnb.scene.frame import PaintJob, PreparedDraw
from gsnb.scene.looks import cast_shadow
from gsnb.scene.materials import object_space_recipe
from gsnb.scene.stock import StockPainter
from gsnb.scene.stroke_look import StrokePainter
from gsnb.scene.surface_look import SurfacePainter


class EffectPainter:
    def __init__(self) -> None:
        self._painter: FragmentPainter | SurfacePainter | StrokePainter | StockPainter | None = None

    def paint(self, job: PaintJob) -> PreparedDraw | None:
        """With the default material, if the owner's own cannot draw the output."""
        try:
            return self._prepare(job)
        except Error as error:
            job.on_error(error)
        roles = job.output.layout.by_role
        if isinstance(job.material, FragmentMaterial) or "positions" not in roles:
            return None
        return self._prepare(replace(job, material=object_space_recipe(job.output.topology, roles).make()))

    def _prepare(self, job: PaintJob) -> PreparedDraw:
        if "positions" not in job.output.layout.by_role:
            raise DataError("The program never writes gl_Position, so it has nothing to draw. See `effect.output`.")
        kind = next(
            (each for each in (FragmentPainter, SurfacePainter, StrokePainter) if each.suits(job)), StockPainter
        )
        if not isinstance(self._painter, kind):
            self._painter = kind()
        drawing = self._painter.prepare(job)
        if not (job.owner.cast_shadow and job.node.is_in_world):
            return drawing
        if job.node.space == "object":
            to_world = translation(-job.frame.anchor) @ job.model
        else:
            to_world = np.linalg.pinv(job.world_to_clip @ translation(job.frame.anchor))
        return replace(drawing, cast_shadow=partial(cast_shadow, job.output, to_world))
