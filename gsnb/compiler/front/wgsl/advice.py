"""What to tell someone who writes what is not supported, what another language has, or another geometry form."""

from __future__ import annotations

import re

from gsnb.compiler.front.glsl import types as glsl
from gsnb.schedule.type_printers import WgslTypePrinter

FORM = """
A geometry shader looks like this:
    struct Vertex { @builtin(position) position: vec4f }
    @geometry(triangles, triangle_strip) @max_vertices(3)
    fn main(vertices: array<Vertex, 3>) {
        for (var i = 0; i < 3; i++) { emit(vertices[i]); }
        end_strip();
    }"""

UNSUPPORTED = {
    r"f16|vec[234]h|mat[234]x[234]h": "f16 is not supported. Use f32.",
    r"[fiu]64": "64-bit numbers are not supported.",
    r"atomic|atomic[A-Z]\w+|textureAtomic\w+": "atomics are not supported.",
    r"texture_storage_\w+|textureStore": "storage textures are not supported.",
    r"texture_(depth_)?multisampled_2d|textureNumSamples": "multisample textures are not supported.",
    r"texture_external": "external textures are not supported. Use texture_2d<f32>.",
    r"binding_array": "binding arrays are not supported.",
    r"subgroups?|subgroup[A-Z_]\w+|num_subgroups|quad[A-Z]\w+": "subgroup operations are not supported.",
    r"compute|workgroup\w*|num_workgroups|(local|global)_invocation_\w+|(storage|texture)Barrier": (
        "compute shaders are not supported."
    ),
    r"mesh|task|wgpu_mesh_shader": f"mesh shaders are not supported.{FORM}",
    r"ray_query|rayQuery\w+|acceleration_structure|wgpu_ray_query": "ray queries are not supported.",
    r"blend_src|dual_source_blending": "blending with two sources is not supported.",
}
_OTHER_SPELLINGS = {
    "float": "f32",
    "int": "i32",
    "uint": "u32",
    "mod": "x - y * floor(x / y), or x % y for the remainder",
    "lerp": "mix",
    "frac": "fract",
    "inversesqrt": "inverseSqrt",
    "faceforward": "faceForward",
    "dFdx": "dpdx",
    "dFdy": "dpdy",
    "texture": "textureSample",
    "textureLod": "textureSampleLevel",
    "texelFetch": "textureLoad",
    "textureSize": "textureDimensions",
}
_GEOMETRY_GUESSES = (
    r"(emit|append|output|push)_?(stream_?)?(vert(ex)?)?|(end|restart|cut|new)_?(stream_?)?(prim(itive)?|strip)?"
    r"|gl_in|geom(etry)?(_\w+)?|max_?(vert\w*|output\w*)|(in|out)(put)?(_\w+)?|layout|topology|primitive|instances?"
    r"|stage|points?|lines?(_\w+)?|triangles?(_\w+)?"
)


def is_geometry_guess(name: str) -> bool:
    """Whether the name of a function or an attribute looks like part of some other way to write a geometry shader."""
    return bool(re.fullmatch(_GEOMETRY_GUESSES, name, re.IGNORECASE))


def own_spelling(name: str) -> str | None:
    """WGSL's word for one of GLSL's or HLSL's."""
    if re.fullmatch(r"[iub]vec[234]|mat[234]|float[234]", name):
        return WgslTypePrinter().name(glsl.named_types()[name.replace("float", "vec")])
    return _OTHER_SPELLINGS.get(name)
