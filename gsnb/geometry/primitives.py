"""`Primitives`: vertex arrays with a draw mode, the input of a program."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gsnb.errors import DataError, LimitError
from gsnb.geometry import topologies
from gsnb.geometry.adjacency import line_adjacency, triangle_adjacency
from gsnb.geometry.arrays import Array, columns, finite_rows, frozen
from gsnb.geometry.capture import capture_indices, checked_attributes, gpu_copy
from gsnb.geometry.checks import choice, numeric, point, whole_number
from gsnb.geometry.foreign import BufferReader, foreign_images, unpack_foreign
from gsnb.geometry.images import ModelImages
from gsnb.geometry.precision import NO_ORIGIN, origin_for, ruined_column
from gsnb.geometry.roles import attribute_role, match_attribute
from gsnb.geometry.topologies import DRAW_MODES, MAX_PATCH_SIZE, RESTART, Indices, draw_mode
from gsnb.geometry.welding import edge_keys, first_equal, is_collapsed, weld, weld_line_ends
from gsnb.summary import count_of, summary_html

# Arrays prove that their vertices fit in memory. A bare count does not, and its vertices must still be numbered.
MOST_BARE_VERTICES = 2**26
PATCHES_NEED_TESSELLATION = (
    "The data is patches, which only a program with a tess_evaluation stage takes. To use the control points "
    "themselves, pass data.points()."
)


class Primitives:
    """Points, lines, triangles or patches to run a program on. The arrays are copied, and never change afterwards.

    Args:
        attributes: names to arrays with one row for each vertex, such as `{"positions": xyz}`.
        indices: flat or `(n, k)`. In strip, fan and loop modes each row is one strip. -1 or 0xFFFFFFFF restarts.
        topology: an OpenGL draw mode in lower case.
        count: the number of vertices, for a draw without attributes.
        per_instance: names to arrays with one row for each instance.
        patch_size: the control points in each of the "patches". Indices of the shape `(n, k)` tell it too.

    Positions that are too far from zero for float32 are stored relative to `origin`, which is otherwise zero.
    """

    attributes: Mapping[str, Array]
    per_instance: Mapping[str, Array]
    indices: Indices | None
    topology: str
    patch_size: int | None
    vertex_count: int
    origin: NDArray[np.float64]
    unrounded: Mapping[str, Array]  # the other attributes that float32 visibly ruins, as they were given
    bools: frozenset[str]  # the names of those that were given as bools, and are stored as 0 and 1
    images: ModelImages | None  # those of a loaded model, which its texture coordinates lay on it
    _assembled: dict[str, Indices]

    def __init__(
        self,
        attributes: Mapping[str, ArrayLike],
        indices: ArrayLike | None = None,
        topology: str = "triangles",
        *,
        count: int | None = None,
        per_instance: Mapping[str, ArrayLike] | None = None,
        patch_size: int | None = None,
    ) -> None:
        choice(topology, "topology", [*DRAW_MODES, "patches"])
        patch_size = _patch_size(patch_size, topology, indices)
        arrays = checked_attributes(attributes, "attributes")
        instanced = checked_attributes({} if per_instance is None else per_instance, "per_instance")
        if both := sorted(arrays.keys() & instanced.keys()):
            raise DataError(f"{both[0]!r} is in both attributes and per_instance; it can only be one of them.")
        count = _vertex_count(arrays, count)
        captured = None if indices is None else capture_indices(indices, topology, count, patch_size)
        if count is None:
            if captured is None:
                raise DataError("attributes is empty, so give the number of vertices as count=.")
            used = captured[captured != RESTART]
            count = int(used.max()) + 1 if used.size else 0
        origin, position_name = NO_ORIGIN, match_attribute(["positions"], arrays)
        if position_name and arrays[position_name].ndim == 2 and (origin := origin_for(arrays[position_name])).any():
            arrays[position_name] = arrays[position_name] - np.append(origin, 0)[: arrays[position_name].shape[1]]
        vars(self).update(
            attributes=_gpu_copies(arrays, "attributes"),
            per_instance=_gpu_copies(instanced, "per_instance"),
            origin=frozen(origin),
            unrounded=MappingProxyType(
                {
                    name: frozen(array.copy())
                    for name, array in (arrays | instanced).items()
                    if name != position_name and ruined_column(array) is not None
                }
            ),
            bools=frozenset(name for name, array in (arrays | instanced).items() if array.dtype == bool),
            indices=captured,
            topology=topology,
            patch_size=patch_size,
            vertex_count=count,
            images=None,
            _assembled={},
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Primitives never change, so {name!r} cannot be set. See with_attributes().")

    def __reduce__(self) -> tuple[Any, ...]:
        attributes, per_instance = self._as_given(self.attributes), self._as_given(self.per_instance)
        drawn = self.indices, self.topology, self.vertex_count
        return _rebuild, (attributes, *drawn, per_instance, self.origin, self.patch_size, self.images)

    def __len__(self) -> int:
        if self.indices is None:
            return max(int(draw_mode(self.topology, self.patch_size).count(np.array(self.vertex_count))), 0)
        return len(self.assemble(self.primitive))

    def __repr__(self) -> str:
        names = ", ".join([*self.attributes, *(f"{name} (per instance)" for name in self.per_instance)])
        return f"<Primitives: {len(self):,} {self.primitive} on {self.vertex_count:,} vertices; {names or 'no arrays'}>"

    def _repr_html_(self) -> str:
        def rows(arrays: Mapping[str, Array]) -> list[tuple[str, str, str]]:
            return [(name, f"{array.dtype} {array.shape}", _role_remark(name)) for name, array in arrays.items()]

        headline = f"{count_of(len(self), self.primitive.removesuffix('_adjacency'))} on "
        headline += f"{count_of(self.vertex_count, 'vertices')}, drawn as {self.topology}"
        corners = () if self.bounds is None else self.bounds
        digits = 10 if self.origin.any() else 4
        box = " to ".join(f"({x:.{digits}g}, {y:.{digits}g}, {z:.{digits}g})" for x, y, z in corners)
        sections = {"attributes": rows(self.attributes), "per instance": rows(self.per_instance)}
        return summary_html("Primitives", headline, [box and f"From {box}."], sections)

    @property
    def primitive(self) -> str:
        """The kind of primitive that the draw mode hands to a geometry shader."""
        return draw_mode(self.topology).primitive

    def find(self, name: str) -> Array | None:
        """The vertex attribute with this name, else one with the same role, else None."""
        match = match_attribute([name], self.attributes)
        return None if match is None else self.attributes[match]

    @cached_property
    def positions(self) -> Array:
        """The true positions as `(n, 3)`: float32, or float64 where there is an origin. Missing coordinates are 0."""
        if self.origin.any():
            return frozen(self.centered().positions + self.origin)
        array = self.find("positions")
        if array is None:
            raise DataError(f"The data has no positions; its attributes are {list(self.attributes)}.")
        return frozen(columns(array, (0, 0, 0)))

    @cached_property
    def bounds(self) -> Array | None:
        """The lowest and highest corner of the box around the finite positions, or None if there are none."""
        if self.find("positions") is None:
            return None
        finite = np.ascontiguousarray(self.positions.T)
        if not np.isfinite(finite).all():
            finite = finite.compress(finite_rows(self.positions), axis=1)
        return frozen(np.stack([finite.min(axis=1), finite.max(axis=1)])) if finite.size else None

    @cached_property
    def past_int32(self) -> frozenset[str]:
        """The names of the attributes with an integer that only an unsigned type holds."""
        arrays = (*self.attributes.items(), *self.per_instance.items())
        return frozenset(name for name, array in arrays if array.dtype == np.uint32 and array.max(initial=0) >= 2**31)

    @cached_property
    def welded(self) -> Indices:
        """For each vertex, the first vertex at the same position. Without positions, each stands alone."""
        alone = self.find("positions") is None
        return frozen(self._numbered() if alone else weld(self.centered().positions))

    def centered(self) -> Primitives:
        """The same arrays with a zero origin, so that the positions are near zero."""
        return self._centered if self.origin.any() else self

    @cached_property
    def _centered(self) -> Primitives:
        return self._sharing(origin=NO_ORIGIN)

    def moved(self, offset: ArrayLike) -> Primitives:
        """The same arrays with `offset` added to the origin. `data.centered().moved(data.origin)` is `data` again."""
        shift = point(offset, "offset")
        return self._sharing(origin=frozen(self.origin + shift)) if shift.any() else self

    def _sharing(self, **changes: Any) -> Primitives:
        """A twin that copies no array."""
        twin = object.__new__(Primitives)
        vars(twin).update({name: vars(self)[name] for name in Primitives.__annotations__}, **changes)
        return twin

    def assemble(self, primitive: str) -> Indices:
        """The vertices of each primitive, a row each, as a geometry shader with this input layout sees them."""
        if primitive not in self._assembled:
            self._assembled[primitive] = frozen(np.ascontiguousarray(self._assemble(primitive)))
        return self._assembled[primitive]

    def _assemble(self, primitive: str) -> Indices:
        match self.primitive, primitive:
            case given, wanted if given == wanted:
                return topologies.assemble(self.topology, self._stream(), self.patch_size)
            case given, "patches":
                return topologies.faces(self.topology, self._stream())
            case "patches", _:
                raise DataError(PATCHES_NEED_TESSELLATION)
            case "triangles", "triangles_adjacency":
                return triangle_adjacency(self.assemble("triangles"), self.welded)
            case "lines", "lines_adjacency":
                lines, alone = self.assemble("lines"), self.find("positions") is None
                return line_adjacency(lines, self.welded if alone else weld_line_ends(self.centered().positions, lines))
            case "triangles_adjacency", "triangles":
                return self.assemble(self.primitive)[:, ::2]
            case "lines_adjacency", "lines":
                return self.assemble(self.primitive)[:, 1:3]
        if primitive == "points":
            fix = "Pass data.points() to use its vertices"
        elif primitive.startswith("lines") and self.primitive != "points":
            fix = "Pass data.edges() to use its edges"
        else:
            fix = f"Give Primitives a topology of {primitive}"
        raise DataError(
            f"The shader takes {primitive}, but the data is {self.topology}. {fix}, or change the shader's input "
            f"layout to {self.primitive}."
        )

    def _stream(self) -> Indices:
        return self._numbered() if self.indices is None else self.indices.ravel()

    def _numbered(self) -> Indices:
        if not self.attributes and self.vertex_count > MOST_BARE_VERTICES:
            raise LimitError(
                f"count is {self.vertex_count:,}, but a draw without attributes may have at most "
                f"{MOST_BARE_VERTICES:,} vertices. Use fewer, with instances= for the rest."
            )
        return np.arange(self.vertex_count, dtype=np.uint32)

    def points(self) -> Primitives:
        """Every vertex as a point."""
        return self.redrawn(None, "points")

    def edges(self) -> Primitives:
        """Every edge once, as lines, in order of first use. Quads and polygons give their outlines."""
        if self.primitive == "points":
            raise DataError("Points have no edges. To join them, give Primitives topology='line_strip' or 'lines'.")
        if self.primitive.startswith("lines"):
            return self.redrawn(self.assemble("lines"), "lines")
        if self.patch_size not in (None, 2, 3, 4):
            raise DataError(f"Patches of {self.patch_size} points have no edges of their own. Use data.points().")
        edges = (
            topologies.sides(self.assemble("patches"))
            if self.patch_size
            else topologies.outlines(self.topology, self._stream())
        )
        ends = self.welded[edges]
        is_first = first_equal(edge_keys(*ends.T)) == np.arange(len(edges))
        return self.redrawn(edges[is_first & ~is_collapsed(ends)], "lines")

    def with_attributes(self, attributes: Mapping[str, ArrayLike] | None = None, **more: ArrayLike) -> Primitives:
        """A copy with more vertex attributes, or with some replaced: `data.with_attributes(colors=rgb)`."""
        added = {**(attributes or {}), **more}
        merged = self._as_given(self.attributes) | added
        # New positions are true coordinates, and find an origin of their own.
        origin = NO_ORIGIN if match_attribute(["positions"], map(str, merged)) in added else self.origin
        per_instance = self._as_given(self.per_instance)
        drawn = self.indices, self.topology, self.vertex_count
        return _rebuild(merged, *drawn, per_instance, origin, self.patch_size, self.images)

    def with_images(self, images: ModelImages | None) -> Primitives:
        """The same arrays with a loaded model's `images`, whose texture coordinates they must have; or with none."""
        if not isinstance(images, ModelImages | None):
            raise DataError(f"images must be the .images of a loaded model, or None, but got {type(images).__name__}.")
        return self if images is self.images else self._sharing(images=images)

    def _as_given(self, arrays: Mapping[str, Array]) -> dict[str, ArrayLike]:
        return {
            name: array.astype(bool) if name in self.bools else self.unrounded.get(name, array)
            for name, array in arrays.items()
        }

    def redrawn(self, indices: Array | None, topology: str) -> Primitives:
        """For use within gsnb: the same vertices as other primitives. The indices are neither checked nor copied."""
        indices = None if indices is None else frozen(np.ascontiguousarray(indices, np.uint32))
        patch_size = self.patch_size if topology == "patches" else None
        return self._sharing(indices=indices, topology=topology, patch_size=patch_size, _assembled={})


def as_primitives(data: object, read_buffer: BufferReader | None = None) -> Primitives:
    """`data` itself, or the contents of a pygfx, trimesh or PyVista object. `read_buffer` reads pygfx's buffers."""
    if isinstance(data, Primitives):
        return data
    return Primitives(*unpack_foreign(data, read_buffer)).with_images(foreign_images(data))


def _gpu_copies(arrays: Mapping[str, Array], argument: str) -> Mapping[str, Array]:
    return MappingProxyType({name: gpu_copy(array, f"{argument}[{name!r}]") for name, array in arrays.items()})


def _role_remark(name: str) -> str:
    role = attribute_role(name)
    return f"taken as {role}" if role not in (None, name) else ""


def _rebuild(
    attributes: Mapping[str, ArrayLike],
    indices: Indices | None,
    topology: str,
    count: int,
    per_instance: Mapping[str, ArrayLike],
    origin: ArrayLike = NO_ORIGIN,
    patch_size: int | None = None,
    images: ModelImages | None = None,
) -> Primitives:
    rebuilt = Primitives(attributes, indices, topology, count=count, per_instance=per_instance, patch_size=patch_size)
    return rebuilt.moved(origin).with_images(images)


def _patch_size(given: int | None, topology: str, indices: ArrayLike | None) -> int | None:
    if topology != "patches":
        if given is not None:
            raise DataError(f"patch_size goes with topology='patches', but the topology is {topology!r}.")
        return None
    if given is None and indices is not None and (rows := numeric(indices, "indices")).ndim == 2:
        given = rows.shape[1]
    if given is None:
        raise DataError("Patches need patch_size=, the number of control points in each.")
    return whole_number(given, "patch_size", 1, MAX_PATCH_SIZE)


def _vertex_count(arrays: Mapping[str, Array], count: int | None) -> int | None:
    rows = next(map(len, arrays.values()), None)
    if count is None:
        return rows
    count = whole_number(count, "count")
    if rows not in (None, count):
        raise DataError(f"The vertex count is {count}, but attributes have {rows} rows.")
    return count
