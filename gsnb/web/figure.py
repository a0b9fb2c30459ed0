"""A whole figure as the file that the player runs. formats.d.ts has its fields."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pygfx

from gsnb.errors import DataError, Error, LimitError
from gsnb.graph.matrices import Matrix, inverse, translation
from gsnb.graph.role_values import Viewpoint
from gsnb.program import Program
from gsnb.scene import internals
from gsnb.scene.effect import Effect
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.frame import Lamp, Shot, Sight
from gsnb.web.draws import DrawWriter
from gsnb.web.marks import Marks
from gsnb.web.nodes import NodeWriter
from gsnb.web.store import Store
from gsnb.web.terms import Term
from gsnb.web.uniforms import Tuned, UniformWriter

VERSION = 1


@dataclass(frozen=True)
class Scenery:
    """What a figure shows, as it was last drawn."""

    roots: Sequence[pygfx.WorldObject]
    headlights: pygfx.WorldObject  # among the roots or not. Its lights turn with the camera, as the camera's own do
    camera: pygfx.Camera
    size: tuple[int, int]
    backdrop: Matrix  # the colours at the bottom and the top, multiplied by their alpha
    offsets: Sequence[tuple[float, float]]  # of the frames that make a smooth picture
    seconds: float  # the player's time, from which each effect's own keeps its distance
    backdrop_lightness: float = 0.0
    # Lays out any colour bars and axes, from the size, the camera's matrix and the symbols for each effect's uniforms.
    legend: Callable[[tuple[int, int], Matrix, Callable[[Any], dict[str, Any]]], Marks] | None = None


def packed_figure(scenery: Scenery, tuned: Sequence[Tuned], wirable: Sequence[Any] = ()) -> bytes:
    """Raises a DataError that names any object that a browser cannot draw.

    `wirable` are the effects and materials that the figure can also show as wires.
    """
    objects, ambient, lamps = internals.flattened(scenery.roots)
    effects = {item: _as_effect(item) for item in objects}
    sight = _traced_sight(scenery, ambient, lamps)
    materials = [item.material for item in objects if isinstance(item.material, FragmentMaterial)]
    depth_format = "depth24plus-stencil8" if any(each.settings.stencil for each in materials) else "depth32float"
    store = Store()
    uniforms = UniformWriter(store, sight.viewpoint, tuned, scenery.seconds)
    nodes = NodeWriter(store, uniforms)
    writer = DrawWriter(nodes, uniforms, depth_format)
    counted: dict[str, dict[int, None]] = {}

    def draws() -> Iterator[dict[str, Any]]:
        for item, effect in effects.items():
            with _naming(item):
                if getattr(effect, "lamp", None) in scenery.camera.iter():
                    raise DataError("Only Python can tell it where the camera has moved its light.")
                output, model = effect.present_run().output, effect.world.matrix @ translation(effect.origin)
                *ranks, factor = objects[item]
                distance = -(sight.viewpoint.view @ item.world.matrix[:, 3])[2]
                order = [*ranks, uniforms.writer.formula(factor * distance)]
                for draw in writer.draws(Shot(item, item.material, effect.node, output, model, sight)):
                    yield draw | {"order": order}
                if not effect.node.is_pass:
                    counted.setdefault(output.topology, {})[nodes.number(effect.node)] = None

    plain, wired = list(draws()), None
    if wirable:
        with _toggled_wireframe(wirable):
            wired = list(draws())
    values = {name: number for each in tuned for name, number in zip(each.names, _numbers(each), strict=True)}

    def symbols(owner: Any) -> dict[str, Any]:
        return {each.key: Term(each.names[0]) for each in tuned if each.uniforms is owner and len(each.names) == 1}

    to_clip = sight.viewpoint.projection @ sight.viewpoint.view
    marks = scenery.legend(scenery.size, to_clip, symbols).described(uniforms.writer) if scenery.legend else None
    figure = {
        "version": VERSION,
        "size": scenery.size,
        "backdrop": scenery.backdrop.tolist(),
        "offsets": scenery.offsets,
        "depth_format": depth_format,
        "camera": _camera_description(scenery.camera),
        "time": scenery.seconds,
        "values": values,
        "formulas": uniforms.writer.formulas,
        "textures": uniforms.textures,
        "nodes": nodes.nodes,
        "draws": plain,
        "toggled_draws": wired,
        "marks": marks,
        "counted": {topology: list(numbers) for topology, numbers in counted.items()},
    }
    return store.packed(figure)


def _camera_description(camera: pygfx.Camera) -> dict[str, Any]:
    """As in pygfx's controllers, the camera orbits the point at which its view is as wide as its extent."""
    is_movable, up = isinstance(camera, pygfx.PerspectiveCamera), camera.world.reference_up
    is_perspective = is_movable and camera.fov > 0
    distance = (camera.width + camera.height) / 4 / math.tan(math.radians(camera.fov) / 2) if is_perspective else 0
    return {
        "frame": camera.world.matrix[:3].T.tolist(),
        "up": (up / np.linalg.norm(up)).tolist(),
        "distance": distance,
        "view_height": 2 * (distance or 1) / float(camera.projection_matrix[1, 1]),
        "is_movable": is_movable,
    }


def _numbers(tuned: Tuned) -> list[float]:
    return [float(number) for number in np.nan_to_num(np.ravel(tuned.uniforms[tuned.key]))]


def _traced_sight(scenery: Scenery, ambient: tuple[float, ...], lamps: Sequence[Lamp]) -> Sight:
    camera, scale = scenery.camera, Term("camera_scale")
    to_world = np.array([*([Term(f"camera_{row}{column}") for column in range(4)] for row in range(3)), [0, 0, 0, 1]])
    projection = np.array(camera.projection_matrix, object)
    if projection[3, 2] == 0:
        projection[:2, :2] /= scale
    elif getattr(camera, "depth_range", ()) is None:
        projection[2, 3] *= scale  # the near and far planes keep their ratio to the distance
    size: Any = Term("width"), Term("height")
    pixel_ratio: Any = Term("pixel_ratio")
    viewpoint = Viewpoint(inverse(to_world), projection, size, pixel_ratio, scenery.backdrop_lightness)
    moved, carried = to_world @ inverse(camera.world.matrix), {*scenery.headlights.iter(), *camera.iter()}

    def following(lamp: Lamp) -> Lamp:
        return Lamp(lamp.light, (moved @ (*lamp.position, 1))[:3], moved[:3, :3] @ lamp.direction)

    lamps = tuple(following(lamp) if lamp.light in carried else lamp for lamp in lamps)
    return Sight(camera, to_world, viewpoint, ambient, lamps)


def _as_effect(item: pygfx.WorldObject) -> Effect:
    if isinstance(item, Effect):
        return item
    with _naming(item):
        is_deformed = isinstance(item, pygfx.SkinnedMesh) or "morph_positions" in dir(item.geometry)
        if not isinstance(item, pygfx.Mesh | pygfx.Line | pygfx.Points) or is_deformed:
            raise DataError("A browser draws effects, and pygfx's rigid meshes, lines and points.")
        return Effect(Program(None), item)


@contextlib.contextmanager
def _naming(item: pygfx.WorldObject) -> Iterator[None]:
    try:
        yield
    except (DataError, LimitError) as error:
        noun = "effect" if isinstance(item, Effect) else type(item).__name__
        named = f"{noun} {item.name!r}" if item.name else f"unnamed {noun}"
        kind: type[Error] = LimitError if isinstance(error, LimitError) else DataError
        raise kind(f"The figure's {named} cannot run in a browser. {error}") from None


@contextlib.contextmanager
def _toggled_wireframe(wirable: Sequence[Any]) -> Iterator[None]:
    before = [item.wireframe for item in wirable]
    try:
        for item in wirable:
            item.wireframe = not all(before)
        yield
    finally:
        for item, wireframe in zip(wirable, before, strict=True):
            item.wireframe = wireframe
