"""Draws an Output with any pygfx material, through ordinary pygfx objects that stay outside the scene."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pygfx
import wgpu

from gsnb.errors import DataError
from gsnb.runtime.output import Output
from gsnb.scene import internals
from gsnb.scene.columns import find_columns
from gsnb.scene.frame import Frame
from gsnb.scene.repack import EDGE_ENDS, NO_COLUMN, Batch, Job, Operation, PackedGeometry, batches, capacity_for
from gsnb.scene.surface import SurfaceMaterial


def object_class(material: pygfx.Material, topology: str) -> type:
    """The kind of pygfx object that draws `topology` with `material`."""
    if isinstance(material, pygfx.PointsMaterial):
        return pygfx.Points  # type: ignore[no-any-return]
    if isinstance(material, pygfx.LineMaterial) and topology != "points":
        in_pairs = isinstance(material, pygfx.LineSegmentMaterial | pygfx.LineThinSegmentMaterial)
        return pygfx.Line if in_pairs else internals.Segments
    if isinstance(material, pygfx.MeshAbstractMaterial) and topology == "triangles":
        return pygfx.Mesh  # type: ignore[no-any-return]
    kinds = {"points": "points", "lines": "line or points", "triangles": "mesh, line or points"}[topology]
    raise DataError(f"material: a {type(material).__name__} cannot draw {topology}. Use a pygfx {kinds} material.")


class StockPainter:
    def __init__(self) -> None:
        self._stand_ins: list[_StandIn] = []
        self._filled: tuple[weakref.ref[Output], type, dict[str, Job]] | None = None

    def prepare(
        self, owner: internals.Guest, material: pygfx.Material, output: Output, frame: Frame
    ) -> Callable[[wgpu.GPURenderPassEncoder], None]:
        kind = object_class(material, output.topology)
        jobs = _jobs(kind, material, output)
        if not (self._filled and self._filled[0]() is output and self._filled[1:] == (kind, jobs)):
            self._fill(owner, kind, jobs, output)
        try:
            pipelines = [stand_in.pipelines(owner, material, frame) for stand_in in self._stand_ins]
        except (AssertionError, AttributeError, RuntimeError, TypeError, ValueError) as error:
            # pygfx would mark these objects as broken, and skip them from now on without a word.
            self._stand_ins, self._filled = [], None
            raise DataError(
                f"material: pygfx cannot use this {type(material).__name__} on outputs that give "
                f"{', '.join(name for name in jobs if name != 'indices')}: {error}"
            ) from None

        def draw(render_pass: wgpu.GPURenderPassEncoder) -> None:
            for each in pipelines:
                each.draw(render_pass)

        return draw

    def _fill(self, owner: internals.Guest, kind: type, jobs: dict[str, Job], output: Output) -> None:
        earlier, self._stand_ins, self._filled = iter(self._stand_ins), [], None
        rows = jobs["positions"].rows_per_primitive
        for batch in batches(output, rows):
            stand_in = next(earlier, None)
            if not (stand_in and stand_in.fits(kind, jobs, batch.count)):
                stand_in = _StandIn(owner, kind, jobs, capacity_for(batch.count, rows))
            stand_in.fill(output, batch)
            self._stand_ins.append(stand_in)
        self._filled = weakref.ref(output), kind, jobs


class _StandIn:
    """The pygfx object for one batch."""

    def __init__(self, owner: internals.Guest, kind: type, jobs: dict[str, Job], capacity: int) -> None:
        self._packed = PackedGeometry(jobs, capacity)
        self._object = kind(self._packed.geometry)
        self._first_primitive = first = [0]
        reference, rows = weakref.ref(owner), jobs["positions"].rows_per_primitive

        def amend(info: dict[str, Any]) -> dict[str, Any]:
            if "face_index" in info:
                info["face_index"] = info["primitive_index"] = first[0] + info["face_index"]
            elif "vertex_index" in info:
                info["vertex_index"] += first[0] * rows
                info["primitive_index"] = info["vertex_index"] // rows
            return info | {"world_object": reference()}

        internals.amend_picks(self._object, amend)

    def fits(self, kind: type, jobs: dict[str, Job], count: int) -> bool:
        packed = self._packed
        return type(self._object) is kind and packed.jobs == jobs and count <= packed.capacity <= 4 * count + 1024

    def fill(self, output: Output, batch: Batch) -> None:
        self._packed.fill(output, batch)
        self._first_primitive[0] = batch.part.first_primitive + batch.first

    def pipelines(self, owner: internals.Guest, material: pygfx.Material, frame: Frame) -> internals.StockPipelines:
        self._object.material = material
        self._object.receive_shadow = owner.receive_shadow
        self._object.nonlinear_transform = owner.nonlinear_transform
        return internals.StockPipelines(self._object, owner, frame)


def _jobs(kind: type, material: pygfx.Material, output: Output) -> dict[str, Job]:
    columns = find_columns(output.layout)
    is_mesh = kind is pygfx.Mesh
    is_edges = output.topology == "triangles" and issubclass(kind, pygfx.Line)
    rows = EDGE_ENDS if is_edges else output.corners
    jobs = {name: Job(Operation.COPY, column, column.width, rows) for name, column in columns.items()}
    jobs["positions"] = Job(Operation.POSITION, columns["positions"], 3, rows)
    jobs.pop("normals", None)
    if is_mesh:
        jobs["indices"] = Job(Operation.ROW_NUMBER, columns["positions"], 1, rows)
        jobs["normals"] = Job(Operation.NORMAL, columns.get("normals", NO_COLUMN), 3, rows)
    if "texcoords" in jobs:
        jobs["texcoords"] = replace(jobs["texcoords"], width=material.map.texture.dim if material.map else 2)
    if "colors" in jobs and isinstance(material, SurfaceMaterial):
        jobs["colors"] = replace(jobs["colors"], operation=Operation.LINEAR_COLOR)
    per_face = {"face": "colors", "face_map": "texcoords"}.get(material.color_mode)
    if is_mesh and per_face in jobs:
        job = jobs[per_face]
        jobs[per_face] = replace(job, rows_per_primitive=1, source=replace(job.source, is_flat=True))
    _check_needs(material, jobs)
    return jobs


def _check_needs(material: pygfx.Material, jobs: dict[str, Job]) -> None:
    needs = {
        "texcoords": material.map is not None and material.color_mode in ("auto", "vertex_map", "face_map"),
        "colors": material.color_mode in ("vertex", "face"),
        "sizes": getattr(material, "size_mode", None) == "vertex",
    }
    examples = {"texcoords": "out vec2 texcoord", "colors": "out vec4 color", "sizes": "gl_PointSize"}
    for name, is_needed in needs.items():
        if is_needed and name not in jobs:
            raise DataError(
                f"material: this {type(material).__name__} needs {name}, and the program has no such output "
                f"(`{examples[name]}` would be one)."
            )
