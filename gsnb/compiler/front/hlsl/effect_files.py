"""Takes out of the tokens what an effect file says to its host: techniques, states, annotations and registers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from gsnb.compiler.front.text.numbers import real_number
from gsnb.compiler.front.text.tokens import Token
from gsnb.compiler.ir.shader import Stage

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TECHNIQUE = re.compile(r"technique(10|11)?|fxgroup", re.IGNORECASE)
_HOST_OBJECT = re.compile(r"(Blend|DepthStencil|Rasterizer)State|string|(Vertex|Geometry|Pixel|Hull|Domain)Shader")
_UNSUPPORTED = {
    **dict.fromkeys(("class", "interface"), "Use a struct, which may have methods."),
    "namespace": "Give its names a prefix instead.",
    "template": "Write an overload for each type.",
    "enum": "Use static const int.",
}
_STAGE_SETTER = re.compile(r"(?:set)?(vertex|geometry|pixel|fragment)(?:shader|program)", re.IGNORECASE)
_STAGES: dict[str, Stage] = {"vertex": "vertex", "geometry": "geometry", "pixel": "fragment", "fragment": "fragment"}


@dataclass(frozen=True, slots=True)
class Compiled:
    """An entry point that the text names, with the tokens of the values that it gives its uniform parameters."""

    name: Token
    arguments: Sequence[Token] = ()


@dataclass(frozen=True, slots=True)
class Property:
    """What an editor is told about a uniform. `comment` is spelt as the comment that gives a control."""

    comment: str
    default: tuple[float, ...] = ()


Pass: TypeAlias = dict[Stage, Compiled]


@dataclass(slots=True)
class HostNotes:
    passes: list[Pass] = field(default_factory=list)
    properties: dict[str, Property] = field(default_factory=dict)
    textures: dict[str, str] = field(default_factory=dict)  # the texture that a sampler's state block names
    settings: dict[str, object] = field(default_factory=dict)  # for drawing


def shader_code(tokens: list[Token], notes: HostNotes) -> list[Token]:
    """The tokens that are left for the parser. What the others say is added to `notes`."""
    kept: list[Token] = []
    objects: dict[str, Compiled | None] = {}
    start = position = depth = 0  # `start` is where, among those kept, the present declaration began
    in_value = False
    while position < len(tokens):
        token, following = tokens[position], _text(tokens, position + 1)
        word, first = token.value, _text(kept, start)
        if word == ":" and following in ("register", "packoffset") and _text(tokens, position + 2) == "(":
            position = _closing(tokens, position + 2)
        elif word == following == "[":
            position = _closing(tokens, position)
        elif depth == 0 and not first and word in _UNSUPPORTED and (following.isidentifier() or following in "<{"):
            raise token.error(f"'{word}' is not supported. {_UNSUPPORTED[word]}")
        elif depth == 0 and not first and _TECHNIQUE.fullmatch(word):
            end = _closing(tokens, _find(tokens, position, "{"))
            notes.passes += _passes(tokens[position:end], objects)
            position = end
        elif depth == 0 and _HOST_OBJECT.fullmatch(word) and following.isidentifier() and not first:
            end = _find(tokens, position, ";")
            objects[following], position = _compiled(tokens[position + 2 : end], objects), end
        elif depth == 0 and word == "<" and not in_value and len(kept) > start + 1:
            end = _annotations_end(tokens, position)
            notes.properties[_declared_name(kept, start)] = _annotated(tokens[position:end])
            position = end
        elif depth == 0 and (block := _state_block(tokens, position, kept[start : start + 8])):
            end = _closing(tokens, block)
            if texture := re.search(r"\btexture = [<(]? ?(\w+)", _spelt(tokens[block:end]), re.IGNORECASE):
                notes.textures[_declared_name(kept, start)] = texture[1]
            position = end
        else:
            kept.append(token)
            # The members of a cbuffer count as standing outside all brackets.
            opens_cbuffer = word == "{" and depth == 0 and first in ("cbuffer", "tbuffer")
            depth = max(depth + (word in _CLOSERS and not opens_cbuffer) - (word in _CLOSERS.values()), 0)
            if depth == 0 and word in ("=", ",", ";"):
                in_value = word == "="
            if depth == 0 and (word == ";" or opens_cbuffer or (word == "}" and not in_value)):
                start = len(kept)
        position += 1
    return kept


def _text(tokens: Sequence[Token], position: int) -> str:
    return tokens[position].value if position < len(tokens) else ""


def _spelt(tokens: Sequence[Token]) -> str:
    return " ".join(token.value for token in tokens)


def _closing(tokens: Sequence[Token], start: int) -> int:
    opener, depth = tokens[start].value, 0
    for position in range(start, len(tokens)):
        depth += (tokens[position].value == opener) - (tokens[position].value == _CLOSERS[opener])
        if depth == 0:
            return position
    raise tokens[start].error(f"this '{opener}' is never closed with '{_CLOSERS[opener]}'.")


def _find(tokens: Sequence[Token], start: int, mark: str) -> int:
    """The next `mark` that stands in no brackets."""
    position = start
    while (text := _text(tokens, position)) != mark:
        if not text:
            raise tokens[start].error(f"a '{mark}' is missing after this.")
        if text == "<" and mark == ";":
            position = _annotations_end(tokens, position)
        position = 1 + (_closing(tokens, position) if text in _CLOSERS else position)
    return position


def _annotations_end(tokens: Sequence[Token], start: int) -> int:
    for position in range(start + 1, len(tokens)):
        if tokens[position].value == ">":
            return position
    raise tokens[start].error("this '<' is never closed with '>'.")


def _declared_name(kept: Sequence[Token], start: int) -> str:
    return re.sub(r" [:\[].*", "", _spelt(kept[max(start, len(kept) - 16) :])).rpartition(" ")[2]


def _state_block(tokens: Sequence[Token], position: int, declaration: Sequence[Token]) -> int | None:
    """Where the brace is that opens a sampler's settings, if they start at `position`."""
    if _spelt(tokens[position : position + 3]) == "= sampler_state {":
        return position + 2
    is_sampler = any(re.fullmatch(r"Sampler(Comparison)?State|sampler\w*", token.value) for token in declaration[:2])
    is_variable = len(declaration) > 1 and declaration[0].value not in ("struct", "cbuffer")
    if tokens[position].value == "{" and is_sampler and is_variable and all(t.value != "(" for t in declaration):
        return position
    return None


def _annotated(tokens: Sequence[Token]) -> Property:
    settings = {
        name.lower().removeprefix("sas").removeprefix("ui"): value
        for name, value in re.findall(r"(\w+) = (\"[^\"]*\"|[^;]*) ;", _spelt(tokens))
    }
    numbers = [settings[key].replace(" ", "").rstrip("fF") for key in ("min", "max", "step") if key in settings]
    label = settings.get("name", settings.get("label", "")).strip('"')
    if {"min", "max"} <= settings.keys() and all(real_number(number.lstrip("+-")) is not None for number in numbers):
        return Property(f"[{', '.join(numbers)}] {label}")
    return Property(f"[color] {label}" if "color" in settings.get("widget", "").lower() else label)


def _passes(tokens: Sequence[Token], objects: dict[str, Compiled | None]) -> list[Pass]:
    passes: list[Pass] = []
    position = 0
    while position < len(tokens):
        if tokens[position].value.lower() == "pass":
            passes.append({})
        elif passes and (setter := _STAGE_SETTER.fullmatch(tokens[position].value)):
            end = _find(tokens, position, ";")
            if compiled := _compiled(tokens[position + 1 : end], objects):
                passes[-1][_STAGES[setter[1].lower()]] = compiled
            position = end
        position += 1
    return passes


def _compiled(tokens: Sequence[Token], objects: dict[str, Compiled | None]) -> Compiled | None:
    """The function in `CompileShader(profile, name(...))` or `compile profile name(...)`, or an earlier object's."""
    for position, token in enumerate(tokens):
        name = position + {"CompileShader": 4, "compile": 2}.get(token.value, 0)
        if name > position and _text(tokens, name + 1) == "(":
            return Compiled(tokens[name], tokens[name + 2 : _closing(tokens, name + 1)])
    return next((objects[token.value] for token in tokens if token.value in objects), None)
