"""`check`: runs an answer, compares it with the solution's output, and reports."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from types import FunctionType

import numpy as np
from IPython.display import display

from gsnb.decorators import geometry_shader
from gsnb.errors import DataError, Error
from gsnb.geometry.checks import choice
from gsnb.notebook.viewer import Viewer
from gsnb.program import Program
from gsnb.puzzles.catalogue import PUZZLES
from gsnb.puzzles.judge import Fault, first_fault, lost_emits
from gsnb.puzzles.picture import comparison
from gsnb.puzzles.puzzle import OBLIQUE, Puzzle
from gsnb.puzzles.shape import Shape
from gsnb.summary import NO_MATH, count_of


@dataclass(frozen=True, eq=False)
class Result:
    """In a notebook it shows as the verdict and a figure. It is true if the answer is right."""

    puzzle: Puzzle
    fault: Fault | None
    _answer: Shape | None = field(repr=False)
    _goal: Shape = field(repr=False)

    @property
    def passed(self) -> bool:
        return self.fault is None

    @property
    def message(self) -> str:
        if self.fault:
            return self.fault.message
        assert self._answer is not None
        made = count_of(len(self._answer.primitives), self._goal.topology)
        emits = count_of(len(self._answer.points), "emits")
        return f"{made} from {emits}. The reference solution takes {len(self._goal.points):,}."

    def show(self) -> Viewer:
        """A new figure of the answer beside the goal."""
        view = self.puzzle.view if self._goal.data is self.puzzle.data else np.array(OBLIQUE)
        return comparison(view, self._answer, self._goal, self.fault)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self._verdict} {self.message}"

    def _ipython_display_(self) -> None:
        color = "53 194 160" if self.passed else "255 93 108"
        style = f"padding: 6px 12px; border-left: 3px solid rgb({color}); background: rgb({color} / 10%); "
        style += "box-sizing: border-box; max-width: 680px; white-space: pre-wrap; border-radius: 5px"
        if self.fault and self.fault.kind == "shader":
            style += "; font: 12px/1.45 var(--jp-code-font-family, monospace)"
        html = f'<div class="{NO_MATH}" style="{style}"><b>{self._verdict}</b> {escape(self.message)}</div>'
        display({"text/html": html, "text/plain": repr(self)}, raw=True)
        display(self.show())

    @property
    def _verdict(self) -> str:
        return "Solved." if self.passed else "Not yet."


def check(puzzle: str | Puzzle, answer: str | Path | Program | Callable[..., object]) -> Result:
    """Judges a geometry shader, in any language, as the answer to a puzzle. A wrong answer raises nothing.

    `puzzle` is one of your own, or a name in `PUZZLES`. A Python function needs no decorator: without one, it gets the
    puzzle's input and output.
    """
    if not isinstance(puzzle, Puzzle):
        puzzle = PUZZLES[choice(puzzle, "puzzle", PUZZLES)]
    if not isinstance(answer, str | Path | Program | FunctionType):
        raise DataError(
            f"answer must be a function, a shader's text, a Path or a Program, but got {type(answer).__name__}."
        )
    goals = puzzle.goals
    try:
        if isinstance(answer, FunctionType):
            layout = goals[0].program.plan.geometry
            answer = geometry_shader(input=layout.input, output=layout.output)(answer)
        program = answer if isinstance(answer, Program) else Program(answer)
        results = []
        for goal in goals:
            results.append(_try(puzzle, program, goal))
            if not results[-1]:
                return results[-1]
    except Error as error:
        return Result(puzzle, Fault("shader", str(error)), None, goals[0])
    return results[0]


def _try(puzzle: Puzzle, program: Program, goal: Shape) -> Result:
    values = goal.uniforms
    program = program.for_data(goal.data, values)
    layout, given_as = program.layout, goal.data.primitive.removesuffix("_adjacency")
    if layout and layout.input.removesuffix("_adjacency") not in (given_as, "patches"):
        takes = goal.program.layout.input if goal.program.layout else given_as
        fault = Fault("topology", f"This puzzle's input is {takes}, but your shader takes {layout.input}.")
        return Result(puzzle, fault, None, goal)
    answer = Shape.of(program, goal.data, {name: values[name] for name in values if name in program.uniforms})
    found = first_fault(answer, goal, exact=puzzle.exact)
    if (found := _undefined(answer, found) or found or _overrun(answer)) is None:
        return Result(puzzle, None, answer, goal)
    unread = [f"Your shader never reads {name}." for name in values if name not in program.expansion_reads]
    message = " ".join([found.message, *lost_emits(answer, goal), *unread])
    given = [f"{name} = {value}" for name, value in values.items() if np.size(value) <= 4]
    if goal.data is not puzzle.data:
        given.insert(0, "other data")
    if given:
        message = f"With {', '.join(given)}: {message}"
    return Result(puzzle, replace(found, message=message), answer, goal)


def _undefined(answer: Shape, fault: Fault | None) -> Fault | None:
    """What another driver may run differently is wrong even if the shape is right, and otherwise the likely cause."""
    findings = answer.program.diagnose(answer.data, answer.uniforms)
    # A NaN is well defined, and does no harm unless it reaches a vertex.
    finding = next((each for each in findings if each.kind != "nan" or not answer.is_finite), None)
    if finding is None:
        return None
    start = f"Line {finding.line}, first in input primitive {finding.primitive}: {finding.message}"
    if fault:
        return replace(fault, kind=finding.kind, message=f"{start} {fault.message}")
    own = answer.primitives[answer.sources[answer.primitives[:, 0]] == finding.primitive]
    return Fault(finding.kind, f"{start} The shape comes out right here only by luck.", tuple(own[:1].flat))


def _overrun(answer: Shape) -> Fault | None:
    if not len(dropped := answer.dropped):
        return None
    message = f"The shape is right, but {answer.place_of(dropped[0])} is one too many, and OpenGL may then do anything."
    return Fault("dropped", message, (int(dropped[0]),))
