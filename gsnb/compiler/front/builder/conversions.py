"""Conversions between types. A language's policy says which of them happen without being asked for."""

from __future__ import annotations

from typing import ClassVar

from gsnb.compiler.front.builder.values import width, with_kind
from gsnb.compiler.ir.nodes import Expression
from gsnb.schedule.type_printers import TypePrinter
from gsnb.schedule.types import Kind, Scalar, Type, Vector


class Conversions:
    """GLSL's policy: integers widen, and shapes never change."""

    # Before GLSL 4.00 an int could only become a float, so that is what it prefers.
    kind_costs: ClassVar[dict[tuple[Kind, Kind], int]] = {("int", "float"): 1, ("uint", "float"): 1, ("int", "uint"): 2}

    def cost(self, source: Type, target: Type) -> int | None:
        """0 for the same type, more for a worse fit, and None where there is no implicit conversion."""
        if source == target:
            return 0
        if isinstance(source, Scalar | Vector) and isinstance(target, Scalar | Vector):
            return self.kind_costs.get((source.kind, target.kind)) if width(source) == width(target) else None
        return None

    def convert(self, value: Expression, target: Type) -> Expression:
        """Carries out a conversion that `cost` allows."""
        return with_kind(value, target.kind) if isinstance(target, Scalar | Vector) else value

    def common(self, first: Type, second: Type) -> Type | None:
        """The one of two types that the other converts to more cheaply."""
        choices = ((self.cost(second, first), first), (self.cost(first, second), second))
        possible = [(cost, target) for cost, target in choices if cost is not None]
        return min(possible, key=lambda choice: choice[0])[1] if possible else None

    def advice(self, source: Type, target: Type, printer: TypePrinter) -> str:
        """A sentence on how to convert by hand, if that is simple."""
        have, want = width(source), width(target)
        if have is None or want is None:
            return ""
        if have in (1, want):
            return f" Convert it with {printer.name(target)}(...)."
        if have > want:
            return f" Pick components with .{'xyzw'[:want]}."
        missing = "components" if want - have > 1 else "component"
        return f" Add the missing {missing}, as in {printer.name(target)}(value{', 1' * (want - have)})."


GLSL_CONVERSIONS = Conversions()
