"""Compiling the stages of one program."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TypeAlias

from gsnb.compiler.front.languages import FRONT_ENDS, front_end_of
from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.front.spelling import respelled
from gsnb.compiler.front.text.source import Source, read_source
from gsnb.compiler.ir.shader import Shader, Stage, Stages
from gsnb.errors import ShaderError

Given: TypeAlias = str | os.PathLike[str] | None


def compile_stages(geometry: Given, vertex: Given, fragment: Given, options: SourceOptions) -> Stages:
    """A stage that is not given is taken from the geometry shader's text, if that holds it."""
    shared = None if geometry is None else read_source(geometry, "geometry")

    def other_stage(given: Given, stage: Stage) -> Shader | None:
        if given is not None:
            return _compile(read_source(given, stage), options)
        return _compile(replace(shared, stage=stage), options, optional=True) if shared else None

    # Faults in code that the stages share are then reported for the stage that the user named.
    compiled = _compile(shared, options) if shared else None
    return Stages(other_stage(vertex, "vertex"), compiled, other_stage(fragment, "fragment"))


def spelt_as(stages: Stages) -> AbstractContextManager[None]:
    """Within it, errors name types as the program's language does."""
    languages = {shader.language for shader in (stages.vertex, stages.geometry, stages.fragment) if shader}
    return respelled(FRONT_ENDS[languages.pop() if len(languages) == 1 else "glsl"].respell)


def _compile(source: Source, options: SourceOptions, *, optional: bool = False) -> Shader | None:
    front_end = front_end_of(source, options)
    try:
        if optional and not front_end.holds_stage(source, options):
            return None
        return front_end.compile(source, options)
    except RecursionError:
        # Each kind of nesting has its own limit, but together they can still pass Python's.
        raise ShaderError("the shader nests too deeply.", stage=source.stage) from None
