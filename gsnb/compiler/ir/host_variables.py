"""Textures and buffers for which the source itself says something that is otherwise up to the host."""

from __future__ import annotations

from dataclasses import dataclass, field

from gsnb.compiler.ir.nodes import Variable
from gsnb.schedule.samplers import Sampling


@dataclass(eq=False, slots=True)
class SampledTexture(Variable):
    """Another uniform's texture, or array of them, as one sampler state reads it. The host does not see this one."""

    texture: str = ""
    sampling: Sampling = field(default_factory=Sampling)


@dataclass(eq=False, slots=True)
class RowMajorBuffer(Variable):
    """A buffer whose raw contents hold matrices by rows, while the shader reads them by columns like any others."""

    order: tuple[int, ...] = ()  # for each word of an element, where it lies in the raw one


def texture_behind(variable: Variable) -> str:
    """The name by which the host sets it."""
    return variable.texture if isinstance(variable, SampledTexture) else variable.name
