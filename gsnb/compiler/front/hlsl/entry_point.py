"""An entry point: its parameters become inputs, uniforms and streams, and its results become outputs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder.access import seen_through
from gsnb.compiler.front.builder.values import float_constant, holds_sampler, zero
from gsnb.compiler.front.hlsl import parser, semantics, unity
from gsnb.compiler.front.hlsl.calls import Specialisation
from gsnb.compiler.front.hlsl.entries import Entry
from gsnb.compiler.front.hlsl.lowering import HlslLowering
from gsnb.compiler.front.hlsl.outputs import Leaf, position_key
from gsnb.compiler.front.hlsl.parser import INPUT_WORDS, OUTPUT_WORDS, HlslParser, semantic_of
from gsnb.compiler.front.hlsl.patches import Results, patch_varying
from gsnb.compiler.front.hlsl.types import PATCHES, SAMPLER_STATE
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import NUMBER, TextRange, Token
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Function, Index, Load, Member, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.varyings import resized
from gsnb.schedule.stages import DIRECT3D, TESSELLATION_STAGES, Conventions, GeometryLayout
from gsnb.schedule.types import BOOL, FLOAT, INT, UINT, VEC4, Array, Matrix, Struct, Type, nested_types
from gsnb.schedule.vertex_layout import Varying

# What a Cg program emits if it does not say.
_USUAL_OUTPUTS = {"points": "points", "lines": "line_strip", "triangles": "triangle_strip"}
# What a parameter may be that does not hold the stage's vertices.
_OTHER_PARAMETERS = {
    "tess_control": "an InputPatch, uniform, SV_OutputControlPointID or SV_PrimitiveID",
    "geometry": "uniform, SV_PrimitiveID or SV_GSInstanceID",
}


@dataclass(slots=True)
class _Input:
    """A parameter that the pipeline fills. `values` has the input for each of its leaves, by the leaf's path."""

    parameter: Variable
    leaves: list[Leaf]
    per_vertex: bool
    values: dict[tuple[int, ...], Expression]


class HlslEntryPoint(Walker[HlslLowering]):
    def __init__(self, parts: HlslLowering) -> None:
        super().__init__(parts)
        self._system_inputs: dict[str, Variable] = {}
        self._patch_inputs: dict[tuple[str, Type], Variable] = {}  # which a hull shader's two functions share

    def lower(self, unit: Sequence[syntax.Node], entry: Entry) -> Shader:
        node, stage = entry.function, self.builder.stage
        for item in unit:
            self.parts.globals.declare_global(item)
        if stage == "geometry":
            self._declare_input_primitive(node)
            node = replace(node, parameters=list(map(self._with_vertex_count, node.parameters)))
        elif stage in TESSELLATION_STAGES:
            self.parts.patches.declare_attributes(node)
        function, declarations = self._entry_function(node)
        layout = self._layout(node) if stage == "geometry" else None
        with self.code.block() as body:
            results = self._call_entry(entry._replace(function=node), function, declarations)
            if entry.patch_constants:
                self._finish_hull(results, node.token, entry.patch_constants)
            else:
                self.parts.outputs.declare_outputs([leaf for leaf, _ in results])
                self.parts.outputs.store_outputs(results, 0, node.token)
        for lowered in self.parts.flow.defined:
            lowered.body = walk.map_statements(lowered.body, _filled_up)
        self.code.statements[:0] = self.parts.globals.prologue
        main = Function("main", (), None, tuple(body), function.span)
        conventions = Conventions() if self.parts.is_cg else DIRECT3D
        shader = self.parts.flow.finish(self.parts.language, self.parts.source.text, main, layout, conventions)
        return replace(shader, tessellation=self.parts.patches.layout) if stage in TESSELLATION_STAGES else shader

    def _finish_hull(self, results: Results, hull: Token, constants: Entry) -> None:
        """Each invocation stores its control point, and the first then works out the patch's constants."""
        number = self._system_input(Leaf("SV_OutputControlPointID", INT, hull, None), "gl_InvocationID", INT)
        self.parts.patches.store_control_point(results, number)
        if any(parameter.type.token.value == "OutputPatch" for parameter in constants.function.parameters):
            self.code.add(ir.Barrier(hull.span))
        with self.code.block() as once:
            results = self._call_entry(constants, *self._entry_function(constants.function))
            self.parts.patches.store_constants(results, constants.function.token)
        self.code.add(ir.If(fold.apply("==", BOOL, number, zero(INT)), tuple(once), (), hull.span))

    def _declare_input_primitive(self, node: parser.HlslFunction) -> None:
        for word, token in parser.qualifier_words(node).items():
            if word in INPUT_WORDS:
                self.parts.settings.input.declare(INPUT_WORDS[word], token.span)
            elif word in OUTPUT_WORDS:
                self.parts.settings.output.declare(OUTPUT_WORDS[word], token.span)
        if patch := next((p.type.token for p in node.parameters if p.type.token.value in PATCHES), None):
            raise patch.error("a geometry shader cannot take a patch. Take the primitives that a domain shader makes.")
        self.parts.input_vertices(node.token.span)

    def _with_vertex_count(self, parameter: syntax.Declaration) -> syntax.Declaration:
        if parameter.qualifiers.words.keys().isdisjoint(INPUT_WORDS) or not parameter.declarators:
            return parameter
        declarator = parameter.declarators[0]
        vertices = self.parts.input_vertices(parameter.token.span)
        count = syntax.Literal(Token(NUMBER, str(vertices), parameter.token.shown))
        dimensions: syntax.Dimensions = [size or count for size in declarator.dimensions]
        return replace(parameter, declarators=[replace(declarator, dimensions=dimensions)])

    def _entry_function(self, node: parser.HlslFunction) -> tuple[Function, list[syntax.Declaration]]:
        """The function, and the declaration of each parameter that it keeps. The outputs of streams are declared."""
        known: list[Constant | None] = []
        outputs = self.parts.outputs
        for declaration in node.parameters:
            declared, where = self.parts.declarations.parameter(declaration).type, declaration.token
            known.append(zero(declared) if declared == SAMPLER_STATE else None)
            if declared not in self.parts.streams:
                continue
            number, (output, vertex) = len(outputs.stream_leaves), self.parts.streams[declared]
            if self.builder.stage != "geometry" or number >= limits.STREAMS:
                raise where.error(f"only a geometry shader takes streams, and at most {limits.STREAMS}.")
            if number and {output, self.parts.settings.output.own} != {"points"}:
                raise where.error("with several streams, each must be a PointStream.")
            self.parts.settings.output.declare(output, declaration.type.token.span)
            known[-1] = Constant(declared, (number,))
            leaves = outputs.leaves(_whole(declaration, vertex))
            outputs.stream_leaves.append(leaves)
            outputs.declare_outputs(leaves, number)
        kept = [declaration for declaration, value in zip(node.parameters, known, strict=True) if value is None]
        return self.parts.calls.lowered(Specialisation(node, tuple(known))), kept

    def _layout(self, node: parser.HlslFunction) -> GeometryLayout:
        settings = self.parts.settings
        for name, (setting, allowed) in zip(("maxvertexcount", "instance"), settings.counts(), strict=True):
            if attribute := node.attributes.get(name):
                if len(attribute.arguments) != 1:
                    raise attribute.token.error(f"'{name}' needs one number, as in [{name}(3)].")
                count = self.parts.expressions.whole_number(attribute.arguments[0], name, allowed)
                setting.declare(count, attribute.token.span)
        if settings.output.value is None and self.parts.is_cg:
            settings.output.own = _USUAL_OUTPUTS[str(settings.input.value).removesuffix("_adjacency")]
        return settings.layout(node.token.span)

    def _call_entry(self, entry: Entry, function: Function, declarations: Sequence[syntax.Declaration]) -> Results:
        """Calls the function on the stage's inputs. Returns each leaf of its result and its out parameters."""
        node = entry.function
        pairs = list(zip(function.parameters, declarations, strict=True))
        given = self._technique_arguments(entry)
        arguments: dict[Variable, Expression] = {}
        inputs: list[_Input] = []
        for parameter, declaration in pairs:
            if "uniform" in declaration.qualifiers.words or holds_sampler(parameter.type):
                arguments[parameter] = self._uniform_argument(parameter, declaration, given.pop(0) if given else None)
            elif parameter.direction != "out":
                inputs.append(self._input(parameter, declaration))
        self.parts.calls.lower_waiting()
        self._declare_inputs(inputs)

        span, results = function.span, []
        result = Variable("result", function.result, Storage.LOCAL, span) if function.result else None
        if result:
            semantic = node.semantic.value if node.semantic else None
            results.append((Leaf(semantic or "result", result.type, node.token, semantic), result))
        copies = {p: Variable(p.name, p.type, Storage.LOCAL, span) for p, _ in pairs if p.direction != "in"}
        results += [(_whole(declaration, p.type), copies[p]) for p, declaration in pairs if p in copies]
        if results and self.builder.stage == "geometry":
            raise results[0][0].where.error("a geometry shader gives nothing back: it emits its vertices.")
        outputs = self.parts.outputs
        stored = [(leaf, leaf.of(Load(variable))) for whole, variable in results for leaf in outputs.leaves(whole)]

        # A member that nothing reads is left as zero, and an input that nothing writes is read where it is used.
        members = self._members_read([value for _, value in stored])
        if self.builder.leaves_marks:  # the debugger shows them all
            structs = (
                each for part in inputs for each in nested_types(part.parameter.type) if isinstance(each, Struct)
            )
            members |= {(struct, index) for struct in structs for index in range(len(struct.members))}
        written = {variable for statement in walk.statements(function.body) for variable in walk.assigned(statement)}
        direct = {part.parameter: part for part in inputs if part.parameter not in (*written, *copies)}
        arguments |= {part.parameter: _value(part, members) for part in inputs if part.parameter not in direct}
        _read_directly(function, direct, members)
        for parameter, copy in copies.items():
            self.code.add(ir.Declare(copy, arguments.get(parameter) or zero(copy.type), span))
            arguments[parameter] = Load(copy)
        self.code.add(ir.Call(function, tuple(arguments[parameter] for parameter in function.parameters), result, span))
        return stored

    def _technique_arguments(self, entry: Entry) -> list[syntax.Node]:
        if not entry.arguments:
            return []
        listed = HlslParser(entry.arguments).expression()
        return listed.parts if isinstance(listed, syntax.Comma) else [listed]

    def _uniform_argument(self, parameter: Variable, node: syntax.Declaration, given: syntax.Node | None) -> Expression:
        """A technique's argument stands in for a uniform parameter. Without one, the host sets it."""
        if given:
            argument = self.parts.expressions.value(given)
            return self.builder.coerce(argument, parameter.type, given.token.span, f"'{parameter.name}'")
        if not node.declarators:
            raise node.token.error("a uniform parameter needs a name.")
        name = node.declarators[0].token
        if any(v.name == name.value and v.storage is Storage.UNIFORM for v in self.builder.variables):
            return self.builder.coerce(self.parts.names.variable(name), parameter.type, name.span, f"'{name.value}'")
        value = self.parts.globals.host_value(node, node.declarators[0], parameter.type, _end_of_parameter(name))
        if not isinstance(value, Expression) or value.type != parameter.type:
            raise name.error(f"'{name.value}' cannot be a parameter. Declare it outside the function.")
        return value

    def _input(self, parameter: Variable, node: syntax.Declaration) -> _Input:
        is_marked = not node.qualifiers.words.keys().isdisjoint(INPUT_WORDS)
        per_vertex = self.builder.stage == "geometry" and (is_marked or isinstance(parameter.type, Array))
        declared = parameter.type
        if node.type.token.value in PATCHES and isinstance(declared, Array):
            self.parts.patches.declare_patch(node.type.token, declared.length or 0)
            is_own = (node.type.token.value, self.builder.stage) == ("OutputPatch", "tess_control")
            leaves = self.parts.outputs.leaves(_whole(node, declared.element))
            values = {leaf.path: self.parts.patches.control_points(leaf) for leaf in leaves} if is_own else {}
            return _Input(parameter, [] if is_own else leaves, True, values)
        if per_vertex:
            count = self.parts.input_vertices(node.token.span)
            if not isinstance(declared, Array) or declared.length != count:
                primitive = self.parts.settings.input.value
                raise node.token.error(f"{primitive} have {count} vertices here, so write {parameter.name}[{count}].")
            declared = declared.element
        return _Input(parameter, self.parts.outputs.leaves(_whole(node, declared)), per_vertex, {})

    def _declare_inputs(self, inputs: Sequence[_Input]) -> None:
        position = position_key([leaf for part in inputs for leaf in part.leaves])
        for part in inputs:
            for leaf in part.leaves:
                is_position = leaf.key == position and self.builder.stage != "vertex"
                key = "SV_POSITION0" if is_position and leaf.type == VEC4 else leaf.key
                if not part.per_vertex and key in semantics.SYSTEM_INPUTS[self.builder.stage]:
                    system, declared = semantics.SYSTEM_INPUTS[self.builder.stage][key]
                    if (declared, leaf.type, self.builder.stage) == (INT, UINT, "fragment"):
                        declared = UINT
                    part.values[leaf.path] = self._system_value(leaf, self._system_input(leaf, system, declared))
                elif self.builder.stage in _OTHER_PARAMETERS and not part.per_vertex:
                    raise leaf.where.error(f"'{leaf.name}' must be {_OTHER_PARAMETERS[self.builder.stage]}.")
                else:
                    part.values[leaf.path] = Load(self._fed_input(leaf, part, is_position and part.per_vertex))

    def _system_input(self, leaf: Leaf, system: str, declared: Type) -> Expression:
        if system not in self._system_inputs:
            varying = Varying(system, system)
            self._system_inputs[system] = self.parts.outputs.add_varying(leaf, declared, Storage.INPUT, varying)
        return Load(self._system_inputs[system])

    def _system_value(self, leaf: Leaf, value: Expression) -> Expression:
        if leaf.key == "VFACE0" and leaf.type == FLOAT:
            return fold.apply("select", FLOAT, value, float_constant(1), float_constant(-1))
        return self.builder.coerce(value, leaf.type, leaf.where.span, f"'{leaf.name}'")

    def _fed_input(self, leaf: Leaf, part: _Input, is_position: bool) -> Variable:
        whole = part.parameter.type
        declared = Array(leaf.type, whole.length) if part.per_vertex and isinstance(whole, Array) else leaf.type
        if (leaf.key, declared) in self._patch_inputs:
            return self._patch_inputs[leaf.key, declared]
        varying = Varying(leaf.key, "gl_Position" if is_position else None, interpolation=leaf.interpolation)
        if self.builder.stage == "tess_evaluation" and not part.per_vertex:
            varying = patch_varying(leaf)
        variable = self.parts.outputs.add_varying(leaf, declared, Storage.INPUT, varying)
        if self.builder.stage == "tess_control":
            self._patch_inputs[leaf.key, declared] = variable
        variable.aliases = semantics.attribute_names(leaf.semantic) if leaf.semantic else ()
        if self.parts.is_unity and self.builder.stage == "vertex" and leaf.key in unity.ATTRIBUTE_DEFAULTS:
            default = Constant(VEC4, unity.ATTRIBUTE_DEFAULTS[leaf.key])
            if not isinstance(leaf.type, Matrix) and self.conversions.cost(VEC4, leaf.type) is not None:
                value = self.conversions.convert(default, leaf.type)
                variable.initializer = value.value if isinstance(value, Constant) else None
        return variable

    def _members_read(self, stored: Sequence[Expression]) -> set[tuple[Type, int]]:
        """The struct members that the shader reads anywhere. The data need not supply an input for any other."""
        statements = (statement for function in self.parts.flow.defined for statement in walk.statements(function.body))
        values = [*stored, *(value for statement in statements for value in walk.evaluated(statement))]
        return {(part.base.type, part.index) for part in walk.subexpressions(*values) if isinstance(part, Member)}


def _whole(node: syntax.Declaration, declared: Type) -> Leaf:
    semantic = semantic_of(node.declarators[0]) if node.declarators else None
    words = frozenset(node.qualifiers.words)
    return Leaf(node.token.value, declared, node.token, semantic.value if semantic else None, words)


def _end_of_parameter(name: Token) -> Token:
    """A mark at the end of the code on the parameter's line, where its comment would start."""
    source, offset, _ = name.shown
    rest = re.compile(r"(?:(?!//|/\*)[^\n])*").match(source.text, offset)
    return Token(name.type, name.value, TextRange(source, offset, len(rest[0]) if rest else 0))


def _value(part: _Input, members: set[tuple[Type, int]], vertex: Expression | None = None) -> Expression:
    """The parameter's value, built from its input variables. With `vertex`, only that element of the array."""

    def assembled(declared: Type, path: tuple[int, ...]) -> Expression:
        if not isinstance(declared, Struct):
            if path not in part.values:  # the dummy member of an empty struct
                return zero(declared)
            return Index(declared, part.values[path], vertex) if vertex else part.values[path]
        parts = (
            assembled(member, (*path, index)) if (declared, index) in members else zero(member)
            for index, (_, member) in enumerate(declared.members)
        )
        return Apply(declared, "construct", tuple(parts))

    whole = part.parameter.type
    if not (part.per_vertex and isinstance(whole, Array)):
        return assembled(whole, ())
    if vertex:
        return assembled(whole.element, ())
    return Apply(whole, "construct", tuple(_value(part, members, Constant(INT, i)) for i in range(whole.length or 0)))


def _read_directly(function: Function, inputs: dict[Variable, _Input], members: set[tuple[Type, int]]) -> None:
    """Puts the inputs in place of parameters that never change, so that `corners[i].uv` copies nothing."""

    def change(value: Expression) -> Expression:
        if isinstance(value, Load):
            return _value(inputs[value.variable], members) if value.variable in inputs else value
        if isinstance(value, Index) and isinstance(value.base, Load):
            part = inputs.get(value.base.variable)
            if part and part.per_vertex:
                return _value(part, members, change(value.index))
        return seen_through(walk.map_operands(value, change))

    function.parameters = tuple(parameter for parameter in function.parameters if parameter not in inputs)
    function.body = walk.map_statements(function.body, lambda statement: walk.map_expressions(statement, change))


def _filled_up(statement: ir.Statement) -> ir.Statement:
    """Pads the vector of an assignment to a Cg output, if a later `emitVertex` made that output wider."""
    if isinstance(statement, ir.Assign) and statement.value.type != statement.target.type:
        return replace(statement, value=resized(statement.value, statement.target.type))
    return statement
