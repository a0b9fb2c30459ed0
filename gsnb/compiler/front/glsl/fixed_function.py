"""The constants and uniforms that OpenGL declares for every shader. Uniforms start in OpenGL's initial state."""

from __future__ import annotations

from functools import cache

import numpy as np

from gsnb.compiler.front import limits
from gsnb.compiler.ir.nodes import Constant
from gsnb.schedule.derived_state import LIGHTS, TEXTURE_COORDINATES
from gsnb.schedule.stages import MAX_LEVEL, MAX_PATCH_SIZE
from gsnb.schedule.types import INT, MAT3, MAT4, Array, Struct, Type, vector

DRAW_BUFFERS = 8

_TESSELLATION = ("TessControl", "TessEvaluation")
LIMITS = {
    "gl_MaxLights": LIGHTS,
    "gl_MaxClipPlanes": limits.CLIP_DISTANCES,
    "gl_MaxClipDistances": limits.CLIP_DISTANCES,
    "gl_MaxCullDistances": limits.CLIP_DISTANCES,
    "gl_MaxCombinedClipAndCullDistances": limits.CLIP_DISTANCES,
    "gl_MaxTextureUnits": TEXTURE_COORDINATES,
    "gl_MaxTextureCoords": TEXTURE_COORDINATES,
    "gl_MaxDrawBuffers": DRAW_BUFFERS,
    "gl_MaxVertexAttribs": 16,
    "gl_MaxViewports": 16,
    "gl_MaxSamples": 1,
    "gl_MaxVertexStreams": limits.STREAMS,
    "gl_MaxTransformFeedbackBuffers": 4,
    "gl_MaxTransformFeedbackInterleavedComponents": 64,
    "gl_MaxGeometryOutputVertices": 256,
    "gl_MaxGeometryTotalOutputComponents": 1024,
    "gl_MaxGeometryShaderInvocations": limits.INVOCATIONS,
    "gl_MaxPatchVertices": MAX_PATCH_SIZE,
    "gl_MaxTessGenLevel": MAX_LEVEL,
    "gl_MaxTessPatchComponents": 120,
    "gl_MaxTessControlTotalOutputComponents": 4096,
    **{f"gl_Max{stage}{side}Components": 128 for stage in _TESSELLATION for side in ("Input", "Output")},
    "gl_MaxCombinedTextureImageUnits": 48,
    "gl_MinProgramTexelOffset": -8,
    "gl_MaxProgramTexelOffset": 7,
    **{f"gl_Max{stage}TextureImageUnits": 16 for stage in ("", "Vertex", *_TESSELLATION, "Geometry")},
    **{f"gl_Max{stage}UniformComponents": 1024 for stage in ("Vertex", *_TESSELLATION, "Geometry", "Fragment")},
    **{f"gl_Max{stage}UniformVectors": 256 for stage in ("Vertex", "Fragment")},
    **{f"gl_Max{what}Components": 64 for what in ("VertexOutput", "GeometryInput", "VertexVarying", "GeometryVarying")},
    **{f"gl_Max{what}Components": 128 for what in ("GeometryOutput", "FragmentInput")},
    **{f"gl_MaxVarying{what}": 60 for what in ("Floats", "Components")},
    **{f"gl_Max{what}Vectors": 15 for what in ("Varying", "VertexOutput", "FragmentInput")},
    # gsnb supports no images and no atomic counters.
    **{
        f"gl_Max{stage}{what}": 0
        for stage in ("Vertex", "Geometry", "Fragment", "Combined")
        for what in ("ImageUniforms", "AtomicCounters", "AtomicCounterBuffers")
    },
    **{f"gl_Max{what}": 0 for what in ("ImageUnits", "ImageSamples", "AtomicCounterBindings")},
}
CAMERA_MATRICES: dict[str, Type] = {
    "gl_NormalMatrix": MAT3,
    **{
        f"gl_{matrix}Matrix{form}": MAT4
        for matrix in ("ModelView", "Projection", "ModelViewProjection")
        for form in ("", "Inverse", "Transpose", "InverseTranspose")
    },
}


def _constant(value: object) -> Constant:
    """A float is itself, a tuple is a vector, and a list is an array."""
    if isinstance(value, Constant):
        return value
    if isinstance(value, list):
        parts = list(map(_constant, value))
        return Constant(Array(parts[0].type, len(parts)), tuple(part.value for part in parts))
    numbers = np.array(value, np.float32)
    return Constant(vector("float", numbers.size), tuple(numbers.tolist()) if numbers.ndim else numbers.item())


def _struct(name: str, **members: object) -> Constant:
    parts = {member: _constant(value) for member, value in members.items()}
    struct = Struct(name, tuple((member, part.type) for member, part in parts.items()))
    return Constant(struct, tuple(part.value for part in parts.values()))


def _grey(level: float) -> tuple[float, ...]:
    return level, level, level, 1


def _light(level: float) -> Constant:
    colors = {"ambient": _grey(0), "diffuse": _grey(level), "specular": _grey(level)}
    place = {"position": (0, 0, 1, 0), "halfVector": (0, 0, 1, 1)}
    spot = {"spotDirection": (0, 0, -1), "spotExponent": 0, "spotCutoff": 180, "spotCosCutoff": -1}
    fading = {"constantAttenuation": 1, "linearAttenuation": 0, "quadraticAttenuation": 0}
    return _struct("gl_LightSourceParameters", **colors, **place, **spot, **fading)


@cache
def state_uniforms() -> dict[str, Constant]:
    """The type and the initial value of each."""
    black, clear = _grey(0), (0, 0, 0, 0)
    axes = tuple(map(tuple, np.eye(4).tolist()))
    colors = {"emission": black, "ambient": _grey(0.2), "diffuse": _grey(0.8), "specular": black}
    fading = {"distanceConstantAttenuation": 1, "distanceLinearAttenuation": 0, "distanceQuadraticAttenuation": 0}
    lit, unlit = (_struct("gl_LightProducts", ambient=black, diffuse=_grey(x), specular=black) for x in (0.8, 0))
    uniforms: dict[str, object] = {
        "gl_DepthRange": _struct("gl_DepthRangeParameters", near=0, far=1, diff=1),
        "gl_NormalScale": 1,
        "gl_NumSamples": Constant(INT, 1),
        "gl_ClipPlane": [clear] * limits.CLIP_DISTANCES,
        "gl_LightSource": [_light(1), *[_light(0)] * (LIGHTS - 1)],
        "gl_LightModel": _struct("gl_LightModelParameters", ambient=_grey(0.2)),
        "gl_TextureEnvColor": [clear] * TEXTURE_COORDINATES,
        "gl_Fog": _struct("gl_FogParameters", color=clear, density=1, start=0, end=1, scale=1),
        "gl_Point": _struct("gl_PointParameters", size=1, sizeMin=0, sizeMax=255, fadeThresholdSize=1, **fading),
    }
    for side in ("Front", "Back"):
        uniforms[f"gl_{side}Material"] = _struct("gl_MaterialParameters", **colors, shininess=0)
        uniforms[f"gl_{side}LightModelProduct"] = _struct("gl_LightModelProducts", sceneColor=_grey(0.04))
        uniforms[f"gl_{side}LightProduct"] = [lit, *[unlit] * (LIGHTS - 1)]
    for form in ("", "Inverse", "Transpose", "InverseTranspose"):
        uniforms[f"gl_TextureMatrix{form}"] = [Constant(MAT4, axes)] * TEXTURE_COORDINATES
    for letter, plane in zip("STRQ", (*axes[:2], clear, clear), strict=True):
        uniforms[f"gl_EyePlane{letter}"] = uniforms[f"gl_ObjectPlane{letter}"] = [plane] * TEXTURE_COORDINATES
    return {name: _constant(value) for name, value in uniforms.items()}
