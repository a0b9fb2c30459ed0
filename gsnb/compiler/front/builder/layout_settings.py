"""A geometry or tessellation stage's layout, from what its source declares and what the host sets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

from gsnb.compiler.front import limits
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.errors import ShaderError, Span
from gsnb.schedule.stages import INPUT_VERTICES, MAX_VERTICES, OUTPUT_TOPOLOGIES, GeometryLayout, TessellationLayout

Choice = TypeVar("Choice", str, int)


@dataclass(slots=True)
class LayoutSetting(Generic[Choice]):
    """One setting, which the source may declare any number of times but always alike."""

    name: str
    host: Choice | None = None
    own: Choice | None = None

    def declare(self, value: Choice, span: Span) -> None:
        if self.own not in (None, value):
            raise ShaderError(f"the {self.name} was declared as {self.own} before.", span)
        # A host that says "triangles" agrees with a source that says "triangle_strip".
        same_output = OUTPUT_TOPOLOGIES.get(str(value)) if self.name == "output" else None
        if self.host not in (None, value, same_output):
            passed = f"{self.name}={self.host!r}"
            raise ShaderError(f"the shader declares {value}, but {passed} was passed. Leave that out.", span)
        self.own = value

    @property
    def value(self) -> Choice | None:
        return self.host if self.own is None else self.own


class LayoutSettings:
    """`how_to_declare` shows the language's own way to give the "input" and the "output"."""

    def __init__(self, options: SourceOptions, how_to_declare: dict[str, str]) -> None:
        self.input = LayoutSetting[str]("input", options.input)
        self.output = LayoutSetting[str]("output", options.output)
        self.max_vertices = LayoutSetting[int]("max_vertices", options.max_vertices)
        self.invocations = LayoutSetting[int]("invocations")
        self.domain = LayoutSetting[str]("domain")
        self.spacing = LayoutSetting[str]("spacing")
        self.winding = LayoutSetting[str]("winding")
        self.control_points = LayoutSetting[int]("number of vertices")
        self.point_mode = False
        self._how_to_declare = how_to_declare

    def counts(self) -> list[tuple[LayoutSetting[int], range]]:
        """The settings that are numbers, each with the values that it may take."""
        return [(self.max_vertices, range(MAX_VERTICES + 1)), (self.invocations, range(1, limits.INVOCATIONS + 1))]

    def input_vertices(self, span: Span) -> int:
        return INPUT_VERTICES[self._required(self.input, span)]

    def _required(self, setting: LayoutSetting[str], span: Span, hint: str = "") -> str:
        if setting.value is None:
            example = "triangles" if setting is self.input else "triangle_strip"
            message = (
                f"the {setting.name} primitive is not declared. Add a line such as "
                f'`{self._how_to_declare[setting.name]}`, or pass {setting.name}="{example}".{hint}'
            )
            raise ShaderError(message, span)
        return setting.value

    def tessellation(self) -> TessellationLayout:
        choices = self.domain.value, self.spacing.value, self.winding.value
        return TessellationLayout(*choices, self.point_mode, self.control_points.value)

    def layout(self, span: Span) -> GeometryLayout:
        most = self.max_vertices.value
        hint = " If this is a vertex shader, pass it as vertex=." if self.output.value is None else ""
        return GeometryLayout(
            self._required(self.input, span, hint),
            self._required(self.output, span),
            MAX_VERTICES if most is None else int(most),
            self.invocations.value or 1,
        )
