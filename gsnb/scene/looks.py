"""What gsnb's own shaders for scenes share: the default looks and the shadow pass. A `Drawer` draws them all."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pygfx
import wgpu

from gsnb.geometry.images import ModelImages
from gsnb.graph.matrices import Matrix
from gsnb.runtime.compute import bind_group
from gsnb.runtime.device import get_device
from gsnb.runtime.draw import DeferredDrawer, Drawer, RenderTarget, Settings
from gsnb.runtime.draw.settings import Blend
from gsnb.runtime.model_textures import SAMPLERS, model_textures
from gsnb.runtime.output import Output
from gsnb.scene.deferring import deferred_draw
from gsnb.scene.frame import PaintJob, PreparedDraw, Shot
from gsnb.schedule.deferred import constants_source, deferred_layout, deferred_source
from gsnb.schedule.drawing import Deferral, Drawing, DrawRequest
from gsnb.schedule.modules import FRAGMENT, VERTEX, GroupLayout, Module, binding, kernel_source
from gsnb.schedule.stages import INPUT_VERTICES
from gsnb.schedule.vertex_layout import Field, VertexLayout

CULL_MODES = {"front": "back", "back": "front", "both": None}  # by the `side` that a pygfx material shows

_BLOCK_LAYOUT: GroupLayout = (binding(0, "uniform", VERTEX | FRAGMENT),)
_FETCHING_LAYOUT = (*_BLOCK_LAYOUT, binding(1, "read", VERTEX), binding(2, "read", VERTEX))
_IMAGES_LAYOUT: GroupLayout = (
    {"binding": 1, "visibility": FRAGMENT, "texture": {"sampleType": "float", "viewDimension": "2d-array"}},
    {"binding": 2, "visibility": FRAGMENT, "sampler": {"type": "filtering"}},
    {
        "binding": 3,
        "visibility": VERTEX | FRAGMENT,
        "texture": {"sampleType": "unfilterable-float", "viewDimension": "2d"},
    },
)
_MOST_LOOK_BYTES = 2048
# A CPU adapter lights vertices instead of pixels if the viewport has fewer pixels than this for each triangle...
_DENSE_PIXELS = 8
# ...unless there are more vertices than this for each pixel, which makes lighting the pixels cheaper again.
_MOST_LIT_VERTICES = 2.5
_BOX_SLACK = 4  # a bounding box is taken to cover this many times the pixels of the shape in it
_ALLOWED_BY_ALL: dict[str, Collection[object]] = {
    "alpha_mode": ("auto", "solid", "blend", "add", "subtract", "multiply"),
    "alpha_test": (0,),
    "clipping_plane_count": (0,),
    "map": (None,),
}
_COMPARE = {"<": "less", "==": "equal", "!=": "not-equal", ">": "greater", "<=": "less-equal", ">=": "greater-equal"}


def _look_layout(reads_images: bool, uniform_stages: int = VERTEX | FRAGMENT) -> GroupLayout:
    """Of bind group 0."""
    return binding(0, "uniform", uniform_stages), *(_IMAGES_LAYOUT if reads_images else ())


class DeferredShaders(NamedTuple):
    """A look's way through a visibility buffer."""

    files: tuple[str, ...]
    constants: tuple[tuple[str, int], ...]
    fields: tuple[tuple[str, int], ...]  # the constants that say where a vertex has what, as look_corner.wgsl needs
    shading_cost: float  # see `Deferral`
    reads_images: bool = False

    def drawing(self, request: DrawRequest) -> Drawing:
        fields = constants_source(**dict(self.fields))
        code = "\n".join([fields, deferred_source(request), kernel_source("draw_block", *self.files)])
        module = Module(code, (_look_layout(self.reads_images), deferred_layout(request.layout)), dict(self.constants))
        deferral = Deferral(fields + kernel_source("look_corner"), self.shading_cost, request.topology != "triangles")
        return Drawing(request, module, (), "triangle-list", 3, 0, turned=False, writes_color=True, deferred=deferral)


class FixedShaders(NamedTuple):
    """Files of `shaders/kernels/`, with a value for each of their `override` constants."""

    files: tuple[str, ...]
    constants: tuple[tuple[str, int], ...] = ()
    # The roles of the vertex attributes. With none, the shader fetches vertices, and makes quads of lines and points.
    attributes: tuple[str, ...] = ()
    uniform_stages: int = VERTEX | FRAGMENT  # those that see the uniform buffer in group 0
    reads_images: bool = False  # whether that group also has a model's images

    def drawing(self, request: DrawRequest) -> Drawing:
        own = _look_layout(self.reads_images, self.uniform_stages)
        layouts = own, _BLOCK_LAYOUT if self.attributes else _FETCHING_LAYOUT
        module, roles = Module(kernel_source(*self.files), layouts, dict(self.constants)), request.layout.by_role
        if not self.attributes:
            corners = 3 if request.topology == "triangles" else 6
            return Drawing(request, module, (), "triangle-list", corners, provoking=0, turned=False, writes_color=True)
        # A shader ignores an attribute that its constants say is missing, so the positions can stand in for it.
        attributes = tuple(
            {"format": f"float32x{field.words}", "offset": 4 * field.offset, "shaderLocation": location}
            for location, field in enumerate(roles.get(role, roles["positions"]) for role in self.attributes)
        )
        buffers = ({"arrayStride": 4 * request.layout.stride, "attributes": attributes},)
        topology, corners = request.topology.removesuffix("s") + "-list", INPUT_VERTICES[request.topology]
        return Drawing(request, module, buffers, topology, corners, provoking=0, turned=False, writes_color=True)


_drawer = functools.lru_cache(maxsize=32)(Drawer)  # all effects share the pipelines of one variant
_deferred_drawer = functools.lru_cache(maxsize=32)(DeferredDrawer)
_SHADOW = FixedShaders(("shadow",), attributes=("positions",), uniform_stages=VERTEX)


def cast_shadow(output: Output, to_world: Matrix, shadow_pass: wgpu.GPURenderPassEncoder, cull_mode: str) -> None:
    """Draws into one of pygfx's shadow maps. pygfx has put the light's matrix in bind group 0."""
    target, settings = RenderTarget(None, "depth32float"), Settings(cull=cull_mode)
    _drawer(_SHADOW).prepare(output, None, target, settings, viewport=(0, 0, 1, 1), transform=to_world)(shadow_pass)


def beyond_look(shot: Shot, **allowed: Collection[object]) -> str | None:
    """The first setting that only pygfx's shaders have. `allowed` are one look's values for the material's settings."""
    color_modes = ("auto", "uniform", "vertex") if "colors" in shot.output.layout.by_role else ("auto", "uniform")
    for name, values in {**_ALLOWED_BY_ALL, "color_mode": color_modes, **allowed}.items():
        if (value := getattr(shot.material, name, None)) not in values:
            return f"{name}={value!r}" if isinstance(value, str | int | float | tuple) else f"a {name}"
    return "a nonlinear_transform" if shot.owner.nonlinear_transform else None


def hides_what_is_behind(material: pygfx.Material, alpha: float) -> bool:
    is_laid_over = material.alpha_mode in ("auto", "solid", "blend")
    return bool(is_laid_over and material.depth_test and material.depth_write and alpha == 1)


def fetching(layout: VertexLayout, **fields: Field | None) -> dict[str, int]:
    """The constants by which a shader that includes fetch.wgsl finds these fields, and the positions."""
    constants = {"stride": layout.stride}
    for name, field in {"position": layout.by_role["positions"], **fields}.items():
        constants |= {f"{name}_offset": field.offset if field else 0, f"{name}_floats": field.words if field else 0}
    return constants


class LookCall(NamedTuple):
    """How a look draws one effect. Nothing in it belongs to a device."""

    shaders: FixedShaders
    uniforms: Matrix  # the floats of bind group 0
    settings: Settings
    per_vertex: FixedShaders | None = None  # in place of `shaders`, for triangles of a few pixels
    images: ModelImages | None = None  # for shaders that read them
    deferred: DeferredShaders | None = None  # for a software device, if nothing shows through
    stroke: tuple[float, float] | None = None  # which that needs for lines and points: see `visibility.Window`


def look_settings(shot: Shot, cull: str | None = None) -> Settings:
    material = shot.material
    return Settings(
        depth_test=_COMPARE[material.depth_compare] if material.depth_test else "always",
        depth_write=bool(material.depth_write),
        blend=None if material.alpha_method == "opaque" else (_blend(material, "color"), _blend(material, "alpha")),
        cull=cull,
        front_face="cw" if shot.frame.mirrors(shot.model) else "ccw",
    )


class LookPainter:
    """Holds the uniforms of one effect's look, as bind group 0."""

    has_levels = False  # for the `Drawer`: no look is written differently for mipmaps

    def __init__(self) -> None:
        self._buffer = get_device().create_buffer(size=_MOST_LOOK_BYTES, usage="UNIFORM|COPY_DST")
        self._bind(None)

    def _bind(self, images: ModelImages | None) -> None:
        resources = [self._buffer]
        if images:
            layers, bands = (
                each.upload(SAMPLERS[name], "The model's image") for name, each in model_textures(images).items()
            )
            resources += layers.view, layers.sampler, bands.view
        self.group, self._images = bind_group(_look_layout(bool(images)), *resources), images

    def prepare(self, job: PaintJob, call: LookCall) -> PreparedDraw:
        get_device().queue.write_buffer(self._buffer, 0, call.uniforms.astype(np.float32))
        if call.images is not self._images:
            self._bind(call.images)
        formats = job.frame.formats
        target = RenderTarget(formats["color"], formats.get("depth"), "masked" if "pick" in formats else None)
        how = self, target, call.settings
        # Each way of drawing is built at once, since a slider may soon call for any of them.
        ways = filter(None, (call.shaders, call.per_vertex))
        plain, *others = (_drawer(shaders).prepare(job.output, *how, viewport=(0, 0, 1, 1)) for shaders in ways)
        options = {"transform": job.frame.to_clip @ job.model, "stroke": call.stroke}
        deferred = call.deferred and deferred_draw(_deferred_drawer(call.deferred), job, *how, **options)
        return PreparedDraw(deferred or (others[0] if others and _has_tiny_triangles(job) else plain))


def _has_tiny_triangles(job: PaintJob) -> bool:
    """Whether lighting the vertices is cheaper than lighting the pixels, and looks the same."""
    output, frame = job.output, job.frame
    pixels, most = math.prod(frame.viewpoint.size), len(output) * _DENSE_PIXELS
    if not output.vertex_count / _MOST_LIT_VERTICES < pixels < most:
        return False
    # Close up, the same triangles are large, and their bounds reach far beyond the screen.
    corners = frame.box_on_screen(output.bounds, job.model)
    return corners is not None and float(np.ptp(corners, axis=0).prod()) / 4 * pixels < _BOX_SLACK * most


def _blend(material: pygfx.Material, part: str) -> Blend:
    config = material.alpha_config
    return Blend(config[f"{part}_src"], config[f"{part}_dst"], config.get(f"{part}_op", "add"))
