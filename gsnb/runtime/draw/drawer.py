"""`Drawer`: records the drawing of an Output into a render pass."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import wgpu
from numpy.typing import ArrayLike

from gsnb.lru import LruCache
from gsnb.runtime.compute import bind_group, constant_block
from gsnb.runtime.device import get_device, limit
from gsnb.runtime.draw.pipeline import RenderTarget, build_pipeline
from gsnb.runtime.draw.settings import Settings
from gsnb.runtime.draw.sorting import EVERYTHING, Selection, selected
from gsnb.runtime.output import Output
from gsnb.schedule.drawing import DRAW_BLOCK_FORMAT, QUAD_VERTICES, Drawing, DrawRequest
from gsnb.schedule.interface import Interface

PIPELINES_KEPT = 32
_QUADS = 1 << 15  # in one draw call
_NO_TRANSFORM = (0.0,) * 16


class DrawShaders(Protocol):
    """A compiled program, or one of a scene's default looks."""

    def drawing(self, request: DrawRequest) -> Drawing: ...


class DrawUniforms(Protocol):
    """Bind group 0 of those shaders, such as a program's `Bound`."""

    group: wgpu.GPUBindGroup
    has_levels: bool


def guards_fragment_loops(interface: Interface) -> bool:
    """Whether the program's watchdog must be checked after a draw is submitted."""
    return any(span.stage == "fragment" for span in interface.guarded_loops)


def draw_request(output: Output, target: RenderTarget, settings: Settings, **others: Any) -> DrawRequest:
    """`others` are the fields that the target and the settings leave open."""
    return DrawRequest(
        output.layout,
        output.topology,
        bottom_up=target.bottom_up,
        srgb=(target.color or "").endswith("-srgb"),
        opaque=target.opaque,
        has_depth=target.depth is not None,
        pick=target.pick is not None,
        depth_clamp=settings.depth_clamp,
        clamped_bias=settings.depth_bias if settings.depth_clamp and output.topology == "triangles" else (),
        clip_distances=settings.clip_distances,
        **others,
    )


def draw_block(
    output: Output,
    settings: Settings,
    transform: ArrayLike | None,
    pick: Sequence[int],
    viewport: Sequence[Any],
    window: Sequence[Any],
    pixel_ratio: Any,
) -> list[Any]:
    """The numbers of DRAW_BLOCK_FORMAT."""
    columns = _NO_TRANSFORM if transform is None else np.asarray(transform).ravel("F").tolist()
    x, y, _, height = window
    return [*columns, *pick, *viewport[2:], x, y, height, width_of(output, settings), pixel_ratio, 0]


def width_of(output: Output, settings: Settings) -> float:
    return {"points": settings.point_size, "lines": settings.line_width}.get(output.topology, 0.0)


class Drawer:
    """Draws outputs with one set of shaders, and keeps the pipelines that this takes."""

    def __init__(self, shaders: DrawShaders) -> None:
        self._shaders = shaders
        self._pipelines, self._groups = LruCache(PIPELINES_KEPT), LruCache(32)

    def prepare(
        self,
        output: Output,
        bound: DrawUniforms | None,
        target: RenderTarget,
        settings: Settings,
        *,
        viewport: Sequence[float],
        window: Sequence[float] | None = None,
        transform: ArrayLike | None = None,
        pick: Sequence[int] = (0, 0, 0, 0),
        pixel_ratio: float = 1.0,
        exact_lines: bool = False,
        selection: Selection = EVERYTHING,
    ) -> Callable[[wgpu.GPURenderPassEncoder], None]:
        """Does all that can fail, and returns what records the draw. The caller sets the pass's viewport,
        and bind group 0 if `bound` is None.

        `viewport` and `window` are x, y, width and height in the target. gl_FragCoord counts from the corner of the
        window, which is the viewport unless it is given. `transform` is applied to each position first.
        `exact_lines` gives thin lines OpenGL's very pixels; the device's own lines are quicker.
        """
        if not output.parts:
            return lambda render_pass: None
        is_wide = width_of(output, settings) * pixel_ratio > 1
        is_exact = exact_lines and output.topology == "lines"
        request = draw_request(
            output,
            target,
            settings,
            transformed=transform is not None,
            as_quads=is_wide or is_exact,
            # WebGPU counts gl_FrontFacing and a point's size against the same limit.
            locations=limit("max-inter-stage-shader-variables") - 2,
            has_levels=bound is not None and bound.has_levels,
        )
        drawing, pipeline = self._pipeline(request, target, fixed_state(settings))
        numbers = draw_block(output, settings, transform, pick, viewport, window or viewport, pixel_ratio)
        block = struct.pack(DRAW_BLOCK_FORMAT, *numbers)
        batches = [
            (part, order.indices, self._group(drawing, block, part.vertices, order.indices), primitives)
            for part, order, primitives in selected(output, drawing, selection)
        ]

        def encode(render_pass: wgpu.GPURenderPassEncoder) -> None:
            render_pass.set_pipeline(pipeline)
            if bound:
                render_pass.set_bind_group(0, bound.group)
            if settings.stencil:
                render_pass.set_stencil_reference(settings.stencil.reference)
            if settings.blend:
                render_pass.set_blend_constant(settings.blend_color)
            each = drawing.vertices_per_primitive
            for part, indices, group, primitives in batches:
                render_pass.set_bind_group(1, group)
                if each == QUAD_VERTICES:
                    render_pass.set_index_buffer(_quad_indices(), "uint32")
                    for first in primitives[::_QUADS]:
                        render_pass.draw_indexed(each * min(_QUADS, primitives.stop - first), 1, 0, each * first)
                elif not drawing.vertex_buffers:
                    render_pass.draw(each * len(primitives), 1, each * primitives.start)
                else:
                    render_pass.set_vertex_buffer(0, part.vertices)
                    render_pass.set_index_buffer(indices, "uint32")
                    render_pass.draw_indexed(each * len(primitives), 1, each * primitives.start)

        return encode

    def _pipeline(
        self, request: DrawRequest, target: RenderTarget, settings: Settings
    ) -> tuple[Drawing, wgpu.GPURenderPipeline]:
        def build() -> tuple[Drawing, wgpu.GPURenderPipeline]:
            drawing = self._shaders.drawing(request)
            return drawing, build_pipeline(drawing, target, settings)

        return self._pipelines.get((request, target, settings), build)

    def _group(self, drawing: Drawing, block: bytes, *fetched: object) -> wgpu.GPUBindGroup:
        layout = drawing.module.layouts[1]
        if drawing.vertex_buffers:
            return self._groups.get(block, lambda: bind_group(layout, constant_block(block)))
        return bind_group(layout, constant_block(block), *fetched)


@functools.lru_cache(maxsize=64)
def fixed_state(settings: Settings) -> Settings:
    """The settings less those that can change without a new pipeline."""
    stencil = settings.stencil and replace(settings.stencil, reference=0)
    return replace(settings, point_size=1.0, line_width=1.0, blend_color=(), stencil=stencil)


@functools.cache
def _quad_indices() -> wgpu.GPUBuffer:
    """Two corners of a quad are in both of its triangles. With these indices, the vertex stage runs once for each."""
    indices = QUAD_VERTICES * np.arange(_QUADS)[:, None] + (0, 1, 2, 2, 1, 5)
    return get_device().create_buffer_with_data(data=indices.astype(np.uint32), usage=wgpu.BufferUsage.INDEX)
