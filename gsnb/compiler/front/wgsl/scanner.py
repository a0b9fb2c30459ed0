"""Splitting WGSL into tokens, and telling the brackets of templates from comparisons."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.text.tokens import TextRange, Token, check_token_limits

OPEN, CLOSE = "OPEN", "CLOSE"

# A number runs on through any letters, so that a wrong suffix is reported as one.
_PATTERN = r"""
    (?P<space>[\s\u200b-\u200f\ufeff]+|//[^\n]*)
  | (?P<comment>/\*)
  | "(?:\\.|[^"\\\n])*"
  | 0[xX][0-9a-fA-F.]*(?:[pP][-+][0-9])?\w*
  | (?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+][0-9])?\w*
  | [^\W\d]\w*
  | <<=|>>=|\+\+|--|<<|>>|&&|\|\||->|[-+*/%&|^<>=!]=|.
"""


def scan(source: SourceText) -> list[Token]:
    """The brackets of template lists have the types OPEN and CLOSE. The parser gives all other tokens theirs."""
    return list(_with_templates(_tokens(source)))


def _tokens(source: SourceText) -> Iterator[Token]:
    pattern, offset, count = re.compile(_PATTERN, re.VERBOSE), 0, 0
    while match := pattern.match(source.text, offset):
        offset = match.end()
        if match.lastgroup == "space":
            continue
        token = Token("", match[0], TextRange(source, match.start(), len(match[0])))
        if match.lastgroup == "comment":
            offset = _comment_end(token)
            continue
        count += 1
        check_token_limits(token, count)
        yield token


def _comment_end(opener: Token) -> int:
    depth = 0
    for mark in re.compile(r"/\*|\*/").finditer(opener.place.source.text, opener.place.offset):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    raise opener.error("this comment is never closed with '*/'. In WGSL, comments nest.")


def _with_templates(tokens: Iterator[Token]) -> Iterator[Token]:
    """A '<' after a name opens a list if a '>' follows within the same brackets, before the expression could end."""
    candidates: list[tuple[Token, int]] = []
    depth, previous = 0, ""
    for token in tokens:
        while token.value.startswith(">") and candidates and candidates[-1][1] == depth:
            candidates.pop()[0].type = OPEN
            source, offset, length = token.place
            yield Token(CLOSE, ">", TextRange(source, offset, 1))
            token = Token("", token.value[1:], TextRange(source, offset + 1, length - 1))
        text = token.value
        if text == "<" and previous.isidentifier():
            candidates.append((token, depth))
        elif text in ("(", "["):
            depth += 1
        elif text in (")", "]", "&&", "||"):
            while candidates and candidates[-1][1] >= depth:
                candidates.pop()
            depth = max(depth - (text in (")", "]")), 0)
        elif text in (";", "{", ":") or (text.endswith("=") and text not in ("==", "!=", "<=", ">=")):
            candidates, depth = [], 0
        previous = text
        if text:
            yield token
