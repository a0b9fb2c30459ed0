"""`Effect`: a node of the graph of passes, as an object in a pygfx scene."""

from __future__ import annotations

import contextlib
import logging
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pygfx

from gsnb.errors import DataError, Error
from gsnb.geometry.checks import flag, whole_number
from gsnb.geometry.colors import Tint, material_tint
from gsnb.geometry.precision import NO_ORIGIN
from gsnb.geometry.primitives import Primitives
from gsnb.graph.matrices import Matrix, translation
from gsnb.graph.node import PassNode, View
from gsnb.graph.repeats import ITERATIONS
from gsnb.graph.role_values import Space, usual_space
from gsnb.graph.runs import Run, RunInputs
from gsnb.graph.tunable import ControlChanges
from gsnb.graph.uniform_values import Uniforms
from gsnb.program import Program
from gsnb.runtime.device import get_device
from gsnb.runtime.draw.settings import finite_numbers
from gsnb.runtime.output import Output, OutputSource
from gsnb.runtime.pygfx_resources import current_primitives
from gsnb.scene import internals
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.frame import Frame, PaintJob, PreparedDraw
from gsnb.scene.keywords import check_keywords
from gsnb.scene.materials import MaterialRecipe, check_material, culled_side, default_recipe
from gsnb.scene.painter import EffectPainter
from gsnb.schedule.interface import Uniform
from gsnb.summary import count_of, summary_html

_logger = logging.getLogger("gsnb")


def _from_node(name: str) -> Any:
    """A read-only property that is the node's, with the node's docstring."""
    return property(lambda effect: getattr(effect.node, name), doc=getattr(vars(PassNode).get(name), "__doc__", None))


class Effect(internals.Guest, OutputSource):
    """A program and its data, as a pygfx world object. It runs again only when something that it reads has changed.

    program: a `gsnb.Program`.
    data: `Primitives`, an `Output`, another `Effect`, or a mesh of pygfx, trimesh or PyVista.
    uniforms: their first values. Camera, viewport and time uniforms that are left out are filled by role.
    material: any pygfx mesh, line or points material, for output in object space.
    space: "object" or "clip". By default clip, if the program has a fragment shader or reads a projection matrix.
    origin: the point from which the program measures positions, for data that is too far from zero for float32:
        `Effect(program, data.centered(), origin=data.origin)`. "auto" does just that, for any data that it is given.
    instances: how many times the data is drawn.
    feedback: whether each new time runs the program on its own last output.
    iterations: how many times the program runs, each on the output of the time before. It gets a slider.
    controls: changes to what the shader's comments say, such as `{"level": {"range": (1, 8)}}`.
    settings: blending, culling, depth and stencil for a fragment shader, as `Program.render` takes them.
    """

    paints_only_edges = False  # whether its fragment shader leaves the faces clear, so that a file should get lines
    is_bundled = False  # whether gsnb wrote its shaders, which then need no stand-ins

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
        iterations: int | None = None,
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
        program = program.for_data(data, uniforms)
        check_keywords(settings, Effect, uniforms=program.uniforms)
        if settings and material is not None:
            raise DataError(f"{next(iter(settings))} is for a fragment shader. With material=, set it on the material.")
        self.error: Error | None = None  # what went wrong in the last frame
        self.quiet = False  # whether someone shows `error`, so that it need not be logged
        self._logged = ""
        self.node = PassNode(
            program, uniforms, space=space, origin=origin, feedback=feedback, iterations=iterations, controls=controls
        )
        self.node.takes_stand_ins = not self.is_bundled
        self.node.before_run = weakref.WeakMethod(self.before_run)
        self._upstream: Effect | None = None  # the effect of the node's source
        self.passes: list[Effect] = []
        self.data_observers: list[Callable[[], None]] = []  # called after `data` is set
        self._painter = EffectPainter()
        self._default_recipe: MaterialRecipe | None = None  # None while the material is the user's
        self._tinted: weakref.WeakKeyDictionary[Output, Output] = weakref.WeakKeyDictionary()
        self.instances = instances
        self.data = data
        self.material = FragmentMaterial(**{**program.interface.settings, **settings}) if settings else material

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Effect{name}: {'closed' if self.node.is_closed else f'{self.topology} in {self.space} space'}>"

    def __setattr__(self, name: str, value: Any) -> None:
        own = vars(self)
        is_new = name not in own and not hasattr(type(self), name)
        if is_new and "node" in own and name in self.program.uniforms:
            raise DataError(f"{name} is a uniform. Set it with effect.uniforms[{name!r}] = ...")
        super().__setattr__(name, value)

    def _repr_html_(self) -> str | None:
        if self.node.is_closed:
            return None
        last, tunable, given = self.last_output, self.tunable, self.uniforms.given
        made = self.topology if last is None else count_of(len(last), last.topology)
        upstream = " → ".join(link.name or "an effect" for link in self.chain[:-1])
        notes = (
            f"Made from {upstream}." if upstream else "",
            str(self.error or ""),
            "gsnb.show(effect) draws it, and gsnb.inspect(effect) steps through it.",
        )
        spelt = self.program.interface.type_printer().name
        filled = [(name, spelt(self.program.uniforms[name].type), role) for name, role in self.roles.items()]
        rows = [
            (name, spelt(u.type), u.remark(self.uniforms.get(name), is_set=name in given))
            for name, u in tunable.items()
        ]
        headline = (f"{self.name}: " if self.name else "") + f"{made} in {self.space} space"
        return summary_html("Effect", headline, notes, {"uniforms": rows, "from the scene": filled})

    # What it computes

    space: Space = _from_node("space")
    topology: str = _from_node("topology")
    origin: Matrix = _from_node("origin")
    roles: dict[str, str] = _from_node("roles")
    tunable: dict[str, Uniform] = _from_node("tunable")
    animated: bool = _from_node("animated")
    runs: int = _from_node("runs")
    last_run_seconds: float = _from_node("last_run_seconds")

    @property
    def program(self) -> Program:
        """Setting it keeps the uniforms that the new program has too. If that one cannot run, the old one stays."""
        return self.node.program

    @program.setter
    def program(self, program: Program) -> None:
        _check_program(program)
        self._check_open()
        program = program.for_data(self.data, self.uniforms.captured)
        if self._default_recipe is None:
            space = self.node.given_space or usual_space(program.interface)
            check_material(self.material, space, self.node.topology_under(program))
        self._place()
        self.node.change_program(program)
        self._renew_default_material()

    @property
    def data(self) -> Primitives | Output | Effect:
        self._check_open()
        data = self._upstream or self.node.source
        assert not isinstance(data, PassNode)
        return data

    @data.setter
    def data(self, data: Any) -> None:
        self.connect(data)
        self.announce_data()

    @property
    def instances(self) -> int:
        return self.node.instances

    @instances.setter
    def instances(self, instances: int) -> None:
        if whole_number(instances, "instances") != self.instances:
            self.node.instances = int(instances)
            self.node.restart()

    @property
    def iterations(self) -> int:
        return self.node.iterations

    @iterations.setter
    def iterations(self, iterations: int) -> None:
        if self.node.counter is None:
            raise DataError("This Effect runs its program once. Make it with iterations= to be able to change that.")
        self.uniforms[ITERATIONS] = iterations

    @property
    def uniforms(self) -> Uniforms:
        return self.node.uniforms

    @uniforms.setter
    def uniforms(self, values: Mapping[str, Any]) -> None:
        raise DataError("uniforms cannot be replaced. Change them with effect.uniforms.update(...).")

    @property
    def output(self) -> Output:
        """The Output for the present values, and the camera of the last frame. It is saved in the material's colour."""
        return self._with_tint(self.untinted_output)

    @property
    def untinted_output(self) -> Output:
        """`output` without the material's colour, which is what an effect downstream reads."""
        self._place()
        return self.node.output

    def present_run(self, link: Effect | None = None) -> Run:
        """`output` with all that it was made from; or that of a link of `chain`, as this effect uses it."""
        self._place()
        return (link or self).node.present_run()

    @property
    def last_output(self) -> Output | None:
        """The Output of the last run that succeeded. Asking for it runs nothing."""
        last = self.node.last.output
        return None if last is None else self._with_tint(last)

    @property
    def values(self) -> dict[str, Any]:
        """The uniforms that were set or are filled by role, as the shader gets them."""
        self._place()
        return self.node.values

    def change_controls(self, controls: ControlChanges | None) -> None:
        """Lays more changes over those of `controls=`, for the passes' uniforms too. Figures made later show them."""
        self.node.change_controls(controls)

    @property
    def chain(self) -> tuple[Effect, ...]:
        """The effects that this one is made from, the furthest upstream first, and then itself."""
        return (*self._upstream.chain, self) if self._upstream else (self,)

    # Time

    @property
    def time(self) -> float:
        """Seconds. They follow the wall clock from the first frame until they are set. None lets them run on."""
        return self.node.clock.seconds

    @time.setter
    def time(self, seconds: float | None) -> None:
        self.node.set_time(seconds)

    def reset(self) -> None:
        """Starts any feedback, here and upstream, again from its data."""
        self.node.reset_feedback()

    def restoring(self) -> contextlib.AbstractContextManager[None]:
        """On exit the time, held or running, and any feedback are as they were, here, in the passes and upstream.

        Uniforms stay as they are set. A new program, new data or a new number of instances starts feedback again.
        """
        return self.node.restoring()

    # How it looks

    @property
    def material(self) -> pygfx.Material:
        """Setting None brings back the default."""
        return super().material

    @material.setter
    def material(self, material: pygfx.Material | None) -> None:
        if not hasattr(self, "node"):
            self._set_material(None)  # from pygfx's constructor
        elif material is None:
            self._default_recipe = default_recipe(self.node)
            self._set_material(self._default_recipe.make())
        else:
            check_material(material, self.space, self.topology)
            self._default_recipe = None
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
        return culled_side(self.material)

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
        self.attach(child, shares_source=data is None)
        return child

    def points(self) -> Effect:
        """The vertices of the output as points, for a shader that takes those. It follows this effect."""
        return self._view("points")

    def edges(self) -> Effect:
        """The three sides of each triangle as lines, for a shader that takes those. It follows this effect."""
        if self.topology == "points":
            raise DataError("Points have no edges.")
        return self._view("edges")

    def centered(self) -> Effect:
        """The output with a zero origin, so that its positions are near zero. It follows this effect."""
        view = self._view("centered")
        view.node.given_origin = NO_ORIGIN
        return view

    def before_run(self, inputs: RunInputs) -> RunInputs:
        """For subclasses: called before each run. It may give other data, or a variant of the program, to run."""
        return inputs

    def before_draw(self, frame: Frame) -> None:
        """For subclasses: called in each frame, once the camera is known and before anything is drawn."""

    def close(self) -> None:
        """Leaves the scene and frees its GPU memory. An Output that is held elsewhere stays valid."""
        for child in list(self.passes):
            child.close()
        if isinstance(self.parent, Effect) and self in self.parent.passes:
            self.parent.passes.remove(self)
            self.parent.node.remove_pass(self.node)
        if self.parent is not None:
            self.parent.remove(self)
        self.node.close()
        self.passes, self._upstream, self.error, self._painter = [], None, None, EffectPainter()

    # For subclasses that put effects together

    def connect(self, data: Any) -> None:
        """Gives the shader this data as it is, and the passes that share the data too."""
        self._check_open()
        data = data if isinstance(data, Output | Effect) else current_primitives(data)
        takers = self.takers(data)
        for effect in takers:
            effect.check_data(data)
        self.node.connect(data.node if isinstance(data, Effect) else data)
        for effect in takers:
            effect.node.set_program(effect.program.for_data(data))
            effect._upstream = data if isinstance(data, Effect) else None
            effect._renew_default_material()

    def announce_data(self) -> None:
        for observer in list(self.data_observers):
            observer()

    def takers(self, data: Primitives | Output | Effect) -> list[Effect]:
        """The effects that `connect` would give this data to."""
        nodes = self.node.takers(data.node if isinstance(data, Effect) else data)
        return [each for each in (self, *self.passes) if each.node in nodes]

    def check_data(self, data: Primitives | Output | Effect) -> None:
        """Raises now what a run would raise about the primitives and attributes of `data`."""
        self.node.check(data.untinted_output if isinstance(data, Effect) else data)

    def attach(self, child: Effect, *, shares_source: bool) -> None:
        """Makes an existing effect one of the passes."""
        self.node.add_pass(child.node, shares_source=shares_source)
        child.node.takes_stand_ins &= not self.is_bundled
        self.passes.append(child)
        self.add(child)

    def take_material(self, other: Effect) -> None:
        """A material that is the other effect's default is this one's default from now on."""
        self._set_material(other.material)
        self._default_recipe = other._default_recipe

    # Private, and hooks for `Guest`

    def _view(self, view: View) -> Effect:
        effect = Effect(Program(None), self, space=self.space)
        effect.node.view = view
        effect._renew_default_material()
        return effect

    def _check_open(self) -> None:
        if self.node.is_closed:
            raise DataError("This Effect has been closed.")

    @property
    def _tint(self) -> Tint | None:
        return material_tint(self.material)

    def _with_tint(self, output: Output) -> Output:
        if (tint := self._tint) is None:
            return output
        if output not in self._tinted or self._tinted[output].tint != tint:
            self._tinted[output] = replace(output.centered(), tint=tint).moved(output.origin)
        return self._tinted[output]

    def _renew_default_material(self) -> None:
        """A default material, with what the user changed in it, stays for as long as it suits the output."""
        if self._default_recipe not in (None, default_recipe(self.node)):
            self.material = None

    def _place(self, frame: Frame | None = None) -> None:
        """Tells the graph of the camera, and of the transform of each effect upstream that is in a scene itself."""
        placed = (link for link in self.chain if link is self or link.parent is not None)
        self.node.place({link.node: link.world.matrix for link in placed}, frame.viewpoint if frame else None)

    def _advance(self, frame: Frame) -> None:
        """Brings the camera and the time of a frame to the graph."""
        self._place(frame)
        self.node.tick(frame.started)

    def _prepare(self, frame: Frame) -> PreparedDraw | None:
        self.error = None
        if self.node.is_closed:
            return None
        self._advance(frame)
        try:
            self.before_draw(frame)
            _ = self.node.output
        except Error as error:
            self._fail(error)
        drawing = None
        if (output := self.node.last.output) is not None:
            model = self.world.matrix @ translation(self.origin)
            job = PaintJob(self, self.material, self.node, output.centered(), model, frame, self._fail)
            drawing = self._painter.paint(job)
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
        if self.node.is_closed or not self.node.is_in_world:
            return None
        self._place()
        return self.node.bounds()


def _check_program(program: object) -> None:
    if not isinstance(program, Program):
        hint = " Compile shader text with gsnb.Program(text)." if isinstance(program, str) else ""
        raise DataError(f"program must be a gsnb.Program, but got {type(program).__name__}.{hint}")
