"""`PlainMesh`: geometry as files and other libraries know it."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.arrays import Array, columns, finite_rows, pieces
from gsnb.geometry.checks import flag
from gsnb.geometry.colors import Tint, material_tint, to_srgb
from gsnb.geometry.foreign import has_linear_colors
from gsnb.geometry.images import ModelImages
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives, as_primitives
from gsnb.geometry.roles import attribute_role, match_attribute
from gsnb.geometry.sharing import Compared, agrees, regrouped, with_corner_values
from gsnb.geometry.topologies import Indices
from gsnb.geometry.welding import is_collapsed
from gsnb.geometry.welding import weld as first_at_same_place

SHADING = ("normals", "texcoords", "colors")
NO_ROLE = "no role"  # among roles, it stands for every attribute that has none
IMAGES = "images"  # among roles, it stands for the model's images
FILLS = {"positions": (0, 0, 0), "normals": (0, 0, 0), "texcoords": (0, 0), "colors": (0, 0, 0, 1)}
_LEAST_WIDTHS = {"normals": 3, "texcoords": 1, "colors": 3}
_TOLERANCES = {"normals": 1e-3, "texcoords": 1e-6, "colors": 1e-4}


@dataclass(slots=True)
class PlainMesh:
    """Points, lines or triangles whose attributes with a role are floats of the usual widths.

    It is changed in place, so that a large mesh is never held twice. It owns its arrays.
    """

    indices: Indices
    arrays: dict[str, Array]  # by role, or else by name; the positions are relative to the origin
    origin: NDArray[np.float64]
    places: Indices | None = None  # after sharing: for each vertex, the first one at the same position
    images: ModelImages | None = None

    @property
    def corners(self) -> int:
        return int(self.indices.shape[1])

    @property
    def vertex_count(self) -> int:
        return len(self.arrays["positions"])

    def true_positions(self, rows: slice | Array = slice(None)) -> Array:
        """float32, or float64 where there is an origin."""
        positions: Array = self.arrays["positions"][rows]
        return positions + self.origin if self.origin.any() else positions

    def compared(self, names: Collection[str]) -> Compared:
        arrays = ((name, array) for name, array in self.arrays.items() if name in names)
        return [(array.reshape(-1, math.prod(array.shape[1:])), _TOLERANCES.get(name, 0)) for name, array in arrays]

    def paint(self, tint: Tint) -> None:
        if tint.multiplies and "colors" in self.arrays:
            self.arrays["colors"] *= tint.rgba
        else:
            self.arrays["colors"] = np.full((self.vertex_count, 4), tint.rgba, np.float32)

    def make_flat(self, roles: Collection[str]) -> None:
        """Gives all corners of a primitive the last one's values, as `flat` does."""
        if roles:
            provoking = self.indices[:, -1].repeat(self.corners)
            values = {role: self.arrays[role][provoking] for role in roles}
            self.arrays, self.indices = with_corner_values(self.arrays, self.indices, values)

    def tidy(self, weld: bool | None) -> None:
        """Keeps the primitives whose positions are finite, and the vertices that they use.

        Unless `weld` is False, vertices at one place get the very same position, and what that collapses is dropped.
        They become one vertex if all their values agree, or if `weld` is True. Such a vertex has the first copy's
        colour, and normals or texture coordinates are left out if any copies disagree on them.
        """
        weld = None if weld is None else flag(weld, "weld")
        # A program fills what its data lacks with zeros.
        self.arrays = {
            role: array for role, array in self.arrays.items() if role not in ("normals", "texcoords") or array.any()
        }
        if "normals" in self.arrays:
            for piece in pieces(self.vertex_count):
                self.arrays["normals"][piece] = unit_vectors(self.arrays["normals"][piece])
        if weld is False or self.corners == 1:
            self._keep(np.arange(self.vertex_count, dtype=np.uint32), None)
            return
        places = first_at_same_place(self.arrays["positions"])
        self.arrays["positions"] = self.arrays["positions"].take(places, axis=0)
        for role in ("normals", "texcoords"):
            if weld and not agrees(places, self.compared([role])).all():
                del self.arrays[role]
        self._keep(places if weld else regrouped(places, self.compared(self.arrays.keys() - {"positions"})), places)

    def _keep(self, leaders: Indices, places: Indices | None) -> None:
        """Replaces each vertex by the one that `leaders` names, and drops what is not finite, collapsed or unused."""
        is_finite, is_used = finite_rows(self.arrays["positions"]), np.zeros(self.vertex_count, bool)
        has_gaps, count = not is_finite.all(), 0
        for piece in pieces(len(self.indices)):
            rows = self.indices[piece]
            if has_gaps:
                rows = rows[is_finite[rows].all(axis=1)]
            if places is not None and (collapsed := is_collapsed(places[rows])).any():
                rows = rows[~collapsed]
            rows = leaders[rows]
            self.indices[count : count + len(rows)], is_used[rows] = rows, True
            count += len(rows)
        self.indices = self.indices[:count]
        if self.corners == 1:
            self.arrays = {role: array[self.indices[:, 0]] for role, array in self.arrays.items()}
            self.indices = np.arange(count, dtype=np.uint32)[:, None]
            return
        numbers = np.cumsum(is_used, dtype=np.uint32) - 1
        for piece in pieces(count):
            self.indices[piece] = numbers[self.indices[piece]]
        self.arrays = {role: _compacted(array, is_used) for role, array in self.arrays.items()}
        if places is not None:
            places = _compacted(places, is_used)
            numbers[places[::-1]] = np.arange(len(places), dtype=np.uint32)[::-1]
            self.places = numbers[places]


def _compacted(array: Array, is_kept: NDArray[np.bool_]) -> Array:
    """The kept rows, moved to the front of the array itself."""
    count = 0
    for piece in pieces(len(array)):
        rows = array[piece].compress(is_kept[piece], axis=0)
        array[count : count + len(rows)] = rows
        count += len(rows)
    return array[:count]


def plain_mesh(
    data: object, weld: bool | None, roles: Collection[str] = SHADING, *, is_tinted: bool = True
) -> PlainMesh:
    """A tidy mesh of anything that is taken as data, by default in its material's colour. See `PlainMesh.tidy`."""
    # `Output` and `Effect` lie in higher layers, so they are known by their members.
    output: Any = getattr(data, "output", data)
    if hasattr(output, "_plain_mesh"):
        mesh: PlainMesh = output._plain_mesh(roles)
        tint = output.tint
    else:
        mesh, tint = _mesh_of(as_primitives(data), roles), material_tint(getattr(data, "material", None))
        if "colors" in mesh.arrays and has_linear_colors(data):
            mesh.arrays["colors"] = to_srgb(mesh.arrays["colors"])
    if tint and is_tinted and "colors" in roles:
        mesh.paint(tint)
    if mesh.images and "texcoords" in mesh.arrays and (IMAGES not in roles or (tint and not tint.multiplies)):
        mesh.arrays["texcoords"], mesh.images = mesh.images.unshifted(mesh.arrays["texcoords"]), None
    mesh.tidy(weld)
    return mesh


def plain_rows(role: str, array: Array) -> Array:
    """New rows of the usual width. Positions are divided by w, and all else is finite."""
    rows = columns(array, FILLS[role])
    if role == "positions":
        w = array[:, 3:] if array.shape[1:] == (4,) else np.ones(1)
        with np.errstate(all="ignore"):
            return rows / np.where(w == 0, 1, w).astype(np.float32)  # a w of 0 is drawn as 1
    finite = np.where(np.isfinite(rows), rows, np.float32(0))
    return finite.clip(0, 1, out=finite) if role == "colors" else finite


def byte_colors(colors: Array) -> Array:
    return np.asarray(np.rint(colors * 255), np.uint8)


def _mesh_of(data: Primitives, roles: Collection[str]) -> PlainMesh:
    positions = data.find("positions")
    arrays = {"positions": plain_rows("positions", data.positions if positions is None else positions)}
    for role in (role for role in SHADING if role in roles):
        wide = [name for name, array in data.attributes.items() if np.prod(array.shape[1:]) >= _LEAST_WIDTHS[role]]
        if name := match_attribute([role], wide):
            arrays[role] = plain_rows(role, data.attributes[name])
    for name, array in data.attributes.items() if NO_ROLE in roles else ():
        if name and not attribute_role(name):
            is_rounded = name in data.unrounded and array.dtype.kind == "f"
            arrays[name] = data.unrounded[name].astype(np.float64) if is_rounded else array.copy()
    indices = data.assemble(data.primitive.removesuffix("_adjacency")).copy()
    return PlainMesh(indices, arrays, data.origin, images=data.images)
