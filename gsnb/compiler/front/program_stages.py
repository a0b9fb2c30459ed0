"""Compiling the stages of one program, each with the front end of its language."""

from __future__ import annotations

import inspect
import os
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias, get_args

from gsnb.compiler.front import signs
from gsnb.compiler.front.glsl import held_stages
from gsnb.compiler.front.glsl.language import compile_glsl
from gsnb.compiler.front.python.formats import DataFormats
from gsnb.compiler.front.python.function import PythonStage
from gsnb.compiler.front.source_options import SourceOptions, check_choice
from gsnb.compiler.front.text.source import SourceText, read_source, without_comments
from gsnb.compiler.ir.shader import Shader, Stages
from gsnb.errors import ShaderError
from gsnb.schedule.stages import TESSELLATION_STAGES, Language, Stage

Given: TypeAlias = str | os.PathLike[str] | PythonStage | None


@dataclass(frozen=True, slots=True)
class FrontEnd:
    compile: Callable[[SourceText, SourceOptions], Shader]
    # Whether a text that was given for another stage also holds the source's stage.
    holds_stage: Callable[[SourceText, SourceOptions], bool]
    # Raises if a compiled text hides a stage behind a macro: one that cannot run, or one of those named.
    refuse_hidden_stages: Callable[[SourceText, SourceOptions, Collection[Stage]], None] = lambda *_: None


# The stages whose texts are searched for those that are not given.
_HOMES: tuple[Stage, ...] = ("geometry", "tess_evaluation", "tess_control")
# GLSL, with the conventions of one API whatever its text suggests.
_GLSL_DIALECTS = ("opengl", "vulkan")


def _front_end(language: Language) -> FrontEnd:
    """Importing all of them would add a tenth to the time of the first figure."""
    if language == "wgsl":
        from gsnb.compiler.front.wgsl import language as wgsl

        return FrontEnd(wgsl.compile_wgsl, wgsl.holds_stage)
    if language in ("hlsl", "cg"):
        from gsnb.compiler.front.hlsl import language as hlsl

        return FrontEnd(hlsl.compile_cg if language == "cg" else hlsl.compile_hlsl, hlsl.holds_stage)
    return FrontEnd(compile_glsl, held_stages.holds_stage, held_stages.refuse_hidden_stages)


def _language_of(source: SourceText, options: SourceOptions) -> Language:
    check_choice("language", options.dialect, (*signs.ENDINGS, *_GLSL_DIALECTS))
    named = "glsl" if options.dialect in _GLSL_DIALECTS else options.dialect
    ending = source.path.suffix.lower() if source.path else None
    for name, endings in signs.ENDINGS.items():
        if name == named or (named is None and ending in endings):
            return name
    code = without_comments(source.text)
    return next((name for name, pattern in signs.PATTERNS.items() if re.search(pattern, code)), "glsl")


def _may_be_cg(source: SourceText) -> bool:
    """For a source that was taken as HLSL: whether neither its file's ending nor its text rules out Cg."""
    is_named = source.path is not None and source.path.suffix.lower() in signs.ENDINGS["hlsl"]
    return not is_named and not re.search(signs.DIRECT3D, without_comments(source.text))


def compile_stages(given: Mapping[Stage, Given], options: SourceOptions, formats: DataFormats | None = None) -> Stages:
    """A stage that is not given is taken from a geometry or tessellation shader's text. `formats` is for Python."""
    sources = {
        stage: read_source(text, stage) for stage, text in given.items() if not isinstance(text, PythonStage | None)
    }
    shaders = _compile_all(sources, dict.fromkeys(sources, options))
    settled = {stage: _with_dialect(source, options, shaders.values()) for stage, source in sources.items()}
    if any(each is not options for each in settled.values()):
        shaders = _compile_all(sources, settled)
    for message in dict.fromkeys(message for source in sources.values() for message in source.warnings):
        _warn_at_users_line(message)
    functions = {stage: each for stage, each in given.items() if isinstance(each, PythonStage)}
    if not functions:
        return {stage: shaders[stage] for stage in get_args(Stage) if stage in shaders}
    from gsnb.compiler.front.python.stages import with_python_stages  # as late as the other front ends

    return with_python_stages(shaders, functions, options, formats or DataFormats())


def _warn_at_users_line(message: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "gsnb":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def _compile_all(sources: Mapping[Stage, SourceText], options: Mapping[Stage, SourceOptions]) -> dict[Stage, Shader]:
    shaders: dict[Stage, Shader] = {}
    front_ends = {stage: _front_end(_language_of(source, options[stage])) for stage, source in sources.items()}
    stage: Stage = "geometry"
    try:
        # The geometry stage is first, so faults in code that the stages share are reported for the one that was named.
        for stage in sorted(get_args(Stage), key=lambda each: each != "geometry"):
            homes = [stage] if stage in sources else [home for home in _HOMES if home in sources]
            for home in homes:
                source, front_end = replace(sources[home], stage=stage), front_ends[home]
                if home == stage or front_end.holds_stage(source, options[home]):
                    shaders |= _compiled(front_end, source, options[home])
                    break
        for stage, source in sources.items():
            missing = set(get_args(Stage)).difference(shaders) if stage in _HOMES else ()
            front_ends[stage].refuse_hidden_stages(source, options[stage], missing)
    except RecursionError:
        # Each kind of nesting has its own limit, but together they can still pass Python's.
        raise ShaderError("the shader nests too deeply.", stage=stage) from None
    return shaders


def _compiled(front_end: FrontEnd, source: SourceText, options: SourceOptions) -> dict[Stage, Shader]:
    """The source's stage; or nothing for a first text that tessellates and has no geometry shader."""
    try:
        return {source.stage: front_end.compile(source, options)}
    except ShaderError:
        is_optional = source.stage == "geometry" and not front_end.holds_stage(source, options)
        if is_optional and any(
            front_end.holds_stage(replace(source, stage=each), options) for each in TESSELLATION_STAGES
        ):
            return {}
        raise


def _with_dialect(source: SourceText, options: SourceOptions, shaders: Collection[Shader]) -> SourceOptions:
    """If one stage can only be Vulkan GLSL, or only Cg, then stages whose text leaves that open are too."""
    if options.dialect not in (None, "glsl"):
        return options
    if any(shader.conventions.clip_y_down for shader in shaders) and _language_of(source, options) == "glsl":
        return replace(options, language="vulkan")
    is_with_cg = any(shader.language == "cg" for shader in shaders)
    if is_with_cg and _language_of(source, options) == "hlsl" and _may_be_cg(source):
        return replace(options, language="cg")
    return options
