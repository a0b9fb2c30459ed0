"""Uniform arrays, buffers and textures that float32 would ruin."""

import numpy as np
import pytest

import gsnb
from gsnb.runtime import words
from tests.runtime.test_uniforms import POINT, reading, seen

EVENT = "struct Event { float size; float time; };"
TIMES = 1.7e9 + np.arange(6) * 10.0


def events(times):
    return np.rec.fromarrays([np.ones(6), times], names="size,time")


def pairs(times):
    return np.column_stack([np.ones(6), times])


WAYS = [
    ("buffer B { float t[]; };", "t[5]", lambda t: {"B": t}),
    ("buffer B { float t[]; };", "t[5]", lambda t: {"t": t.astype(np.int64)}),
    ("buffer B { float t[]; };", "t[11]", lambda t: {"B": pairs(t)}),
    ("buffer B { int n; float t[]; };", "t[5]", lambda t: {"n": 6, "t": t}),
    ("layout(std430) buffer B { vec2 t[]; };", "t[5].y", lambda t: {"B": pairs(t).ravel()}),
    (EVENT + "buffer B { Event e[]; };", "e[5].time", lambda t: {"e": events(t)}),
    ("uniform sampler1D t;", "texelFetch(t, 5, 0).r", lambda t: {"t": t}),
    ("uniform sampler1D t;", "texelFetch(t, 5, 0).g", lambda t: {"t": gsnb.Texture(pairs(t))}),
    ("uniform float t[6];", "t[5]", lambda t: {"t": t.tolist()}),
    ("uniform float t[8];", "t[7]", lambda t: {"t[2]": t}),
    ("uniform vec2 t[6];", "t[5].y", lambda t: {"t": pairs(t)}),
    (EVENT + "uniform Event e[6];", "e[5].time", lambda t: {"e": events(t)}),
    (EVENT + "uniform Event e[6];", "e[5].time", lambda t: {"e": [{"time": each} for each in t]}),
]


@pytest.mark.parametrize(("declared", "read", "uniforms"), WAYS)
def test_timestamps_are_refused_until_their_offset_is_taken_off(declared, read, uniforms):
    program = reading(declared, read)
    for call in (program.run, program.run, lambda *given: gsnb.Effect(program, *given)):
        with pytest.raises(gsnb.DataError, match=r"from 1700000000 to 1700000050\. .* 128\. Subtract an offset"):
            call(POINT, uniforms(TIMES))
    assert seen(declared, read, uniforms(TIMES - TIMES[0]))[0] == 50


def test_degrees_are_refused():
    track = [151.2, -33.87] + np.linspace(0, 2e-4, 50)[:, None]
    with pytest.raises(gsnb.DataError, match=r"from 151\.2 to 151\.2002"):
        seen("buffer B { vec2 t[]; };", "t[0].x", {"t": track})


FAR_MATRIX = np.eye(4) + np.outer([5_400_000.1, 5_400_000.2, 5_400_000.3, 0], [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("declared", "read", "value", "expected"),
    [
        ("uniform float t;", "t", 1.7e9 + 10, 1.7e9),
        ("uniform vec3 t;", "t.x", TIMES[:3], 1.7e9),
        ("buffer B { vec3 t; };", "t.x", TIMES[:3], 1.7e9),
        ("uniform mat4 t;", "t[3].x", FAR_MATRIX, 5.4e6),
        ("uniform mat4 t[2];", "t[1][3].x", [FAR_MATRIX] * 2, 5.4e6),
        ("uniform vec3 t[2];", "t[1].x", [[1, 500.1, 1e6], [2, 500.1001, 2e6]], 2),
        ("buffer B { vec3 t[]; };", "t[1].x", [[1, 300.1, 1e-6], [2, 300.1, 2e-6]], 2),
        ("uniform float t[6];", "t[1]", np.full(6, 1.7e9 + 10), 1.7e9),
        ("uniform float t[6];", "t[1]", TIMES.astype(np.float32), 1.7e9),
        ("uniform float t[3];", "t[1]", [np.inf, 1000.1, np.nan], 1000.1),
        ("uniform float t[6];", "1", TIMES, 1),
        ("buffer B { int t[]; };", "t[5] - t[0]", TIMES, 50),
        ("uniform isampler1D t;", "texelFetch(t, 5, 0).r - texelFetch(t, 0, 0).r", TIMES, 50),
    ],
)
def test_what_loses_no_detail_is_taken(declared, read, value, expected):
    assert seen(declared, read, {"t": value})[0] == pytest.approx(expected)


@pytest.mark.parametrize(("declared", "read", "uniforms"), [WAYS[n] for n in (0, 1, 3, 5, 6, 7, 10)])
def test_what_is_kept_is_judged_once(declared, read, uniforms, monkeypatch):
    judged, values = [], uniforms(np.arange(6.0) + 1000)
    monkeypatch.setattr(words, "ruined_column", lambda rows, **_: judged.append(rows))
    seen(declared, read, values)
    first = len(judged)
    seen(declared, read, values)
    assert len(judged) == first > 0
