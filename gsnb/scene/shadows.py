"""Casts the shadow of an Output into pygfx's shadow maps, however the Output itself is drawn."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import wgpu

from gsnb.graph.transforms import Matrix
from gsnb.runtime.device import get_device
from gsnb.runtime.output import Output
from gsnb.scene import internals
from gsnb.scene.columns import PRIMITIVE_TOPOLOGY, Column, draw_indexed, find_columns
from gsnb.scene.gpu import UniformBlock, block_layout, shader_module


class ShadowCaster:
    def __init__(self) -> None:
        self._block = UniformBlock(64)

    def place(self, to_world: Matrix) -> None:
        self._block.write(np.ascontiguousarray(to_world.T, np.float32))

    def cast(self, output: Output, shadow_pass: wgpu.GPURenderPassEncoder, cull_mode: str) -> None:
        positions = find_columns(output.layout)["positions"]
        shadow_pass.set_pipeline(_pipeline(output.layout.stride, positions, output.topology, cull_mode))
        shadow_pass.set_bind_group(1, self._block.group)
        draw_indexed(shadow_pass, output)


@functools.lru_cache(maxsize=32)
def _pipeline(stride: int, positions: Column, topology: str, cull_mode: str) -> wgpu.GPURenderPipeline:
    device = get_device()
    buffers = [{"array_stride": 4 * stride, "attributes": [positions.vertex_attribute(0)]}]
    stages: dict[str, Any] = {
        "vertex": {"module": shader_module("shadow"), "entry_point": "vertex", "buffers": buffers},
        "primitive": {"topology": PRIMITIVE_TOPOLOGY[topology], "cull_mode": cull_mode},
        "depth_stencil": {"format": "depth32float", "depth_write_enabled": True, "depth_compare": "less"},
    }
    layout = device.create_pipeline_layout(bind_group_layouts=[internals.shadow_matrix_layout(), block_layout()])
    return device.create_render_pipeline(layout=layout, **stages)
