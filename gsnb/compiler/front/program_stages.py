"""Compiling the stages of one program."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias, get_args

from gsnb.compiler.front.languages import front_end_of, may_be_cg
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text.source import SourceText, read_source
from gsnb.compiler.ir.shader import Shader, Stages
from gsnb.errors import ShaderError
from gsnb.schedule.stages import Stage

Given: TypeAlias = str | os.PathLike[str] | None


def compile_stages(geometry: Given, vertex: Given, fragment: Given, options: SourceOptions) -> Stages:
    """A stage that is not given is taken from the geometry shader's text, if that holds it."""
    given: dict[Stage, Given] = {"geometry": geometry, "vertex": vertex, "fragment": fragment}
    sources = {stage: read_source(text, stage) for stage, text in given.items() if text is not None}
    shaders = _compile_all(sources, dict.fromkeys(sources, options))
    dialects = {stage: _dialect(sources[stage], shaders) or options.language for stage in sources}
    if options.dialect in (None, "glsl") and set(dialects.values()) != {options.language}:
        shaders = _compile_all(sources, {stage: replace(options, language=dialects[stage]) for stage in sources})
    for message in dict.fromkeys(message for source in sources.values() for message in source.warnings):
        _warn_at_users_line(message)
    return {stage: shaders[stage] for stage in get_args(Stage) if stage in shaders}


def _warn_at_users_line(message: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "gsnb":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def _compile_all(sources: Mapping[Stage, SourceText], options: Mapping[Stage, SourceOptions]) -> dict[Stage, Shader]:
    shaders: dict[Stage, Shader] = {}
    front_ends = {stage: front_end_of(source, options[stage]) for stage, source in sources.items()}
    stage: Stage = "geometry"
    try:
        # The geometry stage is first, so faults in code that the stages share are reported for the one that was named.
        for stage in ("geometry", "vertex", "fragment"):
            home = stage if stage in sources else "geometry"
            if home in sources:
                source, front_end = replace(sources[home], stage=stage), front_ends[home]
                if home == stage or front_end.holds_stage(source, options[home]):
                    shaders[stage] = front_end.compile(source, options[home])
        for stage, source in sources.items():
            missing = set(get_args(Stage)).difference(shaders) if stage == "geometry" else ()
            front_ends[stage].refuse_hidden_stages(source, options[stage], missing)
    except RecursionError:
        # Each kind of nesting has its own limit, but together they can still pass Python's.
        raise ShaderError("the shader nests too deeply.", stage=stage) from None
    return shaders


def _dialect(source: SourceText, shaders: Mapping[Stage, Shader]) -> str | None:
    """One stage that can only be for Vulkan, or only be Cg, tells the same of those that leave it open."""
    language = shaders[source.stage].language
    if language == "glsl" and any(shader.conventions.clip_y_down for shader in shaders.values()):
        return "vulkan"
    if language == "hlsl" and any(shader.language == "cg" for shader in shaders.values()) and may_be_cg(source):
        return "cg"
    return None
