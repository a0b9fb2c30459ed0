"""Declarations of variables and values: `var`, `let` and `const`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.walkers.declarations import DeclarationWalker
from gsnb.compiler.front.walkers.scopes import Pointer
from gsnb.compiler.front.wgsl import abstract, tree
from gsnb.compiler.front.wgsl.expressions import is_fixed
from gsnb.compiler.front.wgsl.names import is_handle
from gsnb.compiler.ir import fold, walk
from gsnb.compiler.ir.nodes import Apply, Constant, Expression

if TYPE_CHECKING:
    from gsnb.compiler.front.wgsl.lowering import WgslLowering  # noqa: F401


class WgslDeclarations(DeclarationWalker["WgslLowering"]):
    def initial(self, node: tree.Binding) -> Expression | None:
        """A binding's value, if it has one, in the type that it declares."""
        name, keyword = node.token, node.keyword.value
        if node.value is None:
            if keyword in ("let", "const") or node.type is None:
                raise name.error(f"'{name.value}' needs a value{'' if keyword in ('let', 'const') else ' or a type'}.")
            return None
        value = self.parts.expressions.value(node.value)
        if is_handle(value.type) and keyword != "let":
            raise node.value.token.error(f"only a 'let' can stand for {self.printer.a(value.type)}.")
        if node.type:
            declared = self.parts.names.named_type(node.type)
            return self.builder.coerce(value, declared, node.value.token.span, f"the value of '{name.value}'")
        return value if keyword == "const" else abstract.concrete(value)

    def declare_binding(self, node: tree.Binding) -> None:
        """Declares a local, or outside functions a `const` or a `var<private>`."""
        name, keyword = node.token, node.keyword.value
        if not self.scopes.is_global and (keyword == "override" or any(w.value != "function" for w in node.space)):
            raise node.keyword.error("this declaration belongs outside functions.")
        if keyword == "let" and node.value and self.parts.expressions.is_pointer(node.value):
            self._declare_pointer(node, node.value)
            return
        since = len(self.code.statements)
        value = self.initial(node)
        if value and keyword == "const":
            value = fold.fold(value)
            if len(self.code.statements) > since or not isinstance(value, Constant):
                reason = f"the value of '{name.value}' is not known until the shader runs"
                raise name.error(f"{reason}, so it cannot be 'const'.")
        if value and (abstract.is_abstract(value.type) or is_handle(value.type)):
            self.scopes.declare(name, value)
        elif value and keyword == "let" and is_fixed(value):
            # Nothing is copied, so an input that is never used need not be in the data.
            self.scopes.declare(name, self._with_pinned_indices(value))
        elif value:
            self.bind_variable(name, value.type, value, constant=keyword != "var")
        elif node.type:
            self.bind_variable(name, self.parts.names.plain_type(node.type, f"'{name.value}'"), None, constant=False)

    def _with_pinned_indices(self, value: Expression) -> Expression:
        if isinstance(value, Apply):
            return walk.map_operands(value, self._with_pinned_indices)
        return self.code.pinned(value)

    def _declare_pointer(self, node: tree.Binding, value: syntax.Node) -> None:
        place = self.parts.expressions.pointed(value, "this")
        declared = self.parts.names.pointed_type(node.type) if node.type else None
        if node.type and (declared is None or declared[1] != place.type):
            raise node.type.token.error(f"this is not the type of a pointer to {self.printer.a(place.type)}.")
        self.scopes.declare(node.token, Pointer(self.code.pinned(place)))
