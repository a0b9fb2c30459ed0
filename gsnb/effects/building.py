"""From the names of bundled shader files to an `Effect`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, ParamSpec

from gsnb.errors import DataError
from gsnb.program import Program
from gsnb.scene.effect import Effect
from gsnb.scene.options import check_keywords
from gsnb.scene.roles import usual_space

_Arguments = ParamSpec("_Arguments")

_STAGES = {".vert": "vertex", ".geom": "geometry", ".frag": "fragment"}


def shader_path(name: str) -> Path:
    """Where a bundled shader file is, such as `"displace.geom"` or `"include/noise.glsl"`."""
    return Path(str(files("gsnb.shaders"))) / name


@functools.lru_cache(maxsize=64)
def bundled(*names: str, **defines: bool | int) -> Program:
    """The program of some bundled files, each a stage by its ending. A macro that is False stays undefined."""
    stages: dict[str, Any] = {"geometry": None} | {_STAGES[Path(name).suffix]: shader_path(name) for name in names}
    macros = {name: int(value) for name, value in defines.items() if value is not False}
    return Program(**stages, defines=macros)


def declared(program: Program, uniforms: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the values that are not None and that this variant of a shader declares."""
    return {name: value for name, value in uniforms.items() if value is not None and name in program.uniforms}


def controls_for(
    program: Program, ranges: Mapping[str, tuple[float, float]] | None = None, hidden: Iterable[str] = ()
) -> dict[str, Any]:
    """Sliders with these ranges, and no control for the hidden uniforms, as far as the program declares them."""
    controls = {name: {"range": ends} for name, ends in (ranges or {}).items()} | dict.fromkeys(hidden)
    return {name: control for name, control in controls.items() if name in program.uniforms}


def ready_made(make: Callable[_Arguments, Effect]) -> Callable[_Arguments, Effect]:
    """Checks the keywords of an effect's function, and applies `controls=` and `uniforms=` once it has all passes."""

    @functools.wraps(make)
    def made(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Effect:
        check_keywords(keywords, make, Effect)
        controls: Any = keywords.pop("controls", None)
        uniforms: Any = keywords.pop("uniforms", None)
        effect = make(*arguments, **keywords)
        effect.change_controls(controls)
        effect.uniforms.update(uniforms or {})
        return effect

    return made


def build(
    name: str,
    program: Program,
    data: object,
    uniforms: Mapping[str, Any],
    options: Mapping[str, Any],
    *,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    hidden: Iterable[str] = (),
    kind: type[Effect] = Effect,
    **defaults: Any,
) -> Effect:
    """An effect with the user's `options` laid over its own name and `defaults`."""
    options = {"name": name, **defaults, **options}
    if options.get("material") is not None and (options.get("space") or usual_space(program.linked)) == "clip":
        raise DataError(f"material: {name} emits positions on the screen, so only its own shader can draw it.")
    return kind(program, data, declared(program, uniforms), controls=controls_for(program, ranges, hidden), **options)
