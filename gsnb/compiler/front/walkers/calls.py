"""Calls of the user's functions, built-in functions and constructors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.overloads import best_functions, no_match
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Parts, Walker
from gsnb.compiler.ir import builtins, fold, walk
from gsnb.compiler.ir.nodes import Constant, Expression, Function, Storage
from gsnb.errors import ShaderError
from gsnb.schedule.types import INT, Array, Type


class CallWalker(Walker[Parts], ABC):
    @abstractmethod
    def is_builtin_function(self, name: Token) -> bool: ...

    @abstractmethod
    def builtin_call(self, node: syntax.Invocation, arguments: list[Expression]) -> Expression | None:
        """Lowers a call that fits none of the user's functions, where `is_builtin_function` knows the name."""

    def invocation(self, node: syntax.Invocation) -> Expression | None:
        if isinstance(node.callee, syntax.FieldAccess):
            return self.method(node, node.callee)
        if target := self._constructed_type(node.callee):
            parts = self.parts.expressions.values(node.arguments)
            return self.parts.constructors.construct(target, parts, node.token.span)
        name = node.token
        if not isinstance(node.callee, syntax.Name):
            raise name.error("only a function or a type can be called. Is an operator missing?")
        overloads = self.parts.functions.get(name.value, [])
        is_builtin = self.is_builtin_function(name)
        if not overloads and not is_builtin:
            if self.scopes.find(name.value):
                raise name.error(f"'{name.value}' is not a function. Is an operator missing?")
            raise self.parts.names.unknown(name, "function")
        arguments, places = self.arguments(node)
        types = [argument.type for argument in arguments]
        best = best_functions(overloads, types, self.conversions)
        if len(best) > 1:
            choices = " and ".join(self.printer.call(name.value, self._parameters(function)) for function in best[:2])
            raise name.error(f"{self.printer.call(name.value, types)} fits {choices} equally well.")
        if best:
            return self.call(best[0], arguments, places, node)
        if is_builtin:
            return self.builtin_call(node, arguments)
        raise self.no_overload(name, arguments, ())

    def arguments(self, node: syntax.Invocation) -> tuple[list[Expression], list[Expression]]:
        """The arguments' values, from left to right, and the places of those that may be out arguments."""
        overloads = self.parts.functions.get(node.token.value, [])
        written = {i for f in overloads for i, parameter in enumerate(f.parameters) if parameter.direction != "in"}
        count = len(node.arguments)
        outs = range(max(count - self.builtin_outs(node.token.value), 0), count)
        values, places = self.code.values_and_places(node.arguments, self.parts.expressions.value, {*written, *outs})
        return [places[i] if i in outs else value for i, value in enumerate(values)], places

    def builtin_outs(self, name: str) -> int:
        """How many of its last arguments a built-in function writes to."""
        return len(builtins.OUT_RESULTS[name][1]) if name in builtins.OUT_RESULTS else 0

    def no_overload(
        self, name: Token, arguments: Sequence[Expression], rows: Sequence[Sequence[Type | str]]
    ) -> ShaderError:
        own = [self._parameters(function) for function in self.parts.functions.get(name.value, [])]
        return name.error(no_match(self.printer, name.value, [argument.type for argument in arguments], [*own, *rows]))

    def _parameters(self, function: Function) -> list[str]:
        return [f"{p.direction} {self.printer.name(p.type)}".removeprefix("in ") for p in function.parameters]

    def call(
        self, function: Function, values: Sequence[Expression], places: Sequence[Expression], node: syntax.Invocation
    ) -> Expression | None:
        for parameter, argument, place in zip(function.parameters, node.arguments, places, strict=True):
            if parameter.direction != "in":
                self.parts.expressions.check_writable(argument, place)
        with self.parts.marker.call(node.token):
            return self.builder.call(function, values, places, node.token.span)

    def table_call(self, row: str, node: syntax.Invocation, arguments: Sequence[Expression]) -> Expression | None:
        """Calls a function of the table of built-ins, which the user may know by another name."""
        name = node.token
        if row in builtins.OUT_RESULTS:
            return self._call_with_results(row, node, arguments)
        if builtins.fragment_only(row) and not all(isinstance(argument, Constant) for argument in arguments):
            self.builder.require_stage("fragment", name.value, name.span)
        result = self.builder.apply_row(row, arguments)
        if result is None:
            raise self.no_overload(name, arguments, [signature.parameters for signature in builtins.overloads(row)])
        return result

    def _call_with_results(self, row: str, node: syntax.Invocation, given: Sequence[Expression]) -> Expression | None:
        returned, written = builtins.OUT_RESULTS[row]
        first_out = max(len(given) - len(written), 0)
        # The inputs are copied, since a result may be stored over one of them.
        inputs = [self.code.temporary(f"{row}_input", value) for value in given[:first_out]]
        results = [self.builder.apply_row(out_row, inputs) for out_row in written]
        places = [self.code.anchored(place) for place in given[first_out:]]
        for position, result in enumerate(results):
            if result is None:
                signatures = builtins.overloads(written[0])
                rows = [(*s.parameters, *[f"out {self.printer.name(s.result)}"] * len(written)) for s in signatures]
                raise self.no_overload(node.token, given, rows)
            place, argument = places[position], node.arguments[first_out + position]
            self.parts.expressions.store_result(argument, place, result, f"the result of {row}", node.token.span)
        return self.builder.apply_row(returned, inputs) if returned else None

    def method(self, node: syntax.Invocation, callee: syntax.FieldAccess) -> Expression | None:
        name = callee.token
        if name.value != "length" or node.arguments:
            raise name.error(f"there is no method '{name.value}' with these arguments; the only one is length().")
        found = self.parts.expressions.instance_in(callee.base)
        if found and len(found[2]) < len(found[0].lengths):
            return Constant(INT, found[0].lengths[len(found[2])])
        base = self.parts.expressions.operand(callee.base)
        if (count := access.length(base)) is not None:
            return Constant(INT, count)
        if not isinstance(base.type, Array):
            raise name.error(f"{self.printer.a(base.type)} has no length().")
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
        return element and self.parts.declarations.array_of(element, dimensions[::-1], callee.token)

    def constructible_type(self, name: Token) -> Type | None:
        return self.parts.names.find_type(name)
