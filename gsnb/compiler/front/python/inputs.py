"""What a Python stage reads from the data, or from the stage before it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import usual_interpolation, with_kind
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import Method, Primitive, Value, Vertex, is_scalar
from gsnb.compiler.ir.nodes import Expression, Load, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.stand_ins import LEVELS
from gsnb.compiler.passes.varyings import for_one_vertex, resized, varying_of
from gsnb.errors import ShaderError, suggestion
from gsnb.geometry.roles import match_attribute
from gsnb.schedule.stages import INPUT_VERTICES, Stage
from gsnb.schedule.types import BOOL, FLOAT, INT, VEC2, VEC3, VEC4, Array, Scalar, Type, Vector, vector, vector_size
from gsnb.schedule.vertex_layout import Varying

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_OF_A_PATCH: dict[str, tuple[str, Type]] = {"index": ("gl_PrimitiveID", INT), "instance": ("gl_InstanceID", INT)}
# The values that the pipeline makes, as attributes of a stage's first argument.
_SYSTEM_INPUTS: dict[Stage, dict[str, tuple[str, Type]]] = {
    "vertex": {"index": ("gl_VertexID", INT), "instance": ("gl_InstanceID", INT)},
    "tess_control": _OF_A_PATCH,
    "tess_evaluation": _OF_A_PATCH | {name: (name, array) for name, array in LEVELS.items()},
    "geometry": {
        "index": ("gl_PrimitiveIDIn", INT),
        "instance": ("gl_InstanceID", INT),
        "invocation": ("gl_InvocationID", INT),
    },
    "fragment": {
        "gl_FragCoord": ("gl_FragCoord", VEC4),
        "gl_FrontFacing": ("gl_FrontFacing", BOOL),
        "gl_PointCoord": ("gl_PointCoord", VEC2),
    },
}
# What is assumed until there is data. Anything else is taken for a float.
USUAL_ATTRIBUTES: dict[str, Type] = {"position": VEC3, "normal": VEC3, "texcoord": VEC2, "color": VEC3}


def patch_values(shader: Shader, storage: Storage) -> dict[str, Variable]:
    """Those that are for a whole patch, but for the levels, by the names that the shader's own code has for them."""
    values = (each for each in shader.stored_in(storage) if varying_of(each).per_patch and not varying_of(each).system)
    return {each.name.rpartition(".")[2]: each for each in values}


class Inputs(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self._producer, self._stage = parts.around.producer, parts.stage.stage
        self.input = parts.stage.layout.input if self._stage == "geometry" else None
        # The vertices that the stage gets at once, if it gets several.
        self._corners = INPUT_VERTICES[self.input] if self.input else parts.around.patch_size
        self._inputs: dict[str, Variable] = {}
        self._bools: set[str] = set()  # the attributes that are bools, which a buffer holds as numbers

    def arguments(self) -> list[Value]:
        """Those that the pipeline gives to the stage's function."""
        first = Primitive(map(Vertex, range(self._corners))) if self._corners else Vertex()
        if self._stage != "tess_evaluation":
            return [first]
        place = self._system_input("gl_TessCoord", VEC3)
        return [first, place if self.parts.around.domain == "triangles" else resized(place, VEC2)]

    def attribute(self, owner: Primitive | Vertex, name: str) -> Value:
        is_argument = isinstance(owner, Primitive) or owner.corner is None
        if is_argument and name in _SYSTEM_INPUTS[self._stage]:
            return self._system_input(*_SYSTEM_INPUTS[self._stage][name])
        if isinstance(owner, Primitive):
            return self._of_primitive(owner, name)
        if isinstance(owner.corner, dict):
            return self.parts.patches.blended(owner.corner, name)
        value = self._value(owner.corner, name)
        if is_scalar(value):
            return self.parts.aliases.like_numpy(value) if value.type == BOOL else value
        key = None if isinstance(owner.corner, Expression) else (owner.corner, name)
        return self.parts.aliases.of_input(value, key)

    def _system_input(self, system: str, declared: Type) -> Load:
        varying = Varying(system, system, interpolation=usual_interpolation(declared), per_patch=system in LEVELS)
        made = self._input(system, declared, varying)
        self.parts.integers.naturals.add(made.variable)
        return made

    def _of_primitive(self, primitive: Primitive, name: str) -> Value:
        control, patches = self.parts.around.control, self.parts.patches
        shared = patch_values(control, Storage.OUTPUT) if control else {}
        if name in shared:
            return self._input(f"patch.{name}", shared[name].type, varying_of(shared[name]))
        if len(primitive) == 1:
            return self.attribute(primitive[0], name)
        if name == "at":
            return Method(patches.at, primitive)
        if name == "edges" and not self.input:
            return patches.edges(primitive)
        noun, own = ("primitive", ["at"]) if self.input else ("patch", ["at", "edges", *shared])
        known = ", ".join(f".{each}" for each in ("index", "instance", *own))
        raise ShaderError(
            f"a {noun} has only {known}. It is a sequence of {len(primitive)} vertices, so take one first, as in "
            f"{noun}[0].{name}.{suggestion(name, own)}"
        )

    def _value(self, corner: int | Expression | None, name: str) -> Value:
        is_position = self._corners is not None and name in ("position", "gl_Position")
        values = self.positions() if is_position else self._varying(name)
        value = values if corner is None else access.element(values, corner)
        if name in ("position", "normal") and isinstance(value.type, Scalar | Vector):
            return resized(with_kind(value, "float"), VEC3)
        if self._is_blended(values.variable):
            varying = replace(varying_of(values.variable), interpolation="smooth")
            smooth = self._input(f"{name} blended", with_kind(value, "float").type, varying)
            return self.parts.blends.blended(values, smooth)
        return with_kind(value, "bool") if name in self._bools else value

    def _is_blended(self, given: Variable) -> bool:
        """Whether this is an int from a Python stage, which a fragment takes for a float."""
        if self._stage != "fragment" or self._producer is None or self._producer.language != "python":
            return False
        is_int = isinstance(given.type, Scalar | Vector) and given.type.kind == "int"
        return is_int and not varying_of(given).system and given.varying not in self.parts.hindsight.whole

    def positions(self) -> Load:
        if self._producer is None:
            self._data_type("position")
        return self._input("gl_Position", Array(VEC4, self._corners), Varying("gl_Position", "gl_Position"))

    def _varying(self, name: str) -> Load:
        if self._producer is None:
            declared = self._data_type(name)
            if isinstance(declared, Scalar | Vector) and declared.kind == "bool":
                self._bools.add(name)
                declared = vector("uint", vector_size(declared))
            varying = Varying(name, interpolation=usual_interpolation(declared))
        else:
            output = self._feeding(self._producer, name)
            declared = for_one_vertex(output) if self._producer.stage == "tess_control" else output.type
            varying = varying_of(output)
        return self._input(name, Array(declared, self._corners) if self._corners else declared, varying)

    def _feeding(self, producer: Shader, name: str) -> Variable:
        outputs = [each for each in producer.stored_in(Storage.OUTPUT) if varying_of(each).stream == 0]
        outputs = [each for each in outputs if not varying_of(each).per_patch]
        # After the last of its stages, the position has become the place on the screen.
        outputs = [each for each in outputs if self._corners or varying_of(each).system != "gl_Position"]
        by_name = {key: each for each in outputs for key in (varying_of(each).key, each.name.rpartition(".")[2])}
        if (found := match_attribute([name], by_name)) is None:
            names = ["position" if varying_of(each).key == "gl_Position" else each.name for each in outputs]
            raise self._missing(name, f"the {producer.stage} shader's output", names)
        return by_name[found]

    def _data_type(self, name: str) -> Type:
        formats = self.parts.formats
        if formats.attributes is None:
            return formats.assumed.setdefault(name, USUAL_ATTRIBUTES.get(name, FLOAT))
        if name not in formats.attributes:
            raise self._missing(name, "the data", list(formats.names))
        return formats.attributes[name]

    def _missing(self, name: str, owner: str, names: list[str]) -> ShaderError:
        hint = suggestion(name, names)
        if name in _SYSTEM_INPUTS[self._stage] and self._corners:
            hint = f" The {'primitive' if self.input else 'patch'} itself has .{name}."
        return ShaderError(f"{owner} has no attribute '{name}'. It has {', '.join(names) or 'none'}.{hint}")

    def _input(self, name: str, declared: Type, varying: Varying) -> Load:
        if name not in self._inputs:
            variable = Variable(name, declared, Storage.INPUT, self.parts.span, varying=varying)
            self._inputs[name] = self.builder.add_global(variable, self.parts.span)
        return Load(self._inputs[name])
