"""Loading the corners of an input primitive from the input tables."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from gsnb.compiler.back.writer import Writer
from gsnb.compiler.ir.fold import zero
from gsnb.compiler.ir.nodes import Constant, Variable
from gsnb.compiler.passes.fuse import KernelInput
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.tables import INPUT_TABLES, TEXEL, InputFormat, table_type
from gsnb.schedule.types import scalar_count, scalar_kinds
from gsnb.schedule.vertex_layout import Field, VertexLayout

_SYSTEM_VALUES = {
    "gl_InstanceID": "gsnb_instance",
    "gl_PrimitiveIDIn": "gsnb_job.first_primitive + gsnb_primitive",
    "gl_PrimitiveID": "gsnb_job.first_primitive + gsnb_primitive",
    "gl_InvocationID": "gsnb_invocation_id",
}


@dataclass(frozen=True, slots=True)
class ItemFormat:
    """How a kernel finds an item's data."""

    tables: InputFormat
    instanced: bool = False
    takes_vertices: bool = False  # whether each vertex is an item, whatever the indices say
    invocations: int = 1  # over 1 where each invocation is an item of its own

    def declarations(self) -> str:
        tables = enumerate(zip(INPUT_TABLES, self.tables.widths, strict=True))
        lines = (f"@group(1) @binding({n}) var gsnb_{name}: {table_type(width)};\n" for n, (name, width) in tables)
        return "".join(lines) + "\n" + TEXEL


def load_texel(table: str, width: int, index: str) -> str:
    """The texel's `width` words, as the first components of a vector."""
    texel = f"textureLoad({table}, gsnb_texel({index}))"
    return f"gsnb_from_halves({texel})" if width == 2 else texel


class TableRow:
    """One row of a table. Each of its texels is fetched once, when it is first needed."""

    def __init__(self, table: str, name: str, index: str, layout: VertexLayout, lines: list[str]) -> None:
        self._table, self._name, self._index, self._layout, self._lines = table, name, index, layout, lines
        self._fetched: set[int] = set()

    def word(self, offset: int) -> str:
        texel, component = divmod(offset, self._layout.width)
        if texel not in self._fetched:
            self._fetched.add(texel)
            texels = self._layout.stride // self._layout.width
            place = self._index if texels == 1 else f"{self._index} * {texels}u + {texel}u"
            self._lines.append(f"let {self._name}_{texel} = {load_texel(self._table, self._layout.width, place)};")
        return f"{self._name}_{texel}.{'xyzw'[component]}"

    def assignment(self, writer: Writer, field: Field, variable: Variable) -> str:
        """Converts the field to the variable's type."""
        kinds = list(scalar_kinds(field.type))[: scalar_count(variable.type)]
        scalars = [(writer.from_word(self.word(word), kind), kind) for word, kind in enumerate(kinds, field.offset)]
        return f"{writer.name(variable)} = {writer.from_scalars(variable.type, scalars)};"


def load_inputs(
    writer: Writer, sources: Mapping[Variable, KernelInput], read: Container[Variable], corners: int, items: ItemFormat
) -> list[str]:
    """Lines that fill the inputs that are `read`, for the item `gsnb_item`."""
    lines, format_ = list(_place_of_item(items)), items.tables
    listed = None if items.takes_vertices else format_.indices
    indices = listed and TableRow("gsnb_index_table", "gsnb_corners", "gsnb_primitive", listed, lines)
    instance = TableRow("gsnb_instance_table", "gsnb_per_instance", "gsnb_instance", format_.instances, lines)
    rows: dict[int, TableRow] = {}

    def row_of(corner: int) -> TableRow:
        if corner not in rows:
            index = indices.word(corner) if indices else f"gsnb_primitive * {corners}u + {corner}u"
            lines.append(f"let gsnb_vertex{corner} = {index};")
            rows[corner] = TableRow(
                "gsnb_vertex_table", f"gsnb_vertex{corner}", f"gsnb_vertex{corner}", format_.vertices, lines
            )
        return rows[corner]

    for variable, source in sources.items():
        # A control point that the patch lacks stays zero.
        if variable not in read or source.corner >= corners:
            continue
        attribute = source.variable
        if system := varying_of(attribute).system:
            if system == "gl_VertexID":
                row_of(source.corner)
            number = f"gsnb_vertex{source.corner}" if system == "gl_VertexID" else _SYSTEM_VALUES.get(system, "0")
            lines.append(f"{writer.name(variable)} = {writer.type(variable.type)}({number});")
        elif field := format_.vertices.find(attribute.name):
            lines.append(row_of(source.corner).assignment(writer, field, variable))
        elif field := format_.instances.find(attribute.name):
            lines.append(instance.assignment(writer, field, variable))
        else:
            default = zero(variable.type) if attribute.initializer is None else attribute.initializer
            lines.append(f"{writer.name(variable)} = {writer.expression(Constant(variable.type, default))};")
    return lines


def _place_of_item(format_: ItemFormat) -> Iterator[str]:
    item = "gsnb_item"
    if format_.invocations > 1:
        yield f"let gsnb_invocation_id = gsnb_item % {format_.invocations}u;"
        item = f"(gsnb_item / {format_.invocations}u)"
    if format_.instanced:
        yield f"let gsnb_instance = gsnb_job.first_instance + {item} / gsnb_job.primitives;"
        yield f"let gsnb_primitive = {item} % gsnb_job.primitives;"
    else:
        yield "let gsnb_instance = 0u;"
        yield f"let gsnb_primitive = {item};"
