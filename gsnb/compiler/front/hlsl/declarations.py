"""Structs with their semantics and methods, typedefs, parameters and local variables."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.typed import check_nesting
from gsnb.compiler.front.builder.values import empty_struct, holds_sampler, is_unsized, width, zero
from gsnb.compiler.front.hlsl.parser import StructName, arguments_of, semantic_of
from gsnb.compiler.front.hlsl.types import BUFFERS, BYTE_BUFFERS
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import WORD, Token
from gsnb.compiler.front.walkers.declarations import DeclarationWalker
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Assign, Expression, Load, Storage, Variable
from gsnb.schedule.types import Array, Struct, Type, scalar_count

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering

# The variables that a shader's own code may write.
WRITABLE = (Storage.LOCAL, Storage.PARAMETER, Storage.PRIVATE)

StructMember = tuple[syntax.Declaration, syntax.Declarator]


class HlslDeclarations(DeclarationWalker["HlslLowering"]):
    def __init__(self, parts: HlslLowering) -> None:
        super().__init__(parts)
        self.members: dict[Struct, list[StructMember]] = {}
        self.semantics: dict[Variable, Token] = {}  # of parameters and locals

    def type_of(self, node: syntax.TypeName) -> Type:
        if not isinstance(node, StructName):
            return super().type_of(node)
        inherited = self.type_of(syntax.TypeName(node.base, [])) if node.base else None
        if node.base and inherited not in self.members:
            raise node.base.error(f"'{node.base.value}' is not a struct.")
        for member in node.members or ():
            if static := member.qualifiers.words.get("static"):
                raise static.error("static members are not supported. Declare it outside the struct.")
        own = [(member, declarator) for member in node.members or () for declarator in member.declarators]
        members = [*(self.members[inherited] if isinstance(inherited, Struct) else ()), *own]
        # Each struct has its own semantics, so those with no name must not compare equal.
        name = node.token
        label = Token(WORD, f"unnamed{len(self.members)}", name.shown) if name.value == "struct" else name
        declarations = list(dict.fromkeys(declaration for declaration, _ in members))
        struct = self.struct_of(label, declarations) if members else empty_struct(label.value)
        self.scopes.declare(label, struct)
        self.members[struct] = members
        self.parts.calls.note_methods(struct, node.methods, inherited)
        return self.array_of(struct, node.dimensions, name)

    def typedef(self, node: syntax.Declaration) -> None:
        for declarator, declared in self.declared(node):
            check_nesting(declared, declarator.token.span)
            if self.scopes.innermost.get(declarator.token.value) != declared:
                self.scopes.declare(declarator.token, declared)

    def parameter(self, node: syntax.Declaration) -> Variable:
        if node.type.token.value in (*BUFFERS, *BYTE_BUFFERS):
            raise node.type.token.error("a buffer cannot be a parameter. Use it by its own name.")
        without_default = [replace(declarator, initializer=None) for declarator in node.declarators]
        variable = super().parameter(replace(node, declarators=without_default))
        self.note_variable(variable, node.type, node.declarators[0] if node.declarators else None)
        return variable

    def note_variable(self, variable: Variable, named: syntax.TypeName, declarator: syntax.Declarator | None) -> None:
        """Notes a variable's semantic, and how many channels it has if it is a texture."""
        if declarator and (semantic := semantic_of(declarator)):
            self.semantics[variable] = semantic
        if holds_sampler(variable.type) and (arguments := arguments_of(named.token)):
            self.parts.textures.channels[variable] = width(self.type_of(syntax.TypeName(arguments[0], []))) or 4

    def initial_value(self, node: syntax.Node, target: Type, name: Token, depth: int = 0) -> Expression:
        """HLSL ignores inner braces: a list gives its numbers in order, whatever the shape of the target."""
        if not isinstance(node, syntax.InitializerList):
            return super().initial_value(node, target, name)
        values = self.parts.expressions.values(list(_listed(node)))
        if isinstance(target, Array) and target.length is None and (each := scalar_count(target.element)):
            target = Array(target.element, -(-sum(scalar_count(value.type) for value in values) // each) or 1)
        return self.parts.constructors.from_numbers(target, values, node.token.span)

    def declare_variables(self, node: syntax.Declaration) -> None:
        words = node.qualifiers.words
        for declarator, declared in self.declared(node):
            if declared in self.parts.streams or (is_unsized(declared) and declarator.initializer is None):
                needs = "can only be a parameter" if declared in self.parts.streams else "needs a size"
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
        with self.code.block() as effects:
            given = declarator.initializer and self.initial_value(declarator.initializer, declared, name)
        value = fold.fold(given) if given else zero(declared)
        if effects or holds_sampler(declared) or any(v.storage in WRITABLE for v in walk.loaded(value)):
            raise name.error("a static local must start from constants and uniforms.")
        variable = self.builder.add_global(Variable(name.value, value.type, Storage.PRIVATE, name.span), name.span)
        self.parts.globals.prologue.append(Assign(Load(variable), value, name.span))
        self.scopes.declare(name, Load(variable))


def _listed(node: syntax.Node) -> Iterator[syntax.Node]:
    pending = [node]
    while pending:
        if isinstance(item := pending.pop(), syntax.InitializerList):
            pending += reversed(item.items)
        else:
            yield item
