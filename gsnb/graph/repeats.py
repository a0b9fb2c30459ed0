"""Running a program on its own output, several times over."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from gsnb.errors import DataError, LimitError
from gsnb.geometry.checks import whole_number
from gsnb.graph.runs import RunInputs
from gsnb.graph.uniform_values import Uniforms
from gsnb.program import Program
from gsnb.runtime.memory import memory_limit, spell_bytes
from gsnb.runtime.output import Output

ITERATIONS = "iterations"
MOST_ITERATIONS = 1000
# Where the data decides the emits, growth may stop. It is taken to go on once the output has this share of the limit.
_SHARE_TO_JUDGE_BY = 1 / 16


@functools.cache
def counter_program() -> Program:
    """It never runs. It declares the count as a uniform, for which sliders, pages and films then need nothing new."""
    return Program(
        vertex=f"""
        uniform int {ITERATIONS} = 1; // How many times the program runs, each on the output of the time before
        void main() {{ gl_Position = vec4({ITERATIONS}); }}
        """
    )


def add_counter(uniforms: Uniforms, iterations: int) -> Uniforms:
    """The holder of the count, which `uniforms` sets and reads from now on."""
    counter = Uniforms(counter_program())
    uniforms.lead(counter)
    uniforms.set_rule(ITERATIONS, lambda value, _: {ITERATIONS: whole_number(value, ITERATIONS, 1, MOST_ITERATIONS)})
    uniforms.limits[ITERATIONS] = 1, MOST_ITERATIONS
    uniforms[ITERATIONS] = iterations
    return counter


def counter_control(iterations: int) -> Mapping[str, Any]:
    """Each further repeat may multiply the work, so the slider ends soon after the first value."""
    return {"range": (1, min(max(iterations + 2, iterations * 5 // 4), MOST_ITERATIONS))}


def check_repeatable(program: Program) -> None:
    layout = program.layout
    if layout and layout.input not in ("patches", layout.topology, f"{layout.topology}_adjacency"):
        raise DataError(
            f"iterations: the program takes {layout.input}, so it cannot run on the {layout.topology} that it emits."
        )


def repeated(
    output: Output, program: Program, count: int, inputs_for: Callable[[Output], RunInputs]
) -> tuple[Output, Output | None]:
    """The output of the last of `count` runs, given that of the first; and what the last one read."""
    check_repeatable(program)
    before = None
    for done in range(1, count):
        _check_room(output, program, done, count)
        before, inputs = output, inputs_for(output)
        try:
            output = inputs.program.run(inputs.data, inputs.values, for_drawing=True)
        except (DataError, LimitError) as error:
            raise type(error)(
                f"iterations: run {done + 1} reads the output of run {done}, and fails. {error}"
            ) from None
    return output, before


def _check_room(output: Output, program: Program, done: int, count: int) -> None:
    """Refuses now if a later run would pass the memory limit."""
    size, limit = float(output.nbytes), memory_limit()
    is_steady = program.plan.kind != "data" and not program.tessellation
    if not is_steady and size < _SHARE_TO_JUDGE_BY * limit:
        return
    growth, primitives = len(output) / max(output.input_count, 1), float(len(output))
    for run in range(done + 1, count + 1):
        needed = size * (2 + growth)  # the input, its copy in tables, and the output
        size, primitives = size * growth, primitives * growth
        if needed > limit:
            raise LimitError(
                f"iterations is {count}, but each run multiplies the {output.topology} by {growth:.3g}, so run {run} "
                f"would make {primitives:,.0f} and need {spell_bytes(int(needed))}. The limit is {spell_bytes(limit)}. "
                f"Use at most {run - 1}, or raise the limit with gsnb.set_memory_limit(bytes)."
            )
