"""A stage's entry point: its parameters as input variables, and its result or its emits as output variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.layout_settings import LayoutSettings
from gsnb.compiler.front.builder.values import usual_interpolation, with_kind
from gsnb.compiler.front.source_options import NO_GEOMETRY_ADVICE, SourceOptions, entry_example
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.front.wgsl import abstract, attributes, tree
from gsnb.compiler.front.wgsl.advice import FORM
from gsnb.compiler.front.wgsl.attributes import BUILTIN_VALUES
from gsnb.compiler.front.wgsl.calls import EMITS
from gsnb.compiler.front.wgsl.expressions import value_at, vertex_of
from gsnb.compiler.ir.nodes import Apply, Call, Constant, Emit, EndStrip, Expression, Function, Load, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.stages import DIRECT3D, INPUT_VERTICES, TESSELLATION_STAGES, GeometryLayout
from gsnb.schedule.types import INT, UINT, VEC4, Array, Struct, Type
from gsnb.schedule.vertex_layout import Varying

if TYPE_CHECKING:
    from gsnb.compiler.front.wgsl.language import WgslLowering

_HOW_TO_DECLARE = dict.fromkeys(("input", "output"), "@geometry(triangles, triangle_strip)")
_OUTPUTS = ["points", "line_strip", "triangle_strip", "lines", "triangles"]
_PER_PRIMITIVE = ("gl_PrimitiveIDIn", "gl_InvocationID")
# gsnb shades one sample a pixel, so these inputs are constants.
_CONSTANT_INPUTS = {"gl_SampleID": Constant(UINT, 0), "gl_SampleMaskIn": Constant(UINT, 1)}


class WgslEntryPoint(Walker["WgslLowering"]):
    def __init__(self, parts: WgslLowering, options: SourceOptions) -> None:
        super().__init__(parts)
        self._options = options
        self._checks_unused = False
        self._primitive_inputs: dict[str | None, Variable] = {}
        self._streams: dict[int, tuple[Type, list[Variable]]] = {}

    def lower(self, unit: Sequence[syntax.Node]) -> Shader:
        self.parts.module.declare_module(unit)
        routine = self._entry_point()
        for slot in filter(None, (*routine.parameters, routine.result)):
            attributes.check(slot.attributes, "a parameter or a result")
        layout = self._layout(routine) if self.builder.stage == "geometry" else None
        given = [self._parameter_value(slot, layout) for slot in routine.parameters]
        self._check_locations(Storage.INPUT)
        entry = Function(routine.token.value, (), self.parts.module.result_of(routine), span=routine.token.span)
        self.parts.module.lower_helpers(self.parts.module.reached_from([routine]))
        self.parts.module.lower_routine(entry, routine, given)
        if routine.result and entry.result:
            entry = self._storing_result(entry, routine.result, entry.result)
        self._check_locations(Storage.OUTPUT)
        shader = self.parts.flow.finish("wgsl", self.parts.source.text, entry, layout, DIRECT3D)
        self._check_unused()
        return shader

    def _check_unused(self) -> None:
        """Checks the functions that no entry point calls. They belong to no stage, so may use any stage's features."""
        module = self.parts.module
        used = set(module.reached_from(filter(attributes.stage_of, module.routines.values())))
        self.builder.stage, self._checks_unused = "fragment", True
        module.lower_helpers(each for each in module.reached_from(module.routines.values()) if each not in used)

    def _entry_point(self) -> tree.Routine:
        stage, named = self.builder.stage, self._options.entry_of(self.builder.stage)
        if stage in TESSELLATION_STAGES:
            raise ShaderError("WGSL has no tessellation stages. Write this one in GLSL, HLSL or Python.", stage=stage)
        found = {name: routine for name, routine in self.parts.module.routines.items() if stage in routine.attributes}
        if named and named not in found:
            raise ShaderError(f"there is no @{stage} function '{named}'.{suggestion(named, found)}", stage=stage)
        if not found:
            others = any(map(attributes.stage_of, self.parts.module.routines.values()))
            advice = f" {NO_GEOMETRY_ADVICE}" if others else ""
            advice = advice + FORM if stage == "geometry" else ""
            raise ShaderError(f"no function is marked @{stage}.{advice}", stage=stage)
        first, *rest = found
        if rest and not named:
            example = entry_example(stage, first)
            raise found[rest[0]].token.error(f"there are several @{stage} functions. Choose one, as with `{example}`.")
        return found[named or first]

    def _layout(self, routine: tree.Routine) -> GeometryLayout:
        if routine.result:
            raise routine.result.token.error(f"a geometry shader returns nothing: it calls emit.{FORM}")
        for name in EMITS:
            if clash := self.parts.module.routines.get(name):
                raise clash.token.error(f"'{name}' is built in, so this function needs another name.")
        settings, given = LayoutSettings(self._options, _HOW_TO_DECLARE), routine.attributes
        primitives = ((settings.input, list(INPUT_VERTICES)), (settings.output, _OUTPUTS))
        for (setting, choices), argument in zip(primitives, given["geometry"].arguments, strict=False):
            word = attributes.choice(argument, choices, f"the {setting.name}")
            setting.declare(word.value, word.span)
        for count, allowed in settings.counts():
            if (number := self.parts.module.attribute_number(given, count.name, allowed)) is not None:
                count.declare(number, given[count.name].token.span)
        return settings.layout(given["geometry"].token.span)

    def _parameter_value(self, slot: tree.Slot, layout: GeometryLayout | None) -> Expression:
        declared = self.parts.names.plain_type(slot.type, "an input")
        if layout is None or not isinstance(declared, Array):
            return self._gathered(slot, declared, None)
        count = INPUT_VERTICES[layout.input]
        if declared.length != count:
            name = slot.token
            raise name.error(f"'{name.value}' has {declared.length} elements, but {layout.input} give {count}.")
        arrays = self._gathered(slot, declared.element, count)
        if arrays.type == declared:
            return arrays
        is_flattened = self._is_flattened(slot, declared.element)
        pick = vertex_of if is_flattened else value_at
        corners = (pick(arrays, Constant(INT, corner), declared.element) for corner in range(count))
        vertices = Apply(declared, "construct", tuple(corners))
        if is_flattened:
            self.parts.expressions.vertex_arrays[id(vertices)] = vertices, arrays
        return vertices

    def _is_flattened(self, slot: tree.Slot, declared: Type) -> bool:
        return isinstance(declared, Struct) and declared.name in self.parts.module.structures and not slot.attributes

    def _parts(self, slot: tree.Slot, declared: Type) -> list[tuple[tree.Slot, Type]]:
        """The values that pass between stages: a struct's members, or else the value itself."""
        if not (isinstance(declared, Struct) and self._is_flattened(slot, declared)):
            return [(slot, declared)]
        slots = self.parts.module.structures[declared.name].members
        return list(zip(slots, dict(declared.members).values(), strict=True))

    def _gathered(self, slot: tree.Slot, declared: Type, vertices: int | None) -> Expression:
        values = tuple(self._input(*part, vertices) for part in self._parts(slot, declared))
        return Apply(declared, "construct", values) if self._is_flattened(slot, declared) else values[0]

    def _input(self, slot: tree.Slot, declared: Type, vertices: int | None) -> Expression:
        """With `vertices`, an array over them, unless the value is the same for all."""
        name, varying = slot.token, self._varying(slot, declared, Storage.INPUT)
        system = varying.system
        if system in _CONSTANT_INPUTS:
            return _CONSTANT_INPUTS[system]
        stored = _stored(declared, varying)
        if self.builder.stage == "geometry" and system not in _PER_PRIMITIVE:
            if vertices is None:
                raise name.error(f"'{name.value}' has a value for each vertex, so it must be in an array.{FORM}")
            stored = Array(stored, vertices)
        # A primitive's number may be both a parameter and a member of its vertices.
        if (variable := self._primitive_inputs.get(system)) is None:
            variable = self.builder.add_global(Variable(name.value, stored, Storage.INPUT, name.span), name.span)
        variable.varying = varying
        if system in _PER_PRIMITIVE:
            self._primitive_inputs[system] = variable
        return with_kind(Load(variable), "uint") if (stored, declared) == (INT, UINT) else Load(variable)

    def _varying(self, slot: tree.Slot, declared: Type, storage: Storage, stream: int = 0) -> Varying:
        given, name = slot.attributes, slot.token.value
        location = self.parts.module.attribute_number(given, "location", range(limits.LOCATIONS))
        interpolation = attributes.interpolation_of(given) or usual_interpolation(declared)
        if "builtin" not in given:
            return Varying(name, None, location, interpolation, stream)
        if location is not None:
            raise given["location"].token.error("a built-in value has no location.")
        word = attributes.choice(given["builtin"].arguments[0], list(BUILTIN_VALUES), "a built-in value")
        builtin = BUILTIN_VALUES[word.value]
        system = (builtin.read if storage is Storage.INPUT else builtin.written).get(self.builder.stage)
        if system is None:
            can_pass = storage is Storage.INPUT and "vertex" in builtin.read
            advice = " Pass it on from the vertex shader." if can_pass else ""
            raise word.error(f"'{word.value}' is not an {storage.value} of a {self.builder.stage} shader.{advice}")
        wanted = builtin.type
        if isinstance(wanted, Array):
            length = declared.length if isinstance(declared, Array) else None
            wanted = Array(wanted.element, min(length or limits.CLIP_DISTANCES, limits.CLIP_DISTANCES))
        if declared != wanted:
            a = self.printer.a
            raise slot.type.token.error(f"'{word.value}' must be {a(wanted)}, but this is {a(declared)}.")
        return Varying(system, system, None, interpolation, stream)

    def _outputs(self, slot: tree.Slot, declared: Type, stream: int) -> list[Variable]:
        outputs = []
        for part, part_type in self._parts(slot, declared):
            name, varying = part.token, self._varying(part, part_type, Storage.OUTPUT, stream)
            variable = Variable(name.value, _stored(part_type, varying), Storage.OUTPUT, name.span, varying=varying)
            outputs.append(self.builder.add_global(variable, name.span))
        return outputs

    def _store_outputs(self, outputs: Sequence[Variable], value: Expression, where: Token) -> None:
        parts = [value]
        if [output.type for output in outputs] != [value.type] and isinstance(value.type, Struct):
            if not (isinstance(value, Apply) and value.operation == "construct"):
                value = self.code.share(value, "vertex")
            parts = [access.seen_through(access.member(value, position)) for position in range(len(outputs))]
        for output, part in zip(outputs, parts, strict=True):
            stored = part if part.type == output.type else with_kind(part, "int")
            self.code.assign(Load(output), stored, where.span)

    def _storing_result(self, function: Function, slot: tree.Slot, declared: Type) -> Function:
        if not self._is_flattened(slot, declared):
            if slot.attributes.keys().isdisjoint({"builtin", "location"}):
                example = "@builtin(position)" if self.builder.stage == "vertex" else "@location(0)"
                raise slot.token.error(f"the result needs an attribute, such as {example}.")
            builtin = slot.attributes.get("builtin")
            usual_name = "color" if self.builder.stage == "fragment" else "result"
            slot = _renamed(slot, builtin.arguments[0].token.value if builtin else usual_name)
        result = Variable("result", declared, Storage.LOCAL, function.span)
        with self.code.block() as body:
            self.code.add(Call(function, (), result, function.span))
            self._store_outputs(self._outputs(slot, declared, 0), Load(result), slot.token)
        return Function("main", (), None, tuple(body), function.span)

    def emit(self, node: syntax.Invocation) -> None:
        name = node.token
        if (self.builder.stage != "geometry" and not self._checks_unused) or self.scopes.is_global:
            raise name.error(f"'{name.value}' works only in a geometry shader.")
        vertices = int(name.value == "emit")
        if len(node.arguments) - vertices not in (0, 1):
            wanted = "the vertex" if vertices else "nothing"
            raise name.error(f"'{name.value}' takes {wanted}, and at most a stream.{FORM}")
        chosen = node.arguments[vertices:]
        stream = self.parts.expressions.whole_number(chosen[0], "the stream", range(limits.STREAMS)) if chosen else 0
        if not vertices:
            self.code.add(EndStrip(stream, name.span))
            return
        value, where = abstract.concrete(self.parts.expressions.value(node.arguments[0])), node.arguments[0].token
        if self._checks_unused:
            return
        if stream not in self._streams:
            with self.scopes.outermost():
                self._streams[stream] = value.type, self._outputs(self._emitted(value.type, where), value.type, stream)
        vertex_type, outputs = self._streams[stream]
        value = self.builder.coerce(value, vertex_type, where.span, "each vertex of this stream")
        self._store_outputs(outputs, value, name)
        self.code.add(Emit(stream, name.span))

    def _emitted(self, vertex_type: Type, where: Token) -> tree.Slot:
        """A vertex is a struct, or just a position."""
        slot = tree.Slot(where, {}, syntax.Name(where), where)
        if vertex_type == VEC4:
            slot = _renamed(slot, "position")
            slot.attributes["builtin"] = tree.WgslAttribute(where, [syntax.Name(slot.token)])
        elif not self._is_flattened(slot, vertex_type):
            given = self.printer.a(vertex_type)
            raise where.error(f"emit takes a struct, or a position as a vec4f, but this is {given}.")
        return slot

    def _check_locations(self, storage: Storage) -> None:
        seen: dict[tuple[int, int | str], Variable] = {}
        for variable in self.builder.variables:
            if variable.storage is storage and (varying := variable.varying):
                place = varying.key if varying.location is None else varying.location
                if (other := seen.setdefault((varying.stream, place), variable)) is not variable:
                    what = "built-in value" if varying.system else "name" if varying.location is None else "location"
                    raise ShaderError(f"'{variable.name}' has the same {what} as '{other.name}'.", variable.span)


def _stored(declared: Type, varying: Varying) -> Type:
    """The IR's built-in indices are signed, as GLSL's are, where WGSL's are u32."""
    return INT if varying.system and declared == UINT else declared


def _renamed(slot: tree.Slot, name: str) -> tree.Slot:
    return tree.Slot(Token("NAME", name, slot.token.place), slot.attributes, slot.type, slot.end)
