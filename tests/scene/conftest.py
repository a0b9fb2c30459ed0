import pytest

from tests.scene.studio import Studio


@pytest.fixture
def studio():
    return Studio()
