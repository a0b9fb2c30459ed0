"""`Subject`: the data that an effect is applied to, with the measures that its defaults are scaled by."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.effects.building import emitter_of
from gsnb.effects.colormaps import ColorScale
from gsnb.effects.parameters import Parameter
from gsnb.effects.per_data import Repair, on_cpu, without_missing
from gsnb.errors import DataError
from gsnb.geometry.arrays import row_lengths
from gsnb.geometry.checks import numeric
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.geometry.shapes import as_positions, polyline
from gsnb.geometry.surface import completed
from gsnb.geometry.vtk_data import is_pyvista, unpack_pyvista
from gsnb.runtime.output import Output
from gsnb.runtime.pygfx_resources import current_primitives
from gsnb.scene.effect import Effect


@dataclass(frozen=True, eq=False)
class Subject:
    """An `Output` or an `Effect` stays on the GPU: only its bounds are read back.

    Places are measured from the data's origin, as the shader will see them.
    """

    data: Primitives | Output | Effect
    line_lengths: tuple[int, ...] = ()  # the points of each line, if the data came as several arrays
    color_scale: ColorScale | None = None  # through which numbers became its colours
    grid: tuple[int, ...] = ()  # the shape of the points, if they came as a grid
    # What a shader needs in order to read values of the vertices by name: see `include/vertex_values.glsl`.
    bind: dict[str, str] = field(default_factory=dict)
    macros: dict[str, int] = field(default_factory=dict)
    uniforms: dict[str, Parameter] = field(default_factory=dict)

    @classmethod
    def surface(cls, data: Any) -> Subject:
        """Triangles. On the CPU they get any normals and texture coordinates that they lack."""
        subject = cls.of(data)
        if subject.topology != "triangles":
            raise DataError(f"data must be triangles, but it is {subject.topology}.")
        return cls(_completed(subject.data)) if isinstance(subject.data, Primitives) else subject

    @classmethod
    def lines(cls, data: Any) -> Subject:
        """Lines, the edges of a mesh, a polyline through an `(n, 3)` array, or one through each of several."""
        if _is_rows(data):
            lines, lengths = _polylines(data)
            return cls(without_missing(lines), lengths)
        subject = cls.of(_cells_of(data, "lines"))
        if subject.topology == "points":
            raise DataError("data must be lines, a mesh or an (n, 3) array, but it is points.")
        return subject if subject.topology == "lines" else cls(subject.data.edges())

    @classmethod
    def points(cls, data: Any) -> Subject:
        """Points, the vertices of lines or of a mesh, or an array of places: `(n, 3)`, or a grid of them."""
        if _is_rows(data) and (rows := numeric(data, "data")).ndim > 2:
            return replace(cls.points(rows.reshape(-1, rows.shape[-1])), grid=rows.shape[:-1])
        subject = cls.of(Primitives({"positions": as_positions(data)}) if _is_rows(data) else _cells_of(data, "points"))
        return subject if subject.topology == "points" else cls.of(subject.data.points())

    @classmethod
    def of(cls, data: Any) -> Subject:
        """Any primitives, as they are. Arrays are triangles."""
        data = _triangles(data) if is_array(data) else data
        if isinstance(data, Effect) and data.space == "clip":
            raise DataError(f"data: {data!r} emits positions on the screen, so no other effect can build on it.")
        subject = cls(data if isinstance(data, Output | Effect) else current_primitives(data))
        if not subject.has("positions"):
            raise DataError(f"data has no positions; it has {subject.names}.")
        return cls(without_missing(subject.data)) if isinstance(subject.data, Primitives) else subject

    @property
    def origin(self) -> NDArray[np.float64]:
        return self.data.origin

    @property
    def topology(self) -> str:
        data = self.data
        return data.primitive.removesuffix("_adjacency") if isinstance(data, Primitives) else data.topology

    @property
    def present(self) -> Primitives | Output:
        """The primitives as they are now."""
        return self.data.untinted_output if isinstance(self.data, Effect) else self.data

    @property
    def source(self) -> Effect | None:
        """The effect that emitted the vertices, also if the data is a view of it such as `points()`."""
        return emitter_of(self.data.chain) if isinstance(self.data, Effect) else None

    @cached_property
    def names(self) -> list[str]:
        """The attributes."""
        data = self.data
        if not isinstance(data, Effect):
            return list(data.attributes) if isinstance(data, Primitives) else data.keys()
        # A program with no shader at all makes up what its data lacks.
        return list(data.program.outputs) if data.program.sources else Subject(data.data).names

    def has(self, name: str) -> bool:
        """Whether there is an attribute with this name or role."""
        return self.find(name) is not None

    def find(self, name: str) -> str | None:
        """The attribute with this name or role."""
        return match_attribute([name], self.names)

    def reading(self, shader_input: str, name: str, **macros: int) -> Subject:
        return replace(self, bind=self.bind | {shader_input: name}, macros=self.macros | macros)

    @property
    def has_images(self) -> bool:
        """Whether it is a loaded model with images, or has been made from one and still has them."""
        return self.has("texcoords") and self.present.images is not None

    def needing_normals(self) -> Subject:
        if not self.has("normals"):
            raise DataError(
                f"data has no normals; it has {self.names}. Emit some, or pass a mesh on the CPU, such as an Output's "
                "to_primitives(), for which they are worked out."
            )
        return self

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and highest corner, which are both zero if there is nothing."""
        box = self.present.centered().bounds
        return np.zeros((2, 3)) if box is None else box.astype(np.float64)

    @property
    def center(self) -> NDArray[np.float64]:
        return np.asarray(self.bounds.mean(axis=0))

    @property
    def radius(self) -> float:
        """Half the longest side of the bounds, or 1 if they have no size."""
        return float((self.bounds[1] - self.bounds[0]).max() / 2) or 1.0

    def slider_for(self, point: NDArray[np.float64], radii: float = 4) -> tuple[float, float] | None:
        """One range for the three sliders of a point, which takes in that point and the space around the data.

        Far from zero, no range suits all three.
        """
        ends = np.concatenate([point, self.center - radii * self.radius, self.center + radii * self.radius])
        return None if self.origin.any() else (float(ends.min()), float(ends.max()))

    @property
    def triangle_corners(self) -> NDArray[np.float64]:
        """`(n, 3, 3)`, read back if they are on the GPU. Triangles that are not finite are left out."""
        mesh = on_cpu(self.present).centered()
        corners = mesh.positions[mesh.assemble("triangles")].astype(np.float64)
        return np.asarray(corners[np.isfinite(corners).all(axis=(1, 2))])

    @property
    def triangle_areas(self) -> NDArray[np.float64]:
        a, b, c = self.triangle_corners.swapaxes(0, 1)
        return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)

    @property
    def segment_lengths(self) -> NDArray[np.float64]:
        """Of lines on the CPU. Those that are zero or not finite are left out."""
        assert isinstance(self.data, Primitives)
        starts, ends = self.data.positions.take(self.data.assemble("lines").T, axis=0)
        with np.errstate(invalid="ignore"):
            lengths = row_lengths(np.subtract(ends, starts, dtype=np.float64))
        return np.asarray(lengths[np.isfinite(lengths) & (lengths > 0)])


_completed = Repair(completed)


def _cells_of(data: Any, wanted: str) -> Any:
    """A PyVista mesh can hold several kinds of primitive."""
    return Primitives(*unpack_pyvista(data, wanted)) if is_pyvista(data) else data


def _is_rows(data: Any) -> bool:
    """Whether it is an array or several. A pair of a float and an integer array is a mesh, `(vertices, faces)`."""
    is_pair = isinstance(data, tuple) and len(data) == 2
    kinds = [np.asarray(part).dtype.kind for part in data if hasattr(part, "__array__")] if is_pair else []
    return is_array(data) and not (kinds in (["f", "i"], ["f", "u"]) and [np.ndim(part) for part in data] == [2, 2])


def _triangles(data: Any) -> Primitives:
    if isinstance(data, tuple) and len(data) == 2 and (vertices := numeric(data[0], "vertices")).ndim == 2:
        faces = numeric(data[1], "faces")
        topology = {2: "lines", 4: "quads"}.get(faces.shape[1], "triangles") if faces.ndim == 2 else "triangles"
        return Primitives({"positions": vertices}, faces, topology)
    corners = numeric(data, "data")
    if corners.shape[1:] != (3, 3):
        raise DataError(
            f"data must be a mesh, a tuple (vertices, faces) or the corners of triangles as (n, 3, 3), but its shape "
            f"is {corners.shape}."
        )
    return Primitives({"positions": corners.reshape(-1, 3)})


def _polylines(data: Any) -> tuple[Primitives, tuple[int, ...]]:
    is_list_of_lines = isinstance(data, list | tuple) and len(data) and numeric(data[0], "data").ndim == 2
    if not is_list_of_lines and numeric(data, "data").ndim != 3:
        return polyline(data), ()
    if is_list_of_lines:
        lines = [numeric(line, "each line of data") for line in data]
        if len({line.shape[1:] for line in lines}) > 1:
            raise DataError("data: the lines must all have the shape (n, 3), or all (n, 2).")
        positions, lengths = as_positions(np.concatenate(lines)), tuple(map(len, lines))
    else:
        count, length, width = (block := numeric(data, "data")).shape
        positions, lengths = as_positions(block.reshape(count * length, width)), (length,) * count
    strips = np.insert(np.arange(len(positions)), np.cumsum(lengths, dtype=int), -1)
    return Primitives({"positions": positions}, strips, "line_strip"), lengths


def is_array(data: Any) -> bool:
    return isinstance(data, list | tuple) or hasattr(data, "__array__")
