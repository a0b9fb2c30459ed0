"""The kernels of the tessellation stages.

The count pass runs the vertex and control stages for each patch, and stores a record: its levels, the running totals
of its thread, and what the evaluation stage reads. After the scan, a thread of the write pass takes a run of output
vertices, finds their patch by its totals, and works each out from its number in that patch. The pass for the indices
does the same with a run of primitives.
"""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.back.kernels import job
from gsnb.compiler.back.kernels.builder import ITEM, KernelBuilder, repeat_while
from gsnb.compiler.back.kernels.inputs import load_texel
from gsnb.compiler.back.kernels.output_buffers import PAIR_WORDS, OutputBuffer
from gsnb.compiler.back.module import braced
from gsnb.compiler.ir.nodes import Emit, EndStrip, Repeat
from gsnb.compiler.ir.walk import read_in, statements
from gsnb.schedule.modules import kernel_source
from gsnb.schedule.stages import TessellationLayout
from gsnb.schedule.steps import WorkShape
from gsnb.schedule.tables import PATCH_TOTALS_WORD, TEXEL, table_type

_RECORDS = "gsnb_vertex_table"


def control_kernel(builder: KernelBuilder, layout: TessellationLayout, workgroup_size: int) -> str:
    """The code's one emit carries the outer levels, the inner levels, and then the rest of the record."""
    texels = builder.plan.layout.stride // 4

    def hook(event: Emit | EndStrip) -> list[str]:
        if isinstance(event, EndStrip):
            return []
        lines, words = builder.writer.words(event.values)
        outer, inner = (", ".join(f"gsnb_value{n}[{k}]" for k in range(size)) for n, size in enumerate((4, 2)))
        lines.append(f"let gsnb_cut = gsnb_patch(vec4<f32>({outer}), vec2<f32>({inner}));")
        lines.append("gsnb_total += vec2<u32>(vec2(gsnb_cut.vertices, gsnb_cut.primitives));")
        words[PATCH_TOTALS_WORD:PATCH_TOTALS_WORD] = "gsnb_total.x", "gsnb_total.y"
        words += ["0u"] * (4 * texels - len(words))
        places = (
            f"gsnb_texel(gsnb_next * {texels}u + {n}u), vec4({', '.join(words[4 * n :][:4])})" for n in range(texels)
        )
        stores = [f"textureStore(gsnb_records, {place});" for place in places]
        # Of a dropped patch, only the levels and totals are read.
        return [*lines, *stores[:2], *braced("if gsnb_cut.vertices > 0", stores[2:])]

    builder.writer.hooks = hook
    body = [
        "var gsnb_next = gsnb_thread * gsnb_job.items_per_thread;",
        "let gsnb_last = min(gsnb_next + gsnb_job.items_per_thread, gsnb_job.items);",
        "var gsnb_total = vec2(0u);",
        *builder.setup(),
        *repeat_while("gsnb_next < gsnb_last", [ITEM, *builder.primitive()], "gsnb_next += 1u;"),
        *braced("if gsnb_thread < gsnb_job.end_thread", ["gsnb_totals[gsnb_thread] = vec4(gsnb_total, 0u, 0u);"]),
    ]
    declarations = [
        f"@group(2) @binding(1) var gsnb_records: {table_type(4, 'write')};",
        "@group(2) @binding(2) var<storage, read_write> gsnb_totals: array<vec4<u32>>;",
        tessellator(layout),
    ]
    purpose = "Count pass: runs the vertex and control stages, and stores each patch."
    return builder.module(purpose, declarations, body, workgroup_size)


def evaluation_kernel(builder: KernelBuilder, layout: TessellationLayout, shape: WorkShape, texels: int) -> str:
    """`texels` are those of a patch's record."""
    writer = builder.writer

    def hook(event: Emit | EndStrip) -> list[str]:
        assert isinstance(event, Emit)
        return braced("", builder.store(event.values, "gsnb_cursor"))

    def write_vertices(repeat: Repeat) -> list[str]:
        coordinates, instance_start = repeat.inputs
        before = ["var gsnb_ahead = gsnb_coordinates(gsnb_cut, i32(gsnb_cursor - gsnb_start.x));"]
        if instance_start in read_in(statements(repeat.body)):
            before += [*_INSTANCE_START, f"{writer.name(instance_start)} = i32(gsnb_instance_start);"]
        # Coordinates are worked out a turn early, so that a CPU can overlap their divisions with the user's code.
        one_vertex = [
            *writer.refuel(),
            f"{writer.name(coordinates)} = gsnb_ahead;",
            "gsnb_ahead = gsnb_coordinates(gsnb_cut, i32(gsnb_cursor + gsnb_sharers - gsnb_start.x));",
            *writer.block(repeat.body),
        ]
        return before + repeat_while("gsnb_cursor < gsnb_end", one_vertex, "gsnb_cursor += gsnb_sharers;")

    writer.hooks = hook
    body = [*builder.setup(), *_walk("vertices", 1, texels, builder.primitive(write_vertices))]
    declarations = [builder.vertices.declaration(), *_finder(2, shape, texels), tessellator(layout)]
    purpose = "Write pass: runs the evaluation stage once for each vertex."
    return builder.module(purpose, declarations, body, shape.workgroup_size)


def primitives_per_turn(layout: TessellationLayout, shape: WorkShape) -> int:
    """The fewest primitives whose indices fill the widest vectors that can be stored."""
    widest = 8 if shape.pairs_words else 4
    return widest // 2 if layout.topology == "lines" else widest


def connection_kernel(layout: TessellationLayout, shape: WorkShape, texels: int) -> str:
    """A turn takes several primitives. Where a patch ends among them, the next patch takes that turn again."""
    axes = {"points": "x", "lines": "xy", "triangles": "xzy" if layout.winding == "cw" else "xyz"}[layout.topology]
    per_turn = primitives_per_turn(layout, shape)
    indices = OutputBuffer("indices", per_turn * len(axes), shape.pairs_words)

    def connect(place: int) -> str:
        corners = f"gsnb_added(gsnb_start.x, gsnb_corners(gsnb_cut, gsnb_in_patch + {place}.0))"
        corners = f"vec3(gsnb_turn * {per_turn}u + {place}u)" if layout.topology == "points" else corners
        return f"gsnb_held{place} = select(gsnb_held{place}, {corners}, gsnb_in_patch >= {-place}.0);"

    words = [f"gsnb_held{place}.{axis}" for place in range(per_turn) for axis in axes]
    one_turn = [
        f"let gsnb_turn = gsnb_cursor / {per_turn}u;",
        f"let gsnb_in_patch = f32(i32(gsnb_turn * {per_turn}u - gsnb_start.y));",
        *map(connect, range(per_turn)),
        f"let gsnb_is_whole = (gsnb_turn + 1u) * {per_turn}u <= gsnb_end || gsnb_end == gsnb_last;",
        *braced("if gsnb_is_whole", indices.store("gsnb_turn", words)),
    ]
    step = f"gsnb_cursor = select(gsnb_end, (gsnb_turn + gsnb_sharers) * {per_turn}u, gsnb_is_whole);"
    body = [
        job.LOAD_JOB,
        "let gsnb_thread = gsnb_id.x;",
        *(f"var gsnb_held{place} = vec3(0u);" for place in range(per_turn)),
        *_walk("primitives", per_turn, texels, repeat_while("gsnb_cursor < gsnb_end", one_turn, step)),
    ]
    return "\n".join(
        [
            "// Indices: joins the vertices of each patch.\n",
            job.declarations(0),
            f"@group(1) @binding(0) var {_RECORDS}: {table_type(4)};",
            indices.declaration(group=1),
            *_finder(0, shape, texels),
            TEXEL,
            *([PAIR_WORDS] if shape.pairs_words else []),
            tessellator(layout),
            *braced(job.entry_point(shape.workgroup_size), body),
            "",
        ]
    )


# The number, in the whole run, of the first primitive of the patch's instance.
_INSTANCE_START = (
    "let gsnb_opening = gsnb_item - min((gsnb_job.first_item + gsnb_item) % gsnb_job.primitives, gsnb_item);",
    "let gsnb_earlier = gsnb_patch_ends(max(gsnb_opening, 1u) - 1u, gsnb_job.items_per_thread).y;",
    "let gsnb_instance_start = gsnb_job.instance_start + select(0u, gsnb_earlier, gsnb_opening > 0u);",
)


def tessellator(layout: TessellationLayout) -> str:
    flags = {
        "EQUAL": layout.spacing == "equal_spacing",
        "ODD": layout.spacing == "fractional_odd_spacing",
        "POINT_MODE": layout.point_mode,
    }
    constants = "".join(f"const gsnb_{name} = {str(value).lower()};\n" for name, value in flags.items())
    return f"\n{constants}\n{kernel_source('tessellator', f'domain_{layout.domain}')}"


def _finder(group: int, shape: WorkShape, texels: int) -> list[str]:
    # With one thread in a block, the scan leaves no starts within blocks.
    in_blocks = shape.block_threads > 1
    ends = [
        "let thread = item / per_thread;",
        f"var start = gsnb_block_starts[thread / {shape.block_threads}u];",
        *(["start += gsnb_thread_starts[thread];"] if in_blocks else []),
        f"return start + {load_texel(_RECORDS, 4, f'item * {texels}u + 1u')}.zw;",
    ]
    starts = ("block_starts", "thread_starts") if in_blocks else ("block_starts",)
    return [
        f"@group({group}) @binding(1) var<storage, read> gsnb_sums: vec2<u32>;",
        *(
            f"@group({group}) @binding({n}) var<storage, read> gsnb_{name}: array<vec2<u32>>;"
            for n, name in enumerate(starts, 2)
        ),
        "",
        *braced("fn gsnb_patch_ends(item: u32, per_thread: u32) -> vec2<u32>", ends),
        "",
        kernel_source("find_patch"),
    ]


def _walk(what: str, per_turn: int, texels: int, in_patch: Sequence[str]) -> list[str]:
    """Takes a team's stretch of "vertices" or "primitives", patch by patch. `gsnb_cursor` counts them in the part.

    Either all members share each patch, or they take the patches in turn: see compiler/patch_scheduling.py.
    """
    kind = int(what == "primitives")
    axis = "xy"[kind]
    outer, inner = (load_texel(_RECORDS, 4, f"gsnb_item * {texels}u + {texel}u") for texel in (0, 1))
    search = f"gsnb_before.{axis} + gsnb_cursor, {kind}u, gsnb_next, gsnb_stride"
    one_patch = [
        f"let gsnb_found = gsnb_find_patch({search}, gsnb_job.items, gsnb_job.items_per_thread);",
        "let gsnb_item = gsnb_found.item;",
        f"let gsnb_cut = gsnb_patch(bitcast<vec4<f32>>({outer}), bitcast<vec2<f32>>({inner}.xy));",
        "let gsnb_start = gsnb_found.ends - vec2<u32>(vec2(gsnb_cut.vertices, gsnb_cut.primitives)) - gsnb_before;",
        f"let gsnb_end = min(gsnb_found.ends.{axis} - gsnb_before.{axis}, gsnb_last);",
        f"gsnb_cursor = max(gsnb_cursor, gsnb_start.{axis});",
        *in_patch,
    ]
    return [
        "let gsnb_before = vec2(gsnb_job.vertices_before, gsnb_job.primitives_before);",
        f"let gsnb_team = gsnb_job.{what}_team;",
        f"let gsnb_stride = {'1u' if kind else 'gsnb_job.patch_stride'};",
        "let gsnb_sharers = gsnb_team / gsnb_stride;",
        "let gsnb_member = gsnb_thread % gsnb_team;",
        f"let gsnb_first = (gsnb_thread - gsnb_member) * gsnb_job.{what}_per_thread;",
        f"let gsnb_in_part = min(gsnb_job.{what}_in_part, gsnb_sums.{axis} - gsnb_before.{axis});",
        f"let gsnb_last = min(gsnb_first + gsnb_team * gsnb_job.{what}_per_thread, gsnb_in_part);",
        f"var gsnb_cursor = gsnb_first + gsnb_member % gsnb_sharers * {per_turn}u;",
        "var gsnb_next = gsnb_member / gsnb_sharers;",
        *repeat_while("gsnb_cursor < gsnb_last", one_patch, "gsnb_next = gsnb_item + gsnb_stride;"),
    ]
