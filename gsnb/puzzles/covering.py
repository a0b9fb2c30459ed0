"""Where two sets of points, lines or triangles cover different ground, however each of them is cut up."""

from __future__ import annotations

import itertools
from collections import Counter
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gsnb.notebook.picture.arrays import Floats

Numbers = NDArray[np.intp]


class Simplices:
    """Points, lines or triangles, shaped (n, corners, dimensions), among which to locate other points."""

    def __init__(self, corners: Floats) -> None:
        self.corners = corners

    @cached_property
    def _inverses(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.corners[:, 1:] - self.corners[:, :1]), float)

    @cached_property
    def _boxes(self) -> tuple[Floats, Floats]:
        return self.corners.min(axis=1), self.corners.max(axis=1)

    def near(self, points: Floats, tolerance: float) -> tuple[Numbers, Simplices]:
        """The few whose boxes meet the box around some points, with their rows."""
        low, high = self._boxes
        is_near = (low <= points.max(axis=0) + tolerance) & (high >= points.min(axis=0) - tolerance)
        rows = np.flatnonzero(is_near.all(axis=1))
        return rows, Simplices(self.corners[rows])

    def weights(self, points: Floats) -> Floats:
        """The barycentric coordinates of each point in the plane or line of each simplex: (n, points, corners)."""
        along = (points - self.corners[:, :1]) @ self._inverses
        return np.concatenate([1 - along.sum(axis=2, keepdims=True), along], axis=2)

    def heights(self, points: Floats) -> Floats:
        """How far each point is from the plane or line of each simplex: (n, points)."""
        return self._distances(points, self.weights(points))

    def distances(self, points: Floats) -> Floats:
        """How far each point is from each simplex. It is exact above the simplex, and too large beside it."""
        weights = self.weights(points).clip(0)
        return self._distances(points, weights / weights.sum(axis=2, keepdims=True))

    def layers_at(self, corners: Floats, tolerance: float) -> Numbers:
        """How many of the simplices lie on each of some points that are spread over one other, and face as it does."""
        shares = np.random.default_rng(0).dirichlet(np.full(len(corners), 0.7), 48)
        near = self.near(corners, tolerance)[1]
        is_inside = (near.weights(shares @ corners)[near.alike(corners, tolerance)] >= 0).all(axis=2)
        return np.asarray(is_inside.sum(axis=0))

    def alike(self, corners: Floats, tolerance: float) -> NDArray[np.bool_]:
        """Which of the simplices hold this one in their plane or line, and face as it does if they are triangles."""
        is_alike = np.asarray((self.heights(corners) < tolerance).all(axis=1))
        return is_alike & (np.linalg.det(self.weights(corners)) > 0) if len(corners) == 3 else is_alike

    def _distances(self, points: Floats, weights: Floats) -> Floats:
        distances: Floats = np.linalg.norm(weights @ self.corners - points, axis=2)
        return distances


def weld(points: Floats, tolerance: float) -> Numbers:
    """For each point, the first that is near it."""
    # Near points are near along any one direction too. This one follows no axis, as rows of points often do.
    depths = points @ np.sqrt([0.2, 0.3, 0.4, 0.1])
    order, numbers = np.argsort(depths), np.full(len(points), -1)
    windows = np.searchsorted(depths[order], [depths - tolerance, depths + tolerance], side="right")
    for number, (start, stop) in enumerate(windows.T):
        if numbers[number] < 0:
            free = np.append(order[start:stop][numbers[order[start:stop]] < 0], number)
            numbers[free[np.linalg.norm(points[free] - points[number], axis=1) < tolerance]] = number
    return numbers


def has_extent(corners: Floats, tolerance: float) -> NDArray[np.bool_]:
    """False for lines with no length and triangles with no area, which leave no mark."""
    if corners.shape[1] == 1:
        return np.ones(len(corners), bool)
    thinnest = np.linalg.svd(corners[:, 1:] - corners[:, :1], compute_uv=False)[:, -1]
    return thinnest > tolerance / 10


def unpaired(primitives: Numbers, others: Numbers) -> Numbers:
    """The rows of `primitives` that are left when each of `others` has taken the first that equals it."""
    left, rows = Counter(map(canonical, others)), []
    for row, key in enumerate(map(canonical, primitives)):
        left[key] -= 1
        if left[key] < 0:
            rows.append(row)
    return np.array(rows, np.intp)


def canonical(corners: Numbers) -> tuple[int, ...]:
    """The same for a line either way round, and for a triangle from any of its corners."""
    numbers = corners.tolist()
    first = numbers.index(min(numbers))
    return (*numbers[first:], *numbers[:first])


def differing(places: Floats, first: Numbers, second: Numbers, tolerance: float) -> tuple[Numbers, Numbers, set[int]]:
    """The rows of each set that lie in a plane or line where the sets differ, and the vertices around the differences.

    Triangles of one plane that face one way cover the same ground equally often if and only if their outlines are
    equal, where an edge cancels one that runs against it. The ends of lines along one line cancel in the same way.
    """
    primitives, signs = np.concatenate([first, second]), np.repeat([1, -1], [len(first), len(second)])
    is_left, is_wrong = np.ones((2, len(primitives)), bool)
    around = set[int]()
    for row in range(len(first), len(primitives)):
        if is_left[row]:
            rows = np.flatnonzero(is_left)
            rows = np.union1d(rows[_lie_like(places[primitives[rows]], places[primitives[row]], tolerance)], [row])
            outline = _outline(places, primitives[rows], signs[rows], tolerance)
            is_left[rows], is_wrong[rows] = False, bool(outline)
            around.update(*outline)
    around.update(primitives[is_left].ravel().tolist())
    return np.flatnonzero(is_wrong[: len(first)]), np.flatnonzero(is_wrong[len(first) :]), around


def _lie_like(others: Floats, corners: Floats, tolerance: float) -> NDArray[np.bool_]:
    """Which of `others` lie in the plane or line of one simplex, and face as it does if they are triangles."""
    one, points = Simplices(corners[None]), others.reshape(-1, others.shape[2])
    is_alike = np.asarray((one.heights(points).reshape(others.shape[:2]) < tolerance).all(axis=1))
    return is_alike & (np.linalg.det(one.weights(points).reshape(-1, 3, 3)) > 0) if len(corners) == 3 else is_alike


def _outline(places: Floats, primitives: Numbers, signs: Numbers, tolerance: float) -> list[tuple[int, ...]]:
    """The edges, or the ends, that do not cancel when each primitive is counted with its sign."""
    counts: Counter[tuple[int, ...]] = Counter()

    def count_edges(stops: list[int], times: int) -> None:
        for start, end in itertools.pairwise(stops):
            counts[min(start, end), max(start, end)] += times if start < end else -times

    for corners, sign in zip(primitives.tolist(), signs.tolist(), strict=True):
        if len(corners) == 1:
            counts[corners[0],] += sign
        elif len(corners) == 2:
            start, end = sorted(corners, key=lambda each: places[each] @ np.subtract(*places[primitives[0]]))
            counts[start,] -= sign
            counts[end,] += sign
        else:
            count_edges([*corners, corners[0]], sign)
    # One edge may cancel several shorter ones, so those that are left are counted again in pieces.
    if edges := {key: times for key, times in counts.items() if times and len(key) == 2}:
        counts.clear()
        vertices = np.unique(list(edges))
        for edge, times in edges.items():
            count_edges(_along(places, list(edge), vertices, tolerance), times)
    return [key for key, times in counts.items() if times]


def _along(places: Floats, ends: list[int], vertices: Numbers, tolerance: float) -> list[int]:
    """The vertices that lie on a segment, in order from its first end."""
    offsets, span = places[vertices] - places[ends[0]], places[ends[1]] - places[ends[0]]
    shares = offsets @ span / max(span @ span, 1e-300)
    is_between = (np.linalg.norm(offsets - shares[:, None] * span, axis=1) < tolerance) & (shares > 0) & (shares < 1)
    is_between &= ~np.isin(vertices, ends)
    return [ends[0], *vertices[is_between][np.argsort(shares[is_between])], ends[1]]
