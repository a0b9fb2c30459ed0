"""Measures of an Output that share no code with gsnb's own welding."""

import numpy as np


def triangles(output):
    return output.positions[output.indices].astype(np.float64)


def volume(output):
    a, b, c = (triangles(output) - output.positions.mean(axis=0)).swapaxes(0, 1)
    return (np.cross(a, b) * c).sum() / 6


def face_normals(output):
    """As long as each triangle's area."""
    a, b, c = triangles(output).swapaxes(0, 1)
    return np.cross(b - a, c - a) / 2


def agreement(output):
    """For each triangle, the cosine between its own normal and the mean of its corners'."""
    faces, corners = face_normals(output), output["normal"][output.indices].sum(axis=1)
    return (faces * corners).sum(axis=1) / np.linalg.norm(faces, axis=1) / np.linalg.norm(corners, axis=1)


def open_edges(output):
    """The ends of the edges that are not run along exactly once each way, where only equal bits make one point."""
    points, place = np.unique(output.positions + np.float32(0), axis=0, return_inverse=True)
    faces = place.ravel()[output.indices]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys, counts = np.unique(start * len(points) + end, return_counts=True)
    bad = keys[(counts != 1) | ~np.isin(keys, end * len(points) + start)]
    return points[np.stack(np.divmod(bad, len(points)), axis=1)]


def is_closed(output):
    return len(output) > 0 and not len(open_edges(output))
