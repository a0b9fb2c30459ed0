import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsnb import DataError
from tests.compiler.front.snippets import constant, geometry_text, lower, lower_snippet, refusal, variables


@pytest.mark.parametrize(
    ("macros", "expression", "expected"),
    [
        ("#define A 2 + 3", "A * 2", 8),
        ("#define MAX(a, b) ((a) > (b) ? (a) : (b))", "MAX(MAX(1, 5),\n 3)", 5),
        ("#define F(x) x * 2\n#define G F", "G(4)", 8),
        ("#define A (3)", "A", 3),
        ("#define A-3", "A", -3),
        ("#define NONE() 4", "NONE()", 4),
        ("#define GLUE(a, b) a ## b\nconst int x1 = 6;", "GLUE(x, 1) + int(GLUE(2.5, f) * 2)", 11),
        ("#define CALL(f, ...) f(__VA_ARGS__)", "CALL(max, 1, 9)", 9),
        ("const int A = 1;\n#define A A + 1", "A", 2),
        ("#define A 1\n#undef A\n#define A 2", "A", 2),
        ("#define LO\\\nNG 1 + \\\n 2", "LONG", 3),
        ("#define A 1 /* two\nlines */ + 1 // no more", "A", 2),
        ("  #  define A 5\n#\n#pragma\n#pragma optimize(off)\n#extension GL_any : enable", "A", 5),
        ("#if 0\n don't @ `\n#unknown\n#error no\n#elif 1\n#define A 1\n#elif\n#endif", "A", 1),
        ("#define B\n#if defined B && !defined(C) && D == 0\n#define A 1\n#else\n#define A 2\n#endif", "A", 1),
        ("#if 1 || 1 / 0\n#define A 1\n#endif", "A", 1),
        ("", "__LINE__", 3),
        ("#line 100", "__LINE__ + __FILE__", 100),
        ("", "__VERSION__", 110),
        ("#version 330 core", "__VERSION__ + GL_core_profile + GL_ARB_gpu_shader5", 332),
        ("#version 320 es", "GL_ES", 1),
    ],
)
def test_macros_and_directives(macros, expression, expected):
    assert constant(expression, macros) == expected


ARITHMETIC = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["+", "-", "*", "&", "|", "^"]), inner).map(" ".join),
        st.tuples(st.sampled_from("-~ "), inner).map("{0[0]}({0[1]})".format),
    ),
    max_leaves=8,
)


@given(ARITHMETIC)
def test_conditions_and_constants_agree_with_python(expression):
    expected = eval(expression)
    assert constant(f"({expression}) + SAME", f"#if ({expression}) == {expected}\n#define SAME 0\n#endif") == expected


def test_the_host_defines_macros():
    defines = {"N": 4, "ON": True, "OFF": False, "BARE": None, "TWICE(x)": "(2 * x)"}
    assert constant("TWICE(N) + ON + OFF + BARE", defines=defines) == 10
    with pytest.raises(DataError, match="'two words' is not a macro's name"):
        lower_snippet(defines={"two words": 1})


def test_includes_are_found_beside_the_file_and_then_in_the_hosts_folders(tmp_path):
    for name, text in {
        "src/main.geom": geometry_text("", '#include "lib/a.glsl"\n#include <c.glsl>\nuniform int r = A + B + C;'),
        "src/lib/a.glsl": '#pragma once\n#include "a.glsl"\n#include "b.glsl"\nconst int A = 1;',
        "src/lib/b.glsl": "const int B = 10;",
        "other/b.glsl": "const int B = 20;",
        "other/c.glsl": "const int C = 100;",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert variables(lower(tmp_path / "src/main.geom", include_dirs=[tmp_path / "other"]))["r"].initializer == 111


def test_an_error_in_an_include_names_that_file_and_its_line(tmp_path):
    (tmp_path / "broken.glsl").write_text("// one\nfloat x = y;\n")
    error = refusal(geometry_text("", '#include "broken.glsl"'), include_dirs=[tmp_path])
    assert (error.span.file, error.line, error.span.column) == ("broken.glsl", 2, 11)


@pytest.mark.parametrize(
    ("declarations", "line", "marked"),
    [
        ("#line 500\nfloat x = nope;", 3, "nope"),
        ("/* a\n b */ float x = \\\n 1.0 + \\\n\tnope;", 5, "nope"),
        ("#define BAD 1.0 + nope\n\nfloat x = BAD;", 4, "BAD"),
        ("#define ID(x) x\nfloat x = ID(1.0 +\n  nope);", 4, "nope"),
        ("#define IN nope\n#define OUT(x) IN + x\nfloat x = OUT(1.0);", 4, "OUT"),
        ("float x = " + "1.0 + " * 500 + "nope;", 2, "nope"),
    ],
)
def test_errors_point_at_what_the_user_wrote(declarations, line, marked):
    span = refusal(geometry_text("", declarations)).span
    assert (span.line, span.line_text[span.column - 1 :][: span.length]) == (line, marked)
