"""The write pass of a plan in which every item yields the same number of vertices."""

from __future__ import annotations

from dataclasses import replace

from gsnb.compiler.back.kernels.builder import ITEM, KernelBuilder, repeat_while
from gsnb.compiler.back.kernels.inputs import TableRow
from gsnb.compiler.back.kernels.output_buffers import OutputBuffer
from gsnb.compiler.back.kernels.strips import STATE, strip_hooks
from gsnb.compiler.back.module import braced
from gsnb.compiler.ir.nodes import Emit, EndStrip, Repeat
from gsnb.compiler.ir.walk import statements
from gsnb.compiler.passes.shape import emits_of
from gsnb.compiler.plan import Plan
from gsnb.schedule.tables import table_type
from gsnb.schedule.vertex_layout import VertexLayout

_RECIPE_END = "gsnb_job.recipe_end_"
_BASE = "let gsnb_base = gsnb_next * gsnb_job.pattern_vertices;"


def row_layouts(plan: Plan) -> list[VertexLayout]:
    """The row of each recipe of a table plan. All have one stride, a whole number of texels."""
    _, *recipes = (statement for statement in statements(plan.write) if isinstance(statement, Repeat))
    layouts = [VertexLayout.pack((value.name, value.type, None) for value in recipe.inputs) for recipe in recipes]
    stride = -(-max(layout.stride for layout in layouts) // 4) * 4
    return [VertexLayout(layout.fields, stride) for layout in layouts]


def patterned_kernel(builder: KernelBuilder, workgroup_size: int) -> str:
    plan = builder.plan
    # Where the number of vertices is known now, stores can run across their ends, and so be wider.
    vertices = replace(builder.vertices, words=plan.layout.stride * (len(plan.pattern.emits) if plan.pattern else 1))
    bindings = [vertices.declaration()]
    setup = builder.setup()
    if plan.form == "table":
        bindings.append(f"@group(2) @binding(1) var gsnb_row_table: {table_type(4)};")
        one_item = _by_table(builder)
    else:
        one_item = _straight(builder, vertices) if plan.form == "straight" else _in_sequence(builder)
    body = [
        "var gsnb_next = gsnb_thread / gsnb_job.threads_per_item * gsnb_job.items_per_thread;",
        "let gsnb_last = min(gsnb_next + gsnb_job.items_per_thread, gsnb_job.items);",
        *setup,
        *repeat_while("gsnb_next < gsnb_last", [ITEM, *one_item], "gsnb_next += 1u;"),
    ]
    purpose = "Write pass: each primitive's vertices go to a place that one multiplication gives."
    return builder.module(purpose, bindings, body, workgroup_size)


def _straight(builder: KernelBuilder, vertices: OutputBuffer) -> list[str]:
    emits = emits_of(builder.plan.write)
    words: list[str] = []

    def hook(event: Emit | EndStrip) -> list[str]:
        assert isinstance(event, Emit)
        stored = len(words)
        lines, more = builder.vertex_words(event.values, f"gsnb_emit{emits.index(event)}_")
        words.extend(more)
        return lines + vertices.store("gsnb_next", words, stored)

    builder.writer.hooks = hook
    return builder.primitive()


def _in_sequence(builder: KernelBuilder) -> list[str]:
    def on_vertex(emit: Emit) -> list[str]:
        stores = builder.store(emit.values, "gsnb_cursor")
        return braced("if gsnb_cursor < gsnb_base + gsnb_job.pattern_vertices", stores)

    builder.writer.hooks = strip_hooks(builder.plan.geometry, on_vertex)
    return [_BASE, "var gsnb_cursor = gsnb_base;", *STATE, *builder.primitive()]


def _by_table(builder: KernelBuilder) -> list[str]:
    writer = builder.writer
    recipes = iter(enumerate(row_layouts(builder.plan)))

    def hook(event: Emit | EndStrip) -> list[str]:
        assert isinstance(event, Emit)
        return braced("", builder.store(event.values, "gsnb_base + gsnb_row"))

    def write_recipe(recipe: Repeat) -> list[str]:
        number, layout = next(recipes)
        lines = list(writer.refuel())
        row = TableRow("gsnb_row_table", "gsnb_row", "gsnb_row", layout, lines)
        for field, variable in zip(layout.fields, recipe.inputs, strict=True):
            lines.append(row.assignment(writer, field, variable))
        start = f"{_RECIPE_END}{number - 1} + " if number else ""
        loop = repeat_while(
            f"gsnb_row < {_RECIPE_END}{number}",
            lines + writer.block(recipe.body),
            "gsnb_row += gsnb_job.threads_per_item;",
        )
        return braced("", [f"var gsnb_row = {start}gsnb_thread % gsnb_job.threads_per_item;", *loop])

    writer.hooks = hook
    return [_BASE, *builder.primitive(write_recipe)]
