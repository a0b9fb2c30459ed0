"""A stage's entry point: its parameters as input variables, and its result or its emits as output variables."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front import limits
from gsnb.compiler.front.core import access
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.conversions import with_kind
from gsnb.compiler.front.core.geometry_layout import LayoutSettings
from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.wgsl import abstract, attributes, nodes
from gsnb.compiler.front.wgsl.advice import FORM
from gsnb.compiler.front.wgsl.attributes import BUILTIN_VALUES
from gsnb.compiler.front.wgsl.invocations import EMITS
from gsnb.compiler.front.wgsl.module import Module
from gsnb.compiler.front.wgsl.places import seen_through, value_at, vertex_of
from gsnb.compiler.ir.nodes import (
    Apply,
    Assign,
    Call,
    Constant,
    Emit,
    EndStrip,
    Expression,
    Function,
    Load,
    Storage,
    Variable,
)
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.stages import INPUT_VERTICES, MAX_VERTICES, Conventions, GeometryLayout
from gsnb.schedule.types import INT, UINT, VEC4, Array, Struct, Type, scalar_kinds
from gsnb.schedule.vertex_layout import Varying

_WEBGPU = Conventions(clip_depth_from_zero=True, first_vertex_provokes=True, origin_upper_left=True)
_HOW_TO_DECLARE = dict.fromkeys(("input", "output"), "@geometry(triangles, triangle_strip)")
_OUTPUTS = ["points", "line_strip", "triangle_strip", "lines", "triangles"]
_PER_PRIMITIVE = ("gl_PrimitiveIDIn", "gl_InvocationID")
# A pixel has one sample.
_CONSTANT_INPUTS = {"gl_SampleID": Constant(UINT, 0), "gl_SampleMaskIn": Constant(UINT, 1)}
_CLIP_DISTANCES = 8


class Interface(Module):
    def __init__(self, source: Source, options: SourceOptions) -> None:
        super().__init__(source)
        self._options = options
        self._is_finished = False
        self._primitive_inputs: dict[str | None, Variable] = {}
        self._streams: dict[int, tuple[Type, list[Variable]]] = {}

    def lower(self, unit: Sequence[syntax.Node]) -> Shader:
        self.declare_module(unit)
        routine = self._entry_point()
        for slot in filter(None, (*routine.parameters, routine.result)):
            attributes.check(slot.attributes, "a parameter or a result")
        layout = self._layout(routine) if self.stage == "geometry" else None
        given = [self._parameter_value(slot, layout) for slot in routine.parameters]
        self._check_locations(Storage.INPUT)
        entry = Function(routine.token.value, (), self.result_of(routine), span=routine.token.span)
        self.lower_helpers(self.reached_from([routine]))
        self.lower_routine(entry, routine, given)
        if routine.result and entry.result:
            entry = self._storing_result(entry, routine.result, entry.result)
        self._check_locations(Storage.OUTPUT)
        shader = self.finish("wgsl", entry, layout, _WEBGPU)
        self._check_unused()
        return shader

    def _check_unused(self) -> None:
        """A function that no entry point reaches has no stage, so it may use what any of them has."""
        used = set(self.reached_from(filter(attributes.stage_of, self.routines.values())))
        self.stage, self._is_finished = "fragment", True
        self.lower_helpers(routine for routine in self.reached_from(self.routines.values()) if routine not in used)

    def _entry_point(self) -> nodes.Routine:
        stage, named = self.stage, self._options.entry_of(self.stage)
        found = {name: routine for name, routine in self.routines.items() if stage in routine.attributes}
        if named and named not in found:
            raise ShaderError(f"there is no @{stage} function '{named}'.{suggestion(named, found)}", stage=stage)
        if not found:
            others = any(map(attributes.stage_of, self.routines.values()))
            advice = " To run without one, pass None, and this text as vertex= and fragment=." * others + FORM
            raise ShaderError(f"no function is marked @{stage}.{advice * (stage == 'geometry')}", stage=stage)
        first, *rest = found
        if rest and not named:
            example = f'entry="{first}"' if stage == "geometry" else f'entry={{"{stage}": "{first}"}}'
            raise found[rest[0]].token.error(f"there are several @{stage} functions. Choose one, as with `{example}`.")
        return found[named or first]

    def _layout(self, routine: nodes.Routine) -> GeometryLayout:
        if routine.result:
            raise routine.result.token.error(f"a geometry shader returns nothing: it calls emit.{FORM}")
        for name in EMITS:
            if name in self.routines:
                raise self.routines[name].token.error(f"'{name}' is built in, so this function needs another name.")
        settings, given = LayoutSettings(self._options, _HOW_TO_DECLARE), routine.attributes
        primitives = ((settings.input, list(INPUT_VERTICES)), (settings.output, _OUTPUTS))
        for (setting, choices), argument in zip(primitives, given["geometry"].arguments, strict=False):
            word = attributes.choice(argument, choices, f"the {setting.name}")
            setting.declare(word.value, word)
        counts = ((settings.max_vertices, 0, MAX_VERTICES), (settings.invocations, 1, limits.INVOCATIONS))
        for count, least, most in counts:
            if (number := self.attribute_number(given, count.name, range(least, most + 1))) is not None:
                count.declare(number, given[count.name].token)
        return settings.layout(given["geometry"].token)

    def _parameter_value(self, slot: nodes.Slot, layout: GeometryLayout | None) -> Expression:
        declared = self.plain_type(slot.type, "an input")
        if layout is None or not isinstance(declared, Array):
            return self._gathered(slot, declared, None)
        count = INPUT_VERTICES[layout.input]
        if declared.length != count:
            raise slot.token.error(
                f"'{slot.token.value}' has {declared.length} elements, but {layout.input} give {count}."
            )
        arrays = self._gathered(slot, declared.element, count)
        if arrays.type == declared:
            return arrays
        is_flattened = self._is_flattened(slot, declared.element)
        pick = vertex_of if is_flattened else value_at
        corners = (pick(arrays, Constant(INT, corner), declared.element) for corner in range(count))
        vertices = Apply(declared, "construct", tuple(corners))
        if is_flattened:
            self.vertex_arrays[id(vertices)] = vertices, arrays
        return vertices

    def _is_flattened(self, slot: nodes.Slot, declared: Type) -> bool:
        return isinstance(declared, Struct) and declared.name in self.structures and not slot.attributes

    def _parts(self, slot: nodes.Slot, declared: Type) -> list[tuple[nodes.Slot, Type]]:
        """The values that pass between stages: a struct's members, or else the value itself."""
        if not (isinstance(declared, Struct) and self._is_flattened(slot, declared)):
            return [(slot, declared)]
        return list(zip(self.structures[declared.name].members, dict(declared.members).values(), strict=True))

    def _gathered(self, slot: nodes.Slot, declared: Type, vertices: int | None) -> Expression:
        values = tuple(self._input(*part, vertices) for part in self._parts(slot, declared))
        return Apply(declared, "construct", values) if self._is_flattened(slot, declared) else values[0]

    def _input(self, slot: nodes.Slot, declared: Type, vertices: int | None) -> Expression:
        """With `vertices`, an array over them, unless the value is the same for all."""
        name, varying = slot.token, self._varying(slot, declared, Storage.INPUT)
        system = varying.system
        if system in _CONSTANT_INPUTS:
            return _CONSTANT_INPUTS[system]
        stored = _stored(declared, varying)
        if self.stage == "geometry" and system not in _PER_PRIMITIVE:
            if vertices is None:
                raise name.error(f"'{name.value}' has a value for each vertex, so it must be in an array.{FORM}")
            stored = Array(stored, vertices)
        # A primitive's number may be both a parameter and a member of its vertices.
        variable = self._primitive_inputs.get(system)
        variable = variable or self.add_global(Variable(name.value, stored, Storage.INPUT, name.span), name)
        variable.varying = varying
        if system in _PER_PRIMITIVE:
            self._primitive_inputs[system] = variable
        return with_kind(Load(variable), "uint") if (stored, declared) == (INT, UINT) else Load(variable)

    def _varying(self, slot: nodes.Slot, declared: Type, storage: Storage, stream: int = 0) -> Varying:
        given, name = slot.attributes, slot.token.value
        location = self.attribute_number(given, "location", range(4096))
        is_whole = any(kind != "float" for kind in scalar_kinds(declared))
        interpolation = attributes.interpolation_of(given) or ("flat" if is_whole else "smooth")
        if "builtin" not in given:
            return Varying(name, None, location, interpolation, stream)
        if location is not None:
            raise given["location"].token.error("a built-in value has no location.")
        word = attributes.choice(given["builtin"].arguments[0], list(BUILTIN_VALUES), "a built-in value")
        builtin = BUILTIN_VALUES[word.value]
        system = (builtin.read if storage is Storage.INPUT else builtin.written).get(self.stage)
        if system is None:
            advice = " Pass it on from the vertex shader." * (storage is Storage.INPUT and "vertex" in builtin.read)
            raise word.error(f"'{word.value}' is not an {storage.value} of a {self.stage} shader.{advice}")
        wanted = builtin.type
        if isinstance(wanted, Array):
            length = declared.length if isinstance(declared, Array) else None
            wanted = Array(wanted.element, min(length or _CLIP_DISTANCES, _CLIP_DISTANCES))
        if declared != wanted:
            raise slot.type.token.error(f"'{word.value}' must be {article(wanted)}, but this is {article(declared)}.")
        return Varying(system, system, None, interpolation, stream)

    def _outputs(self, slot: nodes.Slot, declared: Type, stream: int) -> list[Variable]:
        outputs = []
        for part, part_type in self._parts(slot, declared):
            name, varying = part.token, self._varying(part, part_type, Storage.OUTPUT, stream)
            variable = Variable(name.value, _stored(part_type, varying), Storage.OUTPUT, name.span, varying=varying)
            outputs.append(self.add_global(variable, name))
        return outputs

    def _store_outputs(self, outputs: Sequence[Variable], value: Expression, where: Token) -> None:
        parts = [value]
        if [output.type for output in outputs] != [value.type] and isinstance(value.type, Struct):
            if not (isinstance(value, Apply) and value.operation == "construct"):
                value = self.builder.share(value, "vertex")
            parts = [seen_through(access.member(value, position)) for position in range(len(outputs))]
        for output, part in zip(outputs, parts, strict=True):
            self.builder.add(
                Assign(Load(output), part if part.type == output.type else with_kind(part, "int"), where.span)
            )

    def _storing_result(self, function: Function, slot: nodes.Slot, declared: Type) -> Function:
        if not self._is_flattened(slot, declared):
            if slot.attributes.keys().isdisjoint({"builtin", "location"}):
                example = "@builtin(position)" if self.stage == "vertex" else "@location(0)"
                raise slot.token.error(f"the result needs an attribute, such as {example}.")
            builtin = slot.attributes.get("builtin")
            name = builtin.arguments[0].token.value if builtin else "color" if self.stage == "fragment" else "result"
            slot = _renamed(slot, name)
        result = Variable("result", declared, Storage.LOCAL, function.span)
        with self.builder.block() as body:
            self.builder.add(Call(function, (), result, function.span))
            self._store_outputs(self._outputs(slot, declared, 0), Load(result), slot.token)
        return Function("main", (), None, tuple(body), function.span)

    def emit(self, node: syntax.Invocation) -> None:
        name = node.token
        if (self.stage != "geometry" and not self._is_finished) or self.scopes.is_global:
            raise name.error(f"'{name.value}' works only in a geometry shader.")
        vertices = int(name.value == "emit")
        if len(node.arguments) - vertices not in (0, 1):
            raise name.error(
                f"'{name.value}' takes {'the vertex' if vertices else 'nothing'}, and at most a stream.{FORM}"
            )
        chosen = node.arguments[vertices:]
        stream = self.whole_number(chosen[0], "the stream", range(limits.STREAMS)) if chosen else 0
        if not vertices:
            self.builder.add(EndStrip(stream, name.span))
            return
        value, where = abstract.concrete(self.value(node.arguments[0])), node.arguments[0].token
        if self._is_finished:
            return
        if stream not in self._streams:
            with self.scopes.outermost():
                self._streams[stream] = value.type, self._outputs(self._emitted(value.type, where), value.type, stream)
        vertex_type, outputs = self._streams[stream]
        self._store_outputs(outputs, self.coerce(value, vertex_type, where, "each vertex of this stream"), name)
        self.builder.add(Emit(stream, name.span))

    def _emitted(self, vertex_type: Type, where: Token) -> nodes.Slot:
        """A vertex is a struct, or just a position."""
        slot = nodes.Slot(where, {}, syntax.Name(where), where)
        if vertex_type == VEC4:
            slot = _renamed(slot, "position")
            slot.attributes["builtin"] = nodes.Attribute(where, [syntax.Name(slot.token)])
        elif not self._is_flattened(slot, vertex_type):
            raise where.error(f"emit takes a struct, or a position as a vec4, but this is {article(vertex_type)}.")
        return slot

    def _check_locations(self, storage: Storage) -> None:
        seen: dict[tuple[int, int | str], Variable] = {}
        for variable in self.variables:
            if variable.storage is storage and (varying := variable.varying):
                place = varying.key if varying.location is None else varying.location
                if (other := seen.setdefault((varying.stream, place), variable)) is not variable:
                    what = "built-in value" if varying.system else "name" if varying.location is None else "location"
                    raise ShaderError(f"'{variable.name}' has the same {what} as '{other.name}'.", variable.span)


def _stored(declared: Type, varying: Varying) -> Type:
    """The pipeline's own numbers are signed in the IR."""
    return INT if varying.system and declared == UINT else declared


def _renamed(slot: nodes.Slot, name: str) -> nodes.Slot:
    return nodes.Slot(Token("NAME", name, slot.token.place), slot.attributes, slot.type, slot.end)
