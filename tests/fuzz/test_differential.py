import pytest

import gsnb
from tests.fuzz.differential import check, variants_for
from tests.fuzz.generator import generate

SEEDS = range(24)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_shader_matches_the_native_driver(seed):
    check(seed, variants_for(seed))


def test_the_seeds_reach_every_form_of_plan():
    samples = map(generate, SEEDS)
    forms = {gsnb.Program(sample.geometry, vertex=sample.vertex).plan.form for sample in samples}
    assert forms == {"straight", "table", "sequence", "counted"}
