"""What a shader in Python is written with: `emit`, and GLSL's types and functions under GLSL's names.

Each function works on numbers, and component by component on vectors. GLSL's mathematical ones also work outside a
shader, in 32 bits, so that a helper can be tried in a cell. The rest run only on the GPU.
Inside a shader, `math` and much of numpy work too.
"""

from __future__ import annotations

import functools
import inspect
import math
from builtins import abs as abs
from builtins import all as all
from builtins import any as any
from builtins import max as max
from builtins import min as min
from builtins import pow as pow
from builtins import round as round
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, cast

import numpy as np

from gsnb.compiler.front.python.outside import built_in_outside, constructed_outside
from gsnb.errors import DataError
from gsnb.schedule.types import Matrix, Sampler, Type, Vector

Numbers: TypeAlias = Any  # a number or a vector
_Function = TypeVar("_Function", bound=Callable[..., Any])


# Controls


@dataclass(frozen=True, eq=False)
class Range:
    """Gives a parameter a slider: `scale: Annotated[float, Range(0, 1)] = 0.8`. A string beside it is the label."""

    low: float
    high: float
    step: float | None = None
    log: bool = False

    def __post_init__(self) -> None:
        numbers = (self.low, self.high, 1 if self.step is None else self.step)
        is_finite = all(isinstance(each, int | float | np.number) and math.isfinite(each) for each in numbers)
        if not (is_finite and self.low < self.high and numbers[2] > 0 and (self.low > 0 or not self.log)):
            raise DataError(f"{self} must run upward between finite numbers, from above 0 if it is logarithmic.")

    @property
    def control(self) -> str:
        """As GLSL spells it, in the comment after a uniform."""
        items = [self.low, self.high, *([self.step] if self.step else []), *(["log"] if self.log else [])]
        return f"[{', '.join(map(str, items))}]"


class Color:
    """Gives a parameter a colour picker: `ink: Annotated[vec3, Color] = (1, 0.5, 0)`. A name like `color` does too."""

    control = "[color]"


# Types


class _Array(np.ndarray[Any, Any]):
    """Outside a shader, a vector or a matrix is a numpy array that also has GLSL's swizzles."""

    shader_type: ClassVar[Type]

    def __new__(cls, *parts: Numbers) -> Self:
        return constructed_outside(cls.shader_type, parts).view(cls)

    def _components(self, name: str) -> list[int]:
        letters = next((each for each in ("xyzw", "rgba", "stpq") if set(name) <= set(each[: len(self)])), None)
        if letters is None or self.ndim != 1:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return [letters.index(letter) for letter in name]

    def __getattr__(self, name: str) -> Numbers:
        picked = self[self._components(name)]
        return picked if len(name) > 1 else picked.item()

    def __setattr__(self, name: str, value: Numbers) -> None:
        if hasattr(np.ndarray, name):
            super().__setattr__(name, value)
        else:
            self[self._components(name)] = value

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.view(type(self)) if array.ndim else array.item()

    def __repr__(self) -> str:
        return (
            f"vec{len(self)}({', '.join(f'{each:g}' for each in self.tolist())})"
            if self.ndim == 1
            else repr(self.view(np.ndarray))
        )

    def _no_change_in_place(self, _other: Any) -> Any:
        """`p += step` makes a new vector, as it does in a shader."""
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = __ipow__ = _no_change_in_place
    __imatmul__ = __iand__ = __ior__ = __ixor__ = __ilshift__ = __irshift__ = _no_change_in_place


class vec2(_Array):
    """2 floats, from numbers and shorter vectors, as in `vec2(x, y)`. One number fills all 2."""

    shader_type = Vector("float", 2)


class vec3(_Array):
    """3 floats, from numbers and shorter vectors, as in `vec3(x, y, z)`. One number fills all 3."""

    shader_type = Vector("float", 3)


class vec4(_Array):
    """4 floats, from numbers and shorter vectors, as in `vec4(p, 1)`. One number fills all 4."""

    shader_type = Vector("float", 4)


class ivec2(_Array):
    """2 ints, from numbers and shorter vectors, as in `ivec2(x, y)`. One number fills all 2."""

    shader_type = Vector("int", 2)


class ivec3(_Array):
    """3 ints, from numbers and shorter vectors, as in `ivec3(x, y, z)`. One number fills all 3."""

    shader_type = Vector("int", 3)


class ivec4(_Array):
    """4 ints, from numbers and shorter vectors, as in `ivec4(p, 1)`. One number fills all 4."""

    shader_type = Vector("int", 4)


class uvec2(_Array):
    """2 unsigned ints, from numbers and shorter vectors, as in `uvec2(x, y)`. One number fills all 2."""

    shader_type = Vector("uint", 2)


class uvec3(_Array):
    """3 unsigned ints, from numbers and shorter vectors, as in `uvec3(x, y, z)`. One number fills all 3."""

    shader_type = Vector("uint", 3)


class uvec4(_Array):
    """4 unsigned ints, from numbers and shorter vectors, as in `uvec4(p, 1)`. One number fills all 4."""

    shader_type = Vector("uint", 4)


class mat2(_Array):
    """A 2 x 2 matrix, from its columns. One number fills the diagonal. Multiply with `@`."""

    shader_type = Matrix(2, 2)


class mat3(_Array):
    """A 3 x 3 matrix, from its columns. One number fills the diagonal. Multiply with `@`."""

    shader_type = Matrix(3, 3)


class mat4(_Array):
    """A 4 x 4 matrix, from its columns. One number fills the diagonal. Multiply with `@`."""

    shader_type = Matrix(4, 4)


class sampler1D:
    """Annotates a parameter that is read with `texture`: a `(width,)` array, with or without channels."""

    shader_type = Sampler("1D")


class sampler2D:
    """Annotates a parameter that is read with `texture`: a `(height, width)` array, with or without channels."""

    shader_type = Sampler("2D")


class sampler3D:
    """Annotates a parameter that is read with `texture`: a `(depth, height, width)` array, with or without channels."""

    shader_type = Sampler("3D")


class samplerCube:
    """Annotates a parameter that is read with `texture`: a `(6, size, size)` array, with or without channels."""

    shader_type = Sampler("Cube")


def _built_in(function: _Function) -> _Function:
    """The compiler knows the function by its `shader_name`, and works it out if it is called outside a shader."""

    @functools.wraps(function)
    def outside(*arguments: Any, **keywords: Any) -> Any:
        result = built_in_outside(function.__name__, inspect.signature(function).bind(*arguments, **keywords).args)
        return result.view(_Array) if result.ndim else result.item()

    vars(outside)["shader_name"] = function.__name__
    return cast(_Function, outside)


# Emitting


@_built_in
def emit(position: Numbers, **outputs: Numbers) -> None:
    """Makes a vertex at a `vec3` or a `vec4`. Each keyword is an output: `color`, `normal` and `size` are drawn."""


@_built_in
def end_strip() -> None:
    """Ends the present line strip or triangle strip. The next vertex starts another."""


@_built_in
def discard() -> None:
    """In a fragment shader, leaves the pixel as it is."""


# Angles, powers and rounding


@_built_in
def radians(degrees: Numbers) -> Numbers:
    """Degrees as radians."""


@_built_in
def degrees(radians: Numbers) -> Numbers:
    """Radians as degrees."""


@_built_in
def sin(angle: Numbers) -> Numbers:
    """The sine of an angle in radians."""


@_built_in
def cos(angle: Numbers) -> Numbers:
    """The cosine of an angle in radians."""


@_built_in
def tan(angle: Numbers) -> Numbers:
    """The tangent of an angle in radians."""


@_built_in
def asin(x: Numbers) -> Numbers:
    """The angle whose sine is `x`."""


@_built_in
def acos(x: Numbers) -> Numbers:
    """The angle whose cosine is `x`."""


@_built_in
def atan(y: Numbers, x: Numbers = None) -> Numbers:
    """The angle whose tangent is `y`; or with `x`, that of the direction (x, y), from -pi to pi."""


@_built_in
def sinh(x: Numbers) -> Numbers:
    """The hyperbolic sine."""


@_built_in
def cosh(x: Numbers) -> Numbers:
    """The hyperbolic cosine."""


@_built_in
def tanh(x: Numbers) -> Numbers:
    """The hyperbolic tangent."""


@_built_in
def exp(x: Numbers) -> Numbers:
    """e to the power of `x`."""


@_built_in
def log(x: Numbers) -> Numbers:
    """The natural logarithm."""


@_built_in
def exp2(x: Numbers) -> Numbers:
    """2 to the power of `x`."""


@_built_in
def log2(x: Numbers) -> Numbers:
    """The logarithm to the base 2."""


@_built_in
def sqrt(x: Numbers) -> Numbers:
    """The square root."""


@_built_in
def inversesqrt(x: Numbers) -> Numbers:
    """`1 / sqrt(x)`."""


@_built_in
def sign(x: Numbers) -> Numbers:
    """-1, 0 or 1."""


@_built_in
def floor(x: Numbers) -> Numbers:
    """Rounds down, to a float. `math.floor` gives an int."""


@_built_in
def ceil(x: Numbers) -> Numbers:
    """Rounds up, to a float."""


@_built_in
def trunc(x: Numbers) -> Numbers:
    """Rounds toward zero, to a float."""


@_built_in
def fract(x: Numbers) -> Numbers:
    """`x - floor(x)`."""


@_built_in
def mod(x: Numbers, y: Numbers) -> Numbers:
    """`x - y * floor(x / y)`, as a float."""


@_built_in
def isnan(x: Numbers) -> Numbers:
    """Whether `x` is not a number."""


@_built_in
def isinf(x: Numbers) -> Numbers:
    """Whether `x` is infinite."""


# Blending


@_built_in
def clamp(x: Numbers, low: Numbers, high: Numbers) -> Numbers:
    """`x`, kept between `low` and `high`."""


@_built_in
def mix(x: Numbers, y: Numbers, share: Numbers) -> Numbers:
    """`x` where `share` is 0, `y` where it is 1, and a straight blend between them."""


@_built_in
def step(edge: Numbers, x: Numbers) -> Numbers:
    """0 below `edge`, and 1 from there on."""


@_built_in
def smoothstep(low: Numbers, high: Numbers, x: Numbers) -> Numbers:
    """0 up to `low`, 1 from `high` on, and a smooth ramp between them."""


@_built_in
def fma(a: Numbers, b: Numbers, c: Numbers) -> Numbers:
    """`a * b + c`."""


# Geometry


@_built_in
def length(v: Numbers) -> Numbers:
    """The length of a vector."""


@_built_in
def distance(a: Numbers, b: Numbers) -> Numbers:
    """The distance between two points."""


@_built_in
def dot(a: Numbers, b: Numbers) -> Numbers:
    """The dot product."""


@_built_in
def cross(a: Numbers, b: Numbers) -> Numbers:
    """The cross product of two `vec3`."""


@_built_in
def normalize(v: Numbers) -> Numbers:
    """The vector, scaled to length 1. For one that may be zero, use `unit`."""


@_built_in
def reflect(incident: Numbers, normal: Numbers) -> Numbers:
    """A direction, mirrored at a surface with this unit normal."""


@_built_in
def refract(incident: Numbers, normal: Numbers, ratio: Numbers) -> Numbers:
    """A unit direction, bent at a surface by this ratio of refractive indices."""


@_built_in
def faceforward(v: Numbers, incident: Numbers, normal: Numbers) -> Numbers:
    """`v` if `incident` runs against `normal`, and else `-v`."""


@_built_in
def transpose(m: Numbers) -> Numbers:
    """A matrix with its rows as columns."""


@_built_in
def determinant(m: Numbers) -> Numbers:
    """The determinant of a square matrix."""


@_built_in
def inverse(m: Numbers) -> Numbers:
    """The inverse of a square matrix."""


@_built_in
def outerProduct(column: Numbers, row: Numbers) -> Numbers:
    """The matrix whose entries are the products of two vectors' components."""


@_built_in
def matrixCompMult(a: Numbers, b: Numbers) -> Numbers:
    """Two matrices, multiplied entry by entry."""


# Textures and derivatives


@_built_in
def texture(image: Any, at: Numbers) -> Numbers:
    """An array, blended between its entries, as a `vec4`. `at` runs from 0 to 1, with `at.x` along the last axis."""


@_built_in
def textureLod(image: Any, at: Numbers, level: Numbers) -> Numbers:
    """As `texture`, at one level of the mipmaps."""


@_built_in
def texelFetch(image: Any, at: Numbers, level: Numbers = 0) -> Numbers:
    """One entry of a texture, as a `vec4`. `at` is an int, an `ivec2` or an `ivec3`."""


@_built_in
def textureSize(image: Any, level: Numbers = 0) -> Numbers:
    """A texture's width, height and depth, as far as it has them."""


@_built_in
def dFdx(x: Numbers) -> Numbers:
    """In a fragment shader, how much `x` changes from one pixel to the next across."""


@_built_in
def dFdy(x: Numbers) -> Numbers:
    """In a fragment shader, how much `x` changes from one pixel to the next upward."""


@_built_in
def fwidth(x: Numbers) -> Numbers:
    """`abs(dFdx(x)) + abs(dFdy(x))`."""


# The helpers of the bundled includes, which work only inside a shader


@_built_in
def hash(key: Numbers, more: Numbers = None) -> Numbers:
    """An unsigned int that depends on every bit of one or two ints. It makes keys for `random`.

    Import it by name: `import *` leaves Python's own `hash` as it is.
    """


@_built_in
def random(key: Numbers) -> Numbers:
    """A float from 0 up to 1, which is always the same for one int `key`."""


@_built_in
def random3(key: Numbers) -> Numbers:
    """A `vec3` with components from -1 up to 1, which is always the same for one int `key`."""


@_built_in
def valueNoise(point: Numbers, seed: Numbers = 0) -> Numbers:
    """Smooth noise at a `vec3`, as a `vec4`: the gradient in `xyz`, and the value, from -1 to 1, in `w`."""


@_built_in
def fractalNoise(point: Numbers, seed: Numbers = 0) -> Numbers:
    """As `valueNoise`, with finer noise on top."""


@_built_in
def colorAt(share: Numbers) -> Numbers:
    """The colour for a number from 0 to 1. The uniform `colormap` holds its 16 stops."""


@_built_in
def unit(v: Numbers) -> Numbers:
    """As `normalize`, but zero stays zero."""


@_built_in
def perpendicular(v: Numbers) -> Numbers:
    """Some unit vector at a right angle to a unit `vec3`."""


@_built_in
def studioLight(normal: Numbers) -> Numbers:
    """What to multiply a colour by, to light a surface with this unit normal."""


@_built_in
def tessellate(segments: Numbers) -> Numbers:
    """Cuts the input triangle into `segments` x `segments`, at most 126: `for weights in tessellate(4): emit(...)`.

    Each turn gets the weights of the three corners, as a `vec3`, and emits one vertex. The strips are ended for you.
    """


@_built_in
def blend(a: Numbers, b: Numbers, c: Numbers, weights: Numbers) -> Numbers:
    """The corners' values by the `weights` of `tessellate`. Triangles that share an edge agree on it exactly."""


@_built_in
def noise(point: Numbers, seed: Numbers = 0) -> Numbers:
    """Smooth noise at a `vec3`, from -1 to 1: the value of `fractalNoise`."""


# A star import must not hide Python's own `hash`.
__all__ = [
    name
    for name, each in list(globals().items())
    if getattr(each, "__module__", None) == __name__ and name[0] != "_" and name != "hash"
]
