"""What is known of ints: which are never negative, and which floats turn out to be ints."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.values import with_kind
from gsnb.compiler.front.python.part import PythonPart, Restart
from gsnb.compiler.front.python.values import Value, described
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Load, Variable
from gsnb.compiler.passes.dependence import closure
from gsnb.errors import ShaderError
from gsnb.schedule.types import BOOL, FLOAT, INT, Scalar

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_KEEPS_SIGN = ("+", "*", "/", "%", ">>", "|", "min", "convert")  # of ints that are not negative


class Integers(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self.naturals: set[Variable] = set()  # ints that are never negative, for which C's operators are Python's
        # Ints that are taken for floats until one counts or indexes, each with its key in `Hindsight.whole`: a
        # parameter such as (1, 0, 0), a power whose exponent may be negative, or an int blended between vertices.
        self.taken_for_floats: dict[Variable, Hashable] = {}
        self._sources: dict[Variable, list[Variable]] = {}

    def note_sources(self, variable: Expression, values: Sequence[Expression], *, is_complete: bool = True) -> None:
        """Notes what a variable is assigned. `is_complete` says that it is assigned nothing else."""
        if isinstance(variable, Load):
            self._sources.setdefault(variable.variable, []).extend(walk.loaded(*values))
            if is_complete and all(map(self.is_natural, values)):
                self.naturals.add(variable.variable)

    def is_natural(self, value: Expression) -> bool:
        if value.type != INT:
            return value.type == BOOL
        match value:
            case Constant(_, int(number)):
                return number >= 0
            case Load(variable):
                return variable in self.naturals
            case Apply(_, "*", factors) if any(
                isinstance(f, Constant) and f.value not in range(1 << 12) for f in factors
            ):
                return False  # a hash, which is meant to overflow
            case Apply(_, "&" | "max", operands):
                return any(map(self.is_natural, operands))
            case Apply(_, operation, operands):
                return operation == "length_of" or (operation in _KEEPS_SIGN and all(map(self.is_natural, operands)))
        return False

    def whole(self, value: Value, what: str) -> int | Expression:
        """An int, as `range` and an index need one."""
        if isinstance(value, int):
            return int(value)
        number = self.parts.arithmetic.lift(value)
        if not isinstance(number.type, Scalar) or number.type == FLOAT:
            self.make_whole(number)
            advice = " Divide with //, or convert with int(...)." if number.type == FLOAT else ""
            raise ShaderError(f"{what} must be an int, but this is {described(number)}.{advice}")
        number = with_kind(number, "int")
        return number.value if isinstance(number, Constant) and isinstance(number.value, int) else number

    def make_whole(self, *numbers: Expression) -> None:
        """Starts again if these come from ints that were taken for floats."""
        variables = closure(walk.loaded(*numbers), self._sources) & self.taken_for_floats.keys()
        if new := {self.taken_for_floats[variable] for variable in variables} - self.parts.hindsight.whole:
            self.parts.hindsight.whole |= new
            raise Restart
