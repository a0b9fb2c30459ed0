"""OpenGL's rules for emits and strips, as the lines that stand in for EmitVertex and EndPrimitive."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gsnb.compiler.back.module import braced
from gsnb.compiler.ir.nodes import Emit, EndStrip
from gsnb.schedule.stages import GeometryLayout

STATE = (
    "var gsnb_emitted = 0u;  // in this invocation",
    "var gsnb_strip_length = 0u;  // vertices in the open strip",
)


def completes_primitive(layout: GeometryLayout) -> str:
    """True after an emit that finishes a point, line or triangle."""
    return (
        f"gsnb_strip_length % {layout.corners}u == 0u" if layout.is_list else f"gsnb_strip_length >= {layout.corners}u"
    )


def strip_hooks(
    layout: GeometryLayout, on_vertex: Callable[[Emit], list[str]], on_end: Sequence[str] = (), *, tallies: bool = False
) -> Callable[[Emit | EndStrip], list[str]]:
    """`gsnb_cursor` is the next free vertex. It steps back over vertices that end up in no primitive."""

    def hook(event: Emit | EndStrip) -> list[str]:
        if isinstance(event, Emit):
            accepted = ["gsnb_strip_length += 1u;", *on_vertex(event), "gsnb_cursor += 1u;"]
            return [*braced(f"if gsnb_emitted < {layout.max_vertices}u", accepted), "gsnb_emitted += 1u;"]
        lines = list(on_end)
        if layout.corners > 1:
            short = f"select(gsnb_strip_length, 0u, {completes_primitive(layout)})"
            unused = f"gsnb_strip_length % {layout.corners}u" if layout.is_list else short
            lines += [f"gsnb_cursor -= {unused};", *([f"gsnb_stranded += {unused};"] if tallies else [])]
        if event.ends_invocation:
            lines += [f"gsnb_dropped += gsnb_emitted - min(gsnb_emitted, {layout.max_vertices}u);"] if tallies else []
            lines.append("gsnb_emitted = 0u;")
        return [*lines, "gsnb_strip_length = 0u;"]

    return hook
