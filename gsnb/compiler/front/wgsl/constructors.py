"""Values made by naming a type, with or without its template list."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.constructors import construct_numeric, zero
from gsnb.compiler.front.core.context import check_nesting, is_unsized
from gsnb.compiler.front.core.conversions import width, with_kind
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.wgsl import abstract
from gsnb.compiler.front.wgsl.places import Places
from gsnb.compiler.front.wgsl.types import is_handle
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Expression, Storage
from gsnb.schedule.types import FLOAT, Array, Matrix, Scalar, Struct, Type, Vector, element_type, scalar_count


class Constructors(Places):
    def inferred_type(self, generator: Token, arguments: Sequence[Expression]) -> Type:
        """What `vec3(...)`, `mat2x2(...)` or `array(...)` makes."""
        name, types = generator.value, [argument.type for argument in arguments]
        if name.startswith("mat"):
            return Matrix(int(name[3]), int(name[5]))
        if name.startswith("vec"):
            scalars = [abstract.resized(part, 1) if isinstance(part, Vector) else part for part in types]
            component = self._common(scalars or [abstract.AbstractScalar("int")], generator)
            if not isinstance(component, Scalar):
                raise generator.error(f"a vector cannot be made from {article(component)}.")
            return abstract.resized(component, int(name[3]))
        if name != "array" or not types:
            raise generator.error(f"'{name}' needs a type in angle brackets here.")
        array = Array(self._common(types, generator), len(types))
        check_nesting(array, generator)
        return array

    def _common(self, types: Sequence[Type], where: Token) -> Type:
        found = types[0]
        for other in types[1:]:
            common = self.conversions.common(found, other)
            if common is None:
                raise where.error(f"the parts must have one type, but here are {article(found)} and {article(other)}.")
            found = common
        return found

    def construct(self, target: Type, arguments: Sequence[Expression], where: Token) -> Expression:
        if is_handle(target) or is_unsized(target):
            raise where.error(f"{article(target)} cannot be made in a shader.")
        if not arguments:
            self.check_size(target, Storage.CONSTANT, where)
            return zero(target)
        if isinstance(target, Array | Struct):
            return self.compose(target, arguments, where)
        first = arguments[0]
        if isinstance(target, Scalar | Vector) and len(arguments) == 1 and width(first.type) == width(target):
            return (
                abstract.converted(first, target) if abstract.is_abstract(first.type) else with_kind(first, target.kind)
            )
        if isinstance(target, Vector):
            return self._vector(target, arguments, where)
        if isinstance(target, Matrix):
            return self._matrix(target, arguments, where)
        given = article(first.type) if len(arguments) == 1 else f"{len(arguments)} values"
        raise where.error(f"{article(target)} cannot be made from {given}.")

    def _vector(self, target: Vector, arguments: Sequence[Expression], where: Token) -> Expression:
        shown = article(abstract.concrete_type(target))
        what = f"each part of {shown}"
        parts = [self.coerce(part, abstract.resized(target, width(part.type) or 1), where, what) for part in arguments]
        count = sum(scalar_count(part.type) for part in parts)
        if count not in (1, target.size):
            raise where.error(f"{shown} has {target.size} components, but got {count}.")
        return fold.apply("construct", target, *parts)

    def _matrix(self, target: Matrix, arguments: Sequence[Expression], where: Token) -> Expression:
        if [argument.type for argument in arguments] == [target]:
            return arguments[0]
        if len(arguments) not in (target.columns, scalar_count(target)):
            parts = f"{target.columns} columns or {scalar_count(target)} numbers"
            raise where.error(f"{article(target)} is made from {parts}, but got {len(arguments)}.")
        part = element_type(target) if len(arguments) == target.columns else FLOAT
        converted = [self.coerce(argument, part, where, f"each part of {article(target)}") for argument in arguments]
        return construct_numeric(self.builder, target, converted, where)
