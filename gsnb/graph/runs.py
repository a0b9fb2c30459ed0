"""What goes into one run of a node's program, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from gsnb.geometry.primitives import Primitives
from gsnb.graph.role_values import Space
from gsnb.graph.transforms import Matrix
from gsnb.program import Program
from gsnb.runtime.output import Output


@dataclass(frozen=True, eq=False)
class RunInputs:
    """The arguments of `program.run(data, values)`."""

    program: Program
    data: Primitives | Output
    values: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Run(RunInputs):
    """`program.run(data, values, instances=instances)` gave `output`. The matrices take its positions onward.

    The data and the output are as the shader saw them, without any origin.
    """

    instances: int
    output: Output
    space: Space
    to_world: Matrix
    to_view: Matrix
    to_clip: Matrix  # the identity where the camera does not move the vertices
