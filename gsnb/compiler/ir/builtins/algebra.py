"""Geometric and matrix functions."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from gsnb.compiler.ir.builtins.operators import column_by_column
from gsnb.compiler.ir.builtins.rows import VECTORS, Numbers, Operator, Row, Signature, matrices, shapes, unless_scalar
from gsnb.compiler.ir.nodes import Apply
from gsnb.schedule.types import FLOAT, Matrix, Vector

_SCALAR_REFRACT = """\
let k = 1.0 - c * c * (1.0 - a * b * a * b);
return select(c * a - (c * a * b + sqrt(k)) * b, 0.0, k < 0.0);"""

_INVERSES = {
    2: "return mat2x2f(a[1].y, -a[0].y, -a[1].x, a[0].x) * (1.0 / determinant(a));",
    3: """\
let rows = mat3x3f(cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1]));
return transpose(rows) * (1.0 / dot(a[0], rows[0]));""",
    4: """\
let s = cross(a[0].xyz, a[1].xyz);
let t = cross(a[2].xyz, a[3].xyz);
let u = a[0].xyz * a[1].w - a[1].xyz * a[0].w;
let v = a[2].xyz * a[3].w - a[3].xyz * a[2].w;
let rows = mat4x4f(
    vec4f(cross(a[1].xyz, v) + t * a[1].w, -dot(a[1].xyz, t)),
    vec4f(cross(v, a[0].xyz) - t * a[0].w, dot(a[0].xyz, t)),
    vec4f(cross(a[3].xyz, u) + s * a[3].w, -dot(a[3].xyz, s)),
    vec4f(cross(u, a[2].xyz) - s * a[2].w, dot(a[2].xyz, s)),
);
return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)));""",
}


def _length(x: Numbers) -> Numbers:
    return np.sqrt(np.dot(x, x))


def _refract(incident: Numbers, normal: Numbers, ratio: Numbers) -> Numbers:
    cosine = np.dot(normal, incident)
    k = 1 - ratio * ratio * (1 - cosine * cosine)
    return np.zeros_like(incident) if k < 0 else ratio * incident - (ratio * cosine + np.sqrt(k)) * normal


def _inverse(matrix: Numbers) -> Numbers:
    try:
        return np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        return np.full_like(matrix, np.nan)


def _spell_inverse(call: Apply) -> str:
    assert isinstance(call.type, Matrix)
    return _INVERSES[call.type.columns]


def _spell_outer_product(call: Apply) -> str:
    assert isinstance(call.type, Matrix)
    return f"return {{T}}({', '.join(f'a * b.{letter}' for letter in 'xyzw'[: call.type.columns])});"


def _squares() -> Iterator[Matrix]:
    return (Matrix(size, size) for size in VECTORS)


ROWS = {
    "length": Row(shapes("F>f"), _length, "length({0})"),
    "distance": Row(shapes("FF>f"), lambda a, b: _length(a - b), "distance({0}, {1})"),
    "dot": Row(shapes("FF>f"), np.dot, unless_scalar("dot({0}, {1})", Operator("*"))),
    "cross": Row(shapes("FF>F", sizes=(3,)), np.cross, "cross({0}, {1})"),
    "normalize": Row(
        shapes("F>F"), lambda x: x / _length(x) if x.ndim else np.sign(x), unless_scalar("normalize({0})", "sign({0})")
    ),
    "faceforward": Row(
        shapes("FFF>F"),
        lambda normal, incident, reference: normal if np.dot(reference, incident) < 0 else -normal,
        unless_scalar("faceForward({0}, {1}, {2})", "return select(-a, a, b * c < 0.0);"),
    ),
    "reflect": Row(
        shapes("FF>F"),
        lambda incident, normal: incident - 2 * np.dot(normal, incident) * normal,
        unless_scalar("reflect({0}, {1})", "return a - 2.0 * a * b * b;"),
    ),
    "refract": Row(shapes("FFf>F"), _refract, unless_scalar("refract({0}, {1}, {2})", _SCALAR_REFRACT)),
    "matrixCompMult": Row(
        lambda: (Signature((matrix, matrix), matrix) for matrix in matrices()),
        np.multiply,
        lambda call: column_by_column("*", call),
    ),
    "outerProduct": Row(
        lambda: (
            Signature((Vector("float", matrix.rows), Vector("float", matrix.columns)), matrix) for matrix in matrices()
        ),
        lambda column, row: np.outer(row, column),
        _spell_outer_product,
    ),
    "transpose": Row(
        lambda: (Signature((matrix,), Matrix(matrix.rows, matrix.columns)) for matrix in matrices()),
        np.transpose,
        "transpose({0})",
    ),
    "determinant": Row(
        lambda: (Signature((matrix,), FLOAT) for matrix in _squares()), np.linalg.det, "determinant({0})"
    ),
    "inverse": Row(lambda: (Signature((matrix,), matrix) for matrix in _squares()), _inverse, _spell_inverse),
}
