"""Expressions in WGSL.

They are folded before they are written, so WGSL's compiler is left nothing to evaluate, and nothing to refuse.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from string import Formatter

from gsnb.compiler.back import jumps
from gsnb.compiler.back.memory import Memory, static_sampler
from gsnb.compiler.back.module import WgslModule, is_finite
from gsnb.compiler.back.pins import Pins
from gsnb.compiler.back.syntax import Code, binary, call, listed, unary
from gsnb.compiler.back.textures import Textures
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.builtins import ROWS
from gsnb.compiler.ir.builtins.rows import Operator, Spelling, components, kind_of
from gsnb.compiler.ir.nodes import Apply, Constant, Expression, Index, Link, Load, Member, Storage, Variable
from gsnb.compiler.ir.walk import split_chain, substituted
from gsnb.compiler.resources import ResourceLayout
from gsnb.schedule.types import (
    BOOL,
    UINT,
    Array,
    Sampler,
    Scalar,
    Struct,
    Type,
    Vector,
    part_types,
    vector,
    vector_size,
)

_IN_MEMORY = (Storage.UNIFORM, Storage.BUFFER)


def spelling_of(use: Apply) -> Spelling | None:
    spelling = ROWS[use.operation].wgsl if use.operation in ROWS else None
    return spelling(use) if callable(spelling) else spelling


class Expressions:
    def __init__(
        self,
        module: WgslModule,
        resources: ResourceLayout,
        takes_derivatives: bool,
        storage_formats: Mapping[int, str],
        light_pins: bool,
    ) -> None:
        self._module = module
        self.resources = resources
        self._memory = Memory(module, resources, self.code)
        self._textures = Textures(module, resources, self._memory, takes_derivatives, storage_formats)
        self._pins = Pins(
            module, lambda: f"{self._memory.slot(self._memory.hidden(resources.zero_slot))}.x", are_light=light_pins
        )
        self.places: dict[Variable, Code] = {}
        # Locals and parameters that a pointer can point to.
        self.addressable: set[Variable] = set()
        # Locals that only name something in memory, and are never copied out of it.
        self.aliases: dict[Variable, Expression] = {}
        # Immutable locals with a constant value. naga looks through them when it checks an index.
        self.known: dict[Variable, Constant] = {}

    def prepare(self, expression: Expression) -> Expression:
        """What `code` takes: the expression folded, with aliases resolved."""
        return fold.fold(substituted(expression, self.aliases) if self.aliases else expression)

    def stays_in_memory(self, value: Expression) -> bool:
        """Whether a prepared value can be read where it lies, for as long as the shader runs."""
        root, links = split_chain(value)
        if not isinstance(value.type, Array | Struct | Sampler) or self._home(root) is None:
            return False
        return all(isinstance(link.index, Constant) for link in links if isinstance(link, Index))

    def place(self, variable: Variable) -> Code:
        if variable not in self.places:
            module = self._module
            if variable.storage in (Storage.LOCAL, Storage.PARAMETER):
                name = module.names.new_local(variable.name)
            else:
                name = module.names.new_global(variable.name)
                if variable.storage is not Storage.CONSTANT:
                    module.declare(f"var<private> {name}: {module.type(variable.type)};")
                elif variable.initializer is not None:
                    literal = module.literal(variable.type, variable.initializer)
                    if not is_finite(variable.initializer):
                        return Code(literal)
                    module.declare(f"const {name} = {literal};")
            self.places[variable] = Code(name)
        return self.places[variable]

    def code(self, expression: Expression) -> Code:
        if isinstance(expression, Apply):
            if expression.pinned:
                return self._pins.result(self._with_hidden_arguments(expression), expression.type)
            return self._apply(expression)
        if isinstance(expression, Constant):
            text = self._module.literal(expression.type, expression.value)
            return Code(text, "unary" if text.startswith("-") else "")
        root, links = split_chain(expression)
        if home := self._home(root):
            depth = sum(not isinstance(link.base.type, Vector | Scalar) for link in links)
            return self._follow(self._memory.read(home, links[:depth]), links[depth:])
        return self._follow(self.place(root.variable) if isinstance(root, Load) else self.code(root), links)

    def target(self, chain: Expression) -> Code:
        root, links = split_chain(chain)
        assert isinstance(root, Load)
        return self._follow(self.place(root.variable), links)

    def _home(self, root: Expression) -> Variable | None:
        """The uniform, buffer or table that holds a value."""
        if isinstance(root, Load) and root.variable.storage in _IN_MEMORY:
            return root.variable
        return self.resources.table(root) if isinstance(root.type, Array | Struct) else None

    def _follow(self, code: Code, links: Sequence[Link]) -> Code:
        for link in links:
            container = link.base.type
            if isinstance(container, Scalar):
                code = call(self._module.type(link.type), code)
            elif isinstance(link, Member):
                code = Code(code.tight() + self._module.accessors(container)[link.index])
            elif isinstance(link, Index):
                code = Code(f"{code.tight()}[{self._index(link)}]")
            else:
                code = Code(f"{code.tight()}.{''.join('xyzw'[component] for component in link.components)}")
        return code

    def _index(self, link: Index) -> str:
        # wgpu keeps an index in range at run time, but refuses one that it can see is not.
        seen = self.known.get(link.index.variable) if isinstance(link.index, Load) else link.index
        if isinstance(seen, Constant):
            fitted = fold.part_number(Index(link.type, link.base, seen))
            if seen is link.index or fitted != seen.value:
                return str(fitted)
        return self.code(link.index).text

    def _with_hidden_arguments(self, use: Apply) -> Code:
        arguments = list(use.arguments)
        # A hidden argument needs no pin of its own.
        write = self._with_hidden_arguments
        values = (arguments[place] for place in use.hidden)
        codes = [(write(value) if isinstance(value, Apply) else self.code(value), value.type) for value in values]
        for place, code in zip(use.hidden, self._pins.arguments(use.operation, codes), strict=True):
            stand_in = Variable("hidden", arguments[place].type, Storage.LOCAL)
            self.places[stand_in], arguments[place] = code, Load(stand_in)
        return self._apply(Apply(use.type, use.operation, tuple(arguments)) if use.hidden else use)

    def _apply(self, use: Apply) -> Code:
        arguments, module = use.arguments, self._module
        match use.operation:
            case "construct" if len(arguments) == 1 and arguments[0].type == use.type:
                return self.code(arguments[0])
            case "construct" | "convert":
                return call(module.type(use.type), *map(self.code, arguments))
            case "==" | "!=":
                return self._compare(use.operation, arguments[0].type, *map(self.code, arguments))
            case "select":
                condition, accept, reject = map(self.code, arguments)
                function = "select"
                if not isinstance(use.type, Scalar | Vector | Sampler):
                    parameters = {"a": use.type, "b": use.type, "c": BOOL}
                    function = module.helper(
                        f"select_{use.type}", parameters, use.type, "if c { return b; }\nreturn a;"
                    )
                return call(function, reject, accept, condition)
            case jumps.ALWAYS:
                # The product of two numbers in a row is always even.
                word = self._memory.slot(self._memory.hidden(0))
                body = f"let word = {word}.x + number;\nreturn word * (word + 1u) % 2u == 0u;"
                return call(module.helper("always", {"number": UINT}, BOOL, body), self.code(arguments[0]))
            case "length_of":
                root, links = split_chain(arguments[0])
                assert isinstance(root, Load)
                return self._memory.length(root.variable, links)
        spelling = spelling_of(use)
        if spelling is None:
            return self._textures.write(use, self._sampler(arguments[0]), [self.code(part) for part in arguments[1:]])
        if isinstance(spelling, str):
            return self._fill(spelling, use)
        if len(arguments) == 1:
            return unary(spelling.symbol, self.code(arguments[0]))
        left = self.code(self._adjust(arguments[0], spelling.left, use.type))
        return binary(left, spelling.symbol, self.right_operand(use, spelling))

    def right_operand(self, use: Apply, operator: Operator) -> Code:
        operand = self._adjust(use.arguments[1], operator.right, use.type)
        divides_integers = operator.right == "divisor" and kind_of(use.type) != "float"
        if divides_integers and isinstance(operand, Constant) and 0 in components(operand.value):
            # WGSL refuses to divide by a zero that it can see.
            return call(self._module.helper("hide", {"a": operand.type}, operand.type, "return a;"), self.code(operand))
        return self.code(operand)

    def _adjust(self, operand: Expression, adjustment: str, result: Type) -> Expression:
        if adjustment == "shift":
            unsigned = vector("uint", vector_size(operand.type))
            operand = fold.apply("&", unsigned, fold.converted(operand, unsigned), Constant(UINT, 31))
        if adjustment in ("wide", "shift") and vector_size(operand.type) != vector_size(result):
            return fold.apply("construct", vector(kind_of(operand.type), vector_size(result)), operand)
        return operand

    def _fill(self, template: str, use: Apply) -> Code:
        module = self._module
        fields = {"T": module.type(use.type), "uint": module.type(vector("uint", vector_size(use.type)))}
        if "return " in template:
            parameters = {name: argument.type for name, argument in zip("abcd", use.arguments, strict=False)}
            name = use.operation if use.operation[0].isalpha() else {"%": "remainder"}.get(use.operation, "columnwise")
            helper = module.helper(f"{name}_{use.type}", parameters, use.type, template.format_map(fields))
            return call(helper, *map(self.code, use.arguments))
        pieces = list(Formatter().parse(template))
        slots = [(name, adjustment or "") for _, name, adjustment, _ in pieces if name and name.isdigit()]
        codes = [self.code(self._adjust(use.arguments[int(name)], adjustment, use.type)) for name, adjustment in slots]
        for (name, adjustment), code, text in zip(slots, codes, listed(codes), strict=True):
            fields[name] = code.tight() if adjustment == "operand" else text
        return Code("".join(text + (fields[name] if name else "") for text, name, _, _ in pieces))

    def _sampler(self, sampler: Expression) -> Variable | Code:
        root, links = split_chain(sampler)
        if isinstance(root, Load) and root.variable.storage is Storage.UNIFORM:
            return static_sampler(self.resources, root.variable, links) or self.code(sampler)
        return self.code(sampler)

    def _compare(self, symbol: str, value_type: Type, left: Code, right: Code) -> Code:
        if isinstance(value_type, Scalar | Sampler):
            if symbol == "==" or kind_of(value_type) != "float":
                return binary(left, symbol, right)
            equal = binary(left, "==", right)
        elif isinstance(value_type, Vector):
            equal = call("all", binary(left, "==", right))
        else:
            parts = zip(part_types(value_type), self._module.accessors(value_type), strict=True)
            tests = [self._compare("==", part, Code(f"a{access}"), Code(f"b{access}")) for part, access in parts]
            body = "\n".join(["var same = true;", *(f"same &= {test.text};" for test in tests), "return same;"])
            helper = self._module.helper(f"equal_{value_type}", {"a": value_type, "b": value_type}, BOOL, body)
            equal = call(helper, left, right)
        # As naga compiles it, `!=` is false when either side is NaN.
        return equal if symbol == "==" else unary("!", equal)
