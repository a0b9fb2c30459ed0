"""A kernel that runs one item in one thread and writes down every emit. It finds patterns, and serves the inspector.

The journal is two words (its rows, and the emits past max_vertices) and then the rows: a Heading, and the values.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from gsnb.compiler.back.kernels.builder import KernelBuilder, braced
from gsnb.compiler.ir.nodes import Block, Emit, EndStrip
from gsnb.compiler.ir.types import scalar_count
from gsnb.compiler.passes.shape import output_events
from gsnb.errors import Span

HEADER_WORDS = 2


class Heading(IntEnum):
    SITE = 0  # which emit of the code
    STRIP = 1
    INVOCATION = 2
    NUMBER = 3  # within the invocation


@dataclass(frozen=True, slots=True)
class JournalKernel:
    source: str
    row_words: int
    sites: tuple[Span | None, ...]


def journal_kernel(builder: KernelBuilder, code: Block) -> JournalKernel:
    emits = [event for event in output_events(code) if isinstance(event, Emit)]
    width = max((sum(scalar_count(value.type) for value in emit.values) for emit in emits), default=0)
    row_words = len(Heading) + width
    most = builder.plan.geometry.max_vertices

    def hook(event: Emit | EndStrip) -> list[str]:
        if isinstance(event, EndStrip):
            return ["gsnb_strip += 1u;", *(["gsnb_invocation += 1u;", "gsnb_emitted = 0u;"] * event.ends_invocation)]
        lines, words = builder.words(event.values)
        row = [f"{emits.index(event)}u", "gsnb_strip", "gsnb_invocation", "gsnb_emitted", *words]
        row += ["0u"] * (row_words - len(row))
        lines.append(f"let gsnb_row = {HEADER_WORDS}u + gsnb_rows * {row_words}u;")
        lines += [f"gsnb_journal[gsnb_row + {place}u] = {word};" for place, word in enumerate(row)]
        return [
            *braced(f"if gsnb_emitted < {most}u + gsnb_job.spare_emits", [*lines, "gsnb_rows += 1u;"]),
            f"gsnb_dropped += u32(gsnb_emitted >= {most}u);",
            "gsnb_emitted += 1u;",
        ]

    builder.writer.hooks = hook
    body = [
        *(f"var gsnb_{counter} = 0u;" for counter in ("rows", "dropped", "strip", "invocation", "emitted")),
        "let gsnb_item = gsnb_job.first_item;",
        *builder.setup(),
        *builder.primitive(),
        "gsnb_journal[0] = gsnb_rows;",
        "gsnb_journal[1] = gsnb_dropped;",
    ]
    binding = "@group(3) @binding(0) var<storage, read_write> gsnb_journal: array<u32>;"
    purpose = "Pattern pass: one thread lists the emits and strips. It runs again only if they can have changed."
    return JournalKernel(builder.module(purpose, [binding], body, 1), row_words, tuple(emit.span for emit in emits))
