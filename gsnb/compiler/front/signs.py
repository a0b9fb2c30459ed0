"""What tells the languages apart. It is kept out of their front ends, which are imported only when they are needed."""

from __future__ import annotations

from gsnb.schedule.stages import Language

# Of file names, in lower case, that settle the language.
ENDINGS: dict[Language, tuple[str, ...]] = {
    "wgsl": (".wgsl",),
    "cg": (".cg", ".cgfx"),
    "hlsl": (".hlsl", ".hlsli", ".fx", ".fxh", ".cginc"),
    "glsl": (".glsl",),
}

_WGSL = r"\bfn\s+\w+\s*\(|@(vertex|geometry|fragment|group|location|builtin)\b|\bvar\s*<\s*(uniform|storage|private)"
# GLSL and WGSL match none of these, not even GLSL that gives its vectors HLSL's names.
_CG = (
    r"\bAttribArray\s*<|\b(?:POINT|LINE|TRIANGLE)(?:_ADJ|_OUT)?\s+void\b|:\s*WPOS\b"
    r"|:\s*state\.matrix\b|\b(?:Vertex|Fragment)Program\s*=\s*compile\b"
)
DIRECT3D = r"(?i::\s*SV_)|\bcbuffer\b|\b(?:CG|HLSL)PROGRAM\b"
_SEMANTIC = r"(?i:SV_\w+|(?:POSITION|TEXCOORD|COLOR|NORMAL)[0-9]?)"
_HLSL = (
    r"\[\s*(?i:maxvertexcount)\b|\b(?:Point|Line|Triangle)Stream\s*<|\b(?:CG|HLSL)PROGRAM\b|\bcbuffer\s+\w+\s*[:{]"
    rf"|\b(?:float|half|fixed)[1-4]?\s+\w+\s*(?:\([^(){{}};?]*\)\s*)?:\s*{_SEMANTIC}\b|\)\s*:\s*(?i:SV_\w+)\s*\{{"
    r"|#[ \t]*pragma[ \t]+geometry[ \t]+\w|\b(?:In|Out)putPatch\s*<"
)

# Patterns that only one language's code matches. They are tried in this order, and a text with none of them is GLSL.
PATTERNS: dict[Language, str] = {
    "wgsl": _WGSL,
    "cg": _CG,
    "hlsl": _HLSL,
    "glsl": r"#[ \t]*version\b|\bEmitVertex\b|\bgl_[A-Z]",
}
