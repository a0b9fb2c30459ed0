from tests.scene.conftest import studio

__all__ = ["studio"]
