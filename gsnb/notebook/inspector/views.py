"""Chooses the direction from which the close-up first shows a primitive."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.arrays import finite_rows
from gsnb.notebook.diagrams.diagram import area_normals, own_corners
from gsnb.notebook.picture.arrays import Floats

_DIRECTIONS, _SAMPLES, _MOST_STRIPS, _MOST_COVERS = 96, 240, 40, 160
_ENOUGH = 0.3  # of a strip's size, to be seen
_APART = 0.05  # in the unit ball: lines and points that are any nearer in the picture merge


def clearest_view(
    corners: Floats,
    emits: Floats,
    primitives: NDArray[np.intp],
    strips: NDArray[np.intp],
    seen_from: Floats,
    up: Floats,
) -> tuple[Floats, Floats]:
    """A direction from which every strip shows, as far as that can be, and what is up. All lies in the unit ball."""
    view, up = _widest_view(corners, emits, seen_from, up)
    view = view / np.linalg.norm(view)
    shapes = emits[primitives]
    owners = strips[primitives[:, 0]] if primitives.shape[1] > 1 else np.arange(len(primitives))
    is_drawn = np.isfinite(shapes).all(axis=(1, 2)) & (_sizes(shapes) > 1e-9)
    if not is_drawn.any():
        return view, up
    sampler = _Samples(shapes[is_drawn], owners[is_drawn])
    if (usual := sampler.clarity(view)) == 1:
        return view, up
    # A spiral of directions over the sphere. Among equals, the one nearest the usual view wins.
    heights, turns = np.linspace(-0.95, 0.95, _DIRECTIONS), np.arange(_DIRECTIONS) * np.pi * (3 - 5**0.5)
    radii = np.sqrt(1 - heights**2)
    others = np.column_stack([radii * np.cos(turns), heights, radii * np.sin(turns)])
    scores = np.array([sampler.clarity(other) for other in others]) + 0.03 * (others @ view - 1)
    return (others[scores.argmax()] if scores.max() > usual else view), up


class _Samples:
    """Points that are spread over each strip, by which to judge how much of it shows."""

    def __init__(self, shapes: Floats, owners: NDArray[np.intp]) -> None:
        numbers, random, sizes = np.unique(owners), np.random.default_rng(0), _sizes(shapes)
        numbers = numbers[:: -(-len(numbers) // _MOST_STRIPS)]
        shares = (np.where(owners == number, sizes, 0) for number in numbers)
        # A row for each strip.
        picked = np.array(
            [random.choice(len(shapes), _SAMPLES // len(numbers), p=each / each.sum()) for each in shares]
        )
        self._strips, self._shapes = len(numbers), shapes[picked.ravel()]
        self._points = np.einsum("nk,nkd->nd", random.dirichlet([1] * shapes.shape[1], picked.size), self._shapes)
        covers = np.argsort(-sizes)[:_MOST_COVERS]
        self._covers = shapes[covers]
        self._is_other = owners[picked.ravel(), None] != owners[covers]

    def clarity(self, view: Floats) -> float:
        """1 if enough of every strip shows. A strip of which nothing shows costs most."""
        shapes = self._shapes
        if shapes.shape[1] == 3:
            shown = np.abs(area_normals(shapes) @ view) / _sizes(shapes) * ~self._behind_triangles(view)
        else:
            along = (shapes[:, -1] - shapes[:, 0]) @ view / _sizes(shapes)
            shown = np.sqrt(np.maximum(1 - along**2, 0)) * ~self._on_lines(view)
        return float(np.sqrt(np.minimum(shown.reshape(self._strips, -1).mean(axis=1) / _ENOUGH, 1)).mean())

    def _behind_triangles(self, view: Floats) -> NDArray[np.bool_]:
        first, sides = self._covers[:, 0], self._covers[:, 1:] - self._covers[:, :1]
        normals = area_normals(self._covers)
        # Each point as a triangle's first corner plus so much of its two sides, less so much of `view`.
        axes = np.stack([np.cross(sides[:, 1], view), np.cross(view, sides[:, 0]), -normals], axis=1)
        with np.errstate(all="ignore"):
            axes /= (normals @ view)[:, None, None]
            u, v, gap = np.moveaxis(axes @ self._points.T - axes @ first[..., None], 1, 0)
            return np.asarray(((u > 0) & (v > 0) & (u + v < 1) & (gap > 1e-3) & self._is_other.T).any(axis=0))

    def _on_lines(self, view: Floats) -> NDArray[np.bool_]:
        """Whether each point seems to lie on another strip's line or point, though it does not."""

        def is_near(projection: Floats) -> NDArray[np.bool_]:
            start, along = self._covers[:, 0] @ projection, (self._covers[:, -1] - self._covers[:, 0]) @ projection
            offsets = (self._points @ projection)[:, None] - start
            shares = ((offsets * along).sum(axis=2) / np.maximum((along**2).sum(axis=1), 1e-12)).clip(0, 1)
            return np.asarray(np.linalg.norm(offsets - shares[..., None] * along, axis=2) < _APART)

        return np.asarray(
            (is_near(np.eye(3) - np.outer(view, view)) & ~is_near(np.eye(3)) & self._is_other).any(axis=1)
        )


def _sizes(shapes: Floats) -> Floats:
    """Twice the area of a triangle, the length of a line, and 1 for a point."""
    if shapes.shape[1] == 1:
        return np.ones(len(shapes))
    return np.asarray(
        np.linalg.norm(area_normals(shapes) if shapes.shape[1] == 3 else shapes[:, 1] - shapes[:, 0], axis=1)
    )


def _widest_view(corners: Floats, emits: Floats, seen_from: Floats, up: Floats) -> tuple[Floats, Floats]:
    """A direction from which the points spread out well, and what is up. `seen_from` and `up` settle any doubt."""
    points = np.concatenate([corners, emits])
    points = points[finite_rows(points)]
    if len(points) < 2:
        return seen_from, up
    offsets = np.concatenate([points - points.mean(axis=0), np.zeros((1, 3))])
    _, spreads, axes = np.linalg.svd(offsets, full_matrices=False)
    if spreads[1] <= 0.01 * spreads[0]:
        return (seen_from if abs(axes[0] @ seen_from) < 0.9 else axes[2]), up
    own, front = own_corners(corners[None])[0], seen_from
    normal = np.nan_to_num(np.cross(own[1] - own[0], own[2] - own[0])) if len(own) == 3 else np.zeros(3)
    if normal.any():
        front = normal / np.linalg.norm(normal)
        if np.ptp(offsets @ front) > 0.6 * np.ptp(own, axis=0).max():
            # What stands on a triangle is seen from the side, with the triangle as the ground.
            aside = np.cross(front, own[1] - own[0])
            return aside / -np.linalg.norm(aside) + 0.45 * front, front
    tilt = min(4 * spreads[2] / spreads[1], 1)
    return (0.3 * tilt, 0.55 * tilt, 1) @ (axes * np.where(axes @ front < 0, -1, 1)[:, None]), up
