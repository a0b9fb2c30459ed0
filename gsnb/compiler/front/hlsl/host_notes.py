"""What an effect file or a ShaderLab file says to its host, beside the code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from gsnb.compiler.front.hlsl.states import States
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text.tokens import Token
from gsnb.errors import DataError, ShaderError, suggestion
from gsnb.schedule.stages import Stage


@dataclass(frozen=True, slots=True)
class NamedEntry:
    """An entry point that the text names, with the tokens of the values that it gives its uniform parameters."""

    name: Token
    arguments: Sequence[Token] = ()


@dataclass(frozen=True, slots=True)
class UniformProperty:
    """A uniform's label, range and default. `comment` has the form of a control comment, as in "[0, 1] Size"."""

    comment: str
    default: tuple[float, ...] = ()


@dataclass(slots=True, eq=False)
class Pass:
    where: Token
    names: list[str] = field(default_factory=list)  # by which `entry=` can choose it; only the first is unique
    group: Token | None = None  # the technique or SubShader, whose passes together make one picture
    is_drawn: bool = True  # False for an engine's passes for shadows, further lights and the like
    stages: dict[Stage, NamedEntry] = field(default_factory=dict)
    faults: list[ShaderError] = field(default_factory=list)  # raised only if this pass is chosen
    states: States = field(default_factory=States)
    light_mode: str = ""  # ShaderLab's tag, in lower case


@dataclass(slots=True)
class HostNotes:
    passes: list[Pass] = field(default_factory=list)
    chosen: Pass | None = None  # the one that runs
    properties: dict[str, UniformProperty] = field(default_factory=dict)
    samplers: dict[str, States] = field(default_factory=dict)  # the state block of each that has one
    textures: dict[str, str] = field(default_factory=dict)  # the texture that a sampler's state block names
    keywords: set[str] = field(default_factory=set)  # the variants that the defaults of properties switch on
    row_major: bool = False  # for the matrices that do not say


def chosen_pass(passes: Sequence[Pass], options: SourceOptions) -> Pass:
    """The first pass that fits `entry=`, by preference one with a geometry shader, or else with tessellation."""
    candidates, wanted = passes, options.entry_of("pass")
    if wanted is not None and not (candidates := [each for each in passes if str(wanted) in each.names]):
        known = [name for each in passes for name in each.names]
        hint = suggestion(str(wanted), known) or f" The passes are {_listed(passes)}."
        raise DataError(f"entry: there is no pass {wanted!r}.{hint}")

    def rank(each: Pass) -> tuple[bool, ...]:
        agrees = all(options.entry_of(stage) in (None, named.name.value) for stage, named in each.stages.items())
        others = (stage in each.stages for stage in ("tess_evaluation", "fragment"))
        return "geometry" in each.stages and agrees, agrees, each.is_drawn, *others, bool(each.stages)

    chosen = max(candidates, key=rank)
    if chosen.faults:
        raise chosen.faults[0]
    return chosen


def left_out_warning(passes: Sequence[Pass], chosen: Pass) -> str | None:
    """What to tell a user who chose no pass, if the picture needs others beside `chosen`."""
    siblings = [each for each in passes if each is not chosen and each.group is chosen.group]
    others = [each for each in siblings if each.is_drawn and (each.stages or each.faults)]
    if not others or not chosen.is_drawn:
        return None
    file, running, left_out = chosen.where.span.file or "the shader", _with_lines([chosen]), _with_lines(others)
    return (
        f"{file} has several passes. A Program is one: it runs {running} and leaves out {left_out}. "
        f'Choose one, as with entry={{"pass": "{chosen.names[0]}"}}, and draw the others with Effect.add_pass.'
    )


def _with_lines(passes: Sequence[Pass]) -> str:
    return ", ".join(f"{_listed([each])} (line {each.where.span.line})" for each in passes[:8])


def _listed(passes: Sequence[Pass]) -> str:
    return ", ".join(f'"{each.names[0]}"' for each in passes[:8] if each.names)
