"""A patch's edges and the vertices between its corners, and the levels that a control stage returns."""

from __future__ import annotations

import math
from functools import partial, reduce
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.values import with_kind
from gsnb.compiler.front.python.part import PythonPart, Restart
from gsnb.compiler.front.python.values import (
    NO_RESULT,
    Holder,
    MaybeNone,
    Primitive,
    Value,
    Vertex,
    described,
    is_scalar,
)
from gsnb.compiler.ir import fold
from gsnb.compiler.passes.stand_ins import LEVELS
from gsnb.errors import ShaderError
from gsnb.schedule.vertex_layout import Varying

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_LEVELS_TAKEN = {
    "triangles": "one level, or one for each of the 3 patch.edges",
    "quads": "one level, two for along u and along v, or one for each of the 4 patch.edges",
    "isolines": "the segments of one line, or those and the number of lines",
}


class Patches(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self._domain = parts.around.domain
        self._progress = Holder({"has_levels": False})
        self._emit_counts: set[Value] = set()  # at each return that does not drop the patch

    def at(self, primitive: Primitive, uv: Value) -> Vertex:
        arithmetic = self.parts.arithmetic
        binary, uv = arithmetic.binary, arithmetic.kept(uv)
        weights = [uv] if is_scalar(uv) else self.parts.sequences.items(uv)
        match len(primitive), weights:
            case 3, [_, _, _]:
                pass
            case 2, [u] | [u, _]:
                weights = [binary("-", 1.0, u), u]
            case 4, [u, v]:
                left, low = arithmetic.kept((binary("-", 1.0, u), binary("-", 1.0, v)))
                weights = [binary("*", *pair) for pair in ((left, low), (u, low), (u, v), (left, v))]
            case count, _:
                domain = {2: "isolines", 3: "triangles", 4: "quads"}.get(count)
                advice = f"Such patches go with domain={domain!r}." if domain else "Weigh these with a sum of your own."
                raise ShaderError(
                    "at() blends 2 vertices by one number, 3 by three weights, or 4 by (u, v), but here are "
                    f"{count} and {described(uv)}. {'' if self.parts.inputs.input else advice}".strip()
                )
        return Vertex(dict(enumerate(arithmetic.kept(tuple(weights), "weight"))))

    def blended(self, weights: dict[int, Value], name: str) -> Value:
        """On an edge only two weights are not 0. Their sum is the same in either order, so neighbours meet exactly."""
        binary, read = self.parts.arithmetic.binary, self.parts.inputs.attribute
        terms = (binary("*", read(Vertex(corner), name), weight) for corner, weight in weights.items())
        return reduce(partial(binary, "+"), terms)

    def edges(self, patch: Primitive) -> tuple[tuple[Vertex, Vertex], ...]:
        """The ends of each, in the order of OpenGL's outer levels."""
        count, side = len(patch), math.isqrt(len(patch))
        if self._domain == "isolines":
            return ((patch[0], patch[-1]),)
        if self._domain == "triangles" and count == 3:
            return (patch[1], patch[2]), (patch[2], patch[0]), (patch[0], patch[1])
        if self._domain != "quads" or side * side != count:
            raise ShaderError(
                f"edges are known for triangles of 3 points, and quads of 4, 9, 16 or 25, but the domain is "
                f"{self._domain!r} and a patch has {count}. Change the domain, or pair the corners yourself."
            )
        a, b, c, d = patch if count == 4 else (patch[0], patch[side - 1], patch[-1], patch[-side])
        return (a, d), (a, b), (b, c), (d, c)

    # The control stage

    def take_levels(self, result: Value) -> None:
        """At each `return`, so that one may give a number and another a list."""
        outputs, shared = self.parts.outputs, {}
        if type(result) is tuple and len(result) == 2 and isinstance(result[1], dict):
            result, shared = result[0], dict(result[1])
        if result is None or result is NO_RESULT or isinstance(result, MaybeNone):
            raise self._no_levels()
        outer = self._outer(self._numbers(result))
        inner = self._inner(self._numbers(shared.pop("inner")) if "inner" in shared else None, outer)
        for (name, array), levels in zip(LEVELS.items(), (outer, inner), strict=True):
            numbers = (with_kind(self.parts.arithmetic.lift(each), "float") for each in levels)
            output = outputs.declared(name, array, Varying(name, name, per_patch=True))
            self.code.assign(output, fold.apply("construct", array, *numbers), self.parts.span)
        for name, value in shared.items():
            outputs.store(str(name), value, per_patch=True)
        if not (isinstance(result, int | float) and result <= 0):
            self._emit_counts.add(outputs.emits)
        self.parts.paths.write(self._progress, "has_levels", True)

    def _numbers(self, levels: Value) -> list[Value]:
        if isinstance(levels, dict | str | Primitive):
            raise self._wrong_levels(described(levels))
        numbers = [levels] if is_scalar(levels) else self.parts.sequences.items(levels)
        if others := [each for each in numbers if not is_scalar(each)]:
            raise self._wrong_levels(f"{described(others[0])} among them")
        return list(self.parts.arithmetic.kept(tuple(numbers), "level"))

    def _outer(self, levels: list[Value]) -> list[Value]:
        match self._domain, levels:
            case "isolines", [segments, *lines] if len(lines) < 2:
                return [*(lines or [1]), segments, 0, 0]
            case "triangles", [_] | [_, _, _]:
                return [*(levels * 3)[:3], 0]
            case "quads", [_] | [_, _]:
                return [levels[-1], levels[0]] * 2
            case "quads", [_, _, _, _]:
                return levels
        raise self._wrong_levels(f"{len(levels)} numbers")

    def _inner(self, levels: list[Value] | None, outer: list[Value]) -> list[Value]:
        """Unless it is given, the inside is as fine as the finest edge that runs the same way."""
        finest = partial(reduce, partial(self.parts.reductions.step, max))
        most = {"triangles": 1, "quads": 2, "isolines": 0}[self._domain]
        if levels is None:
            levels = [finest(outer[1::2]), finest(outer[::2])] if self._domain == "quads" else [finest(outer[:3])]
        elif not 1 <= len(levels) <= most:
            raise ShaderError(f"{self._domain} have {most} inner levels, but 'inner' has {len(levels)}.")
        return [levels[0], levels[-1]][:most] + [0] * (2 - most)

    def _wrong_levels(self, given: str) -> ShaderError:
        return ShaderError(
            f"for {self._domain}, a control shader returns {_LEVELS_TAKEN[self._domain]}, but here it gives {given}. "
            "A dict may follow, as in `return edges, {'inner': 4, 'centre': c}`."
        )

    def _no_levels(self) -> ShaderError:
        return ShaderError(
            "on every path, a control shader must return how finely to cut the patch: "
            f"{_LEVELS_TAKEN[self._domain]}. A level of 0 drops it."
        )

    def finish_control(self) -> None:
        if self.parts.paths.read(self._progress, "has_levels") is not True:
            raise self._no_levels()
        count, *others = self._emit_counts or [self.parts.hindsight.control_points]
        if others or not isinstance(count, int):
            raise ShaderError("a control shader emits as many control points on every path that does not return 0.")
        if count != self.parts.hindsight.control_points:
            self.parts.hindsight.control_points = count
            raise Restart
