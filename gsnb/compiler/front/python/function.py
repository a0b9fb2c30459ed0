"""`PythonStage`: a function that has been made a shader stage, either by a decorator or by editing its text."""

from __future__ import annotations

import ast
import copy
import textwrap
import types
from collections import ChainMap
from collections.abc import Mapping
from typing import Any, NoReturn

from gsnb.compiler.front.python.capture import Definition, Snapshot, is_record, namespace_of
from gsnb.compiler.front.python.formats import annotated_type, format_of
from gsnb.compiler.front.python.layouts import DeclaredLayout, DeclaredTessellation
from gsnb.compiler.front.python.library import is_pure
from gsnb.compiler.front.python.sources import PythonText
from gsnb.compiler.front.python.syntax import body_of, default_nodes, first_line
from gsnb.compiler.front.python.values import UNBOUND, Numeric, Unusable
from gsnb.errors import DataError, ShaderError, suggestion
from gsnb.schedule.stages import Stage

_TAKES: dict[Stage, str] = {
    "vertex": "the vertex",
    "tess_control": "the patch",
    "tess_evaluation": "the patch and the place in it, as in `def surface(patch, uv)`",
    "geometry": "the primitive",
    "fragment": "the fragment",
}
_PLAIN_NODES = (ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.List, ast.BinOp, ast.UnaryOp, ast.Subscript)


class PythonStage:
    """A shader stage in Python. `gsnb.Program` takes it in place of that stage's source."""

    definition: Definition
    annotations: dict[str, Any]

    def __init__(
        self, function: Any, stage: Stage, declared: DeclaredLayout | DeclaredTessellation | None = None
    ) -> None:
        if not isinstance(function, types.FunctionType):
            example = "domain='quads'" if stage == "tess_evaluation" else "input='points'"
            hint = f" Name the argument, as in {example}." if isinstance(function, str) else ""
            raise DataError(f"@{stage}_shader takes a function, but got {type(function).__name__}.{hint}")
        self.function, self.stage, self._declared = function, stage, declared or DeclaredLayout()
        self._edited: str | None = None
        self._more_names: dict[str, Any] = {}
        self.__doc__ = function.__doc__
        self.capture()

    def __repr__(self) -> str:
        return f"<{self.stage} shader {self.definition.name}>"

    def __call__(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        name = self.definition.name
        if self.stage == "tess_control":
            raise DataError(
                f"{name} only says how finely to cut each patch. Give it to the function that places the vertices, as "
                f"in @gsnb.tess_evaluation_shader(level={name}), and call that."
            )
        raise DataError(
            f"{name} is a {self.stage} shader, which is one stage of a program. To show it, write "
            f"gsnb.Effect(gsnb.Program({self.stage}={name}), data)."
        )

    def capture(self) -> None:
        """Takes the present value of every helper and constant."""
        self.snapshot, namespace = Snapshot(), namespace_of(self.function) | self._more_names
        if self._edited is None:
            self._capture_function(namespace)
        else:
            self._capture_text(PythonText(self._edited), namespace)
        self._check_signature()
        typed = {name for name, each in self.annotations.items() if isinstance(annotated_type(each), Numeric)}
        names = {node.arg for node in self.uniform_parameters}
        self.optional_parameters = {name for name in names if self.definition.defaults.get(name, UNBOUND) is None}
        # Those whose values tell their types, or whether they are None.
        self.open_parameters = (names - typed) | self.optional_parameters
        defaults = ((name, format_of(self.definition.defaults.get(name))) for name in self.open_parameters)
        self.default_formats = {name: found for name, found in defaults if found}

    def _check_signature(self) -> None:
        definition, given = self.definition, self.parameters[: self.given_count]
        lacks_place = given[1:] and given[1].arg in definition.defaults  # as in `def surface(patch, height=1)`
        if len(given) < self.given_count or lacks_place or definition.node.args.vararg or definition.node.args.kwarg:
            message = f"a {self.stage} shader takes {_TAKES[self.stage]}, and then each uniform by its name."
            raise ShaderError(message, definition.source.span(definition.node, self.stage))

    def _capture_function(self, namespace: Mapping[str, Any]) -> None:
        definition = self.snapshot.freeze(self.function, "")
        if not isinstance(definition, Definition):
            reason = definition.reason if isinstance(definition, Unusable) else "a library's function cannot be one."
            raise ShaderError(reason, stage=self.stage)
        self.definition, self.annotations = definition, dict(self.function.__annotations__)
        for node in self.uniform_parameters:
            if node.annotation and isinstance(text := self.annotations.get(node.arg), str):  # postponed, or in quotes
                self.annotations[node.arg] = self._run(node.annotation, namespace, definition.source, text)
        # An edit that leaves a default as it is spelt keeps its value.
        spelt = default_nodes(definition.node).items()
        self._defaults = {(name, ast.dump(node)): definition.defaults.get(name) for name, node in spelt}

    @property
    def layout(self) -> DeclaredLayout:
        return self._declared if isinstance(self._declared, DeclaredLayout) else DeclaredLayout()

    @property
    def tessellation(self) -> DeclaredTessellation | None:
        return self._declared if isinstance(self._declared, DeclaredTessellation) else None

    @property
    def parameters(self) -> list[ast.arg]:
        arguments = self.definition.node.args
        return arguments.posonlyargs + arguments.args + arguments.kwonlyargs

    @property
    def given_count(self) -> int:
        """How many of the parameters the pipeline fills."""
        return 2 if self.stage == "tess_evaluation" else 1

    @property
    def uniform_parameters(self) -> list[ast.arg]:
        return self.parameters[self.given_count :]

    @property
    def text(self) -> str:
        """The function's own lines, with its decorator."""
        node, source = self.definition.node, self.definition.source
        lines = source.lines[first_line(node) - 1 : node.end_lineno]
        return textwrap.dedent("\n".join(lines)) + "\n" if self._edited is None else self._edited

    def attribute_names(self) -> set[str]:
        """Every name that may turn out to be read from a vertex."""
        nodes = [node for each in self.snapshot.definitions for part in body_of(each.node) for node in ast.walk(part)]
        texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
        return {node.attr for node in nodes if isinstance(node, ast.Attribute)} | {t for t in texts if len(t) < 64}

    def mentions(self, name: str) -> bool:
        nodes = (node for part in body_of(self.definition.node) for node in ast.walk(part))
        return any(isinstance(node, ast.Name) and node.id == name for node in nodes)

    def edited(self, text: str) -> PythonStage:
        """The stage that another text gives in the same namespace. No statement of the text is ever executed."""
        twin = copy.copy(self)
        twin._edited = text
        twin.capture()
        return twin

    def with_stage(self, stage: Stage, text: str, names: dict[str, Any]) -> PythonStage:
        """Another stage, from a text that sees this one's namespace and `names`."""
        twin = copy.copy(self)
        twin.stage, twin._declared, twin._more_names, twin._defaults = stage, DeclaredLayout(), names, {}
        return twin.edited(text)

    def _capture_text(self, source: PythonText, namespace: Mapping[str, Any]) -> None:
        functions = self._functions_of(source)
        definitions = {node.name: Definition(node, source) for node in functions}
        for definition in definitions.values():
            for name, node in default_nodes(definition.node).items():
                kept = self._defaults.get((name, ast.dump(node)))
                value = self._evaluated(node, namespace, source) if kept is None else kept
                definition.defaults[name] = self.snapshot.freeze(value, name)
            self.snapshot.read_names(definition, ChainMap(dict[str, Any](definitions), dict(namespace)))
        shader = next((node for node in functions if node.decorator_list), functions[-1])
        self.definition = definitions[shader.name]
        annotated = ((node.arg, node.annotation) for node in self.uniform_parameters if node.annotation)
        self.annotations = {name: self._evaluated(node, namespace, source) for name, node in annotated}
        for call in (node for node in shader.decorator_list if isinstance(node, ast.Call)):
            given = {str(each.arg): self._evaluated(each.value, namespace, source) for each in call.keywords}
            try:
                old, self._declared = self._declared, type(self._declared)(**given)
                if getattr(old, "level", None) != getattr(self._declared, "level", None):
                    raise DataError("the level belongs to the control stage. Change it there, or run the cell again.")
            except (TypeError, DataError) as error:
                message = str(error).removeprefix(f"{type(self._declared).__name__}.__init__")
                raise ShaderError(message, source.span(call, self.stage)) from None

    def _functions_of(self, source: PythonText) -> list[ast.FunctionDef]:
        try:
            compile(source.text, "<shader>", "exec", dont_inherit=True)  # finds more mistakes than parsing does
            statements = ast.parse(source.text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = min(getattr(error, "lineno", None) or 1, len(source.lines))
            place = ast.Pass(lineno=line, col_offset=0, end_lineno=line + 1)
            raise ShaderError(f"{getattr(error, 'msg', error)}.", source.span(place, self.stage)) from None
        functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
        if len(functions) < len(statements) or not functions:
            span = next((source.span(node, self.stage) for node in statements if node not in functions), None)
            raise ShaderError("only functions can be written here. Put all else in a cell.", span, stage=self.stage)
        return functions

    def _evaluated(self, node: ast.expr, namespace: Mapping[str, Any], source: PythonText) -> Any:
        """A default, an annotation or an argument of the decorator. Only calls that have no effects are made."""
        for part in reversed([part for part in ast.walk(node) if isinstance(part, ast.expr)]):
            if isinstance(part, ast.Name) and part.id not in namespace:
                message = f"name '{part.id}' is not defined.{suggestion(part.id, namespace)}"
                raise ShaderError(message, source.span(part, self.stage))
            is_private = isinstance(part, ast.Attribute) and part.attr.startswith("_")
            is_harmless_call = isinstance(part, ast.Call) and _is_harmless(self._run(part.func, namespace, source))
            if is_private or not (is_harmless_call or isinstance(part, _PLAIN_NODES)):
                raise ShaderError("work this out in a cell, and give it a name there.", source.span(part, self.stage))
        return self._run(node, namespace, source)

    def _run(self, node: ast.expr, namespace: Mapping[str, Any], source: PythonText, text: str = "") -> Any:
        try:
            return eval(compile(text or ast.Expression(node), "<shader>", "eval"), dict(namespace))
        except Exception as error:
            raise ShaderError(f"{type(error).__name__}: {error}", source.span(node, self.stage)) from None


def _is_harmless(function: Any) -> bool:
    return getattr(function, "__module__", None) == "gsnb.lang" or is_pure(function) or is_record(function)
