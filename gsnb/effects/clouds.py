"""Effects on clouds of points."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from gsnb.effects.building import BundledEffect, ready_made
from gsnb.effects.parameters import NO_CONTROL, Parameter, above_zero, checking, color_mapping, hidden, real, whole
from gsnb.effects.per_data import on_cpu
from gsnb.effects.per_vertex import colored, painted, per_vertex_program, sized
from gsnb.effects.programs import bundled, variant
from gsnb.effects.props import drawn_by_passes
from gsnb.effects.subject import Subject, is_array
from gsnb.errors import DataError
from gsnb.geometry.arrays import columns, finite_rows
from gsnb.geometry.checks import vector, whole_number
from gsnb.geometry.images import full_scale
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.vtk_data import image_of
from gsnb.graph.runs import RunInputs
from gsnb.runtime.textures import Texture, as_texture
from gsnb.scene.effect import Effect
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.frame import Frame

_MOST_PARTICLES = 2**24
_USUAL_BIRTHS = 64  # of one emitter in one step: MAX_BIRTHS in particles.geom
_MOST_BIRTHS = 8192  # that a variant of it is made for
_PARTICLES_PER_EMITTER = _USUAL_BIRTHS // 4  # so that the usual variant serves the whole slider
_NEVER = -1e30  # the time of an emitter's last step, before it has taken one


class _Sprites(BundledEffect):
    """Sprites that are blended over each other are emitted furthest first."""

    has_own_blend = False

    def _place(self, frame: Frame | None = None) -> None:
        super()._place(frame)
        blend = self.material.settings.blend if isinstance(self.material, FragmentMaterial) else None
        self.node.sorts_far_to_near = blend is not None and blend[0].dst_factor != "one"

    def take_over(self, fresh: Self, uniforms: Mapping[str, Any]) -> None:
        super().take_over(fresh, uniforms)
        self.has_own_blend = fresh.has_own_blend
        if "image" in self.uniforms and isinstance(self.material, FragmentMaterial):
            self.suit_image()

    def suit_image(self) -> None:
        """A cut-out hides what is behind it in any order. A soft image would hide that with its faint parts too."""
        if not self.has_own_blend:
            self.material.set(blend="alpha" if _is_soft(self.values["image"]) else None)
        if self.uniforms.declares("cutoff"):
            self.uniforms["cutoff"] = 0 if self.material.settings.blend else 0.5


class _Particles(BundledEffect):
    limited_uniform = "count"
    quantity = "age / lifetime"

    def before_run(self, inputs: RunInputs) -> RunInputs:
        count, emitters = inputs.values.get("count", 0), inputs.values.get("emitters", 1)
        if count // emitters + 2 > _MOST_BIRTHS:
            raise DataError(
                f"count must be from 0 to {(_MOST_BIRTHS - 2) * emitters:,} for this effect, but got {count:,}. For "
                "more, make a new one with particles(count=...)."
            )
        births = min(int(max(count, self.slider_top("count"))) // emitters + 2, _MOST_BIRTHS)
        if births > _USUAL_BIRTHS:
            return replace(inputs, program=variant(inputs.program, MAX_BIRTHS=1 << (births - 1).bit_length()))
        return inputs


@ready_made
def sprites(
    data: Any,
    size: Any = None,
    color: Any = None,
    texture: Any = None,
    *,
    colormap: Any = None,
    clim: Any = None,
    **options: Any,
) -> Effect:
    """A square at each point that faces the camera, painted as a ball or with an image. The output is in clip space.

    Args:
        data: points; an `(n, 3)` array; or lines or a mesh, for their vertices.
        size: the side of a sprite, in the data's units. One number, one for each point, or the name of such values.
            By default the data's `sizes`, or else what suits the number of points.
        color: one colour; or for each point an RGB or RGBA row or a number for `colormap`, as an array or by name.
        clim: the numbers at the two ends of `colormap`. By default the lowest and the highest.
        texture: an image with its top row first, which the colours multiply. A 2-D array is its opacity.
        options: those of `gsnb.Effect`, such as `blend="additive"`.
    """
    subject = Subject.points(data)
    own_sizes = subject.data.find("sizes") if size is None and isinstance(subject.data, Primitives) else None
    usual = subject.radius * min(0.25, 1.4 * max(subject.present.vertex_count, 1) ** -0.42)
    subject, size = sized(subject, size if own_sizes is None else own_sizes, "size", usual)
    one_color = None
    if texture is None or color is not None:
        subject, one_color = colored(subject, color, colormap, options, clim)
    uniforms = subject.uniforms | {
        "size": size._replace(is_derived=size.is_derived or own_sizes is not None),
        "color": one_color,
        "image": None if texture is None else Parameter(texture, checking(_sprite_image)),
    }
    paint = subject.data.find("colors") if isinstance(subject.data, Primitives) and one_color is None else None
    is_see_through = paint is not None and paint.shape[1:] == (4,) and bool((paint[:, 3] < 1).any())
    settings: dict[str, Any] = {"blend": "alpha"} if is_see_through else {}
    files = "sprites.geom", "sprites.frag"
    program = per_vertex_program(subject, *files, has_one_color=bool(one_color), TEXTURE=texture is not None)
    effect = _Sprites.build(program, subject.data, uniforms, options, **settings)
    painted(effect, subject)
    if texture is not None:
        effect.has_own_blend = "blend" in settings | options
        effect.after_setting(["image"], effect.suit_image)
    return effect


@ready_made
def particles(
    data: Any = None,
    count: int = 3000,
    *,
    speed: float | None = None,
    spread: float = 0.11,
    direction: Any = None,
    gravity: float | None = None,
    lifetime: float = 2.0,
    size: float | None = None,
    streak: float = 0.03,
    colormap: Any = "ember",
    clim: Any = None,
    seed: int = 0,
    **options: Any,
) -> Effect:
    """A fountain of sparks that are born, moved and killed on the GPU, as the effect's time runs.

    The output has a point for each particle, with its `velocity`, its `age` from 0 to 1 and the spark's `color`, and
    for each emitter, whose age is -1.

    Args:
        data: where sparks come from: a point, points, or the vertices of lines or a mesh. By default the origin.
        count: how many are alive at once.
        speed: the most at birth, in the data's units a second.
        spread: 0 is a jet, and 1 sprays every way.
        direction: of the jet. By default the data's normals, or else up.
        gravity: the pull along -y.
        lifetime: in seconds.
        size, colormap: the width of a spark, and its colours by age.
        clim: the ages at the two ends of `colormap`, where birth is 0 and death is 1.
        streak: the seconds of motion that a spark's length shows.
        seed: picks other sparks.
        options: those of `gsnb.Effect`. A `material` draws plain points in place of the sparks.
    """
    start = np.array(data[:4], object) if isinstance(data, list | tuple) else data
    is_one_point = data is None or (is_array(start) and np.shape(start) in ((2,), (3,)))
    subject = Subject.points([vector((0, 0, 0) if data is None else data, "data")] if is_one_point else data)
    count, reach = whole_number(count, "count", 0, _MOST_PARTICLES), subject.radius
    # From a shape, sparks go only so far that the shape still shows.
    throw = reach / 6 if np.ptp(subject.bounds, axis=0).any() else reach
    emitters = _emitters(subject, direction, count, whole_number(seed, "seed", 0, 2**31 - 1))
    uniforms = {
        "count": whole(count, 0, _MOST_PARTICLES, slider=(0, 3 * max(count, _PARTICLES_PER_EMITTER))),
        "speed": real(speed, 0, default=2.6 * throw, slider=(0, 5 * reach)),
        "spread": real(spread, 0, 1),
        "gravity": real(gravity, default=2.3 * throw, slider=(-3 * reach, 8 * reach)),
        "lifetime": above_zero(lifetime),
        "emitters": hidden(max(len(emitters), 1)),
        "size": real(size, 0, default=0.024 * reach, slider=(0, 0.1 * reach)),
        "streak": real(streak, 0),
        "loopSeconds": NO_CONTROL,
        **color_mapping(colormap, clim),
    }
    has_sparks = options.get("material") is None
    program = bundled("particles.geom", COLORS=has_sparks)
    effect = _Particles.build(program, emitters, uniforms, options, feedback=True, **drawn_by_passes(options))
    if has_sparks:
        effect.add_pass(bundled("sparks.geom", "sparks.frag"), effect, blend="premultiplied")
    return effect


def _emitters(subject: Subject, direction: Any, count: int, seed: int) -> Primitives:
    """The first state: each source point often enough, or enough of many source points."""
    sources = on_cpu(subject.present).centered()
    normals = sources.find("normals")
    if direction is not None or normals is None:
        normals = np.tile(vector((0, 1, 0) if direction is None else direction, "direction"), (sources.vertex_count, 1))
    generator, usable = np.random.default_rng(seed), np.flatnonzero(finite_rows(sources.positions))
    wanted = max(count, _PARTICLES_PER_EMITTER)
    copies = -(-wanted // (_PARTICLES_PER_EMITTER * max(len(usable), 1)))
    chosen = np.tile(generator.permutation(usable)[:wanted], copies)
    # Evenly spaced phases make the births steady, and tell the emitters apart.
    phases = (np.arange(len(chosen)) + generator.random()) / max(len(chosen), 1)
    state = {
        "positions": sources.positions[chosen],
        "velocity": columns(normals, (0, 0, 0))[chosen],
        "age": np.full(len(chosen), -1.0),
        "memory": np.column_stack([phases, np.full(len(chosen), _NEVER)]),
    }
    return Primitives(state, None, "points").moved(subject.origin)


def _sprite_image(texture: Any, _label: str) -> Texture:
    texels = image_of(texture, "texture")
    image = as_texture(texture if texels is texture else texels[::-1], "texture")  # PyVista's rows run upward
    texels = np.atleast_3d(image.data)
    if image.data.ndim not in (2, 3) or texels.shape[2] not in (1, 3, 4) or not texels.size:
        raise DataError(f"texture must be an image with 1, 3 or 4 channels, but its shape is {image.data.shape}.")
    if texels.shape[2] == 1:
        texels = np.dstack([np.full_like(texels, full_scale(texels))] * 3 + [texels])
    is_ready = isinstance(texture, Texture) and texels.shape == image.data.shape
    return image if is_ready else Texture(texels, wrap="clamp", mipmaps=True, flip=image.flip)


def _is_soft(image: Texture) -> bool:
    """Whether much of it is partly transparent."""
    opacity = image.data[..., 3:] / full_scale(image.data)
    return bool(np.count_nonzero((opacity > 0.02) & (opacity < 0.9)) > np.count_nonzero(opacity >= 0.9) / 2)
