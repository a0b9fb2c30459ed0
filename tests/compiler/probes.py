"""Evaluates many GLSL expressions in one geometry shader, on gsnb and on the native driver."""

import numpy as np

import gsnb
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.schedule.types import Matrix, Scalar, Vector, part_types
from tests import oracle

SCREEN = gsnb.Primitives({"positions": [[-1, -1, 0], [3, -1, 0], [-1, 3, 0]]})
POINT_SHADER = """#version 450
layout(points) in;
layout(points, max_vertices = 250) out;
flat out uvec4 bits;
{declarations}
void main() {{
    int id = gl_PrimitiveIDIn;
{body}
}}
"""


def points(count):
    return gsnb.Primitives({"positions": np.zeros((count, 3))}, topology="points")


def literal(value_type, scalars):
    """GLSL for a value, from an iterator over its scalars."""
    if isinstance(value_type, Scalar):
        value = next(scalars)
        if value_type.kind == "int" and value == -(2**31):
            return "int(0x80000000u)"
        return {"float": f"{float(value)!r}", "bool": str(bool(value)).lower(), "uint": f"{value}u"}.get(
            value_type.kind, str(value)
        )
    return f"{value_type}({', '.join(literal(part, scalars) for part in part_types(value_type))})"


def emitted(text, value_type):
    """For each vector of a value: the statements that emit its bits, and its kind."""
    if isinstance(value_type, Matrix):
        column = part_types(value_type)[0]
        return [part for number in range(value_type.columns) for part in emitted(f"{text}[{number}]", column)]
    size = value_type.size if isinstance(value_type, Vector) else 1
    words = f"floatBitsToUint({text})" if value_type.kind == "float" else text
    return [(f"bits = uvec4({words}{', 0' * (4 - size)}); EmitVertex();", kind_of(value_type))]


def shader(lines, declarations=""):
    return POINT_SHADER.format(declarations=declarations, body="\n".join(lines))


def ours(source, uniforms=None, count=1):
    """The emitted bits, shaped (input points, emits, 4)."""
    output = gsnb.Program(source).run(points(count), uniforms)
    return output["bits"][output.indices].reshape(count, -1, 4)


def native(source, uniforms=None, count=1):
    return oracle.capture(source, None, points(count), uniforms, ["bits"])["bits"].reshape(count, -1, 4)


def differences(label, kind, actual, expected, tolerance=1e-5):
    """Nothing if the bits agree, floats to within the tolerance; otherwise one line that says how they differ."""
    if kind == "float":
        actual, expected = (np.ascontiguousarray(words).view("f4") for words in (actual, expected))
        wrong = ~np.isclose(actual, expected, rtol=tolerance, atol=tolerance, equal_nan=True)
    else:
        wrong = actual != expected
    return [f"{label}: {actual[wrong][:4]} but native gives {expected[wrong][:4]}"] if wrong.any() else []
