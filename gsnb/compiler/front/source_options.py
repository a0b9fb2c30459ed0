"""What the host says about a program's source, beside the text itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from gsnb.errors import DataError
from gsnb.geometry.checks import choice, whole_number
from gsnb.schedule.stages import INPUT_VERTICES, MAX_VERTICES, OUTPUT_TOPOLOGIES, Stage

# For a text that was passed as the geometry shader, and has only other stages.
NO_GEOMETRY_ADVICE = "To run without one, pass None, and this text as vertex= and fragment=."


@dataclass(frozen=True, slots=True)
class SourceOptions:
    language: str | None = None
    entry: str | Mapping[str, str] | None = None  # the geometry stage's entry point, or each stage's, and the pass
    input: str | None = None
    output: str | None = None
    max_vertices: int | None = None
    defines: Mapping[str, object] | None = None
    include_dirs: Sequence[str | os.PathLike[str]] = ()

    def __post_init__(self) -> None:
        check_choice("input", self.input, INPUT_VERTICES)
        check_choice("output", self.output, OUTPUT_TOPOLOGIES)
        if self.max_vertices is not None:
            whole_number(self.max_vertices, "max_vertices", 0, MAX_VERTICES)
        if not isinstance(self.entry, str | Mapping | None):
            raise DataError(f"entry must be a function's name, or map stages to names; got {self.entry!r}")
        if isinstance(self.entry, Mapping):
            for stage in self.entry:
                check_choice("a key of entry", stage, (*get_args(Stage), "pass"))
        if not isinstance(self.defines, Mapping | None):
            raise DataError(f"defines must map names to values, as in {{'STEPS': 4}}; got {self.defines!r}")
        folders: object = self.include_dirs
        is_list = isinstance(folders, Sequence) and not isinstance(folders, str)
        if not (is_list and all(isinstance(folder, str | os.PathLike) for folder in self.include_dirs)):
            raise DataError(f"include_dirs must be a list of folders; got {folders!r}")

    @property
    def dialect(self) -> str | None:
        """`language` in lower case."""
        return self.language.lower() if isinstance(self.language, str) else self.language

    def entry_of(self, stage: str) -> str | None:
        """The name that the host gave for a stage's entry point."""
        if isinstance(self.entry, Mapping):
            return self.entry.get(stage)
        return self.entry if stage == "geometry" else None


def entry_example(stage: str, name: str = "name") -> str:
    """How to name a stage's entry point, for a message."""
    return f'entry="{name}"' if stage == "geometry" else f'entry={{"{stage}": "{name}"}}'


def check_choice(argument: str, given: object, choices: Iterable[str]) -> None:
    if given is not None:
        choice(given, argument, list(choices))
