"""A program bound to its data and uniforms, which runs again only when something that it reads has changed."""

from __future__ import annotations

import contextlib
import copy
import itertools
import time
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from gsnb.errors import DataError, Error
from gsnb.geometry.precision import NO_ORIGIN
from gsnb.geometry.primitives import Primitives
from gsnb.graph.clock import Clock
from gsnb.graph.role_values import TIME_ROLES, Space, Viewpoint, follows_camera, role_values
from gsnb.graph.runs import Run, RunInputs
from gsnb.graph.transforms import Matrix
from gsnb.graph.uniform_values import Uniforms
from gsnb.program import Program
from gsnb.runtime.output import Output
from gsnb.runtime.rounding import refuse_origin

# A revision is never used twice, even after `restoring` has gone back to an earlier one.
_revisions = itertools.count(1)


class Node:
    def __init__(self, program: Program, uniforms: Uniforms, space: Space, *, feedback: bool) -> None:
        self.program, self.uniforms, self.space, self.feedback = program, uniforms, space, feedback
        self.source: Primitives | Output | Node = Primitives({}, topology="points", count=0)
        self.instances = 1
        self.redraw: Callable[[Output], Output] | None = None  # takes the place of the program
        # `Effect.before_run`. It is held weakly, so that an effect's buffers go as soon as the effect does.
        self.before_run: weakref.WeakMethod[Callable[[RunInputs], RunInputs]] | None = None
        self.given_origin: Matrix | None = NO_ORIGIN  # None follows the data's
        self.is_solid = False
        self.camera_only_refines = False  # whether the camera decides no more than how finely a surface is cut
        self.clock = Clock()
        self.model: Matrix = np.eye(4)
        self.viewpoint: Viewpoint | None = None
        self.last_output: Output | None = None
        self.last_run_seconds = 0.0
        self.runs = 0
        self.is_released = False
        self._revision = 0
        self._key: Hashable = None
        self._failure: Error | None = None
        # The time of `last_output`, the step that led there, and with feedback the Output that it was made from.
        self._seconds: float | None = None
        self._step = 0.0
        self._state: Output | None = None
        self._unrefined: Node | None = None

    def restart(self) -> None:
        """To be called when the program, the source or the number of instances has changed."""
        self._revision = next(_revisions)
        self._seconds, self._step, self._state = None, 0.0, None
        self.is_solid, self._unrefined = False, None

    @contextlib.contextmanager
    def restoring(self) -> Iterator[None]:
        """Puts back the time, the camera and the last run, from which feedback goes on."""
        seconds, is_held, viewpoint = self.clock.seconds, self.clock.is_held, self.viewpoint
        program, source, instances = self.program, self.source, self.instances
        names = ("last_output", "_revision", "_key", "_failure", "_seconds", "_step", "_state", "is_solid")
        last_run = {name: getattr(self, name) for name in names}
        try:
            yield
        finally:
            self.viewpoint = viewpoint
            self.clock.set(seconds)
            if not is_held:
                self.clock.set(None)
            if self.program is program and self.source is source and self.instances == instances:
                vars(self).update(last_run)
            else:
                self.restart()

    @property
    def origin(self) -> Matrix:
        """The point in object space from which the program measures positions."""
        if self.given_origin is not None:
            return self.given_origin
        is_on_screen = isinstance(self.source, Node) and self.source.space == "clip"
        return NO_ORIGIN if is_on_screen else self.source.origin

    def check(self, data: Primitives | Output) -> None:
        """Raises now what a run would raise about the primitives and attributes of `data`."""
        if self.given_origin is not None:
            refuse_origin(data)
        data = data.centered()
        self.program.match(data)
        if self.program.layout and isinstance(data, Primitives):
            data.assemble(self.program.layout.input)

    def unrefined(self) -> Node:
        """A twin whose surfaces are cut as if there were no camera. Without such surfaces, this one itself."""
        source = self.source.unrefined() if isinstance(self.source, Node) else self.source
        if source is self.source and not self.camera_only_refines:
            return self
        if self._unrefined is None:
            self._unrefined = copy.copy(self)
            self._unrefined.restart()
        twin = self._unrefined
        twin.source, twin.model = source, self.model
        twin.viewpoint = None if self.camera_only_refines else self.viewpoint
        return twin

    def change_program(self, program: Program, space: Space) -> None:
        """Runs the new program at once. If that raises, nothing has changed."""
        trial = copy.copy(self)
        trial.program, trial.space, trial.uniforms = program, space, copy.copy(self.uniforms)
        trial.uniforms.adopt(program)
        trial.restart()
        trial.output()
        self.uniforms.adopt(program)
        vars(self).update(vars(trial), uniforms=self.uniforms)

    def bounds(self) -> Matrix | None:
        """The box around the output in object space; or around the input, where the output has none to give."""
        if self.space == "object":
            with contextlib.suppress(Error):
                if (box := self.output().bounds) is not None:
                    return box
        box = self.source.bounds() if isinstance(self.source, Node) else self.source.bounds
        return box if box is None or self.given_origin is None else box + self.given_origin

    def release(self) -> None:
        self.restart()
        self.uniforms.release()
        self.is_released = True
        self.source = Primitives({}, topology="points", count=0)
        self.last_output = self._key = self._failure = None

    @property
    def roles(self) -> dict[str, str]:
        return {
            name: uniform.role
            for name, uniform in self.program.uniforms.items()
            if uniform.role and uniform.stages and name not in self.uniforms.given
        }

    @property
    def reads_time(self) -> bool:
        return self.feedback or any(role in TIME_ROLES for role in self.roles.values())

    def values(self) -> dict[str, Any]:
        """What to run or draw the program with now."""
        return self.uniforms.captured | self._role_values()

    def output(self) -> Output:
        """A run that failed raises again, without being repeated, until something changes."""
        if self.is_released:
            raise DataError("This Effect, or one that it is made from, has been closed.")
        key = self._present_key()
        if key != self._key:
            try:
                self._run()
                self._failure = None
            except Error as error:
                self._failure = error
            self._key = key
        if self._failure:
            raise self._failure.with_traceback(None)
        assert self.last_output is not None
        return self.last_output

    def present_run(self) -> Run:
        output = self.output().centered()
        inputs = RunInputs(self.program, output, self.values()) if self.redraw else self._inputs(self._state)
        to_view = to_clip = np.eye(4)
        if self.viewpoint and (self.space == "object" or follows_camera(self.program.uniforms.values())):
            to_view = self.viewpoint.view @ self.model
            to_clip = self.viewpoint.projection_in(self.program.interface.conventions) @ to_view
        matrices = self.model, to_view, to_clip
        return Run(inputs.program, inputs.data, inputs.values, output.instances, output, self.space, *matrices)

    def _inputs(self, state: Output | None) -> RunInputs:
        data = self.source if state is None else state.centered()
        data = data.output() if isinstance(data, Node) else data
        inputs = RunInputs(self.program, data.centered() if self.given_origin is None else data, self.values())
        before_run = self.before_run and self.before_run()
        return before_run(inputs) if before_run else inputs

    def _present_step(self) -> float:
        if self._seconds is None or self.clock.seconds < self._seconds:
            return 0.0
        return self._step if self.clock.seconds == self._seconds else self.clock.seconds - self._seconds

    def _role_values(self) -> dict[str, Any]:
        return role_values(
            self.program.uniforms,
            self.uniforms.given,
            space=self.space,
            conventions=self.program.interface.conventions,
            model=self.model,
            origin=self.origin,
            viewpoint=self.viewpoint,
            seconds=self.clock.seconds,
            step=self._present_step(),
        )

    def _present_key(self) -> Hashable:
        """Equal keys give equal outputs. Nothing runs for it, here or upstream."""
        return tuple(self._key_parts())

    def _key_parts(self) -> Iterator[Hashable]:
        reads, roles = self.program.expansion_reads, self.roles
        yield self._revision, self.uniforms.version(reads)
        if not reads.isdisjoint(roles):
            yield tuple(np.asarray(value).tobytes() for name, value in self._role_values().items() if name in reads)
        if self.feedback or any(roles.get(name) == "time_step" for name in reads):
            yield self.clock.seconds
        if isinstance(self.source, Node):
            yield self.source._present_key()

    def _run(self) -> None:
        seconds, step, state = self.clock.seconds, self._present_step(), None
        if self.feedback and self._seconds is not None and seconds >= self._seconds:
            # At the same time again, a uniform has changed: the last step is redone.
            state = self._state if seconds == self._seconds else self.last_output
        inputs = self._inputs(state)
        started = time.perf_counter()
        if self.redraw and isinstance(inputs.data, Output):
            output = self.redraw(inputs.data)
        else:
            instances = self.instances if state is None else 1
            output = inputs.program.run(inputs.data, inputs.values, instances=instances, for_drawing=True)
            if self.space == "object":
                # The user has said so, whatever the shader multiplies by.
                output.projection, output.has_fragment_shader = None, False
        self.last_output = output.moved(self.origin) if self.space == "object" and self.origin.any() else output
        self.last_run_seconds = time.perf_counter() - started
        self.runs += 1
        self._seconds, self._step, self._state = seconds, step, state
