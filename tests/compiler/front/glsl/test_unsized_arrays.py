"""Arrays that are declared with no size, and again with one."""

import pytest

import gsnb
from tests import oracle
from tests.compiler.front.snippets import geometry_text, refusal

DATA = gsnb.shapes.triangle()
READ = "float second() { return a[1]; }"


@pytest.mark.parametrize(
    ("declarations", "body"),
    [
        ("", "float a[]; a[1] = 2.0; float a[3];"),
        ("", "float a[]; a[1] = 7.0; float a[3] = float[3](1, 2, 3);"),
        ("", "float[] a; float a[] = {1, gl_in[1].gl_Position.x, 3};"),
        ("", "float b[][2]; b[1][1] = 5.0; float b[3][2] = {{1, 2}, {3, 4}, {5, 6}}; float a[2] = b[2];"),
        (f"float a[]; {READ} float a[3] = float[](1, 2, 3);", "a[1] += second();"),
        (f"uniform float b[]; float a[2]; {READ} uniform float b[3] = float[](1, 2, 3);", "a[1] = b[2] + b.length();"),
        ("out Block { float a[]; }; out float a[3];", "a[1] = 2.0;"),
    ],
)
def test_a_second_declaration_gives_the_size(declarations, body):
    use = "gl_Position = vec4(a[gl_PrimitiveIDIn + 1], a.length(), 0, 1); EmitVertex();"
    text = "#version 450\n" + geometry_text(body + use, declarations)
    oracle.assert_same(gsnb.Program(text).run(DATA), oracle.capture(text, None, DATA))


def test_an_input_can_be_given_its_size():
    vertex = "#version 450\nin vec3 positions; out vec3 p; void main() { p = positions; }"
    text = "#version 450\n" + geometry_text("gl_Position = p[2].xyzz; EmitVertex();", "in vec3 p[]; in vec3 p[3];")
    assert gsnb.Program(text, vertex=vertex).run(DATA).positions.tolist() == DATA.attributes["positions"][2:].tolist()


def test_a_local_starts_from_zero_in_each_call():
    count = "float count() { float a[]; a[1] += 1.0; return a[1]; }"
    text = geometry_text("gl_Position = vec4(count(), count(), 0, 1); EmitVertex();", count)
    assert gsnb.Program(text).run(DATA).positions.tolist() == [[1, 1, 0]]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("float a[]; a[3] = 1.0; float a[3];", "'a' has at most 3 elements."),
        ("float a[]; float a[2]; float a[2];", "'a' is already declared."),
        ("float a[]; int a[2];", "'a' is already declared."),
    ],
)
def test_what_drivers_refuse(body, message):
    assert refusal(geometry_text(body)).message == message
