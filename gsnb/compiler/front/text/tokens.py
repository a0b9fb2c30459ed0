"""Splitting text into tokens that know where the user wrote them, and reading the numbers among them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from gsnb.compiler.front import limits
from gsnb.compiler.front.text.source import SourceText
from gsnb.errors import ShaderError, Span

# The token types, named as the pcpp preprocessor expects.
WORD, NUMBER, STRING, SPACE, PASTE = "CPP_ID", "CPP_INTEGER", "CPP_STRING", "CPP_WS", "CPP_DPOUND"
# The functions that take a string.
PRINTS = ("printf", "debugPrintfEXT")

# In `1.xxx` the point starts a swizzle.
_DECIMAL = r"(?:[0-9]+(?:\.(?![xyzwrgba]+\b)[0-9]*)?|\.[0-9]+)"
# Line continuations go before anything else is read, and so do the invisible marks that web pages leave in text.
_UNSEEN = r"(\\[ \t]*\n|[\u00ad\u200b-\u200f\u2060\ufeff\0]+)"
# No-break spaces count as spaces.
_PATTERN = rf"""
    (?P<{WORD}>[A-Za-z_][A-Za-z0-9_]*)
  | (?P<newline>\n)
  | (?P<{SPACE}>[^\S\n]+|//[^\n]*|/\*.*?\*/)
  | (?P<{NUMBER}>0[xX][0-9A-Za-z_]*|{_DECIMAL}(?:[eE][-+][0-9])?[0-9A-Za-z_]*)
  | (?P<{STRING}>"(?:\\[^\n]|[^"\\\n])*"|"[^"\n]*")
  | (?P<{PASTE}>\#\#)
  | (?P<unclosed>/\*)
  | (?P<mark><<=|>>=|\+\+|--|<<|>>|&&|\|\||\^\^|[-+*/%&|^<>=!]=|.)
"""


class TextRange(NamedTuple):
    source: SourceText
    offset: int
    length: int


class Token:
    """`place` is where it was written. pcpp sets `source` to the place of the macro use that gave it."""

    __slots__ = ("expanded_from", "in_macro", "lineno", "place", "source", "type", "value")

    def __init__(self, kind: str, value: str, place: TextRange, lineno: int = 0) -> None:
        self.type = kind
        self.value = value
        self.place = self.source = place
        self.lineno = lineno  # what __LINE__ gives
        self.in_macro = False
        self.expanded_from: list[str] = []

    def __copy__(self) -> Token:
        twin = Token(self.type, self.value, self.place, self.lineno)
        twin.source, twin.in_macro, twin.expanded_from = self.source, self.in_macro, self.expanded_from.copy()
        return twin

    @property
    def shown(self) -> TextRange:
        """Where errors point: for a token of a macro's body, that is the macro's use."""
        return self.source if self.in_macro else self.place

    @property
    def span(self) -> Span:
        source, offset, length = self.shown
        return source.span(offset, length)

    @property
    def span_after(self) -> Span:
        source, offset, length = self.shown
        return source.span(offset + length, 1)

    @property
    def trailing_comment(self) -> str:
        source, offset, length = self.shown
        return source.trailing_comment(offset + length)

    def error(self, message: str) -> ShaderError:
        return ShaderError(message, self.span)

    def refuse_if_in(self, reasons: Mapping[str, str]) -> None:
        """`reasons` has patterns of names, each with why those cannot be used."""
        for pattern, reason in reasons.items():
            if re.fullmatch(pattern, self.value):
                raise self.error(f"'{self.value}': {reason}")


def spelt(tokens: Iterable[Token]) -> str:
    return " ".join(token.value for token in tokens)


def without_runs(tokens: Iterable[Token], opening: list[str], closing: list[str]) -> list[Token]:
    """Drops each run of tokens that starts with `opening` and ends with `closing`."""
    kept: list[Token] = []
    start = None
    for token in tokens:
        kept.append(token)
        if token.value == opening[-1] and [each.value for each in kept[-len(opening) :]] == opening:
            start = len(kept) - len(opening)
        elif start is not None and [each.value for each in kept[-len(closing) :]] == closing:
            del kept[start:]
            start = None
    return kept


def scan_lines(source: SourceText, shown: str | None = None) -> Iterator[list[Token]]:
    """The tokens of each line that has any. Only directives keep their spaces, and comments count as spaces.

    `shown` is the source's text with some parts turned into spaces, to be read in its place.
    """
    pieces = re.split(_UNSEEN, source.text if shown is None else shown)
    text = "".join(pieces[::2])
    joins = list(accumulate(map(len, pieces[:-1:2])))
    removed = [0, *accumulate(map(len, pieces[1::2]))]
    continued = [0, *accumulate(piece.count("\n") for piece in pieces[1::2])]
    line: list[Token] = []
    newlines = 0
    for match in re.finditer(_PATTERN, text, re.VERBOSE | re.DOTALL):
        kind, value = match.lastgroup or "", match[0]
        if kind == "newline":
            newlines += 1
            if line:
                yield line
                line = []
            continue
        if kind == SPACE:
            newlines += value.count("\n")
            if not (line and line[0].value == "#"):
                continue
            value = " "
        joined = bisect_right(joins, match.start())
        place = TextRange(source, match.start() + removed[joined], len(value))
        line.append(Token(kind, value, place, newlines + continued[joined] + 1))
        if kind == "unclosed":
            raise line[-1].error("this comment is never closed with '*/'.")
        check_token_limits(line[-1], len(line))
    if line:
        yield line


def check_token_limits(latest: Token, count: int) -> None:
    if len(latest.value) > limits.TOKEN_LENGTH or count > limits.TOKENS:
        raise latest.error(f"the limits are {limits.TOKENS:,} tokens, of {limits.TOKEN_LENGTH} characters each.")


def whole_number(digits: str) -> int | None:
    """The value of decimal, octal or hexadecimal digits that have no suffix."""
    for pattern, base in ((r"[1-9][0-9]*", 10), (r"0[0-7]*", 8), (r"0[xX][0-9a-fA-F]+", 16)):
        if re.fullmatch(pattern, digits):
            return int(digits, base)
    return None


def real_number(digits: str) -> float | None:
    """The value of decimal digits, with or without a point and an exponent, that have no suffix."""
    return float(digits) if re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", digits) else None
