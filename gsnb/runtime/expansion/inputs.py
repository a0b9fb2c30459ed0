"""Puts a run's data into tables, once, and says which of its arrays feeds which shader input."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gsnb.errors import DataError, all_missing, suggestion
from gsnb.geometry.frames import tangents_of
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.geometry.topologies import provoking_first
from gsnb.lru import LruCache
from gsnb.runtime import staging
from gsnb.runtime.expansion.resources import Table, copied_table, empty_table
from gsnb.runtime.memory import Lease
from gsnb.runtime.output import Output
from gsnb.runtime.words import Words
from gsnb.schedule.interface import Attribute, Interface
from gsnb.schedule.tables import NO_FIELDS, InputFormat, index_layout, stored_indices
from gsnb.schedule.types import Array, Kind, Matrix, Scalar, Type, Vector, scalar_count
from gsnb.schedule.vertex_layout import Field, VertexLayout

_KINDS: dict[str, Kind] = {"f": "float", "i": "int", "u": "uint"}
_TABLES_PER_DATA = 8

_tables: WeakKeyDictionary[object, LruCache] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Chunk:
    """Input primitives that one dispatch can read."""

    tables: tuple[Table, ...]  # of vertices, instances and indices
    vertices: int
    primitives: int
    first_primitive: int = 0
    leases: tuple[Lease[Table], ...] = ()  # of the tables that are from the pool


@dataclass(frozen=True, eq=False)
class Inputs:
    format: InputFormat
    chunks: tuple[Chunk, ...]
    primitive: str  # the kind that is taken from the data
    draw_mode: str
    corners: int
    most_instances: int | None = None

    @cached_property
    def primitives(self) -> int:
        return sum(chunk.primitives for chunk in self.chunks)

    @cached_property
    def kind(self) -> str:
        """Equal for inputs that one schedule serves, and far quicker to hash than their format."""
        return repr((self.format, self.primitive, self.draw_mode, self.corners))


def match_inputs(interface: Interface, data: Primitives | Output) -> dict[Attribute, str]:
    """The attribute of the data behind each input that is read. An input with a default may have none."""
    matches = found_inputs(interface, data)
    if complaints := missing_inputs(interface, data, matches):
        raise all_missing(complaints)
    return matches


def found_inputs(interface: Interface, data: Primitives | Output) -> dict[Attribute, str]:
    """As `match_inputs`, but any input may go without."""
    available, matches = _names_in(data), {}
    for wanted in interface.attributes:
        match = _match(wanted.names, available, data)
        if match is None and wanted.places_vertices:
            match = _match((*wanted.names, "positions"), available, data)
        if match is not None:
            matches[wanted] = match
    return matches


def missing_inputs(interface: Interface, data: Primitives | Output, found: Container[Attribute]) -> list[str]:
    """A complaint for each input that needs an attribute and is not among those `found`."""
    available, complaints = _names_in(data), []
    for wanted in interface.attributes:
        if wanted not in found and not wanted.is_optional:
            where = f" (line {wanted.span.line} of the {wanted.span.stage} shader)" if wanted.span else ""
            missing = f"no attribute '{wanted.names[0]}'" if wanted.is_bound else "no attribute for it"
            message = (
                f"The shader reads the input '{wanted.name}'{where}, but the data has {missing}; it has {available}."
                f"{suggestion(wanted.names[0], available)} Add one, or name one with bind={{'{wanted.name}': ...}}."
            )
            if interface.geometry and not interface.source("vertex") and not isinstance(data, Output):
                message += " If a vertex shader makes it, pass that as vertex=."
            complaints.append(message)
    return complaints


def with_tangents(interface: Interface, data: Primitives) -> Primitives:
    """Unity works out a mesh's tangents when it imports it, so its shaders count on them."""
    wanted = (each for each in interface.attributes if "tangents" in each.names and each.default is not None)
    if all(_match(each.names, _names_in(data), data) for each in wanted) or data.find("positions") is None:
        return data
    extended: Primitives = _kept(data, "tangents", lambda: data.with_attributes(tangents=tangents_of(data)))
    return extended


def _names_in(data: Primitives | Output) -> list[str]:
    return data.keys() if isinstance(data, Output) else [*data.attributes, *data.per_instance]


def _match(names: tuple[str, ...], available: list[str], data: Primitives | Output) -> str | None:
    if isinstance(data, Output):
        return stored.name if (stored := data.layout.feeding(names)) else None
    return match_attribute(names, available)


def upload_inputs(interface: Interface, data: Primitives | Output, primitive: str, provoking: str) -> Inputs:
    if isinstance(data, Output):
        return output_inputs(data, relabelled(data.layout, match_inputs(interface, data), interface))
    # Assembled first: the wrong kind of primitive is a likelier cause than a missing attribute.
    corners = data.assemble(primitive)
    is_turned = (
        provoking == "first" and primitive == "triangles" and data.topology in ("triangle_strip", "triangle_fan")
    )
    if is_turned:
        stream = np.arange(data.vertex_count, dtype=np.uint32) if data.indices is None else data.indices.ravel()
        corners = provoking_first(data.topology, stream)
    return _from_arrays(with_tangents(interface, data), interface, primitive, corners, is_turned)


def output_inputs(data: Output, layout: VertexLayout) -> Inputs:
    """`layout` is the output's own, with its fields named as the inputs that they feed."""

    def copy_to_tables() -> tuple[Chunk, ...]:
        encoder = staging.new_encoder()
        chunks = []
        for part in data.parts:
            vertices = copied_table("vertex_table", part.vertices, part.vertex_count, layout, encoder)
            corners = copied_table("index_table", part.indices, part.primitive_count, indices, encoder)
            tables = vertices.resource, empty_table(), corners.resource
            counts = part.vertex_count, part.primitive_count, part.first_primitive
            chunks.append(Chunk(tables, *counts, leases=(vertices, corners)))
        staging.submit(encoder)
        return tuple(chunks)

    indices = stored_indices(data.corners)
    format_ = InputFormat(layout, NO_FIELDS, indices)
    return Inputs(format_, _kept(data, "chunks", copy_to_tables), data.topology, data.topology, data.corners)


def _from_arrays(
    data: Primitives, interface: Interface, primitive: str, corners: NDArray[np.uint32], is_turned: bool
) -> Inputs:
    matches = match_inputs(interface, data)
    wanted = _as_matrices(matches)
    layouts, tables = [], []
    for arrays in (data.attributes, data.per_instance):
        layout, rows = input_rows(arrays, matches)
        key = layout, tuple(wanted[stored.name] for stored in layout.fields)
        layouts.append(relabelled(layout, matches, interface))
        tables.append(_kept_table(data, key, layout, rows) if layout.fields else empty_table())

    is_list = data.indices is None and data.topology == primitive
    indices = None if is_list else index_layout(corners.shape[1])
    order = primitive, is_turned
    tables.append(
        _kept_table(data, order, indices, partial(_interleaved, indices, [corners])) if indices else empty_table()
    )
    format_ = InputFormat(layouts[0], layouts[1], indices)
    chunks = (Chunk(tuple(tables), data.vertex_count, len(corners)),) if len(corners) else ()
    lengths = [len(array) for name, array in data.per_instance.items() if name in wanted]
    return Inputs(format_, chunks, primitive, data.topology, corners.shape[1], min(lengths, default=None))


def input_rows(
    arrays: Mapping[str, NDArray[Any]], matches: Mapping[Attribute, str]
) -> tuple[VertexLayout, Callable[[], Words]]:
    """The layout of those arrays that are read, and a function that interleaves them."""
    wanted = _as_matrices(matches)
    used = {name: _columns(array, wanted[name]) for name, array in arrays.items() if name in wanted}
    layout = VertexLayout.pack((name, _stored_type(array), None) for name, array in used.items())
    return layout, partial(_interleaved, layout, used.values())


def _as_matrices(matches: Mapping[Attribute, str]) -> dict[str, bool]:
    """Whether each attribute is read as a matrix, which is given as [row, column] and stored column by column."""
    return {name: isinstance(variable.type, Matrix) for variable, name in matches.items()}


def _columns(array: NDArray[Any], is_matrix: bool) -> NDArray[Any]:
    return array.swapaxes(1, 2) if is_matrix and array.ndim == 3 else array


def _stored_type(array: NDArray[Any]) -> Type:
    return Array(Scalar(_KINDS[array.dtype.kind]), int(np.prod(array.shape[1:])))


def _interleaved(layout: VertexLayout, arrays: Iterable[NDArray[Any]]) -> Words:
    pairs = list(zip(layout.fields, arrays, strict=True))
    words = np.zeros((len(pairs[0][1]), layout.stride), np.uint32)
    for stored, array in pairs:
        words[:, stored.offset : stored.offset + stored.words] = array.reshape(-1, stored.words).view(np.uint32)
    return words


def relabelled(layout: VertexLayout, matches: Mapping[Attribute, str], interface: Interface) -> VertexLayout:
    """The same words, with a field for each shader input that they feed."""
    fields = []
    for variable, name in matches.items():
        if stored := layout.find(name):
            is_vector = isinstance(variable.type, Scalar | Vector)
            if stored.words > 4 if is_vector else stored.words != scalar_count(variable.type):
                raise DataError(
                    f"The shader's input '{variable.name}' is {interface.type_printer('vertex').a(variable.type)}, "
                    f"but the attribute '{name}' has {stored.words} numbers a row."
                )
            fields.append(Field(variable.name, stored.type, stored.offset))
    return VertexLayout(tuple(fields), layout.stride)


def _kept_table(data: Primitives, key: Hashable, layout: VertexLayout, rows: Callable[[], Words]) -> Table:
    table: Table = _kept(data, key, lambda: Table.of_words(rows(), layout.width))
    return table


def _kept(data: object, key: Hashable, make: Callable[[], Any]) -> Any:
    """Data never changes, so its tables last as long as it does."""
    return _tables.setdefault(data, LruCache(_TABLES_PER_DATA)).get(key, make)
