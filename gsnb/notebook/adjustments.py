"""What a user changes in a figure. Reset undoes it, and the figure of the cell's next run takes it over."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from gsnb.errors import Error
from gsnb.notebook.cells import Memory
from gsnb.notebook.controls import Controls, Knob
from gsnb.notebook.figure import Figure
from gsnb.notebook.navigation import CameraState, Navigator
from gsnb.notebook.toolbar import Toolbar


class Attribute:
    """An attribute that a user can change, with the members that a `Knob` has for a uniform."""

    def __init__(self, owner: object, name: str) -> None:
        self.owner, self._name = owner, name
        self.initial = self.value

    @property
    def value(self) -> Any:
        return getattr(self.owner, self._name)

    @value.setter
    def value(self, value: Any) -> None:
        setattr(self.owner, self._name, value)


class Change(NamedTuple):
    owner: weakref.ref[Any]
    initial: Any  # what the code gave
    value: Any


class CameraChange(NamedTuple):
    camera: weakref.ref[Any]
    aim: object  # what the code said about the camera
    states: tuple[CameraState, CameraState]


class Adjustments:
    """A change is taken over only while the code gives what it gave before: an edit of the code always shows."""

    def __init__(self, figure: Figure, controls: Controls, toolbar: Toolbar, navigator: Navigator) -> None:
        self._figure, self._controls, self._toolbar, self._navigator = figure, controls, toolbar, navigator
        self.playing = Attribute(toolbar.play, "value")
        self._looks = {"size": Attribute(figure, "size"), "inputs": Attribute(toolbar.inputs, "value")}
        self._wires: dict[object, Attribute] = {}
        self._times: dict[object, Attribute] = {}
        self._aim: object = None

    def follow_scene(self) -> None:
        self._wires = {item: self._wires.get(item) or Attribute(item, "wireframe") for item in self._toolbar.wirable()}
        self._times = {item: self._times.get(item) or Attribute(item, "time") for item in self._figure.effects}

    def reset_uniforms(self) -> bool:
        """Whether any had been changed."""
        return _reset(self._controls.knobs.values())

    def reset(self) -> None:
        self.reset_uniforms()
        _reset([*self._looks.values(), *self._wires.values()])
        for effect in self._figure.effects:
            effect.time = 0.0
            effect.reset()
        self._navigator.go_home()

    def remember(self) -> Memory:
        changes: Memory = {
            key: Change(weakref.ref(setting.owner), setting.initial, setting.value)
            for key, setting in self._settings().items()
            if setting.value != setting.initial
        }
        if states := self._navigator.remember():
            changes["camera"] = CameraChange(weakref.ref(self._navigator.camera), self._aim, states)
        return changes

    def take_over(self, changes: Memory, framing: object) -> None:
        """`framing` stands for the arguments that placed the camera, and is None for a camera of the user's own."""
        self._take_over_camera(changes.get("camera"), framing)
        # Whether time stands still decides which settings there are.
        self._take_over(self.playing, changes.get("playing"))
        for key, setting in self._settings().items():
            self._take_over(setting, changes.get(key))

    def _settings(self) -> dict[Hashable, Knob | Attribute]:
        settings: dict[Hashable, Knob | Attribute] = {"playing": self.playing}
        settings.update(self._looks.items())
        settings.update((("uniform", name), knob) for name, knob in self._controls.knobs.items())
        settings.update((("wireframe", number), each) for number, each in enumerate(self._wires.values()))
        if not self.playing.value:
            settings.update((("time", number), each) for number, each in enumerate(self._times.values()))
        return settings

    def _take_over(self, setting: Knob | Attribute, change: Change | None) -> None:
        if change is None:
            return
        # An object that another cell made still has the user's value.
        if change.owner() is setting.owner and setting.initial == change.value:
            setting.initial = change.initial
        elif setting.initial == change.initial:
            with contextlib.suppress(Error):
                setting.value = change.value

    def _take_over_camera(self, earlier: CameraChange | None, framing: object) -> None:
        camera = self._navigator.camera
        is_same = earlier is not None and earlier.camera() is camera
        if earlier and is_same and _plain(camera.get_state()) == _plain(earlier.states[1]):
            camera.set_state(earlier.states[0])
        self._aim = framing or _plain(camera.get_state())
        self._navigator.set_home(earlier.states if earlier and earlier.aim == self._aim else None)


def _reset(settings: Iterable[Knob | Attribute]) -> bool:
    changed = [setting for setting in settings if setting.value != setting.initial]
    for setting in changed:
        setting.value = setting.initial
    return bool(changed)


def _plain(state: CameraState) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in state.items()}
