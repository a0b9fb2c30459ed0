"""Describes a linked program to a host, in data that holds no IR."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from gsnb.compiler.back.draw_fragment import color_outputs
from gsnb.compiler.back.interpolants import drawn_outputs
from gsnb.compiler.ir.nodes import Apply, Constant, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.ir.walk import evaluated, reachable_statements, root_variable, subexpressions, variables_read
from gsnb.compiler.passes.cost import cost_of
from gsnb.compiler.passes.fuel import iterations
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.projection import find_projection
from gsnb.compiler.passes.varyings import varying_of
from gsnb.compiler.resources import ResourceLayout
from gsnb.geometry.roles import attribute_role
from gsnb.schedule.interface import Attribute, Interface, Port, SlotValue, StageText, TextureBinding, Uniform
from gsnb.schedule.modules import COMPUTE, FRAGMENT, VERTEX, GroupLayout, binding
from gsnb.schedule.roles import FIXED_FUNCTION_MATRICES, is_fixed_function
from gsnb.schedule.samplers import view_dimension
from gsnb.schedule.slots import SLOTS_BINDING, STATUS_BINDING
from gsnb.schedule.stages import GeometryLayout
from gsnb.schedule.type_printers import TYPE_PRINTERS
from gsnb.schedule.types import Sampler, Vector
from gsnb.schedule.vertex_layout import VertexLayout

_SAMPLE_TYPES = {"float": "float", "int": "sint", "uint": "uint"}


def interface_of(linked: Linked) -> Interface:
    resources, vertex, conventions = linked.resources, linked.vertex, linked.conventions
    projection, negates_y = find_projection(linked)
    last, loops = linked.last, tuple(resources.guarded.values())
    vertex_outputs = VertexLayout.pack((v.name, v.type, None) for v in vertex.stored_in(Storage.OUTPUT))
    return Interface(
        sources=tuple(
            StageText(shader.stage, shader.language, shader.text, shader.entry.span) for shader in linked.given
        ),
        geometry=_overall_layout(linked),
        conventions=replace(conventions, negates_y=negates_y),
        inputs=tuple(_port(variable, vertex) for variable in linked.attributes),
        attributes=tuple(_attributes(linked)),
        outputs=tuple(_port(variable, last) for variable in last.stored_in(Storage.OUTPUT)),
        drawn_outputs=tuple(sorted(drawn_outputs(linked))),
        needs_first_provoking=_needs_first_provoking(linked),
        projection=projection,
        uniforms={uniform.name: uniform for uniform in _placed_uniforms(linked)},
        takes_fixed_function=_takes_fixed_function(linked),
        slot_count=resources.slot_count,
        slot_values=tuple(
            SlotValue(slot, v.type, v.initializer) for v, slot in resources.slots.items() if v.initializer is not None
        ),
        textures=tuple(_textures(linked)),
        layout=_group_layout(resources),
        guarded_loops=loops,
        vertex_cost=replace(
            cost_of(vertex.entry.body),
            turns=iterations(vertex.entry) or 0,
            is_guarded=any(span.stage == "vertex" for span in loops),
        ),
        vertex_words=vertex_outputs.stride,
        settings=linked.settings,
        tessellation=linked.tessellation,
        writes_color=linked.fragment is None or bool(color_outputs(linked.fragment)),
    )


def _overall_layout(linked: Linked) -> GeometryLayout | None:
    layout = linked.geometry.layout if linked.geometry else None
    if linked.tessellation is None:
        return layout
    return replace(layout or GeometryLayout("patches", linked.tessellation.topology), input="patches")


def _port(variable: Variable, shader: Shader) -> Port:
    varying = varying_of(variable)
    names = (varying.system or variable.name, varying.key, *variable.aliases)
    role = next(filter(None, map(attribute_role, names)), None)
    return Port(variable.name, variable.type, role, varying, TYPE_PRINTERS[shader.language].name(variable.type))


def _attributes(linked: Linked) -> Iterator[Attribute]:
    read = variables_read(linked.vertex.entry)
    for variable in linked.attributes:
        names = (variable.name, *variable.aliases, varying_of(variable).key)
        bound = next((name for name in names if name in linked.bind), None)
        if variable not in read or (bound and linked.bind[bound] is None):
            continue
        yield Attribute(
            variable.name,
            variable.type,
            (str(linked.bind[bound]),) if bound else names,
            variable.span,
            is_bound=bool(bound),
            is_optional=not bound and variable in linked.optional,
            places_vertices=not bound and _places_vertices(variable, linked),
            default=variable.initializer,
        )


def _places_vertices(variable: Variable, linked: Linked) -> bool:
    """By custom, location 0 holds the positions, whatever it is called."""
    is_given = any(shader.stage == "vertex" for shader in linked.given)
    if varying_of(variable).location != 0 or not isinstance(variable.type, Vector) or not is_given:
        return False
    inputs, outputs = (linked.vertex.stored_in(storage) for storage in (Storage.INPUT, Storage.OUTPUT))
    # Before tessellation, a vertex stage often hands the position on under a name of its own.
    is_placed = bool(linked.evaluation) or any(varying_of(output).system == "gl_Position" for output in outputs)
    return (
        is_placed and not attribute_role(variable.name) and all(attribute_role(v.name) != "positions" for v in inputs)
    )


def _needs_first_provoking(linked: Linked) -> bool:
    outputs = linked.last.stored_in(Storage.OUTPUT)
    is_flat = any(varying_of(variable).interpolation == "flat" for variable in (*outputs, *linked.fragment_feeds))
    return linked.conventions.first_vertex_provokes and is_flat


def _takes_fixed_function(linked: Linked) -> bool:
    names = (*FIXED_FUNCTION_MATRICES, "ftransform")
    derives = any(is_fixed_function(uniform.name, uniform.role) for uniform in linked.uniforms.values())
    return derives or any(name in shader.text for shader in linked.given for name in names)


def _placed_uniforms(linked: Linked) -> Iterator[Uniform]:
    resources = linked.resources
    by_level = set(_textures_in(linked, _names_a_level)) if resources.textures else set()
    for variable, uniform in linked.uniforms.items():
        buffer = uniform.buffer and replace(
            uniform.buffer, binding=resources.buffers.get(variable), empty_slot=resources.empty_slots.get(variable)
        )
        slot = resources.slots.get(variable)
        yield replace(uniform, slot=slot, buffer=buffer, is_read_by_level=uniform.name in by_level)


def _textures_in(linked: Linked, is_wanted: Callable[[Apply], bool]) -> Iterator[str]:
    """The uniforms that hold a texture which a wanted call may read."""
    resources = linked.resources
    for shader in filter(None, (linked.vertex, linked.control, linked.evaluation, linked.geometry, linked.fragment)):
        values = (value for statement in reachable_statements(shader.entry) for value in evaluated(statement))
        for call in subexpressions(*values):
            if isinstance(call, Apply) and call.operation.startswith("tex") and is_wanted(call):
                sampler = call.arguments[0]
                if (root := root_variable(sampler)) and root in resources.first_sampler:
                    yield root.host_name
                else:
                    # A function's parameter may be any sampler of its type.
                    yield from (resources.owners[s].host_name for s in resources.samplers if s.type == sampler.type)


def _names_a_level(call: Apply) -> bool:
    """Whether a texture function reads a level that may not be 0."""
    if "Grad" in call.operation or "Query" in call.operation:
        return True
    if call.operation == "textureSize":
        levels = call.arguments[1:]
    else:
        levels = call.arguments[2:3] if "Lod" in call.operation or "Fetch" in call.operation else ()
    return any(not isinstance(level, Constant) or level.value != 0 for level in levels)


def _needs_sampling(call: Apply) -> bool:
    return not call.operation.startswith(("texelFetch", "textureSize")) or _names_a_level(call)


def _textures(linked: Linked) -> Iterator[TextureBinding]:
    resources = early = linked.resources
    if resources.textures and linked.fragment:
        stages = filter(None, (linked.vertex, linked.control, linked.evaluation, linked.geometry))
        early = ResourceLayout(resources.owners.values(), list(stages))
    read_early = {_host_key(early, sampler) for sampler in early.textures}
    sampled = set(_textures_in(linked, _needs_sampling)) if resources.textures else set()
    by_name = {sampler.name: sampler for sampler in resources.samplers}
    for sampler, number in resources.textures.items():
        assert isinstance(sampler.type, Sampler)
        owner = resources.owners[sampler]
        given = by_name[_host_key(resources, sampler)]
        assert isinstance(given.type, Sampler)
        slot = resources.settings.get(sampler)
        texture = TextureBinding(
            given.name, owner.host_name, given.type, number, owner.sampling, slot, given.initializer
        )
        is_sampled = owner.host_name in sampled or given.type.dimension == "Cube"  # no cube can be bound as storage
        yield replace(texture, is_for_fragments=given.name not in read_early, is_sampled=is_sampled)


def _host_key(resources: ResourceLayout, sampler: Variable) -> str:
    owner = resources.owners[sampler]
    return owner.host_name + sampler.name.removeprefix(owner.name)


def _group_layout(resources: ResourceLayout) -> GroupLayout:
    all_stages = COMPUTE | VERTEX | FRAGMENT
    entries = [binding(SLOTS_BINDING, "read" if resources.in_storage else "uniform", all_stages)]
    if resources.guarded:
        # A vertex shader may not even see a writable buffer, and those that gsnb draws with run no loops.
        entries.append(binding(STATUS_BINDING, "write", COMPUTE | FRAGMENT))
    for sampler, number in resources.textures.items():
        assert isinstance(sampler.type, Sampler)
        view = {"sampleType": _SAMPLE_TYPES[sampler.type.kind], "viewDimension": view_dimension(sampler.type)}
        entries.append({"binding": number, "visibility": all_stages, "texture": view})
        entries.append({"binding": number + 1, "visibility": all_stages, "sampler": {"type": "filtering"}})
    entries += (binding(number, "read", all_stages) for number in resources.buffers.values())
    return tuple(entries)
