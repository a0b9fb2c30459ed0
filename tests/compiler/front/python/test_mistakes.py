"""What a learner is told. In each case the caret stands under the text in the second column."""

import re
import textwrap

import numpy as np
import pytest

import gsnb
from tests.compiler.front.python.cells import points, run_cell

SHARED = """
import random as python_random
import pathlib

CORNERS = [1, 2]
TABLE = {k: k for k in range(16)}

def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)

def sign_of(x):
    if x > 0:
        return 1

def nudge(v):
    v[0] += 1

class Plain:
    pass
"""
CASES = [
    ("xs = []\nif n:\n    xs.append(x)", "xs.append(x)", "length cannot depend on the data.*full length"),
    ("xs = [1]\nfor k in range(n):\n    xs += [x]", "xs += [x]", "length cannot depend"),
    ("xs = []\nfor k in range(3):\n    if k > n: break\n    xs.append(x)", "xs.append(x)", "length cannot depend"),
    ("xs = []\nwhile len(xs) < n:\n    xs.append(x)", "xs.append(x)", "length cannot depend"),
    ("xs = [1, 2]\nxs.pop(n)", "xs.pop(n)", "length cannot depend"),
    ("xs = [1, 2]\nfor k in xs:\n    xs.pop()", "xs.pop()", "a loop is going through"),
    ("xs = [k for k in p if k > 0]", "k > 0", "this test varies"),
    ("vs = [p * 2]\nfor e in vs[0]:\n    vs[0][2] = e", "vs[0][2]", "a loop is going through.*range"),
    ("v = p * 2\nz = zip(v, p)\nv[0] = 1", "v[0]", "another name too"),
    ("v = p * 2\nfor e in (2 * k for k in v):\n    v[2] = e", "(2 * k for k in v)", "'v' changes before"),
    ("v = p * 2\nfor a, b in itertools.pairwise(v):\n    v[2] = a", "itertools.pairwise(v)", "'v' changes before"),
    ("v = p * 2\nw = v[n:]\nv[2] = 0", "v[2]", "shares its numbers"),
    ("p += 0.5\nemit(point.position)", "point.position", r"changed in place under another name.*copy\(\)"),
    ("p[0] = 1\nemit(point.position)", "point.position", "changed in place under another name"),
    ("q = r = p * 2\nfor k in range(n):\n    q += 1\nemit(r)", "r", "changed in place under another name"),
    ("(p[0] > 0) + (p[1] > 0)", "(p[0] > 0) + (p[1] > 0)", r"True \+ True is True.*int\(a\) \+ b"),
    ("True is (n > 0)", "True is (n > 0)", "'is' only tests for None"),
    ("a, b = [x], [n]\nmin(a, b) is a", "min(a, b) is a", "'is' only tests for None.*index"),
    ("a = x, 1\nmin(a, (n, 2)) is a", "min(a, (n, 2)) is a", "'is' only tests for None"),
    ("p[: 1 if n else None]", ": 1 if n else None", "None on some paths"),
    ("assert len(p) == 2, 'two numbers'", "assert len(p) == 2, 'two numbers'", "two numbers"),
    ("next(TABLE.get(k) for k in range(n))", "next(TABLE.get(k) for k in range(n))", "cannot find None"),
    ("math.factorial(None)", "math.factorial(None)", r"factorial\(\): .*NoneType"),
    ("~(n > 0)", "~(n > 0)", "write `not`"),
    ("a = [1, 2, 3]\nfor k, e in enumerate(map(abs, a)):\n    a[2] = x", "enumerate(map(abs, a))", "an item changes"),
    ("sorted(p[n : n + 2])", "sorted(p[n : n + 2])", r"shorter where the array ends.*range\(2\)"),
    ("np.eye(3)[[0, n], [1, 2]]", "np.eye(3)[[0, n], [1, 2]]", "only one list"),
    ("p[[0, 1]] = 0", "p[[0, 1]]", "can only read"),
    ("p[::n]", "::n", "step must be a constant"),
    ("p[n : n + 2] = 0", "p[n : n + 2]", "needs constant bounds"),
    ("{n: 1}", "{n: 1}", "filled by constant keys"),
    ("TABLE[20]", "TABLE[20]", r"does not have the key 20. It has 0, 1, .* 11, \.\.\."),
    ("{'a': 1}[n]", "{'a': 1}[n]", "a key that is an int. It has 'a'"),
    ("np.r_[0:n]", "np.r_[0:n]", "np.arange"),
    ("for k in range(9):\n    for j in range(9):\n        lenght(p)", "lenght", "not defined"),
    ("xs = [k for k in range(n)]", "[k for k in range(n)]", "not known until the shader runs.*for loop"),
    (
        "xs = [0]\nfor k in range(n):\n    xs = xs + [k]\nemit(p, v=xs[0])",
        "xs",
        "a list of 1 in one case and a list of 2",
    ),
    ("xs = [0.0] * n", "[0.0] * n", "length must be a constant"),
    ("xs = [0] * 10**9", "[0] * 10**9", "may have 1,024 items"),
    ("factorial(n)", "factorial(n - 1)", "recursion: factorial -> factorial. Write a loop"),
    ("name = 'hair' + 's'", "'hair' + 's'", "no strings"),
    ("emit(p, label=f'{n}')", "f'{n}'", "no strings"),
    ("emit(p, label='a')", "emit(p, label='a')", "this is a string"),
    ("np.random.rand()", "np.random.rand()", r"rand\(\) is a library call.*random\(key\)"),
    ("python_random.uniform(0, 1)", "python_random.uniform(0, 1)", r"library call.*random\(key\)"),
    ("np.fft.fft(p)", "np.fft.fft(p)", r"numpy's fft\(\) is a library call"),
    ("np.tan(p, out=p)", "np.tan(p, out=p)", "only with constants"),
    ("np.roll(np.eye(3) * x, 1)", "np.roll(np.eye(3) * x, 1)", "needs an axis"),
    ("v = np.array(p)\nxy = v[:2]\nxy *= 2", "xy *= 2", "shares its numbers with the whole"),
    ("m = np.eye(3) * x\nfor row in m:\n    row += 1", "row += 1", "shares its numbers"),
    ("m = np.eye(3) * x\nt = m.T\nm[0, 1] = 5", "m[0, 1]", "shares its numbers"),
    ("z = zip(p, p)\nfor k in range(n):\n    list(z)", "z", "an earlier use has emptied"),
    ("g = (x * k for k in p)\nx = 2\nsum(g)", "g", "'x' changes before this generator"),
    ("a = [0]\nany(map(nudge, [a]))", "any(map(nudge, [a]))", "changes other variables"),
    ("v = p if n else 0\nnp.sum(v + 1)", "np.sum(v + 1)", "a vector on some paths and one number on others"),
    ("a = b = p * 2\nfor k in range(n):\n    a = a * 2\na[0] = 1", "a[0]", "another name too"),
    ("x * 1e39", "x * 1e39", "outside the range of a 32-bit float"),
    ("x / 1e-60", "x / 1e-60", "outside the range"),
    ("p[p > 0]", "p[p > 0]", "by a mask.*np.where"),
    ("p.reshape(2, -1)", "p.reshape(2, -1)", r"the shape \(3,\) cannot be reshaped to \(2, -1\)"),
    ("np.stack([p, p], 2)", "np.stack([p, p], 2)", "axis must be a constant int from -2 to 1"),
    ('np.einsum("...i", p)', 'np.einsum("...i", p)', "a letter for each axis"),
    ('np.einsum("i,i", p, p[:2])', 'np.einsum("i,i", p, p[:2])', "have the lengths 3 and 2"),
    ("CORNERS.append(1)", "CORNERS.append(1)", "nor can a list from outside it"),
    ("x ^ 2", "x ^ 2", r"write \*\*"),
    ("emit(point)", "emit(point)", r"p\[0\].position"),
    ("emit([p, p])", "emit([p, p])", "a 2 x 3 matrix. Emit one vertex at a time"),
    ("hash(n)", "hash(n)", "from gsnb.lang import hash"),
    ("np.arange(5) * x + p", "np.arange(5) * x + p", r"\(5,\) and \(3,\) cannot be broadcast"),
    ("emit(x, x, x)", "emit(x, x, x)", "one position"),
    ("emit(p, color='red')", "emit(p, color='red')", "red, green and blue"),
    ("np.sine(x)", "np.sine", "no attribute 'sine'. Did you mean 'sin"),
    ("Plain()", "Plain()", "dataclasses and named tuples"),
    (
        "point[0].sise",
        "point[0].sise",
        "the data has no attribute 'sise'. It has positions, n, size. Did you mean 'size'",
    ),
    ("point[1]", "point[1]", "out of range"),
    ("lenght(p)", "lenght", "name 'lenght' is not defined. Did you mean 'length'"),
    ("y = y + 1", "y", "'y' is read here before it has been assigned"),
    ("for k in range(n):\n    if k:\n        x = z\n    continue\n    z = 1", "z", "before it has been assigned"),
    ("for k in range(x): pass", "range(x)", "must be an int, but this is a float. Divide with //"),
    ("for k in n: pass", "n", r"Write range\(n\)"),
    ("if p > 0: pass", "p > 0", r"ambiguous. Use any\(...\) or all"),
    ("v = p if n else p.xy", "p if n else p.xy", "a vec3 in one case and a vec2 in another"),
    ("v = p\nif n:\n    v = 1, 2\nemit(v)", "v", "'v' is a tuple of 2 in one case and a vec3 in another"),
    ("emit(p * sign_of(x))", "sign_of(x)", "can also end without"),
    ("p + p.xy", "p + p.xy", "does not work on a vec3 and a vec2"),
    ("p.w", "p.w", "a vec3 has no '.w'"),
    ("mat3(1) * p", "mat3(1) * p", "write '@'"),
    ("mat4(x) @ p", "mat4(x) @ p", r"vec4\(p, 1\)"),
    ("(1, 2, 3) * x", "(1, 2, 3) * x", "make it a vector"),
    ("vec3(x, x)", "vec3(x, x)", "3 components, but got 2"),
    ("np.array([p, 1])", "np.array([p, 1])", r"vec4\(p, 1\)"),
    ("a, b = p", "a, b", r"too many values to unpack \(expected 2, got 3\)"),
    ("mix(p, p)", "mix(p, p)", r"mix\(x, y, share\): missing a required argument: 'share'"),
    ("q = p\nq[0] = 1", "q[0]", r"another name too.*p.copy\(\)"),
    ("nudge(p)", "v[0] += 1", "another name too"),
    ("a = np.zeros(3)\nb = a\nfor k in range(n):\n    a += p", "a += p", "another name too"),
    ("a, b = [1], [2]\nc = a if n else b\nc[0] = 3", "c[0]", "another name too"),
    ("CORNERS[0] = 1", "CORNERS[0]", "cannot be changed in a shader"),
    ("emit(x)", "emit(x)", "a position is a vec3 or a vec4"),
    ("emit(p, color=p)\nemit(p)", "emit(p)", "lacks 'color', which that of line"),
    ("emit(p, v=p)\nemit(p, v=p.xy)", "emit(p, v=p.xy)", "'v' is a vec3, but this is a vec2"),
    ("yield p", "yield p", "Call emit"),
    ("try:\n    pass\nfinally:\n    pass", "try:", "no exceptions"),
    ("1 / 0", "1 / 0", "division by zero"),
    ("tessellate(2)\nblend(1, 2, 3, p)", "blend(1, 2, 3, p)", "whose input is triangles"),
    ("é = 1; dFdx(x)", "dFdx(x)", "only in a fragment shader"),
]


def refusal(text, data=None, uniforms=None):
    with pytest.raises(gsnb.ShaderError) as caught:
        run_cell(text)["shader"].check(data or points(n=[1], size=[0.5]), uniforms)
    return caught.value


@pytest.mark.parametrize(("body", "marked", "message"), CASES, ids=[case[0][:30] for case in CASES])
def test_a_mistake_is_named_at_its_place(body, marked, message):
    start = "p, n, x = point[0].position, point[0].n, point[0].size\n"
    head = '@gsnb.geometry_shader(input="points", output="points")\ndef shader(point):\n'
    error = refusal(SHARED + head + textwrap.indent(start + body, "    "))
    assert re.search(message, error.message), error
    assert error.span.line_text[error.span.column - 1 :][: error.span.length] == marked


def test_an_error_shows_the_calls_that_led_to_it():
    text = """
        def inner(v):
            return np.linalg.norm(v.q)

        def outer(v):
            return [inner(v) for _ in range(2)]

        @gsnb.geometry_shader(input="points")
        def shader(point):
            emit(point.position * outer(point.position)[0])
    """
    assert str(refusal(text)) == (
        "geometry shader, line 2: a vec3 has no '.q'. Pick up to four of s, t, p.\n"
        "   2 |     return np.linalg.norm(v.q)\n"
        "     |                           ^^^\n"
        "called from line 5:\n"
        "   5 |     return [inner(v) for _ in range(2)]\n"
        "     |             ^^^^^^^^\n"
        "called from line 9:\n"
        "   9 |     emit(point.position * outer(point.position)[0])\n"
        "     |                           ^^^^^^^^^^^^^^^^^^^^^"
    )


def test_a_mistake_inside_a_numpy_function_is_reported_at_its_call():
    error = refusal("@gsnb.geometry_shader\ndef shader(triangle):\n    np.clip(triangle[0], 0, 1)")
    assert (error.line, error.calls) == (3, ()) and "Take its .position" in error.message


def test_a_mistake_that_needs_no_data_fails_the_definition():
    with pytest.raises(gsnb.ShaderError, match=r"take one first, as in primitive\[0\].position"):
        run_cell("@gsnb.geometry_shader\ndef shader(triangle):\n    emit(triangle.position)")


def test_a_function_with_no_source_says_so():
    namespace = {}
    exec("def hidden(primitive):\n    pass", namespace)
    with pytest.raises(gsnb.ShaderError, match="kept no source for 'hidden'"):
        gsnb.geometry_shader(namespace["hidden"])


@pytest.mark.parametrize("folder", ["site-packages", "dist-packages"])
def test_a_library_outside_the_interpreters_own_folders_is_a_library(tmp_path, folder):
    """As after `pip install --user`, or in an environment that sees the system's packages."""
    path = tmp_path / folder / "far.py"
    path.parent.mkdir()
    path.write_text("def twice(x):\n    return 2 * x\n")
    text = f"import runpy\ntwice = runpy.run_path({str(path)!r}, run_name='far')['twice']\n"
    text += "@gsnb.geometry_shader\ndef shader(t): emit(twice(t[0].position))"
    assert "far's twice() is a library call" in refusal(text).message


def test_a_forgotten_import_is_named():
    cell = {"gsnb": gsnb, "__name__": "__main__"}
    with pytest.raises(gsnb.ShaderError, match=r"from gsnb\.lang import emit"):
        run_cell("@gsnb.geometry_shader\ndef shader(t):\n    emit(t[0].position)", cell)["shader"].run(
            gsnb.shapes.triangle()
        )


def test_an_endless_loop_is_stopped_at_its_line():
    text = '@gsnb.geometry_shader(input="points")\ndef shader(p):\n    x = p.size\n    while x < 1:\n        x *= 1'
    with pytest.raises(gsnb.LoopError) as caught:
        run_cell(text)["shader"].run(points(size=[0.5]))
    assert caught.value.line == 4


def test_calls_that_multiply_are_refused():
    helpers = "".join(f"def f{k + 1}(x):\n    return f{k}(x) + f{k}(x + 1)\n" for k in range(30))
    shader = "@gsnb.geometry_shader\ndef shader(t):\n    emit(t[0].position * f30(t.index))"
    assert "too long" in refusal(f"def f0(x):\n    return x\n{helpers}{shader}").message


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gsnb.geometry_shader(input="triangle"), "Did you mean 'triangles'"),
        (lambda: gsnb.geometry_shader("points"), "as in input='points'"),
        (lambda: gsnb.Program(lambda triangle: None), "Put @gsnb.geometry_shader above it"),
        (lambda: gsnb.Program(gsnb.vertex_shader(lambda vertex: vertex.position)), "Pass it as vertex="),
        (lambda: gsnb.geometry_shader(max_vertices=3), "counts the vertices itself"),
        (lambda: gsnb.geometry_shader(lambda t, k=1: None).run(points(), k=2), "parameters in a dict"),
        (lambda: gsnb.vertex_shader(lambda vertex: vertex.position)(points()), r"gsnb.Program\(vertex="),
        (lambda: gsnb.lang.Range(1, 0), "must run upward"),
        (lambda: gsnb.lang.mix(np.zeros(2), np.zeros(3), 0), r"no mix\(vec2, vec3, int\)"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(gsnb.DataError, match=message):
        call()


def test_a_helper_of_the_includes_says_that_it_needs_the_gpu():
    with pytest.raises(gsnb.Error, match=r"^noise\(\) runs only on the GPU"):
        gsnb.lang.noise((1, 2, 3))
