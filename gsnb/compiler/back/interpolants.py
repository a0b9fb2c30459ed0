"""What passes from stored vertices, through the rasteriser, to the fragment stage."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gsnb.compiler.ir.nodes import Apply, Discard, Storage, Variable
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.ir.walk import evaluated, reachable_statements, subexpressions, variables_read, variables_written
from gsnb.compiler.passes.link import Linked
from gsnb.compiler.passes.varyings import varying_of
from gsnb.errors import ShaderError
from gsnb.schedule.drawing import DrawRequest
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.types import VEC4, Kind, scalar_count, scalar_kinds
from gsnb.schedule.vertex_layout import Field, Interpolation, VertexLayout

# Fragment inputs that the rasteriser makes, whatever the vertices hold.
_RASTER_INPUTS = ("gl_FragCoord", "gl_Position", "gl_FrontFacing", "gl_PointCoord")
# OpenGL clamps these to 0..1 before it interpolates them.
_CLAMPED = ("gl_FrontColor", "gl_FrontSecondaryColor")
# A noperspective value is carried times w, and divided by the pixel's w. Mesa's clipper gets `linear` values wrong.
_INTERPOLATE = {"smooth": "", "noperspective": "", "flat": " @interpolate(flat)"}
# What the default shading finds a triangle's facet from.
FACET_PLACE = ("place.x", "place.y", "distance")
# The least that WebGPU promises.
_VERTEX_ATTRIBUTES, _STRIDE_WORDS = 16, 512


class Word(NamedTuple):
    """One scalar of a stored vertex."""

    offset: int
    kind: Kind
    clamped: bool = False


class Interpolants:
    """Scalars that are interpolated alike share locations, four to each, whatever values they are part of.

    inputs: the words of each fragment input that the vertices feed, and how those are interpolated.
    carried: for each kind of interpolation, its words, and the names of any scalars that the vertex stage works out.
    spilled: whether the inputs are too many to carry, so that the fragment stage fetches and interpolates them itself.
    as_quads: whether each point or line is drawn as two triangles.
    deferred: whether each pixel is shaded once, for the primitive that a visibility buffer names.
    blends_ends: whether gsnb's code interpolates between the ends of a line.
    pulled: whether the vertex stage reads storage buffers, which lets it see the whole primitive but is slower.
    """

    def __init__(self, linked: Linked, request: DrawRequest) -> None:
        self.request = request
        layout = request.layout
        self.y_down = linked.conventions.clip_y_down
        self.corners = INPUT_VERTICES[request.topology]
        self.position = _position(linked, layout)
        self.point_size = layout.find_system("gl_PointSize") if request.topology == "points" else None
        self.clip = words_of(layout.find_system("gl_ClipDistance")) if request.clip_distances else []
        self.cull = words_of(layout.find_system("gl_CullDistance")) if request.clip_distances else []
        self.raster_inputs: dict[Variable, str] = {}
        self.inputs: dict[Variable, tuple[list[Word], Interpolation]] = {}
        self.carried: dict[Interpolation, list[Word | str]] = {"smooth": [], "noperspective": [], "flat": []}
        self.color: Field | None = None
        self.normal: Field | None = None
        if linked.fragment:
            read = variables_read(linked.fragment.entry)
            for variable in linked.fragment.stored_in(Storage.INPUT):
                if variable in read:
                    self._add_input(variable, linked.fragment_feeds.get(variable))
        else:
            self._add_default_inputs()
        self._carry(self.clip, "smooth")

        has_point_coord = request.topology == "points" and "gl_PointCoord" in self.raster_inputs.values()
        is_sprite = has_point_coord or self.point_size is not None
        self.deferred = request.deferred and not is_sprite and self._can_defer(linked)
        self.as_quads = self.corners < 3 and (request.as_quads or is_sprite) and not self.deferred
        self.blends_ends = self.corners == 2 and (self.as_quads or self.deferred)
        if self.corners == 3 and not (linked.fragment or self.deferred):
            self.carried["smooth"] += FACET_PLACE
        if has_point_coord:
            self.carried["smooth"] += ["sprite.x", "sprite.y"]
        if request.depth_clamp:
            self.carried["smooth"] += ["place.z", "place.w"]
        self.spilled = sum(-(-len(items) // 4) for items in self.carried.values()) > request.locations
        if self.spilled:
            self._spill()
        self.provoking = 0 if linked.conventions.first_vertex_provokes else self.corners - 1
        # WebGPU takes flat values from the first corner. A triangle can be turned; a turned line covers other pixels.
        must_turn = bool(self.carried["flat"]) and self.provoking != 0
        self.attributes = self._attributes()
        self.pulled = (
            self.as_quads
            or self.deferred
            or self.spilled
            or bool(self.cull)
            or (must_turn and (self.corners == 2 or not request.may_turn))
            or request.only_layer is not None
            or len(self.attributes) > _VERTEX_ATTRIBUTES
            or layout.stride > _STRIDE_WORDS
        )
        self.turned = must_turn and not self.pulled

    def struct(self) -> list[str]:
        """The members of the struct that the vertex stage returns."""
        members = [
            f"{_INTERPOLATE[mode]} {mode}{start // 4}_: vec4{'u' if mode == 'flat' else 'f'},"
            for mode, items in self.carried.items()
            for start in range(0, len(items), 4)
        ]
        located = (f"@location({location}){member}" for location, member in enumerate(members))
        return ["@builtin(position) @invariant place: vec4f,", *located]

    def member(self, item: Word | str, mode: Interpolation) -> str:
        """Where a carried scalar lies in that struct. Flat ones are there as their bits."""
        group, component = divmod(self.carried[mode].index(item), 4)
        return f"{mode}{group}_.{'xyzw'[component]}"

    def _can_defer(self, linked: Linked) -> bool:
        """Whether positions alone decide what a pixel shows, and its colour needs none of its neighbours."""
        request = self.request
        if self.clip or self.cull or request.depth_clamp or request.only_layer is not None:
            return False
        if self.position.type != VEC4 or any(span.stage == "fragment" for span in linked.resources.guarded.values()):
            return False
        if linked.fragment is None:
            return True
        code = list(reachable_statements(linked.fragment.entry))
        parts = subexpressions(*(root for statement in code for root in evaluated(statement)))
        derivatives = ("dFd", "fwidth", "texture" if request.has_levels else "textureQueryLod")
        return not (
            depth_output(linked.fragment)
            or any(isinstance(statement, Discard) for statement in code)
            or any(isinstance(part, Apply) and part.operation.startswith(derivatives) for part in parts)
        )

    def _add_input(self, variable: Variable, output: Variable | None) -> None:
        varying, layout = varying_of(variable), self.request.layout
        if varying.system in _RASTER_INPUTS:
            self.raster_inputs[variable] = varying.system
            return
        field = layout.find(output.name) if output else varying.system and layout.find_system(varying.system)
        if field:
            words = words_of(field)[: scalar_count(variable.type)]
            mode = varying.interpolation if set(scalar_kinds(variable.type)) == {"float"} else "flat"
            self.inputs[variable] = words, mode
            self._carry(words, mode)

    def _add_default_inputs(self) -> None:
        self.color = self.request.layout.by_role.get("colors")
        self._carry(words_of(self.color), interpolation_of(self.color))
        if self.corners == 3:
            self.normal = self.request.layout.by_role.get("normals")
            self._carry(words_of(self.normal)[:3], interpolation_of(self.normal))

    def _spill(self) -> None:
        """Carries only where the corners are stored, and the weight of each but the first."""
        others = range(1, self.corners)
        kept = [item for item in self.carried["smooth"] if isinstance(item, str) or item in self.clip]
        self.carried = {
            "smooth": [*kept, *(weight_name(corner, "smooth") for corner in others)],
            "noperspective": [weight_name(corner, "noperspective") for corner in others],
            "flat": [f"corner{corner}" for corner in range(self.corners)],
        }

    def _carry(self, words: Iterable[Word], mode: Interpolation) -> None:
        self.carried[mode] += [word for word in words if word not in self.carried[mode]]

    def _attributes(self) -> list[range]:
        """Runs of up to four words that cover all that the vertex stage reads."""
        carried = (item for items in self.carried.values() for item in items if isinstance(item, Word))
        runs: list[range] = []
        for offset in sorted({word.offset for word in (*words_of(self.position), *carried)}):
            if runs and offset < runs[-1].start + 4:
                runs[-1] = range(runs[-1].start, offset + 1)
            else:
                runs.append(range(offset, offset + 1))
        return runs


def weight_name(corner: int, mode: Interpolation) -> str:
    return f"{mode}_weight{corner}"


def words_of(field: Field | None) -> list[Word]:
    if field is None:
        return []
    clamped = field.varying is not None and field.varying.key in _CLAMPED
    return [Word(field.offset + index, kind, clamped) for index, kind in enumerate(scalar_kinds(field.type))]


def interpolation_of(field: Field | None) -> Interpolation:
    return field.varying.interpolation if field and field.varying else "smooth"


def depth_output(shader: Shader) -> Variable | None:
    written = variables_written(shader.entry)
    return next(
        (v for v in shader.stored_in(Storage.OUTPUT) if v in written and varying_of(v).system == "gl_FragDepth"), None
    )


def drawn_outputs(linked: Linked) -> frozenset[str]:
    """The outputs that a picture can depend on. No others need to be stored."""
    outputs = linked.last.stored_in(Storage.OUTPUT)
    fields = [Field(output.name, output.type, 0, varying_of(output)) for output in outputs]
    names = {field.name for field in fields if field.varying and field.varying.system}
    names |= {output.name for output in linked.fragment_feeds.values()}
    if linked.fragment is None:
        by_role = VertexLayout(tuple(fields), stride=0).by_role
        names |= {by_role[role].name for role in ("colors", "normals") if role in by_role}
    if linked.geometry is None:
        names.add("gl_PrimitiveID")
    return frozenset(names)


def _position(linked: Linked, layout: VertexLayout) -> Field:
    if field := layout.find_system("gl_Position"):
        return field
    last = linked.last
    name = "gl_Position" if last.language == "glsl" else "a position"
    raise ShaderError(
        f"it never writes {name}, so there is nothing to draw. Its outputs can still be read from program.run().",
        stage=last.stage,
    )
