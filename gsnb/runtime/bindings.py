"""Bind group 0 of a program, kept up to date with the uniforms of each run."""

from __future__ import annotations

import itertools
import os
import struct
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import wgpu

from gsnb.compiler.ir.host_variables import SampledTexture, Sampling, texture_behind
from gsnb.compiler.ir.nodes import Apply, Constant, Variable
from gsnb.compiler.ir.types import Sampler
from gsnb.compiler.ir.walk import evaluated, reachable_statements, root_variable, subexpressions
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.resources import SLOTS_BINDING, STATUS_BINDING, ResourceLayout, slot_count_of, view_dimension
from gsnb.errors import DataError, LimitError
from gsnb.runtime.device import get_device, limit
from gsnb.runtime.storage import buffer_words
from gsnb.runtime.textures import Texture, Uploaded, as_texture, texture_source
from gsnb.runtime.uniforms import UniformPacker
from gsnb.runtime.uploads import room_for, storage_buffer
from gsnb.runtime.watchdog import Watchdog
from gsnb.runtime.words import Words

_SAMPLE_TYPES = {"float": "float", "int": "sint", "uint": "uint"}
# Kernels and draws bind up to this many beside the user's.
_OWN_STORAGE_BUFFERS = 5
_serials = itertools.count()


@dataclass(frozen=True, slots=True, eq=False)
class _Held:
    """A texture or a buffer, with what tells whether the user's value is still the same."""

    resource: Texture | wgpu.GPUBuffer
    contents: Any
    settings: Any = None
    serial: int = field(default_factory=lambda: next(_serials))


@dataclass(slots=True)
class Bound:
    """Valid for work that is submitted before the next `prepare`. Its keys stay valid."""

    group: wgpu.GPUBindGroup
    watchdog: Watchdog | None
    _resources: ResourceLayout
    _slots: bytes
    _serials: Mapping[Variable, tuple[int, ...]]

    def key(self, variables: Iterable[Variable]) -> Hashable:
        """Equal for two Bounds of one Bindings only if these uniforms have the same values."""
        key: list[Hashable] = []
        for variable in variables:
            if (slot := self._resources.slots.get(variable)) is not None:
                key.append(self._slots[16 * slot : 16 * (slot + slot_count_of(variable.type))])
            key.append(self._serials.get(variable))
        return tuple(key)


class Bindings:
    def __init__(self, linked: Linked) -> None:
        self._resources = resources = linked.resources
        _check_limits(resources)
        self.packer = UniformPacker(linked)
        device = get_device()
        self.layout = device.create_bind_group_layout(entries=_layout_entries(resources))
        usage = wgpu.BufferUsage.STORAGE if resources.in_storage else wgpu.BufferUsage.UNIFORM
        self._slots = device.create_buffer(size=16 * resources.slot_count, usage=usage | wgpu.BufferUsage.COPY_DST)
        self._watchdog = Watchdog(resources) if resources.has_watchdog else None
        self._levelled = _read_by_level(linked)
        self._sources = _texture_sources(resources)
        self._held: dict[Variable, _Held] = {}
        self._bound: Bound | None = None

    def prepare(self, uniforms: Mapping[str, Any] | None) -> Bound:
        """Checks the uniforms, and uploads whatever differs from the last call."""
        packed = self.packer.pack(uniforms)
        resources = self._resources
        held: dict[Variable, _Held] = {}
        textures: dict[Variable, _Held] = {}
        for sampler, (source, _) in self._sources.items():
            if source not in textures:
                with room_for(f"uniforms['{source.name}']"):
                    textures[source] = self._texture(source, packed.textures.get(source.name), self._held.get(sampler))
            held[sampler] = textures[source]
        for buffer in resources.buffers:
            with room_for(f"uniforms['{buffer.name}']"):
                held[buffer] = self._buffer(buffer, packed.buffers.get(buffer))
        for sampler, slot in resources.settings.items():
            struct.pack_into("4I", packed.slots, 16 * slot, *self._uploaded(sampler, held[sampler]).settings)
        slots = bytes(packed.slots)
        # Forgotten meanwhile, so that an interrupt cannot leave it out of step with the buffer.
        last, self._bound = self._bound, None
        if last is None or slots != last._slots:
            get_device().queue.write_buffer(self._slots, 0, slots)
        if last and held == self._held:
            self._bound = Bound(last.group, self._watchdog, resources, slots, last._serials)
        else:
            serials: dict[Variable, tuple[int, ...]] = {}
            for variable, item in held.items():
                owner = resources.owners.get(variable, variable)
                serials[owner] = (*serials.get(owner, ()), item.serial)
            group, self._held = self._group(held), held
            self._bound = Bound(group, self._watchdog, resources, slots, serials)
        return self._bound

    def as_texture(self, key: str, value: Any) -> Texture:
        """What a sampler's value is bound as. An array gets mipmaps if the shader reads that sampler by level."""
        target = self.packer.find(key)
        levelled = target.uniform.name in self._levelled or target.type in self._levelled
        return as_texture(value, target.label, mipmaps=levelled)

    def _uploaded(self, sampler: Variable, held: _Held) -> Uploaded:
        source, sampling = self._sources[sampler]
        assert isinstance(source.type, Sampler)
        return held.resource.upload(source.type, _label(source), sampling)

    def _texture(self, sampler: Variable, value: Any, last: _Held | None) -> _Held:
        label = _label(sampler)
        if value is None and sampler.initializer is not None:
            value = np.array([[sampler.initializer]], np.float32)
        if value is None:
            raise DataError(f"{label} is read by the shader but has no texture. Give it an array or a gsnb.Texture.")
        if isinstance(value, Texture):
            return last if last and last.contents is value else _Held(value, value)
        source, settings = texture_source(value, label)
        if isinstance(source, np.ndarray):
            if last and last.settings == settings and _same_array(last.contents, source):
                return last
        elif os.path.isfile(source):
            settings = {"path": os.path.abspath(source), "changed": os.stat(source).st_mtime_ns}
            if last and last.settings == settings:
                return last
        texture = self.as_texture(sampler.name, value)
        return _Held(texture, texture.data, settings)

    def _buffer(self, buffer: Variable, value: Any) -> _Held:
        if value is None:
            raise DataError(f"uniforms['{buffer.name}'] is a buffer that the shader reads, but it was given no array.")
        last = self._held.get(buffer)
        if last and isinstance(value, np.ndarray) and _same_array(last.contents, value):
            return last
        words: Words = buffer_words(buffer, value)
        if last and _same_array(last.contents, words) and last.settings == "words":
            return last
        if words.nbytes > (most := limit("max-storage-buffer-binding-size")):
            raise DataError(
                f"uniforms['{buffer.name}'] takes {words.nbytes >> 20} MiB, but this device binds at most {most >> 20}."
            )
        resource = storage_buffer(words)
        return _Held(resource, value.copy()) if isinstance(value, np.ndarray) else _Held(resource, words, "words")

    def _group(self, held: Mapping[Variable, _Held]) -> wgpu.GPUBindGroup:
        bound: dict[int, Any] = {SLOTS_BINDING: self._slots}
        if self._watchdog:
            bound[STATUS_BINDING] = self._watchdog.buffer
        for sampler, binding in self._resources.textures.items():
            uploaded = self._uploaded(sampler, held[sampler])
            bound |= {binding: uploaded.view, binding + 1: uploaded.sampler}
        bound |= {binding: held[buffer].resource for buffer, binding in self._resources.buffers.items()}
        entries = [{"binding": binding, "resource": resource} for binding, resource in bound.items()]
        return get_device().create_bind_group(layout=self.layout, entries=entries)


def _label(sampler: Variable) -> str:
    return f"uniforms['{sampler.name}'] ({sampler.type})"


def _texture_sources(resources: ResourceLayout) -> dict[Variable, tuple[Variable, Sampling]]:
    """For each sampler that is read, the one that the host sets, and what the source says about reading it."""
    by_name = {sampler.name: sampler for sampler in resources.samplers}
    sources = {}
    for sampler in resources.textures:
        owner = resources.owners[sampler]
        source = by_name[texture_behind(owner) + sampler.name.removeprefix(owner.name)]
        sources[sampler] = source, owner.sampling if isinstance(owner, SampledTexture) else Sampling()
    return sources


def _same_array(kept: Any, given: np.ndarray[Any, Any]) -> bool:
    """Compares bits, so that an array with a NaN in it equals itself, and 0.0 is not -0.0."""
    if not isinstance(kept, np.ndarray) or kept.shape != given.shape or kept.dtype != given.dtype:
        return False
    if given.dtype.hasobject:
        return False
    bits = "u8" if kept.nbytes % 8 == 0 else "u1"
    return np.array_equal(kept.ravel().view(bits), given.ravel().view(bits))


def _read_by_level(linked: Linked) -> set[str | Sampler]:
    """The uniforms that are read at a level that may not be 0; or their types, where a function takes a sampler."""
    found: set[str | Sampler] = set()
    shaders = [shader for shader in (linked.vertex, linked.geometry, linked.fragment) if shader]
    for shader in shaders if linked.resources.textures else ():
        values = (value for statement in reachable_statements(shader.entry) for value in evaluated(statement))
        for call in subexpressions(*values):
            sampler = call.arguments[0] if isinstance(call, Apply) and _names_a_level(call) else None
            if sampler and isinstance(sampler.type, Sampler):
                root = root_variable(sampler)
                found.add(texture_behind(root) if root and root in linked.resources.first_sampler else sampler.type)
    return found


def _names_a_level(call: Apply) -> bool:
    if not call.operation.startswith("tex"):
        return False
    if "Grad" in call.operation or "Query" in call.operation:
        return True
    if call.operation == "textureSize":
        levels = call.arguments[1:]
    else:
        levels = call.arguments[2:3] if "Lod" in call.operation or "Fetch" in call.operation else ()
    return any(not isinstance(level, Constant) or level.value != 0 for level in levels)


def _check_limits(resources: ResourceLayout) -> None:
    textures = min(limit("max-sampled-textures-per-shader-stage"), limit("max-samplers-per-shader-stage"))
    buffers = (
        limit("max-storage-buffers-per-shader-stage")
        - _OWN_STORAGE_BUFFERS
        - resources.in_storage
        - resources.has_watchdog
    )
    slot_bytes = limit("max-storage-buffer-binding-size")
    for count, most, things in (
        (len(resources.textures), textures, "textures"),
        (len(resources.buffers), buffers, "storage buffers"),
        (16 * resources.slot_count, slot_bytes, "bytes of uniforms"),
    ):
        if count > most:
            raise LimitError(f"The program reads {count} {things}, but this device allows {most}.")


def _layout_entries(resources: ResourceLayout) -> list[Any]:
    kinds: dict[int, dict[str, Any]] = {
        SLOTS_BINDING: {"buffer": {"type": "read-only-storage" if resources.in_storage else "uniform"}}
    }
    for sampler, binding in resources.textures.items():
        assert isinstance(sampler.type, Sampler)
        view = {"sample_type": _SAMPLE_TYPES[sampler.type.kind], "view_dimension": view_dimension(sampler.type)}
        kinds |= {binding: {"texture": view}, binding + 1: {"sampler": {"type": "filtering"}}}
    kinds |= {binding: {"buffer": {"type": "read-only-storage"}} for binding in resources.buffers.values()}
    # A vertex shader may not even see a writable buffer, and those that gsnb draws with run no loops.
    writers = wgpu.ShaderStage.COMPUTE | wgpu.ShaderStage.FRAGMENT
    entries = [
        {"binding": binding, "visibility": writers | wgpu.ShaderStage.VERTEX, **kind} for binding, kind in kinds.items()
    ]
    if resources.has_watchdog:
        entries.append({"binding": STATUS_BINDING, "visibility": writers, "buffer": {"type": "storage"}})
    return entries
