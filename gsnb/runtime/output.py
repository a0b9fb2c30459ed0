"""`Output`: what one run of a program emitted."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np
import wgpu
from numpy.typing import ArrayLike, NDArray

from gsnb.errors import DataError, UnknownNameError, suggestion
from gsnb.geometry import convert, files
from gsnb.geometry.arrays import columns, frozen, pieces
from gsnb.geometry.checks import point, whole_number
from gsnb.geometry.colors import Tint
from gsnb.geometry.images import ModelImages
from gsnb.geometry.plain_mesh import FILLS, PlainMesh, plain_rows
from gsnb.geometry.precision import NO_ORIGIN
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.runtime import compute, staging
from gsnb.runtime.memory import spell_bytes
from gsnb.runtime.parts import Part, counting_indices, part_bounds
from gsnb.runtime.words import decode_field
from gsnb.schedule.interface import root_name
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.types import Scalar, Vector
from gsnb.schedule.vertex_layout import Field, VertexLayout
from gsnb.summary import count_of, summary_html

_PIECE_WORDS = 2**18  # the most that one read-back takes, so that it fits the staging buffer that is kept
_SAME_W = 1e-4
_FORMAT_KINDS = {"float": "float32", "int": "sint32", "uint": "uint32", "bool": "uint32"}


class OutputSource:
    """Something whose output changes, such as an `Effect`. A program that gets one as data takes its present output."""

    @property
    def output(self) -> Output:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class Output:
    """Primitives in GPU buffers. They never change, and arrays are read back on first use.

    `out[name][out.indices]` is what OpenGL's transform feedback would capture. The stored positions are relative to
    `origin`, which is zero unless `moved` gave it one.
    """

    topology: str
    layout: VertexLayout
    parts: tuple[Part, ...]
    input_count: int  # the primitives that went in, over all instances
    instances: int
    dropped: int  # emits past max_vertices
    stranded: int  # emits in strips too short to make a primitive
    _items: Callable[[], NDArray[np.int64]]
    _streams: Mapping[int, Output] = field(default_factory=dict)
    origin: NDArray[np.float64] = field(default_factory=lambda: NO_ORIGIN)
    projection: str | None = None  # the uniform that put the positions in clip space, if one did
    has_fragment_shader: bool = False
    tint: Tint | None = None
    images: ModelImages | None = None  # the data's, if the program handed its texture coordinates on
    _centered: Output | None = None  # the same buffers with a zero origin, where this one has another
    _arrays: dict[str, NDArray[Any]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return sum(part.primitive_count for part in self.parts)

    def __repr__(self) -> str:
        outputs = ", ".join(self.keys()) or "no outputs"
        return f"<Output: {len(self):,} {self.topology} on {self.vertex_count:,} vertices; {outputs}>"

    def _repr_html_(self) -> str:
        notes = (
            f"From {count_of(self.input_count, 'input primitives')}; {spell_bytes(self.nbytes)} on the GPU.",
            f"{count_of(self.dropped, 'emits')} past max_vertices." if self.dropped else "",
            f"{count_of(self.stranded, 'emits')} in strips that were too short." if self.stranded else "",
        )
        sections = {
            "outputs": [(stored.name, str(stored.type), "") for stored in self.layout.fields],
            "streams": [(f"stream({n})", "", count_of(len(s), s.topology)) for n, s in self._streams.items()],
        }
        headline = f"{count_of(len(self), self.topology)} on {count_of(self.vertex_count, 'vertices')}"
        return summary_html("Output", headline, notes, sections)

    @property
    def vertex_count(self) -> int:
        return sum(part.vertex_count for part in self.parts)

    @property
    def corners(self) -> int:
        return INPUT_VERTICES[self.topology]

    @property
    def nbytes(self) -> int:
        """The size of its vertices and indices, without the spare room in their buffers."""
        return 4 * (self.vertex_count * self.layout.stride + len(self) * self.corners)

    def wait(self) -> Output:
        """Returns this output, once all of it is complete in its buffers."""
        staging.wait()
        return self

    def stream(self, number: int) -> Output:
        """What was emitted to one vertex stream. This output is stream 0."""
        if whole_number(number, "A stream's number") and number not in self._streams:
            raise DataError(f"The program has no stream {number!r}; it emits to {[0, *self._streams]}.")
        return self._streams[number] if number else self

    def with_streams(self, streams: Mapping[int, Output]) -> Output:
        return replace(self, _streams=streams)

    def centered(self) -> Output:
        """The same buffers with a zero origin, so that the positions are as the shader emitted them."""
        return self if self._centered is None else self._centered

    def moved(self, offset: ArrayLike) -> Output:
        """The same buffers with `offset` added to the origin: `program.run(data.centered()).moved(data.origin)`."""
        origin, centered = frozen(self.origin + point(offset, "offset")), self.centered()
        if not origin.any():
            return centered
        streams = {number: stream.moved(origin) for number, stream in centered._streams.items()}
        return replace(centered, origin=origin, _centered=centered, _streams=streams)

    # On the GPU

    @property
    def buffers(self) -> dict[str, wgpu.GPUBuffer]:
        """`vertices` and `indices`, then `vertices.1` and `indices.1` and so on if there are more parts."""
        buffers: dict[str, wgpu.GPUBuffer] = {}
        for number, part in enumerate(self.parts):
            suffix = f".{number}" if number else ""
            buffers |= {f"vertices{suffix}": part.vertices, f"indices{suffix}": part.indices}
            for lease in part.leases:
                lease.keep()
        return buffers

    def vertex_buffer_layout(self, *names: str) -> dict[str, Any]:
        """What a wgpu render pipeline needs in order to read these outputs at locations 0, 1 and so on."""
        attributes = []
        for location, name in enumerate(names):
            found = self._field(name)
            if not isinstance(found.type, Scalar | Vector):
                raise DataError(f"'{name}' is a {found.type}, but a vertex attribute is a scalar or a vector.")
            format_ = _FORMAT_KINDS[found.type.kind] + (f"x{found.words}" if found.words > 1 else "")
            attributes.append({"format": format_, "offset": 4 * found.offset, "shader_location": location})
        return {"array_stride": 4 * self.layout.stride, "step_mode": "vertex", "attributes": attributes}

    @cached_property
    def bounds(self) -> NDArray[Any] | None:
        """The lowest and highest corner of the box around the finite positions, or None if there are none."""
        if self._centered is not None:
            return None if self._centered.bounds is None else frozen(self._centered.bounds + self.origin)
        positions = self.position_field
        if positions is None or not self.parts:
            return None
        boxes = np.concatenate([part_bounds(part, self.layout, positions) for part in self.parts])
        box = np.stack([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
        return frozen(box) if (box[0] <= box[1]).all() else None

    def points(self) -> Output:
        """Every vertex as a point, still on the GPU."""
        parts, first = [], 0
        for part in self.parts:
            indices = counting_indices(part.vertex_count)
            parts.append(replace(part, indices=indices, primitive_count=part.vertex_count, first_primitive=first))
            first += part.vertex_count
        points = Output("points", self.layout, tuple(parts), first, 1, 0, 0, lambda: np.arange(first))
        return replace(points, projection=self.projection).moved(self.origin)

    # Read back

    def keys(self) -> list[str]:
        return [stored.name for stored in self.layout.fields]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: str) -> NDArray[Any]:
        """An output, one row a vertex. A part of one can be named as in OpenGL: `"light.color"`, `"weights[2]"`."""
        if not isinstance(name, str):
            raise UnknownNameError(
                f"An Output is indexed by the name of an output, one of {self.keys()}; got {name!r}."
            )
        if name not in self._arrays:
            self._arrays[name] = frozen(np.ascontiguousarray(self._lookup(name)))
        return self._arrays[name]

    def _lookup(self, name: str) -> NDArray[Any]:
        part = re.fullmatch(r"(.+)(?:\.(\w+)|\[(\d+)\])", name)
        named = self.layout.named
        if part and not named(name) and (named(root_name(name)) or named(part[1])):
            whole = self._lookup(part[1])
            if part[2] in (whole.dtype.names or ()):
                return whole[part[2]]
            if part[3] and whole.ndim > 1 and int(part[3]) < whole.shape[1]:
                return whole[:, int(part[3])]
        return decode_field(self._words, self._field(name))

    def _field(self, name: str) -> Field:
        if found := self.layout.named(name):
            return found
        raise UnknownNameError(f"There is no output '{name}'; there are {self.keys()}.{suggestion(name, self.keys())}")

    @property
    def position_field(self) -> Field | None:
        """The output that holds one position for each vertex, if there is one."""
        found = self.layout.by_role.get("positions")
        return found if found in self.layout.fields else None

    @cached_property
    def positions(self) -> NDArray[Any]:
        """`(n, 3)`: x, y and z as emitted, not divided by w. Where there is an origin it is added, in float64."""
        if self._centered is not None:
            return frozen(self._centered.positions + self.origin)
        if not self.parts:  # a shader whose emits are all switched off has no outputs either
            return frozen(np.zeros((0, 3), np.float32))
        return frozen(columns(self[self._placing_field.name], (0, 0, 0)))

    @property
    def _placing_field(self) -> Field:
        if self.position_field is None:
            raise DataError(f"The program wrote no position; its outputs are {self.keys()}.")
        return self.position_field

    @cached_property
    def _words(self) -> NDArray[np.uint32]:
        if self._centered is not None:
            return self._centered._words
        words = np.empty((self.vertex_count, self.layout.stride), np.uint32)
        for place, rows in self._vertex_pieces():
            words[place] = rows
        return words

    def _vertex_pieces(self) -> Iterator[tuple[slice, NDArray[np.uint32]]]:
        first = 0
        for part in self.parts:
            for place, rows in _read_pieces(part.vertices, part.vertex_count, self.layout.stride):
                yield slice(first + place.start, first + place.stop), rows
            first += part.vertex_count

    @cached_property
    def indices(self) -> NDArray[np.uint32]:
        """The vertices of each primitive, a row each."""
        return frozen(self._read_indices())

    def _read_indices(self) -> NDArray[np.uint32]:
        indices, first_vertex, first = np.empty((len(self), self.corners), np.uint32), 0, 0
        for part in self.parts:
            for place, rows in _read_pieces(part.indices, part.primitive_count, self.corners):
                np.add(rows, np.uint32(first_vertex), out=indices[first:][place])
            first_vertex, first = first_vertex + part.vertex_count, first + part.primitive_count
        return indices

    @cached_property
    def source(self) -> NDArray[np.uint32]:
        """For each primitive, the input primitive that it came from. Each instance counts from 0 again."""
        return frozen((self._items() % self._per_instance).astype(np.uint32))

    @cached_property
    def source_instance(self) -> NDArray[np.uint32]:
        """For each primitive, the instance that it came from."""
        return frozen((self._items() // self._per_instance).astype(np.uint32))

    @property
    def _per_instance(self) -> int:
        return max(self.input_count // max(self.instances, 1), 1)

    # Handing on

    def to_primitives(self) -> Primitives:
        """A copy on the CPU, with every output that can be an attribute, and without the material's colour."""
        return self._primitives

    @cached_property
    def _primitives(self) -> Primitives:
        if self._centered is not None:
            return self._centered._primitives.moved(self.origin)
        attributes = {name: array for name in self if (array := self[name]).dtype.names is None and array.ndim <= 3}
        if (positions := self.position_field) and match_attribute(["positions"], attributes) != positions.name:
            attributes["positions"] = self.positions
        return Primitives(attributes, self.indices, self.topology, count=self.vertex_count).with_images(self.images)

    def edges(self) -> Primitives:
        """Every edge once, as lines. They are found on the CPU."""
        return self._primitives.edges()

    def to_trimesh(self, *, weld: bool = True) -> Any:
        return convert.to_trimesh(self, weld=weld)

    def to_pygfx(self) -> Any:
        """A `pygfx.Geometry` that holds a copy, without the material's colour."""
        return convert.to_pygfx(self)

    def save(self, path: str | os.PathLike[str], *, weld: bool | None = None) -> None:
        """Writes an OBJ, STL, PLY or glTF file.

        Vertices at one place are shared where all that the format stores of them agrees. `weld=True` shares them
        regardless, and `weld=False` never.
        """
        files.save(self, path, weld=weld)

    def _plain_mesh(self, roles: Collection[str]) -> PlainMesh:
        """The positions and the outputs with these roles. Nothing else is read back, and nothing is kept."""
        if self.projection:
            raise DataError(
                f"This output is in clip space: '{self.projection}' has projected its positions onto one camera's "
                "screen, so they are not the model's shape. Use a program that emits object space, such as this one "
                f"with bind={{'{self.projection}': None}} and identity matrices. viewer.save() saves the picture."
            )
        shading = {role: self.layout.by_role[role] for role in roles if role in self.layout.by_role}
        fields = {"positions": self._placing_field, **shading}
        arrays = {role: np.empty((self.vertex_count, len(FILLS[role])), np.float32) for role in fields}
        for place, rows in self._vertex_pieces():
            self._refuse_perspective(decode_field(rows, fields["positions"]))
            for role, stored in fields.items():
                arrays[role][place] = plain_rows(role, decode_field(rows, stored))
        mesh = PlainMesh(self._read_indices(), arrays, self.origin, images=self.images)
        mesh.make_flat([role for role, stored in shading.items() if stored.is_flat])
        return mesh

    def _refuse_perspective(self, positions: NDArray[Any]) -> None:
        """A shader may also project with numbers of its own, which only a w that differs between vertices shows."""
        w = positions[:, 3:] if self.has_fragment_shader else positions[:0]
        if len(w := w[np.isfinite(w) & (w != 0)]) and np.ptp(w) > _SAME_W * np.abs(w).max():
            raise DataError(
                "This output is in clip space: it is made for a fragment shader, and its w varies as under a "
                "perspective, so the positions are not the model's shape. viewer.save() saves the picture."
            )


def is_list_of_data(data: object) -> TypeGuard[Sequence[object]]:
    """Whether it is several things to be joined, and not a list of numbers that was mistaken for data."""
    return isinstance(data, list | tuple) and any(isinstance(item, Primitives | Output | OutputSource) for item in data)


def _read_pieces(buffer: wgpu.GPUBuffer, count: int, words: int) -> Iterator[tuple[slice, NDArray[np.uint32]]]:
    """`count` rows of `words` words, a run at a time, each with its place."""
    for place in pieces(count, max(_PIECE_WORDS // words, 1)):
        read = compute.Read(buffer, 4 * words * (place.stop - place.start), 4 * words * place.start)
        yield place, compute.submit((), [read]).reshape(-1, words)
