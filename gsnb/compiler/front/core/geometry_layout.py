"""A geometry stage's layout, from what its source declares and what the host sets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.front.text.tokens import Token
from gsnb.errors import ShaderError
from gsnb.schedule.stages import MAX_VERTICES, OUTPUT_TOPOLOGIES, GeometryLayout

Setting = TypeVar("Setting", str, int)


@dataclass(slots=True)
class Declared(Generic[Setting]):
    """One setting, which the source may declare any number of times but always alike."""

    name: str
    host: Setting | None = None
    own: Setting | None = None

    def declare(self, value: Setting, token: Token) -> None:
        if self.own not in (None, value):
            raise token.error(f"the {self.name} was declared as {self.own} before.")
        if self.host not in (None, value) and not self._is_list_of(value):
            raise token.error(f"the shader declares {value}, but {self.name}={self.host!r} was passed. Leave that out.")
        self.own = value

    def _is_list_of(self, value: Setting) -> bool:
        """A host that names a strip's primitive agrees with a source that declares the strip."""
        return self.name == "output" and OUTPUT_TOPOLOGIES.get(str(value)) == self.host

    @property
    def value(self) -> Setting | None:
        return self.host if self.own is None else self.own


class LayoutSettings:
    """`how_to_declare` shows the language's own way to give the "input" and the "output"."""

    def __init__(self, options: SourceOptions, how_to_declare: dict[str, str]) -> None:
        self.input = Declared[str]("input", options.input)
        self.output = Declared[str]("output", options.output)
        self.max_vertices = Declared[int]("max_vertices", options.max_vertices)
        self.invocations = Declared[int]("invocations")
        self._how_to_declare = how_to_declare

    def required(self, setting: Declared[str], where: Token | None, hint: str = "") -> str:
        if setting.value is None:
            example = "triangles" if setting is self.input else "triangle_strip"
            message = (
                f"the {setting.name} primitive is not declared. Add a line such as "
                f'`{self._how_to_declare[setting.name]}`, or pass {setting.name}="{example}".{hint}'
            )
            raise ShaderError(message, where.span if where else None, stage="geometry")
        return setting.value

    def layout(self, where: Token | None) -> GeometryLayout:
        most = self.max_vertices.value
        hint = " If this is a vertex shader, pass it as vertex=." if self.output.value is None else ""
        return GeometryLayout(
            self.required(self.input, where, hint),
            self.required(self.output, where),
            MAX_VERTICES if most is None else int(most),
            self.invocations.value or 1,
        )
