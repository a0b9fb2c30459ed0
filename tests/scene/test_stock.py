"""Stock materials, against the same geometry uploaded to ordinary pygfx objects."""

import numpy as np
import pygfx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.runtime.draw import repack
from tests.scene.studio import BARE, DOTS, PUSH, SPIKES, Studio, assert_alike, ball, covered, program, square, uploaded


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


MESH_MATERIALS = {
    "basic": lambda: pygfx.MeshBasicMaterial(color="red"),
    "phong": pygfx.MeshPhongMaterial,
    "normal": pygfx.MeshNormalMaterial,
    "toon": pygfx.MeshToonMaterial,
    "wireframe": lambda: pygfx.MeshBasicMaterial(wireframe=True),
    "map": lambda: pygfx.MeshPhongMaterial(map=pygfx.Texture(noise(4, 4, 4), dim=2)),
    "environment": lambda: pygfx.MeshStandardMaterial(
        metalness=1,
        roughness=0.2,
        env_map=pygfx.Texture(noise(6, 4, 4, 4), dim=2, size=(4, 4, 6), generate_mipmaps=True),
    ),
    "weighted": lambda: pygfx.MeshBasicMaterial(opacity=0.5, alpha_mode="weighted_blend"),
    "slice": lambda: pygfx.MeshSliceMaterial(plane=(0, 0, 1, -0.1), thickness=3),
}


@pytest.mark.parametrize("name", MESH_MATERIALS)
def test_mesh_materials(studio, name):
    material = MESH_MATERIALS[name]()
    effect = gsnb.Effect(program(PUSH, COLOR="smooth"), ball(), {"push": 0.2}, material=material)
    mesh = pygfx.Mesh(uploaded(effect.output, normals="normal", texcoords="uv", colors="color"), material)
    for each in (effect, mesh):
        each.local.scale, each.local.euler = (1, -0.7, 1.2), (0.3, 0.2, 0.1)
    assert_alike(studio.draw(effect), studio.draw(mesh), levels=1, pixels=0)


def test_missing_normals_give_flat_shading(studio):
    effect = gsnb.Effect(program(BARE), ball(), material=pygfx.MeshPhongMaterial())
    mesh = pygfx.Mesh(uploaded(effect.output), pygfx.MeshPhongMaterial(flat_shading=True))
    assert_alike(studio.draw(effect), studio.draw(mesh))


def test_flat_outputs_come_from_the_last_corner(studio):
    effect = gsnb.Effect(program(PUSH, COLOR="flat"), ball(), material=pygfx.MeshBasicMaterial())
    geometry = uploaded(effect.output)
    geometry.colors = pygfx.Buffer(effect.output["color"][effect.output.indices[:, 2]])
    expected = studio.draw(pygfx.Mesh(geometry, pygfx.MeshBasicMaterial(color_mode="face")))
    assert_alike(studio.draw(effect), expected)
    effect.material.color_mode = "face"
    assert_alike(studio.draw(effect), expected)


@pytest.mark.parametrize("options", [{"thickness": 4}, {"thickness": 2, "dash_pattern": (2, 2)}])
@pytest.mark.parametrize("kind", [pygfx.LineMaterial, pygfx.LineSegmentMaterial])
def test_lines_are_separate_segments(studio, kind, options):
    effect = gsnb.Effect(program(SPIKES), ball().points(), material=kind(color_mode="vertex", **options))
    line = pygfx.Line(
        uploaded(effect.output, colors="color"), pygfx.LineSegmentMaterial(color_mode="vertex", **options)
    )
    assert_alike(studio.draw(effect), studio.draw(line), pixels=0)


def test_triangles_under_a_line_material_show_their_edges(studio):
    effect = gsnb.Effect(program(BARE), ball(), material=pygfx.LineThinMaterial())
    ends = effect.output.positions[effect.output.indices[:, [0, 1, 1, 2, 2, 0]].ravel()]
    line = pygfx.Line(pygfx.Geometry(positions=ends), pygfx.LineThinSegmentMaterial())
    assert_alike(studio.draw(effect), studio.draw(line), pixels=0)


def test_default_points_have_their_own_sizes_and_colours(studio):
    effect = gsnb.Effect(program(DOTS), ball().points())
    geometry = uploaded(effect.output, colors="color", sizes="gl_PointSize")
    points = pygfx.Points(geometry, pygfx.PointsMaterial(color_mode="vertex", size_mode="vertex"))
    assert_alike(studio.draw(effect), studio.draw(points), pixels=0)


@pytest.mark.parametrize(
    ("source", "material"),
    [
        (PUSH, None),
        (PUSH, pygfx.MeshPhongMaterial),
        (PUSH, pygfx.MeshNormalLinesMaterial),
        (SPIKES, None),
        (DOTS, None),
    ],
)
@settings(max_examples=4)
@given(counts=st.lists(st.sampled_from([0, 1, 7, 40, 90, 100000]), min_size=2, max_size=4))
def test_first_frame_after_the_count_changes(source, material, counts):
    studio, data = Studio(), ball() if source is PUSH else ball().points()

    def make():
        return gsnb.Effect(program(source), data, material=material and material())

    effect = make()
    for count in counts:
        fresh = make()
        effect.uniforms["count"] = fresh.uniforms["count"] = count
        image = studio.draw(effect)
        assert len(effect.last_output) == min(count, len(data))
        assert np.array_equal(image, studio.draw(fresh))
        assert count < 40 or covered(image).any()
        assert count > 0 or not covered(image).any()


def test_batches_draw_and_pick_as_one(studio, monkeypatch):
    def make():
        return gsnb.Effect(program(PUSH), ball(), material=pygfx.MeshPhongMaterial(pick_write=True))

    whole = make()
    expected, face = studio.draw(whole), studio.renderer.get_pick_info((48, 32))["face_index"]
    monkeypatch.setattr(repack, "_largest_batch", lambda rows: 25)
    split = make()
    assert np.array_equal(studio.draw(split), expected)
    info = studio.renderer.get_pick_info((48, 32))
    assert (info["world_object"], info["face_index"]) == (split, face)
    assert face > 25


def test_picking_names_the_primitive(studio):
    studio.look_from((0, 0, 4))
    effect = gsnb.Effect(program(BARE), square())
    effect.material.pick_write = True
    studio.draw(effect)
    picks = [studio.renderer.get_pick_info(pixel) for pixel in ((58, 42), (38, 22), (2, 2))]
    assert [(pick["world_object"], pick.get("primitive_index")) for pick in picks] == [
        (effect, 0),
        (effect, 1),
        (None, None),
    ]


def test_a_material_that_needs_a_missing_output_says_so_and_the_shape_stays(studio):
    effect = gsnb.Effect(program(BARE), ball(), material=pygfx.MeshPhongMaterial())
    good = studio.draw(effect)
    for name in ("map", "emissive_map"):
        setattr(effect.material, name, pygfx.Texture(noise(4, 4, 4), dim=2))
        for _ in range(2):
            assert (covered(studio.draw(effect)) != covered(good)).sum() < 5
            assert "texcoords" in str(effect.error)
        setattr(effect.material, name, None)
        assert np.array_equal(studio.draw(effect), good)
        assert effect.error is None
