"""Folding that no GLSL built-in reaches. The rest is checked against the native driver in test_builtins.py."""

from hypothesis import given
from hypothesis import strategies as st

from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Constant, Index, Load, Storage, Variable
from gsnb.schedule.types import FLOAT, INT, Array

INTS = st.integers(-(2**31), 2**31 - 1)


@given(INTS, INTS.filter(bool))
def test_integer_division_and_remainder_make_up_the_dividend(a, b):
    quotient, remainder = (fold.apply(symbol, INT, Constant(INT, a), Constant(INT, b)).value for symbol in "/%")
    assert (quotient * b + remainder - a) % 2**32 == 0
    assert abs(remainder) < abs(b)
    assert remainder * a >= 0


def test_fmod_truncates_where_mod_floors():
    arguments = Constant(FLOAT, -3.5), Constant(FLOAT, 2.0)
    assert [fold.apply(name, FLOAT, *arguments).value for name in ("fmod", "mod")] == [-1.5, 0.5]


def test_a_table_keeps_its_name_only_under_a_variable_index():
    table = Load(Variable("table", Array(INT, 3), Storage.CONSTANT, initializer=(4, 5, 6)))
    dynamic = Index(INT, table, Load(Variable("i", INT, Storage.LOCAL)))
    assert fold.fold(dynamic) == dynamic
    assert [fold.fold(Index(INT, table, Constant(INT, index))).value for index in (1, 7, -1)] == [5, 6, 6]
