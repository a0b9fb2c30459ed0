"""From the names of bundled shader files to an `Effect`."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeAlias

from gsnb.effects.rules import Check, checking
from gsnb.effects.subject import Subject
from gsnb.errors import DataError
from gsnb.graph.role_values import usual_space
from gsnb.graph.runs import RunInputs
from gsnb.graph.uniform_values import Rule, Uniforms
from gsnb.program import Program
from gsnb.scene.effect import Effect
from gsnb.scene.fragment import FragmentMaterial
from gsnb.scene.options import check_keywords
from gsnb.scene.tinting import Tint

_Arguments = ParamSpec("_Arguments")
# The ends of each uniform's slider, or None for no slider.
Ranges: TypeAlias = Mapping[str, tuple[float, float] | None]

_STAGES = {".vert": "vertex", ".geom": "geometry", ".frag": "fragment"}
_unedited: weakref.WeakSet[Program] = weakref.WeakSet()


class BundledEffect(Effect):
    """What the functions of `gsnb.effects` make."""

    # Whether vertices of the output that share a place also share their normal, or else their `outward`.
    is_seamless = False
    # The uniform with the one colour that the effect's own fragment shaders give its output.
    painted_by: str | None = None

    @classmethod
    def build(
        cls,
        name: str,
        program: Program,
        data: object,
        uniforms: Mapping[str, Any],
        options: Mapping[str, Any],
        *,
        ranges: Ranges | None = None,
        hidden: Iterable[str] = (),
        checks: Mapping[str, Check] | None = None,
        rules: Mapping[str, Rule] | None = None,
        **defaults: Any,
    ) -> Self:
        """An effect with the user's `options` laid over its own name and `defaults`.

        `checks` and `rules` apply to the first values of their uniforms, and to every later one.
        """
        options = {"name": name, "origin": "auto", **defaults, **options}
        if options.get("material") is not None and (options.get("space") or usual_space(program.interface)) == "clip":
            raise DataError(f"material: {name} emits positions on the screen, so only its own shader can draw it.")
        rules = {key: checking(key, check) for key, check in (checks or {}).items()} | dict(rules or {})
        plain = {key: value for key, value in declared(program, uniforms).items() if key not in rules}
        effect = cls(program, data, plain, controls=controls_for(program, ranges, hidden), **options)
        for key, rule in rules.items():
            effect.uniforms.set_rule(key, rule)
        effect.uniforms.update({key: uniforms[key] for key in rules if key in uniforms and key in program.uniforms})
        return effect

    @property
    def is_unedited(self) -> bool:
        return self.program in _unedited

    @property
    def _tint(self) -> Tint | None:
        name = self.painted_by
        if name is None or name not in self.uniforms or not isinstance(self.material, FragmentMaterial):
            return super()._tint
        return Tint((*map(float, self.uniforms[name]), 1), multiplies=False)

    def try_before_setting(self, name: str, check: Check) -> None:
        """For a uniform whose range depends on the data: what `before_run` would refuse is refused when it is set."""
        effect, plain = weakref.proxy(self), checking(name, check)

        def rule(value: Any, uniforms: Uniforms) -> Mapping[str, Any]:
            values, data = plain(value, uniforms), Subject(effect.data).present.centered()
            effect.before_run(RunInputs(effect.program, data, {**effect.values, **values}))
            return values

        self.uniforms.set_rule(name, rule)
        self.uniforms[name] = self.uniforms[name]

    def after_setting(self, names: Iterable[str], method: Callable[[], None]) -> None:
        """Calls one of this effect's methods whenever one of these uniforms is set."""
        watched, reference = frozenset(names), weakref.WeakMethod(method)

        def observer(name: str, _value: Any) -> None:
            if name in watched and (call := reference()):
                call()

        self.uniforms.observe(observer)


def shader_path(name: str) -> Path:
    """Where a bundled shader file is, such as `"displace.geom"` or `"include/noise.glsl"`."""
    return Path(str(files("gsnb.shaders"))) / name


@functools.lru_cache(maxsize=64)
def bundled(*names: str, **defines: bool | int) -> Program:
    """The program of some bundled files, each a stage by its ending. A macro that is False stays undefined."""
    stages: dict[str, Any] = {"geometry": None} | {_STAGES[Path(name).suffix]: shader_path(name) for name in names}
    program = Program(**stages, defines=_macros(defines))
    _unedited.add(program)
    return program


def variant(program: Program, **defines: bool | int) -> Program:
    """The program with these macros changed, and any edits of the user's kept."""
    present = program._arguments["defines"] or {}
    wanted = {name: value for name, value in present.items() if name not in defines} | _macros(defines)
    return program if wanted == present else _with_macros(program, tuple(wanted.items()))


@functools.lru_cache(maxsize=32)
def _with_macros(program: Program, macros: tuple[tuple[str, object], ...]) -> Program:
    return program.replace(defines=dict(macros))


def _macros(defines: Mapping[str, bool | int]) -> dict[str, int]:
    return {name: int(value) for name, value in defines.items() if value is not False}


def declared(program: Program, uniforms: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the values that are not None and that this variant of a shader declares."""
    return {name: value for name, value in uniforms.items() if value is not None and name in program.uniforms}


def controls_for(program: Program, ranges: Ranges | None = None, hidden: Iterable[str] = ()) -> dict[str, Any]:
    """Sliders with these ranges, and no control for the hidden uniforms, as far as the program declares them."""
    controls = {name: ends and {"range": ends} for name, ends in (ranges or {}).items()} | dict.fromkeys(hidden)
    return {name: control for name, control in controls.items() if name in program.uniforms}


def ready_made(make: Callable[_Arguments, Effect]) -> Callable[_Arguments, Effect]:
    """Checks the keywords of an effect's function, and applies `controls=` and `uniforms=` once it has all passes."""

    @functools.wraps(make)
    def made(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Effect:
        check_keywords(keywords, make, Effect)
        controls: Any = keywords.pop("controls", None)
        uniforms: Any = keywords.pop("uniforms", None)
        effect = make(*arguments, **keywords)
        effect.change_controls(controls)
        effect.uniforms.update(uniforms or {})
        return effect

    return made


build = BundledEffect.build
