"""Globals and locals. A global is a uniform unless it is static, or a constant with a value."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gsnb.compiler.front.core.builder import holds_sampler
from gsnb.compiler.front.core.constructors import zero
from gsnb.compiler.front.core.context import is_unsized
from gsnb.compiler.front.core.scopes import Instance, Symbol
from gsnb.compiler.front.hlsl import parser, semantics, types, unity
from gsnb.compiler.front.hlsl.host_notes import HostNotes
from gsnb.compiler.front.hlsl.intrinsics import float_constant
from gsnb.compiler.front.hlsl.named_types import NamedTypes
from gsnb.compiler.front.hlsl.sampler_states import SamplerState, from_block, from_unity_name
from gsnb.compiler.front.hlsl.textures import LOOKUP
from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.host_variables import RowMajorBuffer
from gsnb.compiler.ir.nodes import Assign, Constant, Expression, Load, Statement, Storage, Variable
from gsnb.errors import ShaderError
from gsnb.schedule.types import INT, VEC2, VEC4, Array, Matrix, Sampler, Scalar, Struct, Type, Vector, part_types

# A loop's counter is kept under its name and this mark, for the rest of the block around the loop.
_AFTER_LOOP = " (of the loop)"
_PASSING = (Storage.LOCAL, Storage.PARAMETER, Storage.PRIVATE)


class Variables(NamedTypes):
    is_unity = False

    def __init__(
        self, source: Source, options: SourceOptions, tokens: Sequence[Token], notes: HostNotes, *, is_cg: bool
    ) -> None:
        super().__init__(source, options, is_cg=is_cg)
        self.notes = notes
        self.prologue: list[Statement] = []  # what must run before the globals get their values
        # What is declared only once it is used: the bundled include's names, and what another stage may own.
        self._deferred: dict[str, syntax.Declaration] = {}
        self._texture_types = _texture_types(tokens)
        self._named_as_states = _named_as_states(tokens)
        self._has_row_major = notes.row_major or any(token.value == "row_major" for token in tokens)

    def declare_global(self, node: syntax.Node) -> None:
        if isinstance(node, parser.ConstantBuffer):
            for member in node.members:
                first = len(self.variables)
                self.declare_global(member)
                for variable in self.variables[first:]:
                    variable.aliases += (f"{node.token.value}.{variable.name}",)
        elif not isinstance(node, syntax.Declaration):
            self.statement(node)
        elif unity.is_bundled(node.token) or node.type.token.value == "sampler" or _is_unsupported(node):
            for declarator in node.declarators:
                self._deferred[declarator.token.value] = replace(node, declarators=[declarator])
            if not node.declarators:
                self._deferred[node.type.token.value] = node
        else:
            self._declare_globals(node)

    def builtin_symbol(self, name: Token) -> Symbol | None:
        if counter := self.scopes.find(name.value + _AFTER_LOOP):
            return counter
        if (node := self._deferred.get(name.value)) is None:
            return None
        with self.scopes.outermost():
            if "static" in node.qualifiers.words and unity.is_bundled(node.token):
                assert node.declarators[0].initializer is not None
                return self.initial_value(node.declarators[0].initializer, self.type_of(node.type), name)
            self._declare_globals(self._deferred.pop(name.value))
            return self.scopes.find(name.value)

    def builtin_type(self, name: Token) -> Type | None:
        if name.value in self._deferred and not self._deferred[name.value].declarators:
            struct = self.builtin_symbol(name)
            return struct if isinstance(struct, Struct) else None
        return super().builtin_type(name)

    def builtin_names(self, sort: str) -> Iterable[str]:
        deferred = (
            name for name, node in self._deferred.items() if sort == ("variable" if node.declarators else "type")
        )
        return [*super().builtin_names(sort), *deferred]

    def unknown(self, name: Token, sort: str) -> ShaderError:
        refusal = unity.refusal(name.value)
        return name.error(refusal) if refusal else super().unknown(name, sort)

    def _declare_globals(self, node: syntax.Declaration) -> None:
        words = node.qualifiers.words
        if "groupshared" in words:
            raise words["groupshared"].error("'groupshared' memory is only for compute shaders.")
        for declarator, declared in self.declared(node):
            is_constant = "const" in words and declarator.initializer and not words.keys() & {"uniform", "extern"}
            if ("static" in words or is_constant) and not isinstance(declared, Sampler):
                self.declare_variable(declarator, declared, constant=bool(is_constant))
            else:
                self.scopes.declare(declarator.token, self.host_value(node, declarator, declared, node.token))

    def host_value(self, node: syntax.Declaration, declarator: syntax.Declarator, declared: Type, end: Token) -> Symbol:
        """Declares what the host sets: a uniform, a texture, a buffer or a block of uniforms."""
        name, kind = declarator.token, node.type.token.value
        if kind == "sampler" and not declarator.dimensions and name.value in self._named_as_states:
            declared = declared if name.value in self._texture_types else types.SAMPLER_STATE
        if types.SAMPLER_STATE in (declared, getattr(declared, "element", None)):
            self.check_size(declared, Storage.UNIFORM, name)
            state = self._sampler_state(name) if declared == types.SAMPLER_STATE else None
            return self.samplers.constant(state) if state else zero(declared)
        if kind in (*types.BUFFERS, *types.BYTE_BUFFERS):
            if declarator.dimensions or node.type.dimensions:
                raise name.error("arrays of buffers are not supported.")
            buffer = Variable(name.value, declared, Storage.BUFFER, name.span, packing="tight")
            if isinstance(declared, Array) and self._has_row_major:
                self.check_size(declared.element, Storage.UNIFORM, name)
                buffer = RowMajorBuffer(name.value, declared, Storage.BUFFER, name.span, packing="tight")
                buffer.order = tuple(self._raw_order(declared.element, False))
            self.add_global(buffer, name)
            self.byte_buffers.update([buffer] * (kind in types.BYTE_BUFFERS))
            return Load(buffer)
        if kind in types.BLOCKS and isinstance(declared, Struct) and self.members.get(declared):
            return self._block(name, declared)
        texture = self.scopes.find(name.value.removesuffix("_TexelSize"))
        if declared == VEC4 and isinstance(texture, Load) and texture.type == Sampler("2D"):  # Unity fills this in
            size = self.conversions.convert(self.row("textureSize", texture, zero(INT)), VEC2)
            return fold.apply("construct", VEC4, self.row("/", float_constant(1), size), size)
        if isinstance(declared, Sampler) and (used_as := self._texture_types.get(name.value)):
            declared = used_as if kind == "sampler" else replace(declared, shadow=used_as.shadow)
        variable = self.uniform(declarator, declared, end)
        if is_unsized(variable.type):
            raise name.error(f"'{name.value}' needs a size.")
        self.note_variable(variable, node.type, None)
        if semantic := parser.semantic_of(declarator):
            variable.aliases += (semantics.uniform_name(semantic.value),)
        if name.value in self.notes.textures:
            variable.aliases += (self.notes.textures[name.value],)
        self._apply_property(variable)
        if isinstance(declared, Sampler) and name.value in self.notes.samplers:
            return self.samplers.combined(variable, from_block(self.notes.samplers[name.value], is_combined=True), name)
        return Load(variable)

    def _sampler_state(self, name: Token) -> SamplerState | None:
        if name.value in self.notes.samplers:
            return from_block(self.notes.samplers[name.value], is_combined=False)
        return from_unity_name(name) if self.is_unity else None

    def _raw_order(self, declared: Type, by_rows: bool) -> list[int]:
        """For each word of a tightly packed value, with matrices by columns, its place in the host's own layout."""
        if isinstance(declared, Matrix) and by_rows:
            return [
                row * declared.columns + column for column in range(declared.columns) for row in range(declared.rows)
            ]
        flags = [by_rows] * len(part_types(declared))
        if isinstance(declared, Struct) and self.members.get(declared):
            said = (declaration.qualifiers.words for declaration, _ in self.members[declared])
            flags = ["row_major" in words or (self.notes.row_major and "column_major" not in words) for words in said]
        order: list[int] = []
        for part, flag in zip(part_types(declared), flags, strict=True):
            order += [len(order) + place for place in self._raw_order(part, flag)]
        return order or [0]

    def _block(self, name: Token, struct: Struct) -> Instance:
        """Each member is a uniform, so that a scene can tell its role."""
        members: dict[str, Expression] = {}
        for (declaration, declarator), (member, declared) in zip(self.members[struct], struct.members, strict=True):
            variable = self.uniform(declarator, declared, declaration.token)
            variable.name, variable.aliases = f"{name.value}.{member}", (member,)
            members[member] = Load(variable)
        return Instance(members, members.__getitem__)

    def _apply_property(self, variable: Variable) -> None:
        noted = self.notes.properties.get(variable.name)
        default = noted.default if noted else ()
        if variable.name.startswith("_") and variable.name.endswith("_ST") and variable.type == VEC4:
            default = default or (1.0, 1.0, 0.0, 0.0)  # Unity's tiling and offset of a texture
        if noted and not variable.comment.startswith("["):
            variable.comment = noted.comment
        if default and variable.type == Sampler("2D"):
            variable.initializer = (*default, 1.0, 1.0, 1.0)[:4]
        elif default and isinstance(variable.type, Scalar | Vector):
            numbers = (*default, 0.0, 0.0)[:3] + (default[3:4] or (1.0,)) if default[1:] else default * 4
            whole = fold.apply("construct", VEC4, *map(float_constant, numbers))
            value = fold.fold(self.conversions.convert(whole, variable.type))
            variable.initializer = value.value if isinstance(value, Constant) else None

    def check_writable(self, node: syntax.Node, place: Expression) -> None:
        """Cg and Unity let a shader change a uniform. It then works on a copy of its own."""
        variable = next(walk.loaded(place), None)
        if variable and variable.storage is Storage.UNIFORM:
            if holds_sampler(variable.type):
                raise node.token.error(f"'{variable.name}' is a texture, which can only be read.")
            self.check_size(variable.type, Storage.PRIVATE, node.token)
            uniform = self.variables[self.variables.index(variable)] = replace(variable)
            variable.storage, variable.initializer = Storage.PRIVATE, None
            self.variables.append(variable)
            self.prologue.insert(0, Assign(Load(variable), Load(uniform), variable.span))
        super().check_writable(node, place)

    def statement(self, node: syntax.Node) -> None:
        if isinstance(node, parser.Function):
            self.note_function(node)
        elif isinstance(node, parser.Typedef):
            self.typedef(node.declaration)
        elif isinstance(node, syntax.ForLoop) and isinstance(node.start, syntax.Declaration):
            with self.scopes.nested():
                self.statement(node.start)
                counters = self.scopes.innermost.copy()
                super().statement(replace(node, start=None))
            self.scopes.innermost.update({name + _AFTER_LOOP: symbol for name, symbol in counters.items()})
        else:
            super().statement(node)

    def declare_variables(self, node: syntax.Declaration) -> None:
        words = node.qualifiers.words
        for declarator, declared in self.declared(node):
            if declared in self.streams or (is_unsized(declared) and declarator.initializer is None):
                needs = "can only be a parameter" if declared in self.streams else "needs a size"
                raise declarator.token.error(f"'{declarator.token.value}' {needs}.")
            if "static" in words and "const" not in words:
                self._declare_static(declarator, declared)
            else:
                self.declare_variable(declarator, declared, constant="const" in words)
            if isinstance(symbol := self.scopes.find(declarator.token.value), Load):
                self.note_variable(symbol.variable, node.type, declarator)

    def _declare_static(self, declarator: syntax.Declarator, declared: Type) -> None:
        """A local that keeps its value from call to call, within one run of the shader."""
        name = declarator.token
        with self.builder.block() as effects:
            given = declarator.initializer and self.initial_value(declarator.initializer, declared, name)
        value = fold.fold(given) if given else zero(declared)
        if effects or holds_sampler(declared) or any(v.storage in _PASSING for v in walk.loaded(value)):
            raise name.error("a static local must start from constants and uniforms.")
        variable = self.add_global(Variable(name.value, value.type, Storage.PRIVATE, name.span), name)
        self.prologue.append(Assign(Load(variable), value, name.span))
        self.scopes.declare(name, Load(variable))


def _is_unsupported(node: syntax.Declaration) -> bool:
    return "groupshared" in node.qualifiers.words or types.why_unsupported(node.type.token.value) is not None


def _named_as_states(tokens: Sequence[Token]) -> set[str]:
    """The first arguments of the methods that sample, since a plain `sampler` may be a texture or only a state."""
    calls = zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)
    return {
        first.value for mark, name, _, first in calls if mark.value == "." and re.match("Sample|Gather", name.value)
    }


def _texture_types(tokens: Sequence[Token]) -> dict[str, Sampler]:
    """What only a texture's use tells: the dimension of a plain `sampler`, and whether depths are compared."""
    found = {}
    for first, mark, last in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if mark.value == "." and re.match("(Sample|Gather)Cmp", last.value):
            found[first.value] = Sampler("2D", shadow=True)
        elif mark.value == "(" and (lookup := LOOKUP.fullmatch(first.value)):
            found[last.value] = Sampler(types.DIMENSIONS.get(lookup[2], "Buffer"), arrayed=bool(lookup[3]))
    return found
