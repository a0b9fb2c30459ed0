"""What hull and domain shaders declare in their attributes, and the outputs of a hull shader's two functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.layout_settings import LayoutSetting
from gsnb.compiler.front.builder.values import float_constant, holds_only_floats, zero
from gsnb.compiler.front.hlsl import semantics
from gsnb.compiler.front.hlsl.conversions import ComponentsByRow
from gsnb.compiler.front.hlsl.outputs import Leaf, position_key
from gsnb.compiler.front.hlsl.parser import HlslFunction
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Constant, Expression, Load, Storage, Variable
from gsnb.schedule.stages import MAX_LEVEL, MAX_PATCH_SIZE, TessellationLayout
from gsnb.schedule.types import FLOAT, Array, scalar_count
from gsnb.schedule.vertex_layout import Varying

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering

Results: TypeAlias = Sequence[tuple[Leaf, Expression]]

_DOMAINS = {"tri": "triangles", "quad": "quads", "isoline": "isolines"}
_SPACINGS = {
    **dict.fromkeys(("integer", "pow2"), "equal_spacing"),
    **{name: f"{name}_spacing" for name in ("fractional_odd", "fractional_even")},
}
# Direct3D's v runs downward and OpenGL's upward, so they call the same order of corners by opposite names.
_WINDINGS = {"triangle_cw": "ccw", "triangle_ccw": "cw", "line": "ccw", "point": "ccw"}
_LEVELS = {"SV_TessFactor": ("gl_TessLevelOuter", 4), "SV_InsideTessFactor": ("gl_TessLevelInner", 2)}


def patch_varying(leaf: Leaf) -> Varying:
    """Patch constants have semantics of their own, which control points may use too."""
    return Varying(f"{leaf.key} of the patch", per_patch=True)


def attribute_argument(function: HlslFunction, name: str, example: str) -> syntax.Node:
    attribute = function.attributes.get(name)
    if attribute is None or len(attribute.arguments) != 1:
        raise (attribute or function).token.error(f"'{function.token.value}' needs [{name}({example})] or the like.")
    return attribute.arguments[0]


class HlslPatches(Walker["HlslLowering"]):
    def __init__(self, parts: HlslLowering) -> None:
        super().__init__(parts)
        self._input_size = LayoutSetting[int]("size of the InputPatch")
        self._output_size = LayoutSetting[int]("number of output control points")
        self._layout = TessellationLayout()
        self._control_points: dict[str, Variable] = {}  # the hull shader's outputs, by key
        self._max_factor: Expression | None = None
        self._is_pow2 = False

    @property
    def layout(self) -> TessellationLayout:
        return replace(self._layout, vertices=self._output_size.value, patch_size=self._input_size.value)

    def declare_attributes(self, node: HlslFunction) -> None:
        domain = _choice(node, "domain", _DOMAINS)
        self._layout = TessellationLayout(_DOMAINS[domain])
        if self.builder.stage == "tess_evaluation":
            return
        spacing, topology = _choice(node, "partitioning", _SPACINGS), _choice(node, "outputtopology", _WINDINGS)
        if topology != "point" and (topology == "line") != (domain == "isoline"):
            raise node.attributes["outputtopology"].token.error(f'the domain "{domain}" cannot give "{topology}".')
        self._layout = TessellationLayout(
            _DOMAINS[domain], _SPACINGS[spacing], _WINDINGS[topology], topology == "point"
        )
        self._is_pow2 = spacing == "pow2"
        points = attribute_argument(node, "outputcontrolpoints", "3")
        count = self.parts.expressions.whole_number(points, "outputcontrolpoints", range(MAX_PATCH_SIZE + 1))
        self._output_size.declare(max(count, 1), points.token.span)
        if "maxtessfactor" in node.attributes:
            given = attribute_argument(node, "maxtessfactor", "16.0")
            constant = self.code.constant(lambda: self.parts.expressions.value(given))
            most = constant and self.builder.coerce(constant, FLOAT, given.token.span, "maxtessfactor")
            if not (isinstance(most, Constant) and isinstance(most.value, float) and most.value >= 1):
                raise given.token.error(f"maxtessfactor must be a constant from 1 to {MAX_LEVEL}.")
            self._max_factor = most

    def declare_patch(self, name: Token, size: int) -> None:
        """Notes an entry point's parameter of the type `name`, which holds `size` control points."""
        is_input = name.value == "InputPatch"
        if is_input and self.builder.stage == "tess_evaluation":
            raise name.error("a domain shader takes the hull shader's control points as an OutputPatch.")
        (self._input_size if is_input else self._output_size).declare(size, name.span)

    def control_points(self, leaf: Leaf) -> Expression:
        """What the hull function gave for a member of the patch-constant function's OutputPatch."""
        output = self._control_points.get(leaf.key)
        if output is None or output.type != Array(leaf.type, self._output_size.value):
            raise leaf.where.error(f"the hull shader gives no {self.printer.name(leaf.type)} as {leaf.key}.")
        return Load(output)

    def store_control_point(self, results: Results, number: Expression) -> None:
        position = position_key([leaf for leaf, _ in results])
        for leaf, value in results:
            if leaf.key in self._control_points:
                raise leaf.where.error(f"two members are both {leaf.key}. Each needs a semantic of its own.")
            varying = Varying(leaf.key, "gl_Position" if leaf.key == position else None)
            declared = Array(leaf.type, self._output_size.value)
            output = self.parts.outputs.add_varying(leaf, declared, Storage.OUTPUT, varying)
            self._control_points[leaf.key] = output
            self.code.assign(access.element(Load(output), number), value, leaf.where.span)

    def store_constants(self, results: Results, function: Token) -> None:
        """The domain shader gets the factors as they were written, and the tessellator limited and rounded."""
        for leaf, value in results:
            output = self.parts.outputs.add_varying(leaf, leaf.type, Storage.OUTPUT, patch_varying(leaf))
            self.code.assign(Load(output), value, leaf.where.span)
        for (semantic, (system, room)), needed in zip(_LEVELS.items(), self._layout.levels, strict=True):
            numbered = {
                number: value
                for leaf, value in results
                for name, number in [semantics.split(leaf.semantic or "")]
                if name == semantic.upper() and holds_only_floats(leaf.type)
            }
            parts = [numbered[number] for number in sorted(numbered)]
            if (given := sum(scalar_count(part.type) for part in parts)) != needed:
                wanted = f"`float factors[{needed}] : {semantic};`" if needed else f"no {semantic}"
                domain = next(name for name, own in _DOMAINS.items() if own == self._layout.domain)
                raise function.error(f"for the domain \"{domain}\" '{function.value}' must give {wanted}, not {given}.")
            factors = ComponentsByRow(self.code, parts)
            levels = [self._level(factors.take(FLOAT)) for _ in range(needed)] + [zero(FLOAT)] * (room - needed)
            varying = Varying(system, system, per_patch=True)
            output = Variable(system, Array(FLOAT, room), Storage.OUTPUT, function.span, varying=varying)
            self.builder.add_global(output, function.span)
            self.code.assign(Load(output), fold.apply("construct", output.type, *levels), function.span)

    def _level(self, factor: Expression) -> Expression:
        """Each step is a comparison, which leaves a factor of zero or NaN as it is, to drop its patch."""
        row = self.builder.row
        if self._max_factor:
            factor = self.code.share(factor, "factor")
            factor = fold.apply("select", FLOAT, row(">", factor, self._max_factor), self._max_factor, factor)
        if self._is_pow2:
            level = factor = self.code.share(factor, "factor")
            for power in range(1, MAX_LEVEL.bit_length()):
                is_above = row(">", factor, float_constant(2 ** (power - 1)))
                level = fold.apply("select", FLOAT, is_above, float_constant(2**power), level)
            return level
        return factor


def _choice(function: HlslFunction, name: str, choices: Mapping[str, str]) -> str:
    given = attribute_argument(function, name, f'"{next(iter(choices))}"').token
    if (word := given.value.strip('"').lower()) not in choices:
        listed = ", ".join(f'"{choice}"' for choice in choices)
        raise given.error(f"the {name} must be one of {listed}.")
    return word
