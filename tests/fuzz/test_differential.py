import pytest

import gsnb
from tests.fuzz.differential import check, variants_for
from tests.fuzz.generator import generate, generate_crowded

SEEDS = range(24)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_shader_matches_the_native_driver(seed):
    check(generate(seed), variants_for(seed))


@pytest.mark.parametrize("seed", range(4))
def test_a_shader_with_many_emits_and_loops_matches_the_native_driver(seed):
    check(generate_crowded(seed), variants_for(seed))


def test_the_seeds_reach_every_form_of_plan():
    samples = map(generate, SEEDS)
    forms = {gsnb.Program(sample.geometry, vertex=sample.vertex).plan.form for sample in samples}
    assert forms == {"straight", "table", "sequence", "counted"}
