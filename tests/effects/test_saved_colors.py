"""A saved output has the colour that the picture shows."""

import numpy as np
import pygfx
import pytest

import gsnb
from gsnb import effects, shapes
from gsnb.scene import SurfaceMaterial
from tests.effects.small import BALL, coil

ORANGE = (1, 0.4, 0)


def saved_colors(effect, folder):
    effect.output.save(folder / "effect.ply")
    return gsnb.load(folder / "effect.ply").find("colors")


def painted_cube(color):
    return shapes.cube().with_attributes(colors=np.tile(color, (24, 1)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: effects.tubes(coil(), color=ORANGE),
        lambda: effects.tubes(coil((5e5, 5.4e6, 0)), color=ORANGE),
        lambda: effects.bezier(coil(), color=ORANGE),
        lambda: effects.lightning((0, 0, 0), (1, 0, 0), color=ORANGE),
        lambda: effects.silhouette(shapes.cube(), color=ORANGE),
        lambda: effects.light_shafts(shapes.cube(), color=ORANGE),
        lambda: effects.light_shafts(painted_cube((1.0, 0.4, 1)), color="#ff0"),
        lambda: effects.particles(count=20, colormap=[ORANGE, ORANGE]),
        lambda: effects.wireframe(shapes.cube(), fill=ORANGE),
        lambda: effects.wireframe(painted_cube(ORANGE)),
        lambda: effects.isosurface(BALL, material=pygfx.MeshStandardMaterial(color=ORANGE)),
        lambda: effects.npatch(painted_cube((1.0, 0.4, 1)), material=SurfaceMaterial("#ff0")),
        lambda: effects.npatch(painted_cube((0, 0, 1.0)), material=SurfaceMaterial(ORANGE, color_mode="uniform")),
    ],
)
def test_one_colour_is_saved(make, tmp_path):
    assert np.abs(saved_colors(make(), tmp_path)[:, :3] - ORANGE).max() < 0.005


def test_particles_are_saved_in_the_colour_of_their_age(tmp_path):
    effect = effects.particles(count=50, colormap=["#000", "#fff"])
    assert np.abs(saved_colors(effect, tmp_path)[:, 0] - effect.output["age"].ravel().clip(0)).max() < 0.005


def test_a_new_colour_runs_nothing_and_leaves_an_earlier_output(tmp_path):
    effect = effects.isosurface(BALL)
    assert saved_colors(effect, tmp_path) is None
    effect.material.color = "red"
    red = effect.output
    assert effect.output is red is effect.last_output
    effect.material.color = "blue"
    assert (saved_colors(effect, tmp_path)[:, :3] == (0, 0, 1)).all() and effect.runs == 1
    assert (red.to_trimesh().visual.vertex_colors == (255, 0, 0, 255)).all()
