"""Draws an Output with the program's own fragment shader, or the default one, among pygfx's objects."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any, NamedTuple

import pygfx

from gsnb.errors import Error
from gsnb.graph.matrices import Matrix
from gsnb.graph.node import PassNode
from gsnb.program import Program
from gsnb.runtime.bindings import Bindings
from gsnb.runtime.draw import DeferredDrawer, Drawer, RenderTarget, Settings
from gsnb.runtime.draw.drawer import guards_fragment_loops
from gsnb.runtime.draw.repack import edges
from gsnb.runtime.draw.settings import Blend
from gsnb.scene import opengl_pass
from gsnb.scene.deferring import deferred_draw
from gsnb.scene.frame import PaintJob, PreparedDraw, Shot
from gsnb.schedule.stages import Conventions


class FragmentMaterial(pygfx.Material):  # type: ignore[misc]
    """The settings of an effect that a fragment shader draws: the keywords of `Program.render`.

    pygfx's `pick_write`, `render_queue`, `depth_test` and `depth_write` work too. Blended effects come after opaque
    objects, furthest first, and write no depth unless they are told to.
    """

    def __init__(self, *, pick_write: bool = False, **settings: Any) -> None:
        super().__init__(pick_write=pick_write)
        self._keywords: dict[str, Any] = {}
        self._settings = Settings()
        self.wireframe = False
        self.set(**settings)

    def set(self, **settings: Any) -> None:
        """Changes some settings, and keeps the others."""
        by_pygfx = {name: getattr(self, name) for name in ("depth_test", "depth_write") if self._was_changed(name)}
        keywords = self._keywords | by_pygfx | settings
        self._settings = Settings.of(**{"depth_write": not keywords.get("blend")} | keywords)
        self._keywords = keywords
        is_late = self._settings.blend or self._settings.stencil
        self.alpha_mode = "blend" if is_late else "solid"
        self.depth_test, self.depth_write = self._settings.depth_test is not None, self._settings.depth_write

    @property
    def settings(self) -> Settings:
        depth_test = (self._settings.depth_test or "less") if self.depth_test else None
        blend = self._settings.blend and _with_coverage(*self._settings.blend)
        return replace(self._settings, depth_test=depth_test, depth_write=self.depth_write, blend=blend)

    def _was_changed(self, name: str) -> bool:
        return bool(getattr(self, name) != bool(getattr(self._settings, name)))


def _with_coverage(color: Blend, alpha: Blend) -> tuple[Blend, Blend]:
    """Blends alpha so that it never falls. An OpenGL window ignores alpha, but a canvas shows the page through it."""
    if alpha != color:
        return color, alpha
    only_tints = color.src_factor in ("zero", "dst")
    return color, Blend("zero", "one", "add") if only_tints else Blend("one", "one-minus-src-alpha", "add")


@functools.cache
def _plain_program(conventions: Conventions) -> Program:
    """Draws stored vertices with the default shading, in the clip space of some API. Its vertex stage never runs."""
    if conventions.clip_y_down:
        return Program(vertex="void main() { gl_Position = vec4(0); }", language="vulkan")
    if conventions.clip_depth_from_zero:
        return Program(vertex="float4 main() : SV_Position { return 0; }", language="hlsl")
    return Program(None)


class FragmentCall(NamedTuple):
    """How a program's fragment stage draws one effect. Nothing in it belongs to a device."""

    program: Program
    settings: Settings
    transform: Matrix | None

    def values(self, node: PassNode) -> dict[str, Any]:
        return node.values if self.program is node.program else {}

    @property
    def is_apart(self) -> bool:
        """Whether it needs targets of OpenGL's kind: see opengl_pass.py."""
        return self.settings.stencil is not None or self.settings.blend is not None

    @property
    def leaves_no_mark(self) -> bool:
        return not (self.settings.color_write or self.settings.writes_depth or self.settings.stencil)


def fragment_call(shot: Shot) -> FragmentCall:
    node, settings = shot.node, shot.material.settings
    is_plain = (node.view and not node.program.sources) or (node.stand_ins and node.stand_ins.shades)
    program = _plain_program(node.emitter.program.interface.conventions) if is_plain else node.program
    if settings == Settings() and shot.is_solid_from_outside:
        settings = replace(settings, cull="back")
    if node.is_in_world and shot.frame.mirrors(shot.model):
        settings = replace(settings, front_face="cw" if settings.front_face == "ccw" else "ccw")
    return FragmentCall(program, settings, shot.world_to_clip @ shot.model if node.space == "object" else None)


class FragmentPainter:
    """Has bindings of its own, since another effect may draw the same program with other values in one frame."""

    _program: Program | None = None

    def prepare(self, job: PaintJob) -> PreparedDraw:
        material, frame = job.material, job.frame
        program, settings, transform = call = fragment_call(job)
        if program is not self._program:
            self._bindings, self._drawer = Bindings(program.interface), Drawer(program.compiled)
            self._deferred = DeferredDrawer(program.compiled)
            self._program, self._edges = program, functools.lru_cache(maxsize=1)(edges)
        if call.leaves_no_mark and not material.pick_write:
            return PreparedDraw(lambda render_pass: None)
        uses_stencil = settings.stencil is not None
        if call.is_apart:
            frame.opengl_pass.reserve(frame.target_size, stencil=uses_stencil)
        target = RenderTarget(
            color=opengl_pass.COLOR_FORMAT if call.is_apart else frame.formats["color"],
            depth=opengl_pass.DEPTH_FORMAT if uses_stencil else frame.formats["depth"],
            pick="written" if material.pick_write else "masked",
            opaque=settings.blend is None,
        )
        bound = self._bindings.prepare(call.values(job.node))
        # pygfx reads the object's number from the lowest 20 of four 16-bit words.
        pick = (job.owner.id & 0xFFFF, job.owner.id >> 16, 0, 0)
        draw = self._drawer.prepare(
            self._edges(job.output) if material.wireframe else job.output,
            bound,
            target,
            settings,
            viewport=frame.viewport,
            transform=transform,
            pick=pick,
            pixel_ratio=frame.viewpoint.pixel_ratio,
        )
        if not (call.is_apart or material.wireframe):
            draw = deferred_draw(self._deferred, job, bound, target, settings, transform=transform, pick=pick) or draw

        def check_loops() -> None:
            assert bound.watchdog is not None
            try:
                bound.watchdog.check()
            except Error as error:
                job.on_error(error)

        if guards_fragment_loops(program.interface):
            frame.after_submit.append(check_loops)
        return PreparedDraw(draw, apart=call.is_apart, uses_stencil=uses_stencil, writes_depth=settings.writes_depth)
