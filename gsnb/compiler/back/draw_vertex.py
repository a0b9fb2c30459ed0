"""The vertex stage of a draw. It runs no user code: it fetches stored vertices and puts them in WebGPU's clip space."""

from __future__ import annotations

from gsnb.compiler.back.interpolants import Interpolants, Word, weight_name, words_of
from gsnb.compiler.back.module import indent
from gsnb.schedule.drawing import QUAD_VERTICES
from gsnb.schedule.modules import kernel_source
from gsnb.schedule.stages import Conventions
from gsnb.schedule.vertex_layout import Interpolation

_BLOCK = "@group(1) @binding(0) var<uniform> gsnb_draw: gsnb_Draw;\n"
_STORAGE = """\
@group(1) @binding(1) var<storage> gsnb_vertices: array<u32>;
@group(1) @binding(2) var<storage> gsnb_indices: array<u32>;
"""
LINE_CROSSING = """
// Where a line reaches a place on the `major` axis of the screen, from 0 at `start`. `place` is in pixels.
fn gsnb_line_crossing(start: vec4f, end: vec4f, major: vec2f, place: f32) -> f32 {
    let edge = 2.0 * place / dot(gsnb_draw.viewport_size, major) - 1.0;
    let before = dot(start.xy, major) - edge * start.w;
    let span = before - (dot(end.xy, major) - edge * end.w);
    return before / span;
}
"""
_LINE_END = """
// Where the end at `which`, 0 or 1, moves to.
fn gsnb_line_end(start: vec4f, end: vec4f, which: f32, major: vec2f, forward: bool) -> f32 {
    let tip = select(start, end, which > 0.0);
    let pixel = (0.5 * tip.xy / tip.w + 0.5) * gsnb_draw.viewport_size;
    let edge = gsnb_line_edge(select(pixel.yx, pixel, major.x > 0.0), forward);
    let along = gsnb_line_crossing(start, end, major, edge);
    let is_seen = all(abs(tip.xy) <= vec2f(tip.w)) && mix(start.w, end.w, along) > 0.0;
    return select(which, along, is_seen && abs(along) < 1e30);
}

"""
# Under a perspective w is the distance from the eye, and x and y are about doubled. Otherwise only z tells.
DISTANCE = "select(2.0 * {0}.w, {0}.z, {0}.w == 1.0)"
_WEIGHTS: dict[Interpolation, str] = {"smooth": "weights", "noperspective": "screen_weights"}
_ALONG: dict[Interpolation, str] = {"smooth": "along", "noperspective": "along_screen"}
_OUTSIDE = "vec4f(2.0, 2.0, 2.0, 1.0)"


def vertex_stage(interpolants: Interpolants, conventions: Conventions) -> str:
    request = interpolants.request
    if interpolants.pulled:
        parameters, lines = ["@builtin(vertex_index) number: u32"], _pull(interpolants)
    else:
        runs = enumerate(interpolants.attributes)
        parameters, lines = [f"@location({location}) words{run.start}: vec4u" for location, run in runs], []
    is_line = interpolants.blends_ends
    lines += _widen_line(interpolants) if is_line else [f"var place = {position_of(interpolants, 'here')};"]
    if interpolants.as_quads and interpolants.corners == 1:
        lines += _widen_point(interpolants)
    for word in interpolants.cull:
        outside = (f"{_float(interpolants, word, f'corner{corner}')} < 0.0" for corner in range(interpolants.corners))
        lines.append(f"if {' && '.join(outside)} {{ place = {_OUTSIDE}; }}")
    if request.only_layer is not None:
        layers = words_of(request.layout.find_system("gl_Layer"))
        layer = _bits(interpolants, layers[0], f"corner{interpolants.provoking}") if layers else "0u"
        lines.append(f"if {layer} != {request.only_layer}u {{ place = {_OUTSIDE}; }}")
    if "distance" in interpolants.carried["smooth"]:
        lines.append(f"let distance = {DISTANCE.format('place')};")
    if not conventions.clip_depth_from_zero:
        lines.append("place.z = 0.5 * (place.z + place.w);")
    lines += carry(interpolants)
    y, z = "-place.y" if request.bottom_up else "place.y", "0.5 * place.w" if request.depth_clamp else "place.z"
    lines += [f"carried.place = vec4f(place.x, {y}, {z}, place.w);", "return carried;"]
    heading = f"@vertex\nfn gsnb_vertex({', '.join(parameters)}) -> gsnb_Carried {{"
    declarations = (_STORAGE if interpolants.pulled else "") + (
        kernel_source("line_edge") + LINE_CROSSING + _LINE_END if is_line else ""
    )
    return _BLOCK + declarations + "\n".join([heading, *indent(lines), "}"])


def carry(interpolants: Interpolants) -> list[str]:
    """Makes `carried`, all but its `place`."""
    lines = []
    for corner in range(1, interpolants.corners) if interpolants.spilled else ():
        for mode, share in _ALONG.items():
            at_corner = f"f32(number - first == {corner}u)"
            in_triangle = f"{_WEIGHTS[mode]}[{corner - 1}]" if interpolants.deferred else at_corner
            weight = share if interpolants.blends_ends else in_triangle
            lines.append(f"let {weight_name(corner, mode)} = {weight};")
    lines.append("var carried: gsnb_Carried;")
    for mode, items in interpolants.carried.items():
        for item in items:
            value = item if isinstance(item, str) else _varying(interpolants, item, mode)
            scale = " * place.w" if mode == "noperspective" else ""
            lines.append(f"carried.{interpolants.member(item, mode)} = {value}{scale};")
    return lines


def _pull(interpolants: Interpolants) -> list[str]:
    """Finds where each corner of the primitive is stored, and which of them is `here`."""
    corners, stride = interpolants.corners, interpolants.request.layout.stride
    lines = [f"let first = number / {QUAD_VERTICES if interpolants.as_quads else corners}u * {corners}u;"]
    lines += [f"let corner{corner} = gsnb_indices[first + {corner}u] * {stride}u;" for corner in range(corners)]
    if not interpolants.as_quads:
        return [*lines, f"let here = gsnb_indices[number] * {stride}u;"]
    # The bits are the x and y of the corners of two triangles that make up the unit square.
    lines.append(f"let square = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(number % {QUAD_VERTICES}u)) & vec2u(1u));")
    return [*lines, "let here = corner0;"] if corners == 1 else lines


def _widen_point(interpolants: Interpolants) -> list[str]:
    sizes = words_of(interpolants.point_size)
    size = _float(interpolants, sizes[0], "here") if sizes else "gsnb_draw.width"
    return [
        # OpenGL clips a point by its centre.
        "let is_inside = all(abs(place.xy) <= vec2f(place.w));",
        "let sprite = vec2f(square.x, 1.0 - square.y);",
        f"let size = select(0.0, max({size} * gsnb_draw.pixel_ratio, 1.0), is_inside);",
        "place += vec4f((2.0 * square - 1.0) * size / gsnb_draw.viewport_size * place.w, 0.0, 0.0);",
    ]


def line_axis(interpolants: Interpolants) -> list[str]:
    """`major` is the screen axis that the line runs most along."""
    return [
        f"let start = {position_of(interpolants, 'corner0')};",
        f"let end = {position_of(interpolants, 'corner1')};",
        "let run = (end.xy * start.w - start.xy * end.w) * gsnb_draw.viewport_size;",
        "let major = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), abs(run.x) >= abs(run.y));",
    ]


def _widen_line(interpolants: Interpolants) -> list[str]:
    """OpenGL's line is a parallelogram: it grows along the screen axis that it runs least along."""
    return [
        *line_axis(interpolants),
        "let along = gsnb_line_end(start, end, square.x, major, dot(run, major) > 0.0);",
        "var place = select(start + along * (end - start), end, along == 1.0);",
        "let along_screen = select(along * end.w / place.w, along, along == square.x);",
        "let size = max(round(gsnb_draw.width * gsnb_draw.pixel_ratio), 1.0);",
        "place += vec4f(major.yx * (2.0 * square.y - 1.0) * size / gsnb_draw.viewport_size * place.w, 0.0, 0.0);",
    ]


def _varying(interpolants: Interpolants, word: Word, mode: Interpolation) -> str:
    if mode == "flat":
        vertex = f"corner{interpolants.provoking}"
        return (
            f"bitcast<u32>({_float(interpolants, word, vertex)})" if word.clamped else _bits(interpolants, word, vertex)
        )
    if interpolants.deferred and interpolants.corners == 3:
        a, b, c = (_float(interpolants, word, f"corner{n}") for n in range(3))
        return f"({a} + dot({_WEIGHTS[mode]}, vec2f({b}, {c}) - {a}))"
    if interpolants.blends_ends:
        start, end = (_float(interpolants, word, vertex) for vertex in ("corner0", "corner1"))
        return f"mix({start}, {end}, {_ALONG[mode]})"
    return _float(interpolants, word, "here")


def position_of(interpolants: Interpolants, vertex: str, transform: str = "gsnb_draw.transform") -> str:
    """With y upward, whatever the shader's API."""
    components = [_float(interpolants, word, vertex) for word in words_of(interpolants.position)]
    components += ["0.0", "0.0", "0.0", "1.0"][len(components) :]
    position = f"vec4f({', '.join(components)})"
    if interpolants.request.transformed:
        position = f"{transform} * {position}"
    return f"{position} * vec4f(1.0, -1.0, 1.0, 1.0)" if interpolants.y_down else position


def stored_word(interpolants: Interpolants, word: Word, vertex: str) -> str:
    """`vertex` is where it starts: in texels of the table if the draw is deferred, and else in words of the buffer."""
    if interpolants.deferred:
        return f"gsnb_word({vertex}, {word.offset}u)"
    return f"gsnb_vertices[{vertex} + {word.offset}u]"


def _bits(interpolants: Interpolants, word: Word, vertex: str) -> str:
    if interpolants.pulled:
        return stored_word(interpolants, word, vertex)
    run = next(run for run in interpolants.attributes if word.offset in run)
    return f"words{run.start}.{'xyzw'[word.offset - run.start]}"


def _float(interpolants: Interpolants, word: Word, vertex: str) -> str:
    bits = _bits(interpolants, word, vertex)
    value = f"f32(bitcast<i32>({bits}))" if word.kind == "int" else f"bitcast<f32>({bits})"
    return f"saturate({value})" if word.clamped else value
