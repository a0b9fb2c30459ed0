"""What a decorator declares, and what a Python stage is told of the stages around it."""

from __future__ import annotations

from dataclasses import dataclass

from gsnb.compiler.front import limits
from gsnb.compiler.front.builder.layout_settings import LayoutSettings
from gsnb.compiler.front.source_options import SourceOptions, check_choice
from gsnb.compiler.ir.shader import Shader
from gsnb.errors import DataError, Span
from gsnb.schedule.stages import (
    DOMAINS,
    INPUT_VERTICES,
    OUTPUT_TOPOLOGIES,
    SPACINGS,
    GeometryLayout,
    TessellationLayout,
)


@dataclass(frozen=True, slots=True)
class DeclaredLayout:
    """The arguments of `@geometry_shader`."""

    input: str = "triangles"
    output: str = "triangle_strip"
    invocations: int = 1

    def __post_init__(self) -> None:
        check_choice("input", str(self.input), INPUT_VERTICES)
        check_choice("output", str(self.output), OUTPUT_TOPOLOGIES)
        if type(self.invocations) is not int or not 1 <= self.invocations <= limits.INVOCATIONS:
            raise DataError(f"invocations must be from 1 to {limits.INVOCATIONS}; got {self.invocations!r}")

    def settled(self, options: SourceOptions, span: Span) -> GeometryLayout:
        settings = LayoutSettings(options, {})
        settings.input.declare(self.input, span)
        settings.output.declare(self.output, span)
        settings.invocations.declare(self.invocations, span)
        return settings.layout(span)


@dataclass(frozen=True, slots=True)
class DeclaredTessellation:
    """The arguments of `@tess_evaluation_shader`."""

    domain: str = "triangles"
    level: object = None
    spacing: str = "equal"
    winding: str = "ccw"
    point_mode: bool = False

    def __post_init__(self) -> None:
        check_choice("domain", str(self.domain), DOMAINS)
        check_choice("spacing", self._spacing, (name.removesuffix("_spacing") for name in SPACINGS))
        check_choice("winding", str(self.winding), ("ccw", "cw"))
        if not isinstance(self.point_mode, bool):
            raise DataError(f"point_mode must be True or False; got {self.point_mode!r}")

    @property
    def _spacing(self) -> str:
        return str(self.spacing).removesuffix("_spacing")

    def settled(self) -> TessellationLayout:
        return TessellationLayout(self.domain, f"{self._spacing}_spacing", self.winding, self.point_mode)


@dataclass(frozen=True, slots=True)
class Surroundings:
    producer: Shader | None = None  # the stage whose vertices this one reads. Without one, it reads the data's
    control: Shader | None = None  # for an evaluation stage: the one whose outputs for a whole patch it reads
    patch_size: int | None = None  # for a tessellation stage
    domain: str = "triangles"
