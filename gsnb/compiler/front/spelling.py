"""The shared lowering names types as GLSL does. Each other language puts its own names into the errors."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gsnb.errors import ShaderError


@contextmanager
def respelled(respell: Callable[[str], str]) -> Iterator[None]:
    try:
        yield
    except ShaderError as error:
        raise ShaderError(respell(error.message), error.span, stage=error.stage) from None
