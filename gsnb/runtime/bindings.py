"""Bind group 0 of a program, kept up to date with the uniforms of each run."""

from __future__ import annotations

import functools
import itertools
import os
import struct
import weakref
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
import wgpu

from gsnb.errors import DataError, LimitError, all_missing
from gsnb.runtime import staging
from gsnb.runtime.compute import bind_group
from gsnb.runtime.device import limit
from gsnb.runtime.memory import create_buffer
from gsnb.runtime.storage import buffer_words
from gsnb.runtime.texels import axes_of
from gsnb.runtime.textures import Texture, Uploaded, as_texture, texture_source
from gsnb.runtime.uniforms import Packed, UniformPacker
from gsnb.runtime.uploads import room_for, storage_buffer
from gsnb.runtime.watchdog import Watchdog
from gsnb.runtime.words import Words
from gsnb.schedule.interface import Interface, TextureBinding, Uniform
from gsnb.schedule.modules import with_storage_textures
from gsnb.schedule.types import Sampler

# The most storage buffers that a kernel or a draw binds, besides the user's.
_OWN_STORAGE_BUFFERS = 5
# And the most storage textures, which are its tables.
_OWN_STORAGE_TEXTURES = 4
_serials = itertools.count()


@dataclass(frozen=True, slots=True, eq=False)
class _Held:
    """A texture or a buffer, with what tells whether the user's value is still the same."""

    resource: Texture | weakref.ref[Texture] | wgpu.GPUBuffer
    contents: Any
    settings: Any = None
    is_empty: bool = False
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def texture(self) -> Texture:
        return cast(Texture, self.resource() if isinstance(self.resource, weakref.ref) else self.resource)


class UniformState(NamedTuple):
    """The values of a program's uniforms at one moment. Every cache of results tells a change by `key`."""

    uniforms: Mapping[str, Uniform]
    slots: bytes  # the packed numbers
    serials: Mapping[str, tuple[int, ...]]  # a serial number for each texture or buffer of a uniform

    def key(self, names: Iterable[str]) -> Hashable:
        """Equal for two states from one owner only if these uniforms have the same values in both."""
        return tuple([(self.slots[self.uniforms[name].extent], self.serials.get(name)) for name in names])


@dataclass(slots=True)
class Bound:
    """Bind group 0 with one run's values. The next `prepare` overwrites those on the device, but not `state`."""

    group: wgpu.GPUBindGroup
    watchdog: Watchdog | None
    has_levels: bool  # whether the size of a pixel changes what any texture gives
    state: UniformState
    storage_textures: tuple[tuple[int, str], ...]  # as a `Request` takes them
    kernel_group: wgpu.GPUBindGroup  # `group`, with those textures bound as storage

    def key(self, names: Iterable[str]) -> Hashable:
        return self.state.key(names)

    def with_slots(self, slots: bytes) -> Bound:
        state = UniformState(self.state.uniforms, slots, self.state.serials)
        return Bound(self.group, self.watchdog, self.has_levels, state, self.storage_textures, self.kernel_group)


class Bindings:
    def __init__(self, interface: Interface) -> None:
        _check_limits(interface)
        self._interface = interface
        self.packer = UniformPacker(interface)
        usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.COPY_DST
        self._slots = create_buffer(16 * interface.slot_count, usage)
        self._watchdog = Watchdog(interface.guarded_loops) if interface.guarded_loops else None
        self._buffers = [
            uniform for uniform in interface.uniforms.values() if uniform.buffer and uniform.buffer.binding
        ]
        self._has_resources = bool(interface.textures or self._buffers)
        self._held: dict[str, _Held] = {}
        self._bound: Bound | None = None

    def missing(self, uniforms: Mapping[str, Any] | None, *, draws: bool) -> list[str]:
        """A complaint for each texture and buffer that is read and not set."""
        return self._missing(self.packer.pack(uniforms), draws) if self._has_resources else []

    def prepare(self, uniforms: Mapping[str, Any] | None, *, draws: bool = True) -> Bound:
        """Checks the uniforms, and uploads whatever differs from the last call.

        Unless it `draws`, what only the fragment stage reads may be left unset.
        """
        packed = self.packer.pack(uniforms)
        if self._has_resources and (complaints := self._missing(packed, draws)):
            raise all_missing(complaints)
        held: dict[str, _Held] = {}
        for texture in self._interface.textures:
            if texture.key not in held:
                with room_for(f"uniforms['{texture.key}']"):
                    held[texture.key] = self._texture(texture, packed.textures.get(texture.key))
            if texture.settings_slot is not None:
                struct.pack_into(
                    "4I", packed.slots, 16 * texture.settings_slot, *self._uploaded(texture, held).settings
                )
        for buffer in self._buffers:
            with room_for(f"uniforms['{buffer.name}']"):
                held[buffer.name] = self._buffer(buffer, packed.buffers.get(buffer.name))
            assert buffer.buffer and buffer.buffer.empty_slot is not None
            packed.slots[16 * buffer.buffer.empty_slot] = held[buffer.name].is_empty
        slots = bytes(packed.slots)
        # `_bound` is cleared during the write, so that an interrupt cannot leave it out of step with the buffer.
        last, self._bound = self._bound, None
        if last is None or slots != last.state.slots:
            staging.write(self._slots, slots)
        if last and held == self._held:
            bound = last.with_slots(slots)
        else:
            bound, self._held = self._bind(held, slots), held
        self._bound = bound
        return bound

    def texture(self, key: str) -> Texture:
        """What the last `prepare` bound to a sampler."""
        return self._held[key].texture

    def as_texture(self, key: str, value: Any) -> Texture:
        """What a sampler's value is bound as. An array gets mipmaps if the shader reads that sampler by level."""
        target = self.packer.find(key)
        return as_texture(value, target.label, mipmaps=target.uniform.is_read_by_level)

    def _missing(self, packed: Packed, draws: bool) -> list[str]:
        textures = [
            f"{self.packer.find(each.key).label} is read by the shader but has no texture. "
            "Give it an array or a gsnb.Texture."
            for each in self._interface.textures
            if packed.textures.get(each.key) is None and each.color is None and (draws or not each.is_for_fragments)
        ]
        buffers = [
            f"uniforms['{each.name}'] is a buffer that the shader reads, but it was given no array."
            for each in self._buffers
            if packed.buffers.get(each.name) is None and (draws or each.stages != ("fragment",))
        ]
        return list(dict.fromkeys(textures + buffers))

    def _texture(self, sampler: TextureBinding, value: Any) -> _Held:
        label, last = self.packer.find(sampler.key).label, self._held.get(sampler.key)
        if value is None and sampler.color is not None:
            value = np.array([[sampler.color]], np.float32)
        if value is None:
            value = _blank_texture(sampler.type)
        if isinstance(value, Texture):
            # Held weakly, since a bundled program is never freed, and would keep the textures of its last effect.
            forget = functools.partial(Bindings._forget, weakref.ref(self), sampler.key)
            return last if last and last.texture is value else _Held(weakref.ref(value, forget), None)
        source, settings = texture_source(value, label)
        if isinstance(source, np.ndarray):
            if last and last.settings == settings and same_bits(last.contents, source):
                return last
        elif os.path.isfile(source):
            settings = {"path": os.path.abspath(source), "changed": os.stat(source).st_mtime_ns}
            if last and last.settings == settings:
                return last
        texture = self.as_texture(sampler.key, value)
        return _Held(texture, texture.data, settings)

    @staticmethod
    def _forget(owner: weakref.ref[Bindings], key: str, _texture: object) -> None:
        if bindings := owner():
            bindings._held.pop(key, None)
            bindings._bound = None

    def _uploaded(self, sampler: TextureBinding, held: Mapping[str, _Held]) -> Uploaded:
        return held[sampler.key].texture.upload(sampler.type, self.packer.find(sampler.key).label, sampler.sampling)

    def _buffer(self, buffer: Uniform, value: Any) -> _Held:
        value = b"" if value is None else value
        last = self._held.get(buffer.name)
        arrays = _member_arrays(value)
        if last and arrays and last.settings == list(arrays) and all(map(same_bits, last.contents, arrays.values())):
            return last
        words: Words = buffer_words(buffer, value)
        if last and last.settings == "words" and not arrays and same_bits(last.contents, words):
            return last
        if words.nbytes > (most := limit("max-storage-buffer-binding-size")):
            raise DataError(
                f"uniforms['{buffer.name}'] takes {words.nbytes >> 20} MiB, but this device binds at most {most >> 20}."
            )
        resource = storage_buffer(words if words.size else np.zeros(1, np.uint32))
        contents = [array.copy() for array in arrays.values()] if arrays else words
        return _Held(resource, contents, list(arrays) or "words", is_empty=not words.size)

    def _bind(self, held: Mapping[str, _Held], slots: bytes) -> Bound:
        interface, has_levels = self._interface, False
        resources: list[object] = [self._slots, *([self._watchdog.buffer] if self._watchdog else [])]
        serials: dict[str, tuple[int, ...]] = {buffer.name: (held[buffer.name].serial,) for buffer in self._buffers}
        uploads = [(texture, self._uploaded(texture, held)) for texture in interface.textures]
        for texture, uploaded in uploads:
            resources += uploaded.view, uploaded.sampler
            has_levels |= uploaded.has_levels
            serials[texture.uniform] = (*serials.get(texture.uniform, ()), held[texture.key].serial)
        resources += (held[buffer.name].resource for buffer in self._buffers)
        group = bind_group(interface.layout, *resources)
        formats = _storage_formats(uploads)
        kernel_group = bind_group(with_storage_textures(interface.layout, formats), *resources) if formats else group
        state = UniformState(interface.uniforms, slots, serials)
        return Bound(group, self._watchdog, has_levels, state, tuple(formats.items()), kernel_group)


def _storage_formats(uploads: Sequence[tuple[TextureBinding, Uploaded]]) -> dict[int, str]:
    """By binding, the formats of the textures that kernels can read as storage. None may be bound in both ways."""
    sampled = {uploaded.view for texture, uploaded in uploads if texture.is_sampled}
    formats = {
        texture.binding: uploaded.view.texture.format
        for texture, uploaded in uploads
        if uploaded.view not in sampled and uploaded.view.texture.usage & wgpu.TextureUsage.STORAGE_BINDING
    }
    return formats if len(formats) + _OWN_STORAGE_TEXTURES <= limit("max-storage-textures-per-shader-stage") else {}


@functools.cache
def _blank_texture(sampler: Sampler) -> Texture:
    """Fills a binding that no stage of a run reads."""
    return Texture(np.zeros([6 if axis == "6" else 1 for axis in axes_of(sampler)], np.float32))


def _member_arrays(value: Any) -> dict[str | None, np.ndarray[Any, Any]]:
    """A buffer's value as arrays to compare with the next run's, by member. Empty if only its words can tell."""
    members = value if isinstance(value, dict) else {None: value}
    is_plain = all(type(member) in (np.ndarray, np.recarray, np.memmap, int, float) for member in members.values())
    return {name: np.asarray(member) for name, member in members.items()} if is_plain else {}


def same_bits(kept: Any, given: np.ndarray[Any, Any]) -> bool:
    """Compares bits, so that an array with a NaN in it equals itself, and 0.0 is not -0.0."""
    if not isinstance(kept, np.ndarray) or kept.shape != given.shape or kept.dtype != given.dtype:
        return False
    if given.dtype.hasobject:
        return False
    bits = "u8" if kept.nbytes % 8 == 0 else "u1"
    return np.array_equal(kept.ravel().view(bits), given.ravel().view(bits))


def _check_limits(interface: Interface) -> None:
    textures = min(limit("max-sampled-textures-per-shader-stage"), limit("max-samplers-per-shader-stage"))
    buffers = sum(bool(uniform.buffer and uniform.buffer.binding) for uniform in interface.uniforms.values())
    in_storage = sum("storage" in entry.get("buffer", {}).get("type", "") for entry in interface.layout)
    own_buffers = _OWN_STORAGE_BUFFERS + in_storage - buffers
    for count, most, things in (
        (len(interface.textures), textures, "textures"),
        (buffers, limit("max-storage-buffers-per-shader-stage") - own_buffers, "storage buffers"),
        (16 * interface.slot_count, limit("max-storage-buffer-binding-size"), "bytes of uniforms"),
    ):
        if count > most:
            raise LimitError(f"The program reads {count} {things}, but this device allows {most}.")
