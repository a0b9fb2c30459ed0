"""Hostile and broken source ends in a ShaderError, and never in anything else."""

import contextlib
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsnb import ShaderError
from tests.compiler.front.snippets import geometry_text, lower, refusal


def chain(first, step, count):
    return first + "".join(step.format(this=i + 1, last=i) for i in range(count))


@pytest.mark.parametrize(
    ("body", "declarations", "message"),
    [
        ("A40", chain("#define A0 1;\n", "#define A{this} A{last} A{last}\n", 40), "expand to too much"),
        ("A40", chain("#define A0\n", "#define A{this} A{last} A{last}\n", 40), "expand to too much"),
        ("A99", chain("#define A0\n", "#define A{this} A{last}\n", 99), "macros nest"),
        ("F(" * 9 + "1" + ")" * 9, "#define F(x) " + "x " * 1000, "expand to too much"),
        ("D(" * 40 + "a" + ")" * 40, "#define C(x) x##x\n#define D(x) C(x)", "1024 characters"),
        ("D(" * 40 + "a" + ")" * 40, "#define C(x) #x #x\n#define D(x) C(x)", "1024 characters"),
        ("", "#if " + "1 + " * 5000 + "1\n#endif", "nests too deeply"),
        (" " * 1_000_001, "", "longer than 1,000,000 characters"),
        (";;;;\n" * 50_001, "", "200,000 tokens"),
        ("float a[2000000000];", "", "size must be from 1"),
        ("float a[60000][60000][60000];", "", "the limit here is 16,384"),
        ("", "uniform vec4 a[60000000];", "the limit here is 262,144"),
        ("a[1000000000] = 1.0;", "float a[];", "too large"),
        (chain("", "float a{this}[16000];", 200), "", "numbers in all"),
        ("float a" + "[1]" * 20 + ";", "", "a type may nest"),
        ("", chain("struct S0 { float a, b; };", "struct S{this} {{ S{last} a, b; }};", 50), "1024 fields"),
        ("float x = " + "- " * 5000 + "1.0;", "", "expression nests"),
        ("{" * 5000 + "}" * 5000, "", "statements nest"),
        ("f99();", chain("void f0() {}", "void f{this}() {{ f{last}(); }}", 99), "calls nest"),
        ("", chain("", "void f(float a[{this}]);", 300), "at most 200 overloads"),
    ],
    ids=lambda text: text[:12],
)
def test_what_is_too_large_is_refused(body, declarations, message):
    assert message in refusal(geometry_text(body, declarations)).message


def test_includes_cannot_cycle_or_multiply(tmp_path):
    (tmp_path / "cycle.glsl").write_text('#include "cycle.glsl"')
    for level in range(20):
        (tmp_path / f"{level}.glsl").write_text(f'#include "{level + 1}.glsl"\n' * 2)
    (tmp_path / "20.glsl").write_text("")
    messages = [
        refusal(geometry_text("", f'#include "{name}.glsl"'), include_dirs=[tmp_path]).message for name in ("cycle", 0)
    ]
    assert messages == ["'cycle.glsl' includes itself.", "there are too many includes."]


@cache
def seeds():
    """Bundled shaders, and the mistakes, which reach the rarer parts of the language."""
    mistakes = (Path(__file__).parent / "glsl/mistakes.txt").read_text(encoding="utf-8")
    texts = [geometry_text("", case) for case in re.findall(r"(?s)=== .*?\n(.*?)\n---", mistakes)]
    texts += [path.read_text(encoding="utf-8") for path in sorted(Path(str(files("gsnb.shaders"))).rglob("*.geom"))]
    return [re.findall(r"\w+|\s+|.", text) for text in texts]


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_a_mutated_shader_compiles_or_is_refused(random):
    words, donor = random.sample(seeds(), 2)
    words = words.copy()
    for _ in range(random.randint(1, 3)):
        start, source = random.randrange(len(words)), random.randrange(len(donor))
        words[start : start + random.randint(0, 2)] = donor[source : source + random.randint(0, 3)]
    # Any other exception fails the test.
    with contextlib.suppress(ShaderError):
        assert lower("".join(words), language="glsl").entry.name == "main"
