"""Parsing WGSL, and explaining the mistakes of those who come from the C family."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gsnb.compiler.front.text.parser import Parser
from gsnb.compiler.front.text.tokens import Token, without_runs
from gsnb.compiler.front.wgsl.advice import FORM, own_spelling
from gsnb.compiler.front.wgsl.grammar import GRAMMAR, WgslTreeBuilder
from gsnb.compiler.front.wgsl.scanner import CLOSE, OPEN
from gsnb.errors import ShaderError

_NOT_IN_WGSL = {
    "?": "WGSL has no '?:'. Write select(if_false, if_true, condition).",
    "#": "WGSL has no preprocessor. For a named value, write `const NAME = 1;`.",
    "$": "this looks like a template. Fill it in before passing the text.",
}


class WgslParser(Parser):
    grammar = ("wgsl", GRAMMAR, WgslTreeBuilder)

    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__(_without_diagnostics(tokens))
        self.terminals |= {"-": "MINUS", "+": "OPERATOR", "*": "STAR", "&": "AMPERSAND"}
        del self.terminals["<"], self.terminals[">"]

    def classify(self, position: int, expected: Collection[str]) -> str:
        token = self.tokens[position]
        if token.value in ("<", ">"):
            return token.type if token.type in (OPEN, CLOSE) else "OPERATOR"
        return "NAME" if token.value.isidentifier() else super().classify(position, ())

    def _explain(self, position: int, accepted: set[str]) -> ShaderError:
        if position < len(self.tokens) and (error := self._explain_habit(position, accepted)):
            return error
        # The shared explanations know the start of a statement by a terminal that WGSL has no use for.
        return super()._explain(position, accepted | {"TYPE"} if "CONST_ASSERT" in accepted else accepted)

    def _explain_habit(self, position: int, accepted: set[str]) -> ShaderError | None:
        token, previous = self.tokens[position], self.tokens[max(position - 1, 0)]
        text, following, opener = token.value, self.text_at(position + 1), self._open_bracket(position)
        in_struct = opener is not None and self.text_at(self.tokens.index(opener) - 2) == "struct"
        starts_statement = position < 2 or self.text_at(position - 2) in (";", "{", "}", "(", ",")
        if text in _NOT_IN_WGSL:
            return token.error(_NOT_IN_WGSL[text])
        if "FN" in accepted and token.type == "NAME":
            if text == "layout":
                return token.error(f"WGSL has no 'layout'.{FORM}")
            return token.error("a declaration here starts with fn, struct, var, const, override or alias.")
        if text in ("fn", "@", "struct", "alias") and "CONST_ASSERT" in accepted and opener:
            return token.error("this belongs outside functions. Is a '}' missing before it?")
        if in_struct and "COMMA" in accepted and (text in (";", "@") or token.type == "NAME"):
            return ShaderError("a struct's members end in ','.", token.span if text == ";" else previous.span_after)
        if previous.type == token.type == "NAME" and starts_statement and token.span.line == previous.span.line:
            keyword = "" if "COLON" in accepted else "var "
            example = f"{keyword}{text}: {own_spelling(previous.value) or previous.value}"
            return previous.error(f"the type comes after the name, as in `{example}`.")
        wants_name = "NAME" in accepted and "LITERAL" not in accepted
        if wants_name and text.isidentifier() and following in ("=", ":", ";", "("):
            return token.error(f"'{text}' is a keyword, so it cannot be a name.")
        if token.type == "STEP" and ("LITERAL" in accepted or "OPERATOR" in accepted):
            return token.error(f"'{text}' stands after a variable, as a statement of its own.")
        if text == "=" and "OPERATOR" in accepted:
            return token.error("an assignment is a statement of its own. To compare, write '=='.")
        if "LBRACE" in accepted and "IF" not in accepted and token.type != "STRAY":
            return token.error(f"expected '{{' before '{text}'. In WGSL, every body needs braces.")
        if previous.value == "for" and position:
            return token.error("'for' needs round brackets, as in `for (var i = 0; i < n; i++)`.")
        if "COLON" in accepted and accepted.isdisjoint({"SEMICOLON", "COMMA"}):
            return previous.error(f"'{previous.value}' needs a type, as in `{previous.value}: f32`.")
        if {"UPDATE", "STEP"} <= accepted and token.type != "STRAY" and "SEMICOLON" not in accepted:
            return previous.error("a statement must be a declaration, an assignment or a call.")
        return None

    def _explain_declaration(self, position: int, opener: Token | None, new_line: bool) -> ShaderError | None:
        return None


def _without_diagnostics(tokens: Sequence[Token]) -> list[Token]:
    """Drops each `diagnostic(...)` and `@diagnostic(...)`. They tune warnings, of which there are none."""
    return without_runs(without_runs(tokens, ["@", "diagnostic", "("], [")"]), ["diagnostic", "("], [")"])
