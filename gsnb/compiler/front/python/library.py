"""The functions of Python, `math`, numpy and `gsnb.lang` that a shader can call."""

from __future__ import annotations

import builtins
import inspect
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from gsnb.compiler.front.python.arithmetic import plain
from gsnb.compiler.front.python.capture import Snapshot
from gsnb.compiler.front.python.part import PythonPart
from gsnb.compiler.front.python.prelude import axes, containers, elementwise, linear_algebra
from gsnb.compiler.front.python.sequences import MOST_ITEMS
from gsnb.compiler.front.python.values import Frame, Value, described, is_list, is_plain_tuple, is_small, is_static
from gsnb.compiler.ir import builtins as rows
from gsnb.compiler.ir.nodes import Expression
from gsnb.errors import ShaderError, suggestion
from gsnb.schedule.types import Sampler, Scalar, Type, Vector


def _table(module: object, names: str) -> dict[Any, str]:
    """Each word is a name of the module, and if that is not the same as what it stands for, `=` and that."""
    pairs = (word.split("=", 1) for word in names.split())
    return {getattr(module, pair[0]): pair[-1] for pair in pairs}


_BOTH = "sin cos tan cosh exp exp2 log2 sqrt radians degrees isnan isinf fmod"
# Functions that are rows of the IR's table of built-ins.
_ROWS = {
    **_table(math, f"{_BOTH} asin acos atan fabs=abs"),
    **_table(np, f"{_BOTH} log floor ceil trunc fabs=abs rint=roundEven deg2rad=radians rad2deg=degrees"),
    **_table(np, "arcsin=asin arccos=acos arctan=atan"),
    **_table(np, "fmin=min fmax=max"),
    **_table(np.linalg, "det=determinant inv=inverse"),
}
_OPERATORS = {
    **_table(np, "add=+ subtract=- multiply=* divide=/ floor_divide=// mod=% power=** matmul=@"),
    **_table(np, "less=< less_equal=<= greater=> greater_equal=>= equal=== not_equal=!="),
    pow: "**",
}
_PRELUDE = {
    name: each for module in (axes, containers, elementwise, linear_algebra) for name, each in vars(module).items()
}
# Functions of the prelude.
_WRITTEN = {
    **_table(builtins, "sorted=in_order map=mapped"),
    **_table(math, "hypot dist log log1p expm1 log10 cbrt copysign isfinite isclose sinh tanh asinh acosh atanh"),
    **_table(np, "hypot log10 square cbrt copysign isfinite isclose=numpy_isclose allclose mean clip interp"),
    **_table(np, "log1p expm1 outer trace diag roll flip sort argsort cumsum std var nan_to_num"),
    **_table(np, "argmin argmax logical_not logical_and logical_or zeros_like ones_like full append column_stack"),
    **_table(np, "sinh tanh arcsinh=asinh arccosh=acosh searchsorted arctanh=atanh"),
    **_table(np, "meshgrid tile repeat ptp average median polyval inner"),
    **_table(np.linalg, "norm solve eigh eigvalsh matrix_power"),
}
# Functions that are methods of a part: "abs" is `NumberFunctions.of_abs`. `Library._method` lists those parts.
_METHODS = {
    **_table(builtins, "isinstance abs int float bool round divmod len range enumerate zip reversed tuple list dict"),
    **_table(math, "floor=floor_to_int ceil=ceil_to_int trunc=int pow=float_power atan2"),
    **_table(np, "abs array asarray copy=array ravel stack vstack hstack concatenate astype where"),
    **_table(np, "dot cross transpose reshape einsum round=numpy_round"),
    **_table(np, "arange linspace minimum maximum arctan2=atan2 signbit sign diff"),
    **_table(builtins, "sum any all min max"),
    **_table(math, "prod fsum=sum"),
    **_table(itertools, "pairwise product combinations"),
}
_DTYPES = _table(np, "float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 bool_")
_ALONG_AXES: dict[Any, Any] = {np.sum: sum, np.prod: math.prod, np.any: any, np.all: all}
_ALONG_AXES |= {np.min: np.minimum, np.max: np.maximum}
_MAKE_VIEWS = (np.transpose, np.flip, np.diag, np.ravel, np.reshape)
# These make constants, from constant arguments alone.
_CONSTANT_MAKERS = (np.zeros, np.ones, np.eye, np.identity)
# These see lists and iterators as they are, so they are never called while compiling.
_KEEP_SEQUENCES = {
    *_table(builtins, "isinstance range enumerate zip reversed tuple list dict sorted map len"),
    *_table(itertools, "pairwise product combinations"),
}
_ADVICE = {
    "print": " Call it by that name.",
    "random": " For random numbers, use random(key) from gsnb.lang, with a key such as the primitive's index.",
    "complex": " A GPU has no complex numbers. Keep the two parts in a vec2, or in a named tuple.",
    "eig": " For a symmetric matrix, use np.linalg.eigh.",
    "next": " It works on a generator that is written in place, as in next((k for k in ... if ...), default).",
    "hash": " For the hash of gsnb.lang, import it by name: from gsnb.lang import hash",
    "time": " For the time, give the shader a parameter `time=0.0`, which a figure fills.",
}
# These take a whole vector or matrix, where the other rows go number by number.
_ON_WHOLES = {"length", "distance", "dot", "normalize", "reflect", "refract", "faceforward"}
_ON_WHOLES |= {"determinant", "inverse", "transpose", "matrixCompMult"}
_SAMPLERS = {1: Sampler("1D"), 2: Sampler("2D"), 3: Sampler("3D")}


def is_pure(function: Any) -> bool:
    """Whether it can be called while compiling: it has no effects, and always gives the same result."""
    if not callable(function) or type(function).__hash__ is None:
        return False
    is_listed = any(
        function in table for table in (_ROWS, _OPERATORS, _WRITTEN, _METHODS, _DTYPES, _ALONG_AXES, _CONSTANT_MAKERS)
    )
    return is_listed or isinstance(function, np.ufunc) or getattr(function, "__module__", None) == "math"


@cache
def _prelude() -> Snapshot:
    snapshot = Snapshot()
    for function in _PRELUDE.values():
        if inspect.isfunction(function):
            snapshot.freeze(function, "")
    return snapshot


def bound(name: str, signature: inspect.Signature, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Any:
    try:
        call = signature.bind(*arguments, **keywords)
    except TypeError as error:
        raise ShaderError(f"{name}({', '.join(signature.parameters)}): {error}.") from None
    call.apply_defaults()
    return call


class Library(PythonPart):
    def call(self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        name, arithmetic = getattr(function, "__name__", ""), self.parts.arithmetic
        if hasattr(function, "shader_type"):
            return self._construct(function.shader_type, name, arguments, keywords)
        if hasattr(function, "shader_name"):
            if name == "emit" and len(arguments) > 1:
                raise ShaderError("emit() takes one position, and then outputs by name: emit((x, y, z), color=...).")
            call = bound(name, inspect.signature(function), arguments, keywords)
            return self._of_lang(name, [each for each in call.args if each is not None], call.kwargs)
        if not is_pure(function):
            raise self._refusal(function)
        is_numpy = getattr(function, "__module__", "numpy").startswith("numpy")
        if (result := self._while_compiling(function, arguments, keywords)) is not None:
            pass
        elif function in _DTYPES and len(arguments) == 1:
            result = self.parts.array_functions.of_astype(arguments[0], function)
        elif function in _WRITTEN:
            if isinstance(function, np.ufunc) or function is np.interp:  # the prelude does arithmetic on these
                arguments = [self.parts.arrays.from_sequence(each) for each in arguments]
            result = self.in_python(_WRITTEN[function], *arguments, **keywords)
        elif method := self._method(function):
            call = bound(name, inspect.signature(method), arguments, keywords)
            result = method(*call.args, **call.kwargs)
        elif function in _OPERATORS and len(arguments) == 2 and not keywords:
            result = (arithmetic.as_in_numpy if is_numpy else arithmetic.binary)(_OPERATORS[function], *arguments)
        elif function in _ROWS and not keywords:
            result = self._row(_ROWS[function], name, arguments)
        else:
            raise ShaderError(f"in a shader, {name}() can be called like this only with constants.")
        if function in _MAKE_VIEWS and arguments and is_small(arguments[0]):
            result = self.parts.aliases.view(result, arguments[0])
        if is_numpy and is_small(result):
            return self.parts.aliases.like_numpy(result)
        # What `math` gives is Python's own number, even if the prelude has worked it out with numpy.
        return replace(result) if not is_numpy and function in _WRITTEN and isinstance(result, Expression) else result

    def _method(self, function: Any) -> Any:
        if function in _ALONG_AXES:
            return partial(self.parts.reductions.along, _ALONG_AXES[function])
        if function not in _METHODS:
            return None
        parts, name = self.parts, f"of_{_METHODS[function]}"
        owners = parts.number_functions, parts.sequence_functions, parts.array_functions, parts.reductions
        return next(getattr(owner, name) for owner in owners if hasattr(owner, name))

    def written(self, name: str) -> Value:
        """A function of the prelude."""
        self.parts.stage.snapshot.attributes |= _prelude().attributes
        return _prelude().freeze(_PRELUDE[name], "")

    def in_python(self, name: str, /, *arguments: Value, **keywords: Value) -> Value:
        return self.parts.calls.call(self.written(name), arguments, keywords)

    def _while_compiling(
        self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value | None:
        def known(value: Value) -> Value:
            value = tuple(self.parts.sequences.items(value)) if is_list(value) else value
            return tuple(map(known, value)) if is_plain_tuple(value) else value

        if function in _KEEP_SEQUENCES or (function is bool and any(map(self.parts.iterators.is_iterator, arguments))):
            return None
        given, named = list(map(known, arguments)), {name: known(value) for name, value in keywords.items()}
        if not all(is_static(each) or each is None or isinstance(each, type) for each in (*given, *named.values())):
            return None
        has_large_number = any(isinstance(each, int | float) and abs(each) > MOST_ITEMS for each in given)
        if has_large_number and function in (pow, math.factorial, math.comb):  # the exact result may take minutes
            return None
        try:
            with np.errstate(all="ignore"):
                return plain(function(*given, **named))
        except (ArithmeticError, TypeError, ValueError, IndexError, MemoryError) as error:
            # A shader may never get to a branch. And min, max and round take vectors there, as in GLSL.
            if self.parts.paths.forks or function in (min, max, round):
                return None
            raise ShaderError(f"{function.__name__}(): {error}.") from None

    def _refusal(self, function: Any) -> ShaderError:
        if not callable(function):
            return ShaderError(f"{described(function)} cannot be called.")
        name = getattr(function, "__name__", type(function).__name__)
        owner = getattr(function, "__self__", function)
        module = getattr(function, "__module__", None) or type(owner).__module__
        advice = next((text for word, text in _ADVICE.items() if word in (name, *module.split("."))), None)
        if isinstance(function, type) and module != "builtins" and not advice:
            return ShaderError(
                f"{name}() cannot run on a GPU. A shader's own classes are dataclasses and named tuples."
            )
        advice = advice or " Call it outside the shader, and pass its result in. Or write it as a plain function."
        label = name if module == "builtins" else f"{module.partition('.')[0]}'s {name}"
        return ShaderError(f"{label}() is a library call, which cannot run on a GPU.{advice}")

    def hint(self, name: str, frame: Frame) -> str:
        """For a name that is not defined."""
        lang = import_module("gsnb.lang")  # which is a layer above
        if name in lang.__all__:
            return f" Import it: from gsnb.lang import {name}"
        return suggestion(name, (*frame.names, *frame.definition.outer, *lang.__all__))

    # gsnb.lang

    def _construct(self, target: Type, name: str, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        if keywords or isinstance(target, Sampler):
            raise ShaderError(f"{name}() takes numbers and vectors, without keywords.")
        numbers = list(map(self.parts.arithmetic.lift, arguments or [0]))
        return replace(self.parts.constructors.construct(target, numbers, self.parts.span))  # never the argument

    def _of_lang(self, name: str, arguments: list[Value], keywords: Mapping[str, Value]) -> Value:
        arithmetic = self.parts.arithmetic
        if name in ("emit", "end_strip", "discard"):
            return getattr(self.parts.outputs, name)(*arguments, **keywords)
        if name == "atan" and len(arguments) == 2:
            return self.parts.number_functions.of_atan2(*arguments)
        if name not in rows.ROWS:
            return self.parts.includes.call(name, arguments)
        if rows.fragment_only(name) and self.builder.stage != "fragment":
            raise ShaderError(f"{name}() works only in a fragment shader.")
        if name.startswith("tex"):
            place = arithmetic.lift(arguments[1]).type if name != "textureSize" else None
            size = 1 if isinstance(place, Scalar) else place.size if isinstance(place, Vector) else 0
            arguments[0] = self.parts.uniforms.sampler(arguments[0], _SAMPLERS.get(size))
        return self._row(name, name, arguments)

    def _row(self, row: str, name: str, arguments: Sequence[Value]) -> Value:
        call = partial(self.parts.arithmetic.call, row, name=name)
        is_whole = row.startswith("tex") or row in _ON_WHOLES
        return call(*arguments) if is_whole else self.parts.arithmetic.elementwise(call, *arguments)
