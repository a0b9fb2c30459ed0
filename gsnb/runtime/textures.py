"""`Texture`: an image or array together with the settings that it is read with."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import wgpu
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from gsnb.errors import DataError
from gsnb.geometry.arrays import frozen
from gsnb.geometry.checks import choice, flag, numeric
from gsnb.geometry.vtk_data import image_of
from gsnb.runtime import texels
from gsnb.runtime.compute import as_wgpu
from gsnb.runtime.device import get_device, is_cpu_adapter, limit
from gsnb.runtime.uploads import fill_level, room_for
from gsnb.runtime.words import refuse_lost_detail
from gsnb.schedule.samplers import WRAP_MODES, Sampling, view_dimension
from gsnb.schedule.types import Sampler

_WRAPS = dict(zip(("repeat", "clamp", "mirror"), WRAP_MODES, strict=True))
_NO_STATE = Sampling()


@dataclass(frozen=True, slots=True)
class Uploaded:
    """A texture on the GPU, as one kind of sampler sees it."""

    view: wgpu.GPUTextureView
    sampler: wgpu.GPUSampler
    sampler_state: Mapping[str, Any]  # its GPUSamplerDescriptor
    settings: tuple[int, ...]  # the words that an emulated sampler reads
    has_levels: bool  # whether it reads otherwise when it is drawn smaller


class Texture:
    """A value for a sampler. It is copied when it is made, and uploaded once.

    data: an array whose row 0 lies at t = 0, with or without a last axis of 1 to 4 channels, or an image file.
    filter: "linear" or "nearest".
    wrap: "repeat", "clamp" or "mirror", or one of those for each of s, t and r.
    mipmaps: whether smaller levels are made, and used where the texture is shrunk.
    flip: whether the last row lies at t = 0, which stands an image file upright under usual texture coordinates.

    Where `filter` or `wrap` is left out, a sampler state in the shader decides. With none, it is linear and repeats.
    """

    _usual_wrap = "repeat"

    def __init__(
        self,
        data: ArrayLike | os.PathLike[str],
        *,
        filter: str | None = None,
        wrap: str | Sequence[str] | None = None,
        mipmaps: bool = False,
        flip: bool = False,
    ) -> None:
        self._filter = None if filter is None else choice(filter, "filter", ("linear", "nearest"))
        wraps = tuple(wrap) if isinstance(wrap, list | tuple) else (self._usual_wrap if wrap is None else wrap,)
        if not 1 <= len(wraps) <= 3 or not all(isinstance(mode, str) and mode in _WRAPS for mode in wraps):
            raise DataError(f"wrap must be 'repeat', 'clamp' or 'mirror', or one for each axis, but got {wrap!r}.")
        self._mipmaps, self._flip = flag(mipmaps, "mipmaps"), flag(flip, "flip")
        self._wrap = tuple(map(str, (*wraps, wraps[-1], wraps[-1])[:3]))
        self._has_own_wrap = wrap is not None
        self._views: dict[Sampler, wgpu.GPUTextureView] = {}
        self._checked: set[Sampler] = set()
        with room_for("a texture"):
            array = _read_image(data) if isinstance(data, str | os.PathLike) else _texels(data, "A texture")
            self._data = frozen(texels.c_ordered_copy(array))

    @property
    def data(self) -> NDArray[Any]:
        """The texels as they were given. Read-only."""
        return self._data

    @property
    def filter(self) -> str:
        return self._filter or "linear"

    @property
    def wrap(self) -> tuple[str, ...]:
        """For s, t and r."""
        return self._wrap

    @property
    def mipmaps(self) -> bool:
        return self._mipmaps

    @property
    def flip(self) -> bool:
        return self._flip

    def __repr__(self) -> str:
        return f"<Texture {self.data.shape} {self.data.dtype}, {self.filter}>"

    def __deepcopy__(self, _memo: object) -> Self:
        """It never changes, and what it has uploaded cannot be copied."""
        return self

    def check(self, sampler: Sampler, label: str) -> None:
        """Raises a DataError, which opens with `label`, if this cannot serve as that kind of sampler."""
        arranged = texels.arrange(self.data, sampler, label)
        if sampler.kind == "float" and sampler not in self._checked:
            refuse_lost_detail(arranged, arranged.shape[-1], label)
            self._checked.add(sampler)

    def upload(self, sampler: Sampler, label: str, state: Sampling = _NO_STATE) -> Uploaded:
        if sampler not in self._views:
            with room_for(label):
                self.check(sampler, label)
                self._views[sampler] = self._gpu_texture(sampler, label).create_view(dimension=view_dimension(sampler))
        filters = [self._filter or said or "linear" for said in (state.magnify, state.minify, state.between_levels)]
        modes = [own if self._has_own_wrap else said or own for own, said in zip(self._wrap, state.wrap, strict=True)]
        # OpenGL's rectangle textures and cube faces cannot repeat.
        wraps = tuple(_WRAPS["clamp" if sampler.dimension in ("2DRect", "Cube") else mode] for mode in modes)
        settings = (*map(WRAP_MODES.index, wraps), int(filters[0] == "linear"))
        if sampler.dimension == "Buffer":
            settings = (len(self.data), 0, 0, 0)
        has_levels = self._mipmaps or filters[0] != filters[1]
        return Uploaded(self._views[sampler], *_gpu_sampler(*filters, wraps), settings, has_levels)

    def levels(self, sampler: Sampler, label: str) -> tuple[list[texels.Texels], dict[str, Any]]:
        """The texels as the GPU stores them, and the `size`, `dimension` and `format` of their WebGPU texture."""
        base = texels.arrange(self.data, sampler, label)[:, :: -1 if self._flip else 1]
        if sampler.dimension == "Buffer":
            base = texels.wrap_into_rows(base, limit("max-texture-dimension-2d"))
        channel_bytes = 1 if base.dtype == np.uint8 and sampler.kind == "float" else 4
        texel_bytes = channel_bytes * (base.shape[3] + (base.shape[3] == 3))
        check_texture_size(base.shape[2::-1], label, volume=sampler.dimension == "3D", texel_bytes=texel_bytes)
        base, texture_format = texels.stored(base, sampler, label)
        has_levels = self._mipmaps and sampler.dimension not in ("Buffer", "2DRect")
        dimension = "3d" if sampler.dimension == "3D" else "2d"
        descriptor = {"size": base.shape[2::-1], "dimension": dimension, "format": texture_format}
        return list(texels.mipmaps(base, sampler)) if has_levels else [base], descriptor

    def _gpu_texture(self, sampler: Sampler, label: str) -> wgpu.GPUTexture:
        levels, descriptor = self.levels(sampler, label)
        texture = create_texture(descriptor, len(levels))
        for number, level in enumerate(levels):
            fill_level(texture, number, level)
        return texture


def create_texture(descriptor: Mapping[str, Any], levels: int = 1, *, is_readable: bool = False) -> wgpu.GPUTexture:
    """An empty one for a sampler. `descriptor` is as `Texture.levels` gives it."""
    usage = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST
    usage |= wgpu.TextureUsage.COPY_SRC if is_readable else 0
    # lavapipe fetches from a storage texture three times as fast. Every format with 32-bit channels can be one.
    if is_cpu_adapter() and levels == 1 and "32" in descriptor["format"]:
        usage |= wgpu.TextureUsage.STORAGE_BINDING
    return get_device().create_texture(**descriptor, mip_level_count=levels, usage=usage)


def as_texture(value: Any, label: str, *, mipmaps: bool = False) -> Texture:
    """A Texture of anything that a sampler takes. `mipmaps` is for values that do not say."""
    if isinstance(value, Texture):
        return value
    data, settings = texture_source(value, label)
    try:
        return Texture(data, **{"mipmaps": mipmaps, **settings})
    except DataError as error:
        raise DataError(f"{label}: {error}") from None


def texture_source(value: Any, label: str) -> tuple[Any, dict[str, Any]]:
    """The array or path in a value, and the Texture settings that it carries. Knows pygfx's types by their shape."""
    if hasattr(value, "texture") and hasattr(value, "mag_filter"):
        data, settings = texture_source(value.texture, label)
        wraps = tuple(
            {"clamp-to-edge": "clamp", "mirror-repeat": "mirror"}.get(w, w) for w in (value.wrap_s, value.wrap_t)
        )
        return data, settings | {"filter": value.mag_filter, "wrap": wraps}
    if hasattr(value, "generate_mipmaps"):
        if value.data is None:
            raise DataError(f"{label} got a pygfx.Texture that keeps no data on the CPU.")
        return _pygfx_texels(value, label), {"mipmaps": True} if value.generate_mipmaps else {}
    if isinstance(value, str | os.PathLike):
        return value, {}
    return _texels(_image_array(value) if isinstance(value, Image.Image) else image_of(value, label), label), {}


def _texels(data: ArrayLike, label: str) -> NDArray[Any]:
    """Masked texels become NaN, so bytes become floats, which no sampler scales. They are scaled here instead."""
    texels, given = numeric(data, label), getattr(data, "dtype", None)
    return texels / np.iinfo(given).max if given in (np.uint8, np.uint16) and texels.dtype != given else texels


def _pygfx_texels(texture: Any, label: str) -> NDArray[Any]:
    """A compute shader or a renderer may have written to the texture, which leaves its `.data` out of date."""
    from pygfx.renderers.wgpu.engine.update import update_resource

    kept, stored = np.asarray(texture.data), texture._wgpu_object
    if stored is None or not texture.usage & (wgpu.TextureUsage.STORAGE_BINDING | wgpu.TextureUsage.RENDER_ATTACHMENT):
        return kept
    if not stored.usage & wgpu.TextureUsage.COPY_SRC or texture._wgpu_emulate_rgb:
        raise DataError(
            f"{label} got a pygfx.Texture that the GPU can write to. To have it read back, make it with "
            "wgpu.TextureUsage.COPY_SRC in its usage, and with 1, 2 or 4 channels."
        )
    update_resource(texture)
    _, height, depth = stored.size
    layout = {"bytes_per_row": kept.nbytes // (height * depth), "rows_per_image": height}
    contents = get_device().queue.read_texture({"texture": stored}, layout, stored.size)
    return np.asarray(contents).view(kept.dtype).reshape(kept.shape)


def check_texture_size(size: Sequence[int], label: str, *, volume: bool = False, texel_bytes: int = 4) -> None:
    """`size` is width, height and depth or layers."""
    side = limit("max-texture-dimension-3d" if volume else "max-texture-dimension-2d")
    largest = (side, side, side if volume else limit("max-texture-array-layers"))
    described = " x ".join(map(str, size))
    if any(given > most for given, most in zip(size, largest, strict=True)):
        raise DataError(f"{label} is {described}, but this device allows at most {' x '.join(map(str, largest))}.")
    if size[0] * size[1] * size[2] * texel_bytes > (most := min(limit("max-buffer-size"), 2**30)):
        raise DataError(f"{label} is {described}, which takes more than the {most >> 20} MiB that one texture may.")


@functools.cache
def _gpu_sampler(
    magnify: str, minify: str, between_levels: str, wraps: tuple[str, ...]
) -> tuple[wgpu.GPUSampler, Mapping[str, Any]]:
    modes = {f"addressMode{axis}": mode for axis, mode in zip("UVW", wraps, strict=True)}
    # A level of detail that is held at 0 would never count as minifying.
    levels = {"lodMaxClamp": 0.25} if between_levels == "none" else {"mipmapFilter": between_levels}
    state = {"magFilter": magnify, "minFilter": minify, **levels, **modes}
    return get_device().create_sampler(**as_wgpu(state)), state


def _read_image(path: str | os.PathLike[str]) -> NDArray[Any]:
    try:
        with Image.open(path) as image:
            return _image_array(image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise DataError(f"The image file {os.fspath(path)!r} cannot be read: {error}") from None


def _image_array(image: Image.Image) -> NDArray[Any]:
    """Grey with more than 8 bits keeps its one channel; all else becomes RGBA, so that grey looks grey."""
    return np.asarray(image if image.mode.startswith(("I", "F")) else image.convert("RGBA"))
