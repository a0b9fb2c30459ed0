"""`Program`: compiled shaders, ready to run on any data."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from gsnb.compiler.back.kernels.listing import kernel_sources
from gsnb.compiler.front import SourceOptions, compile_stages, spelt_as
from gsnb.compiler.ir.nodes import Storage, Variable
from gsnb.compiler.ir.shader import GeometryLayout
from gsnb.compiler.ir.types import Type
from gsnb.compiler.passes.link import Linked, link
from gsnb.compiler.passes.projection import projecting_uniform
from gsnb.compiler.passes.varyings import varying_of
from gsnb.compiler.plan import Plan
from gsnb.compiler.uniforms import Uniform
from gsnb.errors import DataError
from gsnb.geometry.arrays import whole_number
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.roles import attribute_role
from gsnb.runtime.bindings import Bindings
from gsnb.runtime.draw import draw_source, drawn_outputs, render_image
from gsnb.runtime.expansion.inputs import match_inputs
from gsnb.runtime.expansion.runner import RUN_LOCK, Expansion
from gsnb.runtime.expansion.trace import Trace, trace
from gsnb.runtime.output import Output
from gsnb.runtime.rounding import check_rounding, refuse_origin
from gsnb.summary import summary_html

Source: TypeAlias = str | Path | None
Uniforms: TypeAlias = Mapping[str, Any] | None


@dataclass(frozen=True, slots=True)
class Port:
    """An input or an output of a program. `role` is what its name says that it holds, if anything."""

    name: str
    type: Type
    role: str | None

    def __repr__(self) -> str:
        return f"<{self.type} {self.name}>"


class Program:
    """A geometry shader, with the vertex and fragment shaders around it. It compiles at once, and never changes.

    Args:
        geometry: source text, or a `Path` to a file. None passes primitives through.
        vertex: likewise. None hands the attributes straight to the geometry stage.
        fragment: likewise. None shades with a default.
        language: "glsl", "hlsl", "cg" or "wgsl", where a file's ending or the text leaves doubt.
        entry: the name of the geometry stage's entry point, or a mapping from stages to names.
        input, output, max_vertices: the layout, for dialects in which the host sets it.
        defines: macros, as in `{"STEPS": 4}`.
        include_dirs: folders in which `#include` looks.
        bind: the attribute for a shader input, or the role for a uniform, where its name does not tell.
    """

    linked: Linked
    expansion: Expansion
    _arguments: dict[str, Any]

    def __init__(
        self,
        geometry: Source = None,
        *,
        vertex: Source = None,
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
        options = SourceOptions(language, entry, input, output, max_vertices, defines, include_dirs)
        stages = compile_stages(geometry, vertex, fragment, options)
        with spelt_as(stages):
            linked = link(stages, {} if bind is None else bind)
        vars(self).update(linked=linked, expansion=Expansion(linked), _arguments=arguments)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A Program never changes, so {name!r} cannot be set. See replace().")

    def __repr__(self) -> str:
        layout = self.layout
        does = f"{layout.input} to {layout.output}, {self.plan.kind} plan" if layout else "passes primitives through"
        return f"<Program: {does}; uniforms: {', '.join(self.uniforms) or 'none'}>"

    def _repr_html_(self) -> str:
        headline, notes = "passes primitives through", []
        if layout := self.layout:
            headline = f"{layout.input} → {layout.output}, max_vertices = {layout.max_vertices}"
            headline += f", invocations = {layout.invocations}" * (layout.invocations > 1)
            notes = [f"{self.plan.reason} Passes: {', '.join(self.plan.passes)}."]
        sections = {
            title: [(port.name, str(port.type), port.role or "") for port in ports.values()]
            for title, ports in (("inputs", self.inputs), ("outputs", self.outputs))
        }
        sections["uniforms"] = [(u.name, str(u.type), u.remark(u.default)) for u in self.uniforms.values()]
        return summary_html("Program", headline, notes, sections)

    def replace(self, **changes: Any) -> Program:
        """A new program from the same arguments, with some changed: `program.replace(geometry=edited_text)`."""
        arguments = self._arguments | changes
        replaced = (self._arguments.get(name) for name in changes)
        folders = [source.parent for source in replaced if isinstance(source, Path)]
        arguments["include_dirs"] = [*folders, *arguments["include_dirs"]]
        return Program(**arguments)

    # Reflection

    @property
    def uniforms(self) -> Mapping[str, Uniform]:
        return MappingProxyType(self.linked.uniforms)

    @cached_property
    def inputs(self) -> Mapping[str, Port]:
        """The attributes that the program takes."""
        return _ports(v for v in self.linked.vertex.stored_in(Storage.INPUT) if not varying_of(v).system)

    @cached_property
    def outputs(self) -> Mapping[str, Port]:
        """What each emitted vertex carries."""
        return _ports((self.linked.geometry or self.linked.vertex).stored_in(Storage.OUTPUT))

    @property
    def layout(self) -> GeometryLayout | None:
        """The geometry stage's `input`, `output`, `max_vertices` and `invocations`."""
        return self.linked.geometry.layout if self.linked.geometry else None

    @property
    def sources(self) -> dict[str, str]:
        """The text of each stage that was given."""
        stages = self.linked.stages
        return {shader.stage: shader.text for shader in (stages.vertex, stages.geometry, stages.fragment) if shader}

    @cached_property
    def expansion_reads(self) -> frozenset[str]:
        """The uniforms that an Output can depend on."""
        return frozenset(name for name, uniform in self.uniforms.items() if set(uniform.stages) - {"fragment"})

    @property
    def plan(self) -> Plan:
        """Which passes run, and why."""
        return self.expansion.kernels(self.expansion.pair(self.linked.geometry_for("triangles"))).plan

    @cached_property
    def wgsl(self) -> str:
        """The generated compute shader that writes the vertices. `wgsl_passes` has the others too."""
        return kernel_sources(self.plan)["write"]

    @cached_property
    def wgsl_passes(self) -> Mapping[str, str]:
        """The WGSL module of each generated pass, and of drawing if there are positions to draw."""
        plan = self.plan
        sources = kernel_sources(plan)
        if plan.layout.find_system("gl_Position"):
            sources["draw"] = draw_source(self.linked, plan.layout, plan.geometry.topology)
        return MappingProxyType(sources)

    def match(self, data: object) -> dict[str, str]:
        """The attribute of `data` that each shader input would read."""
        matches = match_inputs(self.linked, self.expansion.resolve(data)[0])
        return {variable.name: attribute for variable, attribute in matches.items()}

    @property
    def bindings(self) -> Bindings:
        return self.expansion.bindings

    # Running

    @cached_property
    def _projection(self) -> str | None:
        return projecting_uniform(self.linked)

    def _accepted(self, data: object) -> Primitives | Output:
        """The data, unless the user's shaders would get numbers that float32 has visibly ruined."""
        given = self.expansion.resolve(data)[0]
        if self.sources:
            refuse_origin(given)
            check_rounding(self.linked, given)
        return given

    def check(self, data: object, uniforms: Uniforms = None, *, instances: int = 1) -> None:
        """Raises what `run` would raise about its arguments, and runs nothing."""
        with RUN_LOCK:
            self.expansion.launch(self._accepted(data), uniforms, instances)

    def run(
        self, data: object, uniforms: Uniforms = None, *, instances: int = 1, keep: Iterable[str] | None = None
    ) -> Output:
        """Expands `data` on the GPU. `keep` is for drawing: it names the only outputs of stream 0 worth storing."""
        if isinstance(keep, str) or not isinstance(keep, Iterable | None):
            raise DataError(f"keep must be a list of the names of outputs, but got {keep!r}.")
        with RUN_LOCK:
            kept = None if keep is None else frozenset(map(str, keep))
            given = self._accepted(data)
            output = self.expansion.run(self.expansion.launch(given.centered(), uniforms, instances, kept))
            output.projection = self._projection or (given.projection if isinstance(given, Output) else None)
            output.has_fragment_shader = self.linked.fragment is not None
            return output.moved(given.origin) if given.origin.any() else output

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
            output = self.run(data, uniforms, instances=instances, keep=drawn_outputs(self.linked))
            refuse_origin(output)
            settings = self.linked.settings | settings
            return render_image(
                self.linked, self.bindings, output, uniforms, size=size, background=background, **settings
            )

    def trace(
        self, data: object, uniforms: Uniforms = None, primitive: int = 0, *, instance: int = 0, instances: int = 1
    ) -> Trace:
        """Runs one input primitive, and gives what it received and every emit that it made."""
        instances = max(whole_number(instances, "instances"), whole_number(instance, "instance") + 1)
        with RUN_LOCK:
            return trace(self.expansion.launch(self._accepted(data), uniforms, instances), primitive, instance)

    def profile(self, data: object, uniforms: Uniforms = None, *, instances: int = 1) -> dict[str, float]:
        """The seconds that each pass of a run takes, once its pipelines are built and its pattern is known."""
        with RUN_LOCK:
            launch = self.expansion.launch(self._accepted(data), uniforms, instances)
            self.expansion.run(launch)
            launch.timings = dict.fromkeys(launch.kernels.plan.passes, 0.0)
            self.expansion.run(launch)
            return launch.timings

    def footprint(self, data: object, uniforms: Uniforms = None, *, instances: int = 1) -> dict[str, int]:
        """The bytes that each pass of a run fills."""
        with RUN_LOCK:
            return self.expansion.footprint(self.expansion.launch(self._accepted(data), uniforms, instances))


def _ports(variables: Iterable[Variable]) -> Mapping[str, Port]:
    def role(variable: Variable) -> str | None:
        names = (varying_of(variable).system or variable.name, varying_of(variable).key, *variable.aliases)
        return next(filter(None, map(attribute_role, names)), None)

    return MappingProxyType(
        {variable.name: Port(variable.name, variable.type, role(variable)) for variable in variables}
    )
