"""IR to WGSL: the one interface that the builders of kernels and of draw pipelines use.

Inputs, outputs and mutable globals are all `var<private>`; whoever builds an entry point fills and reads them.
No name that starts with `gsnb_` is given to anything of the user's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Literal

from gsnb.compiler.back.expressions import Expressions
from gsnb.compiler.back.guards import Guards
from gsnb.compiler.back.jumps import ALWAYS, grouped, shallow
from gsnb.compiler.back.memory import from_words
from gsnb.compiler.back.module import WgslModule, braced
from gsnb.compiler.back.statements import BoundArguments, Statements
from gsnb.compiler.back.syntax import Code
from gsnb.compiler.back.usage import Usage
from gsnb.compiler.ir import nodes as ir
from gsnb.compiler.passes.shape import weight
from gsnb.compiler.resources import ResourceLayout
from gsnb.schedule.steps import ALL_FUEL
from gsnb.schedule.types import BOOL, UINT, Kind, Scalar, Type, Vector, part_types, scalar_kinds

_FEW_LOOPS = 8


def _no_hooks(statement: ir.Emit | ir.EndStrip) -> list[str]:
    raise TypeError(f"set Writer.hooks before writing {statement}")


def _to_word(text: str, kind: Kind) -> str:
    return {"uint": text, "bool": f"u32({text})"}.get(kind, f"bitcast<u32>({text})")


class Writer:
    """Writes one WGSL module. `hooks` gives the lines for an Emit or an EndStrip.

    `storage_formats` has the format of each texture that is bound as a storage texture, by its binding.
    """

    def __init__(
        self,
        resources: ResourceLayout,
        stage: Literal["compute", "fragment"],
        *,
        takes_derivatives: bool = False,
        storage_formats: Mapping[int, str] | None = None,
        light_pins: bool = False,
    ) -> None:
        self.hooks: Callable[[ir.Emit | ir.EndStrip], list[str]] = _no_hooks
        self._module = WgslModule()
        self._expressions = Expressions(self._module, resources, takes_derivatives, storage_formats or {}, light_pins)
        self._guards = Guards(resources, stage)
        self._functions: dict[tuple[ir.Function, tuple[tuple[ir.Variable, ir.Expression], ...]], str] = {}
        self._pending: list[tuple[str, ir.Function, BoundArguments]] = []

    def name(self, variable: ir.Variable) -> str:
        """What stands for the variable: it can be read, and assigned to unless it is a uniform or a buffer."""
        if variable.storage in (ir.Storage.UNIFORM, ir.Storage.BUFFER):
            return self.expression(ir.Load(variable))
        return self._expressions.place(variable).tight()

    def type(self, value_type: Type) -> str:
        return self._module.type(value_type)

    def expression(self, expression: ir.Expression) -> str:
        """Text that can stand beside any operator."""
        return self._expressions.code(self._expressions.prepare(expression)).tight()

    def block(self, statements: Iterable[ir.Statement]) -> list[str]:
        """Lines to paste into a function. A local is declared to suit how these statements alone use it."""
        block = shallow(grouped(tuple(statements)))
        lines = self._statements(Usage(block)).block(block)
        self._define_pending()
        return lines

    def zeroed(self, variable: ir.Variable) -> str:
        """The line that declares a local as zero, for blocks that are written later."""
        self._expressions.addressable.add(variable)
        return f"var {self.name(variable)}: {self.type(variable.type)};"

    def function(self, function: ir.Function) -> str:
        """The function's name. It is written once, as is all that it calls."""
        name = self._name_function(function, {})
        self._define_pending()
        return name

    def scalars(self, text: str, value_type: Type) -> list[str]:
        """Each scalar of a value, in storage order."""
        if isinstance(value_type, Scalar):
            return [text]
        parts = zip(self._module.accessors(value_type), part_types(value_type), strict=True)
        return [scalar for access, part in parts for scalar in self.scalars(text + access, part)]

    def from_scalars(self, value_type: Type, scalars: Sequence[tuple[str, Kind | None]]) -> str:
        """A value from texts and their kinds, where known. As in OpenGL, a vector is filled up from (0, 0, 0, 1)."""
        filling = ((str(int(place == 3 and isinstance(value_type, Vector))), None) for place in count(len(scalars)))
        remaining = chain(scalars, filling)

        def build(part: Type) -> str:
            if not isinstance(part, Scalar):
                return f"{self.type(part)}({', '.join(map(build, part_types(part)))})"
            text, kind = next(remaining)
            return text if kind == part.kind else f"{self.type(part)}({text})"

        return build(value_type)

    def words(self, values: Sequence[ir.Expression], prefix: str = "gsnb_value") -> tuple[list[str], list[str]]:
        """Lines that name the values, and then every word of them."""
        lines, words = [], []
        for index, value in enumerate(values):
            name = f"{prefix}{index}"
            lines.append(f"let {name} = {self.expression(value)};")
            scalars = zip(self.scalars(name, value.type), scalar_kinds(value.type), strict=True)
            words += [_to_word(scalar, kind) for scalar, kind in scalars]
        return lines, words

    def from_word(self, text: str, kind: Kind) -> str:
        return from_words(self._module, text, Scalar(kind))

    def enter(self, most_fuel: str = str(ALL_FUEL)) -> list[str]:
        """The lines for the top of an entry point that runs user code: they load uniforms and start the watchdog."""
        return ["gsnb_begin();", *self._guards.call("enter", most_fuel)]

    def refuel(self) -> list[str]:
        """The watchdog's lines for before each run of user code, in a thread that does several."""
        return self._guards.call("refuel")

    def leave(self) -> list[str]:
        """The watchdog's lines for the end of an entry point, which every path must reach."""
        return self._guards.call("leave")

    def shielded(self, lines: Sequence[str], code: ir.Block) -> list[str]:
        """The lines that run `code`, after two nested loops of one turn if it has many loops.

        On lavapipe, all loops count down one limit on turns. While LLVM can follow that counter from its start, each
        loop doubles the time to compile, and the two loops make it lose track. One loop around the lines would do that
        too, but SwiftShader then never finishes compiling.
        """
        if weight(code, lambda statement: isinstance(statement, ir.Loop | ir.Once)) <= _FEW_LOOPS:
            return list(lines)
        turns = ir.Variable("turns", UINT, ir.Storage.LOCAL)
        name, holds = self.name(turns), self.expression(ir.Apply(BOOL, ALWAYS, (ir.Load(turns),)))
        turn = f"{name}++; continuing {{ break if {holds}; }}"
        return [f"var {name} = 0u;", f"loop {{ loop {{ {turn} }} {turn} }}", *braced(f"if {holds}", lines)]

    def declarations(self) -> str:
        """All that has been written at module scope."""
        return "\n\n".join(filter(None, [*self._module.text(), *self._guards.declarations()])) + "\n"

    def _statements(self, usage: Usage) -> Statements:
        return Statements(self._module, self._expressions, self._guards, usage, self._name_function, self.hooks)

    def _name_function(self, function: ir.Function, bound: BoundArguments) -> str:
        key = function, tuple(bound.items())
        if key not in self._functions:
            self._functions[key] = self._module.names.new_global(function.name)
            self._pending.append((self._functions[key], function, bound))
        return self._functions[key]

    def _define_pending(self) -> None:
        while self._pending:
            self._define(*self._pending.pop())

    def _define(self, name: str, function: ir.Function, bound: BoundArguments) -> None:
        names, places, aliases = self._module.names, self._expressions.places, self._expressions.aliases
        body = shallow(grouped(function.body))
        writer = self._statements(Usage(body))
        parameters, lines = [], []
        with names.function():
            for parameter in function.parameters:
                aliases.pop(parameter, None)
                self._expressions.addressable.discard(parameter)
                is_pointer = parameter.direction != "in" or bound.get(parameter) == ir.Load(parameter)
                if parameter in bound and not is_pointer:
                    aliases[parameter] = bound[parameter]
                    continue
                spelled = self.type(parameter.type)
                # WGSL's parameters are immutable.
                copied = not is_pointer and writer.usage.needs_memory(parameter)
                given = names.new_local(f"{parameter.name}_in" if copied else parameter.name)
                if is_pointer:
                    self._expressions.addressable.add(parameter)
                    places[parameter], spelled = Code(f"*{given}", "unary"), f"ptr<function, {spelled}>"
                elif copied:
                    lines.append(writer.declare(parameter, Code(given)))
                else:
                    places[parameter] = Code(given)
                parameters.append(f"{given}: {spelled}")
            lines += writer.block(body)
        heading = f"{name}({', '.join(parameters)})"
        if function.result:
            heading += f" -> {self.type(function.result)}"
            if not any(isinstance(statement, ir.Return) for statement in body) or lines[-1] == "discard;":
                lines.append(f"return {self.type(function.result)}();")
        self._module.define(heading, lines)
