"""The state of one stage while it is built, and the checked operations that are the same in every language."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.conversions import Conversions
from gsnb.compiler.front.builder.marks import LEAVES_MARKS
from gsnb.compiler.front.builder.overloads import best_builtin
from gsnb.compiler.front.builder.sequencer import Sequencer
from gsnb.compiler.front.builder.values import holds_sampler, is_unsized, width, zero
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Assign, Call, Constant, Declare, Expression, Function, Load, Storage, Variable
from gsnb.errors import ShaderError, Span
from gsnb.schedule.stages import Stage
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import INT, UINT, Array, Matrix, Scalar, Struct, Type, Vector, scalar_count

_COMPONENT_SETS = ("xyzw", "rgba", "stpq")
_UNWRITABLE = {
    Storage.UNIFORM: "is a uniform, which only the host sets. Copy it to a local variable to change it",
    Storage.INPUT: "is an input, which cannot be written. Copy it to a local variable to change it",
    Storage.BUFFER: "is in a storage buffer, and writing to buffers is not supported",
}


class TypedBuilder:
    """`printer` names types in errors, and `conversions` says which values convert without being asked to."""

    def __init__(self, stage: Stage, printer: TypePrinter, conversions: Conversions, code: Sequencer) -> None:
        self.stage, self.printer, self.conversions = stage, printer, conversions
        self.code = code  # outside functions, it collects what initialises the globals
        self.variables: list[Variable] = []  # the globals
        self.read_only: set[Variable] = set()  # constants whose values are not known while compiling
        self.resized: set[Variable] = set()  # arrays that were declared again, to give them a size
        self.array_maxima: dict[Variable, int] = {}  # of built-in arrays that have no size
        self.leaves_marks = LEAVES_MARKS.get() and stage != "fragment"  # for the debugger
        self._scalars = 0

    def require_stage(self, stage: Stage, name: str, span: Span, advice: str = "") -> None:
        if self.stage != stage:
            raise ShaderError(f"'{name}' works only in a {stage} shader.{advice}", span)

    def coerce(self, value: Expression, target: Type, span: Span, what: str) -> Expression:
        """Converts implicitly. `what` names the thing that wants the value."""
        if value.type == target:
            return value
        if self.conversions.cost(value.type, target) is None:
            wanted, given = self.printer.a(target), self.printer.a(value.type)
            advice = self.conversions.advice(value.type, target, self.printer)
            raise ShaderError(f"{what} must be {wanted}, but this is {given}.{advice}", span)
        with located(span):
            return self.conversions.convert(value, target)

    def apply_row(self, row: str, arguments: Sequence[Expression]) -> Expression | None:
        """Applies an operation of `ir.builtins` to the arguments, converted to fit. None if no signature fits."""
        signature = best_builtin(row, tuple(argument.type for argument in arguments), self.conversions)
        if signature is None:
            return None
        return fold.apply(row, signature.result, *map(self.conversions.convert, arguments, signature.parameters))

    def row(self, name: str, *arguments: Expression) -> Expression:
        """As `apply_row`, for arguments that are known to fit."""
        result = self.apply_row(name, arguments)
        assert result is not None, name
        return result

    def element(self, base: Expression, index: Expression, bracket: Span, index_span: Span) -> Expression:
        name, a = self.printer.name, self.printer.a
        if not isinstance(base.type, Vector | Matrix | Array):
            raise ShaderError(f"{a(base.type)} cannot be indexed.", bracket)
        if index.type not in (INT, UINT):
            advice = f" Convert it with {name(INT)}(...)." if isinstance(index.type, Scalar) else ""
            raise ShaderError(f"an index must be {a(INT)} or {a(UINT)}, not {a(index.type)}.{advice}", index_span)
        if isinstance(index, Constant) and isinstance(index.value, int):
            count = access.length(base)
            if index.value < 0 or (count is not None and index.value >= count):
                allowed = "starts at 0" if count is None else f"runs from 0 to {count - 1}"
                raise ShaderError(f"index {index.value} is out of range: here it {allowed}.", index_span)
        return access.element(base, index)

    def field(self, base: Expression, name: str, span: Span) -> Expression:
        """A struct's member, or a swizzle."""
        if isinstance(base.type, Struct):
            names = [member_name for member_name, _ in base.type.members]
            if name not in names:
                raise ShaderError(access.no_member(f"'{base.type.name}'", name, names), span)
            return access.member(base, names.index(name))
        size = width(base.type)
        if size is None:
            advice = " Index it first." if isinstance(base.type, Array | Matrix) else ""
            advice = " Add ()." if name == "length" else advice
            raise ShaderError(f"{self.printer.a(base.type)} has no member '{name}'.{advice}", span)
        letters = next((letters[:size] for letters in _COMPONENT_SETS if name[0] in letters), "xyzw"[:size])
        if len(name) > 4 or not set(name) <= set(letters):
            advice = "Use length(...)." if name == "length" else f"Pick up to four of {', '.join(letters)}."
            raise ShaderError(f"{self.printer.a(base.type)} has no '.{name}'. {advice}", span)
        return access.swizzle(base, [letters.index(letter) for letter in name])

    def check_writable(self, place: Expression, name: str, span: Span) -> None:
        """`name` is what the user calls the variable that `place` is a part of."""
        variable = walk.root_variable(place)
        if variable is None or variable.storage is Storage.CONSTANT or variable in self.read_only:
            raise ShaderError(f"'{name}' is a constant, so it cannot be changed.", span)
        if variable.storage in _UNWRITABLE:
            raise ShaderError(f"'{name}' {_UNWRITABLE[variable.storage]}.", span)
        if holds_sampler(place.type):
            raise ShaderError("a sampler cannot be assigned to.", span)

    def call(
        self, function: Function, values: Sequence[Expression], places: Sequence[Expression], span: Span
    ) -> Expression | None:
        """Calls a function, and copies its out arguments in and out. Their places must be writable."""
        passed: list[Expression] = []
        copies: list[tuple[Expression, Expression]] = []
        mentions = Counter(walk.loaded(*places))
        for parameter, value, place in zip(function.parameters, values, places, strict=True):
            if parameter.direction == "in":
                passed.append(self.conversions.convert(value, parameter.type))
                continue
            whole = place.variable if isinstance(place, Load) and place.type == parameter.type else None
            if whole and whole.storage is Storage.LOCAL and mentions[whole] == 1 and value == place:
                passed.append(place)
                continue
            # An out argument starts as it was, so that a function that leaves it alone changes nothing.
            convertible = self.conversions.cost(value.type, parameter.type) is not None
            start = self.conversions.convert(value, parameter.type) if convertible else zero(parameter.type)
            passed.append(self.code.temporary(parameter.name, start))
            copies.append((self.code.anchored(place), passed[-1]))
        result = Variable(f"{function.name}_result", function.result, Storage.LOCAL, span) if function.result else None
        self.code.add(Call(function, tuple(passed), result, span))
        self.code.add(*(Assign(place, self.conversions.convert(copy, place.type), span) for place, copy in copies))
        return Load(result) if result else None

    def check_size(self, value_type: Type, storage: Storage, span: Span) -> None:
        """Counts a variable or a value against the limits."""
        shared = storage in (Storage.UNIFORM, Storage.CONSTANT)
        count, most = scalar_count(value_type), limits.UNIFORM_SCALARS if shared else limits.VARIABLE_SCALARS
        if count > most:
            given = self.printer.a(value_type)
            raise ShaderError(f"{given} holds {count:,} numbers; the limit here is {most:,}.", span)
        self._scalars += count
        if self._scalars > limits.TOTAL_SCALARS:
            raise ShaderError(f"the shader's variables hold more than {limits.TOTAL_SCALARS:,} numbers in all.", span)

    def add_global(self, variable: Variable, span: Span) -> Variable:
        if variable.storage is not Storage.BUFFER:
            self.check_size(variable.type, variable.storage, span)
        self.variables.append(variable)
        return variable

    def variable(self, name: str, declared: Type, value: Expression | None, span: Span, *, is_global: bool) -> Variable:
        """Declares a variable that starts as `value`, or as zero."""
        variable = Variable(name, declared, Storage.LOCAL, span)
        if is_global or is_unsized(declared):
            # A local array with no size is sized with the globals, once all of its uses are known.
            variable.storage = Storage.PRIVATE
            self.add_global(variable, span)
            if value or not is_global:
                self.code.assign(Load(variable), value or Constant(declared, ()), span)
        else:
            self.check_size(declared, Storage.LOCAL, span)
            self.code.add(Declare(variable, value or zero(declared), span))
        return variable

    def named_constant(self, name: str, value: Constant, span: Span) -> Expression:
        """An array or a struct is stored once, so that it is not written out at each use."""
        if not isinstance(value.type, Array | Struct):
            return value
        return Load(self.add_global(Variable(name, value.type, Storage.CONSTANT, span, value.value), span))


class BuilderPart:
    """A base for helpers of a `TypedBuilder`, with its most used members at hand."""

    def __init__(self, builder: TypedBuilder) -> None:
        self.builder, self.code = builder, builder.code
        self.printer, self.conversions = builder.printer, builder.conversions


@contextmanager
def located(span: Span) -> Iterator[None]:
    """Attaches `span` to a ShaderError that has none, such as that of a constant which overflows in a conversion."""
    try:
        yield
    except ShaderError as error:
        raise (error if error.span else ShaderError(error.message, span)) from None


def check_nesting(value_type: Type, span: Span) -> None:
    pending, fields = [(value_type, 0)], 0
    while pending:
        part, depth = pending.pop()
        if isinstance(part, Array):
            pending.append((part.element, depth + 1))
        elif isinstance(part, Struct):
            fields += len(part.members)
            pending += ((member, depth + 1) for _, member in part.members)
        if depth > limits.TYPE_NESTING or fields > limits.STRUCT_FIELDS:
            message = f"a type may nest {limits.TYPE_NESTING} deep, and have {limits.STRUCT_FIELDS} fields."
            raise ShaderError(message, span)
