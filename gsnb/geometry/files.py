"""Reading and writing mesh files: OBJ, STL, PLY, glTF and GLB."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.arrays import Array, columns
from gsnb.geometry.convert import plain_mesh
from gsnb.geometry.normals import unit_vectors
from gsnb.geometry.primitives import Primitives, as_primitives
from gsnb.geometry.readers import read_parts
from gsnb.geometry.surface import completed
from gsnb.geometry.writers import WRITERS


def load(path: str | os.PathLike[str]) -> Primitives:
    """The triangles of a mesh file, or its points if it has no faces.

    All parts are joined, each moved to its place. Normals and texture coordinates are made up where there are none.
    """
    file, file_type = _mesh_path(path)
    if not file.is_file():
        raise DataError(f"path: there is no file at {file.absolute()}.")
    try:
        parts = [_placed(geometry, transform) for geometry, transform in read_parts(file, file_type)]
    except Exception as error:  # trimesh's readers raise whatever their parsing happens to run into
        raise DataError(
            f"path: {file.name} cannot be read as {file_type.upper()} triangles or points: {error}"
        ) from None
    for topology in ("triangles", "points"):
        if chosen := [part for part in parts if part.topology == topology and len(part)]:
            return _joined(chosen)
    raise DataError(
        f"path: {file.name} holds no triangles or points. It is empty, has only lines, or is not a whole "
        f"{file_type.upper()} file."
    )


def save(data: Primitives, path: str | os.PathLike[str], *, weld: bool = True) -> None:
    """Writes a mesh file of the format that the path's ending names. If that fails, an existing file stays whole.

    Vertices at one place are welded, so that a closed surface is watertight. `weld=False` keeps them apart, and with
    them the normals of hard edges and the texture coordinates of seams.
    """
    file, file_type = _mesh_path(path)
    mesh = plain_mesh(data, weld=weld)
    with replacing(file) as draft, draft.open("wb") as stream:
        stream.writelines(WRITERS[file_type](mesh))


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path of the same name to write to, which takes the place of `file` only if the block succeeds."""
    target = file.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".gsnb-") as folder:
            draft = Path(folder, file.name)
            yield draft
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise DataError(f"path: {file} cannot be written: {error.strerror or error}.") from None


def _mesh_path(path: str | os.PathLike[str]) -> tuple[Path, str]:
    if not isinstance(path, str | os.PathLike):
        raise DataError(f"path must be a str or a Path, but got {type(path).__name__}.")
    file = Path(path).expanduser()
    file_type = file.suffix.lower().removeprefix(".")
    if file_type not in WRITERS:
        raise DataError(f"path must end in one of {', '.join('.' + name for name in WRITERS)}, but got {file.name!r}.")
    return file, file_type


def _placed(geometry: Any, transform: Array) -> Primitives:
    part = completed(as_primitives(geometry))
    linear = transform[:3, :3]
    moved = {"positions": part.positions @ linear.T + transform[:3, 3]}
    moved["normals"] = unit_vectors(part.attributes["normals"] @ np.linalg.pinv(linear))
    if part.indices is None:
        return part.with_attributes(moved)
    mirrored = np.linalg.det(linear) < 0
    return Primitives({**part.attributes, **moved}, part.indices[:, ::-1] if mirrored else part.indices)


def _joined(parts: list[Primitives]) -> Primitives:
    if len(parts) == 1:
        return parts[0]
    attributes = {name: np.vstack([part.attributes[name] for part in parts]) for name in ("positions", "normals")}
    attributes["texcoords"] = np.vstack([columns(part.attributes["texcoords"], (0, 0)) for part in parts])
    if any("colors" in part.attributes for part in parts):
        colors = [part.attributes.get("colors", np.ones((part.vertex_count, 4))) for part in parts]
        attributes["colors"] = np.vstack([columns(array, (0, 0, 0, 1)) for array in colors])
    starts = np.cumsum([0, *(part.vertex_count for part in parts[:-1])])
    indices = [part.assemble(part.primitive) + start for part, start in zip(parts, starts, strict=True)]
    return Primitives(attributes, np.vstack(indices), parts[0].topology)
