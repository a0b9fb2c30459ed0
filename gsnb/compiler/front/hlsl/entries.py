"""Which function is a stage's entry point."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from gsnb.compiler.front.hlsl import parser, semantics
from gsnb.compiler.front.hlsl.host_notes import NamedEntry
from gsnb.compiler.front.hlsl.parser import INPUT_WORDS, HlslFunction, StructName, Typedef
from gsnb.compiler.front.hlsl.patches import attribute_argument
from gsnb.compiler.front.hlsl.types import PATCHES, STREAMS
from gsnb.compiler.front.hlsl.unity import is_bundled
from gsnb.compiler.front.source_options import NO_GEOMETRY_ADVICE, SourceOptions, entry_example
from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.stages import TESSELLATION_STAGES, Stage

_STAGE_WORDS: dict[Stage, str] = {
    "vertex": "vertex|vert|vs|vp",
    "tess_control": "hull|hs",
    "tess_evaluation": "domain|ds",
    "geometry": "geometry|geom|geo|gs|gp",
    "fragment": "fragment|frag|pixel|ps|fs|fp",
}
_HOW_TO_TELL: dict[Stage, str] = {
    "vertex": "a semantic on each of its inputs and outputs",
    "tess_control": '[patchconstantfunc("name")] and an InputPatch',
    "tess_evaluation": '[domain("tri")] or the like, and SV_DomainLocation',
    "geometry": "[maxvertexcount(n)] and a stream parameter, or in Cg a word such as TRIANGLE before it",
    "fragment": "a result marked SV_Target or COLOR",
}
_COMPUTE_OR_HULL = {"numthreads", "patchconstantfunc"}  # attributes
_MIDDLE_STAGES: tuple[Stage, ...] = (*TESSELLATION_STAGES, "geometry")
# The stages that may stand beside each, the nearest first.
_NEIGHBOURS: dict[Stage, tuple[Stage, ...]] = {
    "vertex": _MIDDLE_STAGES,
    "tess_evaluation": ("tess_control",),
    "fragment": _MIDDLE_STAGES[::-1],
}
_MOST_SEMANTICS = 256


class Entry(NamedTuple):
    function: HlslFunction
    arguments: Sequence[Token] = ()  # what a technique gives its uniform parameters
    patch_constants: Entry | None = None  # of a hull shader


class Entries:
    """`entry=` decides first, then a pragma or a technique, then the functions' signatures, then their names."""

    def __init__(
        self,
        unit: Sequence[syntax.Node],
        tokens: Sequence[Token],
        named: Mapping[Stage, NamedEntry],
        options: SourceOptions,
    ) -> None:
        self._options, self._pass = options, named
        functions = [node for node in unit if isinstance(node, HlslFunction)]
        self._functions = [node for node in functions if node.body is not None and not is_bundled(node.token)]
        self._bundled = [node for node in functions if is_bundled(node.token)]
        mentions = Counter(first.value for first, second in pairwise(tokens) if second.value == "(")
        self._called = mentions - Counter(node.token.value for node in functions if not is_bundled(node.token))
        self._called -= Counter(attribute.token.value for node in functions for attribute in node.attributes.values())
        self._structs: dict[str, list[str | None]] = {}
        for node in unit:
            self._note_struct(node)

    def find(self, stage: Stage, *, optional: bool = False) -> Entry | None:
        """With `optional`, the text was given for another stage, and need not hold this one."""
        entry = self._find(stage, optional)
        if entry and stage == "tess_control":
            name = attribute_argument(entry.function, "patchconstantfunc", '"name"').token
            constants = self._named(name.value.strip('"'), stage, name, self._gives_factors)
            return entry._replace(patch_constants=Entry(constants))
        return entry

    def _find(self, stage: Stage, optional: bool) -> Entry | None:
        named, compiled = self._options.entry_of(stage), self._pass.get(stage)
        if compiled and named in (None, compiled.name.value):
            return Entry(self._named(compiled.name.value, stage, compiled.name), compiled.arguments)
        if named:
            return Entry(self._named(named, stage, None))
        names_every_stage = self._pass.keys() >= {"vertex", "tess_evaluation"}
        if names_every_stage or (optional and self._is_left_out(stage)):
            return None
        function = self._inferred(stage, optional)
        return Entry(function) if function else None

    def _is_left_out(self, stage: Stage) -> bool:
        """Whether a pass or `entry=` names the program's stages, and this is not among them."""
        if stage in TESSELLATION_STAGES:
            chosen = {each for each in _STAGE_WORDS if each in self._pass or self._options.entry_of(each)}
            is_whole = "vertex" in self._pass or ("vertex" in chosen and any(map(_is_geometry, self._functions)))
            return is_whole and chosen.isdisjoint(TESSELLATION_STAGES)
        return self._pass.keys() >= {"vertex", "geometry"}

    def missing(self, stage: Stage) -> ShaderError:
        message = f"no function here is a {stage} shader, which has {_HOW_TO_TELL[stage]}."
        others = stage == "geometry" and any(map(self._is_vertex, self._functions))
        advice = NO_GEOMETRY_ADVICE if others else f"Or name one with {entry_example(stage)}."
        return ShaderError(f"{message} {advice}", stage=stage)

    def _named(
        self, name: str, stage: Stage, where: Token | None, fits: Callable[[HlslFunction], bool] | None = None
    ) -> HlslFunction:
        overloads = [function for function in self._functions if function.token.value == name]
        if not (overloads := overloads or [function for function in self._bundled if function.token.value == name]):
            hint = suggestion(name, (function.token.value for function in self._functions))
            raise ShaderError(f"there is no function '{name}'.{hint}", where.span if where else None, stage=stage)
        return max(overloads, key=fits or self._test(stage))

    def _test(self, stage: Stage) -> Callable[[HlslFunction], bool]:
        between = {"tess_control": _is_hull, "tess_evaluation": self._is_domain, "geometry": _is_geometry}
        return {"vertex": self._is_vertex, **between, "fragment": self._is_fragment}[stage]

    def _inferred(self, stage: Stage, optional: bool) -> HlslFunction | None:
        uncalled = [function for function in self._functions if function.token.value not in self._called]
        candidates = list(filter(self._test(stage), uncalled))
        if not candidates and not (optional and stage in _MIDDLE_STAGES):
            # No signature fits. A function with the stage's usual name is taken, so that its mistake is reported.
            plain = [f for f in uncalled if not any(self._test(other)(f) for other in _STAGE_WORDS)]
            candidates = [f for f in plain if _has_usual_name(f, stage) or (f.token.value == "main" and not optional)]
        tests: list[Callable[[HlslFunction], bool]] = []
        if (len(candidates) > 1 or (optional and stage == "vertex")) and (other := self._neighbour(stage, uncalled)):
            if stage == "vertex":
                candidates = [f for f in candidates if not (_is_geometry(other) and self._comes_after(f, other))]
            joins = partial(_feeds, later=other) if stage == "vertex" else partial(_feeds, other)
            tests += [joins, lambda f: _domain(f) == _domain(other), lambda f: _stem(f) == _stem(other)]
        for test in (*tests, lambda f: f.token.value == "main", lambda f: _has_usual_name(f, stage)):
            candidates = list(filter(test, candidates)) or candidates
        if len(candidates) > 1:
            names = ", ".join(function.token.value for function in candidates[:8])
            example = entry_example(stage, candidates[0].token.value)
            raise candidates[1].token.error(f"there are several {stage} shaders: {names}. Choose with {example}.")
        return candidates[0] if candidates else None

    def _neighbour(self, stage: Stage, uncalled: Sequence[HlslFunction]) -> HlslFunction | None:
        """The function of the nearest other stage, which this stage's own must fit."""
        held = (other for other in _NEIGHBOURS.get(stage, ()) if any(map(self._test(other), uncalled)))
        found = (self._find(other, optional=other != "geometry") for other in held)
        return next((entry.function for entry in found if entry), None)

    def _comes_after(self, function: HlslFunction, geometry: HlslFunction) -> bool:
        """Whether it maps the geometry shader's input struct to its output struct: a helper, not a vertex shader."""
        taken = {parameter.type.token.value for parameter in geometry.parameters} & self._structs.keys()
        result = function.result.token.value
        takes_it = any(parameter.type.token.value in taken for parameter in function.parameters)
        return takes_it and result not in taken and result in _held_in(geometry, STREAMS)

    def _note_struct(self, node: syntax.Node) -> None:
        declaration = node.declaration if isinstance(node, Typedef) else node
        if not isinstance(declaration, syntax.Declaration):
            return
        named = declaration.type
        if isinstance(named, StructName):
            inherited = self._structs.get(named.base.value, []) if named.base else []
            own = [key for member in named.members or () for key in self._keys(member)]
            self._structs[named.token.value] = [*inherited, *own][:_MOST_SEMANTICS]
        if isinstance(node, Typedef) and named.token.value in self._structs:
            self._structs |= {new.token.value: self._structs[named.token.value] for new in declaration.declarators}

    def _keys(self, declaration: syntax.Declaration) -> Iterator[str | None]:
        """The semantic of each value that is declared, or None for one that has none."""
        for declarator in declaration.declarators:
            yield from self._keys_of(declaration.type, parser.semantic_of(declarator))

    def _keys_of(self, named: syntax.TypeName, semantic: Token | None) -> list[str | None]:
        return [semantics.key_of(semantic.value)] if semantic else self._structs.get(named.token.value, [None])

    def _outputs(self, function: HlslFunction) -> list[str | None]:
        written = (p for p in function.parameters if p.qualifiers.words.keys() & {"out", "inout"})
        result = [] if function.result.token.value == "void" else self._keys_of(function.result, function.semantic)
        return [*result, *(key for parameter in written for key in self._keys(parameter))]

    def _gives_factors(self, function: HlslFunction) -> bool:
        return "SV_TESSFACTOR0" in self._outputs(function)

    def _is_domain(self, function: HlslFunction) -> bool:
        inputs = (key for parameter in function.parameters for key in self._keys(parameter))
        return not _is_hull(function) and ("domain" in function.attributes or "SV_DOMAINLOCATION0" in inputs)

    def _is_fragment(self, function: HlslFunction) -> bool:
        targets = (*semantics.COLOR_TARGETS, *semantics.DEPTH_TARGETS, "SV_COVERAGE")
        outputs = self._outputs(function)
        is_drawn = bool(outputs) and all(key and semantics.split(key)[0] in targets for key in outputs)
        return is_drawn and not _has_usual_name(function, "vertex")

    def _is_vertex(self, function: HlslFunction) -> bool:
        read = (p for p in function.parameters if not p.qualifiers.words.keys() & {"out", "uniform"})
        inputs, outputs = [key for parameter in read for key in self._keys(parameter)], self._outputs(function)
        if _is_geometry(function) or self._is_fragment(function) or function.attributes.keys() & _COMPUTE_OR_HULL:
            return False
        if self._is_domain(function) or self._gives_factors(function):
            return False
        return any(outputs) and None not in inputs and len(set(inputs)) == len(inputs)


def _is_hull(function: HlslFunction) -> bool:
    return not function.attributes.keys().isdisjoint(("patchconstantfunc", "outputcontrolpoints", "partitioning"))


def _domain(function: HlslFunction) -> list[str]:
    attribute = function.attributes.get("domain")
    return [argument.token.value for argument in attribute.arguments] if attribute else []


def _is_geometry(function: HlslFunction) -> bool:
    words = parser.qualifier_words(function).keys()
    has_arrays = any(parameter.type.token.value == "AttribArray" for parameter in function.parameters)
    return "maxvertexcount" in function.attributes or has_arrays or not words.isdisjoint(INPUT_WORDS)


def _has_usual_name(function: HlslFunction, stage: Stage) -> bool:
    pattern = rf"(main_?)?({_STAGE_WORDS[stage]})_?(main|shader|program|func(tion)?|stage)*"
    return bool(re.fullmatch(pattern, function.token.value, re.IGNORECASE))


def _stem(function: HlslFunction) -> str:
    """The name without its stage: "particles" for both GSParticles and VSParticles."""
    words = "|".join(_STAGE_WORDS.values())
    return re.sub(rf"^({words})|({words})$|_", "", function.token.value.lower())


def _feeds(earlier: HlslFunction, later: HlslFunction) -> bool:
    """Whether the later function takes the struct that the earlier one gives or emits."""
    taken = {parameter.type.token.value for parameter in later.parameters} | _held_in(later, PATCHES)
    given = _held_in(earlier, STREAMS) or ({earlier.result.token.value} if earlier.semantic is None else set())
    return not taken.isdisjoint(given)


def _held_in(function: HlslFunction, templates: Container[str]) -> set[str]:
    """What stands in the angle brackets of the parameters that have one of those types."""
    types = (parameter.type.token for parameter in function.parameters)
    return {argument.value for name in types if name.value in templates for argument in parser.arguments_of(name)}
