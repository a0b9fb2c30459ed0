"""Turns the user's names into WGSL identifiers, changing as few as it can."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager

_KEYWORDS = """
    alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if let
    loop override requires return struct switch true var while
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array cast
    catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast
    consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit
    export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl
    implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of
    operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
    readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm
    static static_assert static_cast std subroutine super target template this thread_local throw trait try type typedef
    typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
    writeonly yield
"""
# WGSL lets a declaration hide these, but generated code needs them.
_PREDECLARED = """
    array atomic bool ptr sampler sampler_comparison function private workgroup uniform storage read write read_write
    push_constant immediate main
    abs acos acosh all any arrayLength asin asinh atan atan2 atanh bitcast ceil clamp cos cosh countLeadingZeros
    countOneBits countTrailingZeros cross degrees determinant distance dot exp exp2 extractBits faceForward
    firstLeadingBit firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length log log2 max min mix modf
    normalize pow quantizeToF16 radians reflect refract reverseBits round saturate select sign sin sinh smoothstep sqrt
    step tan tanh transpose trunc storageBarrier workgroupBarrier workgroupUniformLoad
"""
_FAMILIES = (
    r"[fiu](16|32|64)|vec[234][fiuh]?|mat[234]x[234][fh]?|(un)?pack[24]x\w+|(dpd[xy]|fwidth)(Fine|Coarse)?"
    r"|texture(_(depth|storage|multisampled|external|cube|[123]d)\w*|Sample\w*|Gather\w*|Load|Store|Dimensions|Num\w+)"
    r"|atomic(Load|Store|Add|Sub|Max|Min|And|Or|Xor|Exchange|CompareExchangeWeak)"
    r"|(r|rg|rgba|bgra)(8|16|32)([us]norm|[us]int|float)"
)
_RESERVED = frozenset((_KEYWORDS + _PREDECLARED).split())


def identifier(name: str) -> str:
    """A valid identifier that hides nothing of WGSL's or of gsnb's."""
    plain = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    if not plain or plain[0].isdigit() or plain.startswith("gsnb") or re.fullmatch(_FAMILIES, plain):
        return f"my_{plain}"
    return f"{plain}_" if plain in _RESERVED else plain


class Names:
    """No name that this gives hides another that is in scope."""

    def __init__(self) -> None:
        self._globals: set[str] = set()
        self._ever_local: set[str] = set()
        self._in_scope: dict[str, None] = {}

    def new_global(self, name: str) -> str:
        # Globals are declared on first use, which may be inside any function.
        chosen = unused(identifier(name), self._globals, self._ever_local)
        self._globals.add(chosen)
        return chosen

    def new_local(self, name: str) -> str:
        chosen = unused(identifier(name), self._globals, self._in_scope)
        self._in_scope[chosen] = None
        self._ever_local.add(chosen)
        return chosen

    @contextmanager
    def block(self) -> Iterator[None]:
        count = len(self._in_scope)
        yield
        while len(self._in_scope) > count:
            self._in_scope.popitem()

    @contextmanager
    def function(self) -> Iterator[None]:
        outer, self._in_scope = self._in_scope, {}
        yield
        self._in_scope = outer


def unused(name: str, *taken: Container[str]) -> str:
    candidate, number = name, 1
    while any(candidate in names for names in taken):
        number += 1
        candidate = f"{name.rstrip('_')}_{number}"
    return candidate
