"""A stage's outputs, and the calls that emit them: a stream's methods, and Cg's `emitVertex` and its kin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder import access
from gsnb.compiler.front.builder.values import holds_only_floats, holds_sampler, width, with_kind
from gsnb.compiler.front.hlsl import semantics
from gsnb.compiler.front.hlsl.conversions import ComponentsByRow
from gsnb.compiler.front.hlsl.parser import SemanticArgument, bound, semantic_of
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.ir.builtins.rows import components, kind_of
from gsnb.compiler.ir.nodes import Constant, Emit, EndStrip, Expression, Index, Load, Member, Storage, Swizzle, Variable
from gsnb.errors import suggestion
from gsnb.schedule.types import FLOAT, Array, Scalar, Struct, Type, scalar_count
from gsnb.schedule.vertex_layout import Interpolation, Varying

if TYPE_CHECKING:
    from gsnb.compiler.front.hlsl.lowering import HlslLowering

CG_EMITS = ("emitVertex", "flatAttrib", "restartStrip")


@dataclass(frozen=True, slots=True)
class Leaf:
    """A part of a parameter or a result that has a semantic to itself. `path` leads to it through the structs."""

    name: str
    type: Type
    where: Token
    semantic: str | None
    words: frozenset[str] = frozenset()
    path: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        """What stages are matched by: the semantic, or as in Cg the name where there is none."""
        return semantics.key_of(self.semantic) if self.semantic else self.name

    @property
    def interpolation(self) -> Interpolation:
        if self.words & {"nointerpolation", "flat"} or not holds_only_floats(self.type):
            return "flat"
        return "noperspective" if "noperspective" in self.words else "smooth"

    def of(self, whole: Expression) -> Expression:
        return reduce(access.member, self.path, whole)


def position_key(leaves: Sequence[Leaf]) -> str:
    """POSITION is the clip position too, unless an SV_Position stands beside it."""
    return "SV_POSITION0" if any(leaf.key == "SV_POSITION0" for leaf in leaves) else "POSITION0"


class HlslOutputs(Walker["HlslLowering"]):
    def __init__(self, parts: HlslLowering) -> None:
        super().__init__(parts)
        self.stream_leaves: list[list[Leaf]] = []  # of each stream's vertex

    def leaves(self, whole: Leaf) -> list[Leaf]:
        """Flattens a struct. If the whole has a semantic, such as TEXCOORD2, its members count on from there."""
        if holds_sampler(whole.type) or whole.type in self.parts.streams:
            raise whole.where.error(f"'{whole.name}' cannot pass from stage to stage.")
        if not isinstance(whole.type, Struct):
            return [whole]
        found = list(self._members(replace(whole, name="")))
        # `triangle Vertex corners[3] : SV_POSITION` is common. Direct3D joins stages by register, so it does no harm.
        is_stray = whole.key in ("SV_POSITION0", "POSITION0") and all(leaf.semantic for leaf in found)
        if whole.semantic and not is_stray:
            name, first = semantics.split(whole.semantic)
            return [replace(leaf, semantic=f"{name}{number}") for leaf, number in zip(found, count(first))]
        return found

    def _members(self, whole: Leaf) -> Iterator[Leaf]:
        assert isinstance(whole.type, Struct)
        for position, (declaration, declarator) in enumerate(self.parts.declarations.members.get(whole.type, ())):
            name, declared = whole.type.members[position]
            semantic = semantic_of(declarator)
            words = whole.words | declaration.qualifiers.words.keys()
            member = Leaf(name, declared, declarator.token, semantic.value if semantic else None, words)
            for leaf in self.leaves(member):
                full_name = f"{name}.{leaf.name}" if isinstance(declared, Struct) else name
                yield replace(leaf, name=full_name, path=(position, *leaf.path))

    def add_varying(self, leaf: Leaf, declared: Type, storage: Storage, varying: Varying) -> Variable:
        known = [name.upper() for name in semantics.SYSTEM_NAMES]
        if leaf.semantic and leaf.key.startswith("SV_") and semantics.split(leaf.semantic)[0] not in known:
            hint = suggestion(leaf.semantic, semantics.SYSTEM_NAMES)
            raise leaf.where.error(f"'{leaf.semantic}' is not a system value that gsnb knows.{hint}")
        peers = (v for v in self.builder.variables if v.storage is storage)
        taken = {v.name for v in peers if v.varying and v.varying.stream == varying.stream}
        name = f"{leaf.name}_{leaf.key}" if leaf.name in taken else leaf.name
        span = leaf.where.span
        return self.builder.add_global(Variable(name, declared, storage, span, varying=varying), span)

    def _output(self, key: str, stream: int) -> Variable | None:
        outputs = (v for v in self.builder.variables if v.storage is Storage.OUTPUT)
        return next((v for v in outputs if v.varying and (v.varying.key, v.varying.stream) == (key, stream)), None)

    def declare_outputs(self, leaves: Sequence[Leaf], stream: int = 0) -> None:
        for leaf in leaves:
            if earlier := self._output(leaf.key, stream):
                both = f"'{leaf.name}' and '{earlier.name}'"
                raise leaf.where.error(f"{both} are both {leaf.key}. Each needs a semantic of its own.")
            system, location = self._meaning(leaf, leaves)
            varying = Varying(leaf.key, system, location, leaf.interpolation, stream)
            self.add_varying(leaf, leaf.type, Storage.OUTPUT, varying)
        for name, system in semantics.DISTANCES.items():
            if len(parts := _with_semantic(leaves, name)) > 1:
                whole = replace(parts[0], name=system, semantic=None)
                declared = Array(FLOAT, sum(scalar_count(leaf.type) for leaf in parts))
                self.add_varying(whole, declared, Storage.OUTPUT, Varying(system, system, stream=stream))

    def _meaning(self, leaf: Leaf, leaves: Sequence[Leaf]) -> tuple[str | None, int | None]:
        """The `gl_` value that an output stands for, if any, and its colour location, if any."""
        name, number = semantics.split(leaf.semantic or "")
        is_float = width(leaf.type) is not None and kind_of(leaf.type) == "float"
        if self.builder.stage == "fragment":
            if name in semantics.DEPTH_TARGETS and leaf.type == FLOAT:
                return "gl_FragDepth", None
            if (name in semantics.COLOR_TARGETS or not name) and width(leaf.type):
                return None, number if name else None
            allowed = "SV_Target vectors and a float SV_Depth"
            raise leaf.where.error(f"a fragment shader gives {allowed}, not '{leaf.name}'.")
        if leaf.key == position_key(leaves):
            if not is_float:
                raise leaf.where.error(f"'{leaf.name}' is the position, so it must be a float4.")
            return "gl_Position", None
        if name in semantics.DISTANCES and len(_with_semantic(leaves, name)) == 1 and holds_only_floats(leaf.type):
            return semantics.DISTANCES[name], None
        fits = isinstance(leaf.type, Scalar) and is_float == (name == "PSIZE")
        return semantics.SCALAR_OUTPUTS.get(leaf.key) if fits else None, None

    def store_outputs(self, values: Sequence[tuple[Leaf, Expression]], stream: int, where: Token) -> None:
        for leaf, value in values:
            output = self._output(leaf.key, stream)
            assert output is not None
            self.code.assign(Load(output), value, where.span)
        for name, system in semantics.DISTANCES.items():
            parts = [value for leaf, value in values if _with_semantic([leaf], name)]
            whole = self._output(system, stream)
            if whole and sum(scalar_count(part.type) for part in parts) == scalar_count(whole.type):
                self.code.assign(Load(whole), ComponentsByRow(self.code, parts).take(whole.type), where.span)

    def stream_method(self, stream: Constant, node: syntax.Invocation) -> None:
        name, (number,) = node.token, components(stream.value)
        if (name.value, len(node.arguments)) not in (("Append", 1), ("RestartStrip", 0)):
            raise name.error("a stream has the methods Append(vertex) and RestartStrip().")
        if not (isinstance(number, int) and 0 <= number < len(self.stream_leaves)):
            raise name.error("this is not one of the geometry shader's streams.")
        if name.value == "RestartStrip":
            self.code.add(EndStrip(number, name.span))
            return
        given, wanted = self.parts.expressions.value(node.arguments[0]), self.parts.streams[stream.type][1]
        given = self.builder.coerce(given, wanted, node.arguments[0].token.span, "the vertex")
        vertex = self.code.share(given, "vertex")
        self.store_outputs([(leaf, leaf.of(vertex)) for leaf in self.stream_leaves[number]], number, name)
        self.code.add(Emit(number, name.span))

    def cg_emit(self, node: syntax.Invocation) -> None:
        """Lowers a call of one of CG_EMITS."""
        name, arguments = node.token, list(map(bound, node.arguments))
        if self.builder.stage != "geometry" or self.stream_leaves:
            raise name.error(f"'{name.value}' works only in a Cg geometry program, which takes no stream.")
        if name.value == "restartStrip":
            if arguments:
                raise name.error("'restartStrip' takes no arguments.")
            self.code.add(EndStrip(0, name.span))
            return
        values = self.parts.expressions.values([argument.value for argument in arguments])
        parts = [part for pair in zip(arguments, values, strict=True) for part in self._bound_parts(*pair, name)]
        self.declare_outputs([leaf for leaf, _ in parts if not self._output(leaf.key, 0)])
        self.store_outputs([(leaf, self._fitted(leaf, value)) for leaf, value in parts], 0, name)
        if name.value == "emitVertex":
            self.code.add(Emit(0, name.span))

    def _bound_parts(self, argument: SemanticArgument, value: Expression, call: Token) -> list[tuple[Leaf, Expression]]:
        semantic = argument.semantic or self._inherited_semantic(value)
        if semantic is None and not isinstance(value.type, Struct):
            raise argument.token.error(f"say which output this is, as in {call.value}(value : TEXCOORD0).")
        text = semantic.value if semantic else None
        words = frozenset(["flat"] if call.value == "flatAttrib" else [])
        value = self.code.share(value)
        leaves = self.leaves(Leaf(text or "", value.type, argument.token, text, words))
        # Only system values such as LAYER are integers. Any other constant is a float, even if it is written `1`.
        is_whole = text and semantics.key_of(text) in semantics.SCALAR_OUTPUTS.keys() - {"PSIZE0"}
        if text and width(value.type) and (is_whole or isinstance(value, Constant)):
            value = with_kind(value, "int" if is_whole else "float")
            leaves = [replace(leaves[0], type=value.type)]
        return [(leaf, leaf.of(value)) for leaf in leaves]

    def _inherited_semantic(self, value: Expression) -> Token | None:
        """Cg lets a value keep the semantic of the variable or member that it is taken from."""
        while isinstance(value, Index | Swizzle):
            value = value.base
        members = self.parts.declarations.members
        if isinstance(value, Member) and isinstance(value.base.type, Struct) and value.base.type in members:
            return semantic_of(members[value.base.type][value.index][1])
        return self.parts.declarations.semantics.get(value.variable) if isinstance(value, Load) else None

    def _fitted(self, leaf: Leaf, value: Expression) -> Expression:
        """One output may be given vectors of several sizes. It takes the largest; the rest are filled up later."""
        output = self._output(leaf.key, 0)
        assert output is not None
        if value.type == output.type:
            return value
        have, want = width(value.type), width(output.type)
        if have is None or want is None:
            raise leaf.where.error(f"{leaf.key} was given {self.printer.a(output.type)} before.")
        value = with_kind(value, kind_of(output.type))
        output.type = value.type if have > want else output.type
        return value


def _with_semantic(leaves: Sequence[Leaf], semantic: str) -> list[Leaf]:
    return [leaf for leaf in leaves if semantics.split(leaf.semantic or "")[0] == semantic]
