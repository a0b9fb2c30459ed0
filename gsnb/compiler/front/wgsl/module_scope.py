"""What a module declares outside its functions, in any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from gsnb.compiler.front.builder.typed import check_nesting, located
from gsnb.compiler.front.builder.values import is_unsized, zero
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.walkers.lowering import Walker
from gsnb.compiler.front.walkers.scopes import Pointer
from gsnb.compiler.front.wgsl import advice, attributes, tree
from gsnb.compiler.front.wgsl.names import COMPARISON_SAMPLER, SAMPLER, is_handle
from gsnb.compiler.front.wgsl.statements import can_finish
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Function, Load, Storage, Variable
from gsnb.schedule.types import Array, Sampler, Struct, Type

if TYPE_CHECKING:
    from gsnb.compiler.front.wgsl.language import WgslLowering

_NAMED = (tree.Binding, tree.Structure, tree.Alias, tree.Routine)
_MOST_BYTES = 1 << 16  # of an @align or a @size


class ModuleScope(Walker["WgslLowering"]):
    def __init__(self, parts: WgslLowering) -> None:
        super().__init__(parts)
        self.structures: dict[str, tree.Structure] = {}
        self.routines: dict[str, tree.Routine] = {}

    def declare_module(self, unit: Sequence[syntax.Node]) -> None:
        """Declares everything but the bodies of functions, which depend on the stage."""
        declared: dict[str, syntax.Node] = {}
        for node in unit:
            if isinstance(node, _NAMED) and declared.setdefault(node.token.value, node) is not node:
                raise node.token.error(f"'{node.token.value}' is already declared.")
            if isinstance(node, tree.Extension):
                node.token.refuse_if_in(advice.UNSUPPORTED)
        self.routines = {name: node for name, node in declared.items() if isinstance(node, tree.Routine)}
        self.parts.functions = {name: [] for name in self.routines}
        values = {name: node for name, node in declared.items() if name not in self.routines}
        for node in _in_order_of_need(values.values(), values, _mentions, "is defined in terms of itself"):
            with located(node.token.span):
                self._declare(node)
        for routine in self.routines.values():
            attributes.check(routine.attributes, "a function")
            if attributes.stage_of(routine) is None:
                self.parts.functions[routine.token.value].append(self._signature(routine))
        for node in unit:
            if isinstance(node, tree.Assertion):
                self.parts.statements.statement(node)
        self._add_short_names()

    def _declare(self, node: syntax.Node) -> None:
        match node:
            case tree.Alias() if pointed := self.parts.names.pointed_type(node.type):
                self.parts.names.pointer_aliases[node.token.value] = pointed
            case tree.Alias():
                self.scopes.declare(node.token, self.parts.names.named_type(node.type))
            case tree.Structure():
                self.structures[node.token.value] = node
                self.scopes.declare(node.token, self._struct(node))
            case tree.Binding():
                attributes.check(node.attributes, "a variable")
                self._declare_global(node)

    def _struct(self, node: tree.Structure) -> Struct:
        members: dict[str, Type] = {}
        for slot in node.members:
            attributes.check(slot.attributes, "a member")
            name = slot.token
            if name.value in members:
                raise name.error(f"'{name.value}' is already a member.")
            named = self.parts.names.named_type(slot.type)
            is_open_end = slot is node.members[-1] and isinstance(named, Array)
            what = f"the member '{name.value}'"
            members[name.value] = named if is_open_end else self.parts.names.plain_type(slot.type, what)
        if not members:
            raise node.token.error("a struct needs at least one member.")
        placement = tuple((self._in_words(slot, "align") or 1, self._in_words(slot, "size")) for slot in node.members)
        struct = Struct(node.token.value, tuple(members.items()), placement if max(map(max, placement)) > 1 else ())
        check_nesting(struct, node.token.span)
        return struct

    def _in_words(self, slot: tree.Slot, name: str) -> int:
        count = self.attribute_number(slot.attributes, name, range(4, _MOST_BYTES + 1)) or 0
        if count % 4 or (name == "align" and count.bit_count() > 1):
            rule = "a power of two" if name == "align" else "a multiple of 4"
            raise slot.attributes[name].token.error(f"@{name} must be {rule}.")
        return count // 4

    def attribute_number(self, given: tree.Attributes, name: str, allowed: range) -> int | None:
        whole_number = self.parts.expressions.whole_number
        return whole_number(given[name].arguments[0], f"@{name}", allowed) if name in given else None

    def _declare_global(self, node: tree.Binding) -> None:
        keyword, space = node.keyword, node.space[0].value if node.space else ""
        if keyword.value == "let":
            raise keyword.error("outside functions, write 'const' in place of 'let'.")
        if keyword.value == "override":
            self._declare_override(node)
        elif keyword.value == "const" or space == "private":
            self.parts.declarations.declare_binding(node)
        else:
            self.scopes.declare(node.token, self._resource(node, space))

    def _declare_override(self, node: tree.Binding) -> None:
        """A uniform with a default. One that is worked out from others follows them, and cannot be set."""
        name, since = node.token, len(self.code.statements)
        value = self.parts.declarations.initial(node)
        declared = value.type if value else self.parts.names.plain_type(node.type or node, f"'{name.value}'")
        known = value and fold.fold(value)
        if known and (len(self.code.statements) > since or not isinstance(known, Constant)):
            self.parts.declarations.bind_variable(name, declared, known, constant=True)
            return
        variable = self.parts.declarations.uniform(syntax.Declarator(name, []), declared, node.end or name)
        variable.initializer = known.value if isinstance(known, Constant) else None
        self.scopes.declare(name, Load(variable))

    def _resource(self, node: tree.Binding, space: str) -> Expression:
        name, end = node.token, node.end or node.token
        if node.value or node.type is None:
            raise name.error(
                f"'{name.value}' needs a type and no value. For a uniform with a default, write "
                f"`override {name.value} = ...;`, and for a variable `var<private>`."
            )
        declared = self.parts.names.named_type(node.type)
        if declared in (SAMPLER, COMPARISON_SAMPLER) and not space:
            return zero(declared)
        if isinstance(declared, Sampler) and not space:
            return Load(self.parts.declarations.uniform(syntax.Declarator(name, []), declared, end))
        if space in ("uniform", "push_constant", "immediate"):
            return self._uniform_parts(name.value, self.parts.names.plain_type(node.type, "a uniform"), name, end)
        if space == "storage" and not is_handle(declared):
            variable = Variable(name.value, declared, Storage.BUFFER, name.span, comment=end.trailing_comment)
            return Load(self.builder.add_global(variable, name.span))
        where = node.space[0] if node.space else node.keyword
        where.refuse_if_in(advice.UNSUPPORTED)
        if is_handle(declared):
            raise where.error(f"{self.printer.a(declared)} has no address space. Write `var {name.value}: ...`.")
        raise where.error("outside functions, write var<private>, var<uniform> or var<storage>.")

    def _uniform_parts(self, path: str, declared: Type, name: Token, end: Token) -> Expression:
        """Each member of a struct is a uniform of its own, which has its own role, comment and control."""
        if not isinstance(declared, Struct):
            variable = self.parts.declarations.uniform(syntax.Declarator(name, []), declared, end)
            variable.name = path
            return Load(variable)
        slots = self.structures[declared.name].members
        parts = (
            self._uniform_parts(f"{path}.{member}", member_type, slot.token, slot.end)
            for (member, member_type), slot in zip(declared.members, slots, strict=True)
        )
        return Apply(declared, "construct", tuple(parts))

    def _add_short_names(self) -> None:
        """A member of a uniform may go by its own name, if nothing else has that."""
        set_by_host = [each for each in self.builder.variables if each.storage in (Storage.UNIFORM, Storage.BUFFER)]
        uses = Counter(variable.name.rpartition(".")[2] for variable in set_by_host)
        for variable in set_by_host:
            owner, _, short = variable.name.rpartition(".")
            if owner and uses[short] == 1:
                variable.aliases = (short,)

    def _signature(self, routine: tree.Routine) -> Function:
        for slot in (*routine.parameters, routine.result):
            if slot and slot.attributes:
                where = next(iter(slot.attributes.values())).token
                raise where.error(f"'@{where.value}' needs @vertex, @geometry or @fragment before the function.")
        parameters = tuple(map(self._parameter, routine.parameters))
        return Function(routine.token.value, parameters, self.result_of(routine), span=routine.token.span)

    def result_of(self, routine: tree.Routine) -> Type | None:
        if routine.result is None:
            return None
        result = self.parts.names.plain_type(routine.result.type, "a function's result")
        self.builder.check_size(result, Storage.LOCAL, routine.result.token.span)
        return result

    def _parameter(self, slot: tree.Slot) -> Variable:
        """A pointer becomes an `inout` parameter. WGSL forbids aliased writes, so copying in and out is safe."""
        name, names = slot.token, self.parts.names
        space, declared = names.pointed_type(slot.type) or ("", names.named_type(slot.type))
        if is_unsized(declared):
            raise name.error("an array with no size cannot be passed. Use the buffer by its own name.")
        self.builder.check_size(declared, Storage.PARAMETER, name.span)
        variable = Variable(name.value, declared, Storage.PARAMETER, name.span)
        if space in ("function", "private"):
            variable.direction = "inout"
        else:
            self.builder.read_only.add(variable)
        if space:
            self.parts.calls.pointer_parameters.add(variable)
        return variable

    def reached_from(self, roots: Iterable[tree.Routine]) -> list[tree.Routine]:
        """The functions that the roots call or are, each after its callees. Entry points are left out."""
        helpers = {name: routine for name, routine in self.routines.items() if self.parts.functions[name]}
        ordered = _in_order_of_need(roots, helpers, _calls, "calls itself, and shaders cannot recurse")
        return [helpers[node.token.value] for node in ordered if node.token.value in helpers]

    def lower_helpers(self, routines: Iterable[tree.Routine]) -> None:
        for routine in routines:
            function = self.parts.functions[routine.token.value][0]
            pointers = self.parts.calls.pointer_parameters
            given = [Pointer(Load(p)) if p in pointers else Load(p) for p in function.parameters]
            self.lower_routine(function, routine, given)

    def lower_routine(self, function: Function, routine: tree.Routine, given: Iterable[Expression | Pointer]) -> None:
        names = (slot.token for slot in routine.parameters)
        self.parts.statements.function_body(function, zip(names, given, strict=True), routine.body)
        if function.result and can_finish(routine.body):
            result = self.printer.a(function.result)
            raise routine.token.error(f"'{function.name}' can reach its end without returning {result}.")


def _mentions(declaration: syntax.Node) -> Iterator[Token]:
    slots = declaration.members if isinstance(declaration, tree.Structure) else []
    sizes = [s.attributes[name].arguments for s in slots for name in ("align", "size") if name in s.attributes]
    parts = tree.descendants(declaration, *(argument for arguments in sizes for argument in arguments))
    return (node.token for node in parts if isinstance(node, syntax.Name | tree.Templated))


def _calls(routine: syntax.Node) -> Iterator[Token]:
    return (node.token for node in tree.descendants(routine) if isinstance(node, syntax.Invocation))


def _in_order_of_need(
    roots: Iterable[syntax.Node],
    declared: Mapping[str, syntax.Node],
    needs: Callable[[syntax.Node], Iterator[Token]],
    cycle: str,
) -> list[syntax.Node]:
    """The roots and the declarations that they need, each after all that it needs, and otherwise as they are given."""
    ordered: dict[syntax.Node, None] = {}
    for root in roots:
        path = {} if root in ordered else {root: needs(root)}
        while path:
            node = next(reversed(path))
            name = next(path[node], None)
            if name is None:
                ordered[path.popitem()[0]] = None
            elif (needed := declared.get(name.value)) and needed not in ordered:
                if needed in path:
                    raise name.error(f"'{name.value}' {cycle}.")
                path[needed] = needs(needed)
    return list(ordered)
