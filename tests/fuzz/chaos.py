"""Random shaders in which the last bit of a float decides everything, so that no two drivers agree on them.

They are checked against themselves. Each vertex says who emitted it and which test let it out, and each invocation
closes with a primitive that says how many it emitted and what its corners received.
"""

import random
from dataclasses import replace

import numpy as np

import gsnb
from tests.fuzz.generator import CORNERS, DATA, DECLARATIONS, OUTPUTS, Generator
from tests.runtime.variants import runner

MOST = 40
INEXACT = (
    "sin($float$ * 1.7 + 0.3)",
    "mod($float$ * $float$ + $float$ * 0.37, 7.3)",
    "(dot($vec3$, $vec3$ * 0.01) / 9.1)",
    "mix($float$, $float$, fract(gain * 0.31))",
    "(length($vec3$ + 0.1) * 0.3)",
    "normalize(abs($vec3$) + 0.7).y",
    "($float$ / (1.3 + abs($float$)))",
    "(($float$ + 0.1) * 0.3 + ($float$ + 0.7) * 0.3)",
    "(cross($vec3$ * 0.11, $vec3$).x * 0.1)",
    "(($mat2$ * $vec3$.xy).x * 0.007)",
    "pow(abs($float$) * 0.1 + 0.2, 1.3)",
    "smoothstep(-9.0, 70.0, $float$)",
)


def generate(seed):
    sample = _ChaoticGenerator(random.Random(seed)).sample()
    attributes = sample.data.attributes
    position = attributes["position"] + np.random.default_rng(seed).random(attributes["position"].shape)
    # Few vertices, so that each is many primitives' corner.
    indices = np.random.default_rng(seed).integers(0, max(len(position) // 4, 1), len(position))
    data = gsnb.Primitives({**attributes, "position": position}, indices, sample.data.topology)
    uniforms = tuple({**values, "gain": values["gain"] + 0.37} for values in sample.uniforms)
    return replace(sample, data=data, uniforms=uniforms)


class _ChaoticGenerator(Generator):
    def inexact(self, level, depth):
        pieces = self.rng.choice(INEXACT).split("$")
        return "".join(self.value(piece, level, depth) if i % 2 else piece for i, piece in enumerate(pieces))

    def hashed(self, level, depth):
        return f"fract(sin({self.inexact(level, depth)} * 12.9898) * 43758.5453)"

    def compound(self, kind, level, depth):
        if kind not in ("float", "int", "bool") or self.rng.random() < 0.4:
            return super().compound(kind, level, depth)
        hashed = self.hashed(level, depth)
        floats = self.rng.choice([hashed, self.inexact(level, depth)])
        return {"float": floats, "int": f"int({hashed} * 7.0)", "bool": f"({hashed} < 0.5)"}[kind]

    def shared_hash(self, level):
        """Lines that declare `shared_` and its hash, `test`. Code that also reads the first rounds the second anew."""
        first, second = (f"({self.inexact(level, 0)} + gain)" for _ in range(2))
        shared = self.rng.choice([f"{first} + {second}", f"{first} / 3.0 * {second}", f"{first} * {second}"])
        angle = self.rng.choice(["shared_ + 12.9898", "shared_ * 78.233", "dot(vec2(shared_, gain), vec2(12.9, 78.2))"])
        return f"float shared_ = {shared}; float test = fract(sin({angle}) * 43758.5453);"

    def emit(self, *_):
        if self.rng.random() < 0.5:
            return f"{{ passed = vec2(0); {super().emit()} }}"
        # Scaled by a 1 from the data, so that the write pass has to work the values out for itself.
        emit = f"if (test < 0.6) {{ passed = vec2(test, shared_) * gl_in[0].gl_Position.w; {super().emit()} }}"
        return f"{{ {self.shared_hash(self.deciding)} {emit} }}"

    def vertex(self):
        body = super().vertex().replace("void main()", "void body()")
        return f"""{body}\n{"invariant gl_Position;" * self.is_precise} flat out int vNumber; out float vShared;
            void main() {{
                body(); {self.shared_hash(DATA)} vSize += test; vShared = shared_;
                gl_Position.w = 1.0; vNumber = gl_VertexID + 1000 * gl_InstanceID;
            }}"""

    def sample(self):
        self.is_precise = self.rng.random() < 0.3
        return super().sample()

    def assemble(self, invocations, output, _, helpers, main):
        twins = [(name, OUTPUTS[name], f"last_{name[-5:]}") for name in self.outputs]
        corners = CORNERS[self.input]
        return "\n".join(
            [
                f"#version 440\nlayout({self.input}, invocations = {invocations}) in;",
                f"layout({output}, max_vertices = {MOST + 3}) out;{DECLARATIONS}uniform int run;",
                "in float vSize[];\nflat in Pair vPair[];\nflat in int vNumber[];\nin float vShared[];",
                f"flat out ivec4 who;\n{'precise' * self.is_precise} out vec3 gate;",
                f"out vec2 received[{corners}];",
                *(f"flat out {kind} {name};" for name, kind, _ in twins[1:]),
                *(f"{kind} {twin} = {kind}(1);" for _, kind, twin in twins),
                "int tally = 1;\nint emitted = 0;\nvec2 passed;",
                "void sign_and_emit(int number) {",
                "who = ivec4(run, gl_PrimitiveIDIn, gl_InvocationID, number); gate = vec3(passed, vShared[0]);",
                f"received = vec2[]({', '.join(f'vec2(vNumber[{k}], vSize[{k}])' for k in range(corners))});",
                *(f"{name} = {twin};" for name, _, twin in twins),
                "EmitVertex();\n}",
                f"void flush() {{ if (emitted < {MOST}) sign_and_emit(emitted++); }}",
                *helpers,
                f"void body() {{ {main} }}",
                "void main() { body(); EndPrimitive(); passed = vec2(0);",
                *(f"{twin} = {kind}(0);" for _, kind, twin in twins),
                f"for (int i = 0; i < {CORNERS[output.replace('_strip', 's')]}; i++) sign_and_emit(-1 - emitted); }}",
            ]
        )


def check(sample, variants):
    """Returns the form of the shader's plan."""
    program = gsnb.Program(sample.geometry, vertex=sample.vertex)
    runners = [runner(program, variant) for variant in variants]
    for number, uniforms in enumerate(sample.uniforms, start=1):
        outputs = [run(sample.data, {**uniforms, "run": number}, sample.instances) for run in runners]
        for output in outputs:
            _assert_consistent(output, number, program.layout.invocations)
        for output in outputs[1:] if "precise" in sample.geometry else ():
            for name in output:
                first = outputs[0][name][outputs[0].indices]
                np.testing.assert_array_equal(output[name][output.indices], first, f"precise {name} differs")
    return program.plan.form


def _assert_consistent(output, run, invocations):
    runs, primitives, invocation, numbers = np.moveaxis(output["who"][output.indices], -1, 0)
    assert (runs == run).all(), "some vertices were not written in this run"
    assert (primitives == output.source[:, None]).all(), "some vertices are another primitive's"
    assert (output["gate"][output.indices, 0] < np.float32(0.6)).all(), "a vertex has a value that fails its own test"

    closes = numbers[:, 0] < 0
    assert closes.sum() == output.input_count * invocations and closes[-1], "some invocations were cut short"
    owner = np.cumsum(closes) - closes
    assert (invocation == owner[:, None] % invocations).all(), "invocations are out of order"
    emitted = -1 - numbers[closes, 0]
    assert (numbers.max(axis=1) < emitted[owner]).all(), "a vertex came after its invocation's last"
    assert (np.diff(np.sort(numbers[~closes]), axis=1) == 1).all(), "a primitive joins vertices that are no neighbours"
    if output.topology == "points":
        assert (np.bincount(owner) == emitted + 1).all(), "an invocation has other points than it counted"

    received = np.unique(output["received"].reshape(-1, 2), axis=0)
    assert len(received) == len(np.unique(received[:, 0])), "a vertex has different values in different primitives"
