from collections import Counter

import pytest

from tests.fuzz.mutation import check


@pytest.mark.filterwarnings("ignore:.*has several passes")
def test_a_mutant_works_or_is_refused():
    results = Counter(map(check, range(160)))
    assert results["refused"] > 40 and results["compiled"] > 15 and results["run"] > 0
