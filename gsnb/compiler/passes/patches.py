"""Turns the tessellation stages into code that the other passes know: a stage that emits, and a fused block."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.compiler.ir.fold import converted
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.fuse import Fused, KernelInput, declarations, fitted, fuse, invocations, state_of
from gsnb.compiler.passes.inline import Inliner, local_copy, zero_of
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.pairs import StagePair, relay
from gsnb.compiler.passes.pinning import pinned
from gsnb.compiler.passes.rewrite import rewritten
from gsnb.compiler.passes.shape import emits_of, is_plain_block, weight
from gsnb.compiler.passes.stand_ins import INSTANCE_START, LEVELS
from gsnb.compiler.passes.varyings import fed_inputs, varying_of
from gsnb.schedule.stages import GeometryLayout
from gsnb.schedule.types import FLOAT, INT, VEC3, Array, Type

# A control stage is written out for each invocation, so that what they share is computed once, unless that is longer.
_MOST_OPERATIONS = 12_000
_MOST_LOOPS = 64
_NUMBERS = ("gl_PrimitiveID", "gl_InstanceID")  # of a patch, which its record hands to the evaluation stage


def control_pair(linked: Linked, patch_size: int) -> StagePair:
    """The control stage as a geometry stage that runs every invocation for a patch, and then emits once."""
    control, evaluation = linked.control, linked.evaluation
    assert control and evaluation and linked.tessellation
    entry = pinned(control.entry, everything=True)
    body = _all_invocations(replace(control, entry=entry), linked.tessellation.vertices or 1, patch_size)
    # The evaluation stage's inputs that do not come from the control stage pass straight through it.
    direct = {each: source for each, source in linked.feeds[evaluation].items() if source not in control.variables}
    numbered = (each for each in evaluation.variables for name in _NUMBERS if _is_input(each, name))
    geometry = replace(
        control,
        entry=replace(entry, body=(*body, ir.Emit())),
        variables=(*control.variables, *direct, *numbered),
        layout=GeometryLayout("patches", "points", 1, patch_size=patch_size),
        precise=True,
    )
    vertex = replace(linked.vertex, entry=pinned(linked.vertex.entry, everything=True))
    return StagePair(vertex, geometry, linked.feeds[control] | direct, linked.resources)


def _all_invocations(control: Shader, count: int, patch_size: int) -> ir.Block:
    """Every invocation runs up to a barrier before any goes past it."""

    def phases(number: ir.Expression) -> list[ir.Block]:
        known = {"gl_InvocationID": number, "gl_PatchVerticesIn": ir.Constant(INT, patch_size)}
        given = {
            v: converted(value, v.type)
            for v in control.variables
            for name, value in known.items()
            if _is_input(v, name)
        }
        state = {v: local for v, local in state_of(control).items() if v in given or v.storage is ir.Storage.PRIVATE}
        parts: list[ir.Block] = [()]
        for statement in Inliner(state, passes_arrays=False).inline(control.entry).body:
            parts = [*parts, ()] if isinstance(statement, ir.Barrier) else [*parts[:-1], (*parts[-1], statement)]
        # Only the last phase can return, which breaks out of it.
        parts[-1] = (last,) if not is_plain_block(last := ir.Once(parts[-1])) else parts[-1]
        return [(*declarations(state, given), *parts[0]), *parts[1:]]

    code = control.entry.body
    loops = weight(code, lambda statement: isinstance(statement, ir.Loop))
    is_long = weight(code) * count > _MOST_OPERATIONS or loops * count > _MOST_LOOPS
    if is_long and not any(isinstance(statement, ir.Barrier) for statement in code):
        counter = ir.Variable("invocation", INT, ir.Storage.LOCAL)
        return ir.Declare(counter, ir.Constant(INT, 0)), *invocations(phases(ir.Load(counter))[0], counter, count)
    runs = [phases(ir.Constant(INT, number)) for number in range(count)]
    return tuple(statement for phase in zip(*runs, strict=True) for block in phase for statement in block)


def evaluation_pair(linked: Linked) -> StagePair:
    """Every operation is pinned, and `mix` is written out so that it gives the same from either end.

    Two patches meet their shared edge from opposite ends. A driver that fused a product into a sum, or took
    `a + (b - a) * t` for a mix, would round the two differently, and leave a crack.
    """
    evaluation, layout = linked.evaluation, linked.tessellation
    assert evaluation and layout
    entry = pinned(rewritten(evaluation.entry, mix_written_out), everything=True)
    geometry = replace(evaluation, entry=entry, layout=GeometryLayout("points", layout.topology), precise=True)
    return StagePair(relay(linked.vertex, (), ()), geometry, {}, linked.resources)


def mix_written_out(value: ir.Expression) -> ir.Expression:
    match value:
        case ir.Apply(result, "mix", (start, end, share)) if kind_of(share.type) == "float":
            rest = ir.Apply(share.type, "-", (ir.Constant(FLOAT, 1.0), share))
            return ir.Apply(result, "+", (ir.Apply(result, "*", (start, rest)), ir.Apply(result, "*", (end, share))))
    return value


def fuse_evaluation(
    evaluation: Shader, outputs: Iterable[ir.Variable], stored: Collection[ir.Variable], points: int
) -> tuple[Fused, dict[ir.Variable, tuple[ir.Variable, int | None]]]:
    """A Repeat over the vertices of a patch with `points` control points. Of its inputs, a record can hold `stored`.

    Also gives, for each value that the kernel loads from the record, the input and the control point that it is of.
    """
    sources: dict[ir.Variable, KernelInput] = {}
    origins: dict[ir.Variable, tuple[ir.Variable, int | None]] = {}

    def loaded(variable: ir.Variable, value_type: Type, point: int | None) -> ir.Expression:
        name = variable.name if point is None else f"{variable.name}_{point}"
        value = ir.Variable(name, value_type, ir.Storage.INPUT, variable.span)
        if point is not None and point >= points:
            sources[value] = KernelInput(variable, point)
        else:
            field = replace(value, name=variable.name if point is None else f"{variable.name}[{point}]")
            sources[value], origins[value] = KernelInput(field, 0), (variable, point)
        return ir.Load(value)

    coordinates = ir.Variable("coordinates", VEC3, ir.Storage.INPUT)
    instance_start = ir.Variable("instance_start", INT, ir.Storage.INPUT)
    known: dict[str | None, ir.Expression] = {
        "gl_TessCoord": ir.Load(coordinates),
        "gl_PatchVerticesIn": ir.Constant(INT, points),
        INSTANCE_START: ir.Load(instance_start),
    }
    given, types = {}, fed_inputs(evaluation)
    for variable in evaluation.stored_in(ir.Storage.INPUT):
        if value := known.get(varying_of(variable).system):
            given[variable] = converted(value, variable.type)
        elif variable in stored and (varying_of(variable).per_patch or variable not in types):
            given[variable] = loaded(variable, variable.type, None)
        elif variable in stored and isinstance(variable.type, Array):
            parts = (loaded(variable, types[variable], point) for point in range(variable.type.length or 0))
            given[variable] = ir.Apply(variable.type, "construct", tuple(parts))
    state = state_of(evaluation)
    emit = ir.Emit(values=tuple(ir.Load(state[output]) for output in outputs))
    body: ir.Block = (*declarations(state, given), Inliner(state, passes_arrays=False).inline(evaluation.entry), emit)
    results = tuple(local for variable, local in state.items() if variable.storage is ir.Storage.OUTPUT)
    return Fused((), (ir.Repeat(body, inputs=(coordinates, instance_start)),), sources, results, {}), origins


def producers_of(linked: Linked) -> dict[ir.Variable, ir.Variable]:
    """For each input of the evaluation stage that a record can hold, the variable of the control pass behind it."""
    control, evaluation = linked.control, linked.evaluation
    assert control and evaluation
    producers = {
        each: source if source in control.variables else each for each, source in linked.feeds[evaluation].items()
    }
    levels = {varying_of(each).system: each for each in control.stored_in(ir.Storage.OUTPUT)}
    for variable in evaluation.stored_in(ir.Storage.INPUT):
        if (system := varying_of(variable).system) in _NUMBERS:
            producers[variable] = variable
        elif system in LEVELS and system in levels:
            producers[variable] = levels[system]
    return producers


def fuse_control(
    control: StagePair,
    producers: Mapping[ir.Variable, ir.Variable],
    origins: Mapping[ir.Variable, tuple[ir.Variable, int | None]],
) -> Fused:
    """Code that emits both levels and then each of `origins`."""
    given = {varying_of(each).system: each for each in control.geometry.stored_in(ir.Storage.OUTPUT)}
    levels = {name: given[name] for name in LEVELS if name in given}
    held = tuple(dict.fromkeys((*levels.values(), *(producers[variable] for variable, _ in origins.values()))))
    fused = fuse(control, held, 0)
    (emit,) = emits_of(fused.block)
    values = dict(zip(held, emit.values, strict=True))

    def record() -> Iterator[ir.Expression]:
        yield from (values[levels[name]] if name in levels else zero_of(array) for name, array in LEVELS.items())
        for loaded, (variable, point) in origins.items():
            value = values[producers[variable]]
            if point is not None:
                assert isinstance(value.type, Array)
                value = ir.Index(value.type.element, value, ir.Constant(INT, point))
            yield fitted(value, loaded.type)

    code = walk.map_statements(fused.geometry_part, lambda s: replace(s, values=tuple(record())) if s is emit else s)
    return replace(fused, geometry_part=code)


def without_missing_ends(code: ir.Block, missing: Collection[ir.Variable]) -> ir.Block:
    """Cuts each array of control points that simplified code indexes by a variable down to those that the patch has."""
    everything = list(walk.statements(code))
    values = list(walk.subexpressions(*(value for statement in everything for value in walk.evaluated(statement))))
    indexed = Counter(value.base for value in values if isinstance(value, ir.Index) and isinstance(value.base, ir.Load))
    used_whole = {load.variable for load in Counter(value for value in values if isinstance(value, ir.Load)) - indexed}
    used_whole.update(v for each in everything if not isinstance(each, ir.Declare) for v in walk.assigned(each))
    shorter: dict[ir.Variable, ir.Expression] = {}

    def change(statement: ir.Statement) -> ir.Statement:
        match statement:
            case ir.Declare(variable, ir.Apply(Array(element), "construct", parts)) if variable not in used_whole:
                length = max(
                    (n for n, part in enumerate(parts, 1) if walk.root_variable(part) not in missing), default=0
                )
                if 0 < length < len(parts):
                    array = replace(local_copy(variable), type=Array(element, length))
                    shorter[variable] = ir.Load(array)
                    return ir.Declare(array, ir.Apply(array.type, "construct", parts[:length]), statement.span)
        return walk.map_expressions(statement, lambda value: walk.substituted(value, shorter)) if shorter else statement

    return walk.map_statements(code, change)


def always_read(code: ir.Block, among: Mapping[ir.Variable, KernelInput]) -> Iterator[KernelInput]:
    """Those inputs that simplified code reads outside every branch and loop, other than to fill an array."""
    for statement in code:
        if isinstance(statement, ir.Repeat):
            yield from always_read(statement.body, among)
        for value in walk.evaluated(statement):
            if not (isinstance(statement, ir.Declare) and isinstance(value.type, Array)):
                yield from (among[variable] for variable in walk.loaded(value) if variable in among)


def _is_input(variable: ir.Variable, system: str) -> bool:
    return variable.storage is ir.Storage.INPUT and varying_of(variable).system == system
