"""What a person changes in a figure. Reset undoes it, and the figure of the cell's next run takes it over."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gsnb.errors import Error
from gsnb.notebook.controls.knobs import Controls, Knob
from gsnb.notebook.controls.toolbar import Toolbar
from gsnb.notebook.picture.figure import Figure
from gsnb.notebook.picture.navigation import are_views_alike
from gsnb.notebook.reruns.cells import Memory, cells


class AttributeSetting:
    """An attribute that a person can change, with the members that a `Knob` has for a uniform."""

    def __init__(self, owner: Any, name: str) -> None:
        self.owner, self._name = owner, name
        self.initial = self.value

    @property
    def value(self) -> Any:
        return getattr(self.owner, self._name)

    @value.setter
    def value(self, value: Any) -> None:
        setattr(self.owner, self._name, value)


class CameraSetting(AttributeSetting):
    """A camera's state as plain lists, which compare with `==`."""

    @property
    def value(self) -> Any:
        return {name: np.asarray(value).tolist() for name, value in self.owner.get_state().items()}

    @value.setter
    def value(self, value: Any) -> None:
        self.owner.set_state(value)


Setting: TypeAlias = Knob | AttributeSetting


class Change(NamedTuple):
    owner: weakref.ref[Any]
    initial: Any  # what the figure's cell gave
    value: Any  # what the person set


class Adjustments:
    """Keeps track of which settings a person has changed, as opposed to the notebook's code.

    A change that is noticed while no code is running is a person's. A setting's `initial` is its value at the end of
    the figure's own cell. The last run's changes are applied only then, so that the cell's code never builds on them,
    and only to settings whose `initial` is the same as last time, so that an edit of the code always shows.
    """

    def __init__(self, figure: Figure, controls: Controls, toolbar: Toolbar, *, autoplay: bool) -> None:
        self._figure, self._controls, self._toolbar, self._autoplay = figure, controls, toolbar, autoplay
        self._is_animated = False
        self._playing = AttributeSetting(toolbar.play, "value")
        self._camera = CameraSetting(figure.stage.camera, "state")
        self._size, self._inputs = AttributeSetting(figure, "size"), AttributeSetting(toolbar.inputs, "value")
        self._wires: dict[object, AttributeSetting] = {}
        self._times: dict[object, AttributeSetting] = {}
        self._framing: object = None
        self._noticed: dict[Setting, Any] = {}
        self._set_by_person: dict[Setting, Any] = {}
        self._inherited: Memory | None = {}  # None once it has been applied
        figure.on_change = self.notice

    def follow_scene(self) -> None:
        effects, wirable = self._figure.effects, self._toolbar.wirable()
        self._wires = {item: self._wires.get(item) or AttributeSetting(item, "wireframe") for item in wirable}
        self._times = {item: self._times.get(item) or AttributeSetting(item, "time") for item in effects}
        if (is_animated := any(effect.animated for effect in effects)) != self._is_animated:
            self._is_animated = is_animated
            self._playing.initial = self._playing.value = is_animated and self._autoplay

    def start(self, inherited: Memory, framing: object) -> None:
        """`framing` stands for the arguments that placed the camera, and is None for a camera of the user's own."""
        self._inherited, self._framing, self._camera.initial = inherited, framing, self._camera.value
        for key, setting in self._settings().items():
            # An object that another cell made outlives this cell's rerun, and already has the person's value.
            if (change := inherited.get(key)) and change.owner() is setting.owner and setting.value == change.value:
                setting.initial, self._set_by_person[setting] = change.initial, change.value

    def notice(self) -> None:
        """Records each change since the last call as a person's, unless code is running now."""
        if self._inherited is not None:
            return
        values, is_person = {setting: setting.value for setting in self._settings().values()}, not cells().is_code
        self._set_by_person = {setting: value for setting, value in self._set_by_person.items() if setting in values}
        for setting, value in values.items():
            if value != self._noticed.get(setting, setting.initial) and (is_person or self._is_running_time(setting)):
                self._set_by_person[setting] = value
        self._noticed = values

    def as_code(self, callback: Callable[[], object]) -> Callable[[], None]:
        """Wraps a callback, such as `on_draw`'s, so that what it changes counts as the code's doing."""

        def wrapped() -> None:
            self.notice()
            with cells().running_code():
                callback()
                self.notice()

        return wrapped

    def end_of_code(self) -> None:
        """Called as each cell ends. The first such cell is the figure's own."""
        self._controls.update(self._figure.effects)
        self.notice()
        if self._inherited is None:
            return
        if self._camera.value != self._camera.initial:
            self._framing = None
        for setting in self._settings().values():
            if not self._is_persons(setting):
                setting.initial = setting.value

    def after_cell(self) -> None:
        """After the figure's own cell, applies the last run's changes."""
        if self._inherited is not None:
            with self._figure.hold():
                applied = self._apply_inherited()
                self._inherited = None
                self._set_by_person |= {setting: setting.value for setting in applied}
                self.notice()
                if applied:
                    with contextlib.suppress(Error):
                        self.draw_or_reset_uniforms()
        self._figure.after_cell()

    @contextlib.contextmanager
    def previewed(self) -> Iterator[None]:
        """Applies the last run's changes for a moment, so that a picture saved by the figure's own cell has them."""
        with self._figure.hold():
            earlier = self._apply_inherited()
            try:
                yield
            finally:
                for setting, value in earlier.items():
                    setting.value = value

    def draw_or_reset_uniforms(self) -> None:
        """If the draw fails with a person's values for the uniforms, tries again with the code's."""
        try:
            self._figure.draw_now(strict=True)
        except Error:
            if not _reset(self._controls.knobs.values()):
                raise
            self._figure.draw_now(strict=True)

    def reset(self) -> None:
        with self._figure.hold():
            _reset(setting for setting in self._settings().values() if setting is not self._playing)
            for effect in self._figure.effects:
                effect.reset()
            self._figure.request_draw()

    def remember(self) -> Memory:
        # The shader may have been edited since the last frame.
        self._controls.update(self._figure.effects)
        if self._inherited is not None:
            return self._inherited
        self.notice()
        return {"framing": self._framing} | {
            key: Change(weakref.ref(setting.owner), setting.initial, setting.value)
            for key, setting in self._settings().items()
            if self._is_persons(setting) and setting.value != setting.initial
        }

    def _settings(self) -> dict[Hashable, Setting]:
        settings: dict[Hashable, Setting] = {"playing": self._playing, "camera": self._camera}
        settings |= {"size": self._size, "inputs": self._inputs}
        knobs = self._controls.knobs.items()
        settings.update((("uniform", name), knob) for name, knob in knobs if knob.has_uniform)
        settings.update((("wireframe", number), each) for number, each in enumerate(self._wires.values()))
        settings.update((("time", number), each) for number, each in enumerate(self._times.values()))
        return settings

    def _is_running_time(self, setting: Setting) -> bool:
        return bool(self._playing.value) and setting is self._times.get(setting.owner)

    def _is_persons(self, setting: Setting) -> bool:
        return bool(setting.value == self._set_by_person.get(setting))

    def _apply_inherited(self) -> dict[Setting, Any]:
        """Returns the settings that it changed, each with the value that it had."""
        inherited, earlier = self._inherited or {}, {}
        for key, setting in self._settings().items() if inherited else ():
            if (change := inherited.get(key)) is None or self._is_running_time(setting):
                continue
            value = setting.value
            if setting is self._camera and self._framing and value == setting.initial:
                # A camera that `show` placed moves a little with the data.
                is_code_same = inherited["framing"] == self._framing and are_views_alike(change.initial, value)
            else:
                is_code_same = value == change.initial
            if is_code_same:
                with contextlib.suppress(Error):
                    setting.value, earlier[setting] = change.value, value
        return earlier


def _reset(settings: Iterable[Setting]) -> bool:
    """Whether any had been changed."""
    changed = [setting for setting in settings if setting.value != setting.initial]
    for setting in changed:
        setting.value = setting.initial
    return bool(changed)
