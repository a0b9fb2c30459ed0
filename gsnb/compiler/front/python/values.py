"""What a Python expression can stand for while a shader is compiled.

A value is an IR expression, a Python object that is known already, or one of the classes here. Tuples and dicts hold
values in turn.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np

from gsnb.compiler.ir.nodes import Constant, Expression
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import BOOL, DTYPES, Array, Kind, Matrix, Sampler, Scalar, Type, Vector, vector

if TYPE_CHECKING:
    from gsnb.compiler.front.python.capture import Definition

Value: TypeAlias = Any
Numeric = Scalar | Vector | Matrix

UNBOUND = object()  # what a variable holds before it is assigned
NO_RESULT = object()  # what a function gives that ends without returning a value
SWIZZLE_LETTERS = "xyzwrgbastpq"
KINDS: dict[str, Kind] = {"b": "bool", "i": "int", "u": "uint", "f": "float"}  # by numpy's letters

next_serial = itertools.count().__next__


@dataclass(eq=False)
class Holder:
    """Something whose items can be assigned. `items` has their first values, and `Paths` has all later ones."""

    items: dict[Any, Value]
    serial: int = field(default_factory=next_serial, kw_only=True)  # tells which of two things was made first


@dataclass(eq=False)
class Frame(Holder):
    """The variables of one call of a function, or of one comprehension."""

    definition: Definition
    names: frozenset[str]
    parent: Frame | None  # the frame that it is nested in
    call: ast.AST | None = None  # where the frame before it on the stack has called it


@dataclass(eq=False)
class Instance(Holder):
    """A list, whose keys are 0, 1, 2..., or an instance of a dataclass."""

    kind: type
    site: ast.AST | None = None  # the expression that made it
    is_constant: bool = False


@dataclass(frozen=True, eq=False)
class Closure:
    """A function that is defined inside a shader."""

    definition: Definition
    frame: Frame


@dataclass(frozen=True, eq=False)
class Method:
    function: Value
    owner: Value


@dataclass(frozen=True, eq=False)
class Vertex:
    """An input vertex. Where a stage has several, `corner` says which, or has the weight of each for a blend."""

    corner: int | Expression | dict[int, Value] | None = None


class FrozenList(tuple[Value, ...]):
    """A list from outside the shader. It is a tuple, since it cannot change, but it indexes and compares as a list."""


class DictWithDefault(dict[Value, Value]):
    """A `defaultdict` or a `Counter` from outside the shader."""

    default: Value


class Primitive(tuple[Vertex, ...]):
    """The first argument of a geometry or tessellation shader."""


@dataclass(frozen=True, eq=False)
class Run:
    """Any sequence, as a length and a way to get each item.

    One that `unrolls` has a known length, and items that may differ in type.
    """

    length: int | Expression
    item: Callable[[int | Expression], Value]
    unrolls: bool = False


class Rows(Run):
    """A numpy array that is too long to be a vector or a matrix."""


@dataclass(frozen=True, eq=False)
class MaybeNone:
    """None on some paths through the shader, and `value` on the others."""

    is_none: Value
    value: Value


@dataclass(frozen=True, eq=False)
class Unusable:
    """Stands where there can be no value. `reason` is the error for a shader that reads it."""

    reason: str


def is_static(value: Value) -> bool:
    """Whether the value is made of numbers that are known while compiling."""
    if isinstance(value, tuple):
        return all(map(is_static, value))
    return isinstance(value, int | float | np.ndarray)


def is_scalar(value: Value) -> bool:
    return isinstance(value, int | float) or (isinstance(value, Expression) and isinstance(value.type, Scalar))


def is_bool(value: Value) -> bool:
    return isinstance(value, bool) or (isinstance(value, Expression) and value.type == BOOL)


def is_matrix(value: Value) -> bool:
    if isinstance(value, np.ndarray):
        return isinstance(type_of_shape("float", value.shape), Matrix)
    return isinstance(value, Expression) and isinstance(value.type, Matrix)


def is_array(value: Value) -> TypeGuard[Expression]:
    """Whether the value is an array in the GPU's memory."""
    return isinstance(value, Expression) and isinstance(value.type, Array)


def is_small(value: Value) -> bool:
    """Whether the value is a scalar, a vector or a matrix."""
    if isinstance(value, np.ndarray):
        return isinstance(type_of_shape("float", value.shape), Numeric)
    return isinstance(value, int | float) or (isinstance(value, Expression) and isinstance(value.type, Numeric))


def is_long(*values: Value) -> bool:
    """Whether any of these is an array that is too long to be a vector or a matrix."""
    return any(
        isinstance(value, Rows) or is_array(value) or (isinstance(value, np.ndarray) and not is_small(value))
        for value in values
    )


def has_rows(*values: Value) -> bool:
    """Whether any of these is a long array or a matrix."""
    return is_long(*values) or any(map(is_matrix, values))


def is_numeric(value: Value) -> bool:
    """Whether the value is a number or an array of any size. A tuple or a list is neither."""
    return is_small(value) or is_long(value)


def is_texture(value: Value) -> TypeGuard[Expression]:
    return isinstance(value, Expression) and isinstance(value.type, Sampler)


def is_list(value: Value) -> bool:
    """Whether the value is a list that is taken apart into its items. `Sequences.is_list` knows those in memory too."""
    return isinstance(value, Instance) and value.kind is list


def is_plain_tuple(value: Value) -> bool:
    """False for a named tuple and for a primitive."""
    return type(value) in (tuple, FrozenList)


def keys_by_axis(key: Value) -> tuple[Value, ...]:
    """What numpy makes of an index. A tuple has a key for each axis, and a tuple inside that counts as a list."""
    if not isinstance(key, tuple) or isinstance(key, FrozenList) or not key:
        return (key,)
    return tuple(FrozenList(each) if isinstance(each, tuple) else each for each in key)


def class_of(value: Value) -> type:
    """The class that the value has in Python."""
    if isinstance(value, FrozenList | DictWithDefault):
        return list if isinstance(value, FrozenList) else dict
    return value.kind if isinstance(value, Instance) else type(value)


def tuple_like(model: tuple[Value, ...], items: Any) -> tuple[Value, ...]:
    """A tuple of the same class, so that a named tuple stays one."""
    return tuple.__new__(type(model), items)


def type_of_shape(kind: Kind, shape: tuple[int, ...]) -> Type:
    """The type of a numpy array. A first axis of 0 stands for any length."""
    if not shape or (len(shape) == 1 and 2 <= shape[0] <= 4):
        return vector(kind, shape[0] if shape else 1)
    if kind == "float" and len(shape) == 2 and 2 <= min(shape) <= max(shape) <= 4:
        return Matrix(shape[1], shape[0])
    return Array(type_of_shape(kind, shape[1:]), shape[0] or None)


def constant_of(numbers: Any, value_type: Type) -> Constant:
    """A number or a numpy array as a constant of the type that `type_of_shape` gives it."""
    if isinstance(value_type, Array):
        return Constant(value_type, tuple(constant_of(part, value_type.element).value for part in numbers))
    with np.errstate(all="ignore"):
        if isinstance(value_type, Matrix):
            return Constant(value_type, tuple(map(tuple, np.asarray(numbers, np.float32).T.tolist())))
        assert isinstance(value_type, Scalar | Vector)
        listed = np.asarray(numbers).astype(DTYPES[value_type.kind]).tolist()
    return Constant(value_type, tuple(listed) if isinstance(value_type, Vector) else listed)


def kind_of_array(array: np.ndarray[Any, Any]) -> Kind | None:
    """Integers are signed wherever they fit, as in Python. Those too large for 32 bits can only be floats."""
    kind = KINDS.get(array.dtype.kind)
    if kind not in ("int", "uint"):
        return kind
    low, high = int(array.min(initial=0)), int(array.max(initial=0))
    return "int" if -(2**31) <= low <= high < 2**31 else "uint" if 0 <= low <= high < 2**32 else "float"


def described(value: Value) -> str:
    """For a message: "a vec3", "a tuple of 2"."""
    match value:
        case _ if isinstance(value, Rows) or is_array(value) or is_texture(value):
            return "an array"
        case _ if isinstance(value, Expression) and isinstance(value.type, Vector) and value.type.kind == "bool":
            return f"a vector of {value.type.size} bools"
        case _ if isinstance(value, Expression) and isinstance(value.type, Matrix):
            return f"a {value.type.rows} x {value.type.columns} matrix"
        case _ if isinstance(value, Expression):
            return TypePrinter().a(value.type)
        case np.ndarray():
            return f"an array of shape {value.shape}"
        case Primitive() | Vertex():
            return f"a {type(value).__name__.lower()}"
        case Instance() if is_list(value):
            return f"a list of {len(value.items)}"
        case tuple() if is_plain_tuple(value):
            return f"a {class_of(value).__name__} of {len(value)}"
        case Run():
            return "a sequence"
        case str():
            return "a string"
        case MaybeNone(_, inner):
            return described(inner)
        case _ if value is None or value is NO_RESULT:
            return "None"
    name = class_of(value).__name__
    if callable(value) or name in ("Definition", "Closure", "Method"):
        return "a class" if isinstance(value, type) else "a function"
    return f"an {name}" if name[0] in "aeioAEIO" else f"a {name}"
