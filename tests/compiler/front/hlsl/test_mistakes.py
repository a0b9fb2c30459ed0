"""Whole error messages, and broken text.

A case in mistakes.txt is `=== title`, its source, `---` and the message.
"""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from tests.compiler.front.snippets import refusal

HERE = Path(__file__).parent
TEXT = (HERE / "mistakes.txt").read_text(encoding="utf-8")
CASES = re.findall(r"(?s)=== (.*?)\n(.*?)\n---\n(.*?)\n(?=\n===|\Z)", TEXT)


@pytest.mark.parametrize(("source", "message"), [case[1:] for case in CASES], ids=[case[0] for case in CASES])
def test_message(source, message):
    assert str(refusal(source)) == message


def test_every_case_is_read():
    assert len(CASES) == TEXT.count("=== ")


def _whole(path):
    return re.sub(r'#include "(common.*)"', lambda match: path.with_name(match[1]).read_text(), path.read_text())


SOUND = [
    _whole(path)
    for path in sorted([*HERE.glob("*.shader"), *HERE.parent.glob("twins/*.[hc][lg]*")])
    if "common" not in path.name
]
SOUND.append("""float4x4 m : WORLD < float UIMin = 0; >; Texture2D<float> t; SamplerState r { Filter = A; };
    typedef struct S { float4 p : SV_Position; float f(int k = 1) { return p[k]; } } T; StructuredBuffer<T> b;
    [maxvertexcount(2)] void g(line T v[2], inout LineStream<T> s, uniform int n) {
        matrix<float, 4, 4> k = m; k[n].xy = m._11_22; T o = {t.Load(n), b[n].p.xy, v[1].f()}; s.Append(o); }
    technique10 A { pass { SetGeometryShader(CompileShader(gs_4_0, g(2))); } }""")
PIECES = [re.findall(r"\s+|\w+|.", text) for text in SOUND]
WORDS = sorted({piece for pieces in PIECES for piece in pieces})


def broken(pieces, edits):
    pieces = list(pieces)
    for place, count, word in edits:
        start = int(place * (len(pieces) - 1))
        pieces[start : start + count] = [word]
    return "".join(pieces)


@settings(max_examples=60, deadline=None)
@pytest.mark.filterwarnings("ignore:.* has several passes")
@given(
    st.sampled_from(PIECES),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.sampled_from(WORDS)), min_size=1, max_size=2),
)
def test_broken_text_compiles_or_is_refused(pieces, edits):
    with suppress(gsnb.ShaderError):
        assert "@compute" in gsnb.Program(broken(pieces, edits)).wgsl
