"""Types, structs, initialisers, parameters, and the variables that every language has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Sized
from functools import partial
from typing import Literal

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder.sizing import fill_sizes
from gsnb.compiler.front.builder.typed import check_nesting
from gsnb.compiler.front.builder.values import holds_sampler, is_unsized
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Parts, Walker
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Constant, Expression, Load, Storage, Variable
from gsnb.schedule.types import Array, Struct, Type, part_types


class DeclarationWalker(Walker[Parts]):
    def type_of(self, node: syntax.TypeName) -> Type:
        """The type that a node names. A struct that it defines is declared on the way."""
        name = node.token
        base: Type | None
        if node.members is not None:
            base = self.struct_of(name, node.members)
            if name.value != "struct":
                self.scopes.declare(name, base)
        elif (base := self.parts.names.find_type(name)) is None:
            if name.value == "void":
                raise name.error("nothing can have the type void.")
            raise self.parts.names.unknown(name, "type")
        return self.array_of(base, node.dimensions, name)

    def array_of(self, element: Type, dimensions: Sequence[syntax.Node | None], where: Token) -> Type:
        whole_number, allowed = self.parts.expressions.whole_number, range(1, limits.ARRAY_LENGTH + 1)
        for size in reversed(dimensions):
            element = Array(element, whole_number(size, "an array's size", allowed) if size else None)
            check_nesting(element, where.span)
        return element

    def declared(self, node: syntax.Declaration) -> Iterator[tuple[syntax.Declarator, Type]]:
        """Each name of a declaration, with its type."""
        base = self.type_of(node.type)
        for declarator in node.declarators:
            yield declarator, self.array_of(base, declarator.dimensions, declarator.token)

    def struct_of(self, name: Token, members: Sequence[syntax.Declaration], *, open_ended: bool = False) -> Struct:
        """With `open_ended`, the last member may be an array with no size."""
        fields: dict[str, Type] = {}
        for declaration in members:
            for declarator, member_type in self.declared(declaration):
                where = declarator.token
                if where.value in fields:
                    raise where.error(f"'{where.value}' is already a member.")
                if declarator.initializer:
                    raise where.error("a member cannot have an initial value.")
                is_last = open_ended and declarator is members[-1].declarators[-1]
                if is_unsized(member_type.element if is_last and isinstance(member_type, Array) else member_type):
                    raise where.error(f"'{where.value}' needs a size.")
                fields[where.value] = member_type
        if not fields:
            raise name.error("a struct needs at least one member.")
        struct = Struct("unnamed" if name.value == "struct" else name.value, tuple(fields.items()))
        check_nesting(struct, name.span)
        return struct

    def initial_value(self, node: syntax.Node, target: Type, name: Token, depth: int = 0) -> Expression:
        """An initialiser's value, which has the target's type with any missing array sizes filled in."""
        if not isinstance(node, syntax.InitializerList):
            value, what = self.parts.expressions.value(node), f"the value of '{name.value}'"
            return self.builder.coerce(value, fill_sizes(target, value.type), node.token.span, what)
        types = [target.element] * len(node.items) if isinstance(target, Array) else part_types(target)
        if not types or depth > limits.TYPE_NESTING + 2:
            raise node.token.error(f"{self.printer.a(target)} cannot be given this list of values.")
        if len(types) != len(node.items):
            given = len(node.items)
            raise node.token.error(f"{self.printer.a(target)} has {len(types)} parts, but this list has {given}.")
        pairs = list(zip(node.items, types, strict=True))
        parts = self.code.in_order(pairs, lambda pair: self.initial_value(*pair, name, depth + 1))
        return self.parts.constructors.compose(target, parts, node.token.span)

    def declare_variables(self, node: syntax.Declaration) -> None:
        for declarator, declared in self.declared(node):
            self.declare_variable(declarator, declared, constant="const" in node.qualifiers.words)

    def declare_variable(self, node: syntax.Declarator, declared: Type, *, constant: bool) -> None:
        """A local, or outside functions a global. A constant whose value is known takes no storage."""
        name = node.token
        refuse_sampler(declared, name)
        if constant and node.initializer is None:
            raise name.error(f"the constant '{name.value}' needs a value.")
        value = self.initial_value(node.initializer, declared, name) if node.initializer else None
        self.bind_variable(name, declared, value, constant=constant)

    def bind_variable(self, name: Token, declared: Type, value: Expression | None, *, constant: bool) -> None:
        """The rest of `declare_variable`, once the value is lowered."""
        declared = value.type if value else declared
        if value and constant and isinstance(known := fold.fold(value), Constant):
            self.scopes.declare(name, self.builder.named_constant(name.value, known, name.span))
            return
        if not constant and (earlier := self.give_size(name, declared)):
            if value:
                self.code.assign(Load(earlier), value, name.span)
            return
        variable = self.builder.variable(name.value, declared, value, name.span, is_global=self.scopes.is_global)
        if constant:
            self.builder.read_only.add(variable)
        if value is None:
            self.parts.marker.unset(variable)
        self.scopes.declare(name, Load(variable))

    def give_size(self, name: Token, declared: Type) -> Variable | None:
        """Takes a second declaration of an array that had no size as giving it one, and returns that array."""
        earlier = self.scopes.innermost.get(name.value)
        if not isinstance(earlier, Load) or not is_unsized(earlier.type):
            return None
        if fill_sizes(earlier.type, declared) != declared:
            return None
        self.builder.check_size(declared, earlier.variable.storage, name.span)
        earlier.variable.type = declared
        self.builder.resized.add(earlier.variable)
        return earlier.variable

    def uniform(self, node: syntax.Declarator, declared: Type, end: Token) -> Variable:
        """Makes a uniform, without giving it a name in any scope. Its comment is the one that follows `end`."""
        name = node.token
        variable = Variable(name.value, declared, Storage.UNIFORM, name.span, comment=end.trailing_comment)
        if node.initializer:
            if not (value := self.code.constant(partial(self.initial_value, node.initializer, declared, name))):
                raise node.initializer.token.error("the initial value of a uniform must be constant.")
            variable.type, variable.initializer = value.type, value.value
        return self.builder.add_global(variable, name.span)

    def parameter(self, node: syntax.Declaration) -> Variable:
        name = node.declarators[0].token if node.declarators else node.token
        declared = self.type_of(node.type)
        if node.declarators:
            declared = self.array_of(declared, node.declarators[0].dimensions, name)
            if node.declarators[0].initializer:
                raise name.error("a parameter cannot have a default value.")
        if is_unsized(declared):
            raise name.error("an array parameter needs a size.")
        self.builder.check_size(declared, Storage.PARAMETER, name.span)
        words = node.qualifiers.words
        direction: Literal["in", "out", "inout"] = "in"
        if "inout" in words or "out" in words:
            direction = "inout" if "inout" in words or "in" in words else "out"
        label = name.value if node.declarators else "unused"
        variable = Variable(label, declared, Storage.PARAMETER, name.span, direction=direction)
        if "const" in words:
            self.builder.read_only.add(variable)
        return variable

    def result_type(self, node: syntax.TypeName) -> Type | None:
        if node.token.value == "void" and not node.dimensions:
            return None
        result = self.type_of(node)
        if is_unsized(result) or holds_sampler(result):
            raise node.token.error("a function cannot return a sampler, nor an array with no size.")
        self.builder.check_size(result, Storage.LOCAL, node.token.span)
        return result


def refuse_sampler(declared: Type, name: Token) -> None:
    if holds_sampler(declared):
        raise name.error("a sampler can only be a uniform or a function's parameter.")


def check_room_for_overload(overloads: Sized, name: Token) -> None:
    if len(overloads) >= limits.OVERLOADS:
        raise name.error(f"a function may have at most {limits.OVERLOADS} overloads.")
