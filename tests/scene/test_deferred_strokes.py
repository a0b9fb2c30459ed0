"""On a software device, many lines or points in a scene go through a visibility buffer. They must look the same."""

import numpy as np
import pygfx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.runtime.device import get_device
from tests.runtime.draw.deferring import deferring, skip_without_kernels
from tests.scene.studio import DOTS, SIZE, SPIKES, Studio, ball, covered, program
from tests.scene.test_deferred import check


@pytest.fixture(autouse=True, scope="module")
def _needs_the_kernels():
    skip_without_kernels()


def strokes(topology, positions, width=2, **attributes):
    effect = gsnb.Effect(program(), gsnb.Primitives({"positions": positions, **attributes}, topology=topology))
    setattr(effect.material, "thickness" if topology == "lines" else "size", width)
    return effect


@settings(max_examples=25)
@given(
    topology=st.sampled_from(["lines", "points"]),
    width=st.sampled_from([0.5, 2, 5, 13, 45]),
    spread=st.sampled_from([1, 3]),  # at 3, the near plane and the sides cut many
    has_colors=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_random_strokes(topology, width, spread, has_colors, seed):
    studio, random, count = Studio(), np.random.default_rng(seed), 60 if topology == "lines" else 600
    colors = {"colors": random.random((count, 3))} if has_colors else {}
    effect = strokes(topology, random.normal(0, spread, (count, 3)), width, **colors)
    check(lambda: studio.draw(effect))


@pytest.mark.parametrize("stage", [SPIKES, SPIKES.replace("out vec3", "flat out vec3"), DOTS], ids=range(3))
def test_a_programs_colours_and_sizes(studio, stage):
    effect = gsnb.Effect(
        program(stage.replace("gl_Position.xyz +=", "color.r = 1.0; gl_Position.xyz +=")), ball().points()
    )
    check(lambda: studio.draw(effect))


@pytest.mark.parametrize("topology", ["lines", "points"])
def test_places_that_are_missing_or_beyond_the_far_plane(studio, topology):
    positions = np.random.default_rng(0).normal(size=(120, 3))
    positions[::7], positions[3::11, 0], positions[5::9] = np.nan, np.inf, positions[5::9] * 3 - (6, 9, 24)
    effect = strokes(topology, positions, 3)
    check(lambda: studio.draw(effect))


@pytest.mark.parametrize("defers", [True, False])
@pytest.mark.parametrize("width", [2, 3, 4])
def test_a_flat_grid_on_the_pixels_has_lines_of_its_width_and_the_first_on_top(studio, width, defers):
    studio.camera = pygfx.OrthographicCamera(*SIZE, depth_range=(-1, 1))
    across = [[(-40, y, 0), (40, y, 0)] for y in (-16, 0, 12.5)]
    down = [[(x, -25, 0), (x, 25, 0)] for x in (-24, 0, 12.5)]
    effect = strokes("lines", np.reshape(across + down, (-1, 3)), width, colors=np.eye(3)[:2].repeat(6, axis=0))
    with deferring(defers) as searches:
        picture = studio.draw(effect)
    assert any(searches) == defers
    assert covered(picture)[:, 14].sum() == covered(picture)[12].sum() == 3 * width
    assert (picture[32, 10:86] == (255, 0, 0, 255)).all()


def test_lines_on_the_near_plane_show_and_those_before_it_do_not(studio):
    studio.camera = pygfx.OrthographicCamera(*SIZE, depth_range=(0, 10))
    effect = strokes("lines", [(-40, 9, 0), (40, 9, 0), (-40, -9, 0), (40, -9, 5)])
    check(lambda: studio.draw(effect))


def test_a_dense_screen_and_a_part_of_the_canvas(studio):
    effect, studio.renderer.pixel_ratio = gsnb.Effect(program(SPIKES), ball().points()), 2
    studio.scene.add(effect, pygfx.Mesh(pygfx.sphere_geometry(1.1), pygfx.MeshPhongMaterial(color="red")))

    def draw():
        studio.renderer.render(studio.scene, studio.camera, rect=(21, 9, 40, 30), flush=False, clear=True)
        return studio.renderer.snapshot().astype(int)

    check(draw)


@pytest.mark.parametrize(("alpha", "mode"), [(0.4, "auto"), (0, "solid")])
def test_what_shows_through_is_left_to_the_rasteriser(studio, alpha, mode):
    colors = np.ones((ball().vertex_count, 4))
    colors[len(colors) // 2, 3] = alpha
    effect = strokes("points", ball().positions, 5, colors=colors)
    effect.material.alpha_mode = mode
    check(lambda: studio.draw(effect), searches=(False,))
    effect.material.opacity = 0.5
    check(lambda: studio.draw(effect), searches=())


def test_a_second_coat_covers_the_first(studio):
    first, second = (gsnb.Effect(program(SPIKES), ball().points(), render_order=order) for order in (0, 1))
    second.material.color_mode, second.material.depth_compare = "uniform", "<="
    check(lambda: studio.draw(first, second), searches=())


@pytest.mark.parametrize("stage", [SPIKES, DOTS], ids=["lines", "points"])
def test_growing_dense_builds_no_pipeline(studio, monkeypatch, stage):
    effect = gsnb.Effect(program(stage), gsnb.shapes.sphere(1, 100, 50).points(), {"count": 20})
    with deferring() as searches:
        studio.draw(effect)
        effect.uniforms["count"] = 100_000
        _ = effect.output
        for name in ("create_render_pipeline", "create_compute_pipeline"):
            monkeypatch.setattr(get_device(), name, None)
        assert covered(studio.draw(effect)).sum() > 500
    assert searches == [True]
