"""Where a run's inputs and outputs lie in its effect's object space, and which of them is under a pixel."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gsnb.geometry.arrays import columns, finite_rows
from gsnb.graph.runs import Run
from gsnb.notebook.diagrams.diagram import ball_around, own_corners
from gsnb.notebook.picture.arrays import Floats
from gsnb.notebook.viewer import Viewer
from gsnb.runtime.expansion.trace import Trace
from gsnb.runtime.output import Output

Mesh = tuple[Floats, NDArray[Any]]  # points, and the points of each primitive

_REACH_PIXELS = 12
_BATCH = 200_000


def transformed(matrix: Floats, points: NDArray[Any]) -> Floats:
    """Points of three or four coordinates through a matrix, divided by w. Those that are not finite become NaN."""
    whole = points if points.shape[1] == 4 else np.insert(points, [3], 1.0, axis=1)
    with np.errstate(all="ignore"):
        moved = whole.astype(float) @ matrix.T
        divided = moved[:, :3] / moved[:, 3:]
    return np.where(np.isfinite(divided).all(axis=1, keepdims=True), divided, np.nan)


def emit_places(run: Run, trace: Trace) -> Floats:
    """An emit at infinity, as in a shadow volume, is put a short way off in its direction."""
    if (field := run.output.position_field) is None:
        return np.full((len(trace), 3), np.nan)
    positions = columns(trace.outputs[field.name], (0, 0, 0, 1))
    with np.errstate(all="ignore"):
        whole = positions @ _to_object(run).T
        lengths = np.linalg.norm(whole[:, :3], axis=1, keepdims=True)
        # Undoing the projection of float32 values leaves a w of zero a little off.
        is_far = np.abs(whole[:, 3:]) <= (1e-4 if run.space == "clip" else 0) * lengths / _camera_reach(run)
        places = transformed(np.eye(4), whole)
        if not is_far.any() or is_far.all():
            return places
        centre, radius = ball_around(places[~is_far[:, 0]])
        return np.where(is_far, centre + 5 * radius * whole[:, :3] / lengths, places)


def output_mesh(run: Run) -> Mesh | None:
    field = run.output.position_field
    if field is None:
        return None
    return transformed(_to_object(run), columns(run.output[field.name], (0, 0, 0, 1))), run.output.indices


def input_mesh(run: Run) -> Mesh | None:
    """The data's own positions, before the vertex stage. Control points make no mesh, unless they make triangles."""
    mesh = _input_corners(run)
    return None if mesh and run.program.tessellation and mesh[1].shape[1] > 3 else mesh


def _input_corners(run: Run) -> Mesh | None:
    data, primitive = run.program.expansion.resolve(run.data)
    if isinstance(data, Output):
        return (data.positions.astype(float), data.indices) if data.position_field else None
    return None if data.find("positions") is None else (data.positions.astype(float), data.assemble(primitive))


def corner_places(run: Run, trace: Trace, primitive: int, emits: Floats) -> Floats:
    """The corners of the input primitive, (corners, 3); none if nothing says where it is.

    A vertex stage may hand on positions in object, world, view or clip space, so each is tried. If one gives back the
    data's own positions, those are used. If none does, the stage moved them, and the guess nearest the emits is taken.
    """
    mesh, field = _input_corners(run), trace.input_layout.by_role.get("positions")
    given = np.empty((0, 3)) if mesh is None else mesh[0][mesh[1][primitive]]
    if field is None:
        return given
    received = columns(trace.inputs[field.name], (0, 0, 0, 1))
    spaces = [np.eye(4), *([run.to_clip, run.to_view, run.to_world] if run.space == "clip" else [])]
    guesses = [transformed(_inverse(matrix), received) for matrix in spaces]
    if len(given) and any(np.allclose(guess, given, 1e-4, 0.02 * np.ptp(given, axis=0).max()) for guess in guesses):
        return given
    emits = emits[finite_rows(emits)]
    if not len(emits):
        return given if len(given) else guesses[0]
    distances = [np.linalg.norm(guess - emits.mean(axis=0), axis=1).mean() for guess in guesses]
    return guesses[int(np.argmin(np.nan_to_num(distances, nan=np.inf)))]


def primitive_at(viewer: Viewer, mesh: Mesh, x: float, y: float) -> tuple[float, int] | None:
    """How many pixels away the nearest primitive is, and which. Of those that cover the pixel, the foremost wins."""
    points, indices = mesh
    pixels = viewer.project(points) - (x, y)
    origin, direction = viewer.ray(x, y)
    depths = (points - origin) @ direction
    found = []
    for first in range(0, len(indices), _BATCH):
        batch = own_corners(indices[first : first + _BATCH])
        corners = pixels[batch]
        near = np.flatnonzero(((corners.min(axis=1) < _REACH_PIXELS) & (corners.max(axis=1) > -_REACH_PIXELS)).all(1))
        distances, depth = _distances(corners[near], depths[batch[near]])
        if len(near):
            best = np.lexsort((depth, distances))[0]
            found.append((float(distances[best]), depth[best], first + int(near[best])))
    distance, _, primitive = min(found, default=(np.inf, 0, 0))
    return (distance, primitive) if distance < _REACH_PIXELS else None


def _distances(corners: Floats, depths: Floats) -> tuple[Floats, Floats]:
    """From the origin to flat primitives, and their depths there."""
    sides = np.roll(corners, -1, axis=1) - corners
    shares = (-(corners * sides).sum(axis=2) / np.maximum((sides**2).sum(axis=2), 1e-12)).clip(0, 1)
    distances = np.linalg.norm(corners + shares[..., None] * sides, axis=2).min(axis=1)
    if corners.shape[1] < 3:
        return distances, depths.mean(axis=1)
    weights = np.roll(corners[..., 0] * sides[..., 1] - corners[..., 1] * sides[..., 0], -1, axis=1)
    inside = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & weights.any(axis=1)
    weights = np.where(np.expand_dims(inside, 1), weights, 1)
    return np.where(inside, 0, distances), (weights * depths).sum(axis=1) / weights.sum(axis=1)


def _to_object(run: Run) -> Floats:
    return _inverse(run.to_clip) if run.space == "clip" else np.eye(4)


def _camera_reach(run: Run) -> float:
    """How far the camera is from the origin of object space."""
    return float(np.linalg.norm(_inverse(run.to_view)[:3, 3])) or 1.0


def _inverse(matrix: Floats) -> Floats:
    """Far from the origin, a camera's matrix has singular values that the default cut-off would take for zero."""
    return np.asarray(np.linalg.pinv(matrix, rcond=1e-30), float)
