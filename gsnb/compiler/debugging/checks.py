"""Puts checks in front of each statement: for an index out of range, a read of an unset variable, and a new NaN."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from gsnb.compiler.debugging.rewriting import as_word, test, users_name
from gsnb.compiler.debugging.unset import Shadows, is_position
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.builtins.rows import is_float
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.rewrite import with_bodies_changed
from gsnb.compiler.passes.varyings import fed_inputs, varying_of
from gsnb.errors import Span
from gsnb.schedule.debugging import Fault, FaultKind
from gsnb.schedule.types import (
    BOOL,
    INT,
    Array,
    Matrix,
    Sampler,
    Scalar,
    Struct,
    Vector,
    element_type,
    vector,
    vector_size,
)

# Gives the statement that notes a fault if a condition holds.
Report = Callable[[Fault, ir.Expression], ir.Statement]

_ALWAYS = ir.Constant(BOOL, True)
_NEVER_MAKE_NAN = {"construct", "convert", "select", "negate", "abs", "transpose", "min", "max", "clamp", "sign"}
_NEVER_MAKE_NAN |= {"floor", "ceil", "trunc", "round", "roundEven", "step"}
_SPLITTING = ("hlsl", "wgsl")
_CAUSES = {
    "/": "this division gives NaN, as 0 / 0 does.",
    "normalize": "normalize gives NaN here, as it does for a vector of length zero.",
    "pow": "this power is NaN, as that of a negative number is.",
    "inverse": "inverse gives NaN here, as it does for a singular matrix.",
    "smoothstep": "smoothstep gives NaN here, as it does when its two edges are equal.",
    **dict.fromkeys(("sqrt", "inversesqrt"), "this square root is NaN, as that of a negative number is."),
    **dict.fromkeys(("log", "log2"), "this logarithm is NaN, as that of a negative number is."),
    **dict.fromkeys(("mod", "fmod"), "this remainder is NaN, as that of a division by zero is."),
    **{name: f"{name} gives NaN here, as it does outside -1 to 1." for name in ("asin", "acos")},
    **dict.fromkeys("+-*", "this gives NaN, from an infinity. Look for a division by zero, here or earlier."),
}


def checked(shader: Shader, shadows: Shadows, report: Report, *, is_last: bool) -> Shader:
    """`is_last` says that no stage follows to read this one's outputs, but for the fragment stage."""
    checker = _Checker(shader, shadows, report, is_last)
    return replace(shader, entry=with_bodies_changed(shader.entry, checker.function))


class _Checker:
    def __init__(self, shader: Shader, shadows: Shadows, report: Report, is_last: bool) -> None:
        self._shader, self._shadows, self._report = shader, shadows, report
        self._ends_with_vertex = is_last and shader.stage != "geometry"
        read = walk.variables_read(shader.entry)
        calls = (each for each in walk.reachable_statements(shader.entry) if isinstance(each, ir.Call))
        self._asked_for_results = {call.function for call in calls if call.result in read}
        self._split_vertices = fed_inputs(shader) if shader.stage != "vertex" and shader.language in _SPLITTING else {}
        self._function = shader.entry
        self._code: list[ir.Statement] = []  # what goes in front of the statement in hand
        self._span: Span | None = None

    def function(self, function: ir.Function) -> ir.Block:
        self._function = function
        opening = self._shadows.at_start(function, is_entry=function is self._shader.entry)
        body = self._block(function.body, function.span)
        self._code, self._span = [], function.span
        if _can_run_off(function.body):
            self._check_leaving()
            if function in self._asked_for_results:
                self._check("unset", f"'{function.name}' ends without a return, so it gives no value.", _ALWAYS)
        return (*opening, *body, *self._code)

    def _check_leaving(self) -> None:
        if self._ends_with_vertex and self._function is self._shader.entry:
            for output, is_unset in self._shadows.checked_at_emit(0):
                self._check_output(output, is_unset)

    def _check_output(self, output: ir.Variable, is_unset: ir.Expression) -> None:
        event = "this vertex is emitted" if self._shader.stage == "geometry" else "this function ends"
        self._check("unset", f"{event} before '{output.name}' has a value.", is_unset)

    def _block(self, block: ir.Block, span: Span | None) -> ir.Block:
        # The compiler's own temporaries have no place in the source. They belong to the next statement that has one.
        spans = [span := statement.span or span for statement in reversed(block)][::-1]
        return tuple(new for pair in zip(block, spans, strict=True) for new in self._statement(*pair))

    def _statement(self, statement: ir.Statement, span: Span | None) -> Iterator[ir.Statement]:
        self._code, self._span = [], span
        statement = self._with_checks(statement)
        yield from (*self._code, *self._shadows.before(statement, self._function))
        yield walk.map_blocks(statement, lambda inner: self._block(inner, span))
        yield from self._shadows.after(statement)

    def _with_checks(self, statement: ir.Statement) -> ir.Statement:
        def stored(place: ir.Expression, value: ir.Expression) -> ir.Expression:
            return self._value(value, is_read=not self._shadows.is_passed_on(place, value, statement))

        match statement:
            case ir.Declare(variable, value):
                return replace(statement, value=stored(ir.Load(variable), value))
            case ir.Assign(target, value) if output := self._handed_out(target, value):
                is_whole = not varying_of(output).system
                if is_unset := self._shadows.is_unset(value := self._value(value, is_read=False), wholly=is_whole):
                    self._check_output(output, is_unset)
                return replace(statement, value=value)
            case ir.Assign(target, value):
                return replace(statement, value=stored(target, value), target=self._value(target, is_read=False))
            case ir.Call(function, arguments):
                return replace(statement, arguments=tuple(map(stored, map(ir.Load, function.parameters), arguments)))
            case ir.Mark("index", _, (position, length)):
                self._check_index(self._value(position), length, "this index", _ALWAYS)
            case ir.Emit(stream):
                for output, is_unset in self._shadows.checked_at_emit(stream):
                    self._check_output(output, is_unset)
            case ir.Return(None):
                self._check_leaving()
            case ir.If() | ir.Return():
                return walk.map_expressions(statement, self._value)
        return statement

    def _handed_out(self, place: ir.Expression, value: ir.Expression) -> ir.Variable | None:
        """The output that this store fills, if it is one that HLSL or Cg makes for a result or an emitted struct."""
        output = walk.root_variable(place)
        if not output or output.storage is not ir.Storage.OUTPUT or self._shader.language not in ("hlsl", "cg"):
            return None
        is_given = isinstance(value, ir.Member if self._shader.stage == "geometry" else ir.Load | ir.Link)
        return output if is_given and not isinstance(value.type, Array | Struct) else None

    def _check(self, kind: FaultKind, message: str, happens: ir.Expression, guard: ir.Expression = _ALWAYS) -> None:
        happens = test("&&", guard, happens)
        if self._span and happens != ir.Constant(BOOL, False):
            self._code.append(self._report(Fault(kind, self._span, message), happens))

    def _held(self, value: ir.Expression) -> ir.Expression:
        if not isinstance(value, ir.Apply) or not isinstance(value.type, Scalar | Vector | Matrix):
            return value
        self._code.append(ir.Declare(variable := ir.Variable("part", value.type, ir.Storage.LOCAL), value))
        return ir.Load(variable)

    def _value(self, value: ir.Expression, guard: ir.Expression = _ALWAYS, *, is_read: bool = True) -> ir.Expression:
        """The same value, cheap to work out again. Its faults count only where `guard` holds."""
        if isinstance(value, ir.Apply):
            return self._operation(value, guard)
        if isinstance(value, ir.Constant):
            if is_float(value.type) and np.isnan(value.value).any():
                self._check("nan", "a value here is always NaN, as 0.0 / 0.0 is.", _ALWAYS, guard)
            return value
        root, links = walk.split_chain(value)
        chain = root if isinstance(root, ir.Load) else self._value(root, guard)
        for link in links:
            chain = replace(link, base=chain)
            if isinstance(chain, ir.Index):
                chain = replace(chain, index=self._value(chain.index, guard))
                self._check_element(chain, guard)
        if is_read and (variable := walk.root_variable(chain)):
            is_input = variable.storage is ir.Storage.INPUT
            if is_unset := self._shadows.is_unset(chain, wholly=is_input and not is_position(variable)):
                lack = "the stage before has not given it" if is_input else "has not been given"
                self._check("unset", f"{self._name_of(chain)} is read here, but {lack} a value.", is_unset, guard)
        return chain

    def _name_of(self, chain: ir.Expression) -> str:
        """As the user's code spells it, but with dots for each index."""
        root, links = walk.split_chain(chain)
        if not isinstance(root, ir.Load):
            return "a value"
        name, _, member = users_name(root.variable, self._shader).partition("[]")
        if root.variable.storage is ir.Storage.BUFFER and links and isinstance(links[0], ir.Member):
            name = ""  # its members go by their own names
        for link in links:
            if isinstance(link, ir.Index):
                name, member = f"{name}[...]{member}", ""
            elif isinstance(link, ir.Swizzle):
                name += "." + "".join("xyzw"[component] for component in link.components)
            elif isinstance(link.base.type, Struct):
                name += f".{link.base.type.members[link.index][0]}"
        return f"'{name.lstrip('.')}'"

    def _check_element(self, element: ir.Index, guard: ir.Expression) -> None:
        # In Python, marks say where the user's own indices are.
        if self._shader.language != "python":
            last = fold.last_index(element.base.type)
            length = ir.Apply(INT, "length_of", (element.base,)) if last is None else ir.Constant(INT, last + 1)
            name = self._name_of(base := element.base)
            # In HLSL and WGSL, each member of an array of vertices has become an array of its own.
            if isinstance(base, ir.Load) and base.variable in self._split_vertices:
                name = "the input vertices"
            self._check_index(element.index, length, f"the index into {name}", guard)

    def _check_texel(self, operation: str, arguments: list[ir.Expression], guard: ir.Expression) -> None:
        texture, position, *rest = arguments
        assert isinstance(texture.type, Sampler)
        if operation == "texelFetchOffset" and rest[-1].type == position.type:
            position = ir.Apply(position.type, "+", (position, rest[-1]))
        level = rest[:1] if texture.type.dimension not in ("2DRect", "Buffer") else ()
        size = ir.Apply(position.type, "textureSize", (texture, *level))
        words, truths = (vector(kind, vector_size(position.type)) for kind in ("uint", "bool"))
        sides = (fold.apply("convert", words, each) for each in (position, size))
        is_outside = (
            test(">=", *sides) if truths == BOOL else test("any", fold.apply("greaterThanEqual", truths, *sides))
        )
        self._check("index", f"this texel lies outside {self._name_of(texture)}.", is_outside, guard)

    def _check_index(self, index: ir.Expression, length: ir.Expression, subject: str, guard: ir.Expression) -> None:
        size = f": there are only {length.value} items" if isinstance(length, ir.Constant) else ""
        self._check("index", f"{subject} is out of range{size}.", test(">=", as_word(index), as_word(length)), guard)

    def _operation(self, use: ir.Apply, guard: ir.Expression) -> ir.Expression:
        if use.operation == "length_of":
            return use
        arguments = [self._value(argument, guard) for argument in use.arguments[:1]]
        for place, argument in enumerate(use.arguments[1:], 1):
            arguments.append(self._value(argument, self._guard_of(use.operation, place, arguments[0], guard)))
        # Direct3D defines a read outside a texture, as zero.
        if use.operation.startswith("texelFetch") and self._shader.language in ("glsl", "wgsl"):
            self._check_texel(use.operation, arguments, guard)
        result = self._held(replace(use, arguments=tuple(arguments)))
        floats = [argument for argument in arguments if is_float(argument.type)]
        is_read = any(isinstance(argument.type, Sampler) for argument in arguments)
        if is_float(use.type) and floats and not is_read and use.operation not in _NEVER_MAKE_NAN:
            is_new = test("&&", _has_nan(result), test("!", _has_nan(*floats)))
            self._check("nan", _CAUSES.get(use.operation, f"{use.operation} gives NaN here."), is_new, guard)
        return result

    def _guard_of(self, operation: str, place: int, first: ir.Expression, guard: ir.Expression) -> ir.Expression:
        """The IR works out both sides of `&&`, `||` and `?:`, but only the one that is used can be at fault."""
        if operation not in ("&&", "||", "select"):
            return guard
        is_used = first if operation != "||" and place == 1 else _negated(first)
        return self._held(test("&&", guard, is_used if is_used.type == BOOL else test("all", is_used)))


def _can_run_off(block: ir.Block) -> bool:
    """Whether its end may be reached, as far as returns and branches show."""
    return not any(
        isinstance(each, ir.Return) or (isinstance(each, ir.If) and not any(map(_can_run_off, walk.inner_blocks(each))))
        for each in block
    )


def _negated(condition: ir.Expression) -> ir.Expression:
    return fold.apply("!" if condition.type == BOOL else "not", condition.type, condition)


def _has_nan(*values: ir.Expression) -> ir.Expression:
    tests = []
    for value in values:
        if isinstance(value.type, Matrix):
            column = element_type(value.type)
            tests.append(_has_nan(*(ir.Index(column, value, ir.Constant(INT, n)) for n in range(value.type.columns))))
        else:
            each = fold.apply("isnan", vector("bool", vector_size(value.type)), value)
            tests.append(each if each.type == BOOL else test("any", each))
    return reduce(lambda left, right: test("||", left, right), tests)
