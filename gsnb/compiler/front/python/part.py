"""What the parts of the Python front end have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.typed import BuilderPart

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering


class Restart(Exception):
    """Raised after adding to `Hindsight` something that changes code which is lowered already."""


class PythonPart(BuilderPart):
    """It reaches the other parts as `self.parts`."""

    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts.builder)
        self.parts = parts
