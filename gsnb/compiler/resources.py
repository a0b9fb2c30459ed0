"""Lays out bind group 0, which every pipeline of one program shares: uniforms, the watchdog, textures and buffers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.fold import fold
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.ir.walk import assigned, evaluated, operands, reachable_statements, split_chain
from gsnb.compiler.passes.fuel import guarded_loops
from gsnb.schedule.samplers import is_emulated
from gsnb.schedule.slots import STATUS_BINDING, sampler_count_of, slot_count_of
from gsnb.schedule.stages import MAX_PATCH_SIZE
from gsnb.schedule.types import Array, Sampler, Struct, Type

# WebGPU promises a uniform binding of 64 KiB.
_UNIFORM_SLOTS = 4096


class ResourceLayout:
    """The layout for some uniforms and buffers, and the shaders that read them.

    slots: the first slot of each uniform, and of each table that is indexed by a variable or passed on.
    samplers: every sampler, in the order of the numbers that stand for them in WGSL. One inside an array or a
        struct is a variable made here, named as OpenGL names it; `owners` gives the uniform that it is part of.
    textures: the binding of each sampler that is read. Its WebGPU sampler has the next. A 1-D texture is one row,
        and a buffer texture is wrapped into rows of any width.
    settings: a slot for each emulated sampler.
    buffers: the binding of each storage buffer that is read.
    empty_slots: for each of those, a slot that holds 1 if it is empty, since WebGPU binds no less than a word.
    zero_slot: one that always holds zero, which no compiler can know. See back/pins.py.
    guarded: the loops that the watchdog guards, by id, each with its place in the source.
    """

    def __init__(self, variables: Iterable[ir.Variable], shaders: Sequence[Shader]) -> None:
        code = [statement for shader in shaders for statement in reachable_statements(shader.entry)]
        chains = [chain for statement in code for value in evaluated(statement) for chain in _chains(fold(value))]
        self.guarded = guarded_loops(_runs_in_a_thread(shaders))
        self.slots: dict[ir.Variable, int] = {}
        self.samplers: list[ir.Variable] = []
        self.owners: dict[ir.Variable, ir.Variable] = {}
        self.first_sampler: dict[ir.Variable, int] = {}
        self.textures: dict[ir.Variable, int] = {}
        self.settings: dict[ir.Variable, int] = {}
        self.buffers: dict[ir.Variable, int] = {}
        self.empty_slots: dict[ir.Variable, int] = {}
        self._tables: dict[ir.Expression, ir.Variable] = {}
        self.slot_count = 0
        self._used_bindings = STATUS_BINDING + 1

        reads: dict[ir.Variable, list[list[ir.Link]]] = {}
        for root, links in chains:
            if isinstance(root, ir.Load):
                reads.setdefault(root.variable, []).append(links)
        for variable in dict.fromkeys(variables):
            if variable.storage is ir.Storage.UNIFORM:
                self._add_uniform(variable, reads.get(variable, []))
            elif variable.storage is ir.Storage.BUFFER and variable in reads:
                self.buffers[variable] = self._take_bindings(1)
                self.empty_slots[variable] = self._take_slots(1)
        fixed = _fixed_values(code)
        for root, links in chains:
            if any(isinstance(link, ir.Index) and not isinstance(link.index, ir.Constant) for link in links):
                self._add_table(root, fixed)
        for call in (statement for statement in code if isinstance(statement, ir.Call)):
            for argument in call.arguments:
                if isinstance(argument.type, Array):
                    self._add_table(argument, fixed)
        self.zero_slot = self._take_slots(1)

    @property
    def in_storage(self) -> bool:
        """Whether the slots are too many for a uniform binding."""
        return self.slot_count > _UNIFORM_SLOTS

    def table(self, value: ir.Expression) -> ir.Variable | None:
        """The table in the slots that holds this constant, or the only value that this variable ever has."""
        return self._tables.get(value) if isinstance(value, ir.Load | ir.Constant) else None

    def _take_slots(self, count: int) -> int:
        self.slot_count += count
        return self.slot_count - count

    def _take_bindings(self, count: int) -> int:
        self._used_bindings += count
        return self._used_bindings - count

    def _add_uniform(self, uniform: ir.Variable, reads: list[list[ir.Link]]) -> None:
        if count := slot_count_of(uniform.type):
            self.slots[uniform] = self._take_slots(count)
        for name, sampler_type, path in _samplers_in(uniform.name, uniform.type, ()):
            sampler = ir.Variable(name, sampler_type, ir.Storage.UNIFORM, uniform.span) if path else uniform
            self.first_sampler.setdefault(uniform, len(self.samplers))
            self.samplers.append(sampler)
            self.owners[sampler] = uniform
            if any(all(map(_may_pick, links, path)) for links in reads):
                self.textures[sampler] = self._take_bindings(2)
                if is_emulated(sampler_type):
                    self.settings[sampler] = self._take_slots(1)

    def _add_table(self, root: ir.Expression, fixed: dict[ir.Variable, ir.Constant]) -> None:
        if root in self._tables or not isinstance(root.type, Array | Struct):
            return
        value = fixed.get(root.variable, fold(root)) if isinstance(root, ir.Load) else root
        if isinstance(value, ir.Constant):
            if value not in self._tables:
                name = root.variable.name if isinstance(root, ir.Load) else "table"
                table = ir.Variable(name, value.type, ir.Storage.CONSTANT, initializer=value.value)
                self._tables[value] = table
                self.slots[table] = self._take_slots(slot_count_of(value.type))
            self._tables[root] = self._tables[value]


def _runs_in_a_thread(shaders: Sequence[Shader]) -> dict[ir.Function, int]:
    """One thread runs the vertex stage for each corner of a primitive, then every invocation of the geometry stage."""
    layout = next((shader.layout for shader in shaders if shader.layout), None)
    runs = {"vertex": layout.input_vertices, "geometry": layout.invocations} if layout else {"vertex": 3}
    if control := next((shader for shader in shaders if shader.stage == "tess_control"), None):
        # All of a patch's invocations become one function, which must stay well within the turns of a single run.
        invocations = (control.tessellation and control.tessellation.vertices) or 1
        runs |= {"vertex": MAX_PATCH_SIZE, "tess_control": 4 * invocations}
    return {shader.entry: runs.get(shader.stage, 1) for shader in shaders}


def _chains(expression: ir.Expression) -> Iterator[tuple[ir.Expression, list[ir.Link]]]:
    pending = [expression]
    while pending:
        root, links = split_chain(pending.pop())
        yield root, links
        pending.extend(operands(root))
        pending.extend(link.index for link in links if isinstance(link, ir.Index))


def _fixed_values(code: list[ir.Statement]) -> dict[ir.Variable, ir.Constant]:
    """Variables that are only ever given one constant value: users often leave `const` off a table."""
    writes = Counter(variable for statement in code for variable in assigned(statement))
    fixed = {}
    for statement in code:
        match statement:
            case ir.Declare(variable, value) | ir.Assign(
                ir.Load(ir.Variable(storage=ir.Storage.PRIVATE) as variable), value
            ):
                if writes[variable] == 1 and isinstance(constant := fold(value), ir.Constant):
                    fixed[variable] = constant
    return fixed


def _samplers_in(name: str, value_type: Type, path: tuple[int, ...]) -> Iterator[tuple[str, Sampler, tuple[int, ...]]]:
    match value_type:
        case Sampler():
            yield name, value_type, path
        case Array(element, int(length)) if sampler_count_of(element):
            for index in range(length):
                yield from _samplers_in(f"{name}[{index}]", element, (*path, index))
        case Struct(_, members):
            for index, (member_name, member) in enumerate(members):
                yield from _samplers_in(f"{name}.{member_name}", member, (*path, index))


def _may_pick(link: ir.Link, part: int) -> bool:
    if isinstance(link, ir.Index):
        return not isinstance(link.index, ir.Constant) or link.index.value == part
    return isinstance(link, ir.Member) and link.index == part
