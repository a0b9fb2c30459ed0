"""Calls of the user's functions, built-in functions and constructors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from gsnb.compiler.front.core import access
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.builder import holds_sampler
from gsnb.compiler.front.core.constructors import construct_numeric, zero
from gsnb.compiler.front.core.expressions import Expressions
from gsnb.compiler.front.core.overloads import best_functions, no_match, spell_call
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import builtins, fold, walk
from gsnb.compiler.ir.nodes import Assign, Call, Constant, Expression, Function, Load, Storage, Variable
from gsnb.errors import ShaderError
from gsnb.schedule.types import INT, Array, Matrix, Sampler, Struct, Type, part_types


class Calls(Expressions):
    def invocation(self, node: syntax.Invocation) -> Expression | None:
        if isinstance(node.callee, syntax.Field):
            return self.method(node, node.callee)
        if target := self._constructed_type(node.callee):
            return self.construct(target, self.values(node.arguments), node.token)
        name = node.token
        if not isinstance(node.callee, syntax.Name):
            raise name.error("only a function or a type can be called. Is an operator missing?")
        overloads = self.functions.get(name.value, [])
        is_builtin = self.is_builtin_function(name)
        if not overloads and not is_builtin:
            if self.scopes.find(name.value):
                raise name.error(f"'{name.value}' is not a function. Is an operator missing?")
            raise self.unknown(name, "function")
        arguments, places = self.arguments(node)
        types = [argument.type for argument in arguments]
        best = best_functions(overloads, types, self.conversions)
        if len(best) > 1:
            choices = " and ".join(spell_call(name.value, _spell_parameters(function)) for function in best[:2])
            raise name.error(f"{spell_call(name.value, types)} fits {choices} equally well.")
        if best:
            return self.call(best[0], arguments, places, node)
        if is_builtin:
            return self.builtin_call(node, arguments)
        raise self.no_overload(name, arguments, ())

    def arguments(self, node: syntax.Invocation) -> tuple[list[Expression], list[Expression]]:
        """The arguments' values, from left to right, and the places of those that may be out arguments."""
        overloads = self.functions.get(node.token.value, [])
        written = {i for f in overloads for i, parameter in enumerate(f.parameters) if parameter.direction != "in"}
        count, results = len(node.arguments), builtins.OUT_RESULTS.get(node.token.value, (None, ()))[1]
        outs = range(max(count - len(results), 0), count)
        values, places = self.builder.values_and_places(node.arguments, self.value, {*written, *outs})
        return [places[i] if i in outs else value for i, value in enumerate(values)], places

    def no_overload(
        self, name: Token, arguments: Sequence[Expression], rows: Sequence[Sequence[object]]
    ) -> ShaderError:
        own = [_spell_parameters(function) for function in self.functions.get(name.value, [])]
        return name.error(no_match(name.value, [argument.type for argument in arguments], [*own, *rows]))

    def call(
        self, function: Function, values: Sequence[Expression], places: Sequence[Expression], node: syntax.Invocation
    ) -> Expression | None:
        """Calls one of the user's functions, copying its out arguments in and out."""
        span = node.token.span
        passed: list[Expression] = []
        copies: list[tuple[Expression, Expression]] = []
        mentions = Counter(walk.loaded(*places))
        for position, (parameter, value, place) in enumerate(zip(function.parameters, values, places, strict=True)):
            if parameter.direction == "in":
                passed.append(self.conversions.convert(value, parameter.type))
                continue
            self.check_writable(node.arguments[position], place)
            whole = place.variable if isinstance(place, Load) and place.type == parameter.type else None
            if whole and whole.storage is Storage.LOCAL and mentions[whole] == 1 and value == place:
                passed.append(place)
                continue
            # An out argument starts as it was, so that a function that leaves it alone changes nothing.
            convertible = self.conversions.cost(value.type, parameter.type) is not None
            start = self.conversions.convert(value, parameter.type) if convertible else zero(parameter.type)
            passed.append(self.builder.temporary(parameter.name, start))
            copies.append((self.builder.pinned(place), passed[-1]))
        result = Variable(f"{function.name}_result", function.result, Storage.LOCAL, span) if function.result else None
        self.builder.add(Call(function, tuple(passed), result, span))
        self.builder.add(*(Assign(place, self.conversions.convert(copy, place.type), span) for place, copy in copies))
        return Load(result) if result else None

    def table_call(self, row: str, node: syntax.Invocation, arguments: Sequence[Expression]) -> Expression | None:
        """Calls a function of the table of built-ins, which the user may know by another name."""
        name = node.token
        if row in builtins.OUT_RESULTS:
            return self._call_with_results(row, node, arguments)
        if (
            self.stage != "fragment"
            and builtins.fragment_only(row)
            and not all(isinstance(a, Constant) for a in arguments)
        ):
            raise name.error(f"'{name.value}' works only in a fragment shader.")
        result = self.apply_row(row, arguments)
        if result is None:
            raise self.no_overload(name, arguments, [signature.parameters for signature in builtins.overloads(row)])
        return result

    def _call_with_results(self, row: str, node: syntax.Invocation, given: Sequence[Expression]) -> Expression | None:
        returned, written = builtins.OUT_RESULTS[row]
        first_out = max(len(given) - len(written), 0)
        # The inputs are copied, since a result may be stored over one of them.
        inputs = [self.builder.temporary(f"{row}_input", value) for value in given[:first_out]]
        results = [self.apply_row(out_row, inputs) for out_row in written]
        places = [self.builder.pinned(place) for place in given[first_out:]]
        for position, result in enumerate(results):
            if result is None:
                signatures = builtins.overloads(written[0])
                rows = [(*s.parameters, *[f"out {s.result}"] * len(written)) for s in signatures]
                raise self.no_overload(node.token, given, rows)
            place, argument = places[position], node.arguments[first_out + position]
            self.check_writable(argument, place)
            stored = self.coerce(result, place.type, argument.token, f"the result of {row}")
            self.builder.add(Assign(place, stored, node.token.span))
        return self.apply_row(returned, inputs) if returned else None

    def method(self, node: syntax.Invocation, callee: syntax.Field) -> Expression | None:
        name = callee.token
        if name.value != "length" or node.arguments:
            raise name.error(f"there is no method '{name.value}' with these arguments; the only one is length().")
        found = self.instance_in(callee.base)
        if found and len(found[2]) < len(found[0].lengths):
            return Constant(INT, found[0].lengths[len(found[2])])
        base = self.operand(callee.base)
        if (count := access.length(base)) is not None:
            return Constant(INT, count)
        if not isinstance(base.type, Array):
            raise name.error(f"{article(base.type)} has no length().")
        root = walk.root_variable(base)
        if root is None or root.storage is not Storage.BUFFER:
            raise name.error("this array has no size, so it has no length(). Declare it with a size.")
        return fold.apply("length_of", INT, base)

    def _constructed_type(self, callee: syntax.Node) -> Type | None:
        dimensions = []
        while isinstance(callee, syntax.Subscript):
            dimensions.append(callee.index)
            callee = callee.base
        element = self.constructible_type(callee.token) if isinstance(callee, syntax.Name) else None
        return element and self.array_of(element, dimensions[::-1], callee.token)

    def constructible_type(self, name: Token) -> Type | None:
        return self.find_type(name)

    def construct(self, target: Type, arguments: Sequence[Expression], where: Token) -> Expression:
        if isinstance(target, Array | Struct):
            return self.compose(target, arguments, where)
        if isinstance(target, Sampler):
            raise where.error("a sampler cannot be made in a shader. Declare it as a uniform.")
        return construct_numeric(self.builder, target, arguments, where)

    def compose(self, target: Type, parts: Sequence[Expression], where: Token) -> Expression:
        """A value from its direct parts. These also give an array the sizes that it lacks."""
        if isinstance(target, Array) and parts:
            target = Array(fill_sizes(target.element, parts[0].type), target.length or len(parts))
        if holds_sampler(target):
            raise where.error(f"{article(target)} holds a sampler, so it cannot be made in a shader.")
        self.check_size(target, Storage.CONSTANT, where)
        types = part_types(target)
        if len(types) != len(parts) or not parts:
            noun = "member" if isinstance(target, Struct) else "column" if isinstance(target, Matrix) else "element"
            raise where.error(f"{article(target)} has {len(types) or 'some'} {noun}(s), but got {len(parts)}.")
        names = (
            [f"'{name}'" for name, _ in target.members] if isinstance(target, Struct) else ["each part"] * len(parts)
        )
        converted = (self.coerce(part, kind, where, name) for part, kind, name in zip(parts, types, names, strict=True))
        return fold.apply("construct", target, *converted)


def fill_sizes(declared: Type, given: Type) -> Type:
    """The declared type, with any missing array sizes taken from the type of its value."""
    if isinstance(declared, Array) and isinstance(given, Array):
        return Array(fill_sizes(declared.element, given.element), declared.length or given.length)
    return declared


def _spell_parameters(function: Function) -> list[str]:
    return [f"{p.type}" if p.direction == "in" else f"{p.direction} {p.type}" for p in function.parameters]
