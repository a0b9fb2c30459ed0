"""A shader function's parameters as uniforms, and numpy arrays as tables, buffers and textures."""

from __future__ import annotations

import dataclasses
import typing
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import joined, with_kind, zero
from gsnb.compiler.front.python.capture import is_record, namespace_of
from gsnb.compiler.front.python.formats import ValueFormat, annotated_type, format_of
from gsnb.compiler.front.python.part import PythonPart, Restart
from gsnb.compiler.front.python.values import (
    UNBOUND,
    Instance,
    Run,
    Value,
    class_of,
    constant_of,
    described,
    is_plain_tuple,
    is_texture,
    kind_of_array,
    type_of_shape,
)
from gsnb.compiler.ir.builtins.textures import AXES
from gsnb.compiler.ir.nodes import Expression, Load, Storage, Variable
from gsnb.compiler.role_names import guess_roles
from gsnb.errors import ShaderError
from gsnb.schedule.types import FLOAT, INT, MAT4, VEC2, VEC3, Array, Dimension, Sampler, Type, scalar_count

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_DIMENSIONS: dict[int, Dimension] = {1: "1D", 2: "2D", 3: "3D"}
_LARGEST_TABLE = 2048  # numbers that are written into the code; a larger array goes into a buffer


class Uniforms(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self.default_arrays: dict[str, Any] = {}  # for the buffers and textures, which have no initialisers
        self._formats: dict[Variable, ValueFormat | None] = {}  # of the parameters
        self._constants: dict[tuple[int, Sampler | None], tuple[Any, Expression]] = {}

    def parameters(self) -> dict[str, Value]:
        stage, found = self.parts.stage, {}
        for node in stage.uniform_parameters:
            self.parts.node = node
            default = stage.definition.defaults.get(node.arg, UNBOUND)
            found[node.arg] = self._parameter(node.arg, stage.annotations.get(node.arg), default)
        self.parts.node = stage.definition.node
        return found

    def _parameter(self, name: str, annotation: Any, default: Value) -> Value:
        annotation, *notes = typing.get_args(annotation) if typing.get_origin(annotation) is Annotated else [annotation]
        kind = annotation if is_record(annotation) else class_of(default)
        if is_record(kind):
            return self._record(name, kind, default)
        declared = annotated_type(annotation)
        format_ = self.parts.formats.parameters.get(name) or format_of(default)
        # A None stays one until it is given a value, unless it has a type and is a field or is filled by the figure.
        is_uniform = declared and (name not in self.parts.stage.optional_parameters or _has_role(name, declared))
        if default is None and not (is_uniform or format_):
            self.parts.formats.lacks_values = True
            return None
        if default is not UNBOUND and default is not None and not format_of(default):
            advice = " Number the choices instead." if isinstance(default, str) else ""
            raise ShaderError(f"a parameter takes numbers or an array, but '{name}' is {described(default)}.{advice}")
        is_int_tuple = not declared and is_plain_tuple(default) and all(type(each) is int for each in default)
        if format_ and name in self.parts.hindsight.whole:
            format_ = dataclasses.replace(format_, kind="int")
        declared = self.parts.hindsight.samplers.get(name) or declared or self._type_of(name, format_)
        variable = self._declare(name, declared, None if default is UNBOUND else default)
        # The control is read from this, as from the comment after a uniform in the other languages.
        controls = [note.control for note in notes if hasattr(note, "control")]
        variable.comment = " ".join([*controls[:1], *(note for note in notes if isinstance(note, str))])
        self._formats[variable] = format_
        if is_int_tuple:
            self.parts.integers.taken_for_floats[variable] = name
        return Load(variable)

    def _record(self, name: str, kind: Any, default: Value) -> Value:
        """Each field is a uniform of its own, such as `light.power`."""
        fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else kind._fields
        annotations, snapshot, items = self._annotations_of(kind), self.parts.stage.snapshot, {}
        snapshot.freeze(kind, name)
        for field in fields:
            if default is UNBOUND or default is None:
                first = snapshot.attributes.get((id(kind), field), UNBOUND)
            else:
                first = self.parts.attributes.read(default, field)
            items[field] = self._parameter(f"{name}.{field}", annotations.get(field), first)
        return tuple.__new__(kind, items.values()) if issubclass(kind, tuple) else Instance(items, kind)

    def _annotations_of(self, record: type) -> dict[str, Any]:
        """Those of its fields, inherited and postponed ones too. If one cannot be evaluated, all stay as written."""
        try:
            return typing.get_type_hints(record, localns=namespace_of(self.parts.stage.function), include_extras=True)
        except (NameError, AttributeError, SyntaxError, TypeError):
            return dict(getattr(record, "__annotations__", {}))

    def _type_of(self, name: str, format_: ValueFormat | None) -> Type:
        if format_ and format_.is_texture:
            axes = len(format_.shape) - (len(format_.shape) > 1 and format_.shape[-1] <= 4)
            return Sampler(_DIMENSIONS[min(axes, 3)], "float" if format_.full_scale > 1 else format_.kind)
        if format_:
            return format_.type
        for candidate in (VEC3,) if name == "eye" else (MAT4, FLOAT, VEC3, VEC2):  # a mat4 `eye` is the rare one
            if _has_role(name, candidate):
                return candidate
        if self.parts.formats.attributes is not None:
            is_coordinate = (self.builder.stage, name) == ("tess_evaluation", "v")
            hint = " The place in the domain is one parameter, so take it apart: u, v = uv." if is_coordinate else ""
            raise ShaderError(f"the parameter '{name}' needs a value. Pass one, or give it a default.{hint}")
        self.parts.formats.lacks_values = True
        return FLOAT

    def _declare(self, name: str, declared: Type, default: Value) -> Variable:
        variable = Variable(name, declared, Storage.UNIFORM, self.parts.span)
        if isinstance(declared, Array):
            variable.storage, variable.packing = Storage.BUFFER, "tight"
        if isinstance(declared, Array | Sampler) and default is not None:
            self.default_arrays[name] = np.array(default) if isinstance(default, tuple) else default
        elif default is not None:
            variable.initializer = self._initializer(name, declared, default)
        return self.builder.add_global(variable, self.parts.span)

    def _initializer(self, name: str, declared: Type, default: Value) -> Any:
        count, numbers = scalar_count(declared), np.asarray(default)
        if name in self.parts.formats.parameters and numbers.size != count:
            return None  # an array of another shape has been given in its place
        if numbers.size != count or (declared == INT and numbers != numbers.astype(int)):
            raise ShaderError(f"'{name}' is {self.printer.a(declared)}, but its default is {described(default)}.")
        return constant_of(numbers, declared).value

    # Arrays

    def table(self, array: np.ndarray[Any, Any]) -> Expression:
        """A constant array, in a form that a varying index can read."""
        if (kind := kind_of_array(array)) is None or not array.size:
            raise ShaderError(f"an array in a shader holds real numbers, but this is empty or has {array.dtype}.")
        declared = type_of_shape(kind, array.shape)
        if not isinstance(declared, Array):
            return constant_of(array, declared)
        if (id(array), None) not in self._constants:
            if array.size > _LARGEST_TABLE:
                table: Expression = Load(self._declare(self._name_for(array), Array(declared.element, None), array))
            else:
                table = self.builder.named_constant(
                    self._name_for(array), constant_of(array, declared), self.parts.span
                )
            self._constants[id(array), None] = array, table
        return self._constants[id(array), None][1]

    def _name_for(self, array: Any) -> str:
        name = self.parts.stage.snapshot.array_names.get(id(array), "array")
        # Stages share their uniforms by name, and two arrays may have had one name in different functions.
        return f"{name}_{self.builder.stage}_{len(self._constants)}"

    def sampler(self, array: Value, wanted: Sampler | None) -> Expression:
        """The array as a texture. `wanted` is what the coordinates suggest."""
        if isinstance(array, Load) and array.variable in self._formats:
            name, format_ = array.variable.name, self._formats[array.variable]
            if is_texture(array) and (name in self.parts.hindsight.samplers or not (wanted and format_)):
                return array
            if isinstance(array.type, Sampler) and array.type.dimension == "Cube":
                return array
            if format_ is None or format_.shape:
                self.parts.hindsight.samplers[name] = wanted or Sampler("2D")
                self.parts.formats.sampled.add(name)
                raise Restart
        if not (isinstance(array, np.ndarray) or getattr(format_of(array), "is_texture", False)):
            raise ShaderError(f"a texture is a numpy array or a gsnb.Texture, but this is {described(array)}.")
        if (key := (id(array), wanted or Sampler("2D"))) not in self._constants:
            self._constants[key] = array, Load(self._declare(self._name_for(array), key[1], array))
        return self._constants[key][1]

    def texels(self, texture: Expression, indices: Sequence[int | Expression] = ()) -> Run:
        """A texture, indexed as the array that it was made from."""
        assert isinstance(texture, Load) and isinstance(texture.type, Sampler)
        axes, lift = AXES[texture.type.dimension], self.parts.arithmetic.lift
        format_ = self._formats[texture.variable] or ValueFormat("float", (0,) * axes + (4,))

        def item(index: int | Expression) -> Value:
            place = (*indices, self.parts.arithmetic.kept(index, "index"))
            if len(place) < axes:
                return self.texels(texture, place)
            texel = self.parts.arithmetic.call("texelFetch", texture, joined(map(lift, reversed(place))), 0)
            texel = access.swizzle(texel, range(format_.shape[axes] if len(format_.shape) > axes else 1))
            if format_.full_scale > 1:
                texel = self.parts.arithmetic.call(
                    "round", self.parts.arithmetic.binary("*", texel, format_.full_scale)
                )
            return with_kind(texel, format_.kind)

        return Run(access.scalars(self.builder.row("textureSize", texture, zero(INT)))[-1 - len(indices)], item)


def _has_role(name: str, declared: Type) -> bool:
    return bool(guess_roles([Variable(name, declared, Storage.UNIFORM)], has_fragment=False))
