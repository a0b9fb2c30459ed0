"""Reading and writing mesh files: OBJ, STL, PLY, glTF and GLB."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gsnb.errors import DataError
from gsnb.geometry.checks import choice
from gsnb.geometry.formats.gltf_reader import read_gltf
from gsnb.geometry.formats.gltf_writer import write_glb, write_gltf
from gsnb.geometry.formats.obj import read_obj, write_obj
from gsnb.geometry.formats.ply import read_ply, write_ply
from gsnb.geometry.formats.stl import read_stl, write_stl
from gsnb.geometry.formats.submeshes import PRIMITIVES, Submesh, image_faults, joined
from gsnb.geometry.plain_mesh import IMAGES, NO_ROLE, SHADING, PlainMesh, plain_mesh
from gsnb.geometry.primitives import Primitives
from gsnb.paths import checked_path, replacing
from gsnb.summary import count_of

_FAULTS_SHOWN = 3


class MeshFormat(NamedTuple):
    read: Callable[[Path], Iterator[Submesh]]
    write: Callable[[PlainMesh], Iterator[bytes]]
    roles: tuple[str, ...] = SHADING  # what it stores beside positions


FORMATS = {
    "obj": MeshFormat(read_obj, write_obj),
    "stl": MeshFormat(read_stl, write_stl, roles=()),
    "ply": MeshFormat(read_ply, write_ply, roles=(*SHADING, NO_ROLE)),
    "glb": MeshFormat(read_gltf, write_glb, roles=(*SHADING, IMAGES)),
    "gltf": MeshFormat(read_gltf, write_gltf, roles=(*SHADING, IMAGES)),
}


def load(path: str | os.PathLike[str], primitive: str | None = None) -> Primitives:
    """The triangles of a mesh file, else its lines, else its points; or the kind that `primitive` names.

    All parts are joined, each moved to its place. Normals and texture coordinates are made up where there are none.
    The materials' colours become those of the vertices, and their images the result's `images`.
    """
    file, file_type = checked_path(path, FORMATS)
    if primitive is not None:
        choice(primitive, "primitive", PRIMITIVES)
    if not file.is_file():
        raise DataError(f"path: there is no file at {file.absolute()}.")
    with _reading(file, file_type):
        parts = list(FORMATS[file_type].read(file))
        if not parts:
            raise DataError("it holds no triangles, lines or points.")
    counts = {kind: sum(len(part.indices) for part in parts if part.primitive == kind) for kind in PRIMITIVES}
    held = {kind: count_of(count, kind) for kind, count in reversed(counts.items()) if count}
    chosen = primitive or next(iter(held), parts[0].primitive)
    if primitive and primitive not in held:
        raise DataError(f"path: {file.name} has no {primitive}; it holds {' and '.join(held.values()) or 'nothing'}.")
    if not primitive and len(held) > 1:
        warnings.warn(
            f"{file.name} holds {' and '.join(held.values())}, and its {chosen} are loaded. Choose with "
            f"load(path, primitive={list(held)[1]!r}).",
            stacklevel=2,
        )
    parts = [part for part in parts if part.primitive == chosen]
    if faults := image_faults(parts):
        more = f"; and {len(faults) - _FAULTS_SHOWN} more" if len(faults) > _FAULTS_SHOWN else ""
        listing = "; ".join(faults[:_FAULTS_SHOWN])
        warnings.warn(f"{file.name} is loaded without some of its images: {listing}{more}.", stacklevel=2)
    with _reading(file, file_type):
        return joined(parts)


@contextmanager
def _reading(file: Path, file_type: str) -> Iterator[None]:
    """Names the file in any error that its contents cause."""
    try:
        with np.errstate(all="ignore"):
            yield
        return
    except DataError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror or error}."
    except KeyError as error:
        cause = f"it lacks {error}, which the format requires."
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"a value in it has the wrong type or size ({error})."  # any place in glTF's JSON can hold anything
    raise DataError(f"path: {file.name} cannot be read as {file_type.upper()}: {cause}") from None


def save(data: object, path: str | os.PathLike[str], *, weld: bool | None = None) -> None:
    """Writes a mesh file of the format that the path's ending names. If that fails, an existing file stays whole.

    Vertices at one place are shared where all that the format stores of them agrees. `weld=True` shares them
    regardless, and `weld=False` never.
    """
    file, file_type = checked_path(path, FORMATS)
    mesh = plain_mesh(data, weld, FORMATS[file_type].roles)
    with replacing(file) as draft, draft.open("wb") as stream:
        stream.writelines(FORMATS[file_type].write(mesh))
