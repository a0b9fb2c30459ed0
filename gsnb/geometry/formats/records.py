"""Rows of binary files."""

from __future__ import annotations

import numpy as np

from gsnb.geometry.arrays import Array


def records(*fields: tuple[str, Array]) -> bytes:
    """The rows of several arrays, each in its dtype, interleaved without padding."""
    layout = np.dtype([(f"f{i}", dtype, array.shape[1:]) for i, (dtype, array) in enumerate(fields)])
    return np.rec.fromarrays([array for _, array in fields], dtype=layout).tobytes()
