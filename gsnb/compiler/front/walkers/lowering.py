"""What the parts that lower one stage share: the names in scope, and the way to reach each other."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar

from gsnb.compiler.front.builder.constructors import Constructors
from gsnb.compiler.front.builder.flow import ControlFlow
from gsnb.compiler.front.builder.operators import Operators
from gsnb.compiler.front.builder.typed import BuilderPart, TypedBuilder
from gsnb.compiler.front.walkers.marking import Marker
from gsnb.compiler.front.walkers.scopes import Scopes
from gsnb.compiler.ir.nodes import Function
from gsnb.schedule.types import Type

if TYPE_CHECKING:
    from gsnb.compiler.front.walkers.calls import CallWalker
    from gsnb.compiler.front.walkers.declarations import DeclarationWalker
    from gsnb.compiler.front.walkers.expressions import ExpressionWalker
    from gsnb.compiler.front.walkers.names import NameResolver
    from gsnb.compiler.front.walkers.statements import StatementWalker


class Lowering:
    """What the parts share. A language's subclass makes the parts."""

    operators: Operators
    constructors: Constructors
    names: NameResolver[Any]
    expressions: ExpressionWalker[Any]
    calls: CallWalker[Any]
    declarations: DeclarationWalker[Any]
    statements: StatementWalker[Any]

    def __init__(self, builder: TypedBuilder) -> None:
        self.builder = builder
        self.flow = ControlFlow(builder)
        self.scopes = Scopes()
        self.marker = Marker(self)
        self.functions: dict[str, list[Function]] = {}  # the user's, with their overloads

    def is_opaque(self, value_type: Type) -> bool:
        """Whether the numbers in a value of this type are only the compiler's own."""
        return False


Parts = TypeVar("Parts", bound=Lowering)


class Walker(BuilderPart, Generic[Parts]):
    """A part that reads syntax. It reaches the other parts of its language's `Lowering` as `self.parts`."""

    def __init__(self, parts: Parts) -> None:
        super().__init__(parts.builder)
        self.parts, self.scopes = parts, parts.scopes
