"""PyVista's data sets keep their points, their cells and their point data."""

import numpy as np
import pytest

import gsnb
from gsnb import effects
from gsnb.geometry.primitives import as_primitives
from tests.effects.small import picture, viewer_of

pv = pytest.importorskip("pyvista", reason="PyVista comes with the extra 'dev'")
pytestmark = pytest.mark.filterwarnings("error")

ELL = [(2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0.0)]
DART = [(0, 0, 0), (1, 0.5, 0), (2, 0, 0), (1, 2, 0.0)]


def area(data):
    a, b, c = data.positions[data.assemble("triangles")].swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def grid():
    return pv.ImageData(dimensions=(5, 6, 7), spacing=(1, 2, 3), origin=(5e5, 5.4e6, 10))


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: pv.PolyData(ELL, [6, 0, 1, 2, 3, 4, 5]), 3),
        (lambda: pv.PolyData(DART, [4, 0, 1, 2, 3]), 1.5),
        (pv.Cube, 6),
        (lambda: pv.Plane().triangulate().strip(), 1),
        (grid, 2 * (4 * 10 + 4 * 18 + 10 * 18)),
        (lambda: grid().cast_to_structured_grid(), 584),
        (lambda: grid().cast_to_unstructured_grid().triangulate(), 584),
    ],
)
def test_faces_and_point_data(make, expected):
    mesh = make()
    mesh["wall shear"] = mesh.points[:, 0] * 2
    mesh["serial"] = np.arange(mesh.n_points) << 40
    mesh["label"] = ["a"] * mesh.n_points
    names, data = mesh.array_names, as_primitives(mesh)
    assert area(data) == pytest.approx(expected) and mesh.array_names == names
    np.testing.assert_array_equal(data.positions[: mesh.n_points], mesh.points)
    np.testing.assert_allclose(data.attributes["wall shear"], 2 * data.positions[:, 0])
    assert data.attributes["serial"][1] == 2**40


def test_lines_points_and_blocks():
    line = pv.Spline(np.array(ELL), 20)
    assert as_primitives(line).assemble("lines").tolist() == [[n, n + 1] for n in range(19)]
    assert len(effects.tubes(line, color=line["arc_length"]).output)
    for cloud in (pv.PolyData(ELL), pv.PointSet(ELL), pv.PolyData()):
        assert (len(data := as_primitives(cloud)), data.topology) == (cloud.n_points, "points")
    assert area(as_primitives(pv.MultiBlock([pv.Cube(), pv.Cube(center=(3, 0, 0))]))) == pytest.approx(12)
    assert len(effects.sprites(grid()).data) == 5 * 6 * 7


def test_cell_data_come_to_the_points():
    lines = pv.line_segments_from_points(np.array(ELL))
    lines.cell_data["well"], lines.cell_data["note"] = [7, 1, 4], ["a", "b", "c"]
    assert as_primitives(lines).attributes["well"].tolist() == [7, 7, 1, 1, 4, 4]
    assert effects.tubes(lines, color="well").clim == (1, 7) and lines.point_data.keys() == []
    sheet = pv.Plane(i_resolution=2, j_resolution=1).compute_normals(point_normals=False)
    sheet.cell_data["load"] = [1.0, 2.0]
    sheet.cell_data["zone"] = [0, 8]
    points = effects.sprites(sheet).data.attributes
    assert points["load"].tolist() == [1, 1.5, 2] * 2 and set(points["zone"]) == {0, 8}


def mixed():
    """A vertex, a concave face, a triangle and a strip, which share points."""
    points = np.array([*ELL, (3, 0, 0), (3, 1, 0), (4, 0, 0), (-1, 1, 0)])
    return pv.PolyData(points, verts=[1, 9], faces=[6, 0, 1, 2, 3, 4, 5, 3, 4, 9, 5], strips=[5, 0, 1, 6, 7, 8])


@pytest.mark.parametrize(
    "make",
    [
        mixed,
        lambda: pv.Plane(i_resolution=3, j_resolution=2),
        lambda: pv.lines_from_points(np.array(ELL)),
        lambda: pv.ImageData(dimensions=(4, 4, 4)),
        lambda: pv.ImageData(dimensions=(3, 3, 3)).triangulate(),
    ],
)
def test_each_primitive_has_the_data_of_its_own_cell(make):
    mesh = make()
    mesh.cell_data["zone"], mesh.cell_data["flux"] = 4 * np.arange(mesh.n_cells), mesh.cell_centers().points + 0.5
    mesh.point_data["east"] = mesh.points[:, 0]
    data = as_primitives(mesh)
    rows = data.assemble(data.primitive)
    cells = mesh.find_closest_cell(data.positions[rows].mean(axis=1))
    for name in ("zone", "flux"):
        np.testing.assert_allclose(data.attributes[name][rows] - mesh.cell_data[name][cells][:, None], 0, atol=1e-6)
    np.testing.assert_array_equal(data.positions[: mesh.n_points], mesh.points)
    np.testing.assert_array_equal(data.attributes["east"], data.positions[:, 0])


def test_an_array_for_the_points_fits_a_mesh_that_its_cell_data_has_split():
    sheet = pv.Plane(i_resolution=3, j_resolution=2)
    sheet.cell_data["zone"], sheet.point_data["east"] = np.arange(6), sheet.points[:, 0]
    by_name, by_array = (effects.wireframe(sheet, fill=fill).data for fill in ("east", sheet["east"]))
    np.testing.assert_array_equal(by_array.find("colors"), by_name.find("colors"))
    assert effects.wireframe(sheet, fill="zone").clim == (0, 5)
    with pytest.raises(gsnb.DataError, match="Give cell data by its name"):
        effects.wireframe(sheet, fill=sheet["zone"])


def test_a_mesh_with_faces_and_lines():
    mesh = pv.PolyData(np.array(ELL), faces=[3, 0, 1, 2], lines=[3, 3, 4, 5])
    with pytest.warns(UserWarning, match="its faces are taken"):
        assert len(as_primitives(mesh)) == 1
    np.testing.assert_allclose(effects.tubes(mesh, 1e-4).output.bounds, [(0, 0, 0), (1, 2, 0)], atol=1e-3)
    assert len(effects.sprites(mesh).data) == 6


def test_meshes_as_points():
    dart = pv.PolyData(DART)
    for make in (effects.bezier, lambda ends: effects.lightning((0, 5, 0), ends)):
        np.testing.assert_array_equal(make(dart).output.positions, make(DART).output.positions)


def test_the_values_of_cells_lie_at_their_centres():
    volume = pv.ImageData(dimensions=(5, 6, 7), spacing=(1, 2, 3))
    volume.cell_data["north"] = volume.cell_centers().points[:, 1]
    np.testing.assert_allclose(effects.isosurface(volume, 4).output.bounds, [(0.5, 4, 1.5), (3.5, 4, 16.5)], atol=1e-4)


def test_a_flat_image_is_land_that_is_turned_and_not_mirrored():
    image = pv.ImageData(dimensions=(5, 4, 1), spacing=(2, 3, 1), origin=(10, 20, 0))
    x, y, _ = image.points.T
    image["elevation"], image["rain"] = x + 2 * y, y
    land = effects.terrain(image, color="rain")
    east, up, south = land.output.positions.T
    np.testing.assert_allclose(up, east - 2 * south, atol=1e-4)
    assert (east.min(), south.max(), land.clim, land.color_scale.name) == (10, -20, (20, 29), "rain")
    before = land.output["color"]
    image["elevation"], image["rain"] = x, 49 - y
    land.data = image
    np.testing.assert_allclose(*land.output.positions.T[:2], atol=1e-4)
    assert not np.array_equal(land.output["color"], before)
    with pytest.raises(gsnb.DataError, match="another place"):
        land.data = image.translate((1, 0, 0))
    with pytest.raises(gsnb.DataError, match="got 'snow'"):
        effects.terrain(image, color="snow")


def test_images_are_textures():
    texels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    sprites = effects.sprites(DART, texture=pv.Texture(texels))
    np.testing.assert_array_equal(sprites.uniforms["image"].data[..., :3], texels)
    image = pv.ImageData(dimensions=(2, 2, 1))
    image["rise"] = image.points[:, 1]
    sheet = pv.Plane()
    np.testing.assert_array_equal(
        *(effects.displace(sheet, heightmap=each).output.positions for each in (image, np.array([[0.0, 0], [1, 1]])))
    )


def test_an_image_is_a_volume_in_its_own_place():
    volume = grid()
    with pytest.raises(gsnb.DataError, match="needs active scalars"):
        effects.isosurface(volume)
    volume["north"] = volume.points[:, 1]
    effect = effects.isosurface(volume, 5.4e6 + 3)
    np.testing.assert_allclose(effect.output.bounds - volume.origin, [(0, 3, 0), (4, 3, 18)], atol=1e-4)
    volume.spacing = 2, 2, 1
    effect.data = volume
    np.testing.assert_allclose(effect.output.bounds - volume.origin, [(0, 3, 0), (8, 3, 6)], atol=1e-4)
    with pytest.raises(gsnb.DataError, match="Resample"):
        effects.isosurface(pv.Sphere())


def test_an_image_is_a_field_and_its_point_data_have_names():
    field = grid()
    field["wind"] = np.tile((0.0, 0, 2), (field.n_points, 1))
    line = effects.streamlines(field, [np.add(field.origin, (1, 2, 3))], length=5).output
    np.testing.assert_allclose(line.bounds - field.origin, [(1, 2, 3), (1, 2, 8)], atol=1e-4)
    field["air temperature"] = 280.0 + field.points[:, 2]
    arrows = effects.glyphs(field, direction="wind", color="air temperature")
    assert (arrows.clim, arrows.color_scale.name) == ((290, 308), "air temperature") and len(arrows.output)
    field["air temperature"] -= 5
    arrows.data = field
    assert arrows.clim == (290, 308)


@pytest.mark.parametrize("of_cells", [False, True])
def test_a_rectilinear_grid_is_a_field(of_cells):
    field = pv.RectilinearGrid(np.geomspace(1, 9, 12), np.array([-4, -2, -1, 0.5, 2, 4]), np.array([7.0]))
    x, y, _ = (field.cell_centers() if of_cells else field).points.T
    field["wind"] = np.column_stack([-y, x - 4, 0 * x])
    ring = effects.streamlines(field, [(6, 0, 7)], length=13).output.positions
    np.testing.assert_allclose(np.linalg.norm(ring - (4, 0, 7), axis=1), 2, atol=1e-4)
    assert ring[:, 0].min() < 2.01


def test_glyphs_take_the_active_vectors_or_the_only_ones():
    field = grid()
    field["wind"] = field.points - field.origin
    assert effects.glyphs(field).color_scale.name == "wind"
    field["current"] = 2 * field["wind"]
    field.set_active_vectors("current")
    assert effects.glyphs(field).color_scale.name == "current"


@pytest.mark.parametrize("holder", ["point_data", "cell_data"])
@pytest.mark.parametrize("make", [pv.Sphere, lambda: pv.lines_from_points(ELL), lambda: pv.PolyData(ELL), grid])
def test_a_figure_shows_the_active_scalars(make, holder):
    mesh = make()
    mesh.set_active_scalars(None)
    plain = picture(viewer_of(mesh))
    count = mesh.n_points if holder == "point_data" else mesh.n_cells
    getattr(mesh, holder)["heat"] = np.linspace(3, 7, count)
    mesh.set_active_scalars("heat")
    for shown in (mesh, pv.MultiBlock([mesh])):
        viewer = viewer_of(shown)
        (effect,) = viewer.effects
        assert (effect.color_scale.name, effect.clim) == ("heat", (3, 7))
        assert not np.array_equal(picture(viewer), plain)
    getattr(mesh, holder)["heat"][0] = np.inf
    assert np.array_equal(picture(viewer_of(mesh)), plain)
