"""The values that are given to the uniforms with a role: camera matrices, the eye, the viewport and the time."""

from __future__ import annotations

import copy
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from gsnb.graph.matrices import Matrix, inverse, translation
from gsnb.schedule import types
from gsnb.schedule.interface import Interface, Uniform
from gsnb.schedule.roles import FACTORS, MATRIX_ROLES, factors_of, role_matrix
from gsnb.schedule.stages import Conventions

if TYPE_CHECKING:
    from gsnb.graph.node import PassNode

Space: TypeAlias = Literal["object", "clip"]

TIME_ROLES = frozenset({"time", "time_step"})
# pygfx's clip z runs from 0 to w, and OpenGL's from -w to w.
_TO_SIGNED_DEPTH = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 2, -1], [0, 0, 0, 1]], float)
_NEGATE_Y = np.diag([1.0, -1, 1, 1])


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """A camera as it was in one frame. For a saved page, the numbers are formulas: see web/terms.py."""

    view: Matrix
    projection: Matrix
    size: tuple[int, int]
    pixel_ratio: float
    backdrop_lightness: float = 0.0  # from black, 0, to white, 1

    @cached_property
    def key(self) -> Hashable:
        """Equal for cameras that see alike."""
        return self.view.tobytes(), self.projection.tobytes(), self.size, self.pixel_ratio, self.backdrop_lightness

    def projection_in(self, conventions: Conventions) -> Matrix:
        projection = self.projection if conventions.clip_depth_from_zero else _TO_SIGNED_DEPTH @ self.projection
        return _NEGATE_Y @ projection if conventions.clip_y_down else projection


def usual_space(interface: Interface) -> Space:
    """The space that a program emits, unless its user says otherwise."""
    projects = any(
        uniform.stages and "projection" in factors_of(uniform.role) for uniform in interface.uniforms.values()
    )
    # A program for another API that has a fragment shader is whole. One in Python was written for a figure's camera.
    is_whole = interface.source("fragment") and any(source.language != "python" for source in interface.sources)
    return "clip" if projects or is_whole else "object"


def follows_camera(uniforms: Iterable[Uniform]) -> bool:
    """Whether the camera moves the vertices of a clip-space program."""
    return bool(_placing_factors(uniforms) - {"model"})


def role_values(node: PassNode) -> dict[str, Any]:
    """A value for each of a node's `roles`.

    Until a camera has been seen, only the model matrix and the time are known, and the rest keep their defaults.
    The values are kept, since each frame asks twice, and most frames have the camera of the one before.
    """
    roles, viewpoint, times = node.roles, node.viewpoint, (node.clock.seconds, node.last.step_to(node.clock.seconds))
    shader = node.program, node.declared, node.space, roles
    place = node.model.tobytes(), node.origin.tobytes(), viewpoint and viewpoint.key
    key = shader, place, None if TIME_ROLES.isdisjoint(roles.values()) else times
    if node.filled is None or node.filled[0] != key:
        node.filled = key, values_at(node, viewpoint, *times)
    return {name: copy.copy(value) for name, value in node.filled[1].items()}


def values_at(node: PassNode, viewpoint: Viewpoint | None, time: Any, time_step: Any) -> dict[str, Any]:
    uniforms, conventions, space = node.declared, node.program.interface.conventions, node.space
    wanted = [uniforms[name] for name in node.roles]
    if not wanted:
        return {}
    model, origin, known = node.model, node.origin, {"time": time, "time_step": time_step}
    if origin.any():
        # The shader's world is moved to the data, so that no matrix holds a translation too large for float32. If it
        # reads a view matrix without the model's, that world must also follow the object's transform.
        has_view = any(factors_of(uniform.role) & {"model", "view"} == {"view"} for uniform in wanted)
        zero = model[:3, 3] if has_view else origin
        model = translation(-zero) @ model
        viewpoint = viewpoint and replace(viewpoint, view=viewpoint.view @ translation(zero))
    factors = {"model": model}
    if viewpoint:
        projection = viewpoint.projection_in(conventions)
        factors |= {
            "view": viewpoint.view,
            "projection": _NEGATE_Y @ projection if conventions.negates_y else projection,
        }
        if _lacks_model(uniforms.values(), wanted, space):
            factors |= {"model": np.eye(4), "view": viewpoint.view @ model}
        placing = _placing_factors(uniforms.values()) if space == "clip" else set(FACTORS)
        if placing == {"model", "projection"} and "model" in _placing_factors(wanted):
            factors |= {"model": viewpoint.view @ model, "view": np.eye(4)}
        known |= _camera_values(viewpoint, model, factors["view"], conventions)
        # A shader that places vertices with only one of the view and the projection gets their product in that one.
        for present, absent in (("view", "projection"), ("projection", "view")):
            if present in placing and absent not in placing:
                factors |= {present: factors["projection"] @ factors["view"], absent: np.eye(4)}
    values = {}
    for uniform in wanted:
        role = uniform.role or ""
        if role in MATRIX_ROLES and factors_of(role) & factors.keys():
            values[uniform.name] = _fitted(role, role_matrix(role, factors), uniform.type)
        elif role in known:
            values[uniform.name] = _fitted(role, known[role], uniform.type)
    return values


def _placing_factors(uniforms: Iterable[Uniform]) -> set[str]:
    """The factors that can reach `gl_Position`: those of whole, uninverted matrices that an early stage reads."""
    return {
        factor
        for uniform in uniforms
        if isinstance(element := types.innermost(uniform.type), types.Matrix) and element != types.MAT3
        if set(uniform.stages) - {"fragment"} and uniform.role != "normal" and "inverse" not in (uniform.role or "")
        for factor in factors_of(uniform.role)
    }


def _lacks_model(uniforms: Iterable[Uniform], filled: Collection[Uniform], space: Space) -> bool:
    """Whether the program cannot get from object to world space, and so must take the two as the same."""
    products = {factors_of(uniform.role) for uniform in filled}
    if space == "object":
        return {"model"} not in products
    placing = _placing_factors(uniforms)
    if placing == {"model"}:
        return False
    return "model" not in _placing_factors(filled) or products.isdisjoint(map(frozenset, (["model"], ["view"])))


def _camera_values(viewpoint: Viewpoint, model: Matrix, view: Matrix, conventions: Conventions) -> dict[str, Any]:
    width, height = viewpoint.size
    camera = inverse(view)
    right, up = (axis / ((axis @ axis) ** 0.5 or 1) for axis in camera[:3, :2].T)
    # The depths at which clip z is 0, and at which it is w.
    (z_slope, z_start), (w_slope, w_start) = viewpoint.projection[2:, 2:]
    near, far = z_start / z_slope, (z_start - w_start) / (z_slope - w_slope)
    depth = (1, 0) if conventions.clip_depth_from_zero else (0.5, 0.5)
    return {
        "eye": camera[:, 3],
        "object_eye": inverse(viewpoint.view @ model)[:, 3],
        "camera_right": (*right, 0),
        "camera_up": (*up, 0),
        "near": near,
        "far": far,
        "viewport": (width, height, 1),
        "viewport_inverse": (1 / width, 1 / height),
        "viewport_half": (width / 2, height / 2),
        "viewport_width": width,
        "viewport_height": height,
        "viewport_matrix": np.array(
            [[width / 2, 0, 0, width / 2], [0, height / 2, 0, height / 2], [0, 0, *depth], [0, 0, 0, 1]]
        ),
        "screen_parameters": (width, height, 1 + 1 / width, 1 + 1 / height),
        "aspect": width / height,
        "pixel_ratio": viewpoint.pixel_ratio,
        "backdrop_lightness": viewpoint.backdrop_lightness,
    }


def _fitted(role: str, value: Any, wanted: types.Type) -> Any:
    """The value in the shape that the shader declares."""
    if isinstance(wanted, types.Array):
        return np.array([_fitted(role, value, wanted.element)] * (wanted.length or 0))
    if isinstance(wanted, types.Matrix):
        value = value[: wanted.rows, : wanted.columns]
    elif isinstance(wanted, types.Vector):
        if role == "time":
            value = value / 20, value, 2 * value, 3 * value  # Unity's _Time
        elif role == "viewport" and wanted.size == 4:
            value = 0, 0, *value[:2]
        value = value[: wanted.size]
    if (array := np.asarray(value)).dtype == object:
        return array
    is_whole = isinstance(wanted, types.Scalar | types.Vector) and wanted.kind != "float"
    return array.astype(np.int32 if is_whole else np.float32) if array.ndim else (int if is_whole else float)(value)
