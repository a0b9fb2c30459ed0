"""`render_image`: an Output drawn off screen."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import ArrayLike, NDArray

from gsnb.errors import DataError, LimitError
from gsnb.geometry.checks import numeric, whole_number
from gsnb.runtime import staging
from gsnb.runtime.bindings import Bindings
from gsnb.runtime.device import get_device, limit
from gsnb.runtime.draw.deferred import DeferredDrawer
from gsnb.runtime.draw.drawer import Drawer, guards_fragment_loops
from gsnb.runtime.draw.pipeline import RenderTarget
from gsnb.runtime.draw.rendered import KEPT_PIXELS, RenderedTexture, read_layers
from gsnb.runtime.draw.settings import Settings, finite_numbers
from gsnb.runtime.draw.sorting import MAX_BINS, Selection
from gsnb.runtime.output import Output
from gsnb.runtime.textures import Texture, check_texture_size
from gsnb.runtime.uploads import room_for
from gsnb.schedule.compiled import Compiled

_COLOR = "rgba8unorm"
_drawers: weakref.WeakKeyDictionary[Bindings, tuple[Drawer, DeferredDrawer]] = weakref.WeakKeyDictionary()


class _Attachment(NamedTuple):
    texture: wgpu.GPUTexture
    views: list[wgpu.GPUTextureView]  # of each layer


def render_image(
    compiled: Compiled,
    bindings: Bindings,
    output: Output,
    uniforms: Mapping[str, Any] | None,
    *,
    size: Sequence[int],
    background: ArrayLike,
    layers: int | None = None,
    viewports: ArrayLike | None = None,
    samples: int = 1,
    clear_depth: float = 1.0,
    exact_lines: bool = True,
    as_texture: bool = False,
    **keywords: Any,
) -> NDArray[np.uint8] | Texture:
    """The picture, top row first: (height, width, 4), or (layers, height, width, 4) if `layers` is given."""
    settings = Settings.of(**keywords)
    extent = _extent(size, layers, samples)
    clear_color = (*finite_numbers(background, "background", (3, 4)), 1.0)[:4]
    far = min(max(*finite_numbers(clear_depth, "clear_depth", (1,)), 0.0), 1.0)
    # Rows are drawn in the order of the shader's own API, so that pixels on an edge fall to the same triangle as there.
    bottom_up = not compiled.interface.conventions.rows_run_down
    depth_format = "depth24plus-stencil8" if settings.stencil else "depth32float" if settings.depth_test else None
    target = RenderTarget(_COLOR, depth_format, samples=samples, bottom_up=bottom_up)
    window = (0, 0, *extent[:2])
    rectangles = [window] if viewports is None else _viewports(viewports, extent[2])

    if bindings not in _drawers:
        _drawers[bindings] = Drawer(compiled), DeferredDrawer(compiled)
    (drawer, deferred), bound = _drawers[bindings], bindings.prepare(uniforms)
    may_defer = viewports is None and not settings.blend and (exact_lines or output.topology != "lines")
    color = _attachment(_COLOR, extent, 1, fresh=as_texture)
    sheet = (*extent[:2], 1)
    # lavapipe resolves samples into layer 0 whatever the view says, so each layer is resolved apart and then copied.
    resolved = _attachment(_COLOR, sheet, 1) if samples > 1 and extent[2] > 1 else None
    multisampled = _attachment(_COLOR, sheet, samples).views[0] if samples > 1 else None
    depth = _depth_attachment(_attachment(depth_format, sheet, samples), far) if depth_format else None
    encoder, draws = staging.new_encoder(), []
    for layer in range(extent[2]):
        view = resolved.views[0] if resolved else color.views[layer]
        views = {"view": multisampled, "resolve_target": view} if multisampled else {"view": view}
        attachment = {**views, "clear_value": clear_color, "load_op": "clear", "store_op": "store"}
        render_pass = encoder.begin_render_pass(color_attachments=[attachment], depth_stencil_attachment=depth)
        for index, rectangle in enumerate(rectangles):
            selection = Selection(layer, extent[2], index, len(rectangles))
            job = output, bound, target, settings
            draw = deferred.prepare(*job, extent[:2], selection=selection) if may_defer else None
            draw = draw or drawer.prepare(
                *job,
                viewport=rectangle,
                window=window,
                exact_lines=bool(exact_lines) and samples == 1,
                selection=selection,
            )
            render_pass.set_viewport(*rectangle, 0, 1)
            draw(render_pass)
            draws.append(draw)  # a deferred one holds its visibility buffer until the submit
        render_pass.end()
        if resolved:
            place = {"texture": color.texture, "origin": (0, 0, layer)}
            encoder.copy_texture_to_texture({"texture": resolved.texture}, place, sheet)
    picture: NDArray[np.uint8] | Texture
    if as_texture:
        staging.submit(encoder)
        picture = RenderedTexture(color.texture, layered=layers is not None)
    else:
        pixels = read_layers(color.texture, encoder, flip=bottom_up)
        picture = pixels[0] if layers is None else pixels
    if guards_fragment_loops(compiled.interface) and bound.watchdog:
        bound.watchdog.check()
    return picture


def _extent(size: Any, layers: Any, samples: Any) -> tuple[int, int, int]:
    if not isinstance(size, Sequence | np.ndarray) or np.array(size, object).shape != (2,):
        raise DataError(f"size must be (width, height), but got {size!r}.")
    if not isinstance(samples, int) or samples not in (1, 4):
        raise DataError(f"samples must be 1 or 4, but got {samples!r}.")
    width, height = (whole_number(side, "Each side of size", 1) for side in size)
    extent = width, height, 1 if layers is None else whole_number(layers, "layers", 1)
    check_texture_size(extent, "size", texel_bytes=4 * samples)
    return extent


def _viewports(viewports: ArrayLike, layers: int) -> list[tuple[Any, ...]]:
    rectangles = numeric(viewports, "viewports")
    if rectangles.ndim != 2 or rectangles.shape[1] != 4 or not len(rectangles):
        raise DataError(f"viewports must be a list of (x, y, width, height), but its shape is {rectangles.shape}.")
    side = limit("max-texture-dimension-2d")
    if not ((np.abs(rectangles) < side).all() and (rectangles[:, 2:] > 0).all()):
        raise DataError(f"viewports must have widths and heights above 0, and all numbers within {side} of 0.")
    if len(rectangles) * layers > MAX_BINS:
        raise LimitError(f"{len(rectangles)} viewports in each of {layers} layers are more than {MAX_BINS} in all.")
    return [tuple(map(float, rectangle)) for rectangle in rectangles]


def _attachment(texture_format: str, extent: tuple[int, ...], samples: int, *, fresh: bool = False) -> _Attachment:
    is_kept = not fresh and extent[0] * extent[1] * extent[2] * samples <= KEPT_PIXELS
    return (_kept_attachment if is_kept else _kept_attachment.__wrapped__)(texture_format, extent, samples)


@functools.lru_cache(maxsize=6)
def _kept_attachment(texture_format: str, extent: tuple[int, ...], samples: int) -> _Attachment:
    usage = wgpu.TextureUsage.RENDER_ATTACHMENT
    if texture_format == _COLOR and samples == 1:
        usage |= wgpu.TextureUsage.COPY_SRC | wgpu.TextureUsage.COPY_DST | wgpu.TextureUsage.TEXTURE_BINDING
    with room_for(f"a picture of {' x '.join(map(str, extent))}"):
        texture = get_device().create_texture(size=extent, format=texture_format, sample_count=samples, usage=usage)
    views = [texture.create_view(dimension="2d", base_array_layer=n, array_layer_count=1) for n in range(extent[2])]
    return _Attachment(texture, views)


def _depth_attachment(depth: _Attachment, far: float) -> Any:
    attachment = {"view": depth.views[0], "depth_clear_value": far}
    attachment |= {"depth_load_op": "clear", "depth_store_op": "discard"}
    if "stencil" in depth.texture.format:
        attachment |= {"stencil_clear_value": 0, "stencil_load_op": "clear", "stencil_store_op": "discard"}
    return attachment
