"""What the data and the values of a run say about the types in a Python shader."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, get_args, get_origin

import numpy as np

from gsnb.compiler.front.python.values import KINDS, type_of_shape
from gsnb.schedule.types import BOOL, FLOAT, INT, Array, Kind, Type

_PYTHON_TYPES: dict[type, Type] = {float: FLOAT, int: INT, bool: BOOL, np.float32: FLOAT, np.float64: FLOAT}
# What a texture reads as 1 in an array of each of these types.
_FULL_SCALES = {"uint8": 255, "uint16": 65535}


@dataclass(frozen=True, slots=True)
class ValueFormat:
    """All that a shader needs to know of a parameter's value. A first axis of 0 stands for any length."""

    kind: Kind
    shape: tuple[int, ...]
    is_texture: bool = False  # whether it can only be read as one
    full_scale: int = 1

    @property
    def type(self) -> Type:
        return type_of_shape(self.kind, self.shape)

    @property
    def is_array(self) -> bool:
        return isinstance(self.type, Array)

    def holding(self, given: ValueFormat) -> ValueFormat:
        """The format for `given`, which is this one if floats can stand in for its whole numbers."""
        return self if self.kind == "float" and replace(given, kind="float") == self else given


def format_of(value: Any) -> ValueFormat | None:
    """None for what is neither numbers nor a texture. A short tuple is a vector of floats, however it is spelt."""
    if type(value) in (bool, int, float):
        return ValueFormat(KINDS[type(value).__name__[0]], ())
    if isinstance(value, os.PathLike) or hasattr(value, "getbands"):  # an image, which is read as RGBA
        return ValueFormat("int", (0, 0, 4), True, 255)
    is_texture = hasattr(value, "mipmaps") or hasattr(value, "generate_mipmaps")
    try:
        array = np.asarray(value.data if is_texture else value)
    except (ValueError, TypeError):
        return None
    if (kind := KINDS.get(array.dtype.kind)) is None:
        return None
    shape = array.shape
    is_short = not shape or (2 <= shape[0] <= 4 and shape[1:] in ((), shape[:1]))
    if is_short and (isinstance(value, tuple) or (len(shape) == 2 and isinstance(value, list))):
        kind = "float"
    elif kind == "uint" and array.itemsize < 4:
        kind = "int"
    shape = shape if is_short and (kind == "float" or len(shape) < 2) else (0, *shape[1:])
    return ValueFormat(kind, shape, is_texture, _FULL_SCALES.get(array.dtype.name, 1))


def format_for(default: Any, given: Any) -> ValueFormat | None:
    """The format of a parameter that is given a value. None where its default has already settled that."""
    own, new = format_of(default), format_of(given)
    if own is None or new is None:
        return new
    if isinstance(default, np.ndarray) or own.is_array or own.is_texture:
        return own.holding(new)
    return new if own.kind == "int" and new == ValueFormat("float", ()) and given % 1 else None


def annotated_type(annotation: Any) -> Type | None:
    """None for an annotation that leaves the type to the value, as `np.ndarray` does."""
    named = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
    return getattr(named, "shader_type", None) or _PYTHON_TYPES.get(named) if isinstance(named, type) else None


def attribute_type(array: np.ndarray[Any, Any], kind: Kind) -> Type:
    """That of one vertex's row."""
    shape = array.shape[1:]
    kind = "int" if kind == "bool" and (len(shape) > 1 or max(shape, default=1) > 4) else kind
    return type_of_shape(kind, () if shape == (1,) else shape)


@dataclass(slots=True)
class DataFormats:
    """`attributes` has the type of each attribute of the data that a shader may name, if there is any data."""

    attributes: Mapping[str, Type] | None = None
    names: tuple[str, ...] = ()  # of all the data's attributes, for messages
    parameters: Mapping[str, ValueFormat] = field(default_factory=dict)
    patch_size: int | None = None  # of the data, for a program that tessellates
    # The front end sets the rest.
    assumed: dict[str, Type] = field(default_factory=dict)  # of the attributes that it read, if there is no data
    lacks_values: bool = False  # whether a parameter's type or the patch size had to be assumed
    sampled: set[str] = field(default_factory=set)  # the parameters that it has made textures

    @property
    def is_guessed(self) -> bool:
        return self.lacks_values or bool(self.assumed.keys() - {"position", "normal"})
