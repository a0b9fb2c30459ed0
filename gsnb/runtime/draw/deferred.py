"""`DeferredDrawer`: on a software device, draws many small primitives by shading each pixel once.

Such a device sets up primitives on one core, and takes longer for one than the kernels of visibility.py take to draw
several. A graphics card's own rasteriser is quick, so it is left to that.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence

import wgpu
from numpy.typing import ArrayLike

from gsnb.errors import LimitError
from gsnb.lru import LruCache
from gsnb.runtime.compute import bind_group, constant_block
from gsnb.runtime.draw import visibility
from gsnb.runtime.draw.drawer import (
    PIPELINES_KEPT,
    DrawShaders,
    DrawUniforms,
    draw_block,
    draw_request,
    fixed_state,
    width_of,
)
from gsnb.runtime.draw.pipeline import RenderTarget, build_pipeline
from gsnb.runtime.draw.settings import Settings
from gsnb.runtime.draw.sorting import EVERYTHING, Selection, selected
from gsnb.runtime.memory import memory_limit
from gsnb.runtime.output import Output
from gsnb.schedule.drawing import DRAW_BLOCK_FORMAT, LEAST_SHADING_COST, Drawing, DrawRequest

# What a primitive may be expected to save, in the units of `Deferral.shading_cost`.
USUAL_GAINS = {"points": 50, "lines": 200, "triangles": 100, "strokes": 400}
# Fewer for each buffer take a few milliseconds either way, which is not worth a picture that rounds differently.
FEWEST = {"triangles": 16_000, "strokes": 4_000}


class DeferredDrawer:
    def __init__(self, shaders: DrawShaders) -> None:
        self._shaders = shaders
        self._pipelines = LruCache(PIPELINES_KEPT)

    def prepare(
        self,
        output: Output,
        bound: DrawUniforms,
        target: RenderTarget,
        settings: Settings,
        size: tuple[int, int],
        *,
        viewport: Sequence[float] | None = None,
        transform: ArrayLike | None = None,
        pick: Sequence[int] = (0, 0, 0, 0),
        selection: Selection = EVERYTHING,
        stroke: tuple[float, float] | None = None,
        builds_ahead: bool = False,
        is_safe: Callable[[], bool] = lambda: True,
    ) -> Callable[[wgpu.GPURenderPassEncoder], None] | None:
        """As `Drawer.prepare` with exact lines; or None, if that is the quicker or the only way.

        `size` is the target's, and thin lines and points may have no `viewport` within it. Shaders that draw strokes
        need `stroke`, as a `Window` has it. The caller sees to it that blending changes nothing, and keeps the result
        until the pass is submitted. With `builds_ahead` the pipelines are built even for few primitives, since a
        slider may soon make many. `is_safe` is asked only if there are many.
        """
        affordable = _affordable_shading(output, "strokes" if stroke else output.topology, size, selection.layers)
        if not (affordable > LEAST_SHADING_COST or builds_ahead) or width_of(output, settings) > 1:
            return None
        # The kernels read a copy of the output.
        if not visibility.can_find(target, settings, size) or 2 * output.nbytes > memory_limit():
            return None
        options = {"transformed": transform is not None, "has_levels": bound.has_levels}
        key = draw_request(output, target, settings, deferred=True, **options), target, fixed_state(settings)
        built = self._pipelines.get(key, lambda: self._build(*key))
        if not (built and built[0].deferred and affordable > built[0].deferred.shading_cost and is_safe()):
            return None

        (drawing, pipeline), viewport = built, viewport or (0, 0, *size)
        numbers = draw_block(output, settings, transform, pick, viewport, viewport, 1.0)
        block = constant_block(struct.pack(DRAW_BLOCK_FORMAT, *numbers))
        window, batches = visibility.Window(size, viewport, numbers[:16], stroke or (0, 0)), []
        for batch in selected(output, drawing, selection):
            try:
                found = visibility.find_visible(drawing, settings, *batch, window)
            except LimitError:  # the rasteriser needs no memory of its own
                return None
            if not found:
                return None
            tables = (lease.resource.binding for lease in found.leases)
            batches.append((bind_group(drawing.module.layouts[1], block, *tables), found))

        def encode(render_pass: wgpu.GPURenderPassEncoder) -> None:
            render_pass.set_pipeline(pipeline)
            render_pass.set_bind_group(0, bound.group)
            for group, found in batches:
                render_pass.set_bind_group(1, group)
                # lavapipe runs the whole shader for a pixel that it discards.
                render_pass.set_scissor_rect(*found.covered)
                render_pass.draw(3)
            render_pass.set_scissor_rect(0, 0, *size)

        return encode

    def _build(
        self, request: DrawRequest, target: RenderTarget, settings: Settings
    ) -> tuple[Drawing, wgpu.GPURenderPipeline] | None:
        if not (drawing := self._shaders.drawing(request)).deferred:
            return None
        for kernel in visibility.kernels_for(drawing, settings):
            _ = kernel.pipeline
        return drawing, build_pipeline(drawing, target, settings)


def _affordable_shading(output: Output, kind: str, size: tuple[int, int], layers: int) -> float:
    """What so many primitives may save for each pixel of their visibility buffers."""
    buffers = len(output.parts) * (layers if output.layout.find_system("gl_Layer") else 1)
    if not buffers or len(output) < FEWEST.get(kind, 0) * buffers:
        return 0.0
    return len(output) * USUAL_GAINS[kind] / (size[0] * size[1] * buffers)
