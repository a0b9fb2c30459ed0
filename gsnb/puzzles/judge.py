"""Whether an answer makes the goal's shape, with the goal's outputs, and if not, the first thing that is wrong.

Order does not count, nor how strips are cut, which way a line runs, or how a flat or straight piece is cut up.
Primitives with no area or length, which can join strips, are passed over.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gsnb.notebook.picture.arrays import Floats
from gsnb.puzzles.covering import Numbers, Simplices, canonical, differing, has_extent, unpaired, weld
from gsnb.puzzles.shape import MOST_PRIMITIVES, Shape
from gsnb.summary import count_of

# As a share of the puzzle's radius, or of an output's largest value.
TOLERANCE = 2e-3


@dataclass(frozen=True)
class Fault:
    kind: str  # docs/puzzles.md lists them
    message: str
    yours: tuple[int, ...] = ()  # the points to mark in the answer
    goal: tuple[int, ...] = ()  # and in the goal


def first_fault(answer: Shape, goal: Shape, *, exact: bool = False) -> Fault | None:
    """With `exact`, the shape must be cut into the goal's very primitives."""
    if answer.topology != goal.topology:
        message = f"The goal is made of {goal.topology}, but your shader emits {answer.topology}."
        return Fault("topology", f"{message} Change its output layout.")
    if not answer.is_finite:
        point = int(answer.primitives[~np.isfinite(answer.points[answer.primitives]).all(axis=2)].min())
        message = f"The first wrong vertex is {answer.place_of(point)}: it is {_spelt(answer.points[point])}."
        return Fault("vertex", f"{message} Look for a division by zero, or normalize() of a zero vector.", (point,))
    if len(answer.primitives) > 4 * MOST_PRIMITIVES:
        return Fault("extra", f"{_counts(answer.primitives, goal.primitives, goal)} That is too many to compare.")
    comparison = _Comparison(answer, goal)
    faults = (comparison.wrong_output(name) for name in goal.outputs)
    return comparison.wrong_shape(exact=exact) or next(filter(None, faults), None)


def lost_emits(answer: Shape, goal: Shape) -> Iterator[str]:
    """Likely causes of a fault."""
    if not len(answer.points):
        yield f"{answer.calls[0]} is never reached."
    if dropped := len(answer.dropped):
        yield f"max_vertices = {answer.program.plan.geometry.max_vertices} dropped {count_of(dropped, 'emits')}."
    if stranded := len(answer.stranded):
        takes = f"a {answer.topology[:-1]} takes {answer.primitives.shape[1]} in one strip"
        yield f"{count_of(stranded, 'emits')} made nothing: {takes}."
    if answer.is_finite and (flat := len(answer.primitives) - len(_solid(answer, TOLERANCE * goal.ball[1]))):
        yield f"{flat:,} of your {answer.topology} collapsed: their corners coincide or lie in a line."


class _Comparison:
    """`yours` and `wanted` are the primitives that leave a mark, as the numbers of their points in each shape."""

    def __init__(self, answer: Shape, goal: Shape) -> None:
        self.answer, self.goal, self.tolerance = answer, goal, TOLERANCE * goal.ball[1]
        self.yours, self.wanted = _solid(answer, self.tolerance), _solid(goal, self.tolerance)
        self.made, self.aimed = Simplices(answer.points[self.yours]), Simplices(goal.points[self.wanted])
        # Points of either shape that are at one place have one vertex number, which is their row in `places`.
        self.places = np.concatenate([goal.points, answer.points])
        used = np.union1d(self.wanted, len(goal.points) + self.yours)
        vertices = np.full(len(self.places), -1)
        vertices[used] = used[weld(self.places[used], self.tolerance)]
        self.goal_vertices, self.your_vertices = np.split(vertices, [len(goal.points)])

    def wrong_shape(self, *, exact: bool) -> Fault | None:
        yours, wanted = self.your_vertices[self.yours], self.goal_vertices[self.wanted]
        spare, lacking = unpaired(yours, wanted), unpaired(wanted, yours)
        in_spare, in_lacking, around = differing(self.places, yours[spare], wanted[lacking], self.tolerance)
        if around:
            spare, lacking = self.yours[spare[in_spare]], self.wanted[lacking[in_lacking]]
            bordering = spare[np.isin(self.your_vertices[spare], list(around)).any(axis=1)]
            return (
                self._wrong_vertex(spare, lacking, around)
                or self._wrong_winding(bordering)
                or self._extra(bordering, is_certain=not len(lacking))
                or self._missing(lacking)
            )
        if exact and len(spare):
            corners, counts = self.yours[spare[0]], _counts(self.yours, self.wanted, self.goal)
            message = f"The shape is right, but it is not cut as asked. {self._named(corners)} is not in the goal."
            return Fault("cut", f"{message} {counts}", tuple(corners))
        return None

    def wrong_output(self, name: str) -> Fault | None:
        """At each corner of either shape, the other must have the same value, be it between its own corners."""
        answer, goal, width = self.answer, self.goal, self.goal.outputs[name].shape[1]
        if (own := answer.output_like(name, goal)) is None:
            return Fault("output", f"The shape is right, but your shader has no output {name}.")
        if (given := answer.outputs[own].shape[1]) != width and {given, width} != {3, 4}:
            return Fault("output", f"Your {own} has {count_of(given, 'components')}, but the goal's has {width}.")
        # A colour may come with or without its alpha.
        mine, theirs = (
            np.pad(values, [(0, 0), (0, 0), (0, max(given, width) - values.shape[2])], constant_values=1)[..., :width]
            for values in (answer.corner_values(own, self.yours), goal.corner_values(name, self.wanted))
        )
        is_whole = goal.traces[0].outputs[name].dtype.kind != "f"
        allowed = 0.25 if is_whole else TOLERANCE * (np.abs(theirs[np.isfinite(theirs)]).max(initial=0) or 1)
        start = f"The shape is right, but {own} is not."
        if found := self._unlike(self.made, mine, self.aimed, theirs, allowed):
            corner, row, right = found
            point, twin = int(self.yours[corner]), self.wanted[row]
            twin = twin[self.goal_vertices[twin] == self.your_vertices[point]]
            message = f"At {answer.place_of(point)} it is {_spelt(mine[corner])}, and the goal has {_spelt(right)}."
            return Fault("output", f"{start} {message}", (point,), tuple(twin))
        if found := self._unlike(self.aimed, theirs, self.made, mine, allowed):
            corner, row, wrong = found
            point = int(self.wanted[corner])
            message = f"{self._named(self.yours[row])} blends it to {_spelt(wrong)} at {_spelt(goal.points[point, :3])}"
            message += f", where the goal has a vertex with {_spelt(theirs[corner])}."
            return Fault("output", f"{start} {message}", tuple(self.yours[row]), (point,))
        return None

    def _unlike(
        self, first: Simplices, values: Floats, second: Simplices, others: Floats, allowed: float
    ) -> tuple[tuple[int, int], int, Floats] | None:
        """The first corner in `first` whose value `second` lacks, with its primitive and its value there."""
        for row, corners in enumerate(first.corners):
            inward = corners + 0.1 * (corners.mean(axis=0) - corners)
            # Of the primitives that meet at a corner, those count that lie under this one.
            rows, near = second.near(corners, 2 * self.tolerance)
            is_touching = near.distances(corners) < 2 * self.tolerance
            is_touching &= near.alike(corners, 2 * self.tolerance)[:, None]
            gaps = np.where(is_touching, near.distances(inward), np.inf)
            is_under = is_touching & (gaps <= gaps.min(axis=0, initial=np.inf) + self.tolerance)
            there = near.weights(corners) @ others[rows]
            is_same = np.isclose(values[row], there, rtol=0, atol=allowed, equal_nan=True).all(axis=2)
            for corner in np.flatnonzero(is_under.any(axis=0) & ~(is_under & is_same).any(axis=0)):
                other = int(np.argmin(gaps[:, corner]))
                return (row, int(corner)), int(rows[other]), there[other, corner]
        return None

    def _wrong_vertex(self, spare: Numbers, lacking: Numbers, around: set[int]) -> Fault | None:
        """One that the goal lacks, that does more than cut the right shape differently, and that has a twin there."""
        answer, goal = self.answer, self.goal
        strays = [point for point in np.unique(spare) if self.your_vertices[point] >= len(goal.points)]
        strays = [point for point in strays if self.your_vertices[point] in around or self._is_off_goal(point)]
        for point in strays:
            source = answer.sources[point]
            twins = np.unique(lacking[goal.sources[lacking] == source])
            twins = twins[
                ~np.isin(self.goal_vertices[twins], self.your_vertices[spare[answer.sources[spare] == source]])
            ]
            if not len(twins):
                continue
            twin = self._twin(point, [each for each in strays if answer.sources[each] == source], twins)
            place, right = answer.points[point], goal.points[twin]
            size = 3 if max(abs(place[3] - 1), abs(right[3] - 1)) < TOLERANCE else 4
            message = f"The first wrong vertex is {answer.place_of(point)}: it is at {_spelt(place[:size])}. "
            message += f"Compare the goal's at {_spelt(right[:size])}."
            if abs(place[3] - 1) > TOLERANCE > abs(right[3] - 1):
                message += " A point has w = 1."
            return Fault("vertex", message, (int(point),), (twin,))
        return None

    def _twin(self, point: int, strays: list[int], candidates: Numbers) -> int:
        """Which of the goal's points a stray one was meant to be. All are from one input primitive."""
        emit = self.answer.emits[point]
        for twin in candidates[self.goal.emits[candidates] == emit] if emit else ():
            # Up to here the answer has emitted just what the solution has.
            if np.array_equal(self.your_vertices[point - emit : point], self.goal_vertices[twin - emit : twin]):
                return int(twin)
        # Where as many vertices are stray as lacking, they may all be off by one shift.
        own, theirs = np.unique(self.your_vertices[strays]), np.unique(self.goal_vertices[candidates])
        shift = (self.places[theirs] - self.places[own]).mean(axis=0) if len(own) == len(theirs) else 0
        gaps = np.linalg.norm(self.goal.points[candidates] - (self.answer.points[point] + shift), axis=1)
        return int(candidates[np.argmin(gaps)])

    def _is_off_goal(self, point: int) -> bool:
        place = self.answer.points[[point]]
        return not (self.aimed.near(place, self.tolerance)[1].distances(place) < self.tolerance).any()

    def _wrong_winding(self, suspects: Numbers) -> Fault | None:
        for corners in suspects if suspects.shape[1] == 3 else ():
            places = self.answer.points[corners]
            if self.aimed.layers_at(places[::-1], self.tolerance).mean() > 0.9 > self._share_wanted(places):
                message = f"{self._named(corners)} faces the wrong way: seen from the front, its corners must run "
                message += "anticlockwise."
                if (self.answer.emits[corners] > 2).any():
                    message += " Each vertex of a strip makes a triangle with the two before it, so a strip has to "
                    message += f"zigzag, or else be ended by {self.answer.calls[1]}."
                return Fault("winding", message, tuple(corners))
        return None

    def _extra(self, suspects: Numbers, *, is_certain: bool) -> Fault | None:
        """The primitive that is most in excess. Of those that overlap, the others may be part of a right way to cut."""
        shares = [self._excess(self.made, self.aimed, places) for places in self.answer.points[suspects]]
        if not (any(shares) or is_certain):
            return None
        corners = suspects[np.argmax(shares)]
        source, places = self.answer.sources[corners[0]], self.answer.points[corners]
        copies = list(map(canonical, self.your_vertices[self.yours])).count(canonical(self.your_vertices[corners]))
        if self._share_wanted(places) > 0.9:
            cause = "is there once too often." if copies > 1 else "overlaps another."
        elif source not in self.goal.sources[self.wanted]:
            cause = "should not be there: in the goal, that primitive emits nothing."
        else:
            cause = "is not in the goal. Should it be left out, or is an emit out of order"
            cause += "?" if len(corners) == 1 else f", or a call of {self.answer.calls[1]} missing?"
        counts = _counts(self.yours, self.wanted, self.goal)
        return Fault("extra", f"{self._named(corners)} {cause} {counts}", tuple(corners))

    def _missing(self, suspects: Numbers) -> Fault:
        goal = self.goal
        corners = suspects[np.argmax([self._excess(self.aimed, self.made, each) for each in goal.points[suspects]])]
        places = ", ".join(_spelt(goal.points[corner, :3]) for corner in corners)
        gap = "partly covered" if self.made.layers_at(goal.points[corners], self.tolerance).any() else "missing"
        message = (
            f"The goal's {goal.topology[:-1]} at {places}, from input primitive {goal.sources[corners[0]]}, is {gap}."
        )
        return Fault("missing", f"{_counts(self.yours, self.wanted, goal)} {message}", goal=tuple(corners))

    def _excess(self, more: Simplices, fewer: Simplices, places: Floats) -> float:
        """The share of a primitive over which one shape has more layers than the other."""
        return float(np.mean(more.layers_at(places, self.tolerance) > fewer.layers_at(places, self.tolerance)))

    def _share_wanted(self, places: Floats) -> float:
        return float(np.mean(self.aimed.layers_at(places, self.tolerance) > 0))

    def _named(self, corners: Numbers) -> str:
        answer = self.answer
        emits = f"{'emits' if len(corners) > 1 else 'emit'} {', '.join(map(str, answer.emits[corners]))}"
        return f"The {answer.topology[:-1]} of {emits} from input primitive {answer.sources[corners[0]]}"


def _solid(shape: Shape, tolerance: float) -> Numbers:
    solid: Numbers = shape.primitives[has_extent(shape.points[shape.primitives], tolerance)]
    return solid


def _counts(yours: Numbers, wanted: Numbers, goal: Shape) -> str:
    return f"You emit {count_of(len(yours), goal.topology)}, and the goal has {len(wanted):,}."


def _spelt(numbers: Floats) -> str:
    text = ", ".join(f"{number:.4g}" for number in numbers.round(6) + 0.0)
    return f"({text})" if len(numbers) > 1 else text
