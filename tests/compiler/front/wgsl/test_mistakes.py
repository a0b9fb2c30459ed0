"""Whole error messages, and source that is broken or too large. mistakes.txt has the form of GLSL's."""

import contextlib
import re
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsnb import ShaderError
from gsnb.compiler.front.wgsl.abstract import is_abstract
from gsnb.compiler.ir import walk
from tests.compiler.front.snippets import lower, refusal

HERE = Path(__file__).parent
TEXT = (HERE / "mistakes.txt").read_text(encoding="utf-8")
CASES = re.findall(r"(?s)=== (\w+): (.*?)\n(.*?)\n---\n(.*?)\n(?=\n===|\Z)", TEXT)


def geometry_text(body, declarations=""):
    return f"{declarations}\n@geometry(points, points) fn main() {{ {body} }}"


def chain(first, step, count):
    return first + "".join(step.format(this=i + 1, last=i) for i in range(count))


@pytest.mark.parametrize(("stage", "title", "source", "message"), CASES, ids=[case[1] for case in CASES])
def test_message(stage, title, source, message):
    assert str(refusal(source, stage, language="wgsl")) == message


def test_every_case_is_read():
    assert len(CASES) == TEXT.count("=== ")


@pytest.mark.parametrize(
    ("body", "declarations", "message"),
    [
        (";" * 200_001, "", "200,000 tokens"),
        (f"let a = {'1' * 2000};", "", "1024 characters"),
        (f"let a = {'1' * 900};", "", "too large"),
        ("let a = 0x1p99999;", "", "too large"),
        ("let a = 1 << 200;", "", "overflows"),
        ("let a = 4000000000 * 4000000000;", "", "overflows"),
        ("var a: array<f32, 2000000000>;", "", "size must be from 1"),
        ("let a = array<array<f32, 60000>, 60000>();", "", "the limit here is 262,144"),
        ("", "var<uniform> a: array<vec4f, 60000000>;", "the limit here is 262,144"),
        ("", chain("const A0 = 1;", "const A{this} = array(A{last}, A{last}, A{last}, A{last});", 40), "the limit"),
        ("", chain("alias A0 = f32;", "alias A{this} = array<A{last}, 1>;", 40), "a type may nest"),
        ("", chain("struct S0 { a: f32 }", "struct S{this} {{ a: S{last}, b: S{last} }}", 50), "1024 fields"),
        ("var a: " + "array<" * 3000 + "f32" + ",1>" * 3000 + ";", "", "nests"),
        ("let a = " + "- " * 5000 + "1;", "", "expression nests"),
        ("var a = 1; let b = " + "*&" * 5000 + "a;", "", "expression nests"),
        ("{" * 5000 + "}" * 5000, "", "statements nest"),
        ("loop {" * 500 + "}" * 500, "", "statements nest"),
        ("f999();", chain("fn f0() {}", "fn f{this}() {{ f{last}(); }}", 999), "calls nest"),
    ],
    ids=lambda text: text[:12],
)
def test_what_is_too_large_is_refused(body, declarations, message):
    assert message in refusal(geometry_text(body, declarations)).message


@pytest.mark.parametrize("stage", ["tess_control", "tess_evaluation"])
def test_there_is_no_tessellation_stage(stage):
    assert refusal("fn main() {}", stage).message.startswith("WGSL has no tessellation stages.")


def test_long_chains_are_not_nesting():
    constants = chain("", "const A{last} = A{this} + 1;", 2000) + "const A2000 = 0; const_assert A0 == 2000;"
    arms = chain("if n == 0 { return 0; }", " else if n == {this} {{ return {last}; }}", 1200)
    helper = f"fn f(n: i32) -> i32 {{ {arms} else {{ return n{' + n' * 2000}; }} }}"
    assert lower(geometry_text("f(1);", constants + helper)).language == "wgsl"


@cache
def seeds():
    texts = [source for _, _, source, _ in CASES]
    texts += [path.read_text(encoding="utf-8") for path in sorted(HERE.parent.glob("twins/*.wgsl"))] * 5
    semantics = (HERE / "semantics.wgsl").read_text(encoding="utf-8")
    shared, *cases = re.split(r"(?=fn case_)", semantics)
    calls = (f"emit({case[3 : case.index('(')]}(vec4f(), vec4i(), vec4u()));" for case in cases)
    texts += [geometry_text(call, shared + case) for call, case in zip(calls, cases, strict=True)] * 3
    return [re.findall(r"\w+|\s+|.", text) for text in texts]


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_a_mutated_shader_compiles_or_is_refused(random):
    words, donor = random.sample(seeds(), 2)
    words = words.copy()
    for _ in range(random.randint(0, 2)):
        start, source = random.randrange(len(words)), random.randrange(len(donor))
        words[start : start + random.randint(0, 2)] = donor[source : source + random.randint(0, 3)]
    # Any other exception fails the test.
    with contextlib.suppress(ShaderError):
        statements = walk.reachable_statements(lower("".join(words), language="wgsl").entry)
        values = walk.subexpressions(*(value for statement in statements for value in walk.evaluated(statement)))
        assert not any(is_abstract(value.type) for value in values)
