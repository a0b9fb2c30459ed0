"""Values made by naming a type, with or without its template list."""

from __future__ import annotations

from collections.abc import Sequence

from gsnb.compiler.front.builder.constructors import Constructors
from gsnb.compiler.front.builder.typed import check_nesting
from gsnb.compiler.front.builder.values import is_unsized, width, with_kind, zero
from gsnb.compiler.front.wgsl import abstract
from gsnb.compiler.front.wgsl.names import is_handle
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Expression, Storage
from gsnb.errors import ShaderError, Span
from gsnb.schedule.types import FLOAT, Array, Matrix, Scalar, Struct, Type, Vector, element_type, scalar_count


class WgslConstructors(Constructors):
    def inferred_type(self, name: str, arguments: Sequence[Expression], span: Span) -> Type:
        """What `vec3(...)`, `mat2x2(...)` or `array(...)` makes."""
        types = [argument.type for argument in arguments]
        if name.startswith("mat"):
            return Matrix(int(name[3]), int(name[5]))
        if name.startswith("vec"):
            scalars = [abstract.resized(part, 1) if isinstance(part, Vector) else part for part in types]
            component = self._common(scalars or [abstract.AbstractScalar("int")], span)
            if not isinstance(component, Scalar):
                raise ShaderError(f"a vector cannot be made from {self.printer.a(component)}.", span)
            return abstract.resized(component, int(name[3]))
        if name != "array" or not types:
            raise ShaderError(f"'{name}' needs a type in angle brackets here.", span)
        array = Array(self._common(types, span), len(types))
        check_nesting(array, span)
        return array

    def _common(self, types: Sequence[Type], span: Span) -> Type:
        found = types[0]
        for other in types[1:]:
            common = self.conversions.common(found, other)
            if common is None:
                both = f"{self.printer.a(found)} and {self.printer.a(other)}"
                raise ShaderError(f"the parts must have one type, but here are {both}.", span)
            found = common
        return found

    def construct(self, target: Type, arguments: Sequence[Expression], span: Span) -> Expression:
        if is_handle(target) or is_unsized(target):
            raise ShaderError(f"{self.printer.a(target)} cannot be made in a shader.", span)
        if not arguments:
            self.builder.check_size(target, Storage.CONSTANT, span)
            return zero(target)
        if isinstance(target, Array | Struct):
            return self.compose(target, arguments, span)
        first = arguments[0]
        if isinstance(target, Scalar | Vector) and len(arguments) == 1 and width(first.type) == width(target):
            is_abstract = abstract.is_abstract(first.type)
            return abstract.converted(first, target) if is_abstract else with_kind(first, target.kind)
        if isinstance(target, Vector):
            return self._vector(target, arguments, span)
        if isinstance(target, Matrix):
            return self._matrix(target, arguments, span)
        given = self.printer.a(first.type) if len(arguments) == 1 else f"{len(arguments)} values"
        raise ShaderError(f"{self.printer.a(target)} cannot be made from {given}.", span)

    def _vector(self, target: Vector, arguments: Sequence[Expression], span: Span) -> Expression:
        shown = self.printer.a(abstract.concrete_type(target))
        what, coerce = f"each part of {shown}", self.builder.coerce
        parts = [coerce(part, abstract.resized(target, width(part.type) or 1), span, what) for part in arguments]
        count = sum(scalar_count(part.type) for part in parts)
        if count not in (1, target.size):
            raise ShaderError(f"{shown} has {target.size} components, but got {count}.", span)
        return fold.apply("construct", target, *parts)

    def _matrix(self, target: Matrix, arguments: Sequence[Expression], span: Span) -> Expression:
        if [argument.type for argument in arguments] == [target]:
            return arguments[0]
        if len(arguments) not in (target.columns, scalar_count(target)):
            parts = f"{target.columns} columns or {scalar_count(target)} numbers"
            raise ShaderError(f"{self.printer.a(target)} is made from {parts}, but got {len(arguments)}.", span)
        part = element_type(target) if len(arguments) == target.columns else FLOAT
        what = f"each part of {self.printer.a(target)}"
        return self.numeric(target, [self.builder.coerce(argument, part, span, what) for argument in arguments], span)
