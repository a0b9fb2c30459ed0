import numpy as np
import pytest
import trimesh
from PIL import Image

import gsnb
from gsnb import effects
from gsnb.geometry.convert import to_trimesh
from tests.models.samples import EXPECTED, hues_at, three_panels
from tests.web.pages import assert_alike


@pytest.mark.parametrize("make", [lambda model: effects.explode(model, 0), lambda model: effects.wireframe(model, 0)])
def test_a_page_shows_a_models_images(show, saved, tmp_path, make):
    viewer = show(make(gsnb.load(three_panels(tmp_path))), view=(0, 0, 1), size=(240, 120))
    picture = assert_alike(saved(viewer), viewer)
    assert hues_at(viewer, EXPECTED, picture) == list(EXPECTED.values())


def test_a_page_shows_a_trimeshs_image(show, saved):
    mesh = to_trimesh(gsnb.shapes.cube(), weld=False)
    image = Image.fromarray(np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]])).resize((32, 32), 0)
    mesh.visual.material = trimesh.visual.material.SimpleMaterial(image)
    viewer = show(mesh, view=(0, 0, 1), size=(120, 120))
    rgb = np.sort(assert_alike(saved(viewer), viewer)[..., :3].astype(int))
    assert (rgb[..., 2] - rgb[..., 1] > 80).sum() > 1000
