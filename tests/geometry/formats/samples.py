"""Measures of loaded data, and a way to load it from text."""

import numpy as np

from gsnb import load

L_SHAPE = [[2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0]]  # its area is 3


def loaded(path, content, *arguments):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load(path, *arguments)


def corners(data, name=None):
    return (data.positions if name is None else data.attributes[name])[data.assemble(data.primitive)]


def area(data):
    a, b, c = corners(data).swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
