"""OpenGL's fixed-function state, checked and put in WebGPU's words."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, get_type_hints

from gsnb.errors import DataError, suggestion
from gsnb.geometry.checks import flag, numeric, whole_number


def _spelled(*names: str, **others: str) -> dict[str, str]:
    return {name: name.replace("_", "-") for name in names} | others


_COMPARISONS = _spelled(
    *("never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"),
    lequal="less-equal",
    gequal="greater-equal",
    notequal="not-equal",
)
_STENCIL_OPERATIONS = _spelled(
    *("keep", "zero", "replace", "invert", "increment_wrap", "decrement_wrap"),
    increment="increment-clamp",
    decrement="decrement-clamp",
)
_FACTORS = _spelled("zero", "one", src_alpha_saturate="src-alpha-saturated") | {
    prefix + name: prefix.replace("_", "-") + name.removesuffix("_color").replace("_", "-")
    for prefix in ("", "one_minus_")
    for name in ("src_color", "src_alpha", "dst_color", "dst_alpha", "constant_color")
}
_EQUATIONS = _spelled("add", "subtract", "reverse_subtract", "min", "max")
_WINDINGS = _spelled("ccw", "cw")
_BLENDS = {
    "alpha": ("src_alpha", "one_minus_src_alpha"),
    "additive": ("src_alpha", "one"),
    "premultiplied": ("one", "one_minus_src_alpha"),
    "multiply": ("dst_color", "zero"),
}


@dataclass(frozen=True, slots=True)
class Blend:
    src_factor: str
    dst_factor: str
    operation: str


@dataclass(frozen=True, slots=True)
class StencilFace:
    compare: str = "always"
    fail_op: str = "keep"
    depth_fail_op: str = "keep"
    pass_op: str = "keep"


@dataclass(frozen=True, slots=True)
class Stencil:
    front: StencilFace
    back: StencilFace
    reference: int
    read_mask: int
    write_mask: int


def finite_numbers(value: Any, label: str, counts: Collection[int]) -> tuple[float, ...]:
    numbers = numeric(value, label)
    floats = tuple(map(float, numbers.flat)) if numbers.ndim <= 1 and numbers.size in counts else ()
    if not floats or not all(abs(number) < 2**31 for number in floats):
        wanted = " or ".join(map(str, counts))
        noun = "number" if wanted == "1" else "numbers"
        raise DataError(f"{label} must be {wanted} finite {noun}, but got {value!r}.")
    return floats


def _choice(value: Any, label: str, choices: Mapping[str, str]) -> str:
    name = value.lower().removeprefix("gl_").replace("-", "_") if isinstance(value, str) else ""
    if name not in choices:
        raise DataError(f"{label} must be one of {', '.join(map(repr, choices))}, but got {value!r}.")
    return choices[name]


def _depth_test(value: Any, label: str) -> str | None:
    if isinstance(value, str):
        return _choice(value, label, _COMPARISONS)
    return "less" if value is not None and flag(value, label) else None


def _cull(value: Any, label: str) -> str | None:
    if value is None or isinstance(value, bool):
        return "back" if value else None
    return _choice(value, label, _spelled("back", "front"))


def _color_write(value: Any, label: str) -> str:
    if not isinstance(value, str):
        return "rgba" if flag(value, label) else ""
    if not set(value) <= set("rgba"):
        raise DataError(f"{label} must be True, False or some of the letters 'rgba', but got {value!r}.")
    return value


def _pixels(value: Any, label: str) -> float:
    (pixels,) = finite_numbers(value, label, (1,))
    if pixels <= 0:
        raise DataError(f"{label} must be more than 0 pixels, but got {value!r}.")
    return pixels


def _blend(value: Any, label: str) -> tuple[Blend, Blend] | None:
    if value is None or value is False:
        return None
    if value is True or isinstance(value, str):
        value = _BLENDS[_choice("alpha" if value is True else value, label, _spelled(*_BLENDS))]
    if not isinstance(value, tuple | list) or len(value) not in (2, 3):
        raise DataError(f"{label} must be a name such as 'alpha', or (source, destination[, equation]); got {value!r}.")
    if len(value) == 2 and all(not isinstance(part, str) or part in _BLENDS for part in value):
        color, alpha = (_blend(part or (), label) for part in value)
        assert color and alpha
        return color[0], alpha[1]
    equation = _choice(value[2], f"{label}'s equation", _EQUATIONS) if len(value) == 3 else "add"
    factors = [_choice(factor, f"A factor of {label}", _FACTORS) for factor in value[:2]]
    # OpenGL ignores the factors of these two equations; WebGPU insists that they are one.
    blend = Blend("one", "one", equation) if equation in ("min", "max") else Blend(factors[0], factors[1], equation)
    return blend, blend


def _stencil(value: Any, label: str) -> Stencil | None:
    if value is None:
        return None
    numbers = {"reference": 0, "read_mask": 255, "write_mask": 255}
    front = _stencil_face(value, label, StencilFace(), (*numbers, "back"))
    back = _stencil_face(value.get("back", {}), f"{label}['back']", front, ())
    checked = (whole_number(value.get(name, usual), f"{label}['{name}']", 0, 255) for name, usual in numbers.items())
    return Stencil(front, back, *checked)


def _stencil_face(value: Any, label: str, base: StencilFace, others: tuple[str, ...]) -> StencilFace:
    fields = {"compare": "compare", "fail": "fail_op", "depth_fail": "depth_fail_op", "depth_pass": "pass_op"}
    if not isinstance(value, Mapping) or not set(value) <= {*fields, *others}:
        raise DataError(f"{label} must be a dict with some of {', '.join((*fields, *others))}, but got {value!r}.")
    changes = {
        field: _choice(value[name], f"{label}['{name}']", _COMPARISONS if name == "compare" else _STENCIL_OPERATIONS)
        for name, field in fields.items()
        if name in value
    }
    return replace(base, **changes)


@dataclass(frozen=True, slots=True)
class Settings:
    """Made by `of`, from the keywords that `Program.render` and `Effect` take. Each field names its reader."""

    depth_test: Annotated[str | None, _depth_test] = "less"
    depth_write: Annotated[bool, flag] = True
    depth_clamp: Annotated[bool, flag] = False
    depth_bias: Annotated[tuple[float, ...], partial(finite_numbers, counts=(2,))] = (0.0, 0.0)
    blend: Annotated[tuple[Blend, Blend] | None, _blend] = None  # for colour, and for alpha
    blend_color: Annotated[tuple[float, ...], partial(finite_numbers, counts=(4,))] = (0.0, 0.0, 0.0, 0.0)
    cull: Annotated[str | None, _cull] = None
    front_face: Annotated[str, partial(_choice, choices=_WINDINGS)] = "ccw"
    color_write: Annotated[str, _color_write] = "rgba"
    stencil: Annotated[Stencil | None, _stencil] = None
    point_size: Annotated[float, _pixels] = 1.0
    line_width: Annotated[float, _pixels] = 1.0
    clip_distances: Annotated[bool, flag] = True

    @classmethod
    def of(cls, **keywords: Any) -> Settings:
        for name in keywords:
            if name not in _READERS:
                hint = suggestion(name, _READERS) or f" The settings are {', '.join(_READERS)}."
                raise DataError(f"'{name}' is not a drawing setting.{hint}")
        return cls(**{name: _READERS[name](value, name) for name, value in keywords.items()})

    @property
    def writes_depth(self) -> bool:
        """As in OpenGL, nothing is written while the test is off."""
        return self.depth_write and self.depth_test is not None


_READERS = {name: hint.__metadata__[0] for name, hint in get_type_hints(Settings, include_extras=True).items()}
