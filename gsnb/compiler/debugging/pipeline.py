"""The code that takes one primitive or patch through the stages, by calling each as the function that it is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from gsnb.compiler.debugging import checks
from gsnb.compiler.debugging.patches import with_all_invocations, with_patch_size
from gsnb.compiler.debugging.rewriting import as_word, counted, private, resets, test, without_marks
from gsnb.compiler.debugging.unset import Shadows
from gsnb.compiler.ir import fold
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.passes.fuse import KernelInput, fitted
from gsnb.compiler.passes.inline import zero_of
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.patches import mix_written_out
from gsnb.compiler.passes.pinning import pinned
from gsnb.compiler.passes.rewrite import rewritten
from gsnb.compiler.passes.stand_ins import LEVELS
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.types import INT, UINT, VEC3, Array, Vector, element_type

Feeds = Mapping[ir.Variable, ir.Variable]
_CUT = "gsnb_cut = gsnb_patch(vec4({0}[0], {0}[1], {0}[2], {0}[3]), vec2({1}[0], {1}[1]));"


@dataclass(frozen=True, slots=True, eq=False)
class Wgsl(ir.Emit):
    """A line of the kernel's own, with `values` for the fields of `template`."""

    template: str = ""


class Pipeline:
    """For primitives or patches of `corners` vertices. Several threads may share out what a patch is cut into."""

    def __init__(self, linked: Linked, corners: int) -> None:
        self.tessellation, self._corners = linked.tessellation, corners
        self.run = private("run", UINT)  # the corner, the invocation or the vertex that a stage is running for
        self.piece, self.pieces = private("piece", INT), private("pieces", INT)  # this thread, of those of its patch
        self.vertices, self.primitives = private("vertices", INT), private("primitives", INT)
        self.coordinates, self.joined = private("coordinates", VEC3), private("joined", Vector("int", 3))
        self.first_primitive = private("first_primitive", INT)  # the number of the first that the patch is cut into
        self.sources: dict[ir.Variable, KernelInput] = {}  # what the kernel loads
        self.lasting: set[ir.Expression] = {self.run}  # the globals that outlive a run of a stage
        self.noted: Callable[[ir.Variable], ir.Block] = lambda _: ()  # follows the filling of an input
        self._shadows: dict[ir.Variable, ir.Load] = {}
        self.stages: dict[str, Shader] = {}
        self.feeds: dict[str, Feeds] = {}
        for shader in filter(None, (linked.vertex, linked.control, linked.evaluation, linked.geometry)):
            self._add(shader, linked.feeds.get(shader, {}))
        self._plain = dict(self.stages)

    def _add(self, shader: Shader, feeds: Feeds) -> None:
        if self.tessellation and shader.stage in ("tess_control", "tess_evaluation"):
            is_control, given = shader.stage == "tess_control", self.tessellation.vertices
            shader, arrays = with_patch_size(shader, self._corners if is_control else given or self._corners)
            feeds = {arrays.get(each, each): source for each, source in feeds.items()}
            shader = with_all_invocations(shader, given or 1, self.run) if is_control else shader
        self.stages[shader.stage], self.feeds[shader.stage] = shader, feeds

    def instrument(self, change: Callable[[Shader], Shader]) -> None:
        """A stand-in has no text, and so nothing to show."""
        self.stages = {stage: _rounded(change(each) if each.text else each) for stage, each in self.stages.items()}

    def checked(self, shader: Shader, report: checks.Report) -> Shader:
        """Stages are checked in their order, since what one leaves unset is unset in the next."""
        shadows = Shadows(shader, self.feeds[shader.stage], self._shadows)
        return checks.checked(shader, shadows, report, is_last=shader.stage == list(self._plain)[-1])

    def code(self) -> ir.Block:
        if not self.tessellation:
            return (*self._vertex_stage(self.feeds.get("geometry", {})), *self._geometry_stage())
        evaluation = self.stages["tess_evaluation"]
        code = (*self.cut(), *self.shared_out(self.vertices, lambda vertex: self.evaluated(evaluation, vertex)))
        return (
            (*code, *self.shared_out(self.primitives, self._after_tessellation)) if "geometry" in self.stages else code
        )

    @property
    def from_vertices(self) -> Feeds:
        """The inputs of the tessellation stages that the vertex stage feeds."""
        feeds = {**self.feeds["tess_control"], **self.feeds["tess_evaluation"]}
        return {each: source for each, source in feeds.items() if source in self.stages["vertex"].variables}

    @property
    def levels(self) -> dict[str | None, ir.Expression]:
        outputs = {varying_of(each).system: each for each in self.stages["tess_control"].stored_in(ir.Storage.OUTPUT)}
        return {name: ir.Load(outputs[name]) if name in outputs else zero_of(array) for name, array in LEVELS.items()}

    def cut(self) -> Iterator[ir.Statement]:
        """All that comes before the first vertex is evaluated."""
        control, evaluation, early = self.stages["tess_control"], self.stages["tess_evaluation"], self.from_vertices
        assert self.tessellation
        yield from self._vertex_stage(early)
        yield from self._given(control, {"gl_PatchVerticesIn": ir.Constant(INT, self._corners)})
        yield from self._call(control, ir.Constant(INT, 0))
        for fed, source in self.feeds["tess_evaluation"].items():
            if fed not in early:
                yield from (*self._handed_on({fed: source}), *self.noted(fed))
        points = ir.Constant(INT, self.tessellation.vertices or self._corners)
        yield from self._given(evaluation, {"gl_PatchVerticesIn": points, **self.levels})
        yield Wgsl(values=tuple(self.levels.values()), template=_CUT)
        counts = "{0} = gsnb_cut.vertices; {1} = gsnb_cut.primitives;"
        yield Wgsl(values=(self.vertices, self.primitives), template=counts)

    def shared_out(self, count: ir.Expression, body: Callable[[ir.Expression], Iterable[ir.Statement]]) -> ir.Block:
        """A loop over this thread's share of the numbers below `count`."""
        number = ir.Load(ir.Variable("number", INT, ir.Storage.LOCAL))
        opening = ir.If(test("<", number, count), (), (ir.Break(),))
        step = ir.Assign(number, fold.apply("+", INT, number, self.pieces))
        return ir.Declare(number.variable, self.piece), ir.Loop((opening, *body(number)), (step,))

    def evaluated(self, evaluation: Shader, vertex: ir.Expression, *, is_noted: bool = True) -> Iterator[ir.Statement]:
        yield Wgsl(values=(self.coordinates, vertex), template="{0} = gsnb_coordinates(gsnb_cut, {1});")
        for variable in evaluation.stored_in(ir.Storage.INPUT):
            if varying_of(variable).system == "gl_TessCoord":
                yield ir.Assign(ir.Load(variable), fitted(self.coordinates, variable.type))
                yield from self.noted(variable) if is_noted else ()
        yield from self._call(evaluation, vertex)

    def join(self, primitive: ir.Expression) -> ir.Statement:
        """Gives `joined` the vertices of one of the patch's primitives."""
        assert self.tessellation
        order = "xzy" if self.tessellation.winding == "cw" and self.tessellation.topology == "triangles" else "xyz"
        corners = "vec3({1})" if self.tessellation.point_mode else f"vec3i(gsnb_corners(gsnb_cut, f32({{1}}))).{order}"
        return Wgsl(values=(self.joined, primitive), template=f"{{0}} = {corners};")

    def _after_tessellation(self, primitive: ir.Expression) -> Iterator[ir.Statement]:
        """The corners are evaluated once more, unwatched, since a thread has no room to keep them all."""
        assert self.tessellation
        unreported = self.checked(self._plain["tess_evaluation"], lambda fault, _: ir.Mark("reads", fault.span))
        evaluation, feeds = _rounded(without_marks(unreported)), self.feeds["geometry"]

        def turn(corner: ir.Expression) -> ir.Block:
            vertex = ir.Index(INT, self.joined, corner)
            return (*self.evaluated(evaluation, vertex, is_noted=False), *self._handed_on(feeds, corner))

        yield self.join(primitive)
        yield from counted(INPUT_VERTICES[self.tessellation.topology], turn)
        yield from (statement for fed in feeds for statement in self.noted(fed))
        yield from self._geometry_stage(primitive)

    def _vertex_stage(self, feeds: Feeds) -> Iterator[ir.Statement]:
        vertex, tables = self.stages["vertex"], {}
        for given in vertex.stored_in(ir.Storage.INPUT):
            table = tables[given] = ir.Variable(given.name, Array(given.type, self._corners), ir.Storage.LOCAL)
            values = (self._loaded(given, corner) for corner in range(self._corners))
            yield ir.Declare(table, ir.Apply(table.type, "construct", tuple(values)))

        def turn(corner: ir.Expression) -> ir.Block:
            code: list[ir.Statement] = []
            for given, table in tables.items():
                code += ir.Assign(ir.Load(given), ir.Index(given.type, ir.Load(table), corner)), *self.noted(given)
            return (*code, *self._call(vertex, corner), *self._handed_on(feeds, corner))

        yield from counted(self._corners, turn)
        yield from (statement for fed in feeds for statement in self.noted(fed))

    def _geometry_stage(self, primitive: ir.Expression | None = None) -> ir.Block:
        """`primitive` is the number, in its patch, of one that comes from tessellation."""
        if not (geometry := self.stages.get("geometry")) or not geometry.layout:
            return ()
        count = geometry.layout.invocations

        def turn(invocation: ir.Expression) -> ir.Block:
            known: dict[str | None, ir.Expression] = {"gl_InvocationID": invocation}
            if primitive:
                known["gl_PrimitiveIDIn"] = fold.apply("+", INT, self.first_primitive, primitive)
                invocation = fold.apply("+", INT, fold.apply("*", INT, primitive, ir.Constant(INT, count)), invocation)
            return (*self._given(geometry, known), *self._call(geometry, invocation))

        return counted(count, turn)

    def _given(self, shader: Shader, known: Mapping[str | None, ir.Expression]) -> Iterator[ir.Statement]:
        """Fills the stage's system values: those that are `known`, and the numbers of the item."""
        for variable in shader.stored_in(ir.Storage.INPUT):
            value = known.get(system := varying_of(variable).system)
            if not value and system in ("gl_PrimitiveIDIn", "gl_PrimitiveID", "gl_InstanceID"):
                value = self._loaded(variable, 0)
            if value:
                value = fold.apply("convert", UINT, value) if variable.type == UINT else fitted(value, variable.type)
                yield from (ir.Assign(ir.Load(variable), value), *self.noted(variable))

    def _call(self, shader: Shader, number: ir.Expression) -> Iterator[ir.Statement]:
        cleared = resets(shader.entry, ir.Storage.PRIVATE, ir.Storage.OUTPUT)
        yield from (reset for reset in cleared if reset.target not in self.lasting)
        yield ir.Assign(self.run, as_word(number))
        yield ir.Call(shader.entry, ())

    def _handed_on(self, feeds: Feeds, corner: ir.Expression | None = None) -> Iterator[ir.Statement]:
        """Fills each input, or its element for one corner, and likewise its shadow."""

        def part(whole: ir.Expression) -> ir.Expression:
            return ir.Index(element_type(whole.type), whole, corner) if corner else whole

        for fed, output in feeds.items():
            yield ir.Assign(place := part(ir.Load(fed)), fitted(ir.Load(output), place.type))
            if fed in self._shadows and output in self._shadows:
                place = part(self._shadows[fed])
                if (bits := fitted(self._shadows[output], place.type)).type == place.type:
                    yield ir.Assign(place, bits)

    def _loaded(self, variable: ir.Variable, corner: int) -> ir.Expression:
        loaded = ir.Variable(f"{variable.name}_{corner}", variable.type, ir.Storage.INPUT)
        self.sources[loaded] = KernelInput(variable, corner)
        return ir.Load(loaded)


def _rounded(shader: Shader) -> Shader:
    """With operations that round as they do in a run, wherever that decides anything."""
    entry = rewritten(shader.entry, mix_written_out) if shader.stage == "tess_evaluation" else shader.entry
    return replace(shader, entry=pinned(entry, everything=True))
