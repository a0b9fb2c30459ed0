"""Turns marks into sites of a log, and adds a site for each write to a variable that a mark watches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, TypeAlias

from gsnb.compiler.debugging.log import Entry, Log
from gsnb.compiler.debugging.rewriting import as_word, counted, users_name, word
from gsnb.compiler.front.builder.marks import Watched
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.rewrite import with_bodies_changed
from gsnb.compiler.passes.stand_ins import INSTANCE_START
from gsnb.schedule.debugging import Event, Fault, Name, Note, Write
from gsnb.schedule.type_printers import TYPE_PRINTERS
from gsnb.schedule.types import BOOL, UINT, Array, Scalar, Struct, Type, Vector, part_types, scalar_count

_SORTS: dict[ir.Storage, Literal["global", "output", "input", "uniform"]] = {
    ir.Storage.PRIVATE: "global",
    ir.Storage.OUTPUT: "output",
    ir.Storage.INPUT: "input",
    ir.Storage.UNIFORM: "uniform",
    ir.Storage.BUFFER: "uniform",
}
# A larger array is recorded by a loop.
_WORDS_AT_ONCE = 16

_Items: TypeAlias = Iterator[ir.Statement | Entry]


class Recorder:
    """For all the stages of one program."""

    def __init__(self, run: ir.Load) -> None:
        self.log = Log()
        self.cells: list[Type] = []
        self.run = run
        self.opening: list[ir.Statement] = []  # records the uniforms
        self._cells: dict[ir.Expression, int] = {}
        self._faults: dict[ir.Statement, Fault] = {}
        self._stage = ""

    def report(self, fault: Fault, happens: ir.Expression) -> ir.Statement:
        self._faults[mark := ir.Mark("reads", fault.span, (happens,))] = fault
        return mark

    def recorded(self, shader: Shader) -> Shader:
        self._stage, watched = shader.stage, Watched()
        note = Note(scope=tuple(_global_names(shader, watched)), result=watched.view(self.run))
        marks = (each for each in walk.reachable_statements(shader.entry) if isinstance(each, ir.Mark))
        values = (value for mark in marks if mark.kind in ("step", "call") for value in mark.values)
        new = [value for value in dict.fromkeys((*watched.values, *values)) if value not in self._cells]
        self._cells |= {value: self._new_cell(value.type) for value in new}

        def body(function: ir.Function) -> ir.Block:
            items: list[ir.Statement | Entry] = []
            if function is shader.entry:
                start = Event("run", shader.stage, None, note, tuple(map(self._cells.__getitem__, watched.values)))
                items += [*self._write(self.run), Entry(start)]
            items += (item for parameter in function.parameters for item in self._write(ir.Load(parameter)))
            code = self.log.block([*items, *self._items(self._own_code(function, function is shader.entry), set())])
            self.log.note(function, code)
            return code

        steady = (
            v for v in new if isinstance(v, ir.Load) and v.variable.storage in (ir.Storage.UNIFORM, ir.Storage.BUFFER)
        )
        self.opening += self.log.block(item for value in steady for item in self._write(value))
        return replace(shader, entry=with_bodies_changed(shader.entry, body))

    def written(self, variable: ir.Variable) -> ir.Block:
        """Records a variable that code outside the stages has assigned."""
        return self.log.block(self._write(ir.Load(variable)))

    def _own_code(self, function: ir.Function, is_entry: bool) -> ir.Block:
        """A function of a library has no steps to show its faults at."""
        marks = (each for each in walk.statements(function.body) if isinstance(each, ir.Mark))
        if is_entry or any(mark.kind == "step" for mark in marks):
            return function.body
        return walk.map_statements(function.body, lambda each: None if each in self._faults else each)

    def _items(self, block: ir.Block, current: set[ir.Expression]) -> _Items:
        """`current` has those watched values, other than whole variables, whose cells are up to date."""
        for statement in block:
            if isinstance(statement, ir.Mark):
                yield from self._mark(statement, current)
            elif isinstance(statement, ir.Emit):
                yield from [] if statement.stream else [Entry(Event("emit", self._stage, statement.span, Note(), ()))]
            elif not isinstance(statement, ir.EndStrip):
                if current and (written := _written(statement)):
                    current.intersection_update([each for each in current if written.isdisjoint(walk.loaded(each))])
                yield walk.map_blocks(statement, lambda inner: self.log.block(self._items(inner, set(current))))
                for place in _places_written(statement):
                    yield from self._write(place)

    def _mark(self, mark: ir.Mark, current: set[ir.Expression]) -> _Items:
        if mark.kind == "reads" or mark.kind == "index":
            yield from [Entry(self._faults[mark], mark.values)] if mark in self._faults else []
        elif mark.kind == "print":
            cells = tuple(self._new_cell(value.type) for value in mark.values)
            for value, cell in zip(mark.values, cells, strict=True):
                yield from self._words(value, cell, word(0), is_printed=True)
            yield Entry(Event("print", self._stage, mark.span, mark.note, cells), is_printed=True)
        elif mark.kind != "unset" or mark.values[0] in self._cells:
            for value in mark.values:
                if not isinstance(value, ir.Load) and value not in current:
                    current.add(value)
                    yield from self._words(value, self._cells[value], word(0))
            cells = tuple(self._cells[value] for value in mark.values)
            yield Entry(Event(mark.kind, self._stage, mark.span, mark.note, cells), turns=int(mark.kind == "step"))

    def _new_cell(self, value_type: Type) -> int:
        self.cells.append(value_type)
        return len(self.cells) - 1

    def _write(self, place: ir.Expression) -> _Items:
        """Records a variable or a part of one, if it is watched."""
        root, links = walk.split_chain(place)
        if root in self._cells:
            offset: ir.Expression = word(0)
            for link in links:
                offset = _offset_of(link, offset)
            yield from self._words(place, self._cells[root], offset)

    def _words(self, value: ir.Expression, cell: int, offset: ir.Expression, *, is_printed: bool = False) -> _Items:
        def part(link: ir.Link) -> _Items:
            return self._words(link, cell, _offset_of(link, offset), is_printed=is_printed)

        whole = value.type
        if (words := scalar_count(whole)) <= _WORDS_AT_ONCE:
            known = offset.value if isinstance(offset, ir.Constant) and isinstance(offset.value, int) else None
            values = (offset, value) if known is None else (value,)
            yield Entry(Write(cell, known, words, whole == BOOL), values, is_printed=is_printed)
        elif isinstance(whole, Struct):
            for number, member in enumerate(part_types(whole)):
                yield from part(ir.Member(member, value, number))
        else:
            assert isinstance(whole, Array) and whole.length

            def turn(index: ir.Expression) -> ir.Block:
                first, *rest = part(ir.Index(whole.element, value, index))
                return self.log.block([replace(first, turns=1) if isinstance(first, Entry) else first, *rest])

            yield from counted(whole.length, turn, None if is_printed else fold.negated(self.log.steps.is_full))


def _places_written(statement: ir.Statement) -> list[ir.Expression]:
    """A store to a component counts for its vector, and one that can move its own place for the whole variable."""
    variables = walk.assigned(statement)
    if not isinstance(statement, ir.Assign) or variables[0] in walk.loaded(*walk.chain_indices(statement.target)):
        return list(map(ir.Load, variables))
    place = statement.target
    while isinstance(place, ir.Link) and isinstance(place.base.type, Scalar | Vector):
        place = place.base
    return [place]


def _offset_of(link: ir.Link, start: ir.Expression) -> ir.Expression:
    """The first word of a member or an element. An index out of range takes the last, as the store does."""
    if isinstance(link, ir.Member):
        return fold.apply("+", UINT, start, word(sum(map(scalar_count, part_types(link.base.type)[: link.index]))))
    assert isinstance(link, ir.Index)
    index = fold.apply("min", UINT, as_word(link.index), word(fold.last_index(link.base.type) or 0))
    return fold.apply("+", UINT, start, fold.apply("*", UINT, index, word(scalar_count(link.type))))


def _written(statement: ir.Statement) -> set[ir.Variable]:
    written: set[ir.Variable] = set()
    for inner in walk.statements((statement,)):
        written.update(
            walk.assigned(inner), walk.variables_written(inner.function) if isinstance(inner, ir.Call) else ()
        )
    return written


def _global_names(shader: Shader, watched: Watched) -> Iterator[Name]:
    for variable in _visible_globals(shader):
        name, type_name = users_name(variable, shader), TYPE_PRINTERS[shader.language].name(variable.type)
        view = watched.view(ir.Load(variable))
        yield Name(name, view, type_name, "attribute" if shader.language == "python" else _SORTS[variable.storage])


def _visible_globals(shader: Shader) -> list[ir.Variable]:
    """Only GLSL has names for its inputs and outputs. Python's inputs are shown as parts of its vertices."""
    hidden: tuple[ir.Storage, ...] = () if shader.language == "glsl" else (ir.Storage.INPUT, ir.Storage.OUTPUT)
    if shader.language == "python":
        return list(shader.stored_in(ir.Storage.INPUT))
    return [
        v
        for v in shader.variables
        if v.storage in _SORTS and v.storage not in hidden and not v.texture and v.name != INSTANCE_START
    ]
