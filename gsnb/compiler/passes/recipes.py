"""Splits a shader whose emits do not depend on its data into a table and a few recipes.

In a tessellator, every vertex is the same function of the input primitive and a few numbers, such as barycentric
weights, that are the same for all primitives. That function is a *recipe*, and the numbers are a row of a table. The
*probe* is the rest of the shader: it runs once, and lists the rows. Equal rows are then computed and stored once, and
rows can be shared out among threads.
"""

from __future__ import annotations

from collections.abc import Container, Hashable
from dataclasses import dataclass, replace

from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir import walk
from gsnb.compiler.passes.dependence import Dependences, sliced
from gsnb.compiler.passes.fuse import Fused
from gsnb.compiler.passes.inline import zero_of
from gsnb.compiler.passes.shape import all_assigned, emits_of, escaping_jumps, is_plain_block, output_events
from gsnb.compiler.passes.simplify import simplify
from gsnb.schedule.types import UINT, Matrix, Sampler, Scalar, Type, Vector, scalar_count

MAX_RECIPES = 8
_MAX_ROW_WORDS = 24
_MAX_EMITS = 256


@dataclass(frozen=True, slots=True)
class Recipes:
    # What is done once for each primitive, and then a Repeat for each recipe, whose inputs are a row.
    block: ir.Block
    # Each of its emits carries a recipe's number and then that recipe's row.
    probe: ir.Block
    count: int


class _NotSeparableError(Exception):
    """A vertex depends on data that an earlier emit left behind."""


def find_recipes(fused: Fused, deciding: set[ir.Variable], guarded: Container[int]) -> Recipes | None:
    """`deciding` are the uniforms that rows may depend on, since the probe runs again when they change."""
    first = next(index for index, statement in enumerate(fused.geometry_part) if output_events((statement,)))
    prologue, rest = fused.vertex_part + fused.geometry_part[:first], _flattened(fused.geometry_part[first:])
    dependences = Dependences(prologue + rest)
    if not dependences.deciding_emits() <= deciding or len(emits_of(rest)) > _MAX_EMITS:
        return None
    splitter = _Splitter(rest, dependences.affected_by(dependences.externals() - deciding))
    try:
        splitter.visit(rest, ())
    except _NotSeparableError:
        return None
    if not 0 < len(splitter.recipes) <= MAX_RECIPES:
        return None
    probe = sliced(simplify(prologue + splitter.with_captures(rest), guarded, unrolls=False, folds_pinned=False))
    emits = emits_of(probe)
    repeats = []
    rows: dict[ir.Statement, tuple[ir.Expression, ...]] = {}
    for number, (body, holes) in enumerate(splitter.recipes.values()):
        sites = [emit for emit in emits if emit.values[0] == ir.Constant(UINT, number)]
        repeat, columns = _fill_holes(body, holes, sites)
        repeats.append(repeat)
        rows |= {site: (site.values[0], *(column[row] for column in columns)) for row, site in enumerate(sites)}
    if any(sum(scalar_count(value.type) for value in repeat.inputs) > _MAX_ROW_WORDS for repeat in repeats):
        return None
    probe = walk.map_statements(
        probe, lambda each: replace(each, values=rows[each]) if isinstance(each, ir.Emit) else each
    )
    return Recipes((*prologue, *repeats), probe, len(repeats))


def _fill_holes(
    body: ir.Block, holes: list[ir.Variable], sites: list[ir.Emit]
) -> tuple[ir.Repeat, list[tuple[ir.Expression, ...]]]:
    """A hole becomes a constant if all sites agree on one. Holes that every site fills alike share a column."""
    inputs: dict[tuple[ir.Expression, ...], ir.Variable] = {}
    fillings = []
    for place, hole in enumerate(holes, start=1):
        column = tuple(site.values[place] for site in sites)
        if len(set(column)) <= 1 and all(isinstance(value, ir.Constant) for value in column):
            fillings.append(ir.Declare(hole, column[0] if column else zero_of(hole.type)))
        else:
            given = inputs.setdefault(column, ir.Variable(f"row_{len(inputs)}", hole.type, ir.Storage.INPUT))
            fillings.append(ir.Declare(hole, ir.Load(given)))
    return ir.Repeat((*fillings, *body), inputs=tuple(inputs.values())), list(inputs)


def _flattened(block: ir.Block) -> ir.Block:
    result: list[ir.Statement] = []
    for statement in block:
        if isinstance(statement, ir.Once) and is_plain_block(statement):
            result.extend(_flattened(statement.body))
        else:
            result.append(walk.map_blocks(statement, _flattened))
    return tuple(result)


class _Splitter:
    """Slices backward from each emit, leaving a hole for every value that the probe can supply."""

    def __init__(self, rest: ir.Block, from_data: Container[object]) -> None:
        self.from_data = from_data
        self.changing = all_assigned(rest)
        self.recipes: dict[Hashable, tuple[ir.Block, list[ir.Variable]]] = {}
        self.captures: dict[ir.Statement, list[ir.Declare]] = {}
        self._rows: dict[ir.Statement, tuple[ir.Expression, ...]] = {}
        self._writes = {statement: all_assigned((statement,)) for statement in walk.statements(rest)}
        self._numbered: dict[tuple[int, Type], ir.Variable] = {}

    def numbered(self, number: int, like: ir.Variable) -> ir.Variable:
        """Slices name their variables by order of appearance, so that slices of the same shape compare equal."""
        return self._numbered.setdefault((number, like.type), ir.Variable(like.name, like.type, ir.Storage.LOCAL))

    def visit(self, block: ir.Block, before: tuple[tuple[ir.Statement, bool], ...]) -> None:
        """`before` holds the statements that lead here, and marks those that this block is inside."""
        for index, statement in enumerate(block):
            if emits_of((statement,)):
                path = before + tuple((earlier, False) for earlier in block[:index])
                if isinstance(statement, ir.Emit):
                    self._slice(statement, path)
                for inner in walk.inner_blocks(statement):
                    self.visit(inner, (*path, (statement, True)))

    def _slice(self, emit: ir.Emit, path: tuple[tuple[ir.Statement, bool], ...]) -> None:
        piece = _EmitSlice(self)
        piece.take(emit, {})
        for statement, is_around in reversed(path):
            writes = self._writes[statement]
            if piece.needed.keys().isdisjoint(writes) or (is_around and not isinstance(statement, ir.Loop)):
                continue
            if is_around or output_events((statement,)) or any(escaping_jumps((statement,))):
                raise _NotSeparableError
            piece.take(statement, writes)
        body = piece.finish()
        key = _shape_of(body)
        self.recipes.setdefault(key, (body, piece.holes))
        self._rows[emit] = (ir.Constant(UINT, list(self.recipes).index(key)), *piece.row)

    def with_captures(self, block: ir.Block) -> ir.Block:
        result: list[ir.Statement] = []
        for statement in block:
            result.extend(self.captures.get(statement, ()))
            if isinstance(statement, ir.Emit):
                result.append(ir.Emit(values=self._rows[statement]))
            else:
                result.append(walk.map_blocks(statement, self.with_captures))
        return tuple(result)


class _EmitSlice:
    """The statements that one emit needs, gathered from last to first."""

    def __init__(self, splitter: _Splitter) -> None:
        self._splitter = splitter
        self._taken: list[ir.Statement] = []
        self._names: dict[ir.Variable, ir.Variable] = {}
        self.needed: dict[ir.Variable, None] = {}
        self.holes: list[ir.Variable] = []
        self.row: list[ir.Expression] = []

    def take(self, statement: ir.Statement, writes: Container[ir.Variable]) -> None:
        def change(expression: ir.Expression) -> ir.Expression:
            if self._is_hole(expression, writes if walk.inner_blocks(statement) else ()):
                return self._hole(expression, statement)
            if isinstance(expression, ir.Apply) and _needs_its_literals(expression):
                return walk.map_operands(
                    expression, lambda part: part if isinstance(part, ir.Constant) else change(part)
                )
            return walk.map_operands(expression, change)

        def with_holes(inner: ir.Statement) -> ir.Statement:
            if isinstance(inner, ir.Assign):
                return replace(inner, target=walk.map_indices(inner.target, change), value=change(inner.value))
            return walk.map_expressions(inner, change)

        (taken,) = walk.map_statements((statement,), with_holes)
        for variable in _overwritten(taken):
            self.needed.pop(variable, None)
        own = set(map(walk.declared, walk.statements((taken,))))
        for inner in walk.statements((taken,)):
            partly_written = walk.assigned(inner) if _is_partial(inner) else ()
            for variable in (*walk.loaded(*walk.evaluated(inner)), *partly_written):
                if variable in self._splitter.changing and variable not in own:
                    self.needed[variable] = None
        self._taken.append(taken)

    def _is_hole(self, expression: ir.Expression, unsettled: Container[ir.Variable]) -> bool:
        if isinstance(expression, ir.Constant) or not isinstance(expression.type, Scalar | Vector | Matrix):
            return isinstance(expression.type, Scalar | Vector)
        reads = list(walk.loaded(expression))
        return any(variable in self._splitter.changing for variable in reads) and not any(
            variable in self._splitter.from_data or variable in unsettled for variable in reads
        )

    def _hole(self, value: ir.Expression, statement: ir.Statement) -> ir.Expression:
        hole = ir.Variable("hole", value.type, ir.Storage.LOCAL)
        self._splitter.captures.setdefault(statement, []).append(ir.Declare(hole, value))
        self.row.append(ir.Load(hole))
        self.holes.append(self._rename(hole))
        return ir.Load(hole)

    def _rename(self, variable: ir.Variable) -> ir.Variable:
        if variable not in self._names:
            self._names[variable] = self._splitter.numbered(len(self._names), variable)
        return self._names[variable]

    def finish(self) -> ir.Block:
        """The slice in running order, over variables of its own."""
        taken = tuple(reversed(self._taken))
        own = all_assigned(taken)
        for variable in own:
            self._rename(variable)
        loads = {variable: ir.Load(name) for variable, name in self._names.items()}

        def renamed(original: ir.Statement) -> ir.Statement:
            statement = walk.map_expressions(original, lambda value: walk.substituted(value, loads))
            if isinstance(statement, ir.Call) and statement.result:
                return replace(statement, result=self._names[statement.result])
            if isinstance(statement, ir.Declare):
                return replace(statement, variable=self._names[statement.variable])
            return statement

        starts = (ir.Declare(self._names[v], ir.Load(v) if v in self.needed else zero_of(v.type)) for v in own)
        return (*starts, *walk.map_statements(taken, renamed))


def _needs_its_literals(operation: ir.Apply) -> bool:
    """WGSL takes some arguments of texture functions only as constants, and a pinned function must round alike."""
    return bool(operation.hidden) or any(isinstance(argument.type, Sampler) for argument in operation.arguments)


def _overwritten(statement: ir.Statement) -> set[ir.Variable]:
    """The variables whose earlier values cannot outlive the statement."""
    if isinstance(statement, ir.If):
        accept, reject = ({v for inner in block for v in _overwritten(inner)} for block in walk.inner_blocks(statement))
        return accept & reject
    return set() if _is_partial(statement) else set(walk.assigned(statement))


def _is_partial(statement: ir.Statement) -> bool:
    return isinstance(statement, ir.Assign) and not isinstance(statement.target, ir.Load)


def _shape_of(block: ir.Block) -> tuple[object, ...]:
    return tuple(
        (
            type(statement),
            statement.target if isinstance(statement, ir.Assign) else walk.assigned(statement),
            statement.function if isinstance(statement, ir.Call) else None,
            statement.id if isinstance(statement, ir.Loop) else None,
            walk.evaluated(statement),
            tuple(map(_shape_of, walk.inner_blocks(statement))),
        )
        for statement in block
    )
