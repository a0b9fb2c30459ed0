"""The texture functions. A name and a sampler type together say what each further argument means."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TypeAlias, get_args

from gsnb.compiler.ir.builtins.rows import Row, Signature
from gsnb.schedule.types import FLOAT, INT, VEC2, Array, Dimension, Sampler, Type, Vector, vector

# The arguments after the sampler, by meaning.
Form: TypeAlias = dict[str, Type]

AXES: dict[Dimension, int] = {"1D": 1, "Buffer": 1, "2D": 2, "2DRect": 2, "3D": 3, "Cube": 3}


def sampler_types() -> Iterator[Sampler]:
    for dimension in get_args(Dimension):
        for arrayed in (False, True) if dimension in ("1D", "2D", "Cube") else (False,):
            yield Sampler(dimension, "float", arrayed)
            yield Sampler(dimension, "int", arrayed)
            yield Sampler(dimension, "uint", arrayed)
            if dimension not in ("3D", "Buffer"):
                yield Sampler(dimension, "float", arrayed, shadow=True)


def size_axes(sampler: Sampler) -> int:
    """The axes of one layer or cube face."""
    return 2 if sampler.dimension == "Cube" else AXES[sampler.dimension]


def _sampling_forms(name: str, sampler: Sampler) -> Iterator[Form]:
    axes = AXES[sampler.dimension]
    size = max(3, axes + sampler.arrayed + 1) if sampler.shadow else axes + sampler.arrayed
    sizes = [size]
    if "Proj" in name:
        sizes = [] if sampler.arrayed or sampler.dimension == "Cube" else sorted({size + 1, 4})
    for size in sizes:
        form: Form = {"position": vector("float", min(size, 4))}
        if size > 4:
            form["reference"] = FLOAT
        if "Lod" in name:
            form["level"] = FLOAT
        if "Grad" in name:
            form["dx"] = form["dy"] = vector("float", axes)
        if "Offset" in name:
            form["offset"] = vector("int", axes)
        yield form
        if "Lod" not in name and "Grad" not in name:
            yield form | {"bias": FLOAT}


def _gather_forms(name: str, sampler: Sampler) -> Iterator[Form]:
    form: Form = {"position": vector("float", AXES[sampler.dimension] + sampler.arrayed)}
    if sampler.shadow:
        form["reference"] = FLOAT
    if name.endswith("Offset"):
        form["offset"] = Vector("int", 2)
    if name.endswith("Offsets"):
        form["offsets"] = Array(Vector("int", 2), 4)
    yield form
    if not sampler.shadow:
        yield form | {"component": INT}


def forms(name: str, sampler: Sampler) -> Iterator[Form]:
    dimension, axes = sampler.dimension, AXES[sampler.dimension]
    level: Form = {} if dimension in ("2DRect", "Buffer") else {"level": INT}
    if "Offset" in name and dimension in ("Cube", "Buffer"):
        return
    if name == "textureSize":
        yield level
    elif name == "textureQueryLevels":
        yield {}
    elif name == "textureQueryLod":
        if level:
            yield {"position": vector("float", axes)}
    elif name.startswith("texelFetch"):
        if dimension != "Cube" and not sampler.shadow:
            offset: Form = {"offset": vector("int", axes)} if "Offset" in name else {}
            yield {"position": vector("int", axes + sampler.arrayed), **level, **offset}
    elif name.startswith("textureGather"):
        if size_axes(sampler) == 2:
            yield from _gather_forms(name, sampler)
    elif dimension != "Buffer":
        yield from _sampling_forms(name, sampler)


def _result(name: str, sampler: Sampler) -> Type:
    if name == "textureSize":
        return vector("int", size_axes(sampler) + sampler.arrayed)
    if name.startswith("textureQuery"):
        return INT if name == "textureQueryLevels" else VEC2
    return FLOAT if sampler.shadow and "Gather" not in name else Vector(sampler.kind, 4)


def _signatures(name: str) -> Iterator[Signature]:
    for sampler in sampler_types():
        for form in forms(name, sampler):
            yield Signature((sampler, *form.values()), _result(name, sampler))


_NAMES = (
    *(f"texture{a}{b}{c}" for a in ("", "Proj") for b in ("", "Lod", "Grad") for c in ("", "Offset")),
    *("texelFetch", "texelFetchOffset", "textureGather", "textureGatherOffset", "textureGatherOffsets"),
    *("textureSize", "textureQueryLevels", "textureQueryLod"),
)

ROWS = {name: Row(partial(_signatures, name), None, None, fragment_only=name == "textureQueryLod") for name in _NAMES}
