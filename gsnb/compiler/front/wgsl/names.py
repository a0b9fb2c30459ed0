"""The types that WGSL declares, and the names and literals of one module."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.values import empty_struct, holds_sampler, is_unsized
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.names import NameResolver
from gsnb.compiler.front.walkers.scopes import Pointer
from gsnb.compiler.front.wgsl import abstract, advice, tree
from gsnb.compiler.ir.builtins.rows import VECTORS, matrices
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError
from gsnb.schedule.type_printers import WgslTypePrinter
from gsnb.schedule.types import BOOL, FLOAT, INT, UINT, Dimension, Matrix, Sampler, Scalar, Type, Vector

if TYPE_CHECKING:
    from gsnb.compiler.front.wgsl.language import WgslLowering

# A texture brings its own settings, so a sampler is only a placeholder.
SAMPLER = empty_struct("sampler")
COMPARISON_SAMPLER = empty_struct("sampler_comparison")

_TEXTURE_SHAPES: dict[str, tuple[Dimension, bool]] = {
    "1d": ("1D", False),
    "2d": ("2D", False),
    "2d_array": ("2D", True),
    "3d": ("3D", False),
    "cube": ("Cube", False),
    "cube_array": ("Cube", True),
}


@cache
def named_types() -> dict[str, Type]:
    named: dict[str, Type] = {"bool": BOOL, "i32": INT, "u32": UINT, "f32": FLOAT}
    named |= {f"vec{n}{scalar.kind[0]}": Vector(scalar.kind, n) for n in VECTORS for scalar in (INT, UINT, FLOAT)}
    named |= {f"mat{matrix.columns}x{matrix.rows}f": matrix for matrix in matrices()}
    for shape, (dimension, arrayed) in _TEXTURE_SHAPES.items():
        if dimension in ("2D", "Cube"):
            named[f"texture_depth_{shape}"] = Sampler(dimension, "float", arrayed, shadow=True)
    return named | {state.name: state for state in (SAMPLER, COMPARISON_SAMPLER)}


def is_generator(name: str) -> bool:
    """Whether the name makes a type only with a template list."""
    return bool(re.fullmatch(rf"array|ptr|vec[234]|mat[234]x[234]|texture_({'|'.join(_TEXTURE_SHAPES)})", name))


def is_handle(value_type: Type) -> bool:
    return holds_sampler(value_type) or value_type in (SAMPLER, COMPARISON_SAMPLER)


class WgslNames(NameResolver["WgslLowering"]):
    literal = staticmethod(abstract.literal)

    def __init__(self, parts: WgslLowering) -> None:
        super().__init__(parts)
        self.pointer_aliases: dict[str, tuple[str, Type]] = {}

    def builtin_type(self, name: Token) -> Type | None:
        return None if self.is_declared(name) else named_types().get(name.value)

    def builtin_names(self, sort: str) -> Iterable[str]:
        types = (*named_types(), "array", "texture_2d")
        return {"function": self.parts.calls.builtin_functions, "type": types}.get(sort, ())

    def variable(self, name: Token) -> Expression:
        if isinstance(self.scopes.find(name.value), Pointer):
            raise name.error(f"'{name.value}' is a pointer. For its value, write *{name.value}.")
        return super().variable(name)

    def is_declared(self, name: Token) -> bool:
        """Whether the user has given the name a meaning, which hides any that WGSL gives it."""
        return self.scopes.find(name.value) is not None or name.value in self.parts.functions

    def unknown(self, name: Token, sort: str) -> ShaderError:
        name.refuse_if_in(advice.UNSUPPORTED)
        if self.is_declared(name):
            return name.error(f"'{name.value}' is not a {sort} here.")
        if name.value.startswith("gl_") or (sort == "function" and advice.is_geometry_guess(name.value)):
            return name.error(f"'{name.value}' is not part of WGSL.{advice.FORM}")
        if sort != "variable" and (spelling := advice.own_spelling(name.value)):
            return name.error(f"WGSL has no '{name.value}'. Write `{spelling}`.")
        return super().unknown(name, sort)

    def named_type(self, node: syntax.Node) -> Type:
        name = node.token
        if not isinstance(node, syntax.Name | tree.Templated):
            raise name.error("expected a type here.")
        arguments = node.arguments if isinstance(node, tree.Templated) else None
        if found := self.find_type(name):
            if arguments is not None:
                raise name.error(f"'{name.value}' takes nothing in angle brackets.")
            return found
        if name.value == "ptr" or name.value in self.pointer_aliases:
            raise name.error("only a parameter or a 'let' can be a pointer.")
        if self.is_declared(name) or not is_generator(name.value):
            raise self.unknown(name, "type")
        if not arguments or len(arguments) > 1 + (name.value == "array"):
            example = "array<f32, 4>" if name.value == "array" else f"{name.value}<f32>"
            raise name.error(f"'{name.value}' needs a type in angle brackets, as in `{example}`.")
        if name.value == "array":
            element = self.plain_type(arguments[0], "an array's element")
            return self.parts.declarations.array_of(element, arguments[1:] or [None], name)
        return _generated(name.value, self.named_type(arguments[0]), arguments[0].token)

    def plain_type(self, node: syntax.Node, what: str) -> Type:
        """A type that a value can be made of."""
        named = self.named_type(node)
        if is_handle(named):
            raise node.token.error(f"{what} cannot be {self.printer.a(named)}.")
        if is_unsized(named):
            raise node.token.error(f"{what} needs a size. Only a `var<storage>` can end in an array with none.")
        return named

    def pointed_type(self, node: syntax.Node) -> tuple[str, Type] | None:
        """The address space and the stored type, if the node names a pointer."""
        if isinstance(node, syntax.Name) and self.scopes.find(node.token.value) is None:
            return self.pointer_aliases.get(node.token.value)
        if not isinstance(node, tree.Templated) or node.token.value != "ptr" or self.is_declared(node.token):
            return None
        space = node.arguments[0].token if len(node.arguments) in (2, 3) else node.token
        space.refuse_if_in(advice.UNSUPPORTED)
        if space.value not in ("function", "private", "uniform", "storage"):
            raise space.error("a pointer needs an address space and a type, as in `ptr<function, f32>`.")
        return space.value, self.named_type(node.arguments[1])


def _generated(generator: str, component: Type, where: Token) -> Type:
    if isinstance(component, Scalar):
        if generator.startswith("vec"):
            return Vector(component.kind, int(generator[3]))
        if generator.startswith("mat") and component == FLOAT:
            return Matrix(int(generator[3]), int(generator[5]))
        if generator.startswith("texture") and component != BOOL:
            dimension, arrayed = _TEXTURE_SHAPES[generator.removeprefix("texture_")]
            return Sampler(dimension, component.kind, arrayed)
    raise where.error(f"'{generator}' cannot hold {WgslTypePrinter().a(component)}.")
