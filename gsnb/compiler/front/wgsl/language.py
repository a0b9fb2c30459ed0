"""WGSL from text to IR."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from gsnb.compiler.front.source_options import SourceOptions
from gsnb.compiler.front.text.source import SourceText
from gsnb.compiler.front.wgsl.lowering import WgslLowering
from gsnb.compiler.front.wgsl.parser import WgslParser
from gsnb.compiler.front.wgsl.scanner import scan
from gsnb.compiler.ir.shader import Shader

SIGNS = r"\bfn\s+\w+\s*\(|@(vertex|geometry|fragment|group|location|builtin)\b|\bvar\s*<\s*(uniform|storage|private)"


def compile_wgsl(source: SourceText, options: SourceOptions) -> Shader:
    tokens = scan(source)
    shader = WgslLowering(source, options).entry_point.lower(WgslParser(tokens).unit())
    return replace(shader, precise=("@", "invariant") in pairwise(token.value for token in tokens))


def holds_stage(source: SourceText, options: SourceOptions) -> bool:
    return ("@", source.stage) in pairwise(token.value for token in scan(source))
