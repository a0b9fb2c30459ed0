"""Mutates the project's shaders, and takes each through the whole of gsnb: `python -m tests.fuzz.mutation FIRST COUNT`.

A mutant must be refused with a ShaderError, or else give WGSL that wgpu accepts. Some are also run and drawn.
"""

import contextlib
import random
import re
import sys
import traceback
from collections import Counter
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np

import gsnb
from gsnb.compiler.ir import builtins
from gsnb.runtime.device import get_device
from gsnb.schedule.types import Sampler, scalar_count

TESTS = Path(__file__).parents[1]
LANGUAGES = {".geom": "glsl", ".hlsl": "hlsl", ".shader": "hlsl", ".cg": "cg", ".wgsl": "wgsl"}
WORD = re.compile(r"\d[\w.]*|\w+|\s+|<<=?|>>=?|\+\+|--|&&|\|\||[-+*/%<>=!&|^]=|.")
COMMENT = re.compile(r"//.*")
# A word that is swapped for another of its family often leaves a shader that compiles.
FAMILIES = [
    re.compile(pattern)
    for pattern in (
        r"\d[\w.]*",
        r"[-+*/%&|^]|<<|>>|&&|\|\||[<>=!]=|[<>]",
        r"[-+*/%&|^]?=|<<=|>>=",
        r"[iub]?vec\d[fiu]?|mat\d(x\d)?f?|(float|half|fixed|u?int|bool)(\d(x\d)?)?|[fiu]32",
        r"[xyzw]{1,4}|[rgba]{1,4}",
    )
]
ODD_WORDS = """0 1 -1 2 31 32 255 65536 2147483647 4294967295u 0u 0.0 1e38 1e39 1e-46 0x80000000 (1/0) (0.0/0.0) (1<<31)
    (-2147483647-1) % / << >> & | ^ && || == %= /= <<= bool int uint mat2 mat3x2 ivec3 bvec2 uvec4 float2x3 int3
    bool2 vec2i u32 xx wzyx true false""".split()  # noqa: SIM905
JUMPS = ["break;", "continue;", "return;", "discard;", "{}", "for(;;){}"]
RUN_EVERY = 8


@cache
def seeds():
    """For each language, the paths of its shaders."""
    folders = (Path(str(files("gsnb.shaders"))), TESTS / "workloads", TESTS / "compiler/front")
    paths = [*folders[0].iterdir(), *folders[1].iterdir(), *folders[2].rglob("*")]
    return {
        language: sorted(path for path in paths if LANGUAGES.get(path.suffix) == language)
        for language in dict.fromkeys(LANGUAGES.values())
    }


def words_of(path):
    return WORD.findall(COMMENT.sub("", path.read_text(encoding="utf-8")))


def family_of(word):
    return next((family for family in FAMILIES if family.fullmatch(word)), None)


def substitutes(words, place):
    """Words that might fit at `place`."""
    if family := family_of(words[place]):
        return [word for word in (*words, *ODD_WORDS) if family_of(word) is family]
    if words[place] in builtins.names():
        return sorted(builtins.names())
    return [word for word, following in pairwise(words) if word.isidentifier() and following == words[place + 1]]


def mutated(words, donor, chance):
    words = [*words, "\n"]
    for _ in range(chance.choice((1, 1, 1, 1, 2))):
        kind = chance.random()
        fits = family_of if kind < 0.45 else str.isidentifier if kind < 0.7 else str.strip
        place = chance.choice([place for place, word in enumerate(words[:-1]) if fits(word)])
        if kind < 0.7:
            words[place] = chance.choice(substitutes(words, place))
        elif kind < 0.92:
            lines = "".join(words).splitlines(keepends=True)
            here, there = chance.randrange(len(lines)), chance.randrange(len(lines))
            lines[here : here + chance.randint(0, 1)] = chance.choice(([], [lines[there]], [chance.choice(JUMPS)]))
            words = WORD.findall("".join(lines))
        else:
            start = chance.randrange(len(donor))
            words[place : place + chance.randint(0, 2)] = donor[start : start + chance.randint(0, 4)]
    return "".join(words)


def mutant(seed):
    """The arguments of a Program, with one stage mutated."""
    chance = random.Random(seed)
    language = chance.choice(("glsl", "glsl", "glsl", "hlsl", "hlsl", "cg", "wgsl", "wgsl"))
    path, donor = (chance.choice(seeds()[language]) for _ in range(2))
    stages = {"geometry": path}
    if language == "glsl" and path.with_suffix(".frag").exists():
        stages["fragment"] = path.with_suffix(".frag")
    stage = chance.choice(list(stages))
    stages[stage] = mutated(words_of(stages[stage]), words_of(donor), chance)
    return stages | {"language": language, "include_dirs": [path.parent]}


def data_for(program):
    chance = np.random.default_rng(0)
    attributes = {name: chance.random((12, scalar_count(port.type))) for name, port in program.inputs.items()}
    return gsnb.Primitives(attributes, topology=program.layout.input, count=12)


def textures_for(program):
    samplers = {name: uniform.type for name, uniform in program.uniforms.items() if isinstance(uniform.type, Sampler)}
    return {name: np.ones((2, 2, 2, 4) if kind.dimension == "3D" else (2, 2, 4)) for name, kind in samplers.items()}


def check(seed):
    """Returns how far the mutant came. A fault is any exception."""
    try:
        program = gsnb.Program(**mutant(seed))
    except gsnb.ShaderError as error:
        assert str(error)
        return "refused"
    for source in program.wgsl_passes.values():
        get_device().create_shader_module(code=source)
    if seed % RUN_EVERY or program.layout is None:
        return "compiled"
    # The made-up data may not suit it, and a mutant may loop for ever or emit too much.
    with contextlib.suppress(gsnb.DataError, gsnb.LoopError, gsnb.LimitError):
        data, textures = data_for(program), textures_for(program)
        program.run(data, textures).to_primitives()
        if "draw" in program.wgsl_passes:
            program.render(data, textures, size=(8, 8))
        return "run"
    return "compiled"


def main(first, count):
    results = Counter()
    for seed in range(first, first + count):
        try:
            results[check(seed)] += 1
        except Exception as error:
            results["FAILED"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            message = " ".join(str(error).split())[:300]
            print(f"seed {seed}: {type(error).__name__} in {place.name}: {message}", flush=True)
        if results.total() % 500 == 0 or results.total() == count:
            print(dict(results), flush=True)
    return bool(results["FAILED"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
