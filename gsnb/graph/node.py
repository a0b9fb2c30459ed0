"""`PassNode`: one pass of a figure. It runs its program again only when something that it reads has changed."""

from __future__ import annotations

import contextlib
import copy
import time
import weakref
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np

from gsnb.errors import DataError, Error, LoopError, all_missing
from gsnb.geometry.arrays import finite_rows, frozen
from gsnb.geometry.checks import choice, flag, number, point
from gsnb.geometry.images import ModelImages
from gsnb.geometry.precision import NO_ORIGIN
from gsnb.geometry.primitives import Primitives
from gsnb.graph.clock import Clock
from gsnb.graph.cube_target import CubeTarget
from gsnb.graph.matrices import Matrix, translation
from gsnb.graph.repeats import ITERATIONS, add_counter, check_repeatable, counter_control, counter_program, repeated
from gsnb.graph.role_values import TIME_ROLES, Space, Viewpoint, follows_camera, role_values, usual_space
from gsnb.graph.runs import LastRun, Run, RunInputs
from gsnb.graph.stand_ins.guesses import Guess
from gsnb.graph.stand_ins.supply import Part, StandIns, lacking_attributes
from gsnb.graph.tunable import ControlChanges, checked_controls, tunable_uniforms
from gsnb.graph.uniform_values import Uniforms
from gsnb.program import Program
from gsnb.runtime.draw.rendered import RenderedTexture
from gsnb.runtime.draw.repack import edges
from gsnb.runtime.expansion.inputs import found_inputs, missing_inputs
from gsnb.runtime.model_textures import SAMPLERS, model_textures
from gsnb.runtime.output import Output, OutputSource
from gsnb.runtime.rounding import refuse_origin
from gsnb.schedule.interface import Uniform

# A node with a view runs no program. It shows the vertices of its source in another way.
View: TypeAlias = Literal["points", "edges", "centered"]
_VIEWS: Mapping[View, Callable[[Output], Output]] = {
    "points": Output.points,
    "edges": edges,
    "centered": Output.centered,
}
_NO_DATA = Primitives({}, topology="points", count=0)


class PassNode(OutputSource):
    """A program with its uniforms and its source, which may be another node. The arguments are those of `Effect`."""

    def __init__(
        self,
        program: Program,
        uniforms: Mapping[str, Any] | None = None,
        *,
        space: Space | None = None,
        origin: Any = None,
        feedback: bool = False,
        iterations: int | None = None,
        controls: ControlChanges | None = None,
    ) -> None:
        if not (space is None or (isinstance(space, str) and space in ("object", "clip"))):
            raise DataError(f"space must be 'object', 'clip' or None, but got {space!r}.")

        # What it runs, and on what
        self.program, self.uniforms = program, Uniforms(program, uniforms)
        self.source: Primitives | Output | PassNode = _NO_DATA
        self.view: View | None = None
        self.instances = 1
        self.feedback = flag(feedback, "feedback")
        self.counter: Uniforms | None = None  # holds the number of iterations, if there is one

        # Its passes, which are further draws that share its clock and uniforms: see `add_pass`
        self.passes: list[PassNode] = []
        self.is_pass = False  # whether another node has this one among its passes
        self.shares_source = False  # of a pass: whether it gets each new source of the node that it belongs to

        # Where and when it is. Each frame sets the last three
        self.given_space, self.space = space, space or usual_space(program.interface)
        self.given_origin = _given_origin(origin, program)  # None follows the source's
        self.model: Matrix = np.eye(4)
        self.viewpoint: Viewpoint | None = None
        self.clock = Clock()

        # What a figure adds
        self.controls: ControlChanges = {}
        self.takes_stand_ins = True  # whether a figure may supply what its program lacks
        self.stand_ins: StandIns | None = None  # None until one does

        # What an effect promises or does to each run
        self.is_solid = False  # whether the output is closed and faces outward, so that back faces can be culled
        # `Effect.before_run`. It is held weakly, so that an effect's buffers go as soon as the effect does.
        self.before_run: weakref.WeakMethod[Callable[[RunInputs], RunInputs]] | None = None

        # What single bundled effects need. It is plain data, since a saved page has to do the same without Python
        self.camera_only_refines = False  # terrain: the camera sets only the level of detail
        self.reads_unrefined = False  # grass: it reads its source's `unrefined()` twin in place of the source
        self.borrowed: Mapping[str, str] = {}  # grass: uniforms, each with the one of the source's that it follows
        self.sorts_far_to_near = False  # sprites: input points are taken in order of their z under `model_view`
        self.cube: CubeTarget | None = None  # cubemap: where it is drawn, in place of the screen
        self.sampled: Mapping[str, PassNode] = {}  # cubemap's ball: samplers, each with the node whose `faces` it reads
        self.own_images: ModelImages | None = None  # glyphs: those of the shape, which is in its uniforms
        self.images_give_way_to = ""  # all with a colour map: the uniform that replaces a model's images

        # What it remembers
        self.last = LastRun()
        self.filled: tuple[object, dict[str, Any]] | None = None  # the last `role_values`, after what decided them
        self.last_run_seconds = 0.0
        self.runs = 0
        self.is_closed = False
        self._unrefined: PassNode | None = None

        if iterations is not None:
            check_repeatable(program)
            self.counter = add_counter(self.uniforms, iterations)
            self.controls = {ITERATIONS: counter_control(self.iterations)}
        self.change_controls(controls)

    # Links to other nodes

    @property
    def chain(self) -> tuple[PassNode, ...]:
        """The nodes that this one is made from, the furthest upstream first, and then itself."""
        return (*self.source.chain, self) if isinstance(self.source, PassNode) else (self,)

    @property
    def links(self) -> list[PassNode]:
        """This node, its passes and all that they are made from, once each."""
        return list(dict.fromkeys(link for node in (self, *self.passes) for link in node.chain))

    @property
    def emitter(self) -> PassNode:
        """The node whose program emitted this one's vertices: itself, unless it is a view."""
        return self.source.emitter if self.view and isinstance(self.source, PassNode) else self

    @property
    def images(self) -> ModelImages | None:
        """The images of the loaded model that the chain starts from, unless a link paints over them."""
        return self.own_images or (None if self.images_give_way_to in self.program.uniforms else self.source.images)

    @property
    def _image_textures(self) -> dict[str, Any]:
        """The model's images as values for the samplers of model_images.glsl, if the shader includes that."""
        return model_textures(self.images) if SAMPLERS.keys() <= self.program.uniforms.keys() else {}

    def takers(self, source: Primitives | Output | PassNode) -> list[PassNode]:
        """The nodes that `connect` would give `source` to. None of them may be upstream of it."""
        takers = [self, *(each for each in self.passes if each.shares_source)]
        if isinstance(source, PassNode) and not set(takers).isdisjoint(source.chain):
            raise DataError("data: an Effect cannot be made from itself. To feed it its own output, use feedback=True.")
        return takers

    def check(self, data: Primitives | Output) -> None:
        """Raises now what a run would raise about the primitives and attributes of `data`."""
        if self.given_origin is not None:
            refuse_origin(data)
        data = data.centered()
        # A new node may yet be shown in a figure.
        is_lenient = self.takes_stand_ins and (self.stand_ins or self.source is _NO_DATA)
        interface = self.program.for_data(data).interface
        excused = lacking_attributes(interface, data) if is_lenient else []
        if not excused:
            self.program.match(data)
        elif complaints := missing_inputs(interface, data, [*found_inputs(interface, data), *excused]):
            raise all_missing(complaints)
        if self.program.layout and isinstance(data, Primitives):
            data.assemble(self.program.layout.input)

    def connect(self, source: Primitives | Output | PassNode) -> None:
        for node in self.takers(source):
            if source is not node.source:
                node.source = source
                node.restart()
                node.uniforms.move_origin(node.origin)
        if isinstance(source, PassNode) and self.clock.is_held:
            source.set_time(self.clock.seconds)

    def add_pass(self, node: PassNode, *, shares_source: bool) -> None:
        """`node` gets this one's clock, and its values for the uniforms that both declare."""
        node.is_pass, node.shares_source, node.clock = True, shares_source, self.clock
        self.uniforms.lead(node.uniforms)
        self.passes.append(node)

    def remove_pass(self, node: PassNode) -> None:
        self.uniforms.dismiss(node.uniforms)
        self.passes.remove(node)

    def close(self) -> None:
        """Lets go of the data, the textures and the last output."""
        self.restart()
        self.uniforms.release()
        self.source, self.passes, self.last, self.is_closed = _NO_DATA, [], LastRun(), True
        self.cube, self.sampled, self.stand_ins = None, {}, None

    # Stand-ins

    def start_stand_ins(self) -> bool:
        """Supplies attributes, textures and buffers from now on. True says that values have yet to be chosen."""
        if self.is_closed or not (self.takes_stand_ins and self.program.sources):
            return False
        self.stand_ins = self.stand_ins or StandIns(self.program, self.source, {})
        is_new, self.stand_ins.chosen_for = self.stand_ins.chosen_for is not self.program, self.program
        return is_new

    def open_guesses(self) -> dict[Part, Guess]:
        """The stand-ins that have several candidate values to choose among, and that the user has not set."""
        guesses = self.stand_ins.guesses.items() if self.stand_ins else ()
        return {
            part: guess
            for part, guess in guesses
            if (len(guess.values) > 1 if part.is_attribute else self.uniforms.is_open(part.key))
        }

    def choose_stand_ins(self, chosen: Mapping[Part, Any]) -> None:
        assert self.stand_ins is not None
        self.stand_ins.choose(chosen)
        self.uniforms.stand_in(self.stand_ins.numbers)

    @property
    def stand_in_resources(self) -> dict[str, Any]:
        """The textures and buffers that stand in now."""
        if self.stand_ins is None:
            return {}
        taken = {*self.sampled, *self._image_textures, *self.uniforms.captured, *self.uniforms.given}
        return self.stand_ins.resources(taken, self.images)

    @property
    def declared(self) -> Mapping[str, Uniform]:
        """The program's uniforms, with any role that stands in."""
        return self.stand_ins.uniforms if self.stand_ins else self.program.uniforms

    # Controls

    @property
    def tunable(self) -> dict[str, Uniform]:
        """The uniforms that deserve a control. A pass has none: the node that it belongs to lists them."""
        nodes = () if self.is_pass else (self, *self.passes)
        counters = [(counter_program(), self.counter, self.controls)] if nodes and self.counter is not None else []
        return tunable_uniforms([*counters, *((node.program, node.uniforms, node.controls) for node in nodes)])

    @property
    def iterations(self) -> int:
        """How many times the program runs, each on the output of the time before."""
        return 1 if self.counter is None else int(self.counter[ITERATIONS])

    def change_controls(self, controls: ControlChanges | None) -> None:
        nodes = self, *self.passes
        present = {name: changes for node in reversed(nodes) for name, changes in node.controls.items()}
        names = {name for node in nodes for name in node.program.uniforms}.union(self.counter or ())
        for name, changes in checked_controls(controls, names).items():
            merged = None if changes is None else {**(present.get(name) or {}), **changes}
            self.controls = {**self.controls, name: merged}

    # Time and feedback

    def set_time(self, seconds: float | None) -> None:
        """Holds the clocks of all links at one time. None lets them run on."""
        seconds = None if seconds is None else number(seconds, "time")
        for link in self.links:
            link.clock.set(seconds)

    def tick(self, wall_seconds: float) -> None:
        for link in self.chain:
            link.clock.tick(wall_seconds)

    @property
    def animated(self) -> bool:
        return any(link.feedback or not TIME_ROLES.isdisjoint(link.roles.values()) for link in self.links)

    def restart(self) -> None:
        """Forgets the last run and any feedback, for a new program, source or number of instances."""
        self.last, self.is_solid, self._unrefined = LastRun(output=self.last.output), False, None
        self.stand_ins = self.stand_ins and self.stand_ins.renewed(self.program, self.source)

    def reset_feedback(self) -> None:
        for link in self.links:
            if link.feedback:
                link.restart()

    @contextlib.contextmanager
    def restoring(self) -> Iterator[None]:
        """Puts back the time, the camera and the last run of all links, so that feedback goes on where it was."""
        earlier = [(link, copy.copy(link), copy.copy(link.clock)) for link in self.links]
        try:
            yield
        finally:
            for link, was, clock in earlier:
                link.viewpoint = was.viewpoint
                link.clock.set(clock.seconds)
                link.clock.is_held = clock.is_held
                if link.program is was.program and link.source is was.source and link.instances == was.instances:
                    link.last, link.is_solid = was.last, was.is_solid
                else:
                    link.restart()

    # Where the output is

    @property
    def origin(self) -> Matrix:
        """The point from which the program measures positions. The output's positions and bounds include it."""
        if self.given_origin is not None:
            return self.given_origin
        is_on_screen = isinstance(self.source, PassNode) and self.source.space == "clip"
        return NO_ORIGIN if is_on_screen else self.source.origin

    @property
    def is_in_world(self) -> bool:
        """Whether the camera moves the output. Otherwise it has a fixed place on the screen."""
        return self.space == "object" or follows_camera(self.emitter.declared.values())

    def place(self, transforms: Mapping[PassNode, Matrix], viewpoint: Viewpoint | None = None) -> None:
        """Hands the camera up the chain. A node that has no transform takes that of the node that it feeds."""
        to_world, viewpoint = np.eye(4), viewpoint or self.viewpoint
        for link in reversed(self.chain):
            to_world = transforms.get(link, to_world)
            link.model = to_world @ translation(link.origin)
            link.uniforms.move_origin(link.origin)
            link.viewpoint = viewpoint or link.viewpoint

    def bounds(self) -> Matrix | None:
        """The box around the output in object space; or around the input, where the output has none to give."""
        if self.space == "object":
            with contextlib.suppress(Error):
                if (box := self.output.bounds) is not None:
                    return box
        box = self.source.bounds() if isinstance(self.source, PassNode) else self.source.bounds
        return box if box is None or self.given_origin is None else box + self.given_origin

    # Running

    @property
    def topology(self) -> str:
        """That of the output: "points", "lines" or "triangles"."""
        return self.topology_under(self.program)

    def topology_under(self, program: Program) -> str:
        """The topology that the output would have under `program`. It is found without running anything."""
        if self.view in ("points", "edges"):
            return "points" if self.view == "points" else "lines"
        if program.layout:
            return program.layout.topology
        source = self.source
        return source.primitive.removesuffix("_adjacency") if isinstance(source, Primitives) else source.topology

    @property
    def roles(self) -> dict[str, str]:
        """The uniforms that the scene fills, each with its role: those that are read and have been given no value."""
        return {
            name: uniform.role
            for name, uniform in self.declared.items()
            if uniform.role and uniform.stages and name not in self.uniforms.given
        }

    @property
    def values(self) -> dict[str, Any]:
        """What to run or draw the program with now."""
        faces = {name: node.faces for name, node in self.sampled.items() if name in self.program.uniforms}
        return faces | self.stand_in_resources | self._image_textures | self.uniforms.captured | role_values(self)

    @property
    def faces(self) -> RenderedTexture:
        """The present output, drawn into `cube`."""
        _ = self.output
        assert self.cube is not None
        return self.cube.faces_of(self)

    @property
    def output(self) -> Output:
        """Runs the program, and those upstream, if anything that they read has changed since the last run.

        A run that failed raises again, without being repeated, until something changes.
        """
        if self.is_closed:
            raise DataError("This Effect, or one that it is made from, has been closed.")
        if (key := self._present_key()) != self.last.key:
            try:
                self._run(key)
            except Error as error:
                if isinstance(error, LoopError) and (made_up := ", ".join(self.stand_in_resources)):
                    error.message += f" It ran with stand-ins for {made_up}, and may need the real ones."
                self.last = replace(self.last, key=key, failure=error)
        if self.last.failure:
            raise self.last.failure.with_traceback(None)
        assert self.last.output is not None
        return self.last.output

    def present_run(self) -> Run:
        output = self.output.centered()
        read = self.last.fed_back if self.last.repeated is None else self.last.repeated
        inputs = RunInputs(self.program, output, self.values) if self.view else self._run_inputs(read)
        to_view = to_clip = np.eye(4)
        if self.viewpoint and self.is_in_world:
            to_view = self.viewpoint.view @ self.model
            to_clip = self.viewpoint.projection_in(self.emitter.program.interface.conventions) @ to_view
        matrices = self.model, to_view, to_clip
        return Run(inputs.program, inputs.data, inputs.values, output.instances, output, self.space, *matrices)

    def set_program(self, program: Program) -> None:
        """Unlike `change_program`, runs nothing. So the program need only suit the data that is about to be set."""
        if program is not self.program:
            self.program, self.space = program, self.given_space or usual_space(program.interface)
            self.uniforms.adopt(program)
            self.restart()

    def change_program(self, program: Program) -> None:
        """Runs the new program at once. If that raises, nothing has changed."""
        trial = copy.copy(self)
        trial.uniforms = copy.copy(self.uniforms)
        trial.set_program(program)
        _ = trial.output
        self.uniforms.adopt(program)
        vars(self).update(vars(trial), uniforms=self.uniforms)

    def unrefined(self) -> PassNode:
        """A copy with the level of detail that there is without a camera; this node itself, if that is the same."""
        source = self.source.unrefined() if isinstance(self.source, PassNode) else self.source
        if source is self.source and not self.camera_only_refines:
            return self
        if self._unrefined is None:
            self._unrefined = copy.copy(self)
            self._unrefined.restart()
        twin = self._unrefined
        twin.source, twin.model = source, self.model
        twin.viewpoint = None if self.camera_only_refines else self.viewpoint
        return twin

    def _present_key(self) -> Hashable:
        """A cache key for all that a run would read now, here and upstream. It is found without running anything."""
        reads = self.program.expansion_reads
        roles = [role for name, role in self.roles.items() if name in reads]
        return (
            self.last.revision,
            self.sorts_far_to_near,
            self.iterations,
            self.stand_ins and self.stand_ins.key,
            self.uniforms.version(reads, role_values(self) if roles else None),
            self.clock.seconds if self.feedback or "time_step" in roles else None,
            self.source._present_key() if isinstance(self.source, PassNode) else None,
        )

    def inputs(self, data: Output | None = None, changes: Mapping[str, Any] | None = None) -> RunInputs:
        """What `before_run` makes of the source, or of other `data`, and of the values with any `changes`."""
        source = self.source
        if isinstance(source, PassNode) and self.reads_unrefined:
            source = source.unrefined()
        given = data if data is not None else source.output if isinstance(source, PassNode) else source
        if data is None and self.stand_ins and self.stand_ins.data is not None:
            given = self.stand_ins.data
        given = given.centered() if self.given_origin is None else given
        inputs = RunInputs(self.program, given, {**self.values, **(changes or {})})
        if before_run := self.before_run and self.before_run():
            inputs = before_run(inputs)
        if isinstance(source, PassNode) and self.borrowed:
            declared = inputs.program.uniforms
            borrowed = {own: source.uniforms[theirs] for own, theirs in self.borrowed.items() if own in declared}
            inputs = replace(inputs, values=inputs.values | borrowed)
        return inputs

    def _run_inputs(self, fed_back: Output | None) -> RunInputs:
        inputs = self.inputs(None if fed_back is None else fed_back.centered())
        return _far_to_near(inputs) if self.sorts_far_to_near else inputs

    def _run(self, key: Hashable) -> None:
        seconds, step = self.clock.seconds, self.last.step_to(self.clock.seconds)
        fed_back = self.last.feedback_at(seconds) if self.feedback else None
        inputs = self._run_inputs(fed_back)
        started, last_read = time.perf_counter(), None
        if self.view and isinstance(inputs.data, Output):
            output = _VIEWS[self.view](inputs.data)
        else:
            instances = self.instances if fed_back is None else 1
            output = inputs.program.run(inputs.data, inputs.values, instances=instances, for_drawing=True)
            if self.counter is not None:
                output, last_read = repeated(output, inputs.program, self.iterations, self._run_inputs)
            output.images = self.own_images or (output.images if self.images else None)
            if self.space == "object":
                # With space="object" the output can be saved, even if its shader reads a projection matrix.
                output.projection, output.has_fragment_shader = None, False
        if self.space == "object" and self.origin.any():
            output = output.moved(self.origin)
        self.last = LastRun(self.last.revision, key, output, seconds, step, fed_back, last_read)
        self.last_run_seconds = time.perf_counter() - started
        self.runs += 1


def _far_to_near(inputs: RunInputs) -> RunInputs:
    """Sorts points on the CPU, and leaves out those that have no finite position."""
    name = next((name for name, each in inputs.program.uniforms.items() if each.role == "model_view"), None)
    if name not in inputs.values:
        return inputs
    points = inputs.data if isinstance(inputs.data, Primitives) else inputs.data.to_primitives()
    numbers = points.assemble("points").ravel()
    numbers = numbers[finite_rows(points.positions)[numbers]]
    depths = points.positions[numbers] @ np.asarray(inputs.values[name], np.float32)[2, :3]
    return replace(inputs, data=points.redrawn(numbers[np.argsort(depths)], "points"))


def _given_origin(origin: Any, program: Program) -> Matrix | None:
    """None where it follows the data's, which is the default if there is no shader to see the difference."""
    if origin is None:
        return NO_ORIGIN if program.sources else None
    if isinstance(origin, str):
        choice(origin, "origin", ["auto"])
        return None
    return frozen(point(origin, "origin"))
