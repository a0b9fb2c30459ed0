"""`@geometry_shader` and the decorators of the other stages, which make shaders of Python functions."""

from __future__ import annotations

import dataclasses
import inspect
import numbers
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, overload

from gsnb.compiler.front.python.function import PythonStage
from gsnb.compiler.front.python.layouts import DeclaredLayout, DeclaredTessellation
from gsnb.errors import DataError, suggestion
from gsnb.lang import Range, vec2
from gsnb.program import Program, Source
from gsnb.schedule.stages import MAX_LEVEL

if TYPE_CHECKING:
    from gsnb.runtime.output import Output
    from gsnb.scene.effect import Effect

_HINTS = {
    "max_vertices": " gsnb counts the vertices itself.",
    "patch_size": " That comes from the data: Primitives(..., topology='patches', patch_size=16).",
}

# The control stage for a `level` that is a number. It is text, so that the editor shows it and can change it.
_EVEN = "def even(patch, level: Annotated[{kind}, Range(1, {most})] = {level}):\n    return level\n"
_EVEN_NAMES = {"Annotated": Annotated, "Range": Range, "vec2": vec2}


class CallableProgram(Program):
    """A `Program` that can be called, as a bundled effect is. Another program takes it as one of its stages."""

    def __init__(self, stage: PythonStage, control: Source = None) -> None:
        super().__init__(**dict[str, Any]({stage.stage: stage}), tess_control=control)
        vars(self).update(__name__=stage.definition.name, __doc__=stage.function.__doc__)
        vars(self)["__signature__"] = inspect.signature(stage.function)

    def run(self, data: object, uniforms: Any = None, **keywords: Any) -> Output:
        """As `Program.run`. The shader's parameters go in `uniforms`, by name."""
        for name in keywords.keys() - inspect.signature(Program.run).parameters.keys():
            raise DataError(
                f"run() has no argument '{name}'. It takes parameters in a dict: run(data, {{'{name}': ...}})."
            )
        return super().run(data, uniforms, **keywords)

    def __call__(self, data: Any, /, *values: Any, **keywords: Any) -> Effect:
        """The shader on this data, to show. The other arguments are its parameters, or else those of `Effect`."""
        from gsnb.scene.effect import Effect  # here, so that compiling and running load no pygfx

        stage = next(reversed(stages := self.python_stages.values()))
        names = list({parameter.arg: None for each in reversed(stages) for parameter in each.uniform_parameters})
        if len(values) > len(names):
            raise DataError(f"{stage.definition.name}() takes the data and {len(names)} more, but got {len(values)}.")
        uniforms = {**(keywords.pop("uniforms", None) or {}), **dict(zip(names, values, strict=False))}
        uniforms |= {name: keywords.pop(name) for name in names if name in keywords}
        for name in keywords.keys() - inspect.signature(Effect).parameters.keys():
            hint = suggestion(name, names) or f" Its parameters are {', '.join(names) or 'none'}."
            if name == "level" and stage.stage == "tess_evaluation" and not self._arguments["tess_control"]:
                hint = " For one, write @gsnb.tess_evaluation_shader(level=8)."
            raise DataError(f"{stage.definition.name}() has no parameter '{name}'.{hint}")
        assert self._variants
        return Effect(self, data, self._variants.without_nones(uniforms), **{"name": stage.definition.name, **keywords})


@overload
def geometry_shader(function: Callable[..., Any], /) -> CallableProgram: ...
@overload
def geometry_shader(
    *, input: str = ..., output: str = ..., invocations: int = ...
) -> Callable[[Callable[..., Any]], CallableProgram]: ...
def geometry_shader(
    function: Callable[..., Any] | None = None,
    /,
    *,
    input: str = "triangles",
    output: str = "triangle_strip",
    invocations: int = 1,
    **unknown: Any,
) -> Any:
    """Compiles a function that runs on the GPU for each input primitive, and calls `emit` for each new vertex.

    Its first parameter is the primitive, a sequence of vertices. The others are uniforms. `shader.run(data)` gives an
    Output, and `shader(data)` an Effect to show.

    Args:
        input: "points", "lines", "triangles", "lines_adjacency" or "triangles_adjacency".
        output: "points", "line_strip" or "triangle_strip"; or "lines" or "triangles", which need no `end_strip`.
        invocations: how many times it runs for each primitive, which `primitive.invocation` counts.
    """
    _refuse_unknown("geometry", DeclaredLayout, unknown)
    layout = DeclaredLayout(input, output, invocations)

    def compiled(function: Callable[..., Any]) -> CallableProgram:
        return CallableProgram(PythonStage(function, "geometry", layout))

    return compiled if function is None else compiled(function)


@overload
def tess_evaluation_shader(function: Callable[..., Any], /) -> CallableProgram: ...
@overload
def tess_evaluation_shader(
    *, domain: str = ..., level: Any = ..., spacing: str = ..., winding: str = ..., point_mode: bool = ...
) -> Callable[[Callable[..., Any]], CallableProgram]: ...
def tess_evaluation_shader(
    function: Callable[..., Any] | None = None,
    /,
    *,
    domain: str = "triangles",
    level: Any = None,
    spacing: str = "equal",
    winding: str = "ccw",
    point_mode: bool = False,
    **unknown: Any,
) -> Any:
    """Compiles a function of `(patch, uv)` that places each vertex of a patch that has been cut up.

    It returns the position, alone or with a dict of outputs. `patch.at(uv)` blends the patch's vertices. Further
    parameters are uniforms. `shader.run(data)` gives an Output, and `shader(data)` an Effect to show.

    Args:
        domain: "triangles", for which `uv` is the weights of the three corners; or "quads" or "isolines".
        level: the segments of each edge. A number gives the uniform `level`, with a slider, and so do two: along u
            and v of a quad, or the segments and the number of isolines. A function under `@tess_control_shader` finds
            them for each patch. None leaves them to OpenGL's `gl_TessLevel...` uniforms.
        spacing: "equal" rounds a level up. With "fractional_odd" or "fractional_even", new vertices slide in.
        winding: "ccw" keeps the side to which the patch faces, and "cw" turns it over.
        point_mode: whether to make only the vertices, as points.
    """
    _refuse_unknown("tess_evaluation", DeclaredTessellation, unknown)
    layout = DeclaredTessellation(domain, level, spacing, winding, point_mode)

    def compiled(function: Callable[..., Any]) -> CallableProgram:
        stage = PythonStage(function, "tess_evaluation", layout)
        return CallableProgram(stage, _control_for(level, stage, domain))

    return compiled if function is None else compiled(function)


def _control_for(given: Any, evaluation: PythonStage, domain: str) -> Source:
    has_level = any(each.arg == "level" for each in evaluation.uniform_parameters)
    if given is None and has_level and not evaluation.mentions("level"):
        raise DataError("a patch is cut before this function runs, so give the level to the decorator: (level=8).")
    if inspect.isfunction(given):
        return PythonStage(given, "tess_control")
    if isinstance(given, PythonStage | str | Path | None):
        return given
    is_pair = isinstance(given, tuple | list) and len(given) == 2 and domain != "triangles"
    levels = given if is_pair else [given]
    if not all(isinstance(each, numbers.Real) and 1 <= float(each) <= MAX_LEVEL for each in levels):
        raise DataError(
            f"level must be a number from 1 to {MAX_LEVEL}, two of them for quads or isolines, or a control shader; "
            f"got {given!r}"
        )
    if has_level:
        raise DataError(
            f"level={given} makes the uniform 'level', so {evaluation.definition.name}() cannot have a parameter of "
            "that name. It can read the level as patch.gl_TessLevelOuter[1]."
        )
    kind, level = ("vec2", tuple(map(float, levels))) if is_pair else ("float", float(levels[0]))
    return evaluation.with_stage("tess_control", _EVEN.format(kind=kind, most=MAX_LEVEL, level=level), _EVEN_NAMES)


def tess_control_shader(function: Callable[..., Any] | None = None, /, **unknown: Any) -> Any:
    """Makes a stage of a function that takes a patch, and then uniforms, and returns how finely to cut it.

    That is one level, or one for each of `patch.edges`; 0 drops the patch. A dict may follow, whose "inner" is the
    level inside, and whose other items become attributes of the patch. Give it to `@tess_evaluation_shader(level=...)`.
    """
    for name in unknown:
        raise DataError(
            f"@tess_control_shader takes no '{name}'. The domain and the spacing go with the evaluation shader."
        )
    return tess_control_shader if function is None else PythonStage(function, "tess_control")


def _refuse_unknown(stage: str, layout: Any, unknown: Iterable[str]) -> None:
    known = [field.name for field in dataclasses.fields(layout)]
    for name in unknown:
        hint = _HINTS.get(name) or suggestion(name, known)
        raise DataError(f"@{stage}_shader takes {', '.join(known)}, but no '{name}'.{hint}")


def vertex_shader(function: Callable[..., Any] | None = None, /) -> Any:
    """Makes a stage for `Program(vertex=...)` of a function that takes a vertex, and then uniforms.

    It returns the position, or calls `emit(position, **outputs)` once.
    """
    return vertex_shader if function is None else PythonStage(function, "vertex")


def fragment_shader(function: Callable[..., Any] | None = None, /) -> Any:
    """Makes a stage for `Program(fragment=...)` of a function that takes a fragment, and then uniforms.

    The fragment's attributes are the outputs of the stage before. It returns the colour.
    """
    return fragment_shader if function is None else PythonStage(function, "fragment")
