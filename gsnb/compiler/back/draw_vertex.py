"""The vertex stage of a draw. It runs no user code: it fetches stored vertices and puts them in WebGPU's clip space."""

from __future__ import annotations

from gsnb.compiler.back.draw_interface import Interface, Word, words_of
from gsnb.compiler.back.module import indent
from gsnb.compiler.ir.shader import Conventions

VERTICES_BINDING, INDICES_BINDING = 1, 2
QUAD_VERTICES = 6

_STORAGE = f"""\
@group(1) @binding({VERTICES_BINDING}) var<storage> gsnb_vertices: array<u32>;
@group(1) @binding({INDICES_BINDING}) var<storage> gsnb_indices: array<u32>;
"""
_OUTSIDE = "vec4f(2.0, 2.0, 2.0, 1.0)"


def vertex_stage(interface: Interface, conventions: Conventions) -> str:
    variant = interface.variant
    if interface.pulled:
        parameters, lines = ["@builtin(vertex_index) number: u32"], _pull(interface)
    else:
        runs = enumerate(interface.attributes)
        parameters, lines = [f"@location({location}) words{run.start}: vec4u" for location, run in runs], []
    lines.append(f"var place = {_position(interface, 'here')};")
    if interface.as_quads:
        lines += _widen_point(interface) if interface.corners == 1 else _widen_line(interface)
    for word in interface.cull:
        outside = (f"{_float(interface, word, f'corner{corner}')} < 0.0" for corner in range(interface.corners))
        lines.append(f"if {' && '.join(outside)} {{ place = {_OUTSIDE}; }}")
    if "distance" in interface.carried["smooth"]:
        # Under a perspective w is the distance from the eye, and x and y are about doubled. Otherwise only z tells.
        lines.append("let distance = select(2.0 * place.w, place.z, place.w == 1.0);")
    if not conventions.clip_depth_from_zero:
        lines.append("place.z = 0.5 * (place.z + place.w);")
    lines.append("var carried: gsnb_Carried;")
    for mode, items in interface.carried.items():
        for item in items:
            if isinstance(item, str):
                value = item
            elif mode != "flat":
                value = _float(interface, item, "here")
            elif item.clamped:
                value = f"bitcast<u32>({_float(interface, item, f'corner{interface.provoking}')})"
            else:
                value = _bits(interface, item, f"corner{interface.provoking}")
            lines.append(f"carried.{interface.member(item, mode)} = {value};")
    y, z = "-place.y" if variant.bottom_up else "place.y", "0.5 * place.w" if variant.depth_clamp else "place.z"
    lines += [f"carried.place = vec4f(place.x, {y}, {z}, place.w);", "return carried;"]
    heading = f"@vertex\nfn gsnb_vertex({', '.join(parameters)}) -> gsnb_Carried {{"
    return _STORAGE * interface.pulled + "\n".join([heading, *indent(lines), "}"])


def _pull(interface: Interface) -> list[str]:
    """Finds where each corner of the primitive is stored, and which of them is `here`."""
    corners, stride = interface.corners, interface.variant.layout.stride
    lines = [f"let first = number / {QUAD_VERTICES if interface.as_quads else corners}u * {corners}u;"]
    lines += [f"let corner{corner} = gsnb_indices[first + {corner}u] * {stride}u;" for corner in range(corners)]
    if not interface.as_quads:
        return [*lines, f"let here = gsnb_indices[number] * {stride}u;"]
    # The bits are the x and y of the corners of two triangles that make up the unit square.
    lines.append(f"let square = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(number % {QUAD_VERTICES}u)) & vec2u(1u));")
    return [*lines, "let here = corner0;" if corners == 1 else "let here = select(corner0, corner1, square.x > 0.0);"]


def _widen_point(interface: Interface) -> list[str]:
    sizes = words_of(interface.point_size)
    size = _float(interface, sizes[0], "here") if sizes else "gsnb_draw.width"
    return [
        "let sprite = vec2f(square.x, 1.0 - square.y);",
        f"let size = max({size} * gsnb_draw.pixel_ratio, 1.0);",
        "place += vec4f((2.0 * square - 1.0) * size / gsnb_draw.viewport_size * place.w, 0.0, 0.0);",
    ]


def _widen_line(interface: Interface) -> list[str]:
    """OpenGL's wide line is a parallelogram: it grows along the screen axis that it runs least along."""
    return [
        f"let start = {_position(interface, 'corner0')};",
        f"let end = {_position(interface, 'corner1')};",
        "let run = abs(end.xy * start.w - start.xy * end.w) * gsnb_draw.viewport_size;",
        "let across = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), run.x >= run.y);",
        "let size = max(round(gsnb_draw.width * gsnb_draw.pixel_ratio), 1.0);",
        "place += vec4f(across * (2.0 * square.y - 1.0) * size / gsnb_draw.viewport_size * place.w, 0.0, 0.0);",
    ]


def _position(interface: Interface, vertex: str) -> str:
    components = [_float(interface, word, vertex) for word in words_of(interface.position)]
    components += ["0.0", "0.0", "0.0", "1.0"][len(components) :]
    return "gsnb_draw.transform * " * interface.variant.transformed + f"vec4f({', '.join(components)})"


def _bits(interface: Interface, word: Word, vertex: str) -> str:
    if interface.pulled:
        return f"gsnb_vertices[{vertex} + {word.offset}u]"
    run = next(run for run in interface.attributes if word.offset in run)
    return f"words{run.start}.{'xyzw'[word.offset - run.start]}"


def _float(interface: Interface, word: Word, vertex: str) -> str:
    value = f"bitcast<f32>({_bits(interface, word, vertex)})"
    return f"saturate({value})" if word.clamped else value
