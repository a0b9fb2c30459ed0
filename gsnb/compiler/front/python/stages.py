"""Compiles a program's Python stages in the pipeline's order, since each takes its types from the one before."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

from gsnb.compiler.front.python.formats import DataFormats
from gsnb.compiler.front.python.function import PythonStage
from gsnb.compiler.front.python.inputs import patch_values
from gsnb.compiler.front.python.layouts import Surroundings
from gsnb.compiler.front.python.lowering import Hindsight, compile_python
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.shader import Shader, Stages
from gsnb.compiler.passes.tessellation_link import CORNERS
from gsnb.compiler.passes.varyings import fed_inputs, for_one_vertex, has_effect, varying_of
from gsnb.errors import DataError
from gsnb.schedule.stages import TESSELLATION_STAGES, Stage, TessellationLayout
from gsnb.schedule.types import BOOL, INT, Array
from gsnb.schedule.vertex_layout import Varying

_INVOCATION = "gl_InvocationID"


def with_python_stages(
    shaders: Stages, functions: Mapping[Stage, PythonStage], options: SourceOptions, formats: DataFormats
) -> Stages:
    """All the stages in order, of which `shaders` are compiled already."""
    for stage, function in functions.items():
        if function.stage != stage:
            raise DataError(f"{stage} got {function!r}. Pass it as {function.stage}=, or change its decorator.")
    # Stages share a parameter by its name, so what one finds out about its type holds for those before it too.
    shared = Hindsight()
    while True:
        known = len(shared.samplers) + len(shared.whole)
        ordered = _compiled(shaders, functions, options, formats, shared)
        if len(functions) < 2 or known == len(shared.samplers) + len(shared.whole):
            return ordered


def _compiled(
    shaders: Stages,
    functions: Mapping[Stage, PythonStage],
    options: SourceOptions,
    formats: DataFormats,
    shared: Hindsight,
) -> Stages:
    domain = _domain(shaders, functions.get("tess_evaluation"))
    patch_size = formats.patch_size or CORNERS[domain]
    ordered: dict[Stage, Shader] = {}
    for stage in get_args(Stage):
        if stage not in functions:
            ordered |= {stage: shaders[stage]} if stage in shaders else {}
            continue
        # A control stage that emits no points of its own leaves the patch as it is.
        producers = [each for each in ordered.values() if each.stage != "tess_control" or _layout(each).vertices]
        around = Surroundings(producers[-1] if producers else None)
        if stage in TESSELLATION_STAGES:
            given_points = _layout(control := ordered.get("tess_control")).vertices
            around = Surroundings(around.producer, control, given_points or patch_size, domain)
            formats.lacks_values |= not (given_points or formats.patch_size)
        hindsight = Hindsight(samplers=shared.samplers, whole=shared.whole)
        ordered[stage] = shader = compile_python(functions[stage], around, options, formats, hindsight)
        if stage in TESSELLATION_STAGES and not around.control:
            ordered[stage] = replace(shader, tessellation=replace(_layout(shader), patch_size=patch_size))
    if "tess_control" in functions and (evaluation := ordered.get("tess_evaluation")):
        control, wanted = _run_once(ordered["tess_control"]), patch_values(evaluation, ir.Storage.INPUT)
        for name, output in patch_values(control, ir.Storage.OUTPUT).items():
            output.varying = wanted.get(name, output).varying  # HLSL links by a semantic, which Python cannot name
        ordered["tess_control"] = control if _layout(control).vertices else _handing_on(control, evaluation, patch_size)
    return ordered


def _layout(shader: Shader | None) -> TessellationLayout:
    return (shader and shader.tessellation) or TessellationLayout()


def _domain(shaders: Stages, evaluation: PythonStage | None) -> str:
    if evaluation and evaluation.tessellation:
        return evaluation.tessellation.domain
    return _layout(shaders.get("tess_evaluation")).domain or "triangles"


def _run_once(control: Shader) -> Shader:
    """The stage is invoked for each control point, but a function in Python does the work of the whole patch."""
    number = ir.Variable(_INVOCATION, INT, ir.Storage.INPUT, varying=Varying(_INVOCATION, _INVOCATION))
    is_first = ir.Apply(BOOL, "==", (ir.Load(number), ir.Constant(INT, 0)))
    entry = replace(control.entry, body=(ir.If(is_first, control.entry.body),))
    return replace(control, entry=entry, variables=(*control.variables, number))


def _handing_on(control: Shader, evaluation: Shader, patch_size: int) -> Shader:
    """Adds the copying of all that the evaluation stage reads from the patch's vertices."""
    inputs = {varying_of(each).key: each for each in fed_inputs(control)}
    (number,) = (each for each in control.variables if each.name == _INVOCATION)
    added, copies = [], []
    for wanted, element in fed_inputs(evaluation).items():
        if (varying := varying_of(wanted)).per_patch or not has_effect(wanted, evaluation):
            continue
        if (source := inputs.get(varying.key)) is None:
            added.append(source := replace(wanted, type=Array(element, patch_size)))
        added.append(output := replace(source, storage=ir.Storage.OUTPUT, varying=varying))
        element = for_one_vertex(source)
        target, value = (ir.Index(element, ir.Load(each), ir.Load(number)) for each in (output, source))
        copies.append(ir.Assign(target, value))
    return replace(
        control,
        entry=replace(control.entry, body=(*control.entry.body, *copies)),
        variables=(*control.variables, *added),
        tessellation=replace(_layout(control), vertices=patch_size),
    )
