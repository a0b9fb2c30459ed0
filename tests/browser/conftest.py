import pytest

from tests.browser.lab import running_lab


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One server and one browser for a file of tests. `lab.open(cells)` gives a notebook."""
    with running_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running
