"""Source text in, typed IR out."""

from gsnb.compiler.front.program_stages import compile_stages
from gsnb.compiler.front.source_options import SourceOptions

__all__ = ["SourceOptions", "compile_stages"]
