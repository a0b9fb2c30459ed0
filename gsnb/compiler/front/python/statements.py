"""Python's statements."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from gsnb.compiler.front.python.operators import METHOD_NAMES, SYMBOLS
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.paths import Label
from gsnb.compiler.front.python.sequences import SHORT
from gsnb.compiler.front.python.values import (
    NO_RESULT,
    SWIZZLE_LETTERS,
    Holder,
    Instance,
    Value,
    described,
    is_list,
    is_long,
    is_scalar,
)
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError

if TYPE_CHECKING:
    from gsnb.compiler.front.python.lowering import PythonLowering

_NO_EXCEPTIONS = "a GPU has no exceptions. Test with `if`, and return without emitting."
_REFUSED: dict[type[ast.AST], str] = {
    **dict.fromkeys((ast.Raise, ast.Try, ast.TryStar), _NO_EXCEPTIONS),
    **dict.fromkeys((ast.Import, ast.ImportFrom), "import it outside the shader."),
    ast.ClassDef: "define the dataclass or named tuple outside the shader.",
    ast.Global: "globals are constants in a shader, whose runs all happen at once. Emit the value, or return it.",
    ast.Match: "write this with `if` and `elif`.",
}

# Gives the value to assign. It gets a function that reads the old one.
_New: TypeAlias = Callable[[Callable[[], Value]], Value]


class Statements(PythonPart):
    def __init__(self, parts: PythonLowering) -> None:
        super().__init__(parts)
        self.returns: dict[Holder, Label] = {}  # the end of each frame's function

    def block(self, statements: Sequence[ast.stmt], *, is_last: bool = False) -> None:
        """`is_last` says that the function ends after these, so that a `return` needs no jump."""
        parts, paths, outer = self.parts, self.parts.paths, self.parts.node
        for position, node in enumerate(statements):
            if not paths.is_reachable:
                break
            parts.node, rest = node, statements[position + 1 :]
            if is_last and isinstance(node, ast.Return):
                self._note_result(node)
                break
            if is_last and isinstance(node, ast.If) and (not rest or isinstance(node.body[-1], ast.Return)):
                # What follows `if ...: return` is its `else`, which is cheaper than a jump.
                sides = (partial(self.block, side, is_last=True) for side in (node.body, [*node.orelse, *rest]))
                paths.branch(parts.marker.condition(node.test), *sides)
                break
            self._statement(node)
            if not isinstance(node, ast.If | ast.For | ast.While):
                parts.marker.step(node)
        parts.node = outer

    def _note_result(self, node: ast.Return) -> None:
        result = self.parts.expressions.raw(node.value) if node.value else NO_RESULT
        self.parts.paths.write(self.parts.stack[-1], "return", result)
        self.parts.marker.step(node, result := self.parts.paths.read(self.parts.stack[-1], "return"))
        if self.builder.stage == "tess_control" and len(self.parts.stack) == 1:
            self.parts.patches.take_levels(result)

    def _statement(self, node: ast.stmt) -> None:
        expressions, paths = self.parts.expressions, self.parts.paths
        match node:
            case ast.Assign(targets, value):
                assigned = self.parts.arithmetic.kept(expressions.raw(value), getattr(targets[0], "id", "value"))
                for target in targets:
                    self.assign(target, assigned)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, expressions.raw(value))
            case ast.AugAssign(target, operator, value):
                self._update(target, partial(self._augmented, SYMBOLS[type(operator)], value), is_read=True)
            case ast.Expr(value):
                self.parts.node = value
                expressions.unchecked(value)
            case ast.If(test, accept, reject):
                holds = self.parts.marker.condition(test)
                paths.branch(holds, partial(self.block, accept), partial(self.block, reject))
            case ast.For() | ast.While():
                self.parts.loops.statement(node)
            case ast.Break():
                self.parts.marker.step(node)
                self.parts.loops.open[-1].leave()
            case ast.Continue():
                self.parts.marker.step(node)
                self.parts.loops.open[-1].skip()
            case ast.Return():
                self._note_result(node)
                paths.jump(self.returns[self.parts.stack[-1]])
            case ast.FunctionDef(name) if not node.decorator_list:
                self.assign(ast.copy_location(ast.Name(name), node), self.parts.calls.closure(node))
            case ast.Assert(test, message) if isinstance(holds := expressions.condition(test), bool):
                # A shader may never get to a branch. The prelude's assertions are about types, so they always count.
                if not holds and (not paths.forks or self.parts.stack[-1].definition.is_prelude):
                    raise ShaderError(
                        str(message.value) if isinstance(message, ast.Constant) else "this assertion fails."
                    )
            case ast.Pass() | ast.Nonlocal() | ast.AnnAssign() | ast.Assert():  # a GPU cannot raise
                pass
            case _:
                raise ShaderError(_REFUSED.get(type(node), "this kind of statement cannot run on a GPU."))

    # Assignments

    def assign(self, target: ast.expr, value: Value) -> None:
        outer, self.parts.node = self.parts.node, target
        if isinstance(target, ast.Tuple | ast.List):
            pending = self.parts.aliases.pending
            pending += reversed(self._unpacked(target.elts, value))
            for part in target.elts:
                self.assign(part.value if isinstance(part, ast.Starred) else part, pending.pop())
        else:
            self.parts.iterators.check_lazy_use(value)
            self._update(target, lambda _read: value)
        self.parts.node = outer

    def _unpacked(self, targets: Sequence[ast.expr], value: Value) -> list[Value]:
        star = next((at for at, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
        # Where the length is found while running, Python would raise unless it is this one.
        count = len(targets) if star is None else None
        items = list(self.parts.arithmetic.kept(tuple(self.parts.sequences.items(value, count))))
        if len(items) < len(targets) - (star is not None) or (star is None and len(items) > len(targets)):
            fault = "too many" if len(items) > len(targets) else "not enough"
            raise ShaderError(f"{fault} values to unpack (expected {len(targets)}, got {len(items)}).")
        if star is not None:
            spread = slice(star, len(items) - (len(targets) - star - 1))
            items[spread] = [self.parts.sequences.new_list(items[spread])]
        return items

    def _augmented(self, symbol: str, node: ast.expr, read: Callable[[], Value]) -> Value:
        expressions, sequences = self.parts.expressions, self.parts.sequences
        old, operand = expressions.usable(read()), expressions.value(node)
        if sequences.is_list(old):
            operand = tuple(sequences.items(operand)) if symbol == "+" else operand
            return self.parts.stores.store(old, slice(None), expressions.binary(symbol, old, operand))
        if method := self.parts.calls.special(old, f"__i{METHOD_NAMES[symbol]}__"):
            return self.parts.calls.call(method, [operand], {})
        if not is_scalar(old) and (is_long(old) or self.parts.aliases.is_from_numpy(old)):
            self.parts.aliases.check_unshared(old)
        elif self.parts.arithmetic.is_vector(old):
            self.parts.aliases.note_change(old)
        return expressions.binary(symbol, old, operand)

    def _update(self, target: ast.expr, new: _New, *, is_read: bool = False) -> None:
        """Assigns what `new` gives. `is_read` says that it may change the old value in place."""
        expressions, paths = self.parts.expressions, self.parts.paths
        if isinstance(target, ast.Name):
            frame = expressions.owner(target.id)
            if frame is None:
                raise ShaderError(f"'{target.id}' comes from outside the shader, so it is a constant. Change a copy.")
            paths.write(frame, target.id, new(partial(expressions.variable, target.id)))
        elif isinstance(target, ast.Attribute | ast.Subscript):
            # A vector is never changed, but replaced in whatever holds it. So that is updated in turn.
            self._update_owner(target.value, partial(self._with_part, target, new, is_read))
        else:
            raise ShaderError("only a variable, or a part of one, can be assigned to.")

    def _update_owner(self, node: ast.expr, changed: Callable[[Value], Value]) -> None:
        if isinstance(node, ast.Subscript):
            self._update(node, lambda read: changed(self.parts.expressions.usable(read())), is_read=True)
        elif (replacement := changed(owner := self.parts.expressions.value(node))) is not owner:
            self._update(node, lambda _read: replacement)

    def _with_item(self, owner: Value, key: Value, new: _New, is_read: bool) -> Value:
        arithmetic, sequences = self.parts.arithmetic, self.parts.sequences
        if not is_read:
            return self.parts.stores.store(owner, key, new(lambda: None))
        if isinstance(key, Expression) and self._holds_objects(owner):
            # What a varying index picks is a copy, so each item gets a branch in which it is changed itself.
            count = len(sequences.items(owner))
            index = arithmetic.kept(sequences.position(key, count), "index")
            for at in range(count):
                change = partial(self._with_item, owner, at, new, is_read)
                self.parts.paths.branch(arithmetic.binary("==", index, at), change, lambda: None)
            return owner
        old = sequences.subscript(owner, key)
        value = new(lambda: old)
        return owner if value is old else self.parts.stores.store(owner, key, value)

    def _holds_objects(self, owner: Value) -> bool:
        """Whether this is a short list or tuple of things that can change in place."""
        if not (is_list(owner) or isinstance(owner, tuple)) or len(items := self.parts.sequences.items(owner)) > SHORT:
            return False
        return not all(map(is_scalar, items))

    def _with_part(self, target: ast.Attribute | ast.Subscript, new: _New, is_read: bool, owner: Value) -> Value:
        expressions = self.parts.expressions
        if isinstance(target, ast.Subscript):
            key = self.parts.arithmetic.kept(expressions.value(target.slice), "index")
            return self._with_item(owner, key, new, is_read)
        name, read = target.attr, partial(self.parts.attributes.read, owner, target.attr)
        if isinstance(owner, Instance) and name in owner.items:
            self.parts.aliases.check_unshared(owner)
            self.parts.paths.write(owner, name, new(read))
            return owner
        read()  # for its error, if there is no such attribute
        if is_list(owner) or not self.parts.arithmetic.is_vector(owner) or not set(name) <= set(SWIZZLE_LETTERS):
            raise ShaderError(f"'{name}' of {described(owner)} cannot be assigned. Copy it to a variable to change it.")
        return self.parts.stores.store_at(owner, [SWIZZLE_LETTERS.index(letter) % 4 for letter in name], new(read))
