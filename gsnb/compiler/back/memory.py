"""Reads of uniforms, tables and storage buffers. A chain of members and indices becomes one address."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from gsnb.compiler.back.module import WgslModule
from gsnb.compiler.back.syntax import Code, binary, call
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.fold import last_index, part_number
from gsnb.compiler.ir.nodes import Constant, Expression, Index, Link, Storage, Variable
from gsnb.compiler.resources import ResourceLayout
from gsnb.schedule import buffer_layout
from gsnb.schedule.slots import SLOTS_BINDING, sampler_count_of, slot_count_of
from gsnb.schedule.types import INT, UINT, Array, Matrix, Sampler, Scalar, Struct, Type, Vector, part_types, vector_size

# More values than this would only be spilled to memory again.
_MOST_PRELOADS = 64

# Where a numbered part of a composite lies, counted from the start of the composite.
Measure = Callable[[Type, int], int]


def _packed(size_of: Callable[[Type], int]) -> Measure:
    def offset(composite: Type, part: int) -> int:
        if isinstance(composite, Array):
            return part * size_of(composite.element)
        return sum(map(size_of, part_types(composite)[:part]))

    return offset


def _padded(packing: str) -> Measure:
    def offset(composite: Type, part: int) -> int:
        if isinstance(composite, Struct):
            return buffer_layout.member_offsets(composite, packing)[part]
        return part * buffer_layout.stride(composite, packing)

    return offset


_SLOTS, _SAMPLERS = _packed(slot_count_of), _packed(sampler_count_of)


def from_words(module: WgslModule, text: str, value_type: Type) -> str:
    """A scalar or vector from the u32 values that hold its bits."""
    kind, spelled = kind_of(value_type), module.type(value_type)
    return {"uint": text, "bool": f"{spelled}({text})"}.get(kind, f"bitcast<{spelled}>({text})")


def static_sampler(resources: ResourceLayout, uniform: Variable, links: Sequence[Link]) -> Variable | None:
    """The sampler that a chain leads to, if all its indices are constant."""
    offset, indices = _split_offset(links, _SAMPLERS)
    return None if indices else resources.samplers[resources.first_sampler[uniform] + offset]


def _split_offset(links: Sequence[Link], measure: Measure) -> tuple[int, list[Index]]:
    """How far a chain's members and constant indices lead, and its other indices."""
    offset, indices = 0, []
    for link in links:
        if isinstance(link, Index) and not isinstance(link.index, Constant):
            indices.append(link)
        else:
            offset += measure(link.base.type, part_number(link))
    return offset, indices


class Memory:
    def __init__(self, module: WgslModule, resources: ResourceLayout, write: Callable[[Expression], Code]) -> None:
        self._module = module
        self._resources = resources
        self._write = write
        self._names: dict[Variable, str] = {}
        self._preloaded: dict[tuple[int, Type], str] = {}

    def slot(self, address: str) -> str:
        resources = self._resources
        space = "storage" if resources.in_storage else "uniform"
        self._module.declare(
            f"@group(0) @binding({SLOTS_BINDING}) var<{space}> gsnb_uniforms: array<vec4u, {resources.slot_count}>;"
        )
        return f"gsnb_uniforms[{address}]"

    def hidden(self, slot: int) -> str:
        """An address that lavapipe cannot work out. Where it can, it may recompile for each value found there."""
        # This adds 0, since bit 1 of a square is never set.
        body = f"let word = {self.slot('0')}.x;\nreturn slot + ((word * word) & 2u);"
        return f"{self._module.helper('hidden_slot', {'slot': UINT}, UINT, body)}({slot}u)"

    def read(self, variable: Variable, links: Sequence[Link]) -> Code:
        """`links` stop at a vector or above it."""
        value_type = links[-1].type if links else variable.type
        if variable.storage is Storage.BUFFER:
            return self._read_words(variable, value_type, self._address(Code(""), links, _padded(variable.packing)))
        if isinstance(value_type, Scalar | Vector | Matrix) and (name := self._preload(variable, links, value_type)):
            return Code(name)
        addresses = []
        if slot_count_of(value_type):
            addresses.append(self._address(Code(self._first_slot(variable)), links, _SLOTS))
        if sampler_count_of(value_type):
            addresses.append(self._address(Code(f"{self._resources.first_sampler[variable]}u"), links, _SAMPLERS))
        return self._read_slots(value_type, *addresses)

    def length(self, variable: Variable, links: Sequence[Link]) -> Code:
        """The elements in the last array of a buffer."""
        measure = _padded(variable.packing)
        start, _ = _split_offset(links, measure)
        stride = measure(links[-1].type if links else variable.type, 1)
        buffer, is_empty = self._buffer(variable), self.slot(self.hidden(self._resources.empty_slots[variable]))
        words = f"gsnb_words{self._resources.buffers[variable]}"
        self._module.preload(words, INT, lambda: f"select(i32(arrayLength(&{buffer})), 0, {is_empty}.x != 0u)")
        return Code(f"(max({words} - {start}, 0) / {stride})")

    def _address(self, base: Code, links: Sequence[Link], measure: Measure) -> Code:
        terms, (offset, indices) = [base] if base.text else [], _split_offset(links, measure)
        for link in indices:
            index, last, stride = self._write(link.index), last_index(link.base.type), measure(link.base.type, 1)
            index = call("u32", index) if link.index.type == INT else index
            index = index if last is None else call("min", index, Code(f"{last}u"))
            terms.append(index if stride == 1 else binary(index, "*", Code(f"{stride}u")))
        if offset or not terms:
            terms.append(Code(f"{min(offset, 1 << 30)}u"))
        return functools.reduce(lambda left, right: binary(left, "+", right), terms)

    def _preload(self, uniform: Variable, links: Sequence[Link], value_type: Type) -> str | None:
        """A variable that the entry point fills. lavapipe moves neither a load nor what depends on it out of a loop."""
        offset, indices = _split_offset(links, _SLOTS)
        if indices:
            return None
        slot, label = self._resources.slots[uniform] + offset, uniform.name
        for link in links:
            container, part = link.base.type, part_number(link)
            label += f"_{container.members[part][0] if isinstance(container, Struct) else part}"
        if (slot, value_type) not in self._preloaded and len(self._preloaded) < _MOST_PRELOADS:
            name = self._preloaded[slot, value_type] = self._module.names.new_global(label)
            self._module.preload(name, value_type, lambda: self._read_slots(value_type, Code(self.hidden(slot))).text)
        return self._preloaded.get((slot, value_type))

    def _first_slot(self, variable: Variable) -> str:
        if variable not in self._names:
            name = self._names[variable] = self._module.names.new_global(f"{variable.name}_slot")
            self._module.declare(f"const {name} = {self._resources.slots[variable]}u;")
        return self._names[variable]

    def _read_slots(self, value_type: Type, *addresses: Code) -> Code:
        """`addresses` are the first slot and the first sampler, for those of the two that the type has."""
        if isinstance(value_type, Sampler):
            return addresses[0]
        if isinstance(value_type, Scalar | Vector):
            size = vector_size(value_type)
            words = self.slot(addresses[0].text) + ("" if size == 4 else f".{'xyz'[:size]}")
            return Code(from_words(self._module, words, value_type))
        counters = (("gsnb_slot", slot_count_of, _SLOTS), ("gsnb_sampler", sampler_count_of, _SAMPLERS))
        parts = []
        for number, part in enumerate(part_types(value_type)):
            inner = [f"{name} + {measure(value_type, number)}u" for name, count, measure in counters if count(part)]
            parts.append(self._read_slots(part, *map(Code, inner)).text)
        return self._assemble(value_type, [name for name, count, _ in counters if count(value_type)], parts, addresses)

    def _buffer(self, variable: Variable) -> str:
        if variable not in self._names:
            name = self._names[variable] = self._module.names.new_global(variable.name)
            binding = self._resources.buffers[variable]
            self._module.declare(f"@group(0) @binding({binding}) var<storage> {name}: array<u32>;")
        return self._names[variable]

    def _read_words(self, buffer: Variable, value_type: Type, address: Code) -> Code:
        if isinstance(value_type, Scalar):
            word = f"{self._buffer(buffer)}[{address.text}]"
            return Code(from_words(self._module, word, value_type))
        measure = _padded(buffer.packing)
        parts = [
            self._read_words(buffer, part, Code(f"gsnb_word + {measure(value_type, number)}u")).text
            for number, part in enumerate(part_types(value_type))
        ]
        return self._assemble(value_type, ["gsnb_word"], parts, [address])

    def _assemble(self, value_type: Type, parameters: list[str], parts: list[str], arguments: Sequence[Code]) -> Code:
        lines = [f"return {self._module.type(value_type)}(", *(f"    {part}," for part in parts), ");"]
        helper = self._module.helper(
            f"read_{value_type}", dict.fromkeys(parameters, UINT), value_type, "\n".join(lines)
        )
        return call(helper, *arguments)
