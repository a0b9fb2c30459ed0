import inspect

import numpy as np
import pygfx
import pytest

import gsnb
from gsnb import effects, shapes
from gsnb.effects.examples import EXAMPLES

LINE = [(0, 0, 0), (1, 0, 0)]
NOTHING = np.zeros((0, 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: effects.displace(shapes.cube(), level=65), "level must be a whole number from 1 to 64"),
        (lambda: effects.displace(shapes.cube(), amplitude=np.nan), "amplitude must be a finite number"),
        (lambda: effects.displace(shapes.circle()), "data must be triangles"),
        (lambda: effects.displace(shapes.cube(), heightmap=np.zeros(5)), "heightmap must be an image"),
        (lambda: effects.displace(shapes.cube(), colormap="virdis"), "Did you mean 'viridis'"),
        (lambda: effects.displace(effects.sprites(LINE)), "emits positions on the screen"),
        (
            lambda: effects.displace(shapes.cube(), levle=2),
            r"displace\(\) has no argument 'levle'. Did you mean 'level'",
        ),
        (lambda: effects.tubes(LINE, materal=None), "Its own are data, radius, .* Did you mean 'material'"),
        (lambda: effects.npatch(np.zeros((6, 3))), r"a tuple \(vertices, faces\)"),
        (lambda: effects.lightning(*LINE, controls={"widht": None}), "Did you mean 'width'"),
        (lambda: gsnb.Effect(effects.npatch(shapes.cube()).program, shapes.cube(), level=2), "It is a uniform"),
        (lambda: effects.ribbons(LINE, material=pygfx.MeshBasicMaterial()), "only its own shader"),
        (lambda: effects.terrain([[1, np.inf], [0, 0]]), "heightmap must hold finite"),
        (lambda: effects.lightning(np.zeros((2, 3)), np.ones((3, 3))), "start and end must be as many"),
        (lambda: effects.lightning((0, 0, 0), (1, 0, 0), color="blu"), "color must be a colour"),
        (lambda: effects.bezier(np.zeros((5, 3))), "points must be 4, 7, 10"),
        (lambda: effects.tubes(LINE, [1, 2, 3]), "radius has the shape"),
        (lambda: effects.ribbons(LINE, -1), "width must be a finite number of at least 0"),
        (lambda: effects.sprites(LINE, texture=np.zeros(4)), "texture must be an image"),
        (lambda: effects.particles(lifetime=0), "lifetime must be above zero"),
        (lambda: effects.isosurface(np.zeros((4, 4))), "volume must be a 3-D array"),
        (lambda: effects.isosurface(np.full((4, 4, 4), np.inf)), "volume must hold finite"),
        (lambda: effects.isosurface(np.zeros((4, 4, 4)), spacing=0), "spacing must be"),
    ],
)
def test_errors_name_the_argument(call, message):
    with pytest.raises(gsnb.DataError, match=message):
        call()


@pytest.mark.parametrize("name", ["tubes", "ribbons", "sprites", "particles", "lightning", "displace", "npatch"])
def test_no_data_gives_no_output(name):
    data = gsnb.Primitives({"positions": NOTHING}) if name in ("displace", "npatch") else NOTHING
    assert len(getattr(effects, name)(data).output) == 0


def test_options_are_laid_over_the_defaults():
    effect = effects.displace(shapes.cube(), name="rock", controls={"level": {"range": (1, 8)}, "seed": None})
    assert effect.name == "rock" and effect.tunable["level"].control.range == (1, 8) and "seed" not in effect.tunable
    assert effect.program is effects.displace(shapes.cube(2)).program


def test_controls_and_uniforms_reach_further_passes():
    controls = {"width": {"description": "Core"}, "branches": {"range": (0, 3)}, "color": None}
    effect = effects.lightning(*LINE, controls=controls, uniforms={"glow": 2})
    width, branches = (effect.tunable[name].control for name in ("width", "branches"))
    assert (width.description, width.range, branches.range) == ("Core", (0, 0.025), (0, 3))
    assert "color" not in effect.tunable and effect.uniforms["glow"] == 2


@pytest.mark.parametrize("name", ["displace", "explode", "normals", "silhouette", "tubes", "sprites"])
def test_a_mesh_can_be_plain_arrays_or_a_pygfx_mesh(name):
    ball = shapes.icosphere(subdivisions=1)
    vertices, faces = ball.positions, ball.assemble("triangles")
    make = getattr(effects, name)
    expected = make(gsnb.Primitives({"positions": vertices}, faces)).output
    mesh = pygfx.Mesh(pygfx.Geometry(positions=vertices.copy(), indices=faces.copy()), pygfx.MeshBasicMaterial())
    for data in ((vertices, faces), mesh):
        assert np.allclose(make(data).output.positions, expected.positions, atol=1e-5)


def test_triangles_can_be_their_corners():
    ball = shapes.icosphere(subdivisions=1)
    rock = effects.displace(ball.positions[ball.assemble("triangles")], level=2).output
    assert len(rock) == 4 * len(ball) and rock.to_trimesh().is_watertight


def test_the_passes_of_lightning_can_be_told_apart():
    names = [child.name for child in effects.lightning(*LINE).children]
    assert names == ["forks", "forks' glow", "glow", "forks' core", "core"]


def test_copied_slider_values_are_arguments():
    assert set(effects.particles(count=8).tunable) <= set(inspect.signature(effects.particles).parameters)
    assert effects.particles(count=8, streak=0.125).uniforms["streak"] == 0.125


def test_every_effect_has_an_example_with_its_files():
    assert sorted(EXAMPLES) == sorted(effects.__all__)
    assert all(next(iter(example.sources.values())).startswith("#version") for example in EXAMPLES.values())
