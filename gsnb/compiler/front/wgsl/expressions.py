"""Parts of values, and pointers to them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.access import seen_through
from gsnb.compiler.front.builder.typed import located
from gsnb.compiler.front.builder.values import with_kind
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.walkers.expressions import ExpressionWalker
from gsnb.compiler.front.walkers.scopes import Pointer
from gsnb.compiler.front.wgsl import abstract, tree
from gsnb.compiler.front.wgsl.names import is_handle
from gsnb.compiler.ir import walk
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Index, Storage
from gsnb.errors import ShaderError
from gsnb.schedule.types import Array, Scalar, Struct, Type, Vector, part_types, scalar_count

if TYPE_CHECKING:
    from gsnb.compiler.front.wgsl.language import WgslLowering

_UNCHANGING = (Storage.CONSTANT, Storage.INPUT)


class WgslExpressions(ExpressionWalker["WgslLowering"]):
    """A uniform or input struct is a constructor over one IR variable per member. Taking a member picks that one."""

    reads_target_first = True

    def __init__(self, parts: WgslLowering) -> None:
        super().__init__(parts)
        # Both are by the id of a value, and hold that value, so that no id is used again. With it comes, for an array
        # of input vertices, a struct of the arrays that hold its members; and for an abstract array, its stored copy.
        self.vertex_arrays: dict[int, tuple[Expression, Expression]] = {}
        self._tables: dict[int, tuple[Expression, Expression]] = {}

    def expression(self, node: syntax.Node) -> Expression | None:
        try:
            return super().expression(node)
        except ShaderError:
            with located(node.token.span):  # only now, since a span for every node would slow compiling down
                raise

    def value(self, node: syntax.Node) -> Expression:
        result = super().value(node)
        if isinstance(result, Apply | Constant) and isinstance(result.type, Array | Struct):
            # A named constant is written out at each use, so each use counts against the size limits.
            self.builder.check_size(result.type, Storage.CONSTANT, node.token.span)
        return result

    def other_expression(self, node: syntax.Node) -> Expression | None:
        if isinstance(node, tree.Dereference):
            return self.pointed(node.operand, "what follows '*'")
        if isinstance(node, tree.AddressOf):
            raise node.token.error("this is a pointer, but a value is needed here.")
        self.parts.names.named_type(node)
        raise node.token.error(f"'{node.token.value}' is a type. To make a value of it, add (...).")

    def is_pointer(self, node: syntax.Node) -> bool:
        named = isinstance(node, syntax.Name) and isinstance(self.scopes.find(node.token.value), Pointer)
        return named or isinstance(node, tree.AddressOf)

    def pointed(self, node: syntax.Node, what: str) -> Expression:
        """The place that a pointer leads to."""
        if isinstance(node, tree.AddressOf):
            place = self.operand(node.operand)
            self._check_is_variable(node.operand, place, "has no address")
            return place
        pointer = self.scopes.find(node.token.value) if isinstance(node, syntax.Name) else None
        if not isinstance(pointer, Pointer):
            self.operand(node)
            raise node.token.error(f"{what} must be a pointer. Take a variable's address with '&'.")
        return pointer.place

    def _base(self, node: syntax.Node) -> Expression:
        return self.pointed(node, "this") if self.is_pointer(node) else self.operand(node)

    def field(self, node: syntax.FieldAccess) -> Expression:
        base = self._base(node.base)
        if is_handle(base.type):
            raise node.token.error(f"{self.printer.a(base.type)} has no members.")
        if isinstance(base.type, Scalar):
            raise node.token.error(f"{self.printer.a(base.type)} has no components.")
        part = self.builder.field(base, node.token.value, node.token.span)
        return seen_through(part) if isinstance(base.type, Struct) else _like(base, part)

    def subscript(self, node: syntax.Subscript) -> Expression:
        assert node.index is not None
        base, since = self._base(node.base), len(self.code.statements)
        index = self.index_value(node.index)
        if abstract.is_abstract(base.type) and not isinstance(index, Constant):
            base = self._table(node.base, base)
        kept = self.code.keep_place(base, since)
        part = self.builder.element(kept, index, node.token.span, node.index.token.span)
        if id(base) in self.vertex_arrays:
            self.builder.check_size(part.type, Storage.INPUT, node.token.span)
            return vertex_of(self.vertex_arrays[id(base)][1], self.code.share(index, "corner"), part.type)
        return _like(base, part)

    def _table(self, node: syntax.Node, value: Expression) -> Expression:
        """An abstract array is stored once, under its name, if it is ever indexed while the shader runs."""
        if id(value) not in self._tables:
            name, table = _root(node).token, abstract.concrete(value)
            assert isinstance(table, Constant)
            self._tables[id(value)] = value, self.builder.named_constant(name.value, table, name.span)
        return self._tables[id(value)][1]

    def index_value(self, node: syntax.Node) -> Expression:
        return abstract.concrete(self.value(node))

    def _check_is_variable(self, node: syntax.Node, place: Expression, consequence: str) -> None:
        root, variable = _root(node), walk.root_variable(place)
        if self.is_pointer(root):
            return
        if not isinstance(root, syntax.Name):
            raise root.token.error(f"this is not a variable, so it {consequence}.")
        is_var = variable and variable not in self.builder.read_only and variable.storage not in _UNCHANGING
        is_uniform = isinstance(place, Apply) and all(each.storage is Storage.UNIFORM for each in walk.loaded(place))
        if not (is_var or is_uniform):
            raise root.token.error(f"'{root.token.value}' is not a 'var', so it {consequence}.")

    def check_writable(self, node: syntax.Node, place: Expression) -> None:
        self._check_is_variable(node, place, "cannot be changed")
        name = syntax.Name(_root(node).token)
        # A flattened uniform is refused as its first member is.
        while isinstance(place, Apply):
            place = place.arguments[0]
        super().check_writable(syntax.FieldAccess(node.token, name), place)


def vertex_of(arrays: Expression, index: Expression, vertex_type: Type) -> Expression:
    """One input vertex. `arrays` has an array over the vertices for each member that the vertex stage feeds."""
    pairs = zip(walk.operands(arrays), part_types(vertex_type), strict=True)
    return Apply(vertex_type, "construct", tuple(value_at(array, index, wanted) for array, wanted in pairs))


def value_at(array: Expression, index: Expression, wanted: Type) -> Expression:
    """An input's value at one vertex. An input that is no array has one value for the whole primitive."""
    value = Index(array.type.element, array, index) if isinstance(array.type, Array) else array
    return value if value.type == wanted else with_kind(value, "uint")


def is_fixed(value: Expression) -> bool:
    """Whether the value is a struct made only of inputs and uniforms, so that it can be read where it is used."""
    is_struct = isinstance(value, Apply) and value.operation == "construct" and isinstance(value.type, Struct)
    return is_struct and all(_is_fixed_part(part) for part in walk.operands(value))


def _is_fixed_part(part: Expression) -> bool:
    root = walk.root_variable(part)
    is_given = root is not None and root.storage in (Storage.INPUT, Storage.UNIFORM)
    return is_given or isinstance(part, Constant) or is_fixed(part)


def _root(node: syntax.Node) -> syntax.Node:
    """What a chain of accesses starts from. `*&a` starts from `a`."""
    while isinstance(node, syntax.FieldAccess | syntax.Subscript | tree.Dereference | tree.AddressOf):
        node = node.base if isinstance(node, syntax.FieldAccess | syntax.Subscript) else node.operand
    return node


def _like(whole: Expression, part: Expression) -> Expression:
    """A part of an abstract vector is abstract too."""
    if isinstance(whole.type, Vector) and isinstance(part, Constant):
        return Constant(abstract.resized(whole.type, scalar_count(part.type)), part.value)
    return part
