"""A Python shader takes its types from the data, so it has one compiled variant for each format that it meets."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from gsnb.compiler.front.python.formats import DataFormats, attribute_type, format_for
from gsnb.compiler.front.python.function import PythonStage
from gsnb.geometry.arrays import Array
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import match_attribute
from gsnb.lru import LruCache
from gsnb.runtime.output import Output, OutputSource
from gsnb.runtime.pygfx_resources import current_primitives
from gsnb.schedule.stages import INPUT_VERTICES, TESSELLATION_STAGES
from gsnb.schedule.types import Kind, Type

Variant = TypeVar("Variant")


class Variants(Generic[Variant]):
    """All the variants of one program share this. `make` compiles one."""

    def __init__(
        self, stages: Sequence[PythonStage], bind: Mapping[str, str | None], make: Callable[[DataFormats], Variant]
    ) -> None:
        self._stages, self._bind, self._make = stages, bind, make
        self._attributes, self._variants = LruCache(16), LruCache(16)
        self._is_settled = False
        self._first: tuple[DataFormats, Variant] | None = None

    def offer(self, formats: DataFormats, variant: Variant) -> None:
        """Takes what was compiled without data. It serves any data that has the types it assumed."""
        if not formats.lacks_values and all(stage.snapshot.is_complete for stage in self._stages):
            self._first = formats, variant

    def get(self, data: Primitives | Output, uniforms: object, known: DataFormats) -> Variant:
        """`known` has the formats of the parameters so far, which stay unless `uniforms` has a value that differs."""
        if not self._is_settled:
            # As in Python, a helper may be defined after the function that calls it, up to the first call.
            for stage in (each for each in self._stages if not each.snapshot.is_complete):
                stage.capture()
                self._attributes = LruCache(16)
        attributes, names = self._attributes.get(_format_key(data), lambda: self._attributes_of(data))
        given = uniforms if isinstance(uniforms, Mapping) else {}
        defaults = {name: each for stage in self._stages for name, each in stage.default_formats.items()}
        parameters = {**defaults, **known.parameters}
        for stage in self._stages:
            for name in stage.open_parameters.intersection(given):
                if found := format_for(stage.definition.defaults.get(name), given[name]):
                    own = parameters.get(name, found)
                    # An effect keeps a sampled array as a Texture, which needs no variant of its own.
                    parameters[name] = own.holding(
                        replace(found, is_texture=own.is_texture) if name in known.sampled else found
                    )
        if self._first and parameters == defaults and self._first[0].assumed.items() <= set(attributes):
            return self._first[1]
        size = patch_size_of(data) if any(stage.stage in TESSELLATION_STAGES for stage in self._stages) else None
        key, formats = (attributes, frozenset(parameters.items()), size), (dict(attributes), names, parameters, size)
        variant: Variant = self._variants.get(key, lambda: self._make(DataFormats(*formats)))
        self._is_settled = True
        return variant

    def without_nones(self, uniforms: Any) -> Any:
        """Leaves out each None that is given for a parameter whose default is None."""
        optional = {name for stage in self._stages for name in stage.optional_parameters}
        if not (optional and isinstance(uniforms, Mapping)):
            return uniforms
        return {name: value for name, value in uniforms.items() if value is not None or name not in optional}

    def _attributes_of(self, data: Primitives | Output) -> tuple[tuple[tuple[str, Type], ...], tuple[str, ...]]:
        """The type of each attribute that the shaders may name, and the names of all."""
        wanted = sorted({"position"}.union(*(stage.attribute_names() for stage in self._stages)))
        sources = {name: self._bind.get(name) or name for name in wanted}
        if isinstance(data, Output):
            fields = {name: data.layout.feeding((source,)) for name, source in sources.items()}
            return tuple((name, field.type) for name, field in fields.items() if field), tuple(data.keys())
        arrays = {**data.attributes, **data.per_instance}
        matches = {name: match_attribute((source,), arrays) for name, source in sources.items()}
        types = ((name, attribute_type(arrays[at], _kind(data, at, arrays[at]))) for name, at in matches.items() if at)
        return tuple(types), tuple(arrays)


def as_data(data: object) -> Primitives | Output:
    data = data.output if isinstance(data, OutputSource) else data
    return data if isinstance(data, Output) else current_primitives(data)


def patch_size_of(data: Primitives | Output) -> int:
    if isinstance(data, Output):
        return INPUT_VERTICES[data.topology]
    is_quads = data.topology in ("quads", "quad_strip")
    return data.patch_size or (4 if is_quads else INPUT_VERTICES[data.primitive.removesuffix("_adjacency")])


def _format_key(data: Primitives | Output) -> Hashable:
    if isinstance(data, Output):
        return data.layout
    arrays = (*data.attributes.items(), *data.per_instance.items())
    return tuple((name, _kind(data, name, array), array.shape[1:]) for name, array in arrays)


def _kind(data: Primitives, name: str, array: Array) -> Kind:
    """Integers are signed wherever they fit, as in Python."""
    if array.dtype.kind == "f":
        return "float"
    return "bool" if name in data.bools else "uint" if array.dtype.kind == "u" and name in data.past_int32 else "int"
