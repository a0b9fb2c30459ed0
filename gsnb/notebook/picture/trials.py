"""Choosing an effect's stand-ins, by drawing small pictures of it with one guess after another."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gsnb.errors import Error
from gsnb.graph.node import PassNode
from gsnb.graph.stand_ins.guesses import Choice, Guess
from gsnb.graph.stand_ins.supply import Part
from gsnb.notebook.picture.arrays import Image, difference
from gsnb.notebook.picture.diagnosis import gives_no_color
from gsnb.notebook.picture.navigation import Navigator
from gsnb.notebook.picture.stage import Stage
from gsnb.scene.effect import Effect

_SIZE = (240, 180)
# The most pictures for one effect, and the most primitives over all of them.
_MOST_PICTURES, _MOST_PRIMITIVES = 80, 4_000_000
# Of `_Picture.light`: enough to leave alone, enough for a lamp, too little to keep, and the gain worth a change.
_BRIGHT, _DUSKY, _DIM, _GAIN = 0.6, 0.35, 0.2, 1.3
_MOST_GLARE = 0.15
# The share of the picture that a size should change, and the shares that need no second try.
_IDEAL_CHANGE, _FAIR_CHANGE = 0.08, (0.02, 0.45)
_NOTICED, _VISIBLE = 10, 24  # differences in a channel

Place: TypeAlias = tuple[PassNode, Part]
Values: TypeAlias = Mapping[Place, Any]


class _Picture(NamedTuple):
    image: Image
    light: float  # from 0, for blank or black, to 1
    glare: float  # the share of the drawn pixels with a channel at its top


class _OutOfPicturesError(Exception):
    """The search ends with the best values so far."""


def supply_stand_ins(effects: Sequence[Effect], stage: Stage) -> None:
    """Values are chosen once for each program, and not again as the data or the controls change."""
    for effect in (each for each in effects if each.visible):
        links = [link for link in effect.node.links if link.start_stand_ins()]
        if effect.node.stand_ins:
            # Among other objects, a pass that writes no colour may be there to hide them.
            drawn = (item for item in stage.objects() if item.material is not None) if gives_no_color(effect) else ()
            effect.node.stand_ins.shades = list(drawn) == [effect]
        # What cannot run is reported when the figure draws it.
        with contextlib.suppress(Error):
            if guesses := {(link, part): guess for link in links for part, guess in link.open_guesses().items()}:
                with contextlib.closing(Stage([effect], _SIZE, None, None)) as small, effect.restoring():
                    _Trials(effect, small, guesses).choose()


class _Trials:
    def __init__(self, effect: Effect, stage: Stage, guesses: Mapping[Place, Guess]) -> None:
        self._effect, self._stage, self._guesses = effect, stage, guesses
        self._navigator = Navigator(stage.camera, None, (0, 1, 0), 1)
        self._pictures = self._primitives = 0
        self._values: Values = {}
        # What was chosen for a uniform that has since been set stays as its control's default.
        nodes = dict.fromkeys(node for node, _ in guesses)
        self._kept = {
            node: {part: value for part, value in node.stand_ins.chosen.items() if (node, part) not in guesses}
            for node in nodes
            if node.stand_ins
        }
        self._best = self._draw({})

    def choose(self) -> None:
        """Uniforms keep their zeros, unless other values give a clearly better picture."""
        plain = self._best
        attributes = [place for place in self._guesses if place[1].is_attribute]
        if plain.light < _BRIGHT:
            expected = {place: g.values[0] for place, g in self._guesses.items() if g.choice != "spare"}
            self._values, self._best = expected, self._draw(expected)
            with contextlib.suppress(_OutOfPicturesError):
                self._tune(list(expected))
                if self._best.light < _DIM:
                    self._rescue()
                self._dim_lamps()
        if self._best.light <= _GAIN * plain.light:
            self._values, self._best = {}, plain
            with contextlib.suppress(_OutOfPicturesError):
                self._tune(attributes)
        self._apply(self._values)

    def _tune(self, places: list[Place]) -> None:
        """Sizes come first, since nothing is lit that has no area."""
        for place in self._of_choice("size", places):
            self._fit_size(place)
        for place in self._of_choice("light", places):
            self._try_each(place, self._guesses[place].values[1:], 1 / _GAIN)
        for place in self._of_choice("power", places):
            self._try_each(place, self._guesses[place].values[1:], _DUSKY)

    def _fit_size(self, place: Place) -> None:
        """Takes the value that changes a fair share of the picture from how it is with no size."""
        values = self._guesses[place].values
        nothing = np.zeros_like(values[0]).tolist()
        without = self._draw({**self._values, place: nothing}).image
        misfits = {}
        for rank, value in enumerate(values):
            picture = self._draw({**self._values, place: value}, reframe=False)
            change = float((difference(picture.image, without) > _NOTICED).mean())
            misfits[value] = (abs(math.log(change / _IDEAL_CHANGE)) + 0.4 * rank) if change else math.inf
            if _FAIR_CHANGE[0] < change < _FAIR_CHANGE[1]:
                break
        fitted = {**self._values, place: min(misfits, key=misfits.__getitem__)}
        if _GAIN * (picture := self._draw(fitted)).light >= min(self._best.light, _DUSKY):
            self._values, self._best = fitted, picture

    def _rescue(self) -> None:
        """Tries the uniforms with no known meaning all at once, and then each value of each guess alone."""
        before = self._values
        spare = {place: guess.values for place, guess in self._guesses.items() if guess.choice == "spare"}
        together = ({place: values[rank % len(values)] for place, values in spare.items()} for rank in range(2))
        if spare and any(self._take_if_better({**values, **before}) for values in together):
            for place in (each for each in spare if each not in before):
                fewer = {other: value for other, value in self._values.items() if other != place}
                if _GAIN * (picture := self._draw(fewer)).light > self._best.light:
                    self._values, self._best = fewer, picture
            self._tune(list(before))
            for place in self._of_choice("spare", self._values):
                self._fit_size(place)
        for place, guess in self._guesses.items():
            if self._best.light >= _DIM:
                return
            is_first_tried = place in before or place[1].is_attribute
            self._try_each(place, guess.values[1:] if is_first_tried else guess.values, _DIM)
            if place in self._values and "[" not in place[1].key:
                self._take_if_better({other: value for other, value in self._values.items() if other != place})

    def _dim_lamps(self) -> None:
        """Several lamps, or a lamp and a bright ambient term, add up to white."""
        lamps = self._of_choice("power", self._values)
        for _ in range(3):
            if lamps and self._best.glare > _MOST_GLARE:
                self._values = {**self._values, **{place: _dimmed(self._values[place]) for place in lamps}}
                self._best = self._draw(self._values)

    def _of_choice(self, choice: Choice, places: Iterable[Place]) -> list[Place]:
        return [place for place in places if self._guesses[place].choice == choice]

    def _try_each(self, place: Place, values: tuple[Any, ...], enough: float) -> None:
        for value in values:
            if self._best.light < enough:
                self._take_if_better({**self._values, place: value})

    def _take_if_better(self, values: Values) -> bool:
        if is_better := (picture := self._draw(values)).light > _GAIN * self._best.light:
            self._values, self._best = values, picture
        return is_better

    def _apply(self, values: Values) -> None:
        for node, kept in self._kept.items():
            node.choose_stand_ins(kept | {part: value for (owner, part), value in values.items() if owner is node})

    def _draw(self, values: Values, *, reframe: bool = True) -> _Picture:
        if self._pictures >= _MOST_PICTURES or (self._pictures >= 2 and self._primitives > _MOST_PRIMITIVES):
            raise _OutOfPicturesError
        self._apply(values)
        if reframe:
            self._navigator.frame([self._effect], _SIZE)
        image, output = self._stage.draw(), self._effect.last_output
        self._pictures += 1
        self._primitives += 0 if output is None else max(len(output), output.input_count)
        return _Picture(image, 0, 0) if self._effect.error else _judged(image, self._stage.backdrop)


def _dimmed(value: Any) -> Any:
    if isinstance(value, tuple):
        return (*map(_dimmed, value[:3]), *value[3:])
    return float(f"{0.65 * value:.2g}")


def _judged(image: Image, backdrop: Image) -> _Picture:
    """Its light is how bright the drawn pixels are; less if there are very few, or if they run off the picture."""
    levels, contrast = difference(image), difference(image, backdrop)
    is_drawn = contrast > 3
    brightness = np.clip((levels - 30.0) / 140, 0, 1) * (contrast > _VISIBLE)
    rim = np.concatenate([is_drawn[0], is_drawn[-1], is_drawn[:, 0], is_drawn[:, -1]])
    # Even black is better than nothing: it shows the shape, and a note can say that it is black.
    brightness = np.maximum(brightness, 0.02 * is_drawn)
    share = max(is_drawn.mean(), 0.012)
    light = brightness.mean() / share * (1 - 0.35 * rim.mean())
    return _Picture(image, float(light), float((levels == 255).mean() / share))
