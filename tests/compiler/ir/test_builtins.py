"""Every signature of every operator and function, run and folded, against the native driver."""

import itertools

import numpy as np
import pytest

from gsnb.compiler.ir import builtins
from gsnb.compiler.ir.builtins import textures
from gsnb.compiler.ir.builtins.rows import kind_of
from gsnb.schedule.types import Matrix, Scalar, Vector, part_types, scalar_count
from tests.compiler import probes

POINTS = 24
CALLS_IN_A_SHADER = 55


def make_pools():
    """Argument values by domain, shaped (point, argument, column, component). Eighths give ties and exact halves."""
    random = np.random.default_rng(7)
    shape = (POINTS, 4, 4, 4)
    eighths = random.integers(-12, 13, shape) / 4
    rough = random.uniform(-3, 3, shape)
    real = np.where(random.random(shape) < 0.6, eighths, rough)
    edges = random.choice([0, 1, -1, 2, 2**31 - 1, -(2**31), 0x8000, 0xFFFF], shape)
    whole = np.where(random.random(shape) < 0.5, edges, random.integers(-(2**31), 2**31, shape))
    pools = {
        "real": real,
        "rough": rough,
        "unit": rough / 3.2,
        "positive": abs(rough) + 0.1,
        "large": abs(rough) + 1.1,
        "invertible": rough / 3 + 3 * np.eye(4),
        "whole": whole,
        "natural": whole & 0x7FFFFFFF,
        "divisor": random.integers(1, 1000, shape),
        "signed_divisor": random.integers(2, 1000, shape) * random.choice([-1, 1], shape),
        "shift": random.integers(0, 32, shape),
        "half_word": random.integers(0, 17, shape),
        "float_bits": rough.astype("f4").view("i4"),
        "truth": random.integers(0, 2, shape),
    }
    return {name: pool.astype("f4" if pool.dtype.kind == "f" else "i4") for name, pool in pools.items()}


POOLS = make_pools()
# Where GLSL defines a function on only some values, the domain of each argument.
DOMAINS = {
    **dict.fromkeys(["asin", "acos", "atanh", "tan"], ("unit",)),
    **dict.fromkeys(["log", "log2", "sqrt", "inversesqrt"], ("positive",)),
    **dict.fromkeys(["atan", "normalize", "mod", "smoothstep"], ("rough",) * 3),
    **dict.fromkeys(["<<", ">>"], ("whole", "shift")),
    **dict.fromkeys(["intBitsToFloat", "uintBitsToFloat"], ("float_bits",)),
    **dict.fromkeys(["packUnorm2x16", "packSnorm2x16", "packUnorm4x8", "packSnorm4x8"], ("rough",)),
    "acosh": ("large",),
    "pow": ("positive", "real"),
    "inverse": ("invertible",),
    "refract": ("unit", "unit", "positive"),
    "%": ("natural", "divisor"),
    "ldexp": ("real", "half_word"),
    "bitfieldExtract": ("whole", "half_word", "half_word"),
    "bitfieldInsert": ("whole", "whole", "half_word", "half_word"),
}
# Drivers approximate these with short polynomials.
LOOSE = dict.fromkeys(["asin", "acos"], 1e-3) | dict.fromkeys(["atan", "smoothstep", "refract", "determinant"], 1e-4)
# Vulkan allows these an error of 2^-11, and SwiftShader uses nearly half of that.
LOOSE |= dict.fromkeys(["sin", "cos"], 2**-11)


def domain(name, position, value_type):
    kind = kind_of(value_type)
    if name == "/" and position == 1:
        return "rough" if kind == "float" else "signed_divisor"
    default = {"float": "real", "bool": "truth"}.get(kind, "whole")
    return DOMAINS[name][position] if name in DOMAINS else default


def from_uniforms(pool, position, value_type, column=0):
    if isinstance(value_type, Matrix):
        columns = [from_uniforms(pool, position, part, number) for number, part in enumerate(part_types(value_type))]
        return f"{value_type}({', '.join(columns)})"
    return f"{value_type}({pool}[id * 16 + {position * 4 + column}])"


def from_literals(pool, position, value_type, point):
    rows = value_type.rows if isinstance(value_type, Matrix) else scalar_count(value_type)
    values = POOLS[pool][point, position, :, :rows].ravel()
    return probes.literal(value_type, iter((values.view("u4") if kind_of(value_type) == "uint" else values).tolist()))


def spelled(name, arguments):
    if name == "negate" or not name.isidentifier():
        symbol = name.replace("negate", "-")
        return f"{symbol}({arguments[0]})" if len(arguments) == 1 else f"({arguments[0]}) {symbol} ({arguments[1]})"
    return f"{name}({', '.join(arguments)})"


def all_calls():
    """The name, parameter types, result type and out parameter types of everything but textures and derivatives."""
    for name in builtins.ROWS:
        if not ("." in name or name == "fmod" or name in textures.ROWS or builtins.fragment_only(name)):
            yield from ((name, signature.parameters, signature.result, ()) for signature in builtins.overloads(name))
    for name, (returned, outs) in builtins.OUT_RESULTS.items():
        for signatures in zip(*map(builtins.overloads, outs), strict=True):
            parameters = signatures[0].parameters
            result = next((row.result for row in builtins.overloads(returned) if row.parameters == parameters), None)
            yield name, parameters, result, tuple(signature.result for signature in signatures)


def emit_call(name, arguments, result, outs, constant):
    """Statements, and the kind of each emit that they make."""
    variables = [(f"out_{number}", out) for number, out in enumerate(outs)]
    lines = [f"{out} {variable};" for variable, out in variables]
    use = spelled(name, [*arguments, *(variable for variable, _ in variables)])
    lines.append(f"{'const ' * (constant and not outs)}{result} value = {use};" if result else f"{use};")
    emits = [emit for value in [("value", result)] * bool(result) + variables for emit in probes.emitted(*value)]
    return " ".join(["{", *lines, *(text for text, _ in emits), "}"]), [kind for _, kind in emits]


CALLS = list(all_calls())
BATCHES = [CALLS[start : start + CALLS_IN_A_SHADER] for start in range(0, len(CALLS), CALLS_IN_A_SHADER)]


@pytest.mark.parametrize("batch", BATCHES, ids=lambda batch: f"{batch[0][0]} to {batch[-1][0]}")
def test_values_match_the_native_driver(batch):
    running, folding, checks, used = [], [], [], set()
    for (name, parameters, result, outs), point in zip(batch, itertools.cycle(range(POINTS))):
        places = [(domain(name, *parameter), *parameter) for parameter in enumerate(parameters)]
        used.update(pool for pool, _, _ in places)
        line, kinds = emit_call(name, [from_uniforms(*place) for place in places], result, outs, False)
        running.append(line)
        folding.append(emit_call(name, [from_literals(*place, point) for place in places], result, outs, True)[0])
        label = f"{name}({', '.join(map(str, parameters))})"
        checks += [(label, kind, point, LOOSE.get(name, 2e-5)) for kind in kinds]
    uniforms = {pool: POOLS[pool].reshape(-1, 4) for pool in sorted(used)}
    declarations = "".join(
        f"uniform {'i' * (values.dtype.kind == 'i')}vec4 {pool}[{len(values)}];\n" for pool, values in uniforms.items()
    )
    source = probes.shader(running, declarations)
    expected, ran = probes.native(source, uniforms, POINTS), probes.ours(source, uniforms, POINTS)
    folded = probes.ours(probes.shader(folding))[0]
    assert ran.shape == expected.shape == (POINTS, len(checks), 4)
    faults = []
    for number, (label, kind, point, tolerance) in enumerate(checks):
        faults += probes.differences(label, kind, ran[:, number], expected[:, number], tolerance)
        faults += probes.differences(f"folded {label}", kind, folded[number], expected[point, number], tolerance)
    assert not faults, "\n".join(faults)


SPECIAL = [0.0, -0.0, 1.0, 0.5, 1.5, 2.5, -2.5, 6e-8, 3e-5, 65504.0, 65520.0, 1e30, np.inf, -np.inf, np.nan]


@pytest.mark.parametrize("folded", [False, True])
def test_special_values(folded):
    uses = {
        "bvec4(isnan(X), isinf(X), X != one, X == one)": Vector("bool", 4),
        "bvec4(X < one, X >= one, vec2(X) != vec2(one), mat2(X) == mat2(one))": Vector("bool", 4),
        "notEqual(vec2(X), vec2(one))": Vector("bool", 2),
        "unpackHalf2x16(packHalf2x16(vec2(X, -X)))": Vector("float", 2),
        "vec2(round(X), roundEven(X))": Vector("float", 2),
        "mix(1.0, X, false)": Scalar("float"),
        "isnan(X) ? 0.0 : smoothstep(one, 1.0, X + 0.25)": Scalar("float"),
        "isnan(X) ? 0.0 : smoothstep(2.0, 0.0, X)": Scalar("float"),
        "isnan(X) ? 0.0 : clamp(X, 2.0, 1.0)": Scalar("float"),
        "X >= 0.0 && X < 1e9 ? uint(X * 65000.0 + 0.0 * one) >> 8 : 0u": Scalar("uint"),
        "abs(X) < 1e9 ? ivec2(X, bool(X)) : ivec2(0)": Vector("int", 2),
    }
    emits = [(use, *emit) for use, result in uses.items() for emit in probes.emitted(f"({use})", result)]
    bits = np.float32(SPECIAL).view("u4")
    declarations = f"uniform uint special[{len(bits)}]; uniform float one = 1.0;"
    running = probes.shader([line.replace("X", "uintBitsToFloat(special[id])") for _, line, _ in emits], declarations)
    expected = probes.native(running, {"special": bits}, len(bits))
    if folded:
        lines = [line.replace("X", f"uintBitsToFloat({word}u)") for word in bits for _, line, _ in emits]
        actual = probes.ours(probes.shader(lines, "const float one = 1.0;")).reshape(expected.shape)
    else:
        actual = probes.ours(running, {"special": bits}, len(bits))
    faults = [
        fault
        for number, (use, _, kind) in enumerate(emits)
        for fault in probes.differences(use, kind, actual[:, number], expected[:, number])
    ]
    assert not faults, "\n".join(faults)


def test_every_name_has_signatures():
    for name in builtins.names():
        rows = builtins.OUT_RESULTS[name][1] if name in builtins.OUT_RESULTS else [name]
        assert all(builtins.overloads(row) for row in rows), name
    assert builtins.overloads("no_such_function") == ()
