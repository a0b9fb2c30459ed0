"""Globals. One is a uniform unless it is static, or a constant with a value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.values import float_constant, holds_sampler, is_unsized, zero
from gsnb.compiler.front.hlsl import parser, semantics, types, unity
from gsnb.compiler.front.hlsl.host_notes import HostNotes
from gsnb.compiler.front.hlsl.sampler_states import SamplerState, from_block, from_unity_name
from gsnb.compiler.front.hlsl.texture_reads import LOOKUP
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import WORD, Token
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.front.walkers.scopes import Instance, Symbol
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Assign, Constant, Expression, Load, Statement, Storage, Variable
from gsnb.schedule.types import INT, VEC2, VEC4, Array, Matrix, Sampler, Scalar, Struct, Type, Vector, part_types

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering

# Unity fills in a float4 that has a texture's name and this ending.
_TEXEL_SIZE = "_TexelSize"


class HlslGlobals(Walker["HlslLowering"]):
    def __init__(self, parts: HlslLowering, tokens: Sequence[Token], notes: HostNotes) -> None:
        super().__init__(parts)
        self._notes, self.properties = notes, notes.properties
        self.prologue: list[Statement] = []  # what must run before the globals get their values
        # Declared on first use: the names of the Unity include, unsupported types that only another stage uses,
        # and the size of a texture, which may come before the texture does.
        self.deferred: dict[str, syntax.Declaration] = {}
        self._mentioned = {token.value for token in tokens}
        self._texture_types = _texture_types(tokens)
        self._named_as_states = _named_as_states(tokens)
        self._has_row_major = notes.row_major or any(token.value == "row_major" for token in tokens)

    def declare_global(self, node: syntax.Node) -> None:
        if isinstance(node, parser.ConstantBuffer):
            for member in node.members:
                first = len(self.builder.variables)
                self.declare_global(member)
                for variable in self.builder.variables[first:]:
                    variable.aliases += (f"{node.token.value}.{variable.name}",)
        elif not isinstance(node, syntax.Declaration):
            self.parts.statements.statement(node)
        elif unity.is_bundled(node.token) or node.type.token.value == "sampler" or _is_unsupported(node):
            for declarator in node.declarators:
                self.deferred[declarator.token.value] = replace(node, declarators=[declarator])
            if not node.declarators:
                self.deferred[node.type.token.value] = node
        else:
            sizes = {each.token.value: each for each in node.declarators if self._may_be_texel_size(each)}
            self.deferred |= {name: replace(node, declarators=[size]) for name, size in sizes.items()}
            others = [each for each in node.declarators if each.token.value not in sizes]
            self._declare_globals(replace(node, declarators=others))

    def _may_be_texel_size(self, node: syntax.Declarator) -> bool:
        texture = node.token.value.removesuffix(_TEXEL_SIZE)
        is_known = texture != node.token.value and (texture in self._mentioned or texture in self.deferred)
        return is_known and node.initializer is None

    def declare_deferred(self, name: Token) -> Symbol | None:
        if (node := self.deferred.get(name.value)) is None:
            return None
        with self.scopes.outermost():
            if "static" in node.qualifiers.words and unity.is_bundled(node.token):
                (declarator, declared), *_ = self.parts.declarations.declared(node)
                assert declarator.initializer is not None
                return self.parts.declarations.initial_value(declarator.initializer, declared, name)
            self._declare_globals(self.deferred.pop(name.value))
            return self.scopes.find(name.value)

    def _declare_globals(self, node: syntax.Declaration) -> None:
        words = node.qualifiers.words
        if "groupshared" in words:
            raise words["groupshared"].error("'groupshared' memory is only for compute shaders.")
        for declarator, declared in self.parts.declarations.declared(node):
            is_constant = "const" in words and declarator.initializer and not words.keys() & {"uniform", "extern"}
            if ("static" in words or is_constant) and not isinstance(declared, Sampler):
                self.parts.declarations.declare_variable(declarator, declared, constant=bool(is_constant))
            else:
                self.scopes.declare(declarator.token, self.host_value(node, declarator, declared, node.token))

    def host_value(self, node: syntax.Declaration, declarator: syntax.Declarator, declared: Type, end: Token) -> Symbol:
        """Declares what the host sets: a uniform, a texture, a buffer or a block of uniforms."""
        name, kind = declarator.token, node.type.token.value
        if kind == "sampler" and not declarator.dimensions and name.value in self._named_as_states:
            declared = declared if name.value in self._texture_types else types.SAMPLER_STATE
        if types.SAMPLER_STATE in (declared, getattr(declared, "element", None)):
            self.builder.check_size(declared, Storage.UNIFORM, name.span)
            state = self._sampler_state(name) if declared == types.SAMPLER_STATE else None
            return self.parts.textures.samplers.constant(state) if state else zero(declared)
        if kind in (*types.BUFFERS, *types.BYTE_BUFFERS):
            if declarator.dimensions or node.type.dimensions:
                raise name.error("arrays of buffers are not supported.")
            buffer = Variable(name.value, declared, Storage.BUFFER, name.span, packing="tight")
            if isinstance(declared, Array) and self._has_row_major:
                self.builder.check_size(declared.element, Storage.UNIFORM, name.span)
                buffer.row_major_order = tuple(self._raw_order(declared.element, False))
            self.builder.add_global(buffer, name.span)
            if kind in types.BYTE_BUFFERS:
                self.parts.textures.byte_buffers.add(buffer)
            return Load(buffer)
        if kind in types.BLOCKS and isinstance(declared, Struct) and self.parts.declarations.members.get(declared):
            return self._block(name, declared)
        if declared == VEC4 and name.value.endswith(_TEXEL_SIZE) and (size := self._texel_size(name)):
            return size
        if isinstance(declared, Sampler) and (used_as := self._texture_types.get(name.value)):
            declared = used_as if kind == "sampler" else replace(declared, shadow=used_as.shadow)
        variable = self.parts.declarations.uniform(declarator, declared, end)
        if is_unsized(variable.type):
            raise name.error(f"'{name.value}' needs a size.")
        self.parts.declarations.note_variable(variable, node.type, None)
        if semantic := parser.semantic_of(declarator):
            variable.aliases += (semantics.uniform_name(semantic.value),)
        if name.value in self._notes.textures:
            variable.aliases += (self._notes.textures[name.value],)
        self._apply_property(variable, unity.is_bundled(name))
        if isinstance(declared, Sampler) and name.value in self._notes.samplers:
            state = from_block(self._notes.samplers[name.value], is_combined=True)
            return self.parts.textures.samplers.combined(variable, state, name)
        return Load(variable)

    def _texel_size(self, name: Token) -> Expression | None:
        texture = self.parts.names.symbol(Token(WORD, name.value.removesuffix(_TEXEL_SIZE), name.shown))
        if not (isinstance(texture, Load) and texture.type == Sampler("2D")):
            return None
        size = self.conversions.convert(self.builder.row("textureSize", texture, zero(INT)), VEC2)
        return fold.apply("construct", VEC4, self.builder.row("/", float_constant(1), size), size)

    def _sampler_state(self, name: Token) -> SamplerState | None:
        if name.value in self._notes.samplers:
            return from_block(self._notes.samplers[name.value], is_combined=False)
        return from_unity_name(name) if self.parts.is_unity else None

    def _raw_order(self, declared: Type, by_rows: bool) -> list[int]:
        """For each word of a tightly packed value, with matrices by columns, its place in the host's own layout."""
        if isinstance(declared, Matrix) and by_rows:
            rows, columns = declared.rows, declared.columns
            return [row * columns + column for column in range(columns) for row in range(rows)]
        flags = [by_rows] * len(part_types(declared))
        if isinstance(declared, Struct) and self.parts.declarations.members.get(declared):
            said = (declaration.qualifiers.words for declaration, _ in self.parts.declarations.members[declared])
            flags = ["row_major" in words or (self._notes.row_major and "column_major" not in words) for words in said]
        order: list[int] = []
        for part, flag in zip(part_types(declared), flags, strict=True):
            order += [len(order) + place for place in self._raw_order(part, flag)]
        return order or [0]

    def _block(self, name: Token, struct: Struct) -> Instance:
        """Each member is a uniform, so that a scene can tell its role."""
        members: dict[str, Expression] = {}
        written = self.parts.declarations.members[struct]
        for (declaration, declarator), (member, declared) in zip(written, struct.members, strict=True):
            variable = self.parts.declarations.uniform(declarator, declared, declaration.token)
            variable.name, variable.aliases = f"{name.value}.{member}", (member,)
            members[member] = Load(variable)
        return Instance(members, members.__getitem__)

    def _apply_property(self, variable: Variable, is_bundled: bool) -> None:
        noted = self.properties.get(variable.name)
        default = noted.default if noted else ()
        if variable.name.startswith("_") and variable.name.endswith("_ST") and variable.type == VEC4:
            default = default or (1.0, 1.0, 0.0, 0.0)  # Unity's tiling and offset of a texture
        if is_bundled:
            default = default or unity.MATERIAL_TEXTURES.get(variable.name, ())
        if noted and not variable.comment.startswith("["):
            variable.comment = noted.comment
        if default and variable.type == Sampler("2D"):
            variable.initializer = (*default, 1.0, 1.0, 1.0)[:4]
        elif default and isinstance(variable.type, Scalar | Vector):
            numbers = (*default, 0.0, 0.0)[:3] + (default[3:4] or (1.0,)) if default[1:] else default * 4
            whole = fold.apply("construct", VEC4, *map(float_constant, numbers))
            value = fold.fold(self.conversions.convert(whole, variable.type))
            variable.initializer = value.value if isinstance(value, Constant) else None

    def copy_if_uniform(self, place: Expression, where: Token) -> None:
        """Cg and Unity let a shader change a uniform. It then works on a copy of its own."""
        variable = next(walk.loaded(place), None)
        if variable and variable.storage is Storage.UNIFORM:
            if holds_sampler(variable.type):
                raise where.error(f"'{variable.name}' is a texture, which can only be read.")
            self.builder.check_size(variable.type, Storage.PRIVATE, where.span)
            uniform = self.builder.variables[self.builder.variables.index(variable)] = replace(variable)
            variable.storage, variable.initializer = Storage.PRIVATE, None
            self.builder.variables.append(variable)
            self.prologue.insert(0, Assign(Load(variable), Load(uniform), variable.span))


def _is_unsupported(node: syntax.Declaration) -> bool:
    return "groupshared" in node.qualifiers.words or types.why_unsupported(node.type.token.value) is not None


def _named_as_states(tokens: Sequence[Token]) -> set[str]:
    """The first arguments of the methods that sample, since a plain `sampler` may be a texture or only a state."""
    calls = zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)
    return {first.value for dot, name, _, first in calls if dot.value == "." and re.match("Sample|Gather", name.value)}


def _texture_types(tokens: Sequence[Token]) -> dict[str, Sampler]:
    """What only a texture's use tells: the dimension of a plain `sampler`, and whether depths are compared."""
    found = {}
    for first, mark, last in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if mark.value == "." and re.match("(Sample|Gather)Cmp", last.value):
            found[first.value] = Sampler("2D", shadow=True)
        elif mark.value == "(" and (lookup := LOOKUP.fullmatch(first.value)):
            found[last.value] = Sampler(types.DIMENSIONS[lookup[2]], arrayed=bool(lookup[3]))
    return found
