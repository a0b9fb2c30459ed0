"""Functions and methods. A body is lowered only if it is called, since one file holds the code of several stages.

Streams and sampler states are known while compiling. They are no parameters in the IR: a function is lowered once for
each set of them that it is given.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.overloads import best_functions
from gsnb.compiler.front.hlsl import parser
from gsnb.compiler.front.hlsl.declarations import WRITABLE
from gsnb.compiler.front.hlsl.intrinsics import INTRINSICS
from gsnb.compiler.front.hlsl.outputs import CG_EMITS
from gsnb.compiler.front.hlsl.texture_reads import LOOKUP
from gsnb.compiler.front.hlsl.types import SAMPLER_STATE
from gsnb.compiler.front.hlsl.unity import is_bundled
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.calls import CallWalker
from gsnb.compiler.front.walkers.declarations import check_room_for_overload
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Constant, Expression, Function, Load, Storage, Variable
from gsnb.schedule.types import Array, Sampler, Struct, Type, scalar_count

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering


class _Argument(NamedTuple):
    node: syntax.Node
    value: Expression
    place: Expression


@dataclass(frozen=True, slots=True)
class Specialisation:
    """A function as one call needs it. `known` has the value of each parameter that is known while compiling."""

    node: parser.HlslFunction
    known: tuple[Constant | Load | None, ...]
    owner: Struct | None = None  # of a method
    changes_owner: bool = False


class HlslCalls(CallWalker["HlslLowering"]):
    def __init__(self, parts: HlslLowering) -> None:
        super().__init__(parts)
        self.definitions: dict[str, list[parser.HlslFunction]] = {}  # a method is under "Struct.method"
        self._sources: dict[Function, parser.HlslFunction] = {}
        self._lowered: dict[Specialisation, Function] = {}
        self._waiting: deque[tuple[Specialisation, Function]] = deque()
        self._homes: dict[parser.HlslFunction, str] = {}  # the struct in which each method is written
        self._this: Load | None = None
        self._home = ""  # of the method that is being lowered

    def note_function(self, node: parser.HlslFunction, owner: str = "") -> None:
        name = f"{owner}.{node.token.value}".lstrip(".")
        overloads = self.definitions.setdefault(name, [])
        check_room_for_overload(overloads, node.token)
        overloads.append(node)
        self.parts.functions.pop(name, None)  # a static's initialiser may have called the earlier overloads

    def note_methods(self, owner: Struct, methods: Sequence[parser.HlslFunction], base: Type | None) -> None:
        """As in C++, a method hides all of the base's that have its name."""
        for method in methods:
            self.note_function(method, owner.name)
            self._homes[method] = owner.name
        for key, overloads in list(self.definitions.items()) if base else ():
            if key.startswith(f"{base}."):
                self.definitions.setdefault(f"{owner}.{key.partition('.')[2]}", overloads.copy())

    def _overloads(self, name: str) -> list[Function]:
        """Signatures only. A function with default values has one for each count of arguments that it takes."""
        if name in self.parts.functions or name not in self.definitions:
            return self.parts.functions.get(name, [])
        chosen: dict[tuple[Type, ...], tuple[parser.HlslFunction, tuple[Variable, ...]]] = {}
        self.parts.functions[name] = []
        with self.scopes.outermost():
            for node in self.definitions[name]:
                parameters = tuple(map(self.parts.declarations.parameter, node.parameters))
                key = tuple(parameter.type for parameter in parameters)
                chosen[key] = (_preferred(chosen[key][0], node) if key in chosen else node), parameters
        for node, parameters in chosen.values():
            for count in range(len(parameters), -1, -1):
                self.parts.functions[name].append(signature := Function(name, parameters[:count], None))
                self._sources[signature] = node
                if count and _default(node.parameters[count - 1]) is None:
                    break
        return self.parts.functions[name]

    def is_builtin_function(self, name: Token) -> bool:
        return name.value in INTRINSICS or bool(LOOKUP.fullmatch(name.value))

    def builtin_outs(self, name: str) -> int:
        return 2 if name == "sincos" else super().builtin_outs(name)

    def builtin_call(self, node: syntax.Invocation, arguments: list[Expression]) -> Expression | None:
        if node.token.value in INTRINSICS:
            return self.parts.intrinsics.intrinsic(node, arguments)
        return self.parts.textures.lookup_function(node.token, arguments)

    def invocation(self, node: syntax.Invocation) -> Expression | None:
        if isinstance(node.callee, syntax.Name):
            if node.token.value in CG_EMITS:
                if node.token.value not in self.definitions:
                    self.parts.outputs.cg_emit(node)
                    return None
                node = replace(node, arguments=[parser.bound(argument).value for argument in node.arguments])
            if self._this and f"{self._home}.{node.token.value}" in self.definitions:
                return self._call_method(self._this, node.callee, node)
            self._overloads(node.token.value)
        return super().invocation(node)

    def constructible_type(self, name: Token) -> Type | None:
        return None if name.value in self.definitions else super().constructible_type(name)

    def call(
        self, function: Function, values: Sequence[Expression], places: Sequence[Expression], node: syntax.Invocation
    ) -> Expression | None:
        sizes = zip(values, function.parameters, strict=True)
        reshapes = any(scalar_count(value.type) != scalar_count(parameter.type) for value, parameter in sizes)
        if reshapes and self.is_builtin_function(node.token):  # the user's overload does not hide the intrinsic
            return self.builtin_call(node, list(values))
        given = list(map(_Argument, node.arguments, values, places))
        return self._call(Specialisation(self._sources[function], ()), given, node)

    def _call(
        self, use: Specialisation, given: list[_Argument], node: syntax.Invocation, this: Sequence[_Argument] = ()
    ) -> Expression | None:
        if use.node.body is None:
            raise node.token.error(f"'{node.token.value}' is declared, but has no body.")
        with self.scopes.outermost():
            for declaration in use.node.parameters[len(given) :]:
                default, wanted = _default(declaration), self.parts.declarations.parameter(declaration).type
                assert default is not None
                value = self.parts.declarations.initial_value(default, wanted, declaration.token)
                given.append(_Argument(default, value, value))
        known = tuple(self._known_texture(value) or self._known(value, argument.token) for argument, value, _ in given)
        passed = [*this, *(argument for argument, value in zip(given, known, strict=True) if value is None)]
        node = replace(node, arguments=[argument.node for argument in passed])
        values, places = [argument.value for argument in passed], [argument.place for argument in passed]
        return super().call(self.lowered(replace(use, known=known)), values, places, node)

    def _known_texture(self, value: Expression) -> Load | None:
        """A sampler state is paired with its texture while compiling, so functions are specialised by texture too."""
        if self.parts.textures.samplers.has_states and isinstance(value, Load) and isinstance(value.type, Sampler):
            return value if value.variable.storage is Storage.UNIFORM else None
        return None

    def _known(self, value: Expression, where: Token) -> Constant | None:
        if value.type == SAMPLER_STATE:
            return known if isinstance(known := fold.fold(value), Constant) else Constant(SAMPLER_STATE, (0,))
        if value.type not in self.parts.streams:
            return None
        if not isinstance(value, Constant):
            raise where.error("a stream can only be a parameter. It cannot be kept in a variable.")
        return value

    def lowered(self, use: Specialisation) -> Function:
        """The function, whose body `lower_waiting` will fill in."""
        if use not in self._lowered:
            node = use.node
            with self.scopes.outermost():
                passed = (p for p, known in zip(node.parameters, use.known, strict=True) if known is None)
                parameters = list(map(self.parts.declarations.parameter, passed))
                result = self.parts.declarations.result_type(node.result)
            if use.owner:
                parameters.insert(0, Variable("this", use.owner, Storage.PARAMETER))
                parameters[0].direction = "inout" if use.changes_owner else "in"
            self._lowered[use] = Function(node.token.value, tuple(parameters), result, span=node.token.span)
            self._waiting.append((use, self._lowered[use]))
        return self._lowered[use]

    def lower_waiting(self) -> None:
        while self._waiting:
            use, function = self._waiting.popleft()
            parameters = map(Load, function.parameters)
            self._this, self._home = (next(parameters), self._homes[use.node]) if use.owner else (None, "")
            with self.scopes.nested():
                if self._this and use.owner:
                    members = {name: access.member(self._this, i) for i, (name, _) in enumerate(use.owner.members)}
                    self.scopes.innermost.update(members, this=self._this)
                values = [known or next(parameters) for known in use.known]
                pairs = zip(use.node.parameters, values, strict=True)
                named = [(each.declarators[0].token, value) for each, value in pairs if each.declarators]
                body = syntax.Compound(use.node.token, use.node.body or [])
                self.parts.statements.function_body(function, named, body)
        self._this = None

    def method(self, node: syntax.Invocation, callee: syntax.FieldAccess) -> Expression | None:
        base = self.parts.expressions.operand(callee.base)
        if isinstance(base.type, Sampler):
            return self.parts.textures.texture_method(base, node)
        if isinstance(base.type, Array) and base.type.length is None:
            return self.parts.textures.buffer_method(base, node)
        if base.type in self.parts.streams:
            stream = self._known(base, callee.base.token)
            assert stream is not None
            self.parts.outputs.stream_method(stream, node)
            return None
        if f"{base.type}.{node.token.value}" not in self.definitions:
            raise node.token.error(f"{self.printer.a(base.type)} has no method '{node.token.value}'.")
        return self._call_method(base, callee.base, node)

    def _call_method(self, this: Expression, where: syntax.Node, node: syntax.Invocation) -> Expression | None:
        assert isinstance(this.type, Struct)
        # No method is virtual: an inherited one goes on calling those of its own struct.
        name = f"{self._home if this == self._this else this.type}.{node.token.value}"
        owner, this = this.type, self.code.anchored(this)
        overloads = self._overloads(name)
        every_position = range(len(node.arguments))
        values, places = self.code.values_and_places(node.arguments, self.parts.expressions.value, every_position)
        best = best_functions(overloads, [value.type for value in values], self.conversions)
        if not best:
            raise node.token.error(f"there is no {self.printer.call(name, (value.type for value in values))}.")
        root = walk.root_variable(this)
        where = syntax.accessed(where)
        is_writable = root is not None and root.storage in WRITABLE and root not in self.builder.read_only
        use = Specialisation(self._sources[best[0]], (), owner, is_writable and isinstance(where, syntax.Name))
        given = list(map(_Argument, node.arguments, values, places))
        return self._call(use, given, node, [_Argument(where, this, this)])


def _default(parameter: syntax.Declaration) -> syntax.Node | None:
    return parameter.declarators[0].initializer if parameter.declarators else None


def _preferred(earlier: parser.HlslFunction, later: parser.HlslFunction) -> parser.HlslFunction:
    """Chooses between overloads whose parameters have the same IR types, as those for float and for half do."""
    if earlier.body is None or later.body is None:
        defined, declared = (later, earlier) if earlier.body is None else (earlier, later)
        for parameter, promised in zip(defined.parameters, declared.parameters, strict=True):
            if parameter.declarators and _default(promised):
                parameter.declarators[0].initializer = _default(promised)
        return defined
    if is_bundled(earlier.token):
        return later
    spelt, other = ([parameter.type.token.value for parameter in node.parameters] for node in (earlier, later))
    if spelt == other and not any(parser.arguments_of(parameter.type.token) for parameter in later.parameters):
        raise later.token.error(f"{later.token.value}({', '.join(spelt)}) already has a body.")
    return earlier
