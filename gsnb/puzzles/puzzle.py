"""`Puzzle`: a task, a stub to start from, and a solution that answers are compared with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from gsnb.errors import DataError, LimitError, suggestion
from gsnb.geometry.checks import flag, point
from gsnb.geometry.primitives import Primitives, as_primitives
from gsnb.program import Program
from gsnb.puzzles import datasets
from gsnb.puzzles.shape import MOST_PRIMITIVES, Shape

OBLIQUE = (0.35, 0.45, 1)


class Puzzle:
    """An exercise for `check`. An answer must do what the solution does, on each set of data with each trial.

    Args:
        task: what the learner is asked to do.
        stub: a shader's text for the learner to start from.
        solution: text in any language, a `Path`, a `Program` or a decorated Python function.
        data: the input, or a list of inputs. The default is two irregular sets that suit the solution.
        trials: a list of dicts, each with a value for every uniform that the solution reads.
        outputs: the names of the outputs to compare besides the position. The default is all of the solution's.
        exact: whether the very same primitives are asked for, and not only the same shape.
        view: the direction from the first set of data to the figure's camera.
        name: a short title.

    The solution is compiled and run when it is first needed. A fault in it is raised, and never put down to an answer.
    """

    def __init__(
        self,
        task: str,
        stub: str,
        solution: str | Path | Program,
        data: object = None,
        *,
        trials: Sequence[Mapping[str, Any]] = ({},),
        outputs: Sequence[str] | None = None,
        exact: bool = False,
        view: ArrayLike = OBLIQUE,
        name: str = "",
    ) -> None:
        if not isinstance(solution, str | Path | Program):
            raise DataError(
                "solution must be a shader's text, a Path, a Program or a function with @gsnb.geometry_shader, "
                f"but got {type(solution).__name__}."
            )
        if not (isinstance(trials, list | tuple) and trials and all(isinstance(each, Mapping) for each in trials)):
            raise DataError(f"trials must be a list of dicts, such as [{{'size': 1}}, {{'size': 2}}], not {trials!r}.")
        if not isinstance(outputs, list | tuple | None):
            raise DataError(f"outputs must be a list of the names of outputs, not {outputs!r}.")
        self.task, self.stub, self.solution, self.name = task, stub, solution, name
        self.trials, self.exact, self.view = tuple(map(dict, trials)), flag(exact, "exact"), point(view, "view")
        if not self.view.any():
            raise DataError("view must be a direction, but it is zero.")
        self._outputs = outputs
        given = () if data is None else data if isinstance(data, list | tuple) else [data]
        self._datasets = tuple(map(as_primitives, given))

    def __repr__(self) -> str:
        return f"<Puzzle{self.name and ' '}{self.name}: {self.task}>"

    @cached_property
    def program(self) -> Program:
        """The solution, compiled."""
        return self.solution if isinstance(self.solution, Program) else Program(self.solution)

    @cached_property
    def datasets(self) -> tuple[Primitives, ...]:
        if self._datasets:
            return self._datasets
        # A Python function may not compile before it has data, but its decorator names its input.
        stage = self.program.python_stages.get("geometry")
        layout = stage.layout if stage else self.program.layout
        return tuple(datasets.suited_to(layout.input if layout else "triangles"))

    @property
    def data(self) -> Primitives:
        """The first set of data, which the figure shows unless an answer fails only on another."""
        return self.datasets[0]

    @cached_property
    def goals(self) -> tuple[Shape, ...]:
        """What the solution emits for each set of data and each trial."""
        goals = tuple(self._goal(data, values) for data in self.datasets for values in self.trials)
        if not any(len(goal.primitives) for goal in goals):
            raise DataError("The solution emits no primitive with any of the data and trials, so nothing is asked for.")
        return goals

    def _goal(self, data: Primitives, values: Mapping[str, Any]) -> Shape:
        if not 0 < len(data) <= MOST_PRIMITIVES:
            raise LimitError(f"A set of data must have 1 to {MOST_PRIMITIVES:,} primitives, but one has {len(data):,}.")
        program = self.program.for_data(data, values)
        for name in sorted(program.expansion_reads - values.keys() - program.default_arrays.keys()):
            if not program.uniforms[name].role:
                raise DataError(
                    f"The solution reads the uniform '{name}', so each trial must set it: trials=[{{'{name}': ...}}, "
                    f"{{'{name}': ...}}]. With two values or more, an answer that ignores it cannot pass."
                )
        goal = Shape.of(program, data, values)
        if len(goal.primitives) > MOST_PRIMITIVES:
            raise LimitError(
                f"The solution emits {len(goal.primitives):,} primitives; {MOST_PRIMITIVES:,} is the most."
            )
        if not goal.is_finite:
            raise DataError(f"The solution emits a position that is NaN or infinite, with the trial {dict(values)}.")
        for name in set(self._outputs or ()) - goal.outputs.keys():
            others = suggestion(str(name), goal.outputs) or f" It has: {', '.join(goal.outputs) or 'none'}."
            raise DataError(f"outputs: the solution has no output {name!r} besides its position.{others}")
        return goal if self._outputs is None else goal.keeping(self._outputs)
