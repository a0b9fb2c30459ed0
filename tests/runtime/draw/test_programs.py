"""Whole programs of the usual kinds, by picture against the native driver."""

import numpy as np
import pylinalg
import pytest

import gsnb
from tests.runtime.draw.pictures import compare

SIZE = (160, 120)
CAMERA = {
    "model": pylinalg.mat_from_euler((0.5, 0.3, 0.2)),
    "view": pylinalg.mat_from_translation((0, 0, -3.5)),
    "projection": pylinalg.mat_perspective(-0.4, 0.4, 0.3, -0.3, 0.8, 20, depth_range=(-1, 1)),
}
VERTEX = """
    layout(location = 0) in vec3 aPos; layout(location = 1) in vec3 aNormal; layout(location = 2) in vec2 aUV;
    uniform mat4 model, view;
    out Surface { vec3 normal; vec2 uv; } surface;
    void main() {
        gl_Position = view * model * vec4(aPos, 1);
        surface.normal = mat3(transpose(inverse(view * model))) * aNormal;
        surface.uv = aUV;
    }"""
INPUTS = "uniform mat4 projection; in Surface { vec3 normal; vec2 uv; } surface[];"
SHOW = "in vec3 paint; out vec4 result; void main() { result = vec4(paint, 1); }"
PROGRAMS = {
    "explode": (
        """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        flat out vec3 facet; out vec2 uv;
        void main() {
            vec3 origin = gl_in[0].gl_Position.xyz;
            facet = normalize(cross(gl_in[1].gl_Position.xyz - origin, gl_in[2].gl_Position.xyz - origin));
            for (int i = 0; i < 3; i++) {
                uv = surface[i].uv;
                gl_Position = projection * (gl_in[i].gl_Position + vec4(0.1 * facet, 0));
                EmitVertex();
            }
        }""",
        """flat in vec3 facet; in vec2 uv; out vec4 result;
        void main() { result = vec4(abs(facet.z) * vec3(uv, gl_FrontFacing), 1); }""",
    ),
    "wireframe": (
        """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        noperspective out vec3 edge;
        void main() {
            for (int i = 0; i < 3; i++) {
                edge = mat3(1)[i]; gl_Position = projection * gl_in[i].gl_Position; EmitVertex();
            }
        }""",
        """noperspective in vec3 edge; out vec4 result;
        void main() {
            vec3 pixels = edge / fwidthFine(edge);
            float nearest = min(pixels.x, min(pixels.y, pixels.z));
            if (nearest > 1.5) discard;
            result = vec4(1 - nearest / 1.5, gl_FragCoord.z, 0, 1);
        }""",
    ),
    "normals": (
        """layout(triangles) in; layout(line_strip, max_vertices = 2) out;
        out vec3 paint;
        void main() {
            for (int i = 0; i < 2; i++) {
                paint = vec3(1, i, 0);
                gl_Position = projection * (gl_in[0].gl_Position + vec4(0.3 * i * surface[0].normal, 0));
                EmitVertex();
            }
        }""",
        SHOW,
    ),
    "impostors": (
        """layout(triangles) in; layout(triangle_strip, max_vertices = 4) out;
        out vec2 disc; flat out vec4 centre;
        void main() {
            if (gl_PrimitiveIDIn % 5 != 0) return;
            for (int i = 0; i < 4; i++) {
                centre = gl_in[0].gl_Position;
                disc = 2 * vec2(i & 1, i >> 1) - 1;
                gl_Position = projection * (centre + vec4(0.2 * disc, 0, 0));
                EmitVertex();
            }
        }""",
        """uniform mat4 projection; in vec2 disc; flat in vec4 centre; out vec4 result;
        void main() {
            if (length(disc) > 1) discard;
            vec3 normal = vec3(disc, sqrt(1 - dot(disc, disc)));
            vec4 clip = projection * (centre + vec4(0.2 * normal, 0));
            gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
            result = vec4(0.5 + 0.5 * normal, 1);
        }""",
    ),
    "shells": (
        """layout(triangles, invocations = 4) in; layout(triangle_strip, max_vertices = 3) out;
        out vec3 place;
        void main() {
            for (int i = 0; i < 3; i++) {
                place = vec3(surface[i].uv, gl_InvocationID / 4.0);
                gl_Position = projection * (gl_in[i].gl_Position + vec4(0.2 * place.z * surface[i].normal, 0));
                EmitVertex();
            }
        }""",
        """uniform sampler2D strands; in vec3 place; out vec4 result;
        void main() {
            if (texture(strands, place.xy).r < place.z) discard;
            result = vec4(place.zzx, 1);
        }""",
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_whole_program(name):
    geometry, fragment = PROGRAMS[name]
    strands = {"strands": np.random.default_rng(0).random((16, 16))} if "strands" in fragment else {}
    data = gsnb.shapes.torus(0.8, 0.3, 16, 8)
    compare(data, CAMERA | strands, vertex=VERTEX, geometry=INPUTS + geometry, fragment=fragment, size=SIZE)
