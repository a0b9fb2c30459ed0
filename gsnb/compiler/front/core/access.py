"""Parts of values, in the one form that the IR allows: folded where constant, with a Swizzle only as the last link."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.core.conversions import width
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Constant, Expression, Index, Load, Member, Storage, Swizzle
from gsnb.errors import suggestion
from gsnb.schedule.types import INT, UINT, Array, Matrix, Scalar, Struct, Vector, element_type, vector

_COMPONENT_SETS = ("xyzw", "rgba", "stpq")


def _is_constant(value: Expression) -> bool:
    return isinstance(value, Constant) or (isinstance(value, Load) and value.variable.storage is Storage.CONSTANT)


def swizzle(base: Expression, components: Sequence[int]) -> Expression:
    assert isinstance(base.type, Scalar | Vector)
    result = vector(base.type.kind, len(components))
    if list(components) == list(range(width(base.type) or 1)):
        return base
    if isinstance(base.type, Scalar):
        return fold.apply("construct", result, base)
    if isinstance(base, Swizzle):
        return swizzle(base.base, [base.components[component] for component in components])
    picked = Swizzle(result, base, tuple(components))
    return fold.fold(picked) if _is_constant(base) else picked


def element(base: Expression, index: Expression | int) -> Expression:
    index = Constant(INT, index) if isinstance(index, int) else index
    if isinstance(base.type, Vector) and isinstance(index, Constant) and isinstance(index.value, int):
        return swizzle(base, [index.value])
    if isinstance(base, Swizzle):
        order = Constant(Vector("int", len(base.components)), base.components)
        return element(base.base, Index(INT, order, index))
    part = Index(element_type(base.type), base, index)
    return fold.fold(part) if _is_constant(base) and isinstance(index, Constant) else part


def member(base: Expression, position: int) -> Expression:
    assert isinstance(base.type, Struct)
    part = Member(base.type.members[position][1], base, position)
    return fold.fold(part) if _is_constant(base) else part


def length(value: Expression) -> int | None:
    """How many parts indexing can reach, if that is known."""
    match value.type:
        case Vector(_, count) | Matrix(count) | Array(_, int(count)):
            return count
    return None


def checked_element(base: Expression, index: Expression, bracket: Token, where: Token) -> Expression:
    if not isinstance(base.type, Vector | Matrix | Array):
        raise bracket.error(f"{article(base.type)} cannot be indexed.")
    if index.type not in (INT, UINT):
        advice = " Convert it with int(...)." if isinstance(index.type, Scalar) else ""
        raise where.error(f"an index must be an int or a uint, not {article(index.type)}.{advice}")
    if isinstance(index, Constant) and isinstance(index.value, int):
        count = length(base)
        if index.value < 0 or (count is not None and index.value >= count):
            allowed = "starts at 0" if count is None else f"runs from 0 to {count - 1}"
            raise where.error(f"index {index.value} is out of range: here it {allowed}.")
    return element(base, index)


def checked_field(base: Expression, name: Token) -> Expression:
    text = name.value
    if isinstance(base.type, Struct):
        names = [member_name for member_name, _ in base.type.members]
        if text not in names:
            raise name.error(no_member(f"'{base.type}'", text, names))
        return member(base, names.index(text))
    size = width(base.type)
    if size is None:
        advice = " Index it first." if isinstance(base.type, Array | Matrix) else ""
        raise name.error(f"{article(base.type)} has no member '{text}'.{' Add ().' if text == 'length' else advice}")
    letters = next((letters[:size] for letters in _COMPONENT_SETS if text[0] in letters), "xyzw"[:size])
    if len(text) > 4 or not set(text) <= set(letters):
        rule = f"Pick up to four of {', '.join(letters)}."
        raise name.error(f"{article(base.type)} has no '.{text}'. {'Use length(...).' if text == 'length' else rule}")
    return swizzle(base, [letters.index(letter) for letter in text])


def no_member(owner: str, name: str, names: Sequence[str]) -> str:
    return f"{owner} has no member '{name}'.{suggestion(name, names) or ' It has ' + ', '.join(names[:12]) + '.'}"


def article(thing: object) -> str:
    text = str(thing)
    return f"{'an' if text[0] in 'aeioAEIO' else 'a'} {text}"
