"""The state of one stage's lowering, and what each language has to supply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from gsnb.compiler.front import limits
from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.builder import Builder
from gsnb.compiler.front.core.conversions import Conversions
from gsnb.compiler.front.core.scopes import Scopes, Symbol
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Constant, Expression, Function, Storage, Variable
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.types import Array, Struct, Type, scalar_count


class Context(ABC):
    conversions = Conversions()

    def __init__(self, source: Source) -> None:
        self.source = source
        self.stage = source.stage
        self.builder = Builder()  # outside functions, it collects what initialises the globals
        self.scopes = Scopes()
        self.functions: dict[str, list[Function]] = {}
        self.variables: list[Variable] = []  # the globals
        self.read_only: set[Variable] = set()  # declared const, but with a value that is not known yet
        self.resized: set[Variable] = set()  # arrays that were declared again, to give them a size
        self._scalars = 0

    @abstractmethod
    def literal(self, token: Token) -> Constant: ...

    @abstractmethod
    def builtin_type(self, name: Token) -> Type | None: ...

    @abstractmethod
    def builtin_symbol(self, name: Token) -> Symbol | None:
        """What a name means that the user has not declared."""

    @abstractmethod
    def builtin_call(self, node: syntax.Invocation, arguments: list[Expression]) -> Expression | None:
        """Lowers a call that fits none of the user's functions, where `is_builtin_function` knows the name."""

    @abstractmethod
    def is_builtin_function(self, name: Token) -> bool: ...

    @abstractmethod
    def builtin_names(self, sort: str) -> Iterable[str]:
        """The built-in names of one sort ("type", "variable" or "function"), for suggestions."""

    @abstractmethod
    def value(self, node: syntax.Node) -> Expression:
        """Lowers an expression that must have a value. Its effects go to the builder."""

    def find_type(self, name: Token) -> Type | None:
        symbol = self.scopes.find(name.value)
        return symbol if isinstance(symbol, Type) else self.builtin_type(name)

    def unknown(self, name: Token, sort: str) -> ShaderError:
        """The error for a name that means nothing, with the nearest one of its sort."""
        own = [text for text, symbol in self.scopes.items() if isinstance(symbol, Type) == (sort != "variable")]
        known = [*own, *self.builtin_names(sort)]
        if sort == "function":
            known += [*self.functions, *self.builtin_names("type")]
        what = "is not declared" if sort == "variable" else f"is not a known {sort}"
        return name.error(f"'{name.value}' {what}.{suggestion(name.value, known)}")

    def coerce(self, value: Expression, target: Type, where: Token, what: str) -> Expression:
        """Converts implicitly. `what` names the thing that wants the value."""
        if value.type == target:
            return value
        if self.conversions.cost(value.type, target) is None:
            advice = self.conversions.advice(value.type, target)
            raise where.error(f"{what} must be {article(target)}, but this is {article(value.type)}.{advice}")
        return self.conversions.convert(value, target)

    def whole_number(self, node: syntax.Node, what: str, allowed: range) -> int:
        with self.builder.block() as effects:
            value = fold.fold(self.value(node))
        if effects or not (isinstance(value, Constant) and type(value.value) is int):
            raise node.token.error(f"{what} must be a constant whole number.")
        if value.value not in allowed:
            raise node.token.error(f"{what} must be from {allowed[0]:,} to {allowed[-1]:,}, but is {value.value:,}.")
        return value.value

    def array_of(self, element: Type, dimensions: Sequence[syntax.Node | None], where: Token) -> Type:
        for size in reversed(dimensions):
            allowed = range(1, limits.ARRAY_LENGTH + 1)
            element = Array(element, self.whole_number(size, "an array's size", allowed) if size else None)
            check_nesting(element, where)
        return element

    def check_size(self, value_type: Type, storage: Storage, where: Token) -> None:
        """Counts a variable or a value against the limits."""
        shared = storage in (Storage.UNIFORM, Storage.CONSTANT)
        count, most = scalar_count(value_type), limits.UNIFORM_SCALARS if shared else limits.VARIABLE_SCALARS
        if count > most:
            raise where.error(f"{article(value_type)} holds {count:,} numbers; the limit here is {most:,}.")
        self._scalars += count
        if self._scalars > limits.TOTAL_SCALARS:
            raise where.error(f"the shader's variables hold more than {limits.TOTAL_SCALARS:,} numbers in all.")

    def add_global(self, variable: Variable, where: Token) -> Variable:
        if variable.storage is not Storage.BUFFER:
            self.check_size(variable.type, variable.storage, where)
        self.variables.append(variable)
        return variable


def check_nesting(value_type: Type, where: Token) -> None:
    pending, fields = [(value_type, 0)], 0
    while pending:
        part, depth = pending.pop()
        if isinstance(part, Array):
            pending.append((part.element, depth + 1))
        elif isinstance(part, Struct):
            fields += len(part.members)
            pending += ((member, depth + 1) for _, member in part.members)
        if depth > limits.TYPE_NESTING or fields > limits.STRUCT_FIELDS:
            raise where.error(f"a type may nest {limits.TYPE_NESTING} deep, and have {limits.STRUCT_FIELDS} fields.")


def is_unsized(value_type: Type) -> bool:
    if isinstance(value_type, Struct):
        return any(is_unsized(member) for _, member in value_type.members)
    return isinstance(value_type, Array) and (value_type.length is None or is_unsized(value_type.element))
