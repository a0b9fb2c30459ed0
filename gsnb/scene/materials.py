"""Which material an effect gets by default, which others it can take, and what colour they give it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import pygfx

from gsnb.errors import DataError
from gsnb.geometry.primitives import Primitives
from gsnb.graph.node import PassNode
from gsnb.graph.role_values import Space
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.looks import CULL_MODES
from gsnb.scene.stock import object_class
from gsnb.scene.stroke_look import DotMaterial, SegmentMaterial
from gsnb.scene.surface_look import SurfaceMaterial
from gsnb.schedule.vertex_layout import VertexLayout

DEFAULT_COLOR = "#7ab5f0"


class MaterialRecipe(NamedTuple):
    """A material's class and arguments. Unlike two materials, two of these can be compared."""

    kind: type
    options: Mapping[str, Any]

    def make(self) -> pygfx.Material:
        return self.kind(**self.options)


def default_recipe(node: PassNode) -> MaterialRecipe:
    """For what a node will emit. Nothing runs for it."""
    if node.space == "clip" or node.program.interface.source("fragment") is not None:
        return MaterialRecipe(FragmentMaterial, node.program.interface.settings)
    program, source = node.emitter.program, node.emitter.source
    roles = set(VertexLayout.pack((port.name, port.type, port.varying) for port in program.outputs.values()).by_role)
    is_passed_through = not (program.interface.source("vertex") or program.layout)
    if is_passed_through and isinstance(source, Primitives) and source.find("colors") is None:
        roles.discard("colors")  # they would all be white
    recipe = object_space_recipe(node.topology, roles)
    has_images = node.images and "texcoords" in roles and node.topology == "triangles"
    return recipe._replace(options={"color": "#fff"}) if has_images else recipe


def object_space_recipe(topology: str, roles: Collection[str]) -> MaterialRecipe:
    """For primitives whose outputs have these roles."""
    options: dict[str, Any] = {"color": "#fff" if "colors" in roles else DEFAULT_COLOR}
    if topology == "triangles":
        return MaterialRecipe(SurfaceMaterial, options)
    options["color_mode"] = "vertex" if "colors" in roles else "uniform"
    if topology == "lines":
        return MaterialRecipe(SegmentMaterial, options | {"thickness": 2})
    size_mode = "vertex" if "sizes" in roles else "uniform"
    return MaterialRecipe(DotMaterial, options | {"size": 5, "size_mode": size_mode})


def culled_side(material: pygfx.Material) -> str | None:
    if isinstance(material, FragmentMaterial):
        return material.settings.cull
    return CULL_MODES.get(getattr(material, "side", "both"))


def check_material(material: Any, space: Space, topology: str) -> None:
    if not isinstance(material, pygfx.Material):
        raise DataError(f"material must be a pygfx material or None, but got {material!r}.")
    if isinstance(material, FragmentMaterial):
        return
    if space == "clip":
        raise DataError(
            "material: a pygfx material needs positions in object space, but a program with a fragment shader or a "
            "projection matrix is taken to emit clip space. If this one does not, pass space='object'."
        )
    object_class(material, topology)
