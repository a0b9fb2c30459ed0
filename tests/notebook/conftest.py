import pytest

import gsnb
from tests.notebook.samples import SIZE


@pytest.fixture
def show():
    """`gsnb.show` with a small picture. The figures close after the test."""
    viewers = []

    def make(*objects, size=SIZE, **options):
        viewers.append(gsnb.show(*objects, size=size, **options))
        return viewers[-1]

    yield make
    for viewer in viewers:
        viewer.close()
