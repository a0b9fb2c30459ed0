"""Drawing far from zero with pygfx's shaders, which work out positions in the world as float32.

For one frame, the uniforms that they read are measured from a point near the camera. No object is moved.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import pygfx

from gsnb.graph.matrices import Matrix, inverse, translation


class Anchoring:
    """Rewrites uniform buffers so that `anchor` is the world's zero. Their matrices are stored transposed."""

    def __init__(self, anchor: Matrix) -> None:
        self._anchor = anchor
        self._saved: dict[pygfx.Buffer, Any] = {}

    def camera(self, buffer: pygfx.Buffer, camera: pygfx.Camera) -> None:
        self._place(self._edited(buffer), camera, "cam_transform_inv", "cam_transform")

    def object(self, wobject: pygfx.WorldObject) -> None:
        self._place(self._edited(wobject.uniform_buffer), wobject, "world_transform", "world_transform_inv")
        material = wobject.material
        if material.clipping_plane_count and material.uniform_buffer not in self._saved:
            planes = self._edited(material.uniform_buffer)["clipping_planes"]
            planes[..., 3] -= planes[..., :3] @ self._anchor

    def light(self, buffer: pygfx.Buffer, index: int, light: pygfx.Light, shadow_buffers: list[pygfx.Buffer]) -> None:
        row = self._edited(buffer)[index : index + 1]
        self._place(row, light, "world_transform", "world_transform_inv")
        for data in [row, *map(self._edited, shadow_buffers)] if light.cast_shadow else []:
            # float32 has rounded the shadow matrix's translation, so it is made again from the light's position.
            matrices = data["light_view_proj_matrix"]
            from_light = (self._anchor - light.world.position) @ matrices[..., :3, :]
            matrices[..., 3, :] = light.shadow.camera.projection_matrix[:, 3] + from_light

    @contextlib.contextmanager
    def undone_after(self) -> Iterator[None]:
        try:
            yield
        finally:
            for buffer, data in self._saved.items():
                buffer.data[...] = data
                buffer.update_full()

    def _edited(self, buffer: pygfx.Buffer) -> Any:
        self._saved.setdefault(buffer, buffer.data.copy())
        buffer.update_full()
        return buffer.data

    def _place(self, data: Any, wobject: pygfx.WorldObject, to_world: str, from_world: str) -> None:
        matrix = translation(-self._anchor) @ wobject.world.matrix
        data[to_world], data[from_world] = matrix.T, inverse(matrix).T
