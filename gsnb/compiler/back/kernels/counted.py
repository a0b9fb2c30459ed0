"""The count and write passes of a plan whose emits depend on the data.

A thread of the count pass takes a run of items. It leaves its totals, and a record for each item that emits. The same
thread of the write pass visits only those records.
"""

from __future__ import annotations

from gsnb.compiler.back.kernels.builder import ITEM, KernelBuilder, repeat_while
from gsnb.compiler.back.kernels.index_stores import IndexStores
from gsnb.compiler.back.kernels.inputs import load_texel
from gsnb.compiler.back.kernels.strips import STATE, completes_primitive, strip_hooks
from gsnb.compiler.back.module import braced
from gsnb.compiler.ir.nodes import Emit, Repeat
from gsnb.compiler.passes.strips import most_emits
from gsnb.compiler.plan import Plan
from gsnb.schedule.steps import WorkShape
from gsnb.schedule.tables import PLACE_BITS, PLACE_MASK, PRIMITIVES_SHIFT, SHORT_RECORD_EMITS, table_type


def record_words(plan: Plan) -> int:
    in_code = sum(most_emits(repeat.body) for repeat in plan.count if isinstance(repeat, Repeat))
    return 1 if min(in_code, plan.geometry.max_vertices * plan.geometry.invocations) <= SHORT_RECORD_EMITS else 2


def count_kernel(builder: KernelBuilder, shape: WorkShape) -> str:
    layout, words = builder.plan.geometry, record_words(builder.plan)
    builder.writer.hooks = strip_hooks(
        layout, lambda _: [f"gsnb_primitives += u32({completes_primitive(layout)});"], tallies=True
    )
    setup = builder.setup()
    record = f"(gsnb_next - gsnb_first) | (gsnb_cursor << {PLACE_BITS}u)"
    if words == 1:
        record = f"vec4({record} | (gsnb_primitives << {PRIMITIVES_SHIFT}u), 0u, 0u, 0u)"
    else:
        record = f"gsnb_to_halves(vec2({record}, gsnb_primitives))"
    one_item = [
        ITEM,
        "var gsnb_cursor = 0u;",
        "var gsnb_primitives = 0u;",
        *STATE,
        *builder.primitive(),
        *braced(
            "if gsnb_primitives > 0u",
            [
                f"textureStore(gsnb_records, gsnb_texel(gsnb_first + gsnb_total.z), {record});",
                "gsnb_total += vec3(gsnb_cursor, gsnb_primitives, 1u);",
            ],
        ),
    ]
    stranded = f"min(gsnb_stranded, {(1 << (32 - PLACE_BITS)) - 1}u) << {PLACE_BITS}u"
    body = [
        "let gsnb_first = gsnb_thread * gsnb_job.items_per_thread;",
        "let gsnb_last = min(gsnb_first + gsnb_job.items_per_thread, gsnb_job.items);",
        "var gsnb_next = gsnb_first;",
        "var gsnb_total = vec3(0u);",
        "var gsnb_stranded = 0u;",
        "var gsnb_dropped = 0u;",
        *setup,
        *repeat_while("gsnb_next < gsnb_last", one_item, "gsnb_next += 1u;"),
        *braced(
            "if gsnb_thread < gsnb_job.end_thread",
            [f"gsnb_totals[gsnb_thread] = vec4(gsnb_total.xy, gsnb_total.z | ({stranded}), gsnb_dropped);"],
        ),
    ]
    bindings = [
        f"@group(2) @binding(1) var gsnb_records: {table_type(words, 'write')};",
        "@group(2) @binding(2) var<storage, read_write> gsnb_totals: array<vec4<u32>>;",
    ]
    purpose = "Count pass: only the code that decides what is emitted."
    return builder.module(purpose, bindings, body, shape.workgroup_size, deals=shape.deals_workgroups)


def counted_kernel(builder: KernelBuilder, shape: WorkShape, indices: IndexStores) -> str:
    """The write pass. Stores stop at an item's count, or a stranded vertex would overwrite the next item's first."""
    plan, words = builder.plan, record_words(builder.plan)
    # With one thread in a block, the scan leaves no starts within blocks.
    in_blocks = shape.block_threads > 1

    def on_vertex(emit: Emit) -> list[str]:
        return braced("if gsnb_cursor < gsnb_end", [*builder.store(emit.values, "gsnb_cursor"), *indices.on_vertex])

    builder.writer.hooks = strip_hooks(plan.geometry, on_vertex, indices.on_strip_end)
    setup = builder.setup()
    without_primitives = f"(gsnb_record.x & {(1 << PRIMITIVES_SHIFT) - 1}u)" if words == 1 else "gsnb_record.x"
    one_record = [
        f"let gsnb_record = {load_texel('gsnb_records', words, 'gsnb_next')};",
        f"let gsnb_item = gsnb_job.first_item + gsnb_first + (gsnb_record.x & {PLACE_MASK}u);",
        f"let gsnb_end = gsnb_cursor + ({without_primitives} >> {PLACE_BITS}u);",
        *STATE,
        *builder.primitive(),
    ]
    body = [
        "let gsnb_total = select(vec4(0u), gsnb_totals[gsnb_thread], gsnb_thread < gsnb_job.end_thread);",
        f"let gsnb_start = gsnb_block_starts[gsnb_thread / {shape.block_threads}u]",
        *(["    + gsnb_thread_starts[gsnb_thread]"] if in_blocks else []),
        "    - vec2(gsnb_job.vertices_before, gsnb_job.primitives_before);",
        "let gsnb_first = gsnb_thread * gsnb_job.items_per_thread;",
        "var gsnb_next = gsnb_first;",
        "var gsnb_cursor = gsnb_start.x;",
        "var gsnb_slot = gsnb_start.y;",
        *indices.before,
        *setup,
        *repeat_while(f"gsnb_next < gsnb_first + (gsnb_total.z & {PLACE_MASK}u)", one_record, "gsnb_next += 1u;"),
        *indices.after,
    ]
    bindings = [
        f"@group(2) @binding(1) var gsnb_records: {table_type(words)};",
        "@group(2) @binding(2) var<storage, read> gsnb_totals: array<vec4<u32>>;",
        "@group(2) @binding(3) var<storage, read> gsnb_block_starts: array<vec2<u32>>;",
        *(["@group(2) @binding(4) var<storage, read> gsnb_thread_starts: array<vec2<u32>>;"] if in_blocks else []),
        builder.vertices.declaration(),
        *indices.bindings,
    ]
    purpose = "Write pass: visits the primitives that emit."
    return builder.module(purpose, bindings, body, shape.workgroup_size, deals=shape.deals_workgroups)
