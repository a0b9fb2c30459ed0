"""When a material shows a model's images, and those images as a map for pygfx's own shaders."""

from __future__ import annotations

import numpy as np
import pygfx

from gsnb.geometry.images import ModelImages
from gsnb.runtime.model_textures import LAYERS, model_textures
from gsnb.runtime.output import Output


class ModelMap(pygfx.TextureMap):  # type: ignore[misc]
    """A material holds one only since pygfx's shaders look for it there. Several images are the slices of a volume."""

    def __init__(self, images: ModelImages) -> None:
        layers = model_textures(images)[LAYERS].data
        is_single, first = len(layers) == 1, next(filter(None, images.images))
        texture = pygfx.Texture(
            layers[0] if is_single else layers, dim=2 if is_single else 3, generate_mipmaps=is_single
        )
        wrap_s, wrap_t = first.wrap if is_single else ("repeat", "repeat")
        super().__init__(texture, mag_filter="nearest" if first.is_nearest else "linear", wrap_s=wrap_s, wrap_t=wrap_t)
        self.uniform_buffer.data["transform"][:, :2] = np.transpose(images.placement)
        self.images = images


def own_map(material: pygfx.Material) -> pygfx.TextureMap | None:
    """The map that the user has given a material."""
    given = getattr(material, "map", None)
    return None if isinstance(given, ModelMap) else given


def shown_images(material: pygfx.Material, output: Output) -> ModelImages | None:
    """Those of the output, if this is a default material that mixes in every colour that it is offered."""
    takes_them = getattr(material, "shows_images", False) and material.color_mode == "auto" and not own_map(material)
    return output.images if takes_them and "texcoords" in output.layout.by_role else None


def fit_map(material: pygfx.Material, output: Output) -> ModelImages | None:
    """Gives the material the map of the images that it is to show, or takes one away."""
    images = shown_images(material, output)
    if images is not getattr(getattr(material, "map", None), "images", None):
        material.map = images and ModelMap(images)
    return images
