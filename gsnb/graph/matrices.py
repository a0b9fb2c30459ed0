"""4 x 4 transforms, as float64 arrays that multiply column vectors."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[Any]


def translation(offset: Matrix) -> Matrix:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def inverse(transform: Matrix) -> Matrix:
    """Of an affine transform, which may be flat. Inverting all four rows at once would lose a far translation."""
    undone = np.eye(4)
    undone[:3, :3] = np.linalg.pinv(transform[:3, :3])
    return np.asarray(undone @ translation(-transform[:3, 3]))
