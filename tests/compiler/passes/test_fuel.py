"""Bounds on loops are never too low, and are found for the loops that people write."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsnb.compiler.front import SourceOptions, compile_stages
from gsnb.compiler.ir.nodes import Loop
from gsnb.compiler.passes import fuel
from tests.compiler import probes


def entry(body, declarations=""):
    source = probes.shader(["int total = 0;", body, "bits = uvec4(total);"], "uniform int n;" + declarations)
    return compile_stages({"geometry": source}, SourceOptions())["geometry"].entry


def first_trip_count(body):
    block = entry(body).body
    place = next(number for number, statement in enumerate(block) if isinstance(statement, Loop))
    return fuel.trip_count(block[place], block[:place])


@pytest.mark.parametrize(
    ("loop", "count"),
    [
        ("for (int i = 0; i < 3; i++) total++;", 3),
        ("for (int i = 10; 0 <= i; i -= 3) total++;", 4),
        ("for (uint i = 1u; i != 64u; i <<= 1) total++;", 6),
        ("for (float t = 0.0; t <= 1.0; t += 0.1) total++;", 10),
        ("int sides = 6, i = 0; while (i < sides * 2) { total++; i++; }", 12),
        ("for (int i = 5; i < 3; i++) total++;", 0),
        ("for (int i = 0; i < n; i++) total++;", None),
        ("for (int i = 0; i < 3; i++) i -= n;", None),
        ("for (uint i = 3u; i >= 0u; i--) total++;", None),
        ("int end = 3; for (int i = 0; i < end; i++) end += n;", None),
        ("int end = 3; if (n > 0) end = n; for (int i = 0; i < end; i++) total++;", None),
        ("int i = 0; while (i < 3) { if (n > 0) continue; i++; }", None),
        ("int i = 0; while (i < 3) { if (n > 0) i++; }", None),
    ],
)
def test_trip_count(loop, count):
    assert first_trip_count(loop) == count


@pytest.mark.parametrize(
    ("body", "guarded"),
    [
        ("for (int i = 0; i < 8; i++) for (int j = 0; j <= i; j++) total++;", 0),
        ("for (int i = 0; i < clamp(n, 1, 64); i++) total++;", 0),
        ("for (int i = 0; i < n && i < 100; i++) total++;", 0),
        ("for (int i = n > 0 ? -3 : 2; i < (n > 1 ? 4 : 8); i++) total++;", 0),
        ("for (int i = 0; i < (n > 1 ? 4 : n); i++) total++;", 1),
        ("total = sum(4) + sum(6);", 0),
        ("total = sum(4) + sum(n);", 1),
        ("for (int i = 0; i < n; i++) for (int j = 0; j < 3; j++) total++;", 1),
        ("for (int i = 0; i < 1000; i++) for (int j = 0; j < 1000; j++) total++;", 1),
        ("total = sum(5000) + sum(5000);", 1),
    ],
)
def test_only_loops_without_a_small_bound_are_guarded(body, guarded):
    function = entry(body, "int sum(int count) { int s = 0; for (int i = 0; i < count; i++) s += i; return s; }")
    assert len(fuel.guarded_loops({function: 1})) == guarded
    assert (fuel.iterations(function) is None) == bool(guarded)


@settings(max_examples=40)
@given(st.integers(-9, 9), st.integers(-9, 9), st.integers(1, 3), st.integers(-2, 2), st.integers(1, 3))
def test_the_bound_covers_dependent_loops(start, end, step, factor, inner_step):
    turns = sum(1 + len(range(i * factor, -5, -inner_step)) for i in range(start, end + 1, step))
    outer = f"for (int i = {start}; i <= {end}; i += {step})"
    assert fuel.iterations(entry(f"{outer} for (int j = i * {factor}; j > -5; j -= {inner_step}) total++;")) >= turns
