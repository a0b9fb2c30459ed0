"""On a software device, dense primitives in a scene go through a visibility buffer. They must look the same."""

from dataclasses import replace

import numpy as np
import PIL.Image
import pygfx
import pytest

import gsnb
from gsnb.geometry.images import SurfaceImage, banded
from gsnb.runtime.compute import Kernel, Read, submit
from gsnb.runtime.device import get_device
from tests.runtime.draw.deferring import deferring, skip_without_kernels
from tests.scene.studio import BARE, MVP, PUSH, TINT, assert_alike, ball, covered, program, square
from tests.scene.test_surface import twins


@pytest.fixture(autouse=True, scope="module")
def _needs_the_kernels():
    skip_without_kernels()


def check(draw, searches=(True,), **tolerance):
    with deferring(False):
        expected = draw()
    with deferring(True) as made:
        picture = draw()
    assert tuple(made) == searches
    assert_alike(picture, expected, **tolerance)


@pytest.mark.parametrize("options", [{}, {"flat_shading": True}, {"side": "back"}, {"side": "front"}], ids=str)
@pytest.mark.parametrize("scale", [(1, 1, 1), (1.3, -0.6, 1), (3.85, 3.85, 3.85)], ids=["plain", "mirrored", "cut"])
def test_the_default_look_matches_phong(studio, options, scale):
    effect, mesh = twins(**options)
    effect.local.scale = mesh.local.scale = scale
    with deferring(True) as searches:
        assert_alike(studio.draw(effect), studio.draw(mesh))
    assert searches == [True]


@pytest.mark.parametrize("interpolation", ["smooth", "flat"])
def test_colours(studio, interpolation):
    check(lambda: studio.draw(gsnb.Effect(program(PUSH, COLOR=interpolation), ball())))


@pytest.mark.parametrize(("vertex", "space"), [(MVP, "clip"), (None, "object")])
def test_a_fragment_shader_and_its_picking(studio, vertex, space):
    effect = gsnb.Effect(program(BARE, vertex, TINT), ball(), space=space)
    effect.material.pick_write = True
    check(lambda: studio.draw(effect))
    assert studio.renderer.get_pick_info((48, 32))["world_object"] is effect


def test_objects_before_behind_and_beside_it_in_a_part_of_the_canvas(studio):
    effect = gsnb.Effect(program(PUSH), ball(), render_order=-1)
    effect.local.x, effect.local.scale = -0.7, 0.6
    bar = pygfx.Mesh(pygfx.box_geometry(5, 0.5, 0.5), pygfx.MeshPhongMaterial(color="red"))
    studio.scene.add(effect, bar)

    def draw():
        studio.renderer.render(studio.scene, studio.camera, rect=(21, 9, 70, 50), flush=False, clear=True)
        return studio.renderer.snapshot().astype(int)

    check(draw)


def test_what_shows_through_is_left_to_the_rasteriser(studio):
    colors = np.ones((ball().vertex_count, 4))
    effect = gsnb.Effect(program(), ball().with_attributes(colors=colors))
    check(lambda: studio.draw(effect))
    colors[len(colors) // 2, 3] = 0.3
    effect.data = ball().with_attributes(colors=colors)
    check(lambda: studio.draw(effect), searches=(False,))
    for options in ({"opacity": 0.5}, {"alpha_mode": "add", "depth_write": True}, {"depth_test": False}):
        check(lambda options=options: studio.draw(twins(**options)[0]), searches=())


@pytest.mark.parametrize(
    "coat",
    [
        lambda first: first.data,
        lambda first: ball(),
        lambda first: first.output,
        lambda first: gsnb.Primitives({"positions": ball().positions[ball().assemble("triangles")[:60].ravel()]}),
    ],
    ids=["its data", "equal data", "its output", "a part"],
)
def test_a_second_coat_covers_the_first(studio, coat):
    first = gsnb.Effect(program(BARE), ball())
    second = gsnb.Effect(program(BARE), coat(first), render_order=1)
    second.material.color, second.material.opacity, second.material.depth_compare = "red", 0.9, "<="
    check(lambda: studio.draw(first, second), searches=())
    second.local.x = 1
    check(lambda: studio.draw(first, second))


def test_two_parts_of_one_mesh_that_overlap(studio):
    corners = ball().positions[ball().assemble("triangles")]
    middles = corners[..., 0].mean(axis=1)
    parts = (gsnb.Primitives({"positions": corners[kept].reshape(-1, 3)}) for kept in (middles < 0.4, middles > -0.4))
    first, second = (gsnb.Effect(program(BARE), part, render_order=order) for order, part in enumerate(parts))
    second.material.color, second.material.opacity, second.material.depth_compare = "red", 0.9, "<="
    check(lambda: studio.draw(first, second), searches=())


def test_a_coat_on_a_pygfx_mesh(studio):
    effect, mesh = twins()
    effect.render_order, effect.material.depth_compare = 1, "<="
    check(lambda: studio.draw(effect, mesh), searches=())


@pytest.mark.parametrize("stages", [(PUSH,), (BARE, MVP, TINT)], ids=["look", "fragment"])
def test_growing_dense_builds_no_pipeline(studio, monkeypatch, stages):
    effect, dense = gsnb.Effect(program(*stages), gsnb.shapes.sphere(1, 4, 3)), gsnb.shapes.sphere(1, 150, 75)
    behind = gsnb.Effect(program(BARE), square(z=-9, half=0.1))
    with deferring() as searches:
        studio.draw(effect, behind)
        effect.data = dense
        _ = effect.output
        for name in ("create_render_pipeline", "create_compute_pipeline"):
            monkeypatch.setattr(get_device(), name, None)
        assert covered(studio.draw(effect, behind)).sum() > 500
    assert searches == [True]


def test_colours_are_made_linear_as_with_pow():
    colors = np.concatenate([np.linspace(-0.1, 1, 3000), np.geomspace(1, 1e6, 1096)]).astype(np.float32)
    main = """
    @group(0) @binding(0) var<storage, read_write> values: array<f32>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) { values[id.x] = linear_from_srgb(vec3f(values[id.x])).g; }
    """
    values = get_device().create_buffer_with_data(data=colors, usage="STORAGE|COPY_SRC")
    dispatch = Kernel(("srgb_without_pow",), ("write",), main).dispatch(len(colors), values)
    linear = submit([dispatch], [Read(values, values.size)]).view(np.float32)
    expected = np.where(colors > 0.04045, ((colors.astype(float).clip(0) + 0.055) / 1.055) ** 2.4, colors / 12.92)
    np.testing.assert_allclose(linear, expected, rtol=2e-4)


def test_a_look_with_every_setting_reaches_the_pixels(studio):
    effect, _ = twins(emissive="#024", specular="#9f9", shininess=9)
    effect.local.scale, effect.local.euler, effect.local.x = (1.2, 0.6, 0.9), (0.3, 0.5, 0.7), 0.2
    lamp = pygfx.PointLight("#f0f", 3)
    lamp.local.position = 1, 1, 2
    check(lambda: studio.draw(effect, lamp))


def with_images(*settings):
    """A ball whose triangles take turns among smooth images that it repeats, and no image."""
    random, corners = np.random.default_rng(0), ball().assemble("triangles").ravel()
    pixels = (PIL.Image.fromarray(random.integers(0, 256, (4, 4, 4), np.uint8)).resize((256, 256)) for _ in settings)
    images = [*(SurfaceImage.of_pixels(image, **each) for image, each in zip(pixels, settings, strict=True)), None]
    attributes = {name: array[corners] for name, array in ball().attributes.items()}
    numbers = np.arange(len(corners)) // 3 % len(images)
    images, attributes["texcoords"] = banded(images, numbers, 3 * attributes["texcoords"] - 1)
    return gsnb.Primitives(attributes).with_images(replace(images, placement=((0.9, 0.2, 0.1), (-0.2, 1.1, 0))))


@pytest.mark.parametrize("colors", [None, "colors"])
def test_a_models_images(studio, colors):
    model = with_images({}, {"wrap": ("clamp", "mirror")}, {"is_nearest": True})
    model = model.with_attributes(colors=np.abs(model.positions)) if colors else model
    effect = gsnb.Effect(program(), model)
    # Along the rim, steps over the image change quickly, and the rasteriser takes them for four pixels at a time.
    check(lambda: studio.draw(effect), levels=10)
    plain = studio.draw(gsnb.Effect(program(), model.with_images(None), material=effect.material))
    assert (np.abs(studio.draw(effect) - plain).max(axis=-1) > 20).sum() > 200


@pytest.mark.parametrize("mode", ["MASK", "BLEND"])
def test_images_with_alpha_are_left_to_the_rasteriser(studio, mode):
    check(lambda: studio.draw(gsnb.Effect(program(), with_images({}, {"alpha_mode": mode}))), searches=())


def test_grass_is_no_coat_on_its_ground(studio):
    grass = gsnb.effects.grass(ball(), 20, width=0.1, wind=0)
    check(lambda: studio.draw(grass), searches=(True, True))
