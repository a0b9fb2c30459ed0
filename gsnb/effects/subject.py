"""`Subject`: the data that an effect is applied to, with the measures that its defaults are scaled by."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import DataError
from gsnb.geometry.primitives import Primitives, as_primitives
from gsnb.geometry.roles import match_attribute
from gsnb.geometry.shapes import polyline
from gsnb.geometry.surface import completed
from gsnb.runtime.output import Output
from gsnb.scene.effect import Effect


@dataclass(frozen=True, eq=False)
class Subject:
    """An `Output` or an `Effect` stays on the GPU: only its bounds are read back."""

    data: Primitives | Output | Effect

    @classmethod
    def surface(cls, data: Any) -> Subject:
        """Triangles. On the CPU they get any normals and texture coordinates that they lack."""
        subject = cls._of(data)
        if subject.topology != "triangles":
            raise DataError(f"data must be triangles, but it is {subject.topology}.")
        return cls(completed(subject.data)) if isinstance(subject.data, Primitives) else subject

    @classmethod
    def lines(cls, data: Any) -> Subject:
        """Lines, the edges of a mesh, or a polyline through an `(n, 3)` array."""
        subject = cls._of(polyline(data) if _is_array(data) else data)
        if subject.topology == "points":
            raise DataError("data must be lines, a mesh or an (n, 3) array, but it is points.")
        return subject if subject.topology == "lines" else cls(subject.data.edges())

    @classmethod
    def points(cls, data: Any) -> Subject:
        """Points, the vertices of lines or of a mesh, or the rows of an `(n, 3)` array."""
        subject = cls._of(Primitives({"positions": polyline(data).positions}) if _is_array(data) else data)
        return subject if subject.topology == "points" else cls(subject.data.points())

    @classmethod
    def _of(cls, data: Any) -> Subject:
        if isinstance(data, Effect) and data.space == "clip":
            raise DataError(f"data: {data!r} emits positions on the screen, so no other effect can build on it.")
        subject = cls(data if isinstance(data, Output | Effect) else as_primitives(data))
        if not subject.has("positions"):
            raise DataError(f"data has no positions; it has {subject.names}.")
        return subject

    @property
    def topology(self) -> str:
        data = self.data
        return data.primitive.removesuffix("_adjacency") if isinstance(data, Primitives) else data.topology

    @property
    def present(self) -> Primitives | Output:
        """The primitives as they are now."""
        return self.data.output if isinstance(self.data, Effect) else self.data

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
        return match_attribute([name], self.names) is not None

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and highest corner, which are both the origin if there is nothing."""
        box = self.present.bounds
        return np.zeros((2, 3)) if box is None else box.astype(np.float64)

    @property
    def center(self) -> NDArray[np.float64]:
        return np.asarray(self.bounds.mean(axis=0))

    @property
    def radius(self) -> float:
        """Half the longest side of the bounds, or 1 if they have no size."""
        return float((self.bounds[1] - self.bounds[0]).max() / 2) or 1.0


def _is_array(data: Any) -> bool:
    return isinstance(data, list | tuple) or hasattr(data, "__array__")
