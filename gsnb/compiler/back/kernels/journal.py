"""A kernel that runs one item in one thread and writes a `Journal` of its emits, for a pattern or for a trace."""

from __future__ import annotations

from gsnb.compiler.back.kernels.builder import KernelBuilder
from gsnb.compiler.back.module import braced
from gsnb.compiler.ir.nodes import Block, Emit, EndStrip
from gsnb.compiler.passes.shape import emits_of
from gsnb.schedule.pattern import JOURNAL_HEADER_WORDS, JOURNAL_HEADINGS
from gsnb.schedule.types import scalar_count


def journal_kernel(builder: KernelBuilder, code: Block, most_emits: int) -> tuple[str, int]:
    """The module, and the words in a row. Only the first `most_emits` of each invocation get a row."""
    emits = emits_of(code)
    width = max((sum(scalar_count(value.type) for value in emit.values) for emit in emits), default=0)
    row_words = len(JOURNAL_HEADINGS) + width

    def hook(event: Emit | EndStrip) -> list[str]:
        if isinstance(event, EndStrip):
            next_invocation = ["gsnb_invocation += 1u;", "gsnb_emitted = 0u;"] if event.ends_invocation else []
            return ["gsnb_strip += 1u;", *next_invocation]
        lines, words = builder.writer.words(event.values)
        row = [f"{emits.index(event)}u", "gsnb_strip", "gsnb_invocation", "gsnb_emitted", *words]
        row += ["0u"] * (row_words - len(row))
        lines.append(f"let gsnb_row = {JOURNAL_HEADER_WORDS}u + gsnb_rows * {row_words}u;")
        lines += [f"gsnb_journal[gsnb_row + {place}u] = {word};" for place, word in enumerate(row)]
        return [
            *braced(f"if gsnb_emitted < {most_emits}u", [*lines, "gsnb_rows += 1u;"]),
            "gsnb_emits += 1u;",
            "gsnb_emitted += 1u;",
        ]

    builder.writer.hooks = hook
    body = [
        *(f"var gsnb_{counter} = 0u;" for counter in ("rows", "emits", "strip", "invocation", "emitted")),
        "let gsnb_item = gsnb_job.first_item;",
        *builder.setup(),
        *builder.primitive(),
        "gsnb_journal[0] = gsnb_rows;",
        "gsnb_journal[1] = gsnb_emits;",
    ]
    binding = "@group(3) @binding(0) var<storage, read_write> gsnb_journal: array<u32>;"
    purpose = "Pattern pass: one thread lists the emits and strips. It runs again only if they can have changed."
    return builder.module(purpose, [binding], body, 1), row_words
