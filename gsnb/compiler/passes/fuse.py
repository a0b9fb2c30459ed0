"""Fuses the vertex stage into the geometry stage: one block that takes the attributes of a primitive's corners."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from gsnb.compiler.ir.fold import converted
from gsnb.compiler.ir.nodes import (
    Apply,
    Assign,
    Block,
    Break,
    Constant,
    Corner,
    Declare,
    Emit,
    EndStrip,
    Expression,
    If,
    Index,
    Load,
    Loop,
    Statement,
    Storage,
    Variable,
)
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.ir.walk import variables_read, variables_written
from gsnb.compiler.passes.inline import STATEFUL, Inliner, local_copy, zero_of
from gsnb.compiler.passes.pairs import StagePair
from gsnb.compiler.passes.shape import is_plain_block
from gsnb.compiler.passes.varyings import resized, varying_of
from gsnb.schedule.types import BOOL, INT, Array, Type


@dataclass(frozen=True, slots=True)
class KernelInput:
    """What a kernel loads into one input of the fused block: an attribute or a system value, of one corner.

    A corner past the last is a control point that the patch lacks. Its `variable` is the array that has room for it.
    """

    variable: Variable
    corner: int


@dataclass(frozen=True, slots=True)
class Fused:
    vertex_part: Block
    geometry_part: Block
    sources: Mapping[Variable, KernelInput]
    # The locals that stand for the outputs of both stages, and for the inputs of the geometry stage.
    results: tuple[Variable, ...]
    geometry_inputs: Mapping[Variable, Variable]

    @property
    def block(self) -> Block:
        return self.vertex_part + self.geometry_part


def stream_outputs(geometry: Shader, stream: int) -> tuple[Variable, ...]:
    """The outputs that a stream stores. A built-in one that is only declared, as in gl_PerVertex, is not one."""
    written = variables_written(geometry.entry)
    return tuple(
        output
        for output in geometry.stored_in(Storage.OUTPUT)
        if varying_of(output).stream == stream and (output in written or not output.name.startswith("gl_"))
    )


def fuse(pair: StagePair, outputs: tuple[Variable, ...], stream: int) -> Fused:
    vertex, geometry, feeds = pair.vertex, pair.geometry, pair.feeds
    layout = geometry.layout
    assert layout is not None
    sources: dict[Variable, KernelInput] = {}

    def kernel_input(variable: Variable, corner: int, value_type: Type | None = None) -> Expression:
        name = f"{variable.name}_{corner}" if value_type or variable in vertex.variables else variable.name
        loaded = Variable(name, value_type or variable.type, Storage.INPUT, variable.span)
        sources[loaded] = KernelInput(variable, corner)
        return Load(loaded)

    vertex_part: list[Statement] = []
    corners = [state_of(vertex) for _ in range(layout.input_vertices)]
    for corner, state in enumerate(corners):
        given = {variable: kernel_input(variable, corner) for variable in vertex.stored_in(Storage.INPUT)}
        vertex_part += [*declarations(state, given), Corner(Inliner(state).inline(vertex.entry).body)]

    state = state_of(geometry)
    invocation = Variable("invocation", INT, Storage.LOCAL)
    given = {}
    for variable in geometry.stored_in(Storage.INPUT):
        if variable in feeds:
            assert isinstance(variable.type, Array)
            element, length = variable.type.element, variable.type.length or 0
            parts = [fitted(Load(corner[feeds[variable]]), element) for corner in corners[:length]]
            parts += (kernel_input(variable, corner, element) for corner in range(len(corners), length))
            given[variable] = Apply(variable.type, "construct", tuple(parts))
        elif varying_of(variable).system == "gl_InvocationID" and not pair.is_one_invocation:
            given[variable] = converted(Load(invocation), variable.type)
        elif varying_of(variable).system in ("gl_PrimitiveIDIn", "gl_PrimitiveID", "gl_InvocationID", "gl_InstanceID"):
            given[variable] = kernel_input(variable, 0)
    main = Inliner(state, outputs, stream).inline(geometry.entry)
    body = main.body if is_plain_block(main) else (main,)
    one_invocation = (*declarations(state, given), *body, EndStrip(stream, ends_invocation=True))
    return Fused(
        tuple(vertex_part),
        (Declare(invocation, Constant(INT, 0)), *invocations(one_invocation, invocation, layout.invocations)),
        sources,
        tuple(local for each in (*corners, state) for v, local in each.items() if v.storage is Storage.OUTPUT),
        {variable: state[variable] for variable in geometry.stored_in(Storage.INPUT)},
    )


def echo_inputs(fused: Fused, inputs: Iterable[Variable]) -> Block:
    """A block that emits one vertex, made of what the geometry stage's first invocation receives."""
    wanted = [fused.geometry_inputs[variable] for variable in inputs]
    first, *rest = fused.geometry_part
    body = rest[0].body if isinstance(rest[0], Loop) else rest
    declared = [statement for statement in body if isinstance(statement, Declare) and statement.variable in wanted]
    return (*fused.vertex_part, first, *declared, Emit(values=tuple(map(Load, wanted))))


def state_of(shader: Shader) -> dict[Variable, Variable]:
    used = variables_read(shader.entry) | variables_written(shader.entry)
    return {
        variable: local_copy(variable)
        for variable in dict.fromkeys((*shader.variables, *used))
        if variable.storage in STATEFUL
    }


def declarations(state: Mapping[Variable, Variable], given: Mapping[Variable, Expression]) -> Iterator[Declare]:
    for variable, local in state.items():
        yield Declare(local, given.get(variable) or zero_of(variable.type))


def invocations(body: Block, invocation: Variable, count: int) -> Block:
    if count == 1:
        return body
    test = If(Apply(BOOL, "<", (Load(invocation), Constant(INT, count))), (), (Break(),))
    step = Assign(Load(invocation), Apply(INT, "+", (Load(invocation), Constant(INT, 1))))
    return (Loop((test, *body), (step,)),)


def fitted(value: Expression, wanted: Type) -> Expression:
    """The stages may size an array or a vector differently: it is cut short, or filled up."""
    if value.type == wanted or not (isinstance(value.type, Array) and isinstance(wanted, Array)):
        return resized(value, wanted)
    have, element = value.type.length or 0, value.type.element
    parts = (
        fitted(Index(element, value, Constant(INT, index)), wanted.element) if index < have else zero_of(wanted.element)
        for index in range(wanted.length or 0)
    )
    return Apply(wanted, "construct", tuple(parts))
