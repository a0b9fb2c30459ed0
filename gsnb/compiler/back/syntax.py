"""WGSL expression text, with only the brackets that its grammar needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

_UNARY = frozenset({"", "unary"})
_PRODUCT = _UNARY | {"*", "/", "%"}
_SUM = _PRODUCT | {"+", "-"}
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})
_CONDITION = _SUM | _COMPARISONS

# What may stand bare to the left and to the right of each operator. WGSL gives most pairs no precedence at all.
_BARE: dict[str, tuple[frozenset[str], frozenset[str]]] = {
    **dict.fromkeys("*/%", (_PRODUCT, _UNARY)),
    **dict.fromkeys("+-", (_SUM, _PRODUCT)),
    **dict.fromkeys(("<<", ">>"), (_UNARY, _UNARY)),
    **dict.fromkeys(_COMPARISONS, (_SUM, _SUM)),
    **{symbol: (_UNARY | {symbol}, _UNARY) for symbol in "&|^"},
    **{symbol: (_CONDITION | {symbol}, _CONDITION) for symbol in ("&&", "||")},
}


class Code(NamedTuple):
    """`operator` is the outermost one: a symbol, "unary", or nothing."""

    text: str
    operator: str = ""

    def tight(self) -> str:
        """The text, fit to be followed by an index or to stand beside any operator."""
        return f"({self.text})" if self.operator else self.text


def unary(symbol: str, operand: Code) -> Code:
    return Code(symbol + operand.tight(), "unary")


def binary(left: Code, symbol: str, right: Code) -> Code:
    bare_left, bare_right = _BARE[symbol]
    first = left.text if left.operator in bare_left else f"({left.text})"
    second = right.text if right.operator in bare_right else f"({right.text})"
    return Code(f"{first} {symbol} {second}", symbol)


def listed(arguments: Sequence[Code]) -> list[str]:
    """Arguments that can share a list: WGSL would read `f(a < b, c > d)` as a template."""
    closes = sum(">" in argument.text for argument in arguments)
    return [
        f"({text})" if operator in ("<", "&&", "||") and closes > (">" in text) else text
        for text, operator in arguments
    ]


def call(function: str, *arguments: Code) -> Code:
    return Code(f"{function}({', '.join(listed(arguments))})")
