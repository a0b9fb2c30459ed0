"""A control for each tunable uniform of some effects, kept in step with it both ways."""

from __future__ import annotations

import functools
import html
import itertools
import keyword
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import ipywidgets
import numpy as np

from gsnb.compiler.controls import Control
from gsnb.compiler.ir.types import Array, Scalar, Struct, Type, Vector
from gsnb.errors import DataError, UnknownNameError, suggestion
from gsnb.notebook.inputs import Guard, close_all, guard_input, make_input, read_value, show_value
from gsnb.scene.effect import Effect

# An array or struct with more scalars and vectors than this is data, not something to tune by hand.
_MOST_PARTS = 8


def _parts(key: str, value_type: Type) -> Iterator[tuple[str, Scalar | Vector]]:
    match value_type:
        case Scalar() | Vector():
            yield key, value_type
        case Array(element, int(length)):
            for index in range(min(length, _MOST_PARTS + 1)):
                yield from _parts(f"{key}[{index}]", element)
        case Struct(_, members):
            for name, member in members:
                yield from _parts(f"{key}.{name}", member)


def _plain(value: Any) -> Any:
    """Python numbers with no more digits than 32 bits hold: 0.2, not 0.20000000298."""
    if np.ndim(value):
        return tuple(map(_plain, value))
    return float(str(np.float32(value))) if isinstance(value, float | np.floating) else np.asarray(value).item()


class Knob:
    """One widget, and the uniform that it sets."""

    def __init__(self, effect: Effect, key: str, value_type: Scalar | Vector, control: Control) -> None:
        self.effect, self.key, self._type = effect, key, value_type
        self.initial = self._shown = self.value
        self.widget = make_input(key, value_type, control, self.initial)
        self.widget.observe(self._widget_moved, "value")
        self._following = False

    @property
    def value(self) -> Any:
        dtype = {"bool": bool, "float": np.float32}.get(self._type.kind, np.int64)
        return _plain(np.asarray(self.effect.uniforms[self.key], dtype)[()])

    @value.setter
    def value(self, value: Any) -> None:
        self.effect.uniforms[self.key] = value

    def follow(self) -> None:
        if (value := self.value) == self._shown:
            return
        self._shown, self._following = value, True
        try:
            show_value(self.widget, value)
        finally:
            self._following = False

    def _widget_moved(self, _change: object) -> None:
        if self._following:
            return
        try:
            self.value = read_value(self.widget, self.value)
        except DataError:
            self._shown = None
            self.follow()
            raise


class Controls(Mapping[str, ipywidgets.Widget]):
    """Where effects share a uniform's name, the last in the chain keeps it. "effect.uniform" always works."""

    def __init__(self, only: Collection[str] | None, changed: Callable[[], None], guard: Guard) -> None:
        self.panel = ipywidgets.Box().add_class("gsnb-controls")
        self.knobs: dict[str, Knob] = {}
        self._only, self._changed, self._guard = only, changed, guard
        self._qualified: dict[str, Knob] = {}
        self._made: dict[tuple[Effect, str, Type, Control], Knob] = {}
        self._titles: dict[Effect, str] = {}
        self._observers: dict[Effect, Callable[[str, Any], None]] = {}

    def __getitem__(self, name: str) -> ipywidgets.Widget:
        return self.knob(name).widget

    def __iter__(self) -> Iterator[str]:
        return iter(self.knobs)

    def __len__(self) -> int:
        return len(self.knobs)

    def __repr__(self) -> str:
        return f"<controls: {', '.join(self) or 'none'}>"

    def knob(self, name: str) -> Knob:
        if knob := self.knobs.get(name) or self._qualified.get(name):
            return knob
        hint = suggestion(str(name), self.knobs) or f" The controls are: {', '.join(self) or 'none'}."
        raise UnknownNameError(f"there is no control named {name!r}.{hint}")

    def update(self, effects: Sequence[Effect]) -> None:
        """Matches the controls to these effects and their chains. One that is still wanted keeps its widget."""
        links = list(dict.fromkeys(link for effect in effects for link in effect.chain))
        wanted = [(link, *part) for link in links for part in self._tunable_parts(link)]
        if wanted == list(self._made) and links == list(self._observers):
            return
        self._observe(links)
        self._titles = _titles(links)
        old, self._made = self._made, {}
        for identity in wanted:
            if identity not in old:
                old[identity] = Knob(*identity)
                guard_input(old[identity].widget, self._guard)
            self._made[identity] = old.pop(identity)
        self._name_knobs(effects)
        self._lay_out()
        for knob in old.values():
            close_all(knob.widget)

    def check_names(self) -> None:
        for name in self._only or ():
            self.knob(name)

    def as_python(self) -> str:
        """The present values as keyword arguments, one line an effect."""
        lines = []
        for effect, group in itertools.groupby(self._made.values(), lambda knob: knob.effect):
            values = {knob.key: knob.value for knob in group}
            if all(key.isidentifier() and not keyword.iskeyword(key) for key in values):
                code = f"dict({', '.join(f'{key}={value!r}' for key, value in values.items())})"
            else:
                code = repr(values)
            lines.append(f"{code}  # {' '.join(self._titles[effect].split())}" if len(self._titles) > 1 else code)
        return "\n".join(lines)

    @staticmethod
    def _tunable_parts(effect: Effect) -> Iterator[tuple[str, Scalar | Vector, Control]]:
        for name, uniform in effect.tunable.items():
            parts = list(itertools.islice(_parts(name, uniform.type), _MOST_PARTS + 1))
            if len(parts) <= _MOST_PARTS:
                yield from ((key, part_type, uniform.control) for key, part_type in parts)

    def _observe(self, links: Sequence[Effect]) -> None:
        for effect, observer in self._observers.items():
            effect.uniforms.unobserve(observer)
        self._observers = {effect: functools.partial(self._uniform_set, effect) for effect in links}
        for effect, observer in self._observers.items():
            effect.uniforms.observe(observer)

    def _uniform_set(self, effect: Effect, _name: str, _value: Any) -> None:
        for knob in self._made.values():
            if knob.effect is effect:
                knob.follow()
        self._changed()

    def _name_knobs(self, effects: Sequence[Effect]) -> None:
        self._qualified = {f"{self._titles[knob.effect]}.{knob.key}": knob for knob in self._made.values()}
        owners: dict[str, Knob] = {}
        for link in (link for effect in effects for link in reversed(effect.chain)):
            owners = {knob.key: knob for knob in self._made.values() if knob.effect is link} | owners
        self.knobs = {knob.key if owners[knob.key] is knob else name: knob for name, knob in self._qualified.items()}

    def _lay_out(self) -> None:
        only = self._only
        shown = [k for name, k in self._qualified.items() if only is None or name in only or k.key in only]
        groups = [(effect, list(knobs)) for effect, knobs in itertools.groupby(shown, lambda knob: knob.effect)]
        rows = []
        for effect, knobs in groups:
            if len(groups) > 1:
                # Unlike a Label, HTML is not searched for formulas.
                rows.append(ipywidgets.HTML(html.escape(self._titles[effect])).add_class("gsnb-heading"))
            rows += [knob.widget for knob in knobs]
        headings = [row for row in self.panel.children if isinstance(row, ipywidgets.HTML)]
        self.panel.children = rows
        for heading in headings:
            close_all(heading)


def _titles(effects: Sequence[Effect]) -> dict[Effect, str]:
    titles: dict[Effect, str] = {}
    for effect in effects:
        name = effect.name or "effect"
        candidates = itertools.chain([name], (f"{name}{number}" for number in itertools.count(2)))
        titles[effect] = next(title for title in candidates if title not in titles.values())
    return titles
