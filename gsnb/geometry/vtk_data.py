"""Reading the arrays out of PyVista's data sets. Whoever holds one has already imported the library."""

from __future__ import annotations

import inspect
import math
import sys
import warnings
from typing import Any

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array
from gsnb.geometry.normals import shading_normals
from gsnb.geometry.polygons import segments, triangulate
from gsnb.geometry.sharing import with_corner_values
from gsnb.geometry.topologies import RESTART, assemble

POINT_NUMBER = "point_number"  # the attribute that names each vertex's point, if cell data has given some copies


def is_pyvista(data: object) -> bool:
    pyvista = sys.modules.get("pyvista")
    return pyvista is not None and isinstance(data, pyvista.DataSet | pyvista.MultiBlock)


def unpack_pyvista(mesh: Any, wanted: str = "triangles") -> tuple[dict[str, Array], Array | None, str]:
    """Every point with its data, and the faces or the lines among them. Solid cells give their outer faces.

    `wanted` decides for a mesh that has both. Unless it is "points", a point whose cells differ in their data gets
    copies, after all the others.
    """
    if isinstance(mesh, sys.modules["pyvista"].MultiBlock):
        mesh = mesh.combine()
    positions, point_data = np.asarray(mesh.points).reshape(-1, 3), mesh.point_data
    roles = {point_data.active_normals_name: "normals", point_data.active_texture_coordinates_name: "texcoords"}
    attributes = {"positions": positions}
    for name, values in _numbers_in(point_data).items():
        attributes.setdefault(roles.get(name, name), values)
    if not mesh.n_cells:
        return attributes, None, "points"
    indices, topology, cells = _primitives(mesh, attributes, wanted)
    # A face's normal would turn smooth shading flat, and a mean of them is not of unit length.
    taken = {*attributes, mesh.cell_data.active_normals_name}
    cell_data = {name: values for name, values in _numbers_in(mesh.cell_data).items() if name not in taken}
    attributes |= _at_points(mesh, cell_data)
    if indices is not None and cell_data and wanted != "points":
        attributes, indices = _split(attributes, indices, {name: values[cells] for name, values in cell_data.items()})
    return attributes, indices, topology


def active_scalars(data: object) -> str | None:
    """Their name, if this is a PyVista mesh that has some, or blocks that all have the same."""
    if not is_pyvista(data):
        return None
    mesh: Any = data
    if isinstance(mesh, sys.modules["pyvista"].MultiBlock):
        names = {active_scalars(block) for block in mesh if block is not None}
        return names.pop() if len(names) == 1 else None
    name: str | None = mesh.active_scalars_name
    return name


def active_vectors(data: object) -> str | None:
    """Their name, if this is a PyVista mesh that has some."""
    return getattr(data, "active_vectors_name", None) if is_pyvista(data) else None


def points_of(data: Any) -> Any:
    """The points of a PyVista mesh. Anything else stays as it is."""
    return unpack_pyvista(data, "points")[0]["positions"] if is_pyvista(data) else data


def image_of(data: Any, label: str) -> Any:
    """A `pyvista.Texture` or a flat ImageData as rows of texels, from the lowest y up. Anything else stays as it is."""
    if (pyvista := sys.modules.get("pyvista")) and isinstance(data, pyvista.Texture):
        data = data.to_image()
    return flat_grid(data, label)[0] if is_pyvista(data) else data


def flat_grid(grid: Any, label: str, name: str | None = None) -> tuple[Array, Array, Array]:
    """As `_unpack_grid`, for an ImageData in the xy plane. Its values are indexed by y and x."""
    values, spacing, origin = _unpack_grid(grid, label, "scalars", [(), (2,), (3,), (4,)], name)
    if values.shape[2] != 1:
        raise DataError(f"{label} must be one point thick along z, but this ImageData has {values.shape[:3]} values.")
    return values[:, :, 0].swapaxes(0, 1), spacing, origin


def laid_out(grid: Any, label: str, spacing: Any = None, origin: Any = None) -> tuple[Any, Any, Any]:
    """The values, spacing and origin of a "volume" or a "field". A grid has its own for those that are None.

    A field may be a RectilinearGrid, whose spacing is the coordinates along each axis.
    """
    kind, row = ("vectors", (3,)) if label == "field" else ("scalars", ())
    own_spacing: Any = 1.0
    values, own_origin = grid, np.zeros(3)
    if is_pyvista(grid) and label == "field" and isinstance(grid, sys.modules["pyvista"].RectilinearGrid):
        values = _grid_values(grid, label, kind, [row])
        axes = zip(map(np.asarray, (grid.x, grid.y, grid.z)), values.shape, strict=False)
        own_spacing = [along if len(along) == count else (along[:-1] + along[1:]) / 2 for along, count in axes]
    elif is_pyvista(grid):
        values, own_spacing, own_origin = _unpack_grid(grid, label, kind, [row])
    return values, own_spacing if spacing is None else spacing, own_origin if origin is None else origin


def _unpack_grid(
    grid: Any, label: str, kind: str, rows: list[tuple[int, ...]], name: str | None = None
) -> tuple[Array, Array, Array]:
    """An ImageData's `_grid_values`, their spacing, and the place of the first. Those of cells lie at their centres."""
    if not isinstance(grid, sys.modules["pyvista"].ImageData) or not np.array_equal(grid.direction_matrix, np.eye(3)):
        raise DataError(
            f"{label} must be an array or a pyvista.ImageData that lies along the axes, but got this "
            f"{type(grid).__name__}. Resample it with pyvista.ImageData(...).sample(data)."
        )
    values, spacing = _grid_values(grid, label, kind, rows, name), np.array(grid.spacing)
    return values, spacing, np.array(grid.bounds)[::2] + np.subtract(grid.dimensions, values.shape[:3]) * spacing / 2


def _grid_values(grid: Any, label: str, kind: str, rows: list[tuple[int, ...]], name: str | None = None) -> Array:
    """The named array, or else the active "scalars" or "vectors", or the only one whose rows have such a shape.

    It is indexed by x, y and z.
    """
    holders = grid.point_data, grid.cell_data
    fitting = [(holder, key) for holder in holders for key, values in holder.items() if values.shape[1:] in rows]
    active = name or getattr(grid, f"active_{kind}_name")
    chosen = [(holder, key) for holder, key in fitting if key == active][:1] or ([] if name else fitting)
    if len(chosen) != 1:
        wanted = f"must name {kind}, but got {name!r}" if name else f"needs active {kind}: see set_active_{kind}(name)"
        raise DataError(f"{label} {wanted}. The {type(grid).__name__} has {grid.array_names}.")
    (holder, key), points = chosen[0], np.array(grid.dimensions)
    counts = points if holder is holders[0] else np.maximum(points - 1, 1)
    values = np.asarray(holder[key])
    return values.reshape(*counts[::-1], *values.shape[1:]).swapaxes(0, 2)


def _numbers_in(holder: Any) -> dict[str, Array]:
    """Integers that are too wide for a shader become floats."""
    arrays = {name: np.asarray(values) for name, values in holder.items() if values.dtype.kind in "biuf"}
    for name, array in arrays.items():
        if array.dtype.kind in "iu" and not np.array_equal(array, array.astype(np.int32)):
            arrays[name] = array.astype(np.float64)
    return arrays


def _primitives(mesh: Any, attributes: dict[str, Array], wanted: str) -> tuple[Array | None, str, Array]:
    """The indices, the topology and the cell of each primitive. Faces add any missing normals to `attributes`."""
    positions, is_surface = attributes["positions"], isinstance(mesh, sys.modules["pyvista"].PolyData)
    surface, numbers, cells = (
        (mesh, np.arange(len(positions)), np.arange(mesh.n_cells)) if is_surface else _outside(mesh)
    )
    (corners, sizes), (strips, lengths) = _cells(surface.GetPolys(), numbers), _cells(surface.GetStrips(), numbers)
    ends, counts = _cells(surface.GetLines(), numbers)
    # VTK numbers its cells in this order, after those of single vertices.
    owners = np.repeat(cells[surface.GetNumberOfVerts() :], np.concatenate([counts, sizes, lengths]))
    if not (len(sizes) or len(lengths)) or (wanted == "lines" and len(counts)):
        if not len(counts):
            return None, "points", cells
        pairs = segments(counts)
        return ends[pairs], "lines", owners[pairs[:, 0]]
    if len(counts) and wanted == "triangles":
        warnings.warn(
            f"This {type(mesh).__name__} has faces and lines, and its faces are taken. effects.tubes and "
            "effects.ribbons take its lines.",
            stacklevel=3,
        )
    in_strips = np.insert(len(corners) + np.arange(len(strips), dtype=np.uint32), np.cumsum(lengths), RESTART)
    rows = np.concatenate([triangulate(positions, corners, sizes), assemble("triangle_strip", in_strips)])
    triangles, cells = np.concatenate([corners, strips])[rows], owners[len(ends) :][rows[:, 0]]
    if "normals" not in attributes:
        attributes["normals"] = shading_normals(positions, triangles)
    if not len(lengths) and (sizes == 4).all() and _are_fans(triangles, corners):
        return corners.reshape(-1, 4), "quads", cells[::2]
    return triangles, "triangles", cells


def _at_points(mesh: Any, cell_data: dict[str, Array]) -> dict[str, Array]:
    """At each point, the mean of the cells around it. Whole numbers may be labels, so one of those cells gives them."""
    found = {}
    if reals := {name: values for name, values in cell_data.items() if values.dtype.kind == "f"}:
        bare = _without_data(mesh)
        bare.cell_data.update(reals)
        found = {name: np.asarray(means) for name, means in bare.cell_data_to_point_data().point_data.items()}
    if len(reals) < len(cell_data):
        points, sizes = _cells(_without_data(mesh).cast_to_unstructured_grid().GetCells(), np.arange(mesh.n_points))
        owners = np.zeros(mesh.n_points, int)
        owners[points] = np.repeat(np.arange(len(sizes)), sizes)
        found |= {name: values[owners] for name, values in cell_data.items() if name not in reals}
    return found


def _split(
    attributes: dict[str, Array], indices: Array, of_primitives: dict[str, Array]
) -> tuple[dict[str, Array], Array]:
    """Gives each corner the values of its own primitive."""
    count = len(attributes["positions"])
    at_corners = {
        name: values.reshape(len(values), math.prod(values.shape[1:])).repeat(indices.shape[1], axis=0)
        for name, values in of_primitives.items()
    }
    split, renumbered = with_corner_values(attributes | {POINT_NUMBER: np.arange(count)}, indices, at_corners)
    unused = np.flatnonzero(np.bincount(indices.ravel(), minlength=count) == 0)
    for name, values in of_primitives.items():
        split[name] = split[name].reshape(-1, *values.shape[1:])
        split[name][unused] = attributes[name][unused]
    if len(split[POINT_NUMBER]) == count:
        del split[POINT_NUMBER]
    return split, renumbered


def _without_data(mesh: Any) -> Any:
    bare = mesh.copy(deep=False)
    bare.clear_data()
    return bare


def _outside(mesh: Any) -> tuple[Any, Array, Array]:
    """The surface of a grid, and for each of its points and cells the grid's own number."""
    # Newer releases warn unless they are told which filter to use.
    choice = (
        {"algorithm": "dataset_surface"} if "algorithm" in inspect.signature(mesh.extract_surface).parameters else {}
    )
    surface = _without_data(mesh).extract_surface(
        pass_pointid=True, pass_cellid=True, nonlinear_subdivision=0, **choice
    )
    points, cells = surface.point_data.get("vtkOriginalPointIds", []), surface.cell_data.get("vtkOriginalCellIds", [])
    return surface, np.asarray(points, int), np.asarray(cells, int)


def _cells(cells: Any, numbers: Array) -> tuple[Array, Array]:
    """The vertices of all cells, one cell after the other, and how many each has."""
    if not cells.GetNumberOfCells():
        return np.zeros(0, np.uint32), np.zeros(0, int)
    to_numpy = sys.modules["pyvista"].convert_array
    return numbers[to_numpy(cells.GetConnectivityArray())].astype(np.uint32), np.diff(to_numpy(cells.GetOffsetsArray()))


def _are_fans(triangles: Array, corners: Array) -> bool:
    """Whether every quad was cut from its first corner, which a concave one may not be."""
    return np.array_equal(triangles[::2, 0], corners[::4])
