"""`Effect`: a program bound to its data, as an object in a pygfx scene."""

from __future__ import annotations

import contextlib
import logging
import math
import numbers
import weakref
from collections.abc import Iterator, Mapping
from typing import Any

import pygfx

from gsnb.errors import DataError, Error
from gsnb.geometry.arrays import choice, flag, frozen, point, whole_number
from gsnb.geometry.precision import NO_ORIGIN
from gsnb.geometry.primitives import Primitives
from gsnb.graph.node import Node
from gsnb.graph.role_values import Space, follows_camera, usual_space
from gsnb.graph.runs import Run, RunInputs
from gsnb.graph.transforms import Matrix, translation
from gsnb.graph.tunable import ControlChanges, checked_controls, tunable_uniforms
from gsnb.graph.uniform_values import Uniforms
from gsnb.program import Program
from gsnb.runtime.device import get_device
from gsnb.runtime.draw.settings import finite_numbers
from gsnb.runtime.output import Output
from gsnb.runtime.pygfx_resources import current_primitives
from gsnb.scene import internals
from gsnb.scene.columns import expected_columns
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.frame import Drawing, Frame
from gsnb.scene.options import check_keywords
from gsnb.scene.painter import Painter, check_material, default_material
from gsnb.scene.repack import edges
from gsnb.scene.tinting import Tint, material_tint, tinted
from gsnb.schedule.interface import Uniform
from gsnb.summary import count_of, summary_html

_logger = logging.getLogger("gsnb")


class Effect(internals.Guest):
    """A program and its data, as a pygfx world object. It runs again only when something that it reads has changed.

    program: a `gsnb.Program`.
    data: `Primitives`, an `Output`, another `Effect`, a `pygfx.Geometry` or a `trimesh.Trimesh`.
    uniforms: their first values. Camera, viewport and time uniforms that are left out are filled by role.
    material: any pygfx mesh, line or points material, for output in object space.
    space: "object" or "clip". By default clip, if the program has a fragment shader or reads a projection matrix.
    origin: the point from which the program measures positions, for data that is too far from zero for float32:
        `Effect(program, data.centered(), origin=data.origin)`. "auto" does just that, for any data that it is given.
    instances: how many times the data is drawn.
    feedback: whether each new time runs the program on its own last output.
    controls: changes to what the shader's comments say, such as `{"level": {"range": (1, 8)}}`.
    settings: blending, culling, depth and stencil for a fragment shader, as `Program.render` takes them.
    """

    def __init__(
        self,
        program: Program,
        data: Any,
        uniforms: Mapping[str, Any] | None = None,
        *,
        material: pygfx.Material | None = None,
        space: Space | None = None,
        origin: Any = None,
        instances: int = 1,
        feedback: bool = False,
        controls: ControlChanges | None = None,
        name: str = "",
        cast_shadow: bool = False,
        receive_shadow: bool = False,
        render_order: float = 0,
        visible: bool = True,
        **settings: Any,
    ) -> None:
        get_device()
        super().__init__(name=name)
        self.visible = flag(visible, "visible")
        (self.render_order,) = finite_numbers(render_order, "render_order", (1,))
        self.cast_shadow, self.receive_shadow = flag(cast_shadow, "cast_shadow"), flag(receive_shadow, "receive_shadow")
        _check_program(program)
        check_keywords(settings, Effect, uniforms=program.uniforms)
        if not (space is None or (isinstance(space, str) and space in ("object", "clip"))):
            raise DataError(f"space must be 'object', 'clip' or None, but got {space!r}.")
        if settings and material is not None:
            raise DataError(f"{next(iter(settings))} is for a fragment shader. With material=, set it on the material.")
        self.error: Error | None = None  # what went wrong in the last frame
        self.quiet = False  # whether someone shows `error`, so that it need not be logged
        self._logged = ""
        self._given_space = space
        self._controls = checked_controls(controls, program.uniforms)
        self._passes: list[Effect] = []
        self._leader_shares_data = self._is_pass = False
        self.node = Node(
            program,
            Uniforms(program, uniforms),
            space or usual_space(program.interface),
            feedback=flag(feedback, "feedback"),
        )
        self.node.before_run = weakref.WeakMethod(self.before_run)
        self.node.given_origin = _given_origin(origin, program)
        self._painter = Painter()
        self._default_for: object = None
        self._tinted: weakref.WeakKeyDictionary[Output, tuple[Tint, Output]] = weakref.WeakKeyDictionary()
        self._data: Any = None
        self.instances = instances
        self.data = data
        self.material = FragmentMaterial(**{**program.interface.settings, **settings}) if settings else material

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Effect{name}: {'closed' if self._is_closed else f'{self.topology} in {self.space} space'}>"

    def __setattr__(self, name: str, value: Any) -> None:
        own = vars(self)
        is_new = name not in own and not hasattr(type(self), name)
        if is_new and "node" in own and name in self.program.uniforms:
            raise DataError(f"{name} is a uniform. Set it with effect.uniforms[{name!r}] = ...")
        super().__setattr__(name, value)

    def _repr_html_(self) -> str | None:
        if self._is_closed:
            return None
        last, tunable, given = self.last_output, self.tunable, self.uniforms.given
        made = self.topology if last is None else count_of(len(last), last.topology)
        notes = (
            f"Made from {' → '.join(link.name or 'an effect' for link in self.chain[:-1])}." * (len(self.chain) > 1),
            str(self.error or ""),
            "gsnb.show(effect) draws it, and gsnb.inspect(effect) steps through it.",
        )
        filled = [(name, str(self.program.uniforms[name].type), role) for name, role in self.roles.items()]
        rows = [(name, str(u.type), u.remark(self.uniforms[name], is_set=name in given)) for name, u in tunable.items()]
        headline = f"{self.name}{': ' * bool(self.name)}{made} in {self.space} space"
        return summary_html("Effect", headline, notes, {"uniforms": rows, "from the scene": filled})

    # What it computes

    @property
    def program(self) -> Program:
        """Setting it keeps the uniforms that the new program has too. If that one cannot run, the old one stays."""
        return self.node.program

    @program.setter
    def program(self, program: Program) -> None:
        _check_program(program)
        self._check_open()
        space = self._given_space or usual_space(program.interface)
        if self._default_for is None:
            check_material(self.material, space, self._expected(program)[0])
        self._place()
        self.node.change_program(program, space)
        self._painter = Painter()
        self._renew_default_material()

    @property
    def data(self) -> Primitives | Output | Effect:
        self._check_open()
        data: Primitives | Output | Effect = self._data
        return data

    @data.setter
    def data(self, data: Any) -> None:
        self._check_open()
        data = data if isinstance(data, Output | Effect) else current_primitives(data)
        followers = [self, *(each for each in self._passes if each._leader_shares_data)]
        if isinstance(data, Effect) and not set(followers).isdisjoint(data.chain):
            raise DataError("data: an Effect cannot be made from itself. To feed it its own output, use feedback=True.")
        for effect in followers:
            effect._check_data(data)
        for effect in followers:
            if data is not effect._data:
                effect._data = data
                effect.node.source = data.node if isinstance(data, Effect) else data
                effect.node.restart()
                effect.uniforms.move_origin(effect.origin)
                effect._renew_default_material()
        if isinstance(data, Effect) and self.node.clock.is_held:
            data.time = self.time

    @property
    def origin(self) -> Matrix:
        """The point from which the program measures positions. The output's positions and bounds include it."""
        return self.node.origin

    @property
    def instances(self) -> int:
        return self.node.instances

    @instances.setter
    def instances(self, instances: int) -> None:
        if whole_number(instances, "instances") != self.instances:
            self.node.instances = int(instances)
            self.node.restart()

    @property
    def uniforms(self) -> Uniforms:
        return self.node.uniforms

    @uniforms.setter
    def uniforms(self, values: Mapping[str, Any]) -> None:
        raise DataError("uniforms cannot be replaced. Change them with effect.uniforms.update(...).")

    @property
    def output(self) -> Output:
        """The Output for the present values, and the camera of the last frame. It is saved in the material's colour."""
        self._place()
        return self._with_tint(self.node.output())

    def present_run(self, link: Effect | None = None) -> Run:
        """`output` with all that it was made from; or that of a link of `chain`, as this effect uses it."""
        self._place()
        return (link or self).node.present_run()

    @property
    def unrefined_output(self) -> Output:
        """`output`, with any terrain in the chain cut as it is before a camera has seen it."""
        self._place()
        return self.node.unrefined().output()

    @property
    def last_output(self) -> Output | None:
        """The Output of the last run that succeeded. Asking for it runs nothing."""
        last = self.node.last_output
        return None if last is None else self._with_tint(last)

    @property
    def last_run_seconds(self) -> float:
        return self.node.last_run_seconds

    @property
    def runs(self) -> int:
        return self.node.runs

    @property
    def space(self) -> Space:
        return self.node.space

    @property
    def topology(self) -> str:
        """That of the output: "points", "lines" or "triangles"."""
        return self._expected(self.program)[0]

    @property
    def roles(self) -> dict[str, str]:
        """The uniforms that the scene fills, each with its role."""
        return self.node.roles

    @property
    def values(self) -> dict[str, Any]:
        """The uniforms that were set or are filled by role, as the shader gets them."""
        self._place()
        return self.node.values()

    @property
    def tunable(self) -> dict[str, Uniform]:
        """The uniforms that deserve a control. Those of a pass are listed by the effect that it belongs to."""
        return {} if self._is_pass else tunable_uniforms([(each.node, each._controls) for each in self._team])

    def change_controls(self, controls: ControlChanges | None) -> None:
        """Lays more changes over those of `controls=`, for the passes' uniforms too. Figures made later show them."""
        present = {name: changes for each in reversed(self._team) for name, changes in each._controls.items()}
        names = {name for each in self._team for name in each.program.uniforms}
        for name, changes in checked_controls(controls, names).items():
            merged = None if changes is None else {**(present.get(name) or {}), **changes}
            self._controls = {**self._controls, name: merged}

    @property
    def chain(self) -> tuple[Effect, ...]:
        """The effects that this one is made from, the furthest upstream first, and then itself."""
        return (*self._data.chain, self) if isinstance(self._data, Effect) else (self,)

    # Time

    @property
    def time(self) -> float:
        """Seconds. They follow the wall clock from the first frame until they are set. None lets them run on."""
        return self.node.clock.seconds

    @time.setter
    def time(self, seconds: float | None) -> None:
        if not (seconds is None or (isinstance(seconds, numbers.Real) and math.isfinite(seconds))):
            raise DataError(f"time must be a finite number of seconds or None, but got {seconds!r}.")
        for link in self._links():
            link.node.clock.set(seconds)

    @property
    def animated(self) -> bool:
        return any(link.node.reads_time for link in self._links())

    def reset(self) -> None:
        """Starts any feedback, here and upstream, again from its data."""
        for link in self._links():
            if link.node.feedback:
                link.node.restart()

    @contextlib.contextmanager
    def restoring(self) -> Iterator[None]:
        """On exit the time, held or running, and any feedback are as they were, here, in the passes and upstream.

        Uniforms stay as they are set. A new program, new data or a new number of instances starts feedback again.
        """
        with contextlib.ExitStack() as stack:
            for link in self._links():
                stack.enter_context(link.node.restoring())
            yield

    # How it looks

    @property
    def material(self) -> pygfx.Material:
        """Setting None brings back the default."""
        return super().material

    @material.setter
    def material(self, material: pygfx.Material | None) -> None:
        if not hasattr(self, "node"):
            self._set_material(None)
        elif material is None:
            self._default_for = ()
            self._renew_default_material()
        else:
            check_material(material, self.space, self.topology)
            self._default_for = None
            self._set_material(material)

    @property
    def wireframe(self) -> bool:
        """Whether triangles are drawn as their edges."""
        return bool(getattr(self.material, "wireframe", False))

    @wireframe.setter
    def wireframe(self, wireframe: bool) -> None:
        if hasattr(self.material, "wireframe"):
            self.material.wireframe = bool(wireframe)

    @property
    def cull(self) -> str | None:
        """Which faces are not drawn: "back", "front" or None."""
        if isinstance(self.material, FragmentMaterial):
            return self.material.settings.cull
        return {"front": "back", "back": "front"}.get(getattr(self.material, "side", "both"))

    @property
    def solid(self) -> bool:
        """A promise that the output is closed and faces outward, so that its back need not be drawn from outside.

        New data or a new program takes it back.
        """
        return self.node.is_solid

    @solid.setter
    def solid(self, solid: bool) -> None:
        self.node.is_solid = flag(solid, "solid")

    def add_pass(
        self, program: Program, data: Any = None, uniforms: Mapping[str, Any] | None = None, **options: Any
    ) -> Effect:
        """Adds a child that shares this effect's time, and those uniforms that both declare and `uniforms` leaves out.

        Without `data` it draws this effect's data, also after that is replaced. With `data=effect` it draws its output.
        """
        given = self.node.given_origin
        if given is None or given.any():
            has_own = given is None or getattr(data, "origin", NO_ORIGIN).any()
            options.setdefault("origin", "auto" if has_own else given)
        child = Effect(program, self.data if data is None else data, uniforms, **options)
        child._is_pass, child._leader_shares_data = True, data is None
        child.node.clock = self.node.clock
        self.uniforms.lead(child.uniforms)
        self._passes.append(child)
        self.add(child)
        return child

    def points(self) -> Effect:
        """The vertices of the output as points, for a shader that takes those. It follows this effect."""
        return _Redrawn(self, "points")

    def edges(self) -> Effect:
        """The three sides of each triangle as lines, for a shader that takes those. It follows this effect."""
        if self.topology == "points":
            raise DataError("Points have no edges.")
        return _Redrawn(self, "lines")

    def centered(self) -> Effect:
        """The output with a zero origin, so that its positions are near zero. It follows this effect."""
        link = _Redrawn(self, self.topology)
        link.node.redraw, link.node.given_origin = Output.centered, NO_ORIGIN
        return link

    def before_run(self, inputs: RunInputs) -> RunInputs:
        """For subclasses: called before each run. It may give other data, or a variant of the program, to run."""
        return inputs

    def before_draw(self, frame: Frame) -> None:
        """For subclasses: called in each frame, once the camera is known and before anything is drawn."""

    def close(self) -> None:
        """Leaves the scene and frees its GPU memory. An Output that is held elsewhere stays valid."""
        for child in self._passes:
            child.close()
        if self.parent is not None:
            self.parent.remove(self)
        self.node.release()
        self._passes, self._data, self.error = [], self.node.source, None
        self._painter = Painter()

    # Behind the scenes

    @property
    def _is_closed(self) -> bool:
        return self.node.is_released

    @property
    def _team(self) -> tuple[Effect, ...]:
        return (self, *self._passes)

    def _links(self) -> Iterator[Effect]:
        return iter(dict.fromkeys(link for member in self._team for link in member.chain))

    def _check_open(self) -> None:
        if self._is_closed:
            raise DataError("This Effect has been closed.")

    @property
    def _tint(self) -> Tint | None:
        return material_tint(self.material)

    def _with_tint(self, output: Output) -> Output:
        if (tint := self._tint) is None:
            return output
        if output not in self._tinted or self._tinted[output][0] != tint:
            self._tinted[output] = tint, tinted(output, tint)
        return self._tinted[output][1]

    def _check_data(self, data: Primitives | Output | Effect) -> None:
        self.node.check(data.output if isinstance(data, Effect) else data)

    def _expected(self, program: Program) -> tuple[str, frozenset[str]]:
        data = self._data
        return expected_columns(program.interface, data if isinstance(data, Primitives) else data.topology)

    def _renew_default_material(self) -> None:
        """A default material, with what the user changed in it, stays for as long as it suits the output."""
        if self._default_for is None:
            return
        has_fragment = self.space == "clip" or self.program.interface.source("fragment") is not None
        wanted = None if has_fragment else self._expected(self.program)
        settings = self.program.interface.settings
        if (wanted or settings) != self._default_for:
            self._default_for = wanted or settings
            self._set_material(default_material(*wanted) if wanted else FragmentMaterial(**settings))

    def _place(self, frame: Frame | None = None) -> None:
        """Hands the transform and the camera upstream. An effect that is in a scene itself keeps its own transform."""
        model, viewpoint = self.world.matrix, frame.viewpoint if frame else self.node.viewpoint
        for link in reversed(self.chain):
            model = link.world.matrix if link.parent is not None else model
            link.node.model = model @ translation(link.origin)
            link.uniforms.move_origin(link.origin)
            link.node.viewpoint = viewpoint or link.node.viewpoint
            if frame:
                link.node.clock.tick(frame.started)

    def _prepare(self, frame: Frame) -> Drawing | None:
        self.error = None
        if self._is_closed:
            return None
        self._place(frame)
        try:
            self.before_draw(frame)
            self.node.output()
        except Error as error:
            self._fail(error)
        drawing = self._painter.paint(self, self.node, frame, self._fail)
        frame.after_submit.append(self._log_error)
        return drawing

    def _fail(self, error: Error) -> None:
        # A traceback would keep the buffers of the frames that it passed through alive.
        self.error = self.error or error.with_traceback(None)

    def _log_error(self) -> None:
        message = str(self.error or "")
        if message and message != self._logged and not self.quiet:
            _logger.error("%r cannot be drawn as asked. %s", self, message)
        self._logged = message

    def _local_bounds(self) -> Matrix | None:
        if self._is_closed or (self.space == "clip" and not follows_camera(self.program.uniforms.values())):
            return None
        self._place()
        return self.node.bounds()


class _Redrawn(Effect):
    """Another effect's vertices, as other primitives."""

    def __init__(self, source: Effect, topology: str) -> None:
        self._topology = topology
        super().__init__(Program(None), source, space=source.space)
        self.node.redraw = Output.points if topology == "points" else edges

    def _expected(self, program: Program) -> tuple[str, frozenset[str]]:
        return self._topology, self._data._expected(self._data.program)[1]


def _given_origin(origin: Any, program: Program) -> Matrix | None:
    """None where it follows the data's, which is the default if there is no shader to see the difference."""
    if origin is None:
        return NO_ORIGIN if program.sources else None
    if isinstance(origin, str):
        choice(origin, "origin", ["auto"])
        return None
    return frozen(point(origin, "origin"))


def _check_program(program: object) -> None:
    if not isinstance(program, Program):
        hint = " Compile shader text with gsnb.Program(text)." if isinstance(program, str) else ""
        raise DataError(f"program must be a gsnb.Program, but got {type(program).__name__}.{hint}")
