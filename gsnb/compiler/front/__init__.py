"""Source text in, typed IR out."""

from gsnb.compiler.front.options import SourceOptions
from gsnb.compiler.front.stages import compile_stages

__all__ = ["SourceOptions", "compile_stages"]
