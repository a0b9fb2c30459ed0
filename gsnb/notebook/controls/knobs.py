"""A control for each tunable uniform of some effects, kept in step with it both ways."""

from __future__ import annotations

import functools
import html
import itertools
import keyword
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import ipywidgets
import numpy as np

from gsnb.errors import Error, UnknownNameError, suggestion
from gsnb.notebook.controls.declarations import Kind, KnobSpec, declarations
from gsnb.notebook.controls.inputs import (
    Guard,
    VectorInput,
    fit_input,
    guard_input,
    make_alpha_input,
    make_input,
    read_value,
    show_value,
)
from gsnb.notebook.controls.sliders import FloatSlider
from gsnb.notebook.widgets.closing import close_all
from gsnb.scene.effect import Effect
from gsnb.schedule.types import Type

_SHORT_NAME = 12  # letters


def _plain(value: Any, span: float) -> Any:
    """Python numbers with no more digits than 32 bits hold: 0.2, not 0.20000000298.

    A number keeps all of its digits where they matter beside `span`, as the level in a volume far from zero does.
    """
    if np.ndim(value):
        return tuple(_plain(each, span) for each in value)
    if not isinstance(value, float):
        return np.asarray(value).item()
    short = float(str(np.float32(value)))
    return float(value) if abs(short - value) > 1e-6 * span else short


class Knob:
    """A uniform and its widget, which outlives edits of the shader so that a user's links to it hold.

    Where an edit calls for another kind of widget, the earlier one is no longer laid out, but is still kept in step.
    """

    def __init__(self, effect: Effect, declaration: KnobSpec, guard: Guard) -> None:
        self.owner, self.key, self.declaration, self._guard = effect, declaration.key, declaration, guard
        self.initial = self._shown = self.value
        self.widgets: dict[Kind, ipywidgets.Widget] = {}
        self._alpha: FloatSlider | None = None  # a colour picker has none of its own
        self._is_declared, self._is_following = True, False
        self._fit()

    @property
    def value(self) -> Any:
        return self._typed(self.owner.uniforms[self.key])

    @value.setter
    def value(self, value: Any) -> None:
        self.owner.uniforms[self.key] = value

    @property
    def has_uniform(self) -> bool:
        """An edit of the shader can take the uniform away before the next frame tells the controls."""
        return self.key in self.owner.uniforms

    @property
    def alpha(self) -> FloatSlider | None:
        """The slider that goes with the picker of a colour with four channels."""
        return self._alpha if self.declaration.kind == "color" else None

    @property
    def all_widgets(self) -> list[ipywidgets.Widget]:
        return [*self.widgets.values(), *filter(None, [self._alpha])]

    def inputs(self, names: Sequence[str]) -> list[tuple[ipywidgets.Widget, Sequence[str]]]:
        """Each input that a person sees, with the names of the components that it sets. `names` has one for each."""
        if self.declaration.kind == "color":
            return [(self.widget, names[:3]), *([(self.alpha, names[3:])] if self.alpha else [])]
        parts = self.widget.children if isinstance(self.widget, VectorInput) else [self.widget]
        pairs = list(zip(parts, names, strict=True))[: self.declaration.control.components]
        return [(part, [name]) for part, name in pairs]

    def redeclare(self, declaration: KnobSpec | None) -> None:
        """Follows an edit of the shader. None says that the uniform is gone or unused, as it may be for a moment."""
        earlier, was_declared, self._is_declared = self.declaration, self._is_declared, declaration is not None
        if declaration is None or (was_declared and declaration == earlier):
            return
        self.declaration, wanted = declaration, self.value if was_declared else self._shown
        if declaration.default != earlier.default and self.initial == self._typed(earlier.default):
            self.initial = wanted = self._typed(declaration.default)
        if wanted != self.value:
            self.value = wanted
        self._fit()

    def follow(self) -> None:
        """Moves the widget to the uniform's value."""
        if self.has_uniform and self.value != self._shown:
            self._show()

    def _typed(self, value: Any) -> Any:
        dtype = {"bool": bool, "float": float}.get(self.declaration.type.kind, np.int64)
        low, high = self.declaration.control.range or (0, math.inf)
        return _plain(np.asarray(value, dtype)[()], high - low)

    def _fit(self) -> None:
        if (kind := self.declaration.kind) not in self.widgets:
            self.widgets[kind] = widget = make_input(self.declaration, self.value)
            widget.observe(self._widget_moved, "value")
            guard_input(widget, self._guard)
            if kind == "color" and len(self.value) == 4:
                self._alpha = make_alpha_input(self.declaration)
                self._alpha.observe(self._widget_moved, "value")
                guard_input(self._alpha, self._guard)
        self.widget = self.widgets[kind]
        self._show(refit=True)

    def _show(self, *, refit: bool = False) -> None:
        self._shown, self._is_following = self.value, True
        try:
            if refit:
                fit_input(self.widget, self.declaration, self._shown)
            for widget in self.widgets.values():
                # A uniform rounds the widget's value to 32 bits, so compare them at that precision.
                if self._typed(read_value(widget, self._shown)) != self._shown:
                    show_value(widget, self._shown)
            if self._alpha and _plain(self._alpha.value, 1) != self._shown[3]:
                show_value(self._alpha, self._shown[3])
        finally:
            self._is_following = False

    def _widget_moved(self, change: dict[str, Any]) -> None:
        if self._is_following or not self._is_declared:
            return
        try:
            is_alpha = change["owner"] is self._alpha
            self.value = (*self.value[:3], change["new"]) if is_alpha else read_value(change["owner"], self.value)
        except Error:
            # The refused value may have widened the range.
            self._show(refit=True)
            raise


class Controls(Mapping[str, ipywidgets.Widget]):
    """Where effects share a uniform's name, the last in the chain keeps it. "effect.uniform" always works."""

    def __init__(self, only: Collection[str] | None, changed: Callable[[], None], guard: Guard) -> None:
        self.panel = ipywidgets.Box().add_class("gsnb-controls")
        self.knobs: dict[str, Knob] = {}
        self.groups: list[tuple[str, list[Knob]]] = []  # those that are laid out, under their effects' titles
        self.mistakes: list[str] = []  # in the comments of the controls that are laid out
        self._only, self._changed, self._guard = only, changed, guard
        self._qualified: dict[str, Knob] = {}
        self._declared: list[tuple[Effect, KnobSpec]] = []
        self._made: dict[tuple[Effect, str, Type], Knob] = {}  # with those whose uniform an edit has taken away
        self._present: list[Knob] = []
        self._titles: dict[Effect, str] = {}
        self._observers: dict[Effect, Callable[[str, Any], None]] = {}

    def __getitem__(self, name: str) -> ipywidgets.Widget:
        """A colour's alpha is "name.a"."""
        color = (self.knobs | self._qualified).get(str(name).removesuffix(".a"))
        return color.alpha if color and color.alpha and name.endswith(".a") else self.knob(name).widget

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
        declared = [(link, declaration) for link in links for declaration in declarations(link)]
        if declared == self._declared and links == list(self._observers):
            return
        self._observe(links)
        self._titles = _titles(links)
        wanted = {(link, declaration.key, declaration.type): declaration for link, declaration in declared}
        gone = [self._made.pop(identity) for identity in list(self._made) if identity[0] not in links]
        # Setting one uniform makes every knob read its own, so first tell the knobs whose uniforms have gone.
        for identity in self._made.keys() - wanted.keys():
            self._made[identity].redeclare(None)
        for identity, declaration in wanted.items():
            if identity in self._made:
                self._made[identity].redeclare(declaration)
            else:
                self._made[identity] = Knob(identity[0], declaration, self._guard)
        self._declared, self._present = declared, [self._made[identity] for identity in wanted]
        self._name_knobs(effects)
        self._lay_out()
        close_all(*(widget for knob in gone for widget in knob.all_widgets))

    def check_names(self) -> None:
        for name in self._only or ():
            self.knob(name)

    def as_python(self) -> str:
        """The present values as keyword arguments, one line an effect."""
        lines = []
        for effect, group in itertools.groupby(self._present, lambda knob: knob.owner):
            values = {knob.key: knob.value for knob in group}
            if all(key.isidentifier() and not keyword.iskeyword(key) for key in values):
                code = f"dict({', '.join(f'{key}={value!r}' for key, value in values.items())})"
            else:
                code = repr(values)
            lines.append(f"{code}  # {' '.join(self._titles[effect].split())}" if len(self._titles) > 1 else code)
        return "\n".join(lines)

    def _observe(self, links: Sequence[Effect]) -> None:
        for effect, observer in self._observers.items():
            effect.uniforms.unobserve(observer)
            effect.data_observers.remove(self._changed)
        self._observers = {effect: functools.partial(self._uniform_set, effect) for effect in links}
        for effect, observer in self._observers.items():
            effect.uniforms.observe(observer)
            effect.data_observers.append(self._changed)

    def _uniform_set(self, effect: Effect, _name: str, _value: Any) -> None:
        for knob in self._present:
            if knob.owner is effect:
                knob.follow()
        self._changed()

    def _name_knobs(self, effects: Sequence[Effect]) -> None:
        self._qualified = {f"{self._titles[knob.owner]}.{knob.key}": knob for knob in self._present}
        owners: dict[str, Knob] = {}
        for link in (link for effect in effects for link in reversed(effect.chain)):
            owners = {knob.key: knob for knob in self._present if knob.owner is link} | owners
        self.knobs = {knob.key if owners[knob.key] is knob else name: knob for name, knob in self._qualified.items()}

    def _lay_out(self) -> None:
        only = self._only
        shown = [k for name, k in self._qualified.items() if only is None or name in only or k.key in only]
        self.groups = [(self._titles[owner], list(own)) for owner, own in itertools.groupby(shown, lambda k: k.owner)]
        self.mistakes = list(dict.fromkeys(filter(None, (knob.declaration.mistake for knob in shown))))
        rows = []
        for title, knobs in self.groups:
            if len(self.groups) > 1:
                # Unlike a Label, HTML is not searched for formulas.
                rows.append(ipywidgets.HTML(html.escape(title)).add_class("gsnb-heading"))
            rows += [row for knob in knobs for row in (knob.widget, knob.alpha) if row]
        # The end of a name such as "light.position.x" is what tells it from its neighbours.
        has_long_names = any(
            len(knob.key) > _SHORT_NAME and (isinstance(knob.widget, VectorInput) or not knob.key.isidentifier())
            for knob in shown
        )
        (self.panel.add_class if has_long_names else self.panel.remove_class)("gsnb-long-names")
        headings = [row for row in self.panel.children if isinstance(row, ipywidgets.HTML)]
        self.panel.children = rows
        close_all(*headings)


def _titles(effects: Sequence[Effect]) -> dict[Effect, str]:
    titles: dict[Effect, str] = {}
    for effect in effects:
        name = effect.name or "effect"
        candidates = itertools.chain([name], (f"{name}{number}" for number in itertools.count(2)))
        titles[effect] = next(title for title in candidates if title not in titles.values())
    return titles
