"""What a Python stage emits or returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import usual_interpolation, width, with_kind
from gsnb.compiler.front.python.capture import is_record
from gsnb.compiler.front.python.part import PythonPart, Restart
from gsnb.compiler.front.python.values import (
    NO_RESULT,
    Holder,
    Instance,
    MaybeNone,
    Numeric,
    Value,
    class_of,
    described,
    is_list,
    is_long,
    is_plain_tuple,
)
from gsnb.compiler.ir import fold, nodes
from gsnb.compiler.ir.nodes import Expression, Load, Storage, Variable
from gsnb.compiler.passes.varyings import resized
from gsnb.errors import ShaderError, Span
from gsnb.geometry.roles import attribute_role
from gsnb.schedule.stages import MAX_PATCH_SIZE
from gsnb.schedule.types import FLOAT, INT, VEC3, VEC4, Array, Type, Vector
from gsnb.schedule.vertex_layout import Varying

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_SYSTEM_OUTPUTS: dict[str, Type] = {"gl_Position": VEC4, "gl_PointSize": FLOAT, "gl_PrimitiveID": INT, "gl_Layer": INT}
_PLACE_ONE_VERTEX = ("vertex", "tess_evaluation")
_THEN = "put a geometry shader after it."


class Outputs(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self._stage = parts.stage.stage
        self._outputs: dict[str, Variable] = {}
        self._first_emit: tuple[Span, set[str]] | None = None
        self._progress = Holder({"emits": 0})

    @property
    def emits(self) -> int | Expression:
        """How many there have been on the way here, in a stage other than the geometry stage."""
        count: int | Expression = self.parts.paths.read(self._progress, "emits")
        return count

    def emit(self, position: Value = None, /, **outputs: Value) -> None:
        if self._stage == "fragment":
            raise ShaderError("a fragment shader emits nothing: it returns its colour.")
        place = self.parts.arithmetic.lift(position)
        if not isinstance(place.type, Vector):
            advice = "" if width(place.type) else " Emit one vertex at a time, in a for loop."
            raise ShaderError(f"a position is a vec3 or a vec4, but this is {described(place)}.{advice}")
        first_span, names = self._first_emit = self._first_emit or (self.parts.span, set(outputs))
        for name in sorted(names.symmetric_difference(outputs)):
            here, there = ("has", "lacks") if name in outputs else ("lacks", "has")
            raise ShaderError(
                f"every vertex needs the same outputs, but this one {here} '{name}', which that of line "
                f"{first_span.line} {there}."
            )
        point = None if self._stage == "geometry" else self._count_emit()
        self.store("gl_Position", resized(self.parts.arithmetic.kept(with_kind(place, "float")), VEC4), point=point)
        for name, value in outputs.items():
            if isinstance(value, str) and name == "color":
                raise ShaderError("in a shader, a colour is its red, green and blue, as in (1, 0.5, 0).")
            self.store(name, value, point=point)
        if self._stage == "geometry":
            self.code.add(nodes.Emit(0, self.parts.span))

    def _count_emit(self) -> int | None:
        """Gives the control point that this emit makes, if it makes one."""
        if self._stage in _PLACE_ONE_VERTEX and self.emits != 0:
            raise ShaderError(f"a {self._stage} shader places one vertex each time it runs. To make more, {_THEN}")
        if not isinstance(point := self.emits, int) or point == MAX_PATCH_SIZE:
            raise ShaderError(f"a control shader emits a constant number of control points, up to {MAX_PATCH_SIZE}.")
        self.parts.paths.write(self._progress, "emits", point + 1)
        return point if self._stage == "tess_control" else None

    def end_strip(self) -> None:
        if self._stage != "geometry":
            raise ShaderError("end_strip() works only in a geometry shader.")
        self.code.add(nodes.EndStrip(0, self.parts.span))

    def discard(self) -> None:
        if self._stage != "fragment":
            raise ShaderError("discard() works only in a fragment shader. To drop a primitive, emit nothing.")
        self.code.add(nodes.Discard(self.parts.span))

    def store(self, name: str, given: Value, *, point: int | None = None, per_patch: bool = False) -> None:
        """An output has the type that holds all of its values. A control stage's is for one `point`, or `per_patch`."""
        key = f"patch.{name}" if per_patch else name
        table, types = self._table(given) if per_patch else None, self.parts.hindsight.outputs
        value = table or self.parts.arithmetic.lift(given)
        if not (table or isinstance(value.type, Numeric)):
            raise ShaderError(f"an output is a number, a vector or a matrix, but '{name}' is {described(value)}.")
        # Drawing takes floats, and `color=(1, 0, 0)` or `size=3` is not meant as ints.
        is_drawn = attribute_role(name) or name in ("size", "sizes") or isinstance(given, tuple) or is_list(given)
        value = with_kind(value, "float") if is_drawn and width(value.type) else value
        earlier = types.get(key) or _SYSTEM_OUTPUTS.get(name, value.type)
        common = self.conversions.common(earlier, value.type)
        if common is None or common != _SYSTEM_OUTPUTS.get(name, common):
            raise ShaderError(f"the output '{name}' is {self.printer.a(earlier)}, but this is {described(value)}.")
        types[key] = common
        system, location = name if name in _SYSTEM_OUTPUTS else None, 0 if self._stage == "fragment" else None
        varying = Varying(name, system, location, usual_interpolation(common), per_patch=per_patch)
        declared = common if point is None else Array(common, self.parts.hindsight.control_points or MAX_PATCH_SIZE)
        output = self.declared(key, declared, varying)
        target = output if point is None else access.element(output, point)
        self.code.assign(target, self.conversions.convert(value, common), self.parts.span)

    def _table(self, given: Value) -> Expression | None:
        """A list that is too long to be a vector or a matrix, as an array."""
        sequences, lift = self.parts.sequences, self.parts.arithmetic.lift
        if not (is_plain_tuple(given) or sequences.is_list(given) or is_long(given)):
            return None
        items = list(map(lift, sequences.items(given)))
        if len(items) in (2, 3, 4) or not (common := sequences.common_type(items)):
            return None
        converted = (self.conversions.convert(item, common) for item in items)
        return fold.apply("construct", Array(common, len(items)), *converted)

    def declared(self, name: str, declared: Type, varying: Varying) -> Load:
        if name not in self._outputs:
            variable = Variable(name, declared, Storage.OUTPUT, self.parts.span, varying=varying)
            self._outputs[name] = self.builder.add_global(variable, self.parts.span)
        if self._outputs[name].type != declared:
            raise Restart
        return Load(self._outputs[name])

    def finish(self, result: Value) -> None:
        """Takes what the stage's function returns."""
        if self._stage == "geometry":
            if not (result is None or result is NO_RESULT):
                raise ShaderError("a geometry shader returns nothing. It calls emit(...) for each vertex.")
            if not self._outputs:
                self.store("gl_Position", (0, 0, 0, 1))
        elif self._stage == "tess_control":
            self.parts.patches.finish_control()
        elif self._stage in _PLACE_ONE_VERTEX and (isinstance(result, MaybeNone) or isinstance(self.emits, Expression)):
            raise ShaderError(f"a {self._stage} shader must place its vertex on every path. To drop some, {_THEN}")
        elif result is not None and result is not NO_RESULT:
            result = self.parts.expressions.usable(result)
            (self._return_color if self._stage == "fragment" else self._return_vertex)(result)
        elif not self._outputs:
            wanted = "its colour" if self._stage == "fragment" else "a position, or call emit(position, ...)"
            raise ShaderError(f"a {self._stage} shader must return {wanted}.")
        # Last, as in GLSL. Its w then lies beside a vertex's padding, and a pair of constants is quick to store.
        self.builder.variables.sort(key=lambda variable: variable is self._outputs.get("gl_Position"))

    def _return_vertex(self, result: Value) -> None:
        """A position, alone or with a dict of outputs; or a dict or a record that has a `position`."""
        if is_record(class_of(result)):
            names = result.items if isinstance(result, Instance) else result._fields
            result = {name: self.parts.attributes.read(result, name) for name in names}
        if type(result) is tuple and len(result) == 2 and isinstance(result[1], dict):
            result = {"position": result[0], **result[1]}
        outputs = dict(result) if isinstance(result, dict) else {"position": result}
        if "position" not in outputs:
            raise ShaderError(f"what a {self._stage} shader returns needs a 'position'.")
        self.emit(outputs.pop("position"), **outputs)

    def _return_color(self, result: Value) -> None:
        color = self.parts.arithmetic.lift(result)
        if width(color.type) not in (1, 3, 4):
            raise ShaderError(f"a colour is a grey level, a vec3 or a vec4, but this returns {described(color)}.")
        color = self.parts.arithmetic.kept(with_kind(color, "float"))
        self.store("color", resized(self.conversions.convert(color, VEC3) if color.type == FLOAT else color, VEC4))
