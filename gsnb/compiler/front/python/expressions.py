"""Python's expressions, apart from calls and comparisons."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gsnb.compiler.front import limits
from gsnb.compiler.front.python.operators import METHOD_NAMES, SYMBOLS
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.paths import UnboundError
from gsnb.compiler.front.python.stores import NO_GROWTH
from gsnb.compiler.front.python.syntax import assigned_names
from gsnb.compiler.front.python.values import (
    NO_RESULT,
    UNBOUND,
    Frame,
    MaybeNone,
    Rows,
    Unusable,
    Value,
    is_bool,
    is_matrix,
    is_scalar,
)
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError
from gsnb.schedule.types import BOOL

_UNARY: dict[type[ast.AST], str] = {ast.UAdd: "+", ast.USub: "-", ast.Invert: "~"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
NO_STRINGS = "a GPU has no strings. Number the choices instead, or keep the text outside the shader."
_REFUSED: dict[type[ast.AST], str] = {
    ast.JoinedStr: NO_STRINGS,
    **dict.fromkeys((ast.Set, ast.SetComp), "a GPU has no sets. Use a tuple."),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), "a shader has no generators. Call emit(...) for each vertex."),
}
# Each expression counts, every time that it is inlined or unrolled.
_MOST_STEPS = 3 * limits.OPERATIONS


class Expressions(PythonPart):
    _steps = 0

    @property
    def is_too_long(self) -> bool:
        return self._steps > _MOST_STEPS

    def value(self, node: ast.expr) -> Value:
        """What an operation can be carried out on."""
        return self.usable(self.raw(node))

    def raw(self, node: ast.expr) -> Value:
        """What can be passed on: it may also be None on some paths."""
        outer, self.parts.node = self.parts.node, node
        if isinstance(result := self.unchecked(node), Unusable):
            raise ShaderError(result.reason)
        self.parts.node = outer
        return self.code.shallow(result) if isinstance(result, Expression) else None if result is NO_RESULT else result

    def usable(self, value: Value) -> Value:
        if isinstance(value, Unusable):
            raise ShaderError(value.reason)
        return self.usable(value.value) if isinstance(value, MaybeNone) else value

    def on_each_path(self, value: MaybeNone, use: Callable[[Value], Value]) -> Value:
        """What `use` makes of None where the value is that, and of the value itself elsewhere."""
        is_none = self.parts.arithmetic.truth(value.is_none)
        return self.parts.paths.choose(is_none, partial(use, None), partial(use, value.value))

    def values(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """Of a display or a call, with each `*sequence` spread out."""
        found = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                spread = self.value(node.value)
                found += self.parts.sequences.items(spread, self.parts.slices.usual_length(spread))
            else:
                found.append(self.raw(node))
        return found

    def condition(self, node: ast.expr) -> bool | Expression:
        """Only the truth counts here, so the sides of `and` and `or` may have any types."""
        outer, self.parts.node = self.parts.node, node
        if isinstance(node, ast.BoolOp):
            result = self.short_circuit(isinstance(node.op, ast.And), [partial(self.condition, v) for v in node.values])
        else:
            result = self.raw(node)
        truth, self.parts.node = self.parts.arithmetic.truth(result), outer
        return truth

    def unchecked(self, node: ast.expr) -> Value:
        parts = self.parts
        self._steps += 1
        if self.is_too_long:
            raise ShaderError("with its calls and comprehensions written out, the shader is too long. Use for loops.")
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self.variable(name)
            case ast.BinOp():
                return self._operator_chain(node)
            case ast.UnaryOp(ast.Not(), operand):
                return parts.arithmetic.negation(self.condition(operand))
            case ast.UnaryOp(operator, operand):
                return self._unary(_UNARY[type(operator)], self.value(operand))
            case ast.BoolOp(operator, sides):
                return self.short_circuit(isinstance(operator, ast.And), [partial(self.raw, side) for side in sides])
            case ast.Compare(left, operators, others):
                return parts.comparisons.chain(self.raw(left), list(zip(operators, others, strict=True)))
            case ast.IfExp(test, accept, reject):
                return parts.paths.choose(self.condition(test), partial(self.raw, accept), partial(self.raw, reject))
            case ast.Call():
                return parts.calls.call_node(node)
            case ast.Attribute(owner, name):
                return parts.attributes.read(self.value(owner), name)
            case ast.Subscript(base, key):
                return parts.sequences.subscript(self.value(base), self.raw(key))
            case ast.Slice():
                return parts.slices.of(*(each and self.raw(each) for each in (node.lower, node.upper, node.step)))
            case ast.Tuple(items):
                return parts.arithmetic.kept(tuple(self.values(items)))
            case ast.List(items):
                return parts.sequences.new_list(self.values(items))
            case ast.Dict(keys, items) if all(keys):
                return parts.dicts.of(zip(self.values(list(filter(None, keys))), self.values(items), strict=True))
            case ast.ListComp() | ast.GeneratorExp():
                collected: list[Value] = []
                mark = parts.iterators.mark() if isinstance(node, ast.GeneratorExp) else None
                self.comprehend(node, collected.append, is_collected=True)
                listed = parts.sequences.new_list(collected)
                return parts.iterators.made(listed, mark, node) if mark else listed
            case ast.DictComp(key, item, clauses):
                pair = ast.copy_location(ast.Tuple([key, item]), node)
                return parts.dicts.of(
                    parts.sequences.items(self.raw(ast.copy_location(ast.ListComp(pair, clauses), node)))
                )
            case ast.NamedExpr(target, assigned):
                parts.statements.assign(target, self.raw(assigned))
                return self.variable(target.id)
            case ast.Lambda():
                return parts.calls.closure(node)
        raise ShaderError(_REFUSED.get(type(node), "this kind of expression cannot run on a GPU."))

    # Names

    def owner(self, name: str) -> Frame | None:
        """The frame whose variable this is. None for a global."""
        frame: Frame | None = self.parts.stack[-1]
        while frame and name not in frame.names:
            frame = frame.parent
        return frame

    def variable(self, name: str) -> Value:
        if frame := self.owner(name):
            if (value := self.parts.paths.read(frame, name)) is UNBOUND:
                raise UnboundError(f"the local variable '{name}' is read here before it has been assigned.")
            if not frame.definition.is_prelude:
                self.parts.iterators.note_read(value, frame, name)
            return value
        frame = self.parts.stack[-1]
        if name not in frame.definition.outer:
            raise ShaderError(f"name '{name}' is not defined.{self.parts.library.hint(name, frame)}")
        return frame.definition.outer[name]

    # Operators

    def _operator_chain(self, node: ast.expr) -> Value:
        # A long sum leans to the left, and is walked without recursion.
        links = []
        while isinstance(node, ast.BinOp):
            links.append(node)
            node = node.left
        left = self.value(node)
        for link in reversed(links):
            right, self.parts.node = self.value(link.right), link
            left = self.binary(SYMBOLS[type(link.op)], left, right)
            left = self.code.shallow(left) if isinstance(left, Expression) else left
        return left

    def _unary(self, symbol: str, value: Value) -> Value:
        if symbol == "~" and is_bool(value) and not self.parts.aliases.is_from_numpy(value):
            raise ShaderError("`~` makes -1 or -2 of a bool of Python's. To negate it, write `not`.")
        return self.parts.aliases.like_numpy(self.parts.arithmetic.unary(symbol, value), value)

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        sequences = self.parts.sequences
        if isinstance(left, str) or isinstance(right, str):
            raise ShaderError(NO_STRINGS)
        if is_bool(left) and is_bool(right) and any(map(self.parts.aliases.is_from_numpy, (left, right))):
            if symbol == "+":
                raise ShaderError(
                    "one of these bools comes from an array, and numpy's True + True is True. To count, write "
                    "int(a) + b, or sum([a, b]). For either of them, write `or`."
                )
            symbol = "&" if symbol == "*" else symbol
        if overloaded := self.overloaded(symbol, left, right):
            return overloaded()
        if symbol == "*" and any(map(is_matrix, (left, right))):
            self._check_elementwise(left, right)
        if symbol != "@" and (combined := sequences.combined(symbol, left, right)) is not None:
            return combined
        result = self.parts.fills.through(symbol, (left, right), self.parts.arithmetic.binary(symbol, left, right))
        return self.parts.aliases.like_numpy(result, left, right)

    def _check_elementwise(self, *sides: Value) -> None:
        """Between GLSL's types, `*` is far more often a slip for `@` than what numpy makes of it."""
        is_from_numpy = self.parts.aliases.is_from_numpy
        if not any(is_scalar(side) or isinstance(side, np.ndarray | Rows) or is_from_numpy(side) for side in sides):
            raise ShaderError("for a matrix product, write '@'. To multiply element by element, write np.multiply.")

    def overloaded(self, symbol: str, left: Value, right: Value) -> Callable[[], Value] | None:
        """The call of the method that a record has for this operator."""
        calls, name = self.parts.calls, METHOD_NAMES[symbol]
        if method := calls.special(left, f"__{name}__"):
            return partial(calls.call, method, [right], {})
        # A named tuple inherits every comparison, so the right one answers only if it is of a subclass.
        are_tuples = isinstance(left, tuple) and isinstance(right, tuple)
        if name in _MIRRORED and are_tuples and type(left) not in type(right).__mro__[1:]:
            return None
        method = calls.special(right, f"__{_MIRRORED.get(name, 'r' + name)}__")
        return partial(calls.call, method, [left], {}) if method else None

    def short_circuit(self, is_and: bool, sides: Sequence[Callable[[], Value]]) -> Value:
        first = sides[0]()
        if len(sides) == 1:
            return first
        first = self.parts.arithmetic.kept(first) if getattr(first, "type", None) != BOOL else first
        truth, rest = self.parts.arithmetic.truth(first), partial(self.short_circuit, is_and, sides[1:])
        decided = (not is_and) if truth is first else first if is_and else self.usable(first)
        return self.parts.paths.choose(truth, *((rest, lambda: decided) if is_and else (lambda: decided, rest)))

    # Comprehensions

    def comprehend(
        self,
        node: ast.ListComp | ast.GeneratorExp,
        take: Callable[[Value], None],
        *,
        is_collected: bool = False,
        is_wanted: Callable[[], bool | Expression] = lambda: True,
    ) -> None:
        """Gives each item to `take`, for as long as one `is_wanted`. The number of collected ones must be known."""
        parts, outer = self.parts, self.parts.stack[-1]

        def visit(clauses: Sequence[ast.comprehension], sequence: Value = None) -> None:
            if not clauses:
                take(self.raw(node.elt))
                return

            def turn(item: Value) -> None:
                parts.statements.assign(clauses[0].target, item)
                parts.paths.branch(is_wanted(), partial(filtered, clauses[0].ifs), lambda: None)

            def filtered(tests: Sequence[ast.expr]) -> None:
                if not tests:
                    visit(clauses[1:], self.value(clauses[1].iter) if clauses[1:] else None)
                    return
                if not isinstance(passes := self.condition(tests[0]), bool) and is_collected:
                    parts.node = tests[0]
                    raise ShaderError(f"this test varies, and {NO_GROWTH}")
                parts.paths.branch(passes, partial(filtered, tests[1:]), lambda: None)

            if not is_collected:
                parts.loops.iterate(parts.sequences.run(sequence), turn)
            for item in parts.sequences.items(sequence) if is_collected else ():
                turn(item)

        first = self.value(node.generators[0].iter)
        names = assigned_names(*(clause.target for clause in node.generators))
        parts.stack.append(Frame({}, outer.definition, frozenset(names), outer))
        with parts.aliases.looping(first):
            visit(node.generators, first)
        parts.stack.pop()
