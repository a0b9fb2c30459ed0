"""A scene as the meshes of a glTF file: each effect and pass where it is, in the colours that it is drawn in."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pygfx

from gsnb.geometry.arrays import columns
from gsnb.geometry.colors import Tint
from gsnb.geometry.foreign import map_images, shows_image
from gsnb.geometry.formats.gltf_writer import Finish, SceneMesh
from gsnb.geometry.images import ModelImages
from gsnb.geometry.plain_mesh import IMAGES, SHADING, PlainMesh, plain_mesh
from gsnb.geometry.primitives import Primitives
from gsnb.graph.runs import Run
from gsnb.runtime.draw.repack import edges
from gsnb.runtime.output import Output
from gsnb.runtime.textures import as_texture
from gsnb.scene import internals
from gsnb.scene.effect import Effect
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.materials import culled_side
from gsnb.scene.model_maps import own_map, shown_images

_ROLES = (*SHADING, IMAGES)
_VEIL = 0.25  # the alpha of triangles that a fragment shader blends in a way of its own
_SAME_W = 1e-2


def scene_meshes(roots: Sequence[pygfx.WorldObject]) -> list[SceneMesh]:
    """What is visible under these roots. It warns of objects that are not made of primitives."""
    shown = internals.flattened(roots)[0]
    meshes, left_out = list(_effect_meshes([item for item in shown if isinstance(item, Effect)])), set()
    for item in shown:
        if isinstance(item, pygfx.Mesh | pygfx.Line | pygfx.Points):
            meshes.append(_finished(plain_mesh(item, None, _ROLES), item))
        elif not isinstance(item, Effect | pygfx.Background):
            left_out.add(type(item).__name__)
    if left_out:
        warnings.warn(f"glTF has no place for {' or '.join(sorted(left_out))}, so that is left out.", stacklevel=4)
    return meshes


def _effect_meshes(effects: Sequence[Effect]) -> Iterator[SceneMesh]:
    saved: set[Effect] = set()
    for shown in effects:
        settings = shown.material.settings if isinstance(shown.material, FragmentMaterial) else None
        # A stencil pass only shades other objects.
        if shown.node.is_closed or not shown.node.is_in_world or (settings and settings.stencil):
            continue
        effect = _painted_by(shown)
        if effect in saved:
            continue
        saved.add(effect)
        run = effect.present_run()
        if run.output.position_field is None:
            continue
        owner = shown.parent if effect is not shown else effect
        mesh = _unprojected(run) if effect.space == "clip" else _as_drawn(effect, run.output, owner._tint)
        if settings and settings.blend and effect is shown and mesh.corners == 3:
            mesh.paint(Tint((1, 1, 1, _VEIL), multiplies=True))
        yield _finished(mesh, effect)._replace(to_world=run.to_world)


def _painted_by(effect: Effect) -> Effect:
    """A pass that paints strokes of an output, such as lightning's glow, gives way to that output."""
    owner, data = effect.parent, effect.data
    if effect.node.is_pass and effect.space == "clip" and isinstance(data, Effect) and data.space == "object":
        return data if data in (owner, *owner.passes) else effect
    return effect


def _as_drawn(effect: Effect, output: Output, tint: Tint | None) -> PlainMesh:
    material = effect.material
    images = output.images if isinstance(material, FragmentMaterial) else shown_images(material, output)
    if isinstance(material, pygfx.PointsMaterial):
        output = output.points()
    elif effect.wireframe or effect.paints_only_edges or isinstance(material, pygfx.LineMaterial):
        output = edges(output)
    return plain_mesh(replace(output, tint=tint, images=images if output.corners == 3 else None), None, _ROLES)


def _unprojected(run: Run) -> PlainMesh:
    """Clip-space vertices, back in the object's space. What was turned to the camera faces where that is now."""
    output, fields = run.output, run.output.layout.by_role
    clip = columns(output[fields["positions"].name], (0, 0, 0, 1), np.float64)
    with np.errstate(all="ignore"):
        in_view = clip @ (run.to_view @ np.linalg.pinv(run.to_clip)).T
        # w comes from the depth, which has few digits. Unless the shader has divided by it, it is exactly 1.
        in_view /= np.where(np.abs(in_view[:, 3:] - 1) < _SAME_W, 1, in_view[:, 3:])
        to_object = np.linalg.pinv(run.to_view)
        positions = in_view[:, :3] @ to_object[:3, :3].T + to_object[:3, 3]
    # Normals are left out, since nothing says which space the shader put them in.
    shading = {
        role: output[fields[role].name] for role in ("colors", "texcoords") if fields.get(role) in output.layout.fields
    }
    data = Primitives({"positions": positions, **shading}, output.indices, output.topology)
    return plain_mesh(data.with_images(output.images), None, _ROLES)


def _finished(mesh: PlainMesh, item: pygfx.WorldObject) -> SceneMesh:
    material = item.material
    if (images := _images_of(material)) and "texcoords" in mesh.arrays:
        mesh.images = images
    hidden_side = culled_side(material)
    if hidden_side == "front" and mesh.corners == 3:  # glTF can hide only the back
        mesh.indices = mesh.indices[:, ::-1]
        mesh.arrays |= {role: -array for role, array in mesh.arrays.items() if role == "normals"}
    glow = getattr(material, "emissive", pygfx.Color(0))
    finish = Finish(
        metallic=float(getattr(material, "metalness", 0)),
        roughness=float(getattr(material, "roughness", Finish().roughness)),
        emissive=tuple(channel * getattr(material, "emissive_intensity", 1) for channel in glow.to_physical()),
        is_lit=mesh.corners == 3 and type(material) is not pygfx.MeshBasicMaterial,
        has_back=hidden_side is None,
    )
    return SceneMesh(mesh, item.name, None, finish)


def _images_of(material: pygfx.Material) -> ModelImages | None:
    """Those of a map which the user has set."""
    given = own_map(material)
    if given is None or not shows_image(material):
        return None
    return map_images(given, as_texture(given, "The material's map").data)
