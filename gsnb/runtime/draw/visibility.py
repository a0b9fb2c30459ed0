"""Thin lines and points, rasterised by a kernel into a visibility buffer, from which each pixel is then shaded once.

A software device takes longer to set up one small primitive than this kernel takes to draw several, and an exact line
would be two triangles. A graphics card's own rasteriser is quick, so it is left to that.
"""

from __future__ import annotations

import functools
import struct

import wgpu

from gsnb.runtime.compute import Kernel, constant_block, submit
from gsnb.runtime.device import WIDE_ATOMICS, WIDE_INTEGERS, get_device, is_cpu_adapter, limit
from gsnb.runtime.draw.pipeline import RenderTarget
from gsnb.runtime.draw.rendered import padded_row
from gsnb.runtime.draw.settings import Settings
from gsnb.runtime.memory import Lease, create_buffer
from gsnb.runtime.output import Output
from gsnb.runtime.parts import Part
from gsnb.runtime.uploads import room_for
from gsnb.schedule.drawing import Drawing
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.tables import TABLE_FORMATS

_KEY_BYTES = 8
_WORKGROUP = 16
_LOOP_TURNS = 60_000  # lavapipe ends a thread's loops after 65,535
# Shading passes over the whole picture, which pays only if there is a primitive for each so many pixels.
PIXELS_PER_PRIMITIVE = {"lines": 80, "points": 20}


class VisibilityBuffer:
    """The kernel fills `keys`, and the drawing reads a copy: a software device fetches texels much faster."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._row = padded_row(_KEY_BYTES * size[0])
        usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
        self.keys = create_buffer(self._row * size[1], usage)
        usage = wgpu.TextureUsage.STORAGE_BINDING | wgpu.TextureUsage.COPY_DST
        with room_for(f"a picture of {size[0]} x {size[1]}"):
            self._table = get_device().create_texture(size=(*size, 1), format=TABLE_FORMATS[2], usage=usage)
        self.view = self._table.create_view()

    def clear(self, encoder: wgpu.GPUCommandEncoder) -> None:
        encoder.clear_buffer(self.keys)

    def copy_to_table(self, encoder: wgpu.GPUCommandEncoder) -> None:
        source = {"buffer": self.keys, "bytes_per_row": self._row}
        encoder.copy_buffer_to_texture(source, {"texture": self._table}, self._table.size)


def pays_to_defer(output: Output, target: RenderTarget, settings: Settings, size: tuple[int, int], layers: int) -> bool:
    """Whether each pixel shows just one primitive, and a visibility buffer is the quicker way to find it."""
    width, height = size
    buffers = len(output.parts) * (layers if output.layout.find_system("gl_Layer") else 1)
    keeps_nearest = settings.depth_test in ("less", "less-equal") and settings.depth_write
    return (
        len(output) * PIXELS_PER_PRIMITIVE.get(output.topology, 0) >= width * height * buffers
        and (target.depth is None or keeps_nearest)
        and not (settings.blend or settings.stencil)
        and is_cpu_adapter()
        and {WIDE_INTEGERS, WIDE_ATOMICS} <= get_device().features
        and padded_row(_KEY_BYTES * width) * height <= limit("max-storage-buffer-binding-size")
    )


def find_visible(
    drawing: Drawing, settings: Settings, part: Part, indices: wgpu.GPUBuffer, primitives: range, size: tuple[int, int]
) -> Lease[VisibilityBuffer]:
    """What a deferred drawing reads. The work is submitted at once, so hold the lease until that drawing is, too."""
    request, clip = drawing.request, drawing.deferred
    assert clip
    run = min(32, _LOOP_TURNS // (max(size) + 2))
    row = padded_row(_KEY_BYTES * size[0])
    job = primitives.start, primitives.stop, run, request.layout.stride, clip.position, request.bottom_up, *size
    block = struct.pack(
        "6I2fI2f4x", *job, row // _KEY_BYTES, -1 if clip.y_down else 1, 1 if clip.depth_from_zero else 0.5
    )
    lease = Lease(("visibility", size), 2 * row * size[1], lambda _: VisibilityBuffer(size))
    kernel = _kernel(INPUT_VERTICES[request.topology], settings.depth_test if request.has_depth else None)
    resources = constant_block(block), part.vertices, indices, lease.resource.keys
    rasterise = kernel.dispatch(-(-len(primitives) // (run * _WORKGROUP)), *resources)
    submit([lease.resource.clear, rasterise, lease.resource.copy_to_table])
    return lease


@functools.cache
def _kernel(corners: int, depth_test: str | None) -> Kernel:
    constants = {"CORNERS": corners, "DEPTH_TEST": depth_test is not None, "FIRST_WINS": depth_test == "less"}
    prefix = "".join(f"const {name} = {str(value).lower()};\n" for name, value in constants.items())
    return Kernel(("line_edge", "visibility"), ("uniform", "read", "read", "write"), prefix)
