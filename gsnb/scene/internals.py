"""Every private pygfx name that gsnb uses. `tests/scene/test_internals.py` fails when one of them moves.

pygfx fixes an object's buffers and counts before the object hears of the camera, and draws without index buffers.
So three of its functions are wrapped, and a `Guest` prepares and records its own drawing. Other objects are untouched.
"""

from __future__ import annotations

import copy
import functools
import itertools
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
import pygfx
import wgpu
from numpy.typing import NDArray
from pygfx.objects import _lights
from pygfx.renderers.wgpu import register_wgpu_render_function
from pygfx.renderers.wgpu.engine import mipmapsutil, pipeline, renderer, shadowutil, update
from pygfx.renderers.wgpu.shaders import lineshader
from pygfx.resources._base import resource_update_registry
from pygfx.utils.bounds import Bounds
from pygfx.utils.text import FontProps

from gsnb.graph.matrices import Matrix, inverse, translation
from gsnb.graph.role_values import Viewpoint
from gsnb.runtime.uploads import fill_level, room_for
from gsnb.scene.anchoring import Anchoring
from gsnb.scene.frame import Frame, Lamp, PaintJob, PreparedDraw
from gsnb.scene.opengl_pass import OpenGLPass

_LIGHT_KINDS = ("directional_lights", "point_lights", "spot_lights")
_DIRECT_BACKDROP_BYTES = 1 << 24  # a larger one takes the slower upload that survives a lack of memory


class Guest(pygfx.WorldObject):  # type: ignore[misc]
    """A world object that draws itself."""

    origin: Matrix  # the point in the object's space from which its vertices are measured
    is_uncoated = False  # whether it is known that neither its parent nor a sibling draws any of its primitives

    def __init__(self, **options: Any) -> None:
        _wrap_renderer()
        # pygfx asks for the shadows only of objects that have a geometry.
        super().__init__(pygfx.Geometry(), **options)
        self._slot: _Slot | None = None

    def _set_material(self, material: pygfx.Material | None) -> None:
        self._material = material

    def _prepare(self, frame: Frame) -> PreparedDraw | None:
        """What to draw in this frame. Called once the camera is known, before anything is recorded."""
        raise NotImplementedError

    def _local_bounds(self) -> Matrix | None:
        raise NotImplementedError

    def _get_bounds_from_geometry(self) -> Bounds | None:
        corners = self._local_bounds()
        return None if corners is None else Bounds(np.array(corners, dtype=float), None)


class _Slot:
    """Stands in for a guest's pipelines during one `render` call."""

    compute_containers = ()

    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.drawing: PreparedDraw | None = None
        self.render_containers = [self]
        self.bake_functions = [self._see]

    def _see(self, _guest: Guest, camera: pygfx.Camera, logical_size: tuple[float, float]) -> None:
        self.camera, self.logical_size = camera, logical_size

    def draw(self, render_pass: wgpu.GPURenderPassEncoder, _state: Any) -> None:
        if self.drawing:
            self.drawing.draw(render_pass)


@functools.cache
def _wrap_renderer() -> None:
    stock_group = renderer.get_pipeline_container_group
    stock_shadow = shadowutil.render_wobject_shadow
    stock_record = pygfx.WgpuRenderer._render_recording

    def group(wobject: Any, scene: Any, state: Any) -> Any:
        return _Slot(wobject) if isinstance(wobject, Guest) else stock_group(wobject, scene, state)

    @functools.wraps(stock_shadow)
    def shadow(device: Any, light: Any, wobject: Any, shadow_pass: Any) -> None:
        if not isinstance(wobject, Guest):
            stock_shadow(device, light, wobject, shadow_pass)
        elif wobject._slot and wobject._slot.drawing:
            wobject._slot.drawing.cast_shadow(shadow_pass, light.shadow.cull_mode.lower())

    @functools.wraps(stock_record)
    def record(self: Any, state: Any, flat: Any, viewport: Sequence[float]) -> Any:
        slots = [slot for slot in map(_slot_of, flat._wobject_wrappers) if slot]
        if not slots:
            return stock_record(self, state, flat, viewport)
        frame = _frame(self, slots, state, flat, viewport)
        try:
            for slot in slots:
                slot.guest._slot = slot
                slot.drawing = slot.guest._prepare(frame)
            with _anchored(self, flat, frame):
                for resource in resource_update_registry.get_syncable_resources(flush=True):
                    update.update_resource(resource)
                commands = list(_record(flat, frame, lambda part: stock_record(self, state, part, viewport)))
                self.device.queue.submit(commands)
            for callback in frame.after_submit:
                callback()
        finally:
            # A slot refers to itself, and must not keep buffers alive until the next garbage collection.
            for slot in slots:
                slot.guest._slot = None
                slot.__dict__.clear()
        return []

    renderer.get_pipeline_container_group = group
    shadowutil.render_wobject_shadow = shadow
    pygfx.WgpuRenderer._render_recording = record


def _slot_of(wrapper: Any) -> _Slot | None:
    return wrapper.render_containers[0] if isinstance(wrapper.wobject, Guest) else None


def _frame(host: Any, slots: Sequence[_Slot], state: Any, flat: Any, viewport: Sequence[float]) -> Frame:
    x, y, width, height = viewport[:4]
    slot, is_far = slots[0], any(each.guest.origin.any() for each in slots)
    view, projection = np.array(slot.camera.view_matrix), np.array(slot.camera.projection_matrix)
    size = max(1, round(width)), max(1, round(height))
    pixel_ratio = state.blender.size[1] / slot.logical_size[1]
    viewpoint = Viewpoint(view, projection, size, pixel_ratio, getattr(host, "backdrop_lightness", 0.0))
    return Frame(
        slot.camera,
        slot.camera.world.matrix,
        viewpoint,
        *_lighting(flat),
        scene=flat.scene,
        objects=tuple(each.wobject for each in flat._wobject_wrappers),
        viewport=(x, y, width, height),
        logical_size=slot.logical_size,
        formats={name: info["format"] for name, info in state.blender.texture_info.items()},
        anchor=np.array(slot.camera.world.position) if is_far else np.zeros(3),
        target_size=state.blender.size,
        opengl_pass=vars(host).setdefault("_gsnb_pass", OpenGLPass()),
        state=state,
    )


def _lighting(flat: Any) -> tuple[tuple[float, ...], tuple[Lamp, ...]]:
    """A light's direction may depend on its parent or its target, and pygfx has just worked it out."""
    lamps = (
        Lamp(light, light.world.position, np.zeros(3) if kind == "point_lights" else _direction(light))
        for kind in _LIGHT_KINDS
        for light in flat.lights[kind]
    )
    return tuple(flat.lights["ambient_color"]), tuple(lamps)


def _direction(light: pygfx.Light) -> Matrix:
    return np.array(light.uniform_buffer.data["direction"][:3], float)


@contextmanager
def _anchored(host: Any, flat: Any, frame: Frame) -> Iterator[None]:
    anchoring = Anchoring(frame.anchor)
    with anchoring.undone_after():
        if frame.anchor.any():
            anchoring.camera(host._shared.uniform_buffer, frame.camera)
            for wrapper in flat._wobject_wrappers:
                anchoring.object(wrapper.wobject)
            for kind in _LIGHT_KINDS:
                for index, light in enumerate(flat.lights[kind]):
                    shadows = light.shadow._gfx_matrix_buffer
                    buffer = getattr(frame.state.light_renderstate, f"{kind}_buffer")
                    anchoring.light(buffer, index, light, shadows if isinstance(shadows, list) else [shadows])
        yield


def _record(
    flat: Any, frame: Frame, record_stock: Callable[[Any], list[wgpu.GPUCommandBuffer]]
) -> Iterator[wgpu.GPUCommandBuffer]:
    """Commands for the whole scene in its sorted order, leaving pygfx's passes for the drawings that need to."""

    def is_apart(wrapper: Any) -> bool:
        slot = _slot_of(wrapper)
        return bool(slot and slot.drawing and slot.drawing.apart)

    # pygfx goes first even if it has nothing to draw, since it makes the shadow maps and clears the targets.
    wrappers = flat._wobject_wrappers
    if is_apart(wrappers[0]):
        nothing = renderer.WobjectWrapper(None, None, "opaque")
        nothing.render_containers = [SimpleNamespace(draw=lambda render_pass, state: None)]
        wrappers = [nothing, *wrappers]
    part = copy.copy(flat)
    stencil_in_use = False
    for apart, run in itertools.groupby(wrappers, is_apart):
        if apart:
            drawings = [wrapper.render_containers[0].drawing for wrapper in run]
            targets = {name: frame.state.blender.get_texture(name) for name in ("color", "depth", "pick")}
            yield frame.opengl_pass.record(drawings, frame.viewport, targets, keep_stencil=stencil_in_use)
            stencil_in_use = stencil_in_use or any(drawing.uses_stencil for drawing in drawings)
        else:
            part._wobject_wrappers = list(run)
            yield from record_stock(part)
            part.shadow_objects, part._compute_pipeline_containers = [], []


class StockPipelines:
    """The pipelines that pygfx has for an object outside the scene, which is drawn in the place of a job's owner."""

    def __init__(self, wobject: pygfx.WorldObject, job: PaintJob) -> None:
        frame = job.frame
        data, model = wobject.uniform_buffer.data, translation(-frame.anchor) @ job.model
        data["world_transform"], data["world_transform_inv"] = model.T, inverse(model).T
        data["renderer_id"] = job.owner.uniform_buffer.data["renderer_id"]
        wobject.uniform_buffer.update_full()
        with _without_binding_cache():
            group = pipeline.get_pipeline_container_group(wobject, frame.scene, frame.state)
        for bake in group.bake_functions:
            bake(wobject, frame.camera, frame.logical_size)
        self._containers, self._state = group.render_containers, frame.state

    def draw(self, render_pass: wgpu.GPURenderPassEncoder) -> None:
        for container in self._containers:
            container.draw(render_pass, self._state)


@contextmanager
def _without_binding_cache() -> Iterator[None]:
    """That cache would keep the last 128 sets of buffers alive, however large."""
    was_enabled, pipeline.BINDING_CACHE._enabled = pipeline.BINDING_CACHE._enabled, False
    try:
        yield
    finally:
        pipeline.BINDING_CACHE._enabled = was_enabled


def adopt_buffer(buffer: wgpu.GPUBuffer, scalar: str, width: int) -> pygfx.Buffer:
    """A pygfx buffer over one that only the GPU holds."""
    rows = buffer.size // (4 * width)
    adopted = pygfx.Buffer(
        nbytes=buffer.size, nitems=rows, format=f"{width}x{scalar}" if width > 1 else scalar, usage=buffer.usage
    )
    adopted._wgpu_object = buffer
    # Stock shaders look at the shape of `.data`. This array has the right one and takes no memory.
    adopted._data = np.broadcast_to(np.zeros((), scalar), (rows, width) if width > 1 else (rows,))
    return adopted


def gpu_texture(texture: pygfx.Texture) -> wgpu.GPUTexture:
    """The wgpu texture behind a pygfx one, to render into. Give the pygfx one its `usage` when making it."""
    made: wgpu.GPUTexture = update.ensure_wgpu_object(texture)
    return made


def generate_mipmaps(texture: pygfx.Texture) -> None:
    mipmapsutil.generate_texture_mipmaps(texture)


def amend_picks(wobject: pygfx.WorldObject, amend: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Passes what picking says about `wobject` through `amend`, which may even name another "world_object"."""
    stock, reference = type(wobject)._wgpu_get_pick_info, weakref.ref(wobject)
    wobject._wgpu_get_pick_info = lambda value: amend(stock(reference(), value))


def flattened(roots: Sequence[pygfx.WorldObject]) -> tuple[dict[Any, Any], tuple[float, ...], tuple[Lamp, ...]]:
    """The visible objects that have a material, the ambient light, and the lamps.

    Each object comes with the key by which pygfx orders it, whose last number is the factor on its distance.
    """
    all_at_distance_one = np.outer((0, 0, -1, 1), (0, 0, 0, 1))
    flat = renderer.FlatScene(roots[0], all_at_distance_one)
    for root in roots[1:]:
        flat.add_scene(root)
    return {wrapper.wobject: wrapper.sort_key for wrapper in flat._wobject_wrappers}, *_lighting(flat)


def light_target(light: pygfx.Light) -> Matrix:
    """The point in the world that a directional or spot light is aimed at, also before its first frame."""
    return np.array(_lights.get_pos_from_camera_parent_or_target(light))


def font_runs(text: str, families: tuple[str, ...]) -> list[tuple[str, str]]:
    """Parts of the text, each with the file of a font that has its characters, from these families if possible."""
    runs = pygfx.font_manager.select_font(text, FontProps(families)) if text else []
    return [(part, font.filename) for part, font in runs]


class Segments(pygfx.Line):  # type: ignore[misc]
    """Pairs of points, under a material that would join all of them into one line."""


@register_wgpu_render_function(Segments, pygfx.LineMaterial)
class _SegmentShader(lineshader.LineSegmentShader):  # type: ignore[misc]
    def __init__(self, wobject: Segments) -> None:
        super().__init__(wobject)
        # Loops and running distances are worked out on the CPU, and separate segments have no use for them.
        self["loop"] = self.needs_bake_function = False
        for name in ("line_loop_buffer", "line_distance_buffer"):
            self.__dict__.pop(name, None)


register_wgpu_render_function(Segments, pygfx.LineThinMaterial)(lineshader.ThinLineSegmentShader)


class ShiftedCamera(pygfx.PerspectiveCamera):  # type: ignore[misc]
    """Its picture can be moved, as by a shift lens. pygfx's view offset would reach only its own shaders."""

    shift = 0.0, 0.0  # right and up, in halves of the picture's sides. Call `flag_update` after a change

    def _update_projection_matrix(self) -> Matrix:
        projection: Matrix = super()._update_projection_matrix()
        return translation(np.array([*self.shift, 0])) @ projection if any(self.shift) else projection


class SampleRenderer(pygfx.WgpuRenderer):  # type: ignore[misc]
    """Draws straight into an array, at any offset within a pixel.

    It never flushes, so it neither compiles nor runs pygfx's output pass, and its target is never allocated.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.backdrop_lightness = 0.0  # for the role of that name
        self.density = 1.0  # pixels for each logical pixel
        super().__init__(pygfx.Texture(dim=2, size=(1, 1, 1), format="4xu1"), pixel_scale=1, ppaa="none")
        self._blender.texture_info["color"]["usage"] |= wgpu.TextureUsage.COPY_DST

    @property
    def logical_size(self) -> tuple[int, int]:
        return self.size

    @property
    def physical_size(self) -> tuple[int, int]:
        return round(self.size[0] * self.density), round(self.size[1] * self.density)

    def sample(
        self,
        scene: pygfx.Scene,
        guests: Sequence[pygfx.WorldObject],
        camera: pygfx.Camera,
        backdrop: NDArray[np.uint8],
        offset: tuple[float, float],
    ) -> NDArray[np.uint8]:
        """Draws the scene over `backdrop`, and with it `guests`, which keep the parents that they have."""
        self._backdrop, self._offset = backdrop, offset
        self._renders_since_last_flush = 0
        children = scene._children
        scene._children = [*children, *guests]
        try:
            self.render(scene, camera, flush=False)
        finally:
            scene._children = children
            del self._backdrop
        image: NDArray[np.uint8] = self.snapshot()
        return image

    def release(self) -> None:
        """Frees the targets now. The renderer itself waits for the garbage collector."""
        self._blender.ensure_target_size((0, 0))
        self._renderstates_per_flush.clear()
        self.__dict__.pop("_gsnb_pass", None)

    def _render_recording(self, renderstate: Any, flat: Any, physical_viewport: tuple[float, ...]) -> Any:
        with room_for(f"a picture of {self.physical_size[0]} x {self.physical_size[1]}"):
            for name in ("color", "depth", "pick"):
                self._blender.get_texture_view(name, wgpu.TextureUsage.RENDER_ATTACHMENT, create_if_not_exist=True)
            # Copying a backdrop in takes a tenth of the time that drawing one does on a CPU adapter.
            color, layout = self._blender.get_texture("color"), {"bytes_per_row": self._backdrop.strides[0]}
            if self._backdrop.nbytes <= _DIRECT_BACKDROP_BYTES:
                self.device.queue.write_texture({"texture": color}, self._backdrop, layout, color.size)
            else:
                fill_level(color, 0, self._backdrop[None])
        self._blender.texture_info["color"]["clear"] = False
        # Moving the viewport, not the camera, shifts the picture without changing any uniform that a shader reads.
        left, top, *rest = physical_viewport
        return super()._render_recording(renderstate, flat, (left + self._offset[0], top + self._offset[1], *rest))
