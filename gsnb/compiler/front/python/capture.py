"""A snapshot of a function and of all that it reaches, so that later cells cannot change a shader by halves."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import inspect
import sysconfig
import types
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from gsnb.compiler.front.python.sources import PythonText, syntax_of
from gsnb.compiler.front.python.syntax import FunctionNode, assigned_names, body_of, local_names
from gsnb.compiler.front.python.values import UNBOUND, DictWithDefault, FrozenList, Instance, Unusable, Value

_STANDARD_LIBRARY = ("<frozen", sysconfig.get_path("stdlib"))
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}  # of the environment, the user or the system
_PRELUDE = "gsnb.compiler.front.python.prelude"


@dataclass(eq=False)
class Definition:
    """A function, with the values that its outer names and its defaults had."""

    node: FunctionNode
    source: PythonText
    outer: dict[str, Value] = field(default_factory=dict)
    defaults: dict[str, Value] = field(default_factory=dict)
    is_prelude: bool = False

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")

    @cached_property
    def signature(self) -> inspect.Signature:
        arguments, kinds = self.node.args, inspect.Parameter
        groups = (
            (arguments.posonlyargs, kinds.POSITIONAL_ONLY),
            (arguments.args, kinds.POSITIONAL_OR_KEYWORD),
            ([arguments.vararg], kinds.VAR_POSITIONAL),
            (arguments.kwonlyargs, kinds.KEYWORD_ONLY),
            ([arguments.kwarg], kinds.VAR_KEYWORD),
        )
        named = ((each.arg, kind) for group, kind in groups for each in group if each)
        return inspect.Signature(
            [kinds(name, kind, default=self.defaults.get(name, kinds.empty)) for name, kind in named]
        )


class Snapshot:
    """Frozen copies of functions, constants and classes, and of all that those lead to."""

    def __init__(self) -> None:
        self.attributes: dict[tuple[int, str], Value] = {}  # of classes, modules and other objects, by their ids
        self.array_names: dict[int, str] = {}
        self.definitions: list[Definition] = []
        self.is_complete = True  # False if a function uses a name that does not exist yet
        self._frozen: dict[int, tuple[object, Value]] = {}  # the original is kept, so that its id stays its own

    def freeze(self, value: Any, name: str) -> Value:
        if id(value) not in self._frozen:
            self._frozen[id(value)] = value, value
            self._frozen[id(value)] = value, self._copy(value, name)
        return self._frozen[id(value)][1]

    def _copy(self, value: Any, name: str) -> Value:
        match value:
            case np.generic() | np.ndarray(ndim=0):
                return value.item()
            case np.ndarray():
                self.array_names[id(copy := np.array(value))] = name
                return copy
            case _ if isinstance(value, Counter) or (isinstance(value, defaultdict) and value.default_factory):
                table = DictWithDefault(self.freeze(dict(value), name))
                table.default = self.freeze(value.copy()[object()], name)
                return table
            case dict():
                return {key: self.freeze(item, f"{name}_{key}") for key, item in value.items()}
            case tuple() | list():
                items = tuple(self.freeze(item, f"{name}_{position}") for position, item in enumerate(value))
                if _is_named(value):
                    return tuple.__new__(self.freeze(type(value), name), items)
                return FrozenList(items) if isinstance(value, list) else items
            case types.FunctionType() if _is_users(value):
                return self._function(value)
            case type() if is_record(value):
                self._note_members(value)
            case _ if is_record(type(value)):
                fields = {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
                return Instance(self.freeze(fields, name), self.freeze(type(value), name), is_constant=True)
        return value

    def _note_members(self, record: Any) -> None:
        """The defaults of its fields, its methods and properties, and its other constants."""
        members = {name: member for base in record.__mro__[-2::-1] for name, member in vars(base).items()}
        members = {name: member for name, member in members.items() if name[0] != "_" or _is_method(member)}
        members |= getattr(record, "_field_defaults", {})
        for each in dataclasses.fields(record) if dataclasses.is_dataclass(record) else ():
            if each.default_factory is not dataclasses.MISSING:
                members[each.name] = each.default_factory()
            elif each.default is not dataclasses.MISSING:
                members[each.name] = each.default
        for name, member in members.items():
            if isinstance(member, property | staticmethod | classmethod):
                inner = member.fget if isinstance(member, property) else member.__func__
                self.attributes[id(record), name] = type(member)(self.freeze(inner, name))
            else:
                self.attributes[id(record), name] = self.freeze(member, name)

    def _function(self, function: types.FunctionType) -> Definition | Unusable:
        if (found := syntax_of(function)) is None:
            return Unusable(
                f"Python has kept no source for '{function.__name__}', and a shader is compiled from its source. "
                "Define it in a notebook's cell or in a file, and not with exec() or at Python's own prompt."
            )
        definition = Definition(*found, is_prelude=str(function.__module__).startswith(_PRELUDE))
        self._frozen[id(function)] = function, definition  # for a function that mentions itself
        for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
            if parameter.default is not parameter.empty:
                definition.defaults[name] = self.freeze(parameter.default, name)
        self.read_names(definition, namespace_of(function))
        return definition

    def read_names(self, definition: Definition, namespace: Mapping[str, Any]) -> None:
        """Fills in `definition.outer`."""
        self.definitions.append(definition)
        nodes = [node for statement in body_of(definition.node) for node in ast.walk(statement)]
        inner = {node.arg for node in nodes if isinstance(node, ast.arg)}
        inner |= assigned_names(*(node for node in nodes if isinstance(node, ast.Name | ast.FunctionDef)))
        for name in {node.id for node in nodes if isinstance(node, ast.Name)} - local_names(definition.node):
            if name in namespace:
                definition.outer[name] = self.freeze(namespace[name], name)
            elif name not in inner:
                self.is_complete = False
        for node in nodes:
            if isinstance(node, ast.Attribute):
                self._follow(node, definition.outer)

    def _follow(self, node: ast.expr, outer: Mapping[str, Value]) -> Value:
        """The value of a chain such as `settings.tree.height`, with each of its links noted."""
        if isinstance(node, ast.Name):
            return outer.get(node.id, UNBOUND)
        if not isinstance(node, ast.Attribute) or (owner := self._follow(node.value, outer)) is UNBOUND:
            return UNBOUND
        if (key := (id(owner), node.attr)) not in self.attributes:
            if isinstance(owner, int | float | tuple | dict | np.ndarray | Instance) or not hasattr(owner, node.attr):
                return UNBOUND
            self.attributes[key] = self.freeze(getattr(owner, node.attr), node.attr)
        return self.attributes[key]


def namespace_of(function: types.FunctionType) -> dict[str, Any]:
    """What each name outside the function means now."""
    names = vars(builtins) | function.__globals__
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            names[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            names.pop(name, None)
    return names


def is_record(kind: object) -> bool:
    """Whether this is a user's dataclass, or the class of a named tuple."""
    if not isinstance(kind, type) or kind.__module__.startswith("gsnb."):
        return False
    return dataclasses.is_dataclass(kind) or (issubclass(kind, tuple) and _is_named(kind))


def _is_named(value: object) -> bool:
    return hasattr(value, "_fields")


def _is_method(member: object) -> bool:
    """False for one that `dataclass` has generated."""
    return isinstance(member, types.FunctionType) and member.__code__.co_filename != "<string>" and _is_users(member)


def _is_users(function: types.FunctionType) -> bool:
    """False for a library's function. An installed module that imports from gsnb.lang holds shader code, though."""
    names = function.__globals__
    if (module := str(names.get("__name__"))).startswith(("gsnb.", "numpy.")):
        return module.startswith(_PRELUDE)
    path = function.__code__.co_filename
    if not path.startswith(_STANDARD_LIBRARY) and _PACKAGE_FOLDERS.isdisjoint(PurePath(path).parts):
        return True
    return any(
        isinstance(each, type | types.FunctionType) and each.__module__ == "gsnb.lang" for each in names.values()
    )
