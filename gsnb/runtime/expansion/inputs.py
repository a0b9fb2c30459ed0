"""Puts a run's data into tables, once, and says which of its arrays feeds which shader input."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import wgpu
from numpy.typing import NDArray

from gsnb.compiler.back.kernels.inputs import InputFormat, index_layout
from gsnb.compiler.ir.nodes import Storage, Variable
from gsnb.compiler.ir.types import Array, Kind, Matrix, Scalar, Type, Vector, scalar_count
from gsnb.compiler.ir.walk import variables_read
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.varyings import varying_of
from gsnb.compiler.vertex_layout import Field, VertexLayout
from gsnb.errors import DataError, suggestion
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import attribute_role, match_attribute
from gsnb.runtime.compute import bind_group
from gsnb.runtime.device import get_device
from gsnb.runtime.expansion.tables import Table, empty_table
from gsnb.runtime.output import Output
from gsnb.runtime.pygfx_resources import current_primitives
from gsnb.runtime.recent import Recent

_KINDS: dict[str, Kind] = {"f": "float", "i": "int", "u": "uint"}
_TABLES_PER_DATA = 8
NO_FIELDS = VertexLayout.pack(())

_tables: WeakKeyDictionary[object, Recent] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Chunk:
    """Input primitives that one dispatch can read."""

    group: wgpu.GPUBindGroup
    tables: tuple[Table, ...]  # of vertices, instances and indices
    vertices: int
    primitives: int
    first_primitive: int

    @classmethod
    def of(cls, format_: InputFormat, tables: Sequence[Table], vertices: int, primitives: int, first: int = 0) -> Chunk:
        group = bind_group(input_kinds(format_), *(table.view for table in tables))
        return cls(group, tuple(tables), vertices, primitives, first)


@dataclass(frozen=True, eq=False)
class Inputs:
    format: InputFormat
    chunks: tuple[Chunk, ...]
    primitives: int
    most_instances: int | None = None

    @cached_property
    def format_key(self) -> str:
        """Equal for equal formats, and far quicker to hash."""
        return repr(self.format)


def input_kinds(format_: InputFormat) -> tuple[str, ...]:
    return tuple(f"table{width}" for width in format_.widths)


def resolve_data(data: object, primitive: str | None) -> Primitives | Output:
    """An Output stays on the GPU, unless it has to be assembled anew."""
    if not isinstance(data, Primitives | Output) and hasattr(type(data), "output"):
        data = data.output  # type: ignore[attr-defined]
    if isinstance(data, Output):
        return data if primitive in (None, data.topology) else data.to_primitives()
    return current_primitives(data)


def primitive_of(data: Primitives | Output) -> str:
    return data.topology if isinstance(data, Output) else data.primitive


def attributes_read(linked: Linked) -> list[Variable]:
    read = variables_read(linked.vertex.entry)
    return [v for v in linked.vertex.stored_in(Storage.INPUT) if v in read and not varying_of(v).system]


def match_inputs(linked: Linked, data: Primitives | Output) -> dict[Variable, str]:
    """The attribute behind each input that is read. An input with a default may have none."""
    available = data.keys() if isinstance(data, Output) else [*data.attributes, *data.per_instance]
    matches = {}
    for variable in attributes_read(linked):
        names = (variable.name, *variable.aliases, varying_of(variable).key)
        bound = next((name for name in names if name in linked.bind), None)
        if bound is not None:
            if (target := linked.bind[bound]) is None:
                continue
            names = (target,)
        elif _match(names, available, data) is None and _places_vertices(variable, linked):
            names += ("positions",)
        if (match := _match(names, available, data)) is not None:
            matches[variable] = match
        elif bound is not None or variable not in linked.optional:
            where = f" (line {variable.span.line} of the {variable.span.stage} shader)" if variable.span else ""
            wanted = f"no attribute '{names[0]}'" if bound else "no attribute for it"
            lacks_vertex = linked.geometry and not linked.stages.vertex and not isinstance(data, Output)
            raise DataError(
                f"The shader reads the input '{variable.name}'{where}, but the data has {wanted}; it has {available}."
                f"{suggestion(names[0], available)} Add one, or name one with bind={{'{variable.name}': ...}}."
                + " If a vertex shader makes it, pass that as vertex=."
                * bool(lacks_vertex)
            )
    return matches


def _places_vertices(variable: Variable, linked: Linked) -> bool:
    """By custom, location 0 holds the positions, whatever it is called."""
    if varying_of(variable).location != 0 or not isinstance(variable.type, Vector) or linked.stages.vertex is None:
        return False
    inputs, outputs = (linked.vertex.stored_in(storage) for storage in (Storage.INPUT, Storage.OUTPUT))
    is_placed = any(varying_of(output).system == "gl_Position" for output in outputs)
    return (
        is_placed and not attribute_role(variable.name) and all(attribute_role(v.name) != "positions" for v in inputs)
    )


def _match(names: tuple[str, ...], available: list[str], data: Primitives | Output) -> str | None:
    """An earlier run's outputs also go by their semantics and block members, and its position by its role."""
    if not isinstance(data, Output):
        return match_attribute(names, available)
    aliases = {name.rpartition(".")[2]: name for name in available}
    aliases |= {stored.varying.key: stored.name for stored in data.layout.fields if stored.varying}
    if data.position_field:
        aliases["positions"] = data.position_field.name
    aliases |= {name: name for name in available}
    return aliases.get(match_attribute(names, aliases) or "")


def upload_inputs(linked: Linked, data: Primitives | Output, primitive: str) -> Inputs:
    if isinstance(data, Output):
        return _from_output(data, match_inputs(linked, data))
    # Assembled first: the wrong kind of primitive is a likelier cause than a missing attribute.
    corners = data.assemble(primitive)
    return _from_arrays(data, match_inputs(linked, data), primitive, corners)


def _from_output(data: Output, matches: Mapping[Variable, str]) -> Inputs:
    def copy_to_tables() -> tuple[Chunk, ...]:
        encoder = get_device().create_command_encoder()
        chunks = []
        for part in data.parts:
            vertices = Table(part.vertex_count * layout.stride // layout.width, layout.width)
            corners = Table(part.primitive_count * indices.stride // indices.width, indices.width)
            tables = vertices.copy_from(part.vertices, encoder), empty_table(), corners.copy_from(part.indices, encoder)
            chunks.append(Chunk.of(format_, tables, part.vertex_count, part.primitive_count, part.first_primitive))
        get_device().queue.submit([encoder.finish()])
        return tuple(chunks)

    layout = _relabelled(data.layout, matches)
    indices = replace(index_layout(data.corners), stride=data.corners)
    format_ = InputFormat(layout, NO_FIELDS, indices)
    return Inputs(format_, _kept(data, "chunks", copy_to_tables), len(data))


def _from_arrays(
    data: Primitives, matches: Mapping[Variable, str], primitive: str, corners: NDArray[np.uint32]
) -> Inputs:
    # A matrix is given as [row, column] and stored column by column.
    wanted = {name: isinstance(variable.type, Matrix) for variable, name in matches.items()}
    layouts, tables = [], []
    for arrays in (data.attributes, data.per_instance):
        used = {name: _columns(array, wanted[name]) for name, array in arrays.items() if name in wanted}
        layout = VertexLayout.pack((name, _stored_type(array), None) for name, array in used.items())
        key = layout, tuple(wanted[name] for name in used)
        table = _kept(data, key, lambda: _interleaved(layout, used.values())) if used else empty_table()  # noqa: B023
        layouts.append(_relabelled(layout, matches))
        tables.append(table)

    is_list = data.indices is None and data.topology == primitive
    indices = None if is_list else index_layout(corners.shape[1])
    tables.append(_kept(data, primitive, lambda: _interleaved(indices, [corners])) if indices else empty_table())
    format_ = InputFormat(layouts[0], layouts[1], indices)
    chunks = (Chunk.of(format_, tables, data.vertex_count, len(corners)),) if len(corners) else ()
    rows = [len(array) for name, array in data.per_instance.items() if name in wanted]
    return Inputs(format_, chunks, len(corners), min(rows, default=None))


def _columns(array: NDArray[Any], is_matrix: bool) -> NDArray[Any]:
    return array.swapaxes(1, 2) if is_matrix and array.ndim == 3 else array


def _stored_type(array: NDArray[Any]) -> Type:
    return Array(Scalar(_KINDS[array.dtype.kind]), int(np.prod(array.shape[1:])))


def _interleaved(layout: VertexLayout, arrays: Iterable[NDArray[Any]]) -> Table:
    pairs = list(zip(layout.fields, arrays, strict=True))
    words = np.zeros((len(pairs[0][1]), layout.stride), np.uint32)
    for stored, array in pairs:
        words[:, stored.offset : stored.offset + stored.words] = array.reshape(-1, stored.words).view(np.uint32)
    return Table.of_words(words, layout.width)


def _relabelled(layout: VertexLayout, matches: Mapping[Variable, str]) -> VertexLayout:
    """The same words, with a field for each shader input that they feed."""
    fields = []
    for variable, name in matches.items():
        if stored := layout.find(name):
            fits = stored.words <= 4 if isinstance(variable.type, Scalar | Vector) else None
            if not (stored.words == scalar_count(variable.type) if fits is None else fits):
                raise DataError(
                    f"The shader's input '{variable.name}' is a {variable.type}, "
                    f"but the attribute '{name}' has {stored.words} numbers a row."
                )
            fields.append(Field(variable.name, stored.type, stored.offset))
    return VertexLayout(tuple(fields), layout.stride)


def _kept(data: object, key: Hashable, make: Callable[[], Any]) -> Any:
    """Data never changes, so its tables last as long as it does."""
    return _tables.setdefault(data, Recent(_TABLES_PER_DATA)).get(key, make)
