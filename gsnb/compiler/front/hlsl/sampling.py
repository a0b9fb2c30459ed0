"""Reading a texture as a sampler state says, with shader code for what a WebGPU sampler cannot do."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import astuple
from typing import TypeAlias

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.typed import BuilderPart, TypedBuilder
from gsnb.compiler.front.builder.values import float_constant, with_kind
from gsnb.compiler.front.hlsl.sampler_states import SamplerState
from gsnb.compiler.front.hlsl.types import SAMPLER_STATE
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins.textures import AXES
from gsnb.compiler.ir.nodes import Constant, Expression, Index, Load, Storage, Variable
from gsnb.schedule.samplers import Sampling
from gsnb.schedule.types import FLOAT, INT, VEC4, Sampler

Given: TypeAlias = Mapping[str, Expression]  # the arguments of a read, by their meaning
TextureRead: TypeAlias = Callable[[Expression, Given], Expression]

# The sampler only tests "less or equal". Each comparison is a weighted sum of that test, "less", and 1.
_SHARES = {
    "never": (0, 0, 0),
    "less": (0, 1, 0),
    "equal": (1, -1, 0),
    "less_equal": (1, 0, 0),
    "greater": (-1, 0, 1),
    "not_equal": (-1, 1, 1),
    "greater_equal": (0, -1, 1),
    "always": (0, 0, 1),
}
_AS_WITH_NO_STATE = (None, "linear", "repeat")
_TINY = float_constant(2**-126)


class Samplers(BuilderPart):
    """The sampler states of one stage. In the IR, each is a constant that holds its number."""

    def __init__(self, builder: TypedBuilder, size: Callable[[Expression, Expression, Token], Expression]) -> None:
        super().__init__(builder)
        self._size, self._row = size, builder.row
        self._states: dict[Expression, SamplerState] = {}
        self._sampled: dict[str, Variable] = {}

    @property
    def has_states(self) -> bool:
        return bool(self._states)

    def constant(self, state: SamplerState) -> Constant:
        constant = Constant(SAMPLER_STATE, (len(self._states) + 1,))
        self._states[constant] = state
        return constant

    def combined(self, texture: Variable, state: SamplerState, where: Token) -> Expression:
        """For a Direct3D 9 sampler, such as `sampler2D`, which is a texture and a state in one."""
        sampled = self._sampled_with(Load(texture), state.sampling, where)
        self._states[sampled] = state
        return sampled

    def read(
        self, texture: Expression, named: Expression | None, given: Given, how: TextureRead, where: Token
    ) -> Expression:
        """`how` reads a texture with no regard to any state. `named` is the state that the read names, if any."""
        state = self._states.get(named or texture, SamplerState())
        if state.fault:
            raise state.fault
        if named:
            texture = self._sampled_with(texture, state.sampling, where)
        if "reference" not in given or state.comparison == "less_equal":
            return self._wrapped(texture, state, given, how, where)
        given = {role: self.code.share(value, role) for role, value in given.items()}
        reference = self.builder.coerce(given["reference"], FLOAT, where.span, "the reference")
        # `reference < depth` is tested as `reference + step <= depth`, where `step` leads to the next float.
        step = self._row("max", self._row("*", self._row("abs", reference), float_constant(0.75 * 2**-23)), _TINY)
        *shares, constant = _SHARES[state.comparison]
        total: Expression = float_constant(constant)
        for share, depth in zip(shares, (reference, self._row("+", reference, step)), strict=True):
            passed = self._wrapped(texture, state, {**given, "reference": depth}, how, where)
            total = self._row("+", total, self._row("*", passed, float_constant(share))) if share else total
        return self.conversions.convert(total, passed.type)

    def _sampled_with(self, texture: Expression, sampling: Sampling, where: Token) -> Expression:
        if sampling == Sampling():
            return texture
        if isinstance(texture, Index):
            return Index(texture.type, self._sampled_with(texture.base, sampling, where), texture.index)
        words = [*astuple(sampling)[:3], *sampling.wrap]
        if not (isinstance(texture, Load) and texture.variable.storage is Storage.UNIFORM):
            if all(word in _AS_WITH_NO_STATE for word in words):
                return texture
            raise where.error("a sampler state with settings works only on a global texture, or in an array of those.")
        variable = texture.variable
        name = f"{variable.name}_{'_'.join(word or 'any' for word in words)}"
        if name not in self._sampled:
            self._sampled[name] = sampled = Variable(name, variable.type, variable.storage, variable.span)
            sampled.texture, sampled.sampling = variable.name, sampling
            self.builder.add_global(sampled, where.span)
        return Load(self._sampled[name])

    def _wrapped(
        self, texture: Expression, state: SamplerState, given: Given, how: TextureRead, where: Token
    ) -> Expression:
        """Emulates the border and mirror-once address modes, which WebGPU lacks. The sampler clamps on those axes."""
        assert isinstance(texture.type, Sampler)
        axes = 0 if texture.type.dimension == "Cube" else AXES[texture.type.dimension]
        bordered, mirrored = ([axis for axis in each if axis < axes] for each in (state.bordered, state.mirrored_once))
        if not (bordered or mirrored):
            return how(texture, given)
        given = {role: self.code.share(value, role) for role, value in given.items()}
        how(texture, given)  # for its checks of the arguments
        position = with_kind(given["position"], "float")
        parts = access.scalars(position)
        parts = [self._row("abs", part) if axis in mirrored else part for axis, part in enumerate(parts)]
        value = how(texture, {**given, "position": fold.apply("construct", position.type, *parts)})
        if bordered and ("Gather" in where.value or where.value.endswith("proj")):
            raise where.error(f"'{where.value}' cannot read with a border. Clamp instead, and test the position.")
        border: Expression = fold.apply("construct", VEC4, *map(float_constant, state.border))
        if "reference" in given:
            border = self._row("step", with_kind(given["reference"], "float"), float_constant(state.border[0]))
        for axis in bordered:
            inside = self._share_inside(texture, state, parts[axis], axis, given, where)
            value = self._row("mix", self.conversions.convert(border, value.type), value, inside)
        return value

    def _share_inside(
        self, texture: Expression, state: SamplerState, place: Expression, axis: int, given: Given, where: Token
    ) -> Expression:
        """How much of a sample falls on the texture along one axis, and not on its border."""
        assert isinstance(texture.type, Sampler)
        size = with_kind(access.swizzle(self._size(texture, Constant(INT, 0), where), [axis]), "float")
        texel = place if texture.type.dimension == "2DRect" else self._row("*", place, size)
        if "offset" in given:
            texel = self._row("+", texel, with_kind(access.swizzle(given["offset"], [axis]), "float"))
        if state.sampling.magnify == "nearest":
            return self._row("-", self._row("step", float_constant(0), texel), self._row("step", size, texel))
        share = self._row("+", self._row("min", texel, self._row("-", size, texel)), float_constant(0.5))
        return self._row("clamp", share, float_constant(0), float_constant(1))
