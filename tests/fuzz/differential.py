"""Holds gsnb to the native driver on random shaders: `python -m tests.fuzz.differential FIRST_SEED COUNT`."""

import sys
from collections import Counter

import gsnb
from tests import oracle
from tests.fuzz.generator import generate
from tests.runtime.variants import VARIANTS, runner


def check(seed, variants):
    """Returns the form of the shader's plan."""
    sample = generate(seed)
    program = gsnb.Program(sample.geometry, vertex=sample.vertex)
    runners = [runner(program, variant) for variant in variants]
    options = {"instances": sample.instances, "defines": {"NATIVE": 1}}
    for uniforms in sample.uniforms:
        expected = oracle.capture(sample.geometry, sample.vertex, sample.data, uniforms, sample.names, **options)
        for run in runners:
            oracle.assert_same(run(sample.data, uniforms, sample.instances), expected, rtol=0, atol=0)
    return program.plan.form


def variants_for(seed):
    """The default way of running, and the others in turn."""
    default, *others = VARIANTS
    return default, others[seed % len(others)]


def main(first, count):
    results = Counter()
    for seed in range(first, first + count):
        try:
            results[check(seed, variants_for(seed))] += 1
        except Exception as error:
            results["FAILED"] += 1
            print(f"seed {seed}: {type(error).__name__}: {' '.join(str(error).split())[:200]}", flush=True)
    print(dict(results))
    return bool(results["FAILED"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
