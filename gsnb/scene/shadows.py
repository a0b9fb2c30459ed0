"""Casts the shadow of an Output into pygfx's shadow maps, however the Output itself is drawn."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import wgpu

from gsnb.graph.transforms import Matrix
from gsnb.runtime.compute import as_wgpu, native_layout
from gsnb.runtime.device import get_device
from gsnb.runtime.draw.pipeline import float_vertex_buffer, shader_module
from gsnb.runtime.output import Output
from gsnb.scene import internals
from gsnb.scene.uniform_block import BLOCK_LAYOUT, UniformBlock
from gsnb.schedule.modules import kernel_source
from gsnb.schedule.vertex_layout import VertexLayout


class ShadowCaster:
    def __init__(self) -> None:
        self._block = UniformBlock(64)

    def place(self, to_world: Matrix) -> None:
        self._block.write(np.ascontiguousarray(to_world.T, np.float32))

    def cast(self, output: Output, shadow_pass: wgpu.GPURenderPassEncoder, cull_mode: str) -> None:
        shadow_pass.set_pipeline(_pipeline(output.layout, output.topology, cull_mode))
        shadow_pass.set_bind_group(1, self._block.group)
        for part in output.parts:
            shadow_pass.set_vertex_buffer(0, part.vertices)
            shadow_pass.set_index_buffer(part.indices, "uint32")
            shadow_pass.draw_indexed(part.primitive_count * output.corners)


@functools.lru_cache(maxsize=32)
def _pipeline(layout: VertexLayout, topology: str, cull_mode: str) -> wgpu.GPURenderPipeline:
    device = get_device()
    buffers = [as_wgpu(float_vertex_buffer(layout, ["positions"]))]
    stages: dict[str, Any] = {
        "vertex": {"module": shader_module(kernel_source("shadow")), "entry_point": "vertex", "buffers": buffers},
        "primitive": {"topology": f"{topology.removesuffix('s')}-list", "cull_mode": cull_mode},
        "depth_stencil": {"format": "depth32float", "depth_write_enabled": True, "depth_compare": "less"},
    }
    groups = [internals.shadow_matrix_layout(), native_layout(BLOCK_LAYOUT)]
    return device.create_render_pipeline(layout=device.create_pipeline_layout(bind_group_layouts=groups), **stages)
