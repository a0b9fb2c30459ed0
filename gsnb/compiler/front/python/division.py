"""`//`, `%` and `**`, which differ most between Python and a GPU."""

from __future__ import annotations

import math

import numpy as np

from gsnb.compiler.front.builder.values import with_kind, zero
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.values import Value
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.nodes import Constant, Expression, Load
from gsnb.schedule.types import UINT

_LARGEST_EXPONENT = 256  # that is multiplied out


class Division(PythonPart):
    def divmod(self, left: Expression, right: Expression) -> tuple[Expression, Expression]:
        """The quotient rounds down, so the remainder has the sign of the divisor."""
        arithmetic = self.parts.arithmetic
        call, kept, select = arithmetic.call, arithmetic.kept, arithmetic.select
        left, right = kept(tuple(arithmetic.alike(left, right, least="int")))
        kind, binary = kind_of(left.type), arithmetic.binary
        if kind == "uint" or (self.parts.integers.is_natural(left) and self.parts.integers.is_natural(right)):
            return call("/", left, right), call("%", left, right)
        if kind == "int":
            rest = kept(call("%", left, right), "rest")
            is_short = kept(select(binary("<", right, 0), binary(">", rest, 0), binary("<", rest, 0)))
            remainder = kept(binary("+", rest, select(is_short, right, 0)), "rest")
            if isinstance(remainder, Load) and self.parts.integers.is_natural(right):
                self.parts.integers.naturals.add(remainder.variable)
            return binary("-", call("/", left, right), is_short), remainder

        def leftover(quotient: Expression) -> Expression:
            return call("-", left, call("*", right, quotient))

        # A GPU's division may be off in its last bit, so that 6.0 / 3.0 rounds down to 1.
        guess, sign = kept((call("floor", call("/", left, right)), call("sign", right)))
        is_low = binary(">=", binary("*", leftover(binary("+", guess, 1)), sign), 0)
        is_high = binary("<", binary("*", leftover(guess), sign), 0)
        quotient = kept(binary("-", binary("+", guess, is_low), is_high), "quotient")
        return quotient, self._exact_remainder(left, right, kept(leftover(quotient), "rest"))

    def _exact_remainder(self, left: Expression, right: Expression, rough: Expression) -> Expression:
        """From 2^24 on, `right * quotient` is rounded. There `left` is whole, so a whole `right` can divide as ints."""
        if isinstance(right, Constant) and all(_gains_nothing(each) for each in np.ravel(right.value)):
            return rough
        arithmetic = self.parts.arithmetic
        binary, call, select = arithmetic.binary, arithmetic.call, arithmetic.select
        rest = arithmetic.kept(with_kind(call("%", with_kind(left, "int"), with_kind(right, "int")), "float"), "rest")
        exact = select(binary("<", call("*", rest, right), 0.0), call("+", rest, right), rest)
        for side in (left, right):
            exact = select(binary("==", side, with_kind(with_kind(side, "int"), "float")), exact, rough)
        return exact

    def power(self, base: Expression, exponent: Expression, known: Value) -> Expression:
        """WGSL's `pow` is undefined for a negative base, and inexact, so whole powers are multiplied out."""
        arithmetic = self.parts.arithmetic
        call, kept, select = arithmetic.call, arithmetic.kept, arithmetic.select
        binary, site = arithmetic.binary, self.parts.node
        if isinstance(known, int | float) and abs(known) <= _LARGEST_EXPONENT and known == int(known):
            (base,) = arithmetic.alike(base, least="float" if isinstance(known, float) or known < 0 else "int")
            product = self._by_squaring(base, abs(int(known)), abs(int(known)).bit_length())
            return call("/", 1, product) if known < 0 else product
        if isinstance(known, float) and known == 0.5:
            return call("sqrt", base)
        base, exponent = kept((base, exponent))
        if "float" in (kind_of(base.type), kind_of(exponent.type)):
            magnitude = kept(call("pow", call("abs", base), exponent, name="**"), "power")
            is_odd = binary("==", call("fract", binary("*", exponent, 0.5)), 0.5)
            signed = select(binary("&", binary("<", base, 0), is_odd), arithmetic.unary("-", magnitude), magnitude)
            return select(binary("==", exponent, 0), 1, signed)
        is_whole = (
            self.parts.integers.is_natural(exponent) or exponent.type == UINT or site in self.parts.hindsight.whole
        )
        # Past 127, only the exponent's parity matters: every base but 0, 1 and -1 has overflowed.
        size = kept(call("abs", with_kind(exponent, "int")))
        size = kept(call("min", size, binary("+", binary("&", size, 1), 126)))
        product = self._by_squaring(arithmetic.alike(base, least="int" if is_whole else "float")[0], size, 7)
        if is_whole:
            return product
        product = kept(product)
        result = self.code.temporary("power", select(binary("<", exponent, 0), binary("/", 1, product), product))
        self.parts.integers.taken_for_floats[result.variable] = site
        return result

    def _by_squaring(self, base: Expression, exponent: int | Expression, bits: int) -> Expression:
        arithmetic, product = self.parts.arithmetic, None
        call, kept, select = arithmetic.call, arithmetic.kept, arithmetic.select
        for bit in range(bits):
            base = kept(call("*", base, base) if bit else base, "square")
            if (is_set := arithmetic.binary("!=", arithmetic.binary("&", exponent, 1 << bit), 0)) is not False:
                factor = base if is_set is True else select(is_set, base, 1)
                product = call("*", product, factor) if product else factor
        return product or call("+", zero(base.type), 1)


def _gains_nothing(divisor: float) -> bool:
    """A fraction cannot divide as an int, and a power of two is exact already."""
    return bool(divisor % 1) or abs(math.frexp(divisor)[0]) == 0.5
