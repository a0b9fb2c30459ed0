"""Constant folding, in the 32-bit arithmetic that the GPU would use."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gsnb.compiler.ir.builtins import ROWS
from gsnb.compiler.ir.builtins.rows import Numbers, components, kind_of
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Index, Link, Load, Member, Storage, Swizzle
from gsnb.compiler.ir.walk import map_operands
from gsnb.schedule.types import BOOL, DTYPES, Array, Matrix, Scalar, Type, Value, Vector, part_types

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def zero(value_type: Type) -> Value:
    if isinstance(value_type, Scalar):
        return {"bool": False, "int": 0, "uint": 0, "float": 0.0}[value_type.kind]
    if isinstance(value_type, Array):
        return (zero(value_type.element),) * (value_type.length or 0)
    return tuple(map(zero, part_types(value_type)))


def last_index(container: Type) -> int | None:
    """None for the array that ends a buffer."""
    if isinstance(container, Array):
        return container.length and container.length - 1
    return len(part_types(container)) - 1


def part_number(link: Link) -> int:
    """Which part a member, a component or a constant index picks. An index out of range takes the last, as when run."""
    if not isinstance(link, Index):
        return link.index if isinstance(link, Member) else link.components[0]
    assert isinstance(link.index, Constant) and isinstance(link.index.value, int)
    last = last_index(link.base.type)
    # No buffer holds this many elements, and multiplying it by a stride must not overflow.
    return min(link.index.value & 0xFFFFFFFF, (1 << 28) if last is None else last)


def apply(operation: str, result: Type, *arguments: Expression) -> Expression:
    """An Apply, or its Constant where the arguments are constant."""
    return outermost(Apply(result, operation, arguments))


def converted(value: Expression, wanted: Type) -> Expression:
    return value if value.type == wanted else apply("convert", wanted, value)


def negated(condition: Expression) -> Expression:
    """Only a comparison of integers turns into its opposite, since a NaN fails both."""
    match condition:
        case Apply(_, "!", (operand,)):
            return operand
        case Apply(_, operation, sides) if operation in _OPPOSITES and kind_of(sides[0].type) != "float":
            return Apply(BOOL, _OPPOSITES[operation], sides)
    return apply("!", BOOL, condition)


def outermost(expression: Expression) -> Expression:
    """Folds an expression whose operands are folded already."""
    if not isinstance(expression, Apply):
        return _constant(expression) or expression
    operation, arguments = expression.operation, expression.arguments
    if operation in ("select", "&&", "||") and isinstance(first := _constant(arguments[0]), Constant):
        if operation != "select":
            return first if first.value == (operation == "||") else arguments[1]
        if isinstance(first.type, Scalar):
            return arguments[1 if first.value else 2]
    constants = []
    for argument in arguments:
        constant = _constant(argument)
        if constant is None:
            return expression
        constants.append(constant)
    value = None if expression.hidden else _evaluate(operation, expression.type, constants)
    return expression if value is None else Constant(expression.type, value)


def fold(expression: Expression) -> Expression:
    """Folds a whole tree. A named table keeps its name where it is indexed by a value that is not constant."""
    folded = _fold_operations(expression)
    return _constant(folded) or folded


def _fold_operations(expression: Expression) -> Expression:
    match expression:
        case Constant() | Load():
            return expression
        case Apply():
            return outermost(map_operands(expression, fold))
        case Index():
            return Index(expression.type, _fold_operations(expression.base), fold(expression.index))
    return map_operands(expression, _fold_operations)


def _constant(chain: Expression) -> Constant | None:
    """The value of a constant, or of a part of one."""
    match chain:
        case Constant():
            return chain
        case Load(variable) if variable.storage is Storage.CONSTANT and variable.initializer is not None:
            return Constant(variable.type, variable.initializer)
        case Index() if (index := _constant(chain.index)) and (base := _constant(chain.base)):
            return Constant(chain.type, components(base.value)[part_number(Index(chain.type, base, index))])
        case Member() if base := _constant(chain.base):
            return Constant(chain.type, components(base.value)[chain.index])
        case Swizzle() if base := _constant(chain.base):
            picked = tuple(components(base.value)[component] for component in chain.components)
            return Constant(chain.type, picked if len(picked) > 1 else picked[0])
    return None


def _evaluate(operation: str, result: Type, arguments: Sequence[Constant]) -> Value | None:
    if operation == "construct":
        return _construct(result, arguments)
    if operation in ("==", "!="):
        return _equal(arguments[0].value, arguments[1].value) == (operation == "==")
    with np.errstate(all="ignore"):
        if operation == "select":
            return _to_value(np.where(*map(_to_numbers, arguments)), result)
        if operation == "convert":
            return _to_value(_convert(_to_numbers(arguments[0]), result), result)
        evaluate = ROWS[operation].evaluate if operation in ROWS else None
        return _to_value(evaluate(*map(_to_numbers, arguments)), result) if evaluate else None


def _construct(result: Type, arguments: Sequence[Constant]) -> Value:
    if not arguments:
        return zero(result)
    if isinstance(result, Scalar):
        return arguments[0].value
    if isinstance(result, Vector):
        scalars = tuple(scalar for argument in arguments for scalar in components(argument.value))
        return scalars * result.size if len(scalars) == 1 else scalars
    return tuple(argument.value for argument in arguments)


def _equal(left: Value, right: Value) -> bool:
    # Python's tuples would call a NaN equal to itself.
    if isinstance(left, tuple) and isinstance(right, tuple):
        return all(map(_equal, left, right))
    return left == right


def _convert(numbers: Numbers, result: Type) -> Numbers:
    dtype = DTYPES[kind_of(result)]
    if numbers.dtype.kind == "f" and issubclass(dtype, np.integer):
        # Out of range, WGSL gives the nearest integer that is also a float.
        limits = np.iinfo(dtype)
        return np.clip(np.nan_to_num(numbers), limits.min, np.nextafter(np.float32(limits.max), np.float32(0)))
    return numbers


def _to_numbers(constant: Constant) -> Numbers:
    return np.array(constant.value, DTYPES[kind_of(constant.type)])


def _to_value(numbers: Numbers, value_type: Type) -> Value:
    listed = np.asarray(numbers).astype(DTYPES[kind_of(value_type)]).tolist()
    if isinstance(value_type, Matrix):
        return tuple(map(tuple, listed))
    value: Value = tuple(listed) if isinstance(value_type, Vector) else listed
    return value
