"""What a module declares outside its functions, in any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from gsnb.compiler.front.core.access import article
from gsnb.compiler.front.core.constructors import zero
from gsnb.compiler.front.core.context import check_nesting, is_unsized
from gsnb.compiler.front.core.scopes import Pointer
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.source import Source
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.front.wgsl import advice, attributes, nodes
from gsnb.compiler.front.wgsl.flow import Flow, can_finish
from gsnb.compiler.front.wgsl.types import COMPARISON_SAMPLER, SAMPLER, is_handle, located
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Function, Load, Storage, Variable
from gsnb.schedule.types import Array, Sampler, Struct, Type

_NAMED = (nodes.Binding, nodes.Structure, nodes.Alias, nodes.Routine)
_MOST_BYTES = 1 << 16  # of an @align or a @size


class Module(Flow):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.structures: dict[str, nodes.Structure] = {}
        self.routines: dict[str, nodes.Routine] = {}

    def declare_module(self, unit: Sequence[syntax.Node]) -> None:
        """Declares everything but the bodies of functions, which depend on the stage."""
        declared: dict[str, syntax.Node] = {}
        for node in unit:
            if isinstance(node, _NAMED) and declared.setdefault(node.token.value, node) is not node:
                raise node.token.error(f"'{node.token.value}' is already declared.")
            if isinstance(node, nodes.Extension):
                advice.refuse_unsupported(node.token)
        self.routines = {name: node for name, node in declared.items() if isinstance(node, nodes.Routine)}
        self.functions = {name: [] for name in self.routines}
        values = {name: node for name, node in declared.items() if name not in self.routines}
        for node in _in_order_of_need(values.values(), values, _mentions, "is defined in terms of itself"):
            with located(node.token):
                self._declare(node)
        for routine in self.routines.values():
            attributes.check(routine.attributes, "a function")
            if attributes.stage_of(routine) is None:
                self.functions[routine.token.value].append(self._signature(routine))
        for node in unit:
            if isinstance(node, nodes.Assertion):
                self.statement(node)
        self._add_short_names()

    def _declare(self, node: syntax.Node) -> None:
        match node:
            case nodes.Alias() if pointed := self.pointed_type(node.type):
                self.pointer_aliases[node.token.value] = pointed
            case nodes.Alias():
                self.scopes.declare(node.token, self.named_type(node.type))
            case nodes.Structure():
                self.structures[node.token.value] = node
                self.scopes.declare(node.token, self._struct(node))
            case nodes.Binding():
                attributes.check(node.attributes, "a variable")
                self._declare_global(node)

    def _struct(self, node: nodes.Structure) -> Struct:
        members: dict[str, Type] = {}
        for slot in node.members:
            attributes.check(slot.attributes, "a member")
            name = slot.token
            if name.value in members:
                raise name.error(f"'{name.value}' is already a member.")
            named = self.named_type(slot.type)
            is_open_end = slot is node.members[-1] and isinstance(named, Array)
            members[name.value] = named if is_open_end else self.plain_type(slot.type, f"the member '{name.value}'")
        if not members:
            raise node.token.error("a struct needs at least one member.")
        placement = tuple((self._words(slot, "align") or 1, self._words(slot, "size")) for slot in node.members)
        struct = Struct(node.token.value, tuple(members.items()), placement if max(map(max, placement)) > 1 else ())
        check_nesting(struct, node.token)
        return struct

    def _words(self, slot: nodes.Slot, name: str) -> int:
        count = self.attribute_number(slot.attributes, name, range(4, _MOST_BYTES + 1)) or 0
        if count % 4 or (name == "align" and count.bit_count() > 1):
            rule = "a power of two" if name == "align" else "a multiple of 4"
            raise slot.attributes[name].token.error(f"@{name} must be {rule}.")
        return count // 4

    def attribute_number(self, given: nodes.Attributes, name: str, allowed: range) -> int | None:
        return self.whole_number(given[name].arguments[0], f"@{name}", allowed) if name in given else None

    def _declare_global(self, node: nodes.Binding) -> None:
        keyword, space = node.keyword, node.space[0].value if node.space else ""
        if keyword.value == "let":
            raise keyword.error("outside functions, write 'const' in place of 'let'.")
        if keyword.value == "override":
            self._declare_override(node)
        elif keyword.value == "const" or space == "private":
            self.declare_binding(node)
        else:
            self.scopes.declare(node.token, self._resource(node, space))

    def _declare_override(self, node: nodes.Binding) -> None:
        """A uniform with a default. One that is worked out from others follows them, and cannot be set."""
        name, since = node.token, len(self.builder.statements)
        value = self.initial(node)
        declared = value.type if value else self.plain_type(node.type or node, f"'{name.value}'")
        known = value and fold.fold(value)
        if known and (len(self.builder.statements) > since or not isinstance(known, Constant)):
            self.bind_variable(name, declared, known, constant=True)
            return
        variable = self.uniform(syntax.Declarator(name, []), declared, node.end or name)
        variable.initializer = known.value if isinstance(known, Constant) else None
        self.scopes.declare(name, Load(variable))

    def _resource(self, node: nodes.Binding, space: str) -> Expression:
        name, end = node.token, node.end or node.token
        if node.value or node.type is None:
            raise name.error(
                f"'{name.value}' needs a type and no value. For a uniform with a default, write "
                f"`override {name.value} = ...;`, and for a variable `var<private>`."
            )
        declared = self.named_type(node.type)
        if declared in (SAMPLER, COMPARISON_SAMPLER) and not space:
            return zero(declared)
        if isinstance(declared, Sampler) and not space:
            return Load(self.uniform(syntax.Declarator(name, []), declared, end))
        if space in ("uniform", "push_constant", "immediate"):
            return self._uniform_parts(name.value, self.plain_type(node.type, "a uniform"), name, end)
        if space == "storage" and not is_handle(declared):
            variable = Variable(name.value, declared, Storage.BUFFER, name.span, comment=end.trailing_comment)
            return Load(self.add_global(variable, name))
        where = node.space[0] if node.space else node.keyword
        advice.refuse_unsupported(where)
        if is_handle(declared):
            raise where.error(f"{article(declared)} has no address space. Write `var {name.value}: ...`.")
        raise where.error("outside functions, write var<private>, var<uniform> or var<storage>.")

    def _uniform_parts(self, path: str, declared: Type, name: Token, end: Token) -> Expression:
        """Each member of a struct is a uniform of its own, which has its own role, comment and control."""
        if not isinstance(declared, Struct):
            variable = self.uniform(syntax.Declarator(name, []), declared, end)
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
        set_by_host = [variable for variable in self.variables if variable.storage in (Storage.UNIFORM, Storage.BUFFER)]
        uses = Counter(variable.name.rpartition(".")[2] for variable in set_by_host)
        for variable in set_by_host:
            owner, _, short = variable.name.rpartition(".")
            if owner and uses[short] == 1:
                variable.aliases = (short,)

    def _signature(self, routine: nodes.Routine) -> Function:
        for slot in (*routine.parameters, routine.result):
            if slot and slot.attributes:
                where = next(iter(slot.attributes.values())).token
                raise where.error(f"'@{where.value}' needs @vertex, @geometry or @fragment before the function.")
        parameters = tuple(map(self._parameter, routine.parameters))
        return Function(routine.token.value, parameters, self.result_of(routine), span=routine.token.span)

    def result_of(self, routine: nodes.Routine) -> Type | None:
        if routine.result is None:
            return None
        result = self.plain_type(routine.result.type, "a function's result")
        self.check_size(result, Storage.LOCAL, routine.result.token)
        return result

    def _parameter(self, slot: nodes.Slot) -> Variable:
        """WGSL forbids two ways to reach what is written, so copying a pointer's value in and out changes nothing."""
        name = slot.token
        space, declared = self.pointed_type(slot.type) or ("", self.named_type(slot.type))
        if is_unsized(declared):
            raise name.error("an array with no size cannot be passed. Use the buffer by its own name.")
        self.check_size(declared, Storage.PARAMETER, name)
        variable = Variable(name.value, declared, Storage.PARAMETER, name.span)
        if space in ("function", "private"):
            variable.direction = "inout"
        else:
            self.read_only.add(variable)
        if space:
            self.pointer_parameters.add(variable)
        return variable

    def reached_from(self, roots: Iterable[nodes.Routine]) -> list[nodes.Routine]:
        """The functions that the roots call or are, each after its callees. Entry points are left out."""
        helpers = {name: routine for name, routine in self.routines.items() if self.functions[name]}
        ordered = _in_order_of_need(roots, helpers, _calls, "calls itself, and shaders cannot recurse")
        return [helpers[node.token.value] for node in ordered if node.token.value in helpers]

    def lower_helpers(self, routines: Iterable[nodes.Routine]) -> None:
        for routine in routines:
            function = self.functions[routine.token.value][0]
            given = [Pointer(Load(p)) if p in self.pointer_parameters else Load(p) for p in function.parameters]
            self.lower_routine(function, routine, given)

    def lower_routine(self, function: Function, routine: nodes.Routine, given: Iterable[Expression | Pointer]) -> None:
        with self.scopes.nested():
            for slot, symbol in zip(routine.parameters, given, strict=True):
                self.scopes.declare(slot.token, symbol)
            self.function = function
            function.body = self.block([routine.body])
        if function.result and can_finish(routine.body):
            raise routine.token.error(
                f"'{function.name}' can reach its end without returning {article(function.result)}."
            )
        self.defined[function] = None
        self.builder.note_effects(function)


def _mentions(declaration: syntax.Node) -> Iterator[Token]:
    slots = declaration.members if isinstance(declaration, nodes.Structure) else []
    sizes = [s.attributes[name].arguments for s in slots for name in ("align", "size") if name in s.attributes]
    parts = nodes.descendants(declaration, *(argument for arguments in sizes for argument in arguments))
    return (node.token for node in parts if isinstance(node, syntax.Name | nodes.Templated))


def _calls(routine: syntax.Node) -> Iterator[Token]:
    return (node.token for node in nodes.descendants(routine) if isinstance(node, syntax.Invocation))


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
