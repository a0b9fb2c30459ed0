"""The mesh, the camera and the textures that an exported program's example page gives it."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pygfx
from numpy.typing import NDArray

from gsnb.geometry import shapes
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.geometry.samples import sample_patches
from gsnb.graph.node import PassNode
from gsnb.graph.role_values import Viewpoint, values_at
from gsnb.program import Program
from gsnb.runtime.expansion.inputs import match_inputs
from gsnb.runtime.rounding import refuse_origin
from gsnb.runtime.storage import buffer_words
from gsnb.runtime.texels import axes_of
from gsnb.runtime.textures import Texture, Uploaded, as_texture
from gsnb.runtime.uniforms import UniformPacker
from gsnb.runtime.words import to_words
from gsnb.schedule.interface import TextureBinding
from gsnb.schedule.samplers import view_dimension
from gsnb.schedule.types import first_kind, scalar_count

_SIZE = 640, 480  # of the canvas in example.html
_UNSET_BUFFER_WORDS = 4096


class Example:
    """What was not given is made up: a plain shape, attributes of ones, white textures and buffers of zeros."""

    def __init__(self, program: Program, data: object, uniforms: Mapping[str, Any] | None) -> None:
        self._program, self._node = program, PassNode(program, uniforms)
        self._packed = UniformPacker(program.interface).pack(uniforms)
        given, self.primitive = program.expansion.resolve(_shape_for(program) if data is None else data)
        self.data = given if isinstance(given, Primitives) else given.to_primitives()
        refuse_origin(self.data)
        self.corners = self.data.assemble(self.primitive)
        self.matches = match_inputs(program.interface, self.data)

    def uploaded(self, sampler: TextureBinding) -> Uploaded:
        return self._textures[sampler.key].upload(sampler.type, sampler.key, sampler.sampling)

    def described(self) -> dict[str, Any]:
        arrays, interface = {**self.data.attributes, **self.data.per_instance}, self._program.interface
        attributes = {}
        for wanted, name in self.matches.items():
            # A matrix is given as [row, column] and stored column by column.
            columns = arrays[name].swapaxes(1, -1) if arrays[name].ndim == 3 else arrays[name]
            words = to_words(columns, first_kind(wanted.type), name)
            attributes[wanted.name] = {"data": _text(words), "components": int(np.prod(columns.shape[1:]))}
        viewpoint = _viewpoint(self.data)
        roles = values_at(self._node, viewpoint, 0, 0)
        numbers = {name: np.transpose(value).ravel().tolist() for name, value in roles.items()}
        buffers = {name: self._words(name) for name, u in interface.uniforms.items() if u.buffer and u.buffer.binding}
        return {
            "attributes": attributes,
            "vertexCount": self.data.vertex_count,
            "instanceCount": min(map(len, self.data.per_instance.values()), default=1),
            "indices": _text(self.corners),
            "uniforms": numbers | {f"{name}.empty": [True] for name, words in buffers.items() if not words.size},
            "transform": (viewpoint.projection_in(interface.conventions) @ viewpoint.view).T.ravel().tolist(),
            "textures": {sampler.key: self._texture(sampler) for sampler in interface.textures},
            "buffers": {name: _text(words) for name, words in buffers.items()},
        }

    @cached_property
    def _textures(self) -> dict[str, Texture]:
        def white(sampler: TextureBinding) -> NDArray[Any]:
            shape = [6 if axis == "6" else 1 for axis in axes_of(sampler.type)]
            return np.full((*shape, 4), 255 if sampler.type.kind == "float" else 1, np.uint8)

        given, samplers = self._packed.textures, self._program.interface.textures
        return {
            each.key: as_texture(given[each.key] if each.key in given else white(each), each.key) for each in samplers
        }

    def _texture(self, sampler: TextureBinding) -> dict[str, Any]:
        (texels, *_), descriptor = self._textures[sampler.key].levels(sampler.type, sampler.key)
        binding = {"view": view_dimension(sampler.type), "sampler": self.uploaded(sampler).sampler_state}
        return {"descriptor": descriptor, "data": _text(texels), **binding}

    def _words(self, name: str) -> NDArray[Any]:
        if name not in self._packed.buffers:
            return np.zeros(_UNSET_BUFFER_WORDS, np.uint32)
        return buffer_words(self._program.uniforms[name], self._packed.buffers[name])


def as_input_of(program: Program, mesh: Primitives) -> Primitives:
    """The mesh's vertices or edges, for a geometry stage that takes those and not the mesh's own primitives."""
    wanted = program.layout.input if program.layout and not program.tessellation else mesh.primitive
    if wanted == "points" and mesh.primitive != "points":
        return mesh.points()
    return mesh.edges() if wanted.startswith("lines") and mesh.primitive == "triangles" else mesh


def _shape_for(program: Program) -> Primitives:
    shape = as_input_of(program, shapes.sphere(1, 16, 8))
    if layout := program.tessellation:
        shape = sample_patches(layout.usual_patch_size, layout.domain)
    missing = {
        wanted.names[0]: np.ones((shape.vertex_count, scalar_count(wanted.type)), np.float32)
        for wanted in program.interface.attributes
        if not (wanted.is_optional or wanted.places_vertices or match_attribute(wanted.names, shape.attributes))
    }
    return shape.with_attributes(missing)


def _viewpoint(data: Primitives) -> Viewpoint:
    has_bounds = data.find("positions") is not None and data.bounds is not None
    box = np.array(data.bounds if has_bounds else [[-1] * 3, [1] * 3], np.float64)
    camera = pygfx.PerspectiveCamera(35, depth_range=None)
    camera.set_view_size(*_SIZE)
    camera.show_object((*box.mean(axis=0), float(np.linalg.norm(box[1] - box[0])) / 2), view_dir=(-0.45, -0.35, -1))
    return Viewpoint(camera.view_matrix, camera.projection_matrix, _SIZE, 1)


def _text(array: NDArray[Any]) -> str:
    return base64.b64encode(array.tobytes()).decode()
