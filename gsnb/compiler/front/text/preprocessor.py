"""pcpp, made to keep every token's place, to stay within limits, and to report faults as ShaderError."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pcpp
from pcpp.parser import default_lexer

from gsnb.compiler.front import limits
from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text import includes
from gsnb.compiler.front.text.conditions import evaluate
from gsnb.compiler.front.text.source import SourceText, read_source
from gsnb.compiler.front.text.tokens import NUMBER, PASTE, SPACE, WORD, TextRange, Token, scan_lines
from gsnb.errors import DataError, ShaderError, suggestion

_DIRECTIVES = ("define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "include", "error", "version")
_IGNORED = ("pragma", "extension", "warning", "version", "region", "endregion")
# A placeholder for an empty macro argument: without one, pcpp's `##` pastes the next token. The scanner skips it.
_NOTHING = "\u200b"
_probe_lexer = cache(default_lexer)


class Preprocessor(pcpp.Preprocessor):  # type: ignore[misc]
    """Preprocesses one stage. A language's subclass overrides `directive` for those that it gives a meaning."""

    def __init__(self, source: SourceText, options: SourceOptions, macros: Mapping[str, object]) -> None:
        self.main, self.options = source, options
        self._work = self._scanned = self._included = self._characters = self._macro_depth = 0
        self._argument_uses = 1  # how many times the macro being expanded repeats its arguments
        self._in_condition = False
        super().__init__(_probe_lexer().clone())
        self.lexer = _PasteLexer(source)
        self.macros: dict[str, Any] = {}
        self.rewrite_paths: list[str] = []
        self.auto_pragma_once_enabled = self.expand_filemacro = False
        self._open: list[SourceText] = []
        self._line_shifts: dict[SourceText, int] = {}
        for name, value in {"__FILE__": 0, **macros, **(options.defines or {})}.items():
            self.set_macro(name, value)

    def run(self) -> list[Token]:
        tokens = [token for token in self._read(self.main) if token.type != SPACE]
        if len(tokens) > limits.TOKENS:
            raise tokens[limits.TOKENS].error(f"with macros expanded, the shader is over {limits.TOKENS:,} tokens.")
        return tokens

    def set_macro(self, name: object, value: object) -> None:
        """True and None define a name as 1, as a compiler's -D does, and False as 0."""
        text = "1" if value is None else str(int(value) if isinstance(value, bool) else value)
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_]\w*(\([\w, ]*\))?", name, re.ASCII)):
            raise DataError(f"defines: {name!r} is not a macro's name")
        self.define(f"{name} {' '.join(text.splitlines())}")

    def directive(self, name: Token, arguments: list[Token]) -> None:
        """Acts on a directive that is not about macros, conditions or includes."""
        if name.value == "error":
            raise name.error(f"#error {''.join(token.value for token in arguments)}")
        if name.value == "line":
            words = [token.value for token in self.expand_macros(arguments) if token.type != SPACE]
            number, file, *_ = *words, "", ""
            if file.isdigit():
                self.set_macro("__FILE__", file)
            if number.isascii() and number.isdigit():
                shift = self._line_shifts.get(self._open[-1], 0)
                self._line_shifts[self._open[-1]] = shift + int(number) - name.lineno - 1
        elif name.value not in _IGNORED:
            raise name.error(f"'#{name.value}' is not a directive.{suggestion(name.value, _DIRECTIVES + _IGNORED)}")

    def code_of(self, source: SourceText) -> str:
        """What is compiled of a file: its text, or that with some parts turned into spaces."""
        return source.text

    def _read(self, source: SourceText) -> Iterator[Token]:
        self._open.append(source)
        yield from self.parsegen("", abssource=_identity(source.path))
        self._open.pop()

    def _charge(self, work: int, token: Token) -> None:
        self._work += work
        if self._work > limits.MACRO_WORK:
            raise token.error("macros expand to too much text here.")

    # pcpp calls the methods below.

    def tokenize(self, text: str) -> list[Token]:
        return next(scan_lines(SourceText(f"#{text}", self.main.stage)))[1:]

    def group_lines(self, _text: str, _name: str) -> Iterator[list[Token]]:
        source = self._open[-1]
        for line in scan_lines(source, self.code_of(source)):
            self._scanned += len(line)
            if self._scanned > limits.TOKENS:
                raise line[0].error(f"the shader is longer than {limits.TOKENS:,} tokens.")
            if shift := self._line_shifts.get(source):
                for token in line:
                    token.lineno += shift
            yield includes.plain_include(line)

    def define(self, tokens: str | list[Token]) -> None:
        tokens = self.tokenize(tokens) if isinstance(tokens, str) else tokens
        if tokens[0].type != WORD:
            raise tokens[0].error(f"'{tokens[0].value}' cannot be a macro's name.")
        for token in tokens:
            token.in_macro = True
        if len(tokens) > 1 and tokens[1].type != SPACE and tokens[1].value != "(":
            tokens = [tokens[0], Token(SPACE, " ", tokens[0].place), *tokens[1:]]
        try:
            super().define(tokens)
        except IndexError:
            raise tokens[0].error("a parameter of this macro has no name.") from None

    def expand_macros(self, tokens: list[Token], expanding_from: list[str] | None = None) -> list[Token]:
        if self._in_condition:  # a macro's body may hold a `defined` too
            tokens = self._resolve_defined(tokens)
        if not tokens:
            return tokens
        first, uses, self._argument_uses = tokens[0], self._argument_uses, 1
        if self._macro_depth > limits.MACRO_DEPTH:
            raise first.error(f"macros nest more than {limits.MACRO_DEPTH} deep here.")
        self._macro_depth += 1
        self._charge(len(tokens) + 4, first)
        expanded: list[Token] = super().expand_macros(tokens, expanding_from or [])
        self._macro_depth -= 1
        self._argument_uses = uses
        self._charge(len(expanded) * uses, first)
        return expanded

    def collect_args(self, tokenlist: list[Token], ignore_errors: bool = False) -> Any:
        # pcpp copies the rest of the text for each use of a macro, which is cheap but adds up.
        self._charge(len(tokenlist) // 400, tokenlist[0])
        collected = super().collect_args(tokenlist, ignore_errors=True)
        if not collected[0]:
            raise tokenlist[0].error("this '(' is never closed with ')'.")
        return collected

    def macro_expand_args(self, macro: Any, args: list[list[Token]]) -> list[Token]:
        # Count every use of an argument against the work limit first, so that a macro bomb is refused early.
        uses = len(macro.patch) + len(macro.str_patch)
        if macro.value:
            self._charge(len(macro.value) + uses * max(map(len, args), default=0), macro.value[0])
        outer, self._argument_uses = self._argument_uses, max(uses, 1)
        if not macro.variadic and any(token.type == PASTE for token in macro.value):
            args = [argument or [Token(WORD, _NOTHING, macro.value[0].place)] for argument in args]
        tokens: list[Token] = super().macro_expand_args(macro, args)
        self._argument_uses = outer
        for token in tokens:
            if len(token.value) > limits.TOKEN_LENGTH:
                raise token.error(f"this macro makes a token of over {limits.TOKEN_LENGTH} characters.")
            token.value = token.value.replace(_NOTHING, "")
        return [token for token in tokens if token.value]

    def evalexpr(self, tokens: list[Token]) -> tuple[int, None]:
        self._in_condition = True
        expanded = self.expand_macros(tokens)
        self._in_condition = False
        if not expanded:
            raise self.lastdirective.error(f"#{self.lastdirective.value} needs a condition.")
        return evaluate(expanded), None

    def _resolve_defined(self, tokens: Iterable[Token]) -> list[Token]:
        resolved: list[Token] = []
        pending = [token for token in tokens if token.type != SPACE][::-1]
        while pending:
            token = pending.pop()
            if token.value == "defined":
                operand = [part.value for part in pending[:-4:-1]]
                operand = operand if operand[::2] == ["(", ")"] else operand[:1]
                name = operand[len(operand) // 2] if operand else ""
                if not name.isidentifier():
                    raise token.error("'defined' needs a macro's name.")
                del pending[-len(operand) :]
                known = name in self.macros or name == "__LINE__"
                token = Token(NUMBER, str(int(known)), token.shown)
            resolved.append(token)
        return resolved

    def include(self, tokens: list[Token], _line: list[Token]) -> Iterator[Token]:
        where: Token = tokens[0] if tokens else self.lastdirective
        if not (name := "".join(token.value for token in tokens).strip('"<>')):
            raise where.error('#include needs a file\'s name, as in #include "noise.glsl".')
        path = self.find_include(name, where)
        if path is None or _identity(path) in self.include_once:
            return
        if includes.is_import(self.lastdirective):
            self.include_once[_identity(path)] = None
        self._included += 1
        if len(self._open) > limits.INCLUDE_DEPTH or self._included > limits.INCLUDES:
            cycle = any(_identity(source.path) == _identity(path) for source in self._open)
            raise where.error(f"'{path.name}' includes itself." if cycle else "there are too many includes.")
        try:
            source = read_source(path, self.main.stage)
        except DataError as error:
            raise where.error(f"{str(error).partition(': ')[2]}.") from None
        self._characters += len(source.text)
        if self._characters > limits.INCLUDED_CHARACTERS:
            raise where.error(f"the included files hold more than {limits.INCLUDED_CHARACTERS:,} characters.")
        self.main.included[_identity(path)] = source
        yield from self._read(source)

    def find_include(self, name: str, where: Token) -> Path | None:
        """Looks beside the including file, in the host's folders and among the bundled includes; then more loosely."""
        beside = [source.path.parent if source.path else Path() for source in (self._open[-1], self.main)]
        given = list(map(Path, self.options.include_dirs))
        folders = [beside[0], *given, includes.BUNDLED]
        if (path := includes.find_exactly(name, folders)) or self.stands_in_for(name):
            return path
        opened = {_identity(source.path) for source in self._open}
        for paths in includes.find_loosely(name, beside, given):
            found = [path for path in paths if _identity(path) not in opened]
            if found[1:]:
                raise where.error(f"'{name}' may be {found[0]} or {found[1]}. Name its folder in include_dirs.")
            if found:
                return found[0]
        hint = suggestion(name, (path.name for folder in folders for path in folder.glob("*.*sl")))
        raise where.error(f"cannot find '{name}'.{hint or ' Name its folder in include_dirs.'}")

    def stands_in_for(self, _name: str) -> bool:
        """Whether an include that is not found is an engine's own file, whose names gsnb supplies."""
        return False

    def on_directive_handle(self, directive: Token, arguments: list[Token], *_: object) -> bool:
        self.lastdirective: Token = directive
        if not arguments and directive.value == "pragma":
            raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)
        if not arguments and directive.value in ("define", "undef", "ifdef", "ifndef"):
            raise directive.error(f"#{directive.value} needs a macro's name.")
        if directive.value == "if":
            # pcpp looks for an include guard in the first four tokens, without checking that they are there.
            arguments += [Token(SPACE, " ", directive.place)] * 4
        return True

    def on_directive_unknown(self, directive: Token, arguments: list[Token], *_: object) -> bool:
        self.directive(directive, arguments)
        return True

    def on_error(self, place: TextRange, _line: int, message: str) -> None:
        source, offset, length = place
        raise ShaderError(f"{message[0].lower()}{message[1:].strip()}.", source.span(offset, length))


class _PasteLexer:
    """pcpp splits the result of `##` with this. Its own lexer would cut `1.0f` into pieces."""

    def __init__(self, source: SourceText) -> None:
        self._stage = source.stage
        self._tokens: Iterator[Token] = iter(())

    def clone(self) -> _PasteLexer:
        return self

    def input(self, text: str) -> None:
        harmless = text.replace("/*", "/ *")
        line = f"# {harmless}" if text.startswith("#") else f"#{harmless}"
        mark, *tokens = next(scan_lines(SourceText(line, self._stage)))
        self._tokens = iter(tokens or [Token(WORD, _NOTHING, mark.place)])

    def token(self) -> Token | None:
        return next(self._tokens, None)


def _identity(path: Path | None) -> str:
    return str(path.resolve()) if path else ""
