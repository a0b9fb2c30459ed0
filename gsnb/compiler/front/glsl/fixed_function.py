"""The constants and uniforms that OpenGL declares for every shader. Uniforms start in OpenGL's initial state."""

from __future__ import annotations

from functools import cache

import numpy as np

from gsnb.compiler.front import limits
from gsnb.compiler.ir import fold
from gsnb.compiler.ir.nodes import Constant
from gsnb.schedule.derived_state import LIGHTS, TEXTURE_COORDINATES
from gsnb.schedule.types import FLOAT, INT, MAT3, MAT4, VEC3, VEC4, Array, Struct, Type, Value

CLIP_DISTANCES = DRAW_BUFFERS = 8

LIMITS = {
    "gl_MaxLights": LIGHTS,
    "gl_MaxClipPlanes": CLIP_DISTANCES,
    "gl_MaxClipDistances": CLIP_DISTANCES,
    "gl_MaxCullDistances": CLIP_DISTANCES,
    "gl_MaxCombinedClipAndCullDistances": CLIP_DISTANCES,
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
    "gl_MaxCombinedTextureImageUnits": 48,
    "gl_MinProgramTexelOffset": -8,
    "gl_MaxProgramTexelOffset": 7,
    **{f"gl_Max{stage}TextureImageUnits": 16 for stage in ("", "Vertex", "Geometry")},
    **{f"gl_Max{stage}UniformComponents": 1024 for stage in ("Vertex", "Geometry", "Fragment")},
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


def _struct(name: str, **members: Constant) -> Constant:
    struct = Struct(name, tuple((member, value.type) for member, value in members.items()))
    return Constant(struct, tuple(value.value for value in members.values()))


def _array(*elements: Constant) -> Constant:
    return Constant(Array(elements[0].type, len(elements)), tuple(element.value for element in elements))


def _number(value: float) -> Constant:
    return Constant(FLOAT, value)


def _grey(level: float) -> Constant:
    rounded = float(np.float32(level))
    return Constant(VEC4, (rounded, rounded, rounded, 1.0))


def _light(level: float) -> Constant:
    return _struct(
        "gl_LightSourceParameters",
        ambient=_grey(0),
        diffuse=_grey(level),
        specular=_grey(level),
        position=Constant(VEC4, (0.0, 0.0, 1.0, 0.0)),
        halfVector=Constant(VEC4, (0.0, 0.0, 1.0, 1.0)),
        spotDirection=Constant(VEC3, (0.0, 0.0, -1.0)),
        spotExponent=_number(0.0),
        spotCutoff=_number(180.0),
        spotCosCutoff=_number(-1.0),
        constantAttenuation=_number(1.0),
        linearAttenuation=_number(0.0),
        quadraticAttenuation=_number(0.0),
    )


@cache
def state_uniforms() -> dict[str, Constant]:
    """The type and the initial value of each."""
    one, nought, black, clear = _number(1.0), _number(0.0), _grey(0), Constant(VEC4, fold.zero(VEC4))
    axes: list[Value] = [tuple(float(row == column) for row in range(4)) for column in range(4)]
    material = _struct(
        "gl_MaterialParameters",
        emission=black,
        ambient=_grey(0.2),
        diffuse=_grey(0.8),
        specular=black,
        shininess=nought,
    )
    lit, unlit = (_struct("gl_LightProducts", ambient=black, diffuse=_grey(x), specular=black) for x in (0.8, 0))
    uniforms = {
        "gl_DepthRange": _struct("gl_DepthRangeParameters", near=nought, far=one, diff=one),
        "gl_NormalScale": one,
        "gl_NumSamples": Constant(INT, 1),
        "gl_ClipPlane": _array(*[clear] * CLIP_DISTANCES),
        "gl_LightSource": _array(_light(1), *[_light(0)] * (LIGHTS - 1)),
        "gl_LightModel": _struct("gl_LightModelParameters", ambient=_grey(0.2)),
        "gl_TextureEnvColor": _array(*[clear] * TEXTURE_COORDINATES),
        "gl_Fog": _struct("gl_FogParameters", color=clear, density=one, start=nought, end=one, scale=one),
        "gl_Point": _struct(
            "gl_PointParameters",
            size=one,
            sizeMin=nought,
            sizeMax=_number(255.0),
            fadeThresholdSize=one,
            distanceConstantAttenuation=one,
            distanceLinearAttenuation=nought,
            distanceQuadraticAttenuation=nought,
        ),
    }
    for side in ("Front", "Back"):
        uniforms[f"gl_{side}Material"] = material
        uniforms[f"gl_{side}LightModelProduct"] = _struct("gl_LightModelProducts", sceneColor=_grey(0.04))
        uniforms[f"gl_{side}LightProduct"] = _array(lit, *[unlit] * (LIGHTS - 1))
    for form in ("", "Inverse", "Transpose", "InverseTranspose"):
        uniforms[f"gl_TextureMatrix{form}"] = _array(*[Constant(MAT4, tuple(axes))] * TEXTURE_COORDINATES)
    for letter, plane in zip("STRQ", (Constant(VEC4, axes[0]), Constant(VEC4, axes[1]), clear, clear), strict=True):
        uniforms[f"gl_EyePlane{letter}"] = uniforms[f"gl_ObjectPlane{letter}"] = _array(*[plane] * TEXTURE_COORDINATES)
    return uniforms
