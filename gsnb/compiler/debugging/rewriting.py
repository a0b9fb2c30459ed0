"""What the passes that add code for the debugger share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.inline import zero_of
from gsnb.compiler.passes.rewrite import with_statements_changed
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.types import BOOL, INT, UINT, Array, Type


def private(name: str, value_type: Type) -> ir.Load:
    return ir.Load(ir.Variable(name, value_type, ir.Storage.PRIVATE))


def word(number: int) -> ir.Constant:
    return ir.Constant(UINT, number)


def as_word(number: ir.Expression) -> ir.Expression:
    """A negative int becomes a large word."""
    return fold.converted(number, UINT)


def test(operation: str, *operands: ir.Expression) -> ir.Expression:
    return fold.apply(operation, BOOL, *operands)


def counted(count: int, body: Callable[[ir.Expression], ir.Block], while_: ir.Expression | None = None) -> ir.Block:
    """A loop that gives `body` each int below `count`."""
    if count == 1:
        return body(ir.Constant(INT, 0))
    counter = ir.Load(ir.Variable("turn", INT, ir.Storage.LOCAL))
    goes_on = test("<", counter, ir.Constant(INT, count))
    opening = ir.If(test("&&", goes_on, while_) if while_ else goes_on, (), (ir.Break(),))
    step = ir.Assign(counter, fold.apply("+", INT, counter, ir.Constant(INT, 1)))
    return ir.Declare(counter.variable, ir.Constant(INT, 0)), ir.Loop((opening, *body(counter)), (step,))


def resets(entry: ir.Function, *storages: ir.Storage) -> Iterator[ir.Assign]:
    """Sets the globals of these kinds that the code writes back to zero."""
    code = walk.reachable_statements(entry)
    for variable in dict.fromkeys(variable for statement in code for variable in walk.assigned(statement)):
        if variable.storage in storages:
            yield ir.Assign(ir.Load(variable), zero_of(variable.type))


def without_marks(shader: Shader) -> Shader:
    """Its emits go too: they only count where they are recorded."""

    def kept(statement: ir.Statement) -> ir.Statement | None:
        return None if isinstance(statement, ir.Mark | ir.Emit | ir.EndStrip) else statement

    return replace(shader, entry=with_statements_changed(shader.entry, kept))


def users_name(variable: ir.Variable, shader: Shader) -> str:
    """A block's member is named after its instance, with "[]" if that has an element for each vertex."""
    if shader.language != "glsl":
        return variable.name
    is_input = variable.storage is ir.Storage.INPUT
    is_per_vertex = (is_input or shader.stage == "tess_control") and not varying_of(variable).per_patch
    name = next((alias for alias in variable.aliases if "." in alias), variable.name)
    if not (is_per_vertex and isinstance(variable.type, Array)):
        return name
    if variable.name.startswith("gl_"):
        return f"{'gl_in' if is_input else 'gl_out'}[].{variable.name}"
    return name.replace(".", "[].", 1)
