"""Holds gsnb to the native driver on random shaders whose arithmetic is exact."""

import gsnb
from tests import oracle
from tests.runtime.variants import VARIANTS, runner


def check(sample, variants):
    """Returns the form of the shader's plan."""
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
