"""The fragment stage of a draw: the user's shader between the values that it expects, or the default shading."""

from __future__ import annotations

from gsnb.compiler.back.draw_vertex import stored_word
from gsnb.compiler.back.interpolants import (
    FACET_PLACE,
    Interpolants,
    Word,
    depth_output,
    interpolation_of,
    weight_name,
    words_of,
)
from gsnb.compiler.back.module import braced, indent
from gsnb.compiler.back.writer import Writer
from gsnb.compiler.ir.nodes import Apply, Expression, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.ir.walk import variables_written
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.pinning import pinned
from gsnb.compiler.passes.rewrite import rewritten
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.types import Array, Type, scalar_count, scalar_kinds
from gsnb.schedule.vertex_layout import Interpolation

_DEFAULT_COLOR = ["0.62", "0.71", "0.88", "1.0"]
_DEPTH_UNIT = 2.0**-24
# The target encodes what it is given, so the shader's value is stored as written if it is decoded first.
_DECODE_SRGB = [
    "let gsnb_stored = saturate(gsnb_result.color.rgb);",
    "let gsnb_curve = pow((gsnb_stored + 0.055) / 1.055, vec3f(2.4));",
    "let gsnb_light = select(gsnb_curve, gsnb_stored / 12.92, gsnb_stored <= vec3f(0.04045));",
    "gsnb_result.color = vec4f(gsnb_light, gsnb_result.color.a);",
]


def fragment_stage(linked: Linked, interpolants: Interpolants, writer: Writer) -> str:
    request, shader = interpolants.request, linked.fragment
    lines = [*writer.enter(), "var gsnb_result: gsnb_Result;"]
    members = ["@location(0) color: vec4f,"]
    own_depth = depth_output(shader) if shader else None
    if request.depth_clamp:
        z, w = (interpolants.member(name, "smooth") for name in ("place.z", "place.w"))
        lines.append(f"var gsnb_depth = gsnb_in.{z} / gsnb_in.{w};")
        if any(request.clamped_bias):
            factor, units = request.clamped_bias
            slope = "max(abs(dpdx(gsnb_depth)), abs(dpdy(gsnb_depth)))"
            lines.append(f"gsnb_depth += f32({factor!r}) * {slope} + f32({units * _DEPTH_UNIT!r});")
        lines.append("gsnb_depth = saturate(gsnb_depth);")
    else:
        lines.append("let gsnb_depth = gsnb_in.place.z;")
    if shader:
        # A path that leaves the depth unwritten keeps the rasteriser's.
        lines += [f"{writer.name(own_depth)} = gsnb_depth;"] if own_depth else []
        lines += _run_shader(linked, shader, interpolants, writer)
    else:
        lines += _default_shading(interpolants, writer)
    if request.has_depth and (own_depth or request.depth_clamp or interpolants.deferred):
        members.append("@builtin(frag_depth) depth: f32,")
        lines.append(f"gsnb_result.depth = saturate({writer.name(own_depth) if own_depth else 'gsnb_depth'});")
    if request.pick:
        members.append("@location(1) pick: vec4u,")
        lines.append("gsnb_result.pick = gsnb_draw.pick;")
    if request.opaque:
        lines.append("gsnb_result.color.a = 1.0;")
    if request.srgb:
        lines += _DECODE_SRGB
    lines += writer.leave()
    if interpolants.clip:
        # Last, so that derivatives along the cut are still taken between whole pairs of fragments.
        clipped = (f"gsnb_in.{interpolants.member(word, 'smooth')} < 0.0" for word in interpolants.clip)
        lines.append(f"if {' || '.join(clipped)} {{ discard; }}")
    parameters = "gsnb_in: gsnb_Carried"
    if interpolants.deferred:
        parameters = "gsnb_passed: gsnb_Passed"
        lines.insert(0, "let gsnb_in = gsnb_visible(gsnb_take(gsnb_passed));")
    elif "gl_FrontFacing" in interpolants.raster_inputs.values():
        parameters += ", @builtin(front_facing) gsnb_front: bool"
    heading = f"@fragment\nfn gsnb_fragment({parameters}) -> gsnb_Result {{"
    function = [heading, *indent([*lines, "return gsnb_result;"]), "}"]
    return "\n".join(["struct gsnb_Result {", *indent(members), "}", "", *function])


def color_outputs(shader: Shader) -> list[Variable]:
    """The written outputs that go to the first colour attachment. Several can share it, by component."""
    written = variables_written(shader.entry)
    colors = [
        output
        for output in shader.stored_in(Storage.OUTPUT)
        if varying_of(output).system not in ("gl_FragDepth", "gl_SampleMask")
    ]
    first = [output for output in colors if varying_of(output).location == 0]
    if first:
        return [output for output in first if output in written]
    return [output for output in colors if varying_of(output).location is None and output in written][:1]


def _run_shader(linked: Linked, shader: Shader, interpolants: Interpolants, writer: Writer) -> list[str]:
    lines = []
    for variable, (words, mode) in interpolants.inputs.items():
        scalars = [(_carried(interpolants, writer, word, mode), None) for word in words]
        lines.append(f"{writer.name(variable)} = {writer.from_scalars(variable.type, scalars)};")
    for variable, system in interpolants.raster_inputs.items():
        scalars = [(text, None) for text in _raster_input(linked, interpolants, system)]
        lines.append(f"{writer.name(variable)} = {writer.from_scalars(variable.type, scalars)};")
    # OpenGL's y derivative points up even where gl_FragCoord is redeclared to point down.
    points_up = not shader.conventions.rows_run_down
    entry = (
        shader.entry if points_up == interpolants.request.bottom_up else rewritten(shader.entry, _negate_y_derivative)
    )
    entry = pinned(entry, everything=True) if shader.precise else entry
    call = writer.shielded([f"{writer.function(entry)}();"], entry.body)
    # lavapipe goes on with a discarded pixel. In a branch that is not taken, each loop ends after one turn.
    lines += braced("if gsnb_is_covered", call) if interpolants.deferred else call
    channels = ["0.0", "0.0", "0.0", "1.0"]
    for output in (outputs := color_outputs(shader)):
        declared = output.type
        texts = writer.scalars(writer.name(output), declared)[: _channel_count(declared)]
        if next(scalar_kinds(declared)) != "float":
            texts = [f"f32({scalar}) / 255.0" for scalar in texts]
        start = varying_of(output).component
        channels[start : start + len(texts)] = texts
    if outputs:
        lines.append(f"gsnb_result.color = vec4f({', '.join(channels[:4])});")
    return lines


def _channel_count(declared: Type) -> int:
    """An array of outputs takes one attachment for each element."""
    return scalar_count(declared.element if isinstance(declared, Array) else declared)


def _raster_input(linked: Linked, interpolants: Interpolants, system: str) -> list[str]:
    if system == "gl_FrontFacing":
        return ["gsnb_front" if interpolants.corners == 3 else "true"]
    if system == "gl_PointCoord":
        names = [name for name in ("sprite.x", "sprite.y") if name in interpolants.carried["smooth"]]
        return [f"gsnb_in.{interpolants.member(name, 'smooth')}" for name in names]
    x, y = (f"gsnb_in.place.{axis} - gsnb_draw.origin.{axis}" for axis in "xy")
    if linked.conventions.origin_upper_left == interpolants.request.bottom_up:
        y = f"gsnb_draw.height - ({y})"
    shift = " - 0.5" if linked.conventions.pixel_center_integer else ""
    # Direct3D gives the clip w itself, and the others its reciprocal.
    w = "1.0 / gsnb_in.place.w" if linked.fragment and linked.fragment.language == "hlsl" else "gsnb_in.place.w"
    return [x + shift, y + shift, "gsnb_depth", w]


def _carried(interpolants: Interpolants, writer: Writer, word: Word, mode: Interpolation) -> str:
    if interpolants.spilled:
        return _fetched(interpolants, writer, word, mode)
    member = _received(interpolants, word, mode)
    return writer.from_word(member, word.kind) if mode == "flat" else member


def _received(interpolants: Interpolants, item: Word | str, mode: Interpolation) -> str:
    member = f"gsnb_in.{interpolants.member(item, mode)}"
    # In a fragment stage, `place.w` is 1 / w.
    return f"({member} * gsnb_in.place.w)" if mode == "noperspective" else member


def _fetched(interpolants: Interpolants, writer: Writer, word: Word, mode: Interpolation) -> str:
    def at(corner: int) -> str:
        start = interpolants.member(f"corner{corner}", "flat")
        value = writer.from_word(stored_word(interpolants, word, f"gsnb_in.{start}"), word.kind)
        value = f"f32({value})" if word.kind == "int" and mode != "flat" else value
        return f"saturate({value})" if word.clamped else value

    if mode == "flat":
        return at(interpolants.provoking)
    # Summed as differences, so that a value which all corners share comes out exactly.
    shares = (
        f" + {_received(interpolants, weight_name(corner, mode), mode)} * ({at(corner)} - {at(0)})"
        for corner in range(1, interpolants.corners)
    )
    return at(0) + "".join(shares)


def _negate_y_derivative(expression: Expression) -> Expression:
    if isinstance(expression, Apply) and expression.operation.startswith("dFdy"):
        return Apply(expression.type, "negate", (expression,))
    return expression


def _default_shading(interpolants: Interpolants, writer: Writer) -> list[str]:
    """The colour output, if there is one. Triangles are lit from the eye, by their normals or else by their facets."""
    color, normal = (
        [_carried(interpolants, writer, word, interpolation_of(field)) for word in words_of(field)[:count]]
        for field, count in ((interpolants.color, 4), (interpolants.normal, 3))
    )
    lines = [f"gsnb_result.color = vec4f({', '.join(color + _DEFAULT_COLOR[len(color) :])});"]
    if interpolants.corners < 3:
        return lines
    if interpolants.deferred:
        lines.append("let sides = gsnb_sides;")
    else:
        place = ", ".join(f"gsnb_in.{interpolants.member(name, 'smooth')}" for name in FACET_PLACE)
        lines += [f"let place = vec3f({place});", "let sides = mat2x3f(dpdx(place), dpdy(place));"]
    return [
        *lines,
        "let facet = cross(normalize(sides[0]), normalize(sides[1]));",
        f"let given = vec3f({', '.join(normal)});",
        "let facing = abs(normalize(select(facet, given, dot(given, given) > 0.0)).z);",
        "gsnb_result.color *= vec4f(vec3f(0.25 + 0.75 * facing), 1.0);",
    ]
