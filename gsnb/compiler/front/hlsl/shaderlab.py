"""A ShaderLab file: which of its lines are the program, and what its Properties say about the uniforms."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from gsnb.compiler.front.hlsl.effect_files import HostNotes, Property
from gsnb.compiler.front.hlsl.render_state import render_state
from gsnb.compiler.front.text.numbers import real_number
from gsnb.compiler.front.text.tokens import NUMBER, SPACE, Token

_OPENER = re.compile(r"(CG|HLSL)(PROGRAM|INCLUDE)")
_CLOSER = re.compile(r"END(CG|HLSL)")
_PROPERTY = re.compile(
    r"""(?P<hints>(?:\[[^\[\]]*\]){0,12})(?P<name>[A-Za-z_]\w{0,80})
    \("(?P<label>[^"]*)",(?P<type>\w+)\ ?(?:\((?P<range>[^()]*)\))?\)
    =(?P<default>\([^()]*\)|"[^"]*"|[-+]?[0-9.]+(?:e[-+]?[0-9]+)?)""",
    re.VERBOSE,
)
_PLAIN_TEXTURES = {
    "white": (1.0, 1.0, 1.0, 1.0),
    "black": (0.0, 0.0, 0.0, 0.0),
    "bump": (0.5, 0.5, 1.0, 1.0),
    "red": (1.0, 0.0, 0.0, 0.0),
}
_GRAY = (0.5, 0.5, 0.5, 0.5)


@dataclass(slots=True)
class _Block:
    opener: str
    scope: tuple[Token, ...]  # the braces that it stands in
    lines: list[list[Token]] = field(default_factory=list)

    def names_geometry(self, entry: str | None) -> bool:
        pragmas = ([token.value for token in line if token.type != SPACE] for line in self.lines)
        return any(words[:3] == ["#", "pragma", "geometry"] and entry in (None, *words[3:4]) for words in pragmas)


def program_lines(lines: Iterable[list[Token]], entry: str | None, notes: HostNotes) -> list[list[Token]]:
    """The first program with a geometry stage, after the shared blocks around it. Plain code stays as it is.

    What the rest of the file says about that program is added to `notes`.
    """
    blocks: list[_Block] = []
    outside: list[list[Token]] = []
    scope: list[Token] = []
    commands: dict[Token, list[str]] = {}  # the words that stand directly in each pair of braces
    current = None
    for line in lines:
        target = current.lines if current else outside
        target.append([])
        for token in line:
            if _OPENER.fullmatch(token.value):
                blocks.append(current := _Block(token.value, tuple(scope), [[]]))
                target = current.lines
            elif _CLOSER.fullmatch(token.value):
                if not blocks:  # the paste began inside the block
                    blocks.append(_Block("CGPROGRAM", (), outside))
                current, outside = None, [*outside, []]
                target = outside
            else:
                target[-1].append(token)
                if current is None and token.value in "{}":
                    scope = [*scope[:16], token] if token.value == "{" else scope[:-1]
                elif current is None and scope:
                    commands.setdefault(scope[-1], []).append(token.value)
    if not blocks:
        return outside
    programs = [block for block in blocks if block.opener.endswith("PROGRAM")] or blocks[:1]
    chosen = max(programs, key=lambda block: (block.names_geometry(entry), block.names_geometry(None)))
    shared = [
        block
        for block in blocks
        if block is not chosen and block.opener == chosen.opener.replace("PROGRAM", "INCLUDE")
        if chosen.scope[: len(block.scope)] == block.scope
    ]
    text = "".join(token.value + " " * (token.type == NUMBER) for line in outside for token in line)
    notes.settings = render_state([word for brace in chosen.scope for word in commands.get(brace, ())])
    notes.properties = {match["name"]: _property(match) for match in _PROPERTY.finditer(text)}
    return [line for block in (*shared, chosen) for line in block.lines if line]


def _property(match: re.Match[str]) -> Property:
    label, default, hints = match["label"], match["default"], match["hints"].lower()
    if default.startswith('"'):
        return Property(label, _PLAIN_TEXTURES.get(default.strip('"').lower(), _GRAY))
    control = ""
    if match["range"]:
        control = f"[{match['range']}{', 1' * ('intrange' in hints)}] "
    elif "toggle" in hints:
        control = "[0, 1, 1] "
    elif match["type"].lower() == "color":
        control = "[color] "
    return Property(control + label, tuple(map(_number, default.strip("()").split(","))))


def _number(text: str) -> float:
    return (real_number(text.lstrip("+-").rstrip("f ")) or 0.0) * (-1 if text.startswith("-") else 1)
