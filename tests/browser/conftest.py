import pytest

from tests.browser.lab import browsing, serving
from tests.requirements import chromium


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    chromium()
    with serving(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture(scope="module")
def lab(server):
    """`lab.open(cells)` gives a notebook. Playwright holds the thread's event loop, so it lasts for one file only."""
    with browsing(*server) as running:
        yield running


@pytest.fixture(scope="module")
def notebook(lab):
    """One kernel for a file of tests, each of which rewrites and runs the cells after the first."""
    with lab.open(["import gsnb, ipywidgets\n%load_ext gsnb", "", "", ""], size=(1300, 1300)) as opened:
        opened.run(0)
        yield opened
