"""The IR stays plain, since passes match on its shapes and users read the WGSL."""

from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Apply, Assign, Break, Call, Constant, Declare, If, Loop, Storage
from gsnb.schedule.types import VEC2
from tests.compiler.front.snippets import lower_snippet, variables

HELPERS = "uniform float u; float g; float pure(float x) { return x; } float bump() { return g += 1.0; }"


def body(text):
    return lower_snippet(text, HELPERS).entry.body


def shapes(block):
    return [type(statement) for statement in block]


def test_a_for_loop_is_a_declaration_and_a_loop_that_opens_with_its_test():
    start, loop = body("for (int i = 0; i < 3; i++) g += u;")
    assert (type(start), type(loop)) == (Declare, Loop)
    assert shapes(loop.body) == [If, Assign]
    assert (loop.body[0].accept, shapes(loop.body[0].reject)) == ((), [Break])
    assert shapes(loop.step) == [Assign]


def test_an_operand_is_copied_only_if_a_later_call_can_change_it():
    assert shapes(body("g = g + pure(u);")) == [Call, Assign]
    assert shapes(body("g = u + bump();")) == [Call, Assign]
    assert shapes(body("g = g + bump();")) == [Declare, Call, Assign]


def test_pure_conditions_need_no_branch():
    (assign,) = body("g = u > 0.0 && u < 1.0 ? u : 2.0;")
    assert (assign.value.operation, assign.value.arguments[0].operation) == ("select", "&&")


def test_small_constants_are_inlined_and_tables_are_named():
    shader = lower_snippet(
        "g = t[int(g)]; vec2 v = k * 2;", "float g; const vec2 k = vec2(1, 2); const float t[] = {1, 2};"
    )
    assert shader.entry.body[1].value == Constant(VEC2, (2.0, 4.0))
    assert "k" not in variables(shader)
    assert (variables(shader)["t"].storage, variables(shader)["t"].initializer) == (Storage.CONSTANT, (1.0, 2.0))


def test_a_long_chain_is_cut_into_shallow_expressions():
    def depth(expression):
        return 1 + max(map(depth, walk.operands(expression)), default=0)

    block = body("g = " + " + ".join(["u"] * 5000) + ";")
    assert max(depth(statement.value) for statement in block) < 32
    additions = [part for s in block for part in walk.subexpressions(s.value) if isinstance(part, Apply)]
    assert len(additions) == 4999


def test_code_behind_a_false_constant_may_call_a_function_with_no_body():
    assert lower_snippet("if (1 > 2) absent();", "void absent();").entry.body == ()
