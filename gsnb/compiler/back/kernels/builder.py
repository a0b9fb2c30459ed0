"""What all generated kernels share: the frame around the user's code, and the text of loads and stores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from gsnb.compiler.back.kernels import job
from gsnb.compiler.back.kernels.inputs import ItemFormat, load_inputs
from gsnb.compiler.back.kernels.output_buffers import PAIR_WORDS, OutputBuffer
from gsnb.compiler.back.module import braced
from gsnb.compiler.back.writer import Writer
from gsnb.compiler.ir.nodes import Block, Expression, Repeat
from gsnb.compiler.ir.walk import map_statements, read_in, statements
from gsnb.compiler.passes.shape import zeroed_once
from gsnb.compiler.plan import Plan
from gsnb.schedule.modules import GroupLayout
from gsnb.schedule.steps import WorkShape

ITEM = "let gsnb_item = gsnb_job.first_item + gsnb_next;"
_WORKGROUPS = "@builtin(num_workgroups) gsnb_workgroups: vec3<u32>"
# lavapipe gives each core one run of workgroups. Where only one end of the data emits, the other cores would idle. So
# the workgroups are dealt out like cards, into 16 hands that follow each other. Those left over keep their places.
_DEALT = (
    "let gsnb_hand = max(gsnb_workgroups.x / 16u, 1u);",
    "let gsnb_card = gsnb_workgroup.x % gsnb_hand * 16u + gsnb_workgroup.x / gsnb_hand;",
    "let gsnb_dealt = select(gsnb_workgroup.x, gsnb_card, gsnb_workgroup.x < gsnb_hand * 16u);",
)


def repeat_while(condition: str, body: Iterable[str], step: str) -> list[str]:
    """A loop with its test at the bottom. With the test on top, a software device runs the body once more, masked."""
    ending = braced("continuing", [step, f"break if !({condition});"])
    return braced(f"if {condition}", braced("loop", [*body, *ending]))


class KernelBuilder:
    """`code` is one of the plan's blocks, and `uniforms` is the layout of bind group 0."""

    def __init__(self, plan: Plan, code: Block, format_: ItemFormat, uniforms: GroupLayout, shape: WorkShape) -> None:
        self.plan = plan
        self.vertices = OutputBuffer("vertices", plan.layout.stride, shape.pairs_words)
        formats = {each["binding"]: each["storageTexture"]["format"] for each in uniforms if "storageTexture" in each}
        self.writer = Writer(plan.pair.resources, "compute", storage_formats=formats, light_pins=shape.light_pins)
        self._format, self._code = format_, code
        self._zeroed_once = zeroed_once(code)
        if self._zeroed_once:
            code = map_statements(code, lambda statement: None if statement in self._zeroed_once else statement)
        self._setup = tuple(statement for statement in code if not isinstance(statement, Repeat))
        self._body = next((statement.body for statement in code if isinstance(statement, Repeat)), ())

    def setup(self) -> list[str]:
        """What is the same for every primitive."""
        arrays = [self.writer.zeroed(declaration.variable) for declaration in self._zeroed_once]
        return arrays + self.writer.block(self._setup)

    def primitive(self, write_repeat: Callable[[Repeat], list[str]] | None = None) -> list[str]:
        """The shaders' work for the item `gsnb_item`."""
        read = set(read_in(statements(self._body)))
        corners = self.plan.geometry.input_vertices
        lines = [*self.writer.refuel(), *load_inputs(self.writer, self.plan.fused.sources, read, corners, self._format)]
        for repeats, run in groupby(self._body, lambda statement: isinstance(statement, Repeat)):
            if repeats and write_repeat:
                lines += [line for repeat in run if isinstance(repeat, Repeat) for line in write_repeat(repeat)]
            else:
                lines += self.writer.block(run)
        return lines

    def vertex_words(self, values: Sequence[Expression], prefix: str = "gsnb_value") -> tuple[list[str], list[str]]:
        lines, words = self.writer.words(values, prefix)
        return lines, words + ["0u"] * (self.plan.layout.stride - len(words))

    def store(self, values: Sequence[Expression], vertex: str) -> list[str]:
        """Stores one output vertex, in as few stores as its layout allows. The lines need a scope of their own."""
        lines, words = self.vertex_words(values)
        return lines + self.vertices.store(vertex, words)

    def module(
        self, purpose: str, bindings: Sequence[str], body: Sequence[str], workgroup_size: int, *, deals: bool = False
    ) -> str:
        """With `deals`, any long run of workgroups takes its threads from all over the dispatch: see `_DEALT`."""
        thread = f"(gsnb_dealt * {workgroup_size}u + gsnb_id.x % {workgroup_size}u)" if deals else "gsnb_id.x"
        entry = braced(
            job.entry_point(workgroup_size, *([_WORKGROUPS] if deals else [])),
            [
                job.LOAD_JOB,
                *(_DEALT if deals else ()),
                f"let gsnb_thread = gsnb_job.first_thread + {thread};",
                *self.writer.enter("i32(gsnb_job.fuel)"),
                *self.writer.shielded(body, self._code),
                *self.writer.leave(),
            ],
        )
        own = "\n".join([job.declarations(2) + "\n".join(bindings), "", self._format.declarations()])
        own += f"\n{PAIR_WORDS}" if self.vertices.may_pair else ""
        return "\n".join([f"// {purpose}\n", self.writer.declarations().lstrip(), own, *entry, ""])
