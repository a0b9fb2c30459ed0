"""What a GLSL stage declares outside its functions: inputs, outputs, uniforms, buffers, blocks and layouts."""

from __future__ import annotations

from dataclasses import replace

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import empty_struct, is_unsized, usual_interpolation, zero
from gsnb.compiler.front.glsl.builtin_variables import member_suffix
from gsnb.compiler.front.glsl.control_rules import check_control_stage
from gsnb.compiler.front.glsl.lowering import GlslLowering
from gsnb.compiler.front.glsl.qualifiers import (
    STAGE_SETTINGS,
    TAKES_ARRAYS,
    check_qualifiers,
    interpolation_of,
    location_count,
    storage_of,
)
from gsnb.compiler.front.glsl.types import SAMPLER_STATE
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.syntax import Qualifiers
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.declarations import refuse_sampler
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.front.walkers.scopes import Instance
from gsnb.compiler.ir.nodes import Expression, Load, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import ShaderError
from gsnb.schedule.stages import (
    DOMAINS,
    INPUT_VERTICES,
    MAX_PATCH_SIZE,
    OUTPUT_TOPOLOGIES,
    SPACINGS,
    TESSELLATION_STAGES,
    Conventions,
)
from gsnb.schedule.types import Array, Matrix, Type, holds
from gsnb.schedule.vertex_layout import Varying

_External = syntax.Declaration | syntax.InterfaceBlock | syntax.Defaults | syntax.FunctionDefinition


class GlslUnit(Walker[GlslLowering]):
    def __init__(self, parts: GlslLowering) -> None:
        super().__init__(parts)
        self._conventions = Conventions()
        self._default_stream = 0
        self._buffer_defaults = Qualifiers()
        self._open_inputs: dict[str, Type] = {}  # inputs declared with [], which may be declared again with a size

    def declare_all(self, unit: list[syntax.Node]) -> None:
        # The input primitive gives arrays their size, wherever it is declared.
        for node in unit:
            assert isinstance(node, _External)
            check_qualifiers(node.qualifiers, self.builder.stage)
            _check_layout_is_ended(node)
            if isinstance(node, syntax.Defaults) and self.builder.stage in TESSELLATION_STAGES:
                self._declare_tessellation(node.qualifiers)
            elif isinstance(node, syntax.Defaults):
                self._declare_primitives(node.qualifiers)
        functions = (node for node in unit if isinstance(node, syntax.FunctionDefinition))
        self.parts.names.later_functions = {node.token.value for node in functions}
        for node in unit:
            self._declare(node)

    def lower(self, unit: list[syntax.Node], entry_name: str) -> Shader:
        self.declare_all(unit)
        overloads = [each for each in self.parts.functions.get(entry_name, []) if each in self.parts.flow.defined]
        if not overloads:
            others = f" Its functions are {', '.join(list(self.parts.functions)[:8])}." if self.parts.functions else ""
            raise ShaderError(f"there is no function '{entry_name}' to start at.{others}", stage=self.builder.stage)
        entry = next((function for function in overloads if not function.parameters and not function.result), None)
        if entry is None:
            raise ShaderError(f"it must be declared as `void {entry_name}()`.", overloads[0].span)
        where = next(node.token for node in unit if node.token.value == entry_name)
        settings, stage = self.parts.settings, self.builder.stage
        layout = settings.layout(where.span) if stage == "geometry" else None
        shader = self.parts.flow.finish("glsl", self.parts.source.text, entry, layout, self._conventions)
        if stage == "tess_control":
            self.parts.gl.vertex_count(Storage.OUTPUT, where.span)  # raises if it is not declared
            check_control_stage(shader)
        elif stage == "tess_evaluation" and settings.domain.value is None:
            raise where.error("the domain is not declared. Add `layout(triangles) in;`, or quads or isolines.")
        return replace(shader, tessellation=settings.tessellation()) if stage in TESSELLATION_STAGES else shader

    def _declare(self, node: syntax.Node) -> None:
        match node:
            case syntax.FunctionDefinition():
                self.parts.statements.declare_function(node)
            case syntax.Defaults():
                self._declare_defaults(node.qualifiers)
            case syntax.InterfaceBlock():
                self._declare_block(node)
            case syntax.Declaration():
                for declarator, declared in self.parts.declarations.declared(node):
                    self._declare_global(node, declarator, declared)

    def _setting(self, qualifiers: Qualifiers, name: str, allowed: range) -> int | None:
        setting = qualifiers.layout.get(name)
        if setting and setting.value is None:
            raise setting.token.error(f"'{name}' needs a value, as in {name} = {allowed[0] or 1}.")
        return self.parts.expressions.whole_number(setting.value, name, allowed) if setting and setting.value else None

    def _declare_primitives(self, qualifiers: Qualifiers) -> None:
        is_input = "in" in qualifiers.words
        choices = INPUT_VERTICES if is_input else OUTPUT_TOPOLOGIES
        primitive = self.parts.settings.input if is_input else self.parts.settings.output
        for name, setting in qualifiers.layout.items():
            if name in choices:
                primitive.declare(name, setting.token.span)
            elif name in INPUT_VERTICES or name in OUTPUT_TOPOLOGIES:
                allowed = ", ".join(choices if is_input else ("points", "line_strip", "triangle_strip"))
                raise setting.token.error(f"the {primitive.name} must be one of {allowed}.")

    def _declare_tessellation(self, qualifiers: Qualifiers) -> None:
        settings, side = self.parts.settings, "out" if self.builder.stage == "tess_control" else "in"
        choices = (settings.domain, DOMAINS), (settings.spacing, SPACINGS), (settings.winding, ("cw", "ccw"))
        for name, given in qualifiers.layout.items():
            if name in STAGE_SETTINGS[self.builder.stage] and side not in qualifiers.words:
                raise given.token.error(f"'{name}' goes before '{side}', as in `layout(...) {side};`.")
            for setting, names in choices:
                if name in names:
                    setting.declare(name, given.token.span)
        settings.point_mode |= "point_mode" in qualifiers.layout
        if count := self._setting(qualifiers, "vertices", range(1, MAX_PATCH_SIZE + 1)):
            settings.control_points.declare(count, qualifiers.layout["vertices"].token.span)

    def _declare_defaults(self, qualifiers: Qualifiers) -> None:
        for setting, allowed in self.parts.settings.counts():
            if (count := self._setting(qualifiers, setting.name, allowed)) is not None:
                setting.declare(count, qualifiers.layout[setting.name].token.span)
        if (stream := self._setting(qualifiers, "stream", range(limits.STREAMS))) is not None:
            self._default_stream = stream
        if "buffer" in qualifiers.words:
            self._buffer_defaults = _merged(self._buffer_defaults, qualifiers)

    def _declare_global(self, node: syntax.Declaration, declarator: syntax.Declarator, declared: Type) -> None:
        name, qualifiers = declarator.token, node.qualifiers
        unsized = isinstance(declared, Array) and declared.length is None
        storage = storage_of(qualifiers, self.builder.stage, unsized=unsized)
        if storage and self.parts.gl.is_known(name.value):
            if name.value.endswith("In") and isinstance(declared, Array):
                declared = declared.element
            self._redeclare(name.value, declared, qualifiers, name)
        elif storage is None:
            self.parts.declarations.declare_variable(declarator, declared, constant="const" in qualifiers.words)
        elif storage is Storage.BUFFER:
            raise name.error("a buffer must be a block, as in `buffer Data { float values[]; };`.")
        elif storage is Storage.UNIFORM:
            self._declare_uniform(declarator, declared, node.token)
        else:
            if self._is_per_vertex(storage, qualifiers):
                is_open, declared = is_unsized(declared), self._with_vertex_count(declared, storage, name)
                if self._open_inputs.get(name.value) == declared:
                    return
                if is_open:
                    self._open_inputs[name.value] = declared
            if not self.parts.declarations.give_size(name, declared):
                location = self._setting(qualifiers, "location", range(limits.LOCATIONS))
                variable = self._varying(declarator, declared, storage, qualifiers, Varying(name.value, None, location))
                self.scopes.declare(name, Load(variable))

    def _declare_uniform(self, node: syntax.Declarator, declared: Type, end: Token) -> None:
        if (declared.element if isinstance(declared, Array) else declared) == SAMPLER_STATE:
            self.builder.check_size(declared, Storage.UNIFORM, node.token.span)
            self.scopes.declare(node.token, zero(declared))
            return
        variable = self.parts.declarations.uniform(node, declared, end)
        if earlier := self.parts.declarations.give_size(node.token, variable.type):
            self.builder.variables.remove(variable)
            earlier.initializer, earlier.comment = variable.initializer, variable.comment or earlier.comment
        else:
            self.scopes.declare(node.token, Load(variable))

    def _redeclare(self, name: str, declared: Type, qualifiers: Qualifiers, where: Token) -> None:
        self.parts.gl.redeclare(name, declared, interpolation_of(qualifiers), where)
        flags = {flag: True for flag in ("origin_upper_left", "pixel_center_integer") if flag in qualifiers.layout}
        self._conventions = replace(self._conventions, **flags)

    def _is_per_vertex(self, storage: Storage, qualifiers: Qualifiers) -> bool:
        stages = {Storage.INPUT: TAKES_ARRAYS, Storage.OUTPUT: ("tess_control",)}.get(storage, ())
        return self.builder.stage in stages and "patch" not in qualifiers.words

    def _with_vertex_count(self, declared: Type, storage: Storage, name: Token) -> Array:
        stage, count = self.builder.stage, self.parts.gl.vertex_count(storage, name.span)
        if not isinstance(declared, Array):
            verb = "gets" if storage is Storage.INPUT else "gives"
            may_be_shared = stage == "tess_evaluation" or storage is Storage.OUTPUT
            advice = " Put 'patch' in front for one value in all." if may_be_shared else ""
            raise name.error(f"a {stage} shader {verb} one value for each vertex, so write {name.value}[].{advice}")
        if stage != "geometry" and storage is Storage.INPUT:
            # OpenGL wants gl_MaxPatchVertices here, but drivers also take the size of the patch.
            return Array(declared.element, declared.length or count)
        if declared.length not in (None, count):
            cause = f"{self.parts.settings.input.value} give" if stage == "geometry" else "the layout says"
            raise name.error(f"'{name.value}' has {declared.length} elements, but {cause} {count}. Write [].")
        return Array(declared.element, count)

    def _varying(
        self, node: syntax.Declarator, declared: Type, storage: Storage, qualifiers: Qualifiers, link: Varying
    ) -> Variable:
        """`link` has the key and the location by which the next or the previous stage finds it."""
        name, location = node.token, link.location
        if node.initializer:
            raise name.error("an input or an output cannot have an initial value.")
        refuse_sampler(declared, name)
        variable = self.builder.add_global(Variable(name.value, declared, storage, name.span), name.span)
        stream = self._setting(qualifiers, "stream", range(limits.STREAMS))
        if stream is None:
            stream = self._default_stream if storage is Storage.OUTPUT else 0
        if self._setting(qualifiers, "index", range(2)):
            location = None  # the second source of a dual-source blend is not drawn
        component = self._setting(qualifiers, "component", range(4)) or 0
        interpolation = interpolation_of(qualifiers) or usual_interpolation(declared)
        per_patch = "patch" in qualifiers.words
        variable.varying = Varying(link.key, None, location, interpolation, stream, component, per_patch)
        return variable

    def _declare_block(self, node: syntax.InterfaceBlock) -> None:
        storage = storage_of(node.qualifiers, self.builder.stage)
        for member in node.members:
            is_of_patch = "patch" in member.qualifiers.words
            check_qualifiers(
                _merged(node.qualifiers, member.qualifiers) if is_of_patch else member.qualifiers, self.builder.stage
            )
        if storage is None:
            raise node.token.error("a block must be 'in', 'out', 'uniform' or 'buffer'.")
        if not any(member.declarators for member in node.members):
            raise node.token.error("a block needs at least one member.")
        if node.token.value in ("gl_PerVertex", "gl_PerFragment"):
            self._redeclare_block(node, storage)
        elif storage is Storage.BUFFER:
            self._declare_buffer(node)
        elif storage is Storage.UNIFORM and node.instance and node.instance.dimensions:
            self._declare_uniform_block_array(node, node.instance)
        else:
            self._declare_flattened(node, storage)

    def _redeclare_block(self, node: syntax.InterfaceBlock, storage: Storage) -> None:
        suffix = member_suffix(storage) if self._is_per_vertex(storage, node.qualifiers) else ""
        for member in node.members:
            for declarator, declared in self.parts.declarations.declared(member):
                name = declarator.token
                if not self.parts.gl.is_known(name.value + suffix):
                    raise self.parts.names.unknown(name, "variable")
                self._redeclare(name.value + suffix, declared, member.qualifiers, name)
        if suffix and node.instance and node.instance.token.value not in ("gl_in", "gl_out"):
            self.scopes.declare(node.instance.token, self.parts.gl.block(storage, node.instance.token))

    def _declare_flattened(self, node: syntax.InterfaceBlock, storage: Storage) -> None:
        instance, block = node.instance, node.token.value
        lengths = self._instance_lengths(node, storage)
        location = self._setting(node.qualifiers, "location", range(limits.LOCATIONS))
        members: dict[str, Expression] = {}
        for member in node.members:
            own_location = self._setting(member.qualifiers, "location", range(limits.LOCATIONS))
            location = location if own_location is None else own_location
            for declarator, declared in self.parts.declarations.declared(member):
                name = declarator.token
                if name.value in members:
                    raise name.error(f"'{name.value}' is already a member.")
                key, whole = f"{block}.{name.value}", declared
                for length in reversed(lengths):
                    whole = Array(whole, length)
                if storage is Storage.UNIFORM:
                    variable = self.parts.declarations.uniform(declarator, whole, member.token)
                else:
                    qualifiers = _merged(node.qualifiers, member.qualifiers)
                    variable = self._varying(declarator, whole, storage, qualifiers, Varying(key, None, location))
                    location = None if location is None else location + location_count(declared)
                members[name.value] = Load(variable)
                if instance:
                    variable.name, variable.aliases = key, (f"{instance.token.value}.{name.value}",)
                else:
                    variable.aliases = (key,)
                    self.scopes.declare(name, Load(variable))
        if instance:
            self.scopes.declare(instance.token, Instance(members, members.__getitem__, lengths))

    def _instance_lengths(self, node: syntax.InterfaceBlock, storage: Storage) -> tuple[int, ...]:
        has_patch_members = all("patch" in member.qualifiers.words for member in node.members)
        is_per_vertex = self._is_per_vertex(storage, node.qualifiers) and not has_patch_members
        if node.instance is None:
            if is_per_vertex:
                stage, side = self.builder.stage, storage.value
                raise node.token.error(f"a {stage} shader's {side} block needs a name after it, as in `}} {side}s[];`.")
            return ()
        name = node.instance.token
        shape = self.parts.declarations.array_of(empty_struct(node.token.value), node.instance.dimensions, name)
        if is_per_vertex:
            shape = self._with_vertex_count(shape, storage, name)
        lengths = []
        while isinstance(shape, Array):
            if shape.length is None:
                raise name.error(f"'{name.value}' needs a size.")
            lengths.append(shape.length)
            shape = shape.element
        return tuple(lengths)

    def _declare_uniform_block_array(self, node: syntax.InterfaceBlock, instance: syntax.Declarator) -> None:
        struct = self.parts.declarations.struct_of(node.token, node.members)
        declared = self.parts.declarations.array_of(struct, instance.dimensions, instance.token)
        variable = self.parts.declarations.uniform(instance, declared, instance.token)
        variable.name, variable.aliases = node.token.value, (instance.token.value,)
        self.scopes.declare(instance.token, Load(variable))

    def _in_words(self, qualifiers: Qualifiers, name: str) -> int:
        """A setting that counts bytes, in 32-bit words. 0 if it is not given."""
        return (self._setting(qualifiers, name, range(1 << 20)) or 0) // 4

    def _declare_buffer(self, node: syntax.InterfaceBlock) -> None:
        struct = self.parts.declarations.struct_of(node.token, node.members, open_ended=True)
        qualifiers = _merged(self._buffer_defaults, node.qualifiers)
        if node.instance and node.instance.dimensions:
            raise node.instance.token.error("arrays of buffer blocks are not supported.")
        for layout in (qualifiers.layout, *(member.qualifiers.layout for member in node.members)):
            for word, setting in layout.items():
                if word == "scalar" or (word == "row_major" and holds(struct, Matrix)):
                    raise setting.token.error(f"'{word}' is not supported in a buffer.")
        layouts = [_merged(qualifiers, member.qualifiers) for member in node.members for _ in member.declarators]
        if any(each.layout.keys() & {"offset", "align"} for each in layouts):
            placement = tuple((self._in_words(each, "align") or 1, 0) for each in layouts)
            offsets = tuple(self._in_words(each, "offset") for each in layouts)
            struct = replace(struct, placement=placement, offsets=offsets)
        variable = Variable(struct.name, struct, Storage.BUFFER, node.token.span)
        variable.packing = "std140" if "std140" in qualifiers.layout else "std430"
        self.builder.add_global(variable, node.token.span)
        if node.instance:
            variable.aliases = (node.instance.token.value,)
            self.scopes.declare(node.instance.token, Load(variable))
            return
        names = (declarator.token for member in node.members for declarator in member.declarators)
        for position, name in enumerate(names):
            self.scopes.declare(name, access.member(Load(variable), position))


def _check_layout_is_ended(node: _External) -> None:
    """Without its ';', `layout(points) in` would pass for the qualifiers of whatever comes next."""
    words = list(node.qualifiers.words.values())
    of_stages = {name for names in STAGE_SETTINGS.values() for name in names if name != "stream"}
    settings = node.qualifiers.layout.keys() & of_stages
    if settings and words and (len(words) > 1 or not isinstance(node, syntax.Defaults)):
        raise ShaderError("missing ';'.", words[0].span_after)


def _merged(outer: Qualifiers, inner: Qualifiers) -> Qualifiers:
    layout = outer.layout | inner.layout
    if "std430" in inner.layout:
        layout.pop("std140", None)
    return Qualifiers(outer.words | inner.words, layout)
