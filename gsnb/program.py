"""`Program`: compiled shaders, ready to run on any data."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, wraps
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast, get_args

from numpy.typing import ArrayLike

from gsnb.compiler.compiled import CompiledProgram, compile_program
from gsnb.compiler.front import SourceOptions
from gsnb.compiler.front.python.formats import DataFormats
from gsnb.compiler.front.python.function import PythonStage
from gsnb.compiler.plan import Plan
from gsnb.errors import DataError, ShaderError
from gsnb.geometry.checks import whole_number
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import attribute_role
from gsnb.runtime.bindings import Bindings
from gsnb.runtime.debugging.debugger import Arguments, Debugger
from gsnb.runtime.debugging.findings import Finding
from gsnb.runtime.draw import render_image
from gsnb.runtime.expansion.inputs import match_inputs
from gsnb.runtime.expansion.runner import RUN_LOCK, Expansion
from gsnb.runtime.expansion.trace import Trace
from gsnb.runtime.output import Output, is_list_of_data
from gsnb.runtime.rounding import check_rounding, refuse_origin
from gsnb.schedule.interface import Interface, Port, Uniform
from gsnb.schedule.stages import GeometryLayout, Stage, TessellationLayout
from gsnb.summary import summary_html
from gsnb.variants import Variants, as_data

Source: TypeAlias = "str | Path | PythonStage | Program | None"
Uniforms: TypeAlias = Mapping[str, Any] | None
_Method = TypeVar("_Method", bound=Callable[..., Any])


def _typed_by_data(method: _Method) -> _Method:
    """Hands the call on to the variant of a Python shader that suits the data and the values."""

    @wraps(method)
    def typed(self: Program, data: object, uniforms: Uniforms = None, *others: Any, **options: Any) -> Any:
        if self._variants is not None:
            uniforms = self._variants.without_nones(uniforms)
            self = self.for_data(data := data if is_list_of_data(data) else as_data(data), uniforms)
            uniforms = self._with_default_arrays(uniforms)
        return method(self, data, uniforms, *others, **options)

    return cast(_Method, typed)


class Program:
    """A geometry shader, with the other stages around it. It compiles at once, and never changes.

    Args:
        geometry: source text, a `Path` to a file, or a decorated Python function. None passes primitives through.
        vertex: likewise. None hands the attributes straight to the geometry stage.
        tess_control, tess_evaluation: likewise. With the second, the data is taken as patches. Without the first,
            the levels are the uniforms `gl_TessLevelOuter` and `gl_TessLevelInner`.
        fragment: likewise. None shades with a default.
        language: "glsl", "hlsl", "cg" or "wgsl", where a file's ending or the text leaves doubt. "opengl" and
            "vulkan" are GLSL for that API.
        entry: the name of the geometry stage's entry point, or a mapping from stages, and "pass", to names.
        input, output, max_vertices: the layout, for dialects in which the host sets it.
        defines: macros, as in `{"STEPS": 4}`.
        include_dirs: folders in which `#include` looks.
        bind: the attribute for a shader input, or the role for a uniform, where its name does not tell.
    """

    compiled: CompiledProgram
    interface: Interface
    expansion: Expansion
    _arguments: dict[str, Any]
    _variants: Variants[Program] | None  # of a program with a stage in Python
    _formats: DataFormats

    def __init__(
        self,
        geometry: Source = None,
        *,
        vertex: Source = None,
        tess_control: Source = None,
        tess_evaluation: Source = None,
        fragment: Source = None,
        language: str | None = None,
        entry: str | Mapping[str, str] | None = None,
        input: str | None = None,
        output: str | None = None,
        max_vertices: int | None = None,
        defines: Mapping[str, object] | None = None,
        include_dirs: Sequence[str | os.PathLike[str]] = (),
        bind: Mapping[str, str | None] | None = None,
    ) -> None:
        arguments = {name: value for name, value in locals().items() if name != "self"}
        for stage in get_args(Stage):
            if isinstance(arguments[stage], Program):  # a decorated Python function is a Program of its own
                arguments[stage] = arguments[stage]._stage_for(stage)
        if isinstance(tess_evaluation, Program):  # its decorator may have made a control stage, for `level=`
            arguments["tess_control"] = tess_control or tess_evaluation._arguments["tess_control"]
        vars(self)["_arguments"] = arguments
        stages, bound = list(self.python_stages.values()), bind if isinstance(bind, Mapping) else {}
        vars(self)["_variants"] = Variants(stages, bound, self._variant) if stages else None
        try:
            self._compile(DataFormats())
        except ShaderError:
            # Without data, a type may have been guessed wrongly. If the fault is real, it shows again with data.
            if not (self._formats.is_guessed or any(not stage.snapshot.is_complete for stage in stages)):
                raise
        else:
            if self._variants:
                self._variants.offer(self._formats, self)

    def _stage_for(self, stage: Stage) -> Source:
        """What to compile when this program is passed as `stage`. A wrong stage is handed on, to be refused."""
        stages = self.python_stages
        return stages.get(stage) or stages.get("tess_evaluation") or stages.get("geometry") or self

    def _compile(self, formats: DataFormats) -> None:
        vars(self)["_formats"], given = formats, self._arguments
        options = SourceOptions(**{each.name: given[each.name] for each in dataclasses.fields(SourceOptions)})
        bind = {} if given["bind"] is None else given["bind"]
        compiled = compile_program({stage: given[stage] for stage in get_args(Stage)}, options, bind, formats)
        vars(self).update(compiled=compiled, interface=compiled.interface, expansion=Expansion(compiled))

    def _variant(self, formats: DataFormats) -> Program:
        variant = object.__new__(Program)
        vars(variant).update(_arguments=self._arguments, _variants=self._variants)
        variant._compile(formats)
        return variant

    def for_data(self, data: object, uniforms: Uniforms = None) -> Program:
        """The program as it runs on these: this one, unless a stage is in Python and takes its types from them."""
        if self._variants is None:
            return self
        return self._variants.get(as_data(data[0] if is_list_of_data(data) else data), uniforms, self._formats)

    if not TYPE_CHECKING:  # a type checker that saw __getattr__ would accept any misspelt name

        def __getattr__(self, name: str) -> object:
            if name in ("compiled", "interface", "expansion"):
                raise DataError("This program takes its types from its data. Ask program.for_data(data) instead.")
            raise AttributeError(f"'Program' object has no attribute {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A Program never changes, so {name!r} cannot be set. See replace().")

    def __repr__(self) -> str:
        if "compiled" not in vars(self):
            return "<Program: it takes its types from its data>"
        layout = self.layout
        does = f"{layout.input} to {layout.output}, {self.plan.kind} plan" if layout else "passes primitives through"
        return f"<Program: {does}; uniforms: {', '.join(self.uniforms) or 'none'}>"

    def _repr_html_(self) -> str | None:
        if "compiled" not in vars(self):
            return None
        headline, notes = "passes primitives through", []
        if layout := self.layout:
            headline = f"{layout.input} → {layout.output}, max_vertices = {layout.max_vertices}"
            headline += f", invocations = {layout.invocations}" if layout.invocations > 1 else ""
            notes = [f"{self.plan.reason} Passes: {', '.join(self.plan.passes)}."]
        sections = {
            "inputs": [(port.name, port.type_name, port.role or "") for port in self.inputs.values()],
            "outputs": [(port.name, port.type_name, port.role or "") for port in self.outputs.values()],
            "uniforms": [(u.name, u.type_name, u.remark(u.default)) for u in self.uniforms.values()],
        }
        return summary_html("Program", headline, notes, sections)

    def replace(self, **changes: Any) -> Program:
        """A new program from the same arguments, with some changed: `program.replace(geometry=edited_text)`."""
        arguments = self._arguments | changes
        for name, stage in self.python_stages.items():
            if isinstance(text := changes.get(name), str) and re.search(r"\bdef\b", text):
                arguments[name] = stage.edited(text)
        replaced = (self._arguments.get(name) for name in changes)
        folders = [source.parent for source in replaced if isinstance(source, Path)]
        arguments["include_dirs"] = [*folders, *arguments["include_dirs"]]
        return Program(**arguments)

    # Reflection

    @property
    def uniforms(self) -> Mapping[str, Uniform]:
        return MappingProxyType(self.interface.uniforms)

    @cached_property
    def inputs(self) -> Mapping[str, Port]:
        """The attributes that the program takes."""
        return MappingProxyType({port.name: port for port in self.interface.inputs})

    @cached_property
    def outputs(self) -> Mapping[str, Port]:
        """What each emitted vertex carries."""
        return MappingProxyType({port.name: port for port in self.interface.outputs})

    @property
    def layout(self) -> GeometryLayout | None:
        """The geometry stage's `input`, `output`, `max_vertices` and `invocations`. Tessellation takes "patches"."""
        return self.interface.geometry

    @property
    def tessellation(self) -> TessellationLayout | None:
        """The `domain`, `spacing`, `winding` and `point_mode`, and the `vertices` that the control stage gives."""
        return self.interface.tessellation

    @property
    def sources(self) -> dict[str, str]:
        """The text of each stage that was given."""
        return {source.stage: source.text for source in self.interface.sources}

    @property
    def python_stages(self) -> dict[str, PythonStage]:
        return {name: each for name, each in self._arguments.items() if isinstance(each, PythonStage)}

    @cached_property
    def expansion_reads(self) -> frozenset[str]:
        """The uniforms that a stage before the fragment stage reads, and so that an Output can depend on."""
        return frozenset(name for name, uniform in self.uniforms.items() if set(uniform.stages) - {"fragment"})

    @property
    def default_arrays(self) -> Mapping[str, object]:
        """What the buffers and textures of a Python shader hold where they are not set."""
        return self.compiled.default_arrays

    @property
    def plan(self) -> Plan:
        """Which passes run, and why."""
        return self.compiled.plan

    @cached_property
    def wgsl(self) -> str:
        """The generated compute shader that writes the vertices. `wgsl_passes` has the others too."""
        return self.wgsl_passes["write"]

    @cached_property
    def wgsl_passes(self) -> Mapping[str, str]:
        """The WGSL module of each pass, and of drawing if there are positions to draw."""
        return MappingProxyType(self.compiled.listing())

    def match(self, data: object) -> dict[str, str]:
        """The attribute of `data` that each shader input would read."""
        program = self.for_data(data)
        matches = match_inputs(program.interface, program.expansion.resolve(data)[0])
        return {wanted.name: attribute for wanted, attribute in matches.items()}

    def hands_on_texcoords(self, data: Primitives | Output) -> bool:
        """Whether it makes triangles with texture coordinates from those of `data`, so that its images still fit."""
        makes_triangles = not self.layout or self.layout.topology == "triangles"
        is_emitted = any(port.role == "texcoords" for port in self.outputs.values())
        return makes_triangles and is_emitted and "texcoords" in map(attribute_role, self.match(data).values())

    @property
    def bindings(self) -> Bindings:
        return self.expansion.bindings

    # Running

    def _with_default_arrays(self, uniforms: Uniforms) -> Uniforms:
        can_add = self.default_arrays and isinstance(uniforms, Mapping | None)
        return {**self.default_arrays, **(uniforms or {})} if can_add else uniforms

    def _accepted(self, data: object) -> Primitives | Output:
        """The data, unless the user's shaders would get numbers that float32 has visibly ruined."""
        given = self.expansion.resolve(data)[0]
        if self.interface.sources:
            refuse_origin(given)
            check_rounding(self.interface, given)
        return given

    @_typed_by_data
    def check(self, data: object, uniforms: Uniforms = None, *, instances: int = 1) -> None:
        """Raises what `run` would raise about its arguments, and runs nothing."""
        with RUN_LOCK:
            self.expansion.prepare(self._accepted(data), uniforms, instances)

    @_typed_by_data
    def run(
        self,
        data: object,
        uniforms: Uniforms = None,
        *,
        instances: int = 1,
        keep: Iterable[str] | None = None,
        for_drawing: bool = False,
    ) -> Output:
        """Expands `data` on the GPU. `keep` names the only outputs of stream 0 worth storing.

        Transform feedback has one order of corners. `for_drawing` starts each triangle of a strip at its provoking
        vertex, the one that gives its flat values, where the shader's API takes those from the first.
        """
        if keep is not None and (isinstance(keep, str) or not isinstance(keep, Iterable)):
            raise DataError(f"keep must be a list of the names of outputs, but got {keep!r}.")
        with RUN_LOCK:
            variant: dict[str, Any] = {} if keep is None else {"keep": tuple(sorted(map(str, keep)))}
            if for_drawing and self.interface.needs_first_provoking:
                variant["provoking"] = "first"
            given = self._accepted(data)
            # Only a program without shaders accepts data with an origin, which it carries through.
            centered = given if self.interface.sources else given.centered()
            output = self.expansion.run(self.expansion.prepare(centered, uniforms, instances, **variant))
            output.projection = self.interface.projection or (given.projection if isinstance(given, Output) else None)
            output.has_fragment_shader = self.interface.source("fragment") is not None
            output.images = given.images if given.images and self.hands_on_texcoords(given) else None
            return output if centered is given else output.moved(given.origin)

    @_typed_by_data
    def render(
        self,
        data: object,
        uniforms: Uniforms = None,
        *,
        size: Sequence[int] = (640, 480),
        background: ArrayLike = (0, 0, 0, 1),
        instances: int = 1,
        **settings: Any,
    ) -> Any:
        """The whole pipeline as OpenGL draws it: `(height, width, 4)` uint8, top row first."""
        with RUN_LOCK:
            self.expansion.refuse_missing(data, uniforms, draws=True)
            drawn = self.interface.drawn_outputs
            # With nothing to leave out, the schedule and the counts of a plain run serve here too.
            needs_all = all(port.name in drawn and not port.varying.stream for port in self.interface.outputs)
            keep = None if needs_all else drawn
            output = self.run(data, uniforms, instances=instances, keep=keep, for_drawing=True)
            refuse_origin(output)
            settings = {**self.interface.settings, **settings}
            return render_image(
                self.compiled, self.bindings, output, uniforms, size=size, background=background, **settings
            )

    def export(self, folder: str | os.PathLike[str], data: object = None, uniforms: Uniforms = None) -> Path:
        """Writes the WGSL, its schedule, a JavaScript host and an example page, for use without Python.

        `data` is the example's, and says which attributes are per instance. `uniforms` become the first values.
        """
        from gsnb.web.export import export

        program = self if data is None else self.for_data(data, uniforms)
        return export(program, folder, data, program._with_default_arrays(uniforms))

    @_typed_by_data
    def trace(
        self, data: object, uniforms: Uniforms = None, primitive: int = 0, *, instance: int = 0, instances: int = 1
    ) -> Trace:
        """Runs one input primitive, and gives what it received, every emit that it made, and its `.steps`."""
        instances = max(whole_number(instances, "instances"), whole_number(instance, "instance") + 1)
        return self.debugger.trace(Arguments(self._accepted(data), uniforms, instances), primitive, instance)

    @cached_property
    def debugger(self) -> Debugger:
        return Debugger(self.compiled.for_debugging(), self.expansion)

    @_typed_by_data
    def diagnose(self, data: object, uniforms: Uniforms = None, *, instances: int = 1) -> list[Finding]:
        """Searches every primitive for indices out of range, reads of unset variables, and places that make a NaN."""
        return self.debugger.diagnose(Arguments(self._accepted(data), uniforms, instances))

    @_typed_by_data
    def profile(self, data: object, uniforms: Uniforms = None, *, instances: int = 1) -> dict[str, float]:
        """The seconds that each pass of a run takes, once its pipelines are built and its pattern is known."""
        with RUN_LOCK:
            job = self.expansion.prepare(self._accepted(data), uniforms, instances)
            timings = dict.fromkeys(self.plan.passes, 0.0)
            self.expansion.run(job)
            self.expansion.run(dataclasses.replace(job, timings=timings))
            return timings

    @_typed_by_data
    def footprint(self, data: object, uniforms: Uniforms = None, *, instances: int = 1) -> dict[str, int]:
        """The bytes that each pass of a run fills."""
        with RUN_LOCK:
            return self.expansion.footprint(self.expansion.prepare(self._accepted(data), uniforms, instances))
