import pytest

import gsnb
from gsnb.compiler.passes import pairs
from tests.devices import is_swiftshader
from tests.fuzz.chaos import check, generate
from tests.fuzz.differential import variants_for

SEEDS = range(16)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_chaotic_shader_agrees_with_itself(seed):
    check(generate(seed), variants_for(seed))


def test_the_seeds_reach_every_form_of_plan():
    samples = map(generate, SEEDS)
    forms = {gsnb.Program(sample.geometry, vertex=sample.vertex).plan.form for sample in samples}
    assert forms == {"straight", "table", "sequence", "counted"}


def test_the_check_fails_without_pinning(monkeypatch):
    if is_swiftshader():
        pytest.skip("SwiftShader does not reorder arithmetic")
    monkeypatch.setattr(pairs, "pinned", lambda entry, everything: entry)
    with pytest.raises(AssertionError):
        for seed in SEEDS:
            check(generate(seed), ["default"])
