"""Whether a program emits positions in clip space, and whether a Vulkan one turns clip y downward itself."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.builtins.rows import components
from gsnb.compiler.ir.fold import outermost, zero
from gsnb.compiler.ir.walk import (
    assigned,
    evaluated,
    inner_blocks,
    map_operands,
    map_statements,
    operands,
    statements,
    variables_read,
)
from gsnb.compiler.passes.dependence import closure
from gsnb.compiler.passes.fuse import Fused, fuse
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.pairs import StagePair
from gsnb.compiler.passes.patches import control_pair, fuse_control, fuse_evaluation, producers_of
from gsnb.compiler.passes.shape import emits_of
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.types import BOOL, MAT4, Array, Matrix, Sampler, Scalar, Type, Value, part_types

_FAR = 1024.0
# By columns. Both y and w are multiples of the y that goes in, so a mirror before the projection makes no difference.
_LIFTING = (1.0, 0.0, 0.0, 0.0), (0.0, _FAR, 0.0, 1.0), (0.0, 0.0, 1.0, 0.0), (0.0, 0.0, 0.0, 0.0)


def find_projection(linked: Linked) -> tuple[str | None, bool]:
    """The name of a projection matrix that `gl_Position` is computed from, and whether y is negated afterwards."""
    matrices = [
        variable
        for variable, uniform in linked.uniforms.items()
        if uniform.stages and "projection" in (role := uniform.role or "") and "inverse" not in role
    ]
    if not matrices:
        return None, False
    fused = _placing_code(linked)
    return _projecting(fused.block, matrices), linked.conventions.clip_y_down and _negates_y(fused, matrices)


def _placing_code(linked: Linked) -> Fused:
    """Every stage before the fragment in one block, whose emits carry only the position."""
    last = linked.last if linked.evaluation else linked.geometry_for("points")
    outputs = tuple(each for each in last.stored_in(ir.Storage.OUTPUT) if varying_of(each).system == "gl_Position")
    if not (linked.evaluation and linked.tessellation):
        return fuse(StagePair.of(linked, last), outputs, 0)
    pair = StagePair.of(linked, last) if linked.geometry else None
    passed = tuple(dict.fromkeys(pair.feeds.values())) if pair else outputs
    size, producers = linked.tessellation.usual_patch_size or 1, producers_of(linked)
    evaluation, origins = fuse_evaluation(linked.evaluation, passed, producers, linked.tessellation.vertices or size)
    control = fuse_control(control_pair(linked, size), producers, origins)
    code = _handed_on(control.block, [[], [], *([value] for value in origins)], evaluation.block)
    if pair:
        geometry = fuse(pair, outputs, 0)
        takers = [[value for value, of in geometry.sources.items() if of.variable.name == each.name] for each in passed]
        code = _handed_on(code, takers, geometry.block)
    return replace(control, vertex_part=(), geometry_part=code)


def _handed_on(first: ir.Block, takers: list[list[ir.Variable]], second: ir.Block) -> ir.Block:
    """Both blocks, with each value of the one emit of the first going to some inputs of the second."""
    (emit,) = emits_of(first)
    given = (ir.Declare(taker, value) for value, each in zip(emit.values, takers, strict=True) for taker in each)
    return *map_statements(first, lambda statement: None if statement is emit else statement), *given, *second


def _projecting(code: ir.Block, matrices: list[ir.Variable]) -> str | None:
    """Not one that only decides a branch, or of which only single elements are read, as for a level of detail."""
    sources: defaultdict[ir.Variable, set[ir.Variable]] = defaultdict(set)
    emitted: set[ir.Variable] = set()
    for statement in statements(code):
        read = set(_values_read(evaluated(statement), matrices))
        if isinstance(statement, ir.Call):
            read |= variables_read(statement.function)
        if isinstance(statement, ir.Emit):
            emitted |= read
        for variable in assigned(statement):
            sources[variable] |= read
    reached = closure(emitted, sources)
    return next((matrix.name for matrix in matrices if matrix in reached), None)


def _values_read(expressions: Iterable[ir.Expression], matrices: Collection[ir.Variable]) -> Iterator[ir.Variable]:
    pending = list(expressions)
    while pending:
        match expression := pending.pop():
            case ir.Load(variable):
                yield variable
            case (
                ir.Index(base=ir.Index(base=ir.Load(variable))) | ir.Swizzle(base=ir.Index(base=ir.Load(variable)))
            ) if variable in matrices:
                pass
            case _ if expression.type != BOOL:
                pending += operands(expression)


def _negates_y(fused: Fused, matrices: list[ir.Variable]) -> bool:
    """Walks the code once with made-up inputs, and a projection that puts every point far above the screen.

    If the emitted position is then far below it, the program has negated y after projecting, however it spells that.
    """
    values: dict[ir.Variable, Value] = {each: _LIFTING for each in matrices if each.type == MAT4}
    if not values:
        return False
    for number, variable in enumerate(fused.sources):
        # Corners that coincide would have no normal.
        values[variable] = _made_up(variable.type, 0.37 + 0.11 * number)
    for _, y, _, w in map(components, _TrialRun(values).results(fused.block)):
        if isinstance(y, float) and isinstance(w, float) and abs(y) > abs(w) * _FAR / 8:
            return y * w < 0
    return False


def _made_up(value_type: Type, number: float = 1.0) -> Value:
    match value_type:
        case Matrix(columns, rows):
            return tuple(tuple(float(row == column) for row in range(rows)) for column in range(columns))
        case Array(element, length):
            return (_made_up(element, number),) * (length or 1)
        case Scalar(kind):
            return number if kind == "float" else zero(value_type)
        case Sampler():
            return ()
    return tuple(_made_up(part, number ** (place + 1)) for place, part in enumerate(part_types(value_type)))


class _TrialRun:
    """Evaluates code on constants, roughly: it takes one turn of each loop, and ignores jumps."""

    def __init__(self, values: dict[ir.Variable, Value]) -> None:
        self._values = values

    def results(self, block: ir.Block) -> Iterator[Value]:
        """What the block emits or returns. Both sides of a branch emit, since made-up inputs may well be culled."""
        for statement in block:
            match statement:
                case ir.Declare(variable, value):
                    self._values[variable] = self._value(value).value
                case ir.Assign(target, value):
                    self._store(target, self._value(value).value)
                case ir.Call(function, arguments, result):
                    for parameter, argument in zip(function.parameters, arguments, strict=True):
                        self._values[parameter] = self._value(argument).value
                    returned = next(self.results(function.body), None)
                    if result and returned is not None:
                        self._values[result] = returned
                case ir.Return(value) if value:
                    yield self._value(value).value
                case ir.Emit(values=[position]):
                    yield self._value(position).value
                case ir.If(condition, accept, reject):
                    taken, other = (accept, reject) if self._value(condition).value else (reject, accept)
                    yield from self.results(taken)
                    if emits_of(other):
                        yield from _TrialRun(dict(self._values)).results(other)
                case _:
                    for inner in inner_blocks(statement):
                        yield from self.results(inner)

    def _value(self, expression: ir.Expression) -> ir.Constant:
        if isinstance(expression, ir.Load):
            variable = expression.variable
            value = self._values.get(variable, variable.initializer)
            return ir.Constant(variable.type, _made_up(variable.type) if value is None else value)
        known = map_operands(expression, self._value)
        folded = outermost(replace(known, hidden=()) if isinstance(known, ir.Apply) else known)
        return folded if isinstance(folded, ir.Constant) else ir.Constant(expression.type, _made_up(expression.type))

    def _store(self, target: ir.Expression, value: Value) -> None:
        if isinstance(target, ir.Load):
            self._values[target.variable] = value
            return
        assert isinstance(target, ir.Link)
        if isinstance(target, ir.Swizzle):
            changed: dict[object, Value] = dict(zip(target.components, components(value), strict=True))
        else:
            changed = {target.index if isinstance(target, ir.Member) else self._value(target.index).value: value}
        parts = components(self._value(target.base).value)
        self._store(target.base, tuple(changed.get(place, part) for place, part in enumerate(parts)))
