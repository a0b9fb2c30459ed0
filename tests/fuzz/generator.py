"""Random, well-typed GLSL geometry shaders whose results every correct driver must agree on exactly.

Floats only ever hold small whole numbers, so no rounding can tell two drivers apart or flip a branch. A shader leans
to one plan: its emits are decided by constants, by uniforms or by the data.
"""

import random
from dataclasses import dataclass

import numpy as np

import gsnb

CORNERS = {"points": 1, "lines": 2, "triangles": 3, "lines_adjacency": 4, "triangles_adjacency": 6}
CONSTANT, UNIFORM, DATA = range(3)
DECLARATIONS = """
struct Pair { int count; vec3 place; };
uniform int n;
uniform int m;
uniform float gain;
uniform ivec3 picks[2];
const int TABLE[5] = int[](3, 0, 2, 5, 1);
"""
TYPES = ("int", "int", "float", "float", "bool", "uint", "vec3", "ivec3", "mat2", "Pair", "int[3]", "vec3[2]")
OUTPUTS = {"gl_Position": "vec4", "shade": "vec3", "mark": "int", "weight": "float"}


@dataclass(frozen=True)
class Name:
    text: str
    type: str
    level: int  # the most that its value may depend on
    writable: bool = True


@dataclass(frozen=True)
class Helper:
    name: str
    result: str
    parameters: tuple[tuple[str, Name], ...]
    level: int
    emits: bool


@dataclass(frozen=True)
class Sample:
    geometry: str
    vertex: str
    data: gsnb.Primitives
    uniforms: tuple[dict, ...]
    names: tuple[str, ...]
    instances: int


def generate(seed):
    return Generator(random.Random(seed)).sample()


def generate_crowded(seed):
    return CrowdedGenerator(random.Random(seed)).sample()


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.names, self.helpers, self.serial = [], [], 0
        self.deciding = rng.choice([CONSTANT, UNIFORM, UNIFORM, DATA])
        # Without state carried between emits, a shader can be split into a table and recipes.
        self.stateless = rng.random() < 0.5
        self.input = rng.choice(list(CORNERS))
        self.outputs = ["gl_Position", *rng.sample(list(OUTPUTS)[1:], rng.randint(0, 3))]

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    # Expressions

    def value(self, kind, level, depth=2):
        known = [text for name in self.names if name.level <= level for text in self.parts(name, kind, level, depth)]
        if known and self.rng.random() < (0.9 if depth <= 0 else 0.35):
            return self.rng.choice(known)()
        return self.literal(kind) if depth <= 0 else self.compound(kind, level, depth - 1)

    def parts(self, name, kind, level, depth):
        """Ways to reach a `kind` in the variable, each made only if it is chosen."""

        def index(length):
            fixed = depth <= 0 or self.rng.random() < 0.5
            return self.rng.randrange(length) if fixed else f"abs({self.value('int', level, depth - 1)}) % {length}"

        def letters(count):
            return "".join(self.rng.sample("xyz", count))

        text = name.text
        ways = {
            ("vec3", "float"): [lambda: f"{text}.{letters(1)}", lambda: f"{text}[{index(3)}]"],
            ("vec3", "vec3"): [lambda: f"{text}.{letters(3)}"],
            ("vec4", "vec3"): [lambda: f"{text}.{letters(3)}"],
            ("vec4", "float"): [lambda: f"{text}.w"],
            ("ivec3", "int"): [lambda: f"{text}[{index(3)}]"],
            ("mat2", "float"): [lambda: f"{text}[{index(2)}][{index(2)}]"],
            ("Pair", "int"): [lambda: f"{text}.count"],
            ("Pair", "vec3"): [lambda: f"{text}.place"],
            ("Pair", "float"): [lambda: f"{text}.place.{letters(1)}"],
            ("int[3]", "int"): [lambda: f"{text}[{index(3)}]"],
            ("int[5]", "int"): [lambda: f"{text}[{index(5)}]"],
            ("ivec3[2]", "int"): [lambda: f"{text}[{index(2)}].{letters(1)}"],
            ("vec3[2]", "vec3"): [lambda: f"{text}[{index(2)}]"],
            ("vec3[2]", "float"): [lambda: f"{text}[{index(2)}][{index(3)}]"],
            ("corners", "vec3"): [lambda: f"gl_in[{index(CORNERS[self.input])}].gl_Position.xyz"] * 2,
            ("corners", "float"): [lambda: f"vSize[{index(CORNERS[self.input])}]"],
            ("corners", "int"): [lambda: f"vPair[{index(CORNERS[self.input])}].count"],
        }
        return ways.get((name.type, kind), []) + [lambda: text] * (name.type == kind)

    def literal(self, kind):
        number = self.rng.randint(-2, 5)
        simple = {"int": f"({number})", "uint": f"{abs(number)}u", "float": f"({number}.0)"}
        if kind in simple or kind == "bool":
            return simple.get(kind, self.rng.choice(["true", "false"]))
        return self.construct(kind, self.literal)

    def construct(self, kind, make):
        parts = {"vec3": ["float"] * 3, "vec4": ["vec3", "float"], "ivec3": ["int"] * 3, "mat2": ["float"] * 4}
        parts |= {"Pair": ["int", "vec3"], "int[3]": ["int"] * 3, "vec3[2]": ["vec3"] * 2}
        return f"{kind}({', '.join(map(make, parts[kind]))})"

    def compound(self, kind, level, depth):
        def fill(template):
            pieces = template.split("$")
            return "".join(self.value(p, level, depth) if i % 2 else p for i, p in enumerate(pieces))

        pure = [h for h in self.helpers if h.result == kind and not h.emits and h.level <= level]
        pure = [h for h in pure if all(direction == "in" for direction, _ in h.parameters)]
        if pure and self.rng.random() < 0.3:
            helper = self.rng.choice(pure)
            return fill(f"{helper.name}({', '.join(f'${name.type}$' for _, name in helper.parameters)})")
        templates = {
            "int": [
                *(
                    "(($int$ + $int$) & 63)",
                    "(($int$ * $int$) & 63)",
                    "min($int$, $int$)",
                    "int($float$)",
                    "int($bool$)",
                ),
                *("(abs($int$) / (1 + abs($int$)))", "($int$ >> 1)", "($int$ ^ $int$)", "int($uint$ & 15u)"),
            ],
            "uint": ["($uint$ * 2654435761u)", "($uint$ >> 3u)", "uint(abs($int$))", "($uint$ - $uint$)"],
            "float": [
                *("mod($float$ + $float$, 64.0)", "clamp($float$ * $float$, -60.0, 60.0)", "float($int$)"),
                *("max($float$, $float$)", "mod(dot($vec3$, $vec3$), 32.0)", "floor($float$ * 0.5)", "(-$float$)"),
            ],
            "bool": [
                *("($int$ < $int$)", "($float$ >= $float$)", "($bool$ && $bool$)", "($bool$ || $bool$)", "!$bool$"),
                *("($int$ == $int$)", "any(lessThan($vec3$, $vec3$))", "($Pair$ != $Pair$)"),
            ],
            "vec3": [
                *("mod($vec3$ + $vec3$, 64.0)", "clamp($vec3$ * $float$, -60.0, 60.0)", "vec3($ivec3$)"),
                *("mod(cross($vec3$, $vec3$), 32.0)", "vec3(mod($mat2$ * $vec3$.xy, 16.0), $float$)"),
            ],
            "ivec3": ["($ivec3$ & $ivec3$)", "ivec3($vec3$)"],
            "mat2": ["transpose($mat2$)"],
        }.get(kind, [])
        if self.rng.random() < 0.15 and "[" not in kind:
            return fill(f"($bool$ ? ${kind}$ : ${kind}$)")
        if templates and (kind in ("int", "uint", "float", "bool") or self.rng.random() < 0.6):
            return fill(self.rng.choice(templates))
        return self.construct(kind, lambda part: self.value(part, level, depth))

    # Statements

    def block(self, length, depth, control, emits, jumps=(), extra=()):
        """`control` is what decides whether the block runs: a variable below that level may not be assigned."""
        outer = len(self.names)
        self.names += extra
        lines = [self.statement(depth, control, emits, jumps) for _ in range(length)]
        del self.names[outer:]
        return "{\n" + "\n".join(lines) + "\n}"

    def statement(self, depth, control, emits, jumps):
        choices = ["declare"] * 2 + ["assign"] * 2 + ["call"] + ["branch", "loop", "loop", "switch"][: 4 * (depth > 0)]
        choices += ["emit"] * 5 + ["end"] if emits else []
        choices += ["jump"] if jumps else []
        return getattr(self, self.rng.choice(choices))(depth, control, emits, jumps)

    def declare(self, *_):
        name = Name(self.fresh("v"), self.rng.choice(TYPES), self.rng.choice([self.deciding, DATA]))
        line = f"{name.type} {name.text} = {self.value(name.type, name.level)};"
        self.names.append(name)
        return line

    def targets(self, control, emits):
        names = [name for name in self.names if name.writable and name.level >= control]
        return [name for name in names if name.level < DATA] if self.stateless and emits else names

    def assign(self, _, control, emits, __):
        if not (names := self.targets(control, emits)):
            return self.declare()
        name = self.rng.choice(names)
        kind = self.rng.choice(_PART_TYPES.get(name.type, (name.type,)))
        target = self.rng.choice(self.parts(name, kind, name.level, 1))()
        if kind == "int" and self.rng.random() < 0.3:
            return f"{target} {self.rng.choice(['^=', '&=', '|='])} {self.value(kind, name.level)};"
        return f"{target} = {self.value(kind, name.level)};"

    def decider(self, control, emits):
        """The level of a condition, and whether the code under it may emit."""
        level = self.deciding if emits and self.rng.random() < 0.75 else self.rng.choice([self.deciding, DATA])
        return level, max(level, control), emits and level <= self.deciding

    def branch(self, depth, control, emits, jumps):
        level, control, may_emit = self.decider(control, emits)
        jumps = jumps if level <= self.deciding else ()
        blocks = [self.block(self.rng.randint(1, 3), depth - 1, control, may_emit, jumps) for _ in range(2)]
        return f"if ({self.value('bool', level)}) " + " else ".join(blocks[: self.rng.randint(1, 2)])

    def loop(self, depth, control, emits, jumps):
        level, control, may_emit = self.decider(control, emits)
        counter, limit = self.fresh("i"), self.fresh("limit")
        bound = self.rng.choice([str(self.rng.randint(0, 4)), f"(1 + abs({self.value('int', level, 1)}) % 4)"])
        inner = ("break;", "continue;", *(jump for jump in jumps if "return" in jump and level <= self.deciding))
        body = self.block(
            self.rng.randint(1, 4), depth - 1, control, may_emit, inner, [Name(counter, "int", control, False)]
        )
        return self.rng.choice(
            [
                f"{{ int {limit} = {bound}; for (int {counter} = 0; {counter} < {limit}; {counter}++) {body} }}",
                f"for (int {counter} = {bound}; {counter} > 0; --{counter}) {body}",
                f"{{ int {counter} = {bound}; while ({counter}-- > 0) {body} }}",
                f"{{ int {counter} = {bound}; do {body} while (--{counter} > 0); }}",
            ]
        )

    def switch(self, depth, control, emits, jumps):
        level, control, may_emit = self.decider(control, emits)
        jumps = jumps if level <= self.deciding else ()
        cases = (
            f"{label}: {self.block(self.rng.randint(1, 2), depth - 1, control, may_emit, jumps)}"
            + self.rng.choice([" break;", ""])
            for label in ("case 0", "case 2", "default")
        )
        return f"switch ({self.value('int', level)} & 3) {{\n" + "\n".join(cases) + "\n}"

    def jump(self, _, control, __, jumps):
        level = min(control, self.deciding) if self.rng.random() < 0.3 else self.deciding
        return f"if ({self.value('bool', level)}) {self.rng.choice(jumps)}"

    def call(self, _, control, emits, __):
        helpers = [helper for helper in self.helpers if emits or not helper.emits]
        if not helpers:
            return self.declare()
        helper, arguments = self.rng.choice(helpers), []
        for direction, parameter in helper.parameters:
            if direction == "in":
                arguments.append(self.value(parameter.type, parameter.level))
                continue
            names = [name for name in self.targets(DATA, emits) if name.text not in " ".join(arguments)]
            ways = [way for name in names for way in self.parts(name, parameter.type, DATA, 0)]
            if not ways:
                return self.declare()
            arguments.append(self.rng.choice(ways)())
        return f"{helper.name}({', '.join(arguments)});"

    def emit(self, *_):
        kept = [name for name in self.outputs if self.stateless or self.rng.random() < 0.8]
        # After an emit GLSL leaves outputs undefined, so what is to last is kept in a twin.
        lines = [f"last_{name[-5:]} = {self.value(OUTPUTS[name], DATA)};" for name in kept]
        return "{ " + " ".join([*lines, "flush();"]) + " }"

    def end(self, *_):
        return "EndPrimitive();"

    # Whole shaders

    def helper(self):
        emits = self.rng.random() < 0.5
        level = DATA if emits else self.rng.choice([self.deciding, DATA])
        result = "void" if emits else self.rng.choice(TYPES[:8])
        parameters = []
        for _ in range(self.rng.randint(0, 3)):
            direction = "inout" if self.rng.random() < 0.25 and level == DATA else "in"
            deciding = emits and direction == "in" and self.rng.random() < 0.6
            parameters.append(
                (direction, Name(self.fresh("p"), self.rng.choice(TYPES), self.deciding if deciding else level))
            )
        outer = self.names
        # A function that stands in expressions has no side effects, since drivers differ on their order.
        visible = [Name(n.text, n.type, n.level, n.writable and emits) for n in outer if n.level <= level]
        self.names = visible + [name for _, name in parameters]
        ending = "return;" if emits else f"return {self.value(result, level)};"
        body = self.block(self.rng.randint(1, 4), 2 - emits, self.deciding, emits, (ending,))
        last = "" if emits else f"return {self.value(result, level)};"
        self.names = outer
        helper = Helper(self.fresh("f"), result, tuple(parameters), level, emits)
        self.helpers.append(helper)
        signature = ", ".join(f"{direction} {name.type} {name.text}" for direction, name in parameters)
        return f"{result} {helper.name}({signature}) {{ {body} {last} }}"

    def vertex(self):
        self.names = [*_SHARED, Name("position", "vec3", DATA, False), Name("size", "int", DATA, False)]
        self.names += [Name("gl_VertexID", "int", DATA, False), Name("gl_InstanceID", "int", DATA, False)]
        self.names += [Name("gl_Position", "vec4", DATA), Name("vSize", "float", DATA), Name("vPair", "Pair", DATA)]
        return (
            f"#version 440\n{DECLARATIONS}in vec3 position;\nin int size;\nout float vSize;\nflat out Pair vPair;\n"
            "void main() {\ngl_Position = vec4(position, 1); vSize = size; vPair = Pair(size, position);\n"
            f"{self.block(self.rng.randint(0, 3), 1, DATA, False, ('return;',))}\n}}"
        )

    def main(self):
        opening = [self.declare() for _ in range(self.rng.randint(0, 2))]
        opening.append(self.rng.choice([self.emit, self.loop, self.loop, self.branch])(2, CONSTANT, True, ("return;",)))
        return " ".join([*opening, self.block(self.rng.randint(1, 5), 2, CONSTANT, True, ("return;",))])

    def geometry(self):
        invocations = self.rng.choice([1, 1, 1, 2, 3])
        output = self.rng.choice(["points", "line_strip", "triangle_strip", "triangle_strip"])
        self.names = [*_SHARED, Name("", "corners", DATA, False), Name("gl_PrimitiveIDIn", "int", DATA, False)]
        self.names += [Name("gl_InvocationID", "int", CONSTANT, False), Name("tally", "int", self.deciding)]
        self.names += [Name(f"last_{name[-5:]}", OUTPUTS[name], DATA) for name in self.outputs if not self.stateless]
        helpers = [self.helper() for _ in range(self.rng.randint(0, 3))]
        main = self.main()
        most = self.rng.choice([40, 40, self.rng.randint(1, 12)])
        if self.rng.random() < 0.3 or "flush" not in main:
            main += self.emit()
        return self.assemble(invocations, output, most, helpers, main)

    def assemble(self, invocations, output, most, helpers, main):
        twins = [(name, OUTPUTS[name], f"last_{name[-5:]}") for name in self.outputs]
        return "\n".join(
            [
                f"#version 440\nlayout({self.input}, invocations = {invocations}) in;",
                # Mesa 22 overruns its own buffers when several invocations fill a small max_vertices.
                f"#ifdef NATIVE\n#define MOST 100\n#else\n#define MOST {most}\n#endif",
                f"layout({output}, max_vertices = MOST) out;{DECLARATIONS}in float vSize[];\nflat in Pair vPair[];",
                *(f"flat out {kind} {name};" for name, kind, _ in twins[1:]),
                *(f"{kind} {twin} = {kind}(1);" for _, kind, twin in twins),
                "int tally = 1;\nint emitted = 0;",
                "void flush() {",
                # Drivers differ on emits past max_vertices, so only gsnb is left to drop them.
                f"#ifdef NATIVE\nif (emitted++ >= {most}) return;\n#endif",
                *(f"{name} = {twin};" for name, _, twin in twins),
                "EmitVertex();\n}",
                *helpers,
                # A driver refuses to capture an output that no live code writes.
                "void main() {",
                *(f"{name} = {kind}(0);" for name, kind, _ in twins),
                f"{main} }}",
            ]
        )

    def sample(self):
        vertex, geometry = self.vertex(), self.geometry()
        numbers = np.random.default_rng(self.rng.getrandbits(32))
        count, corners = self.rng.choice([3, 20, 150]), CORNERS[self.input]
        attributes = {"position": numbers.integers(-8, 9, (count * corners, 3)).astype("f4")}
        attributes["size"] = numbers.integers(0, 9, count * corners)
        indices = self.rng.choice([None, numbers.integers(0, count * corners, count * corners)])
        uniforms = tuple(
            {"n": n, "m": 3, "gain": gain, "picks": [[1, 4, 0], [pick, 2, 3]]}
            for n, gain, pick in ((2, 1.0, 5), (self.rng.randint(0, 6), -3.0, self.rng.randint(0, 6)))
        )
        data = gsnb.Primitives(attributes, indices, self.input)
        return Sample(geometry, vertex, data, uniforms, tuple(self.outputs), self.rng.choice([1, 1, 3]))


class CrowdedGenerator(Generator):
    """Dozens of emits, each after a small loop or an early exit, written out or as turns of a short loop."""

    def main(self):
        self.names.append(Name("sum", "float", DATA))
        jumps = self.rng.choice([(), (), ("return;",)])

        def piece():
            bound = self.rng.choice(["n", "m", "3", "abs(vPair[0].count) % 3"])
            loop = f"for (int k = 0; k < {bound}; k++) sum = mod(sum + {self.value('float', DATA, 1)} + k, 64.0);"
            jump = self.jump(0, CONSTANT, True, jumps) if jumps and self.rng.random() < 0.6 else ""
            return f"{loop} {jump} {self.emit()} {self.end() if self.rng.random() < 0.1 else ''}"

        count = self.rng.randint(13, 22)
        if self.rng.random() < 0.5:
            return f"float sum = 0.0; for (int j = 0; j < {count}; j++) {{ sum += j; {piece()} }}"
        return "float sum = 0.0;\n" + "\n".join(piece() for _ in range(count))


_SHARED = (
    Name("TABLE", "int[5]", CONSTANT, False),
    *(Name(text, kind, UNIFORM, False) for text, kind in (("n", "int"), ("m", "int"), ("picks", "ivec3[2]"))),
    Name("gain", "float", UNIFORM, False),
)
_PART_TYPES = {
    "vec3": ("vec3", "float"),
    "vec4": ("vec4", "vec3", "float"),
    "ivec3": ("ivec3", "int"),
    "mat2": ("mat2", "float"),
    "Pair": ("Pair", "int", "vec3", "float"),
    "int[3]": ("int[3]", "int"),
    "vec3[2]": ("vec3[2]", "vec3", "float"),
}
