#version 330
// Emits a triangle as it came, or not at all. Unless a macro picks another rule, those beyond a plane are dropped.
//
//   BACK, FRONT                 drop those that face away from the camera, or toward it
//   FROZEN                      judges that from `viewpoint`, so that the camera can go and look at the damage
//   AREA                        drops small ones
//   DROPPED                     emits what the rule drops, in place of what it keeps
//   NORMALS, TEXCOORDS, COLORS  pass those attributes on

#include "sight.glsl"
#include "vectors.glsl"

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

#if defined(BACK) || defined(FRONT)
#ifdef FROZEN
uniform vec3 viewpoint = vec3(0, 0, 3); // [-4, 4] In the mesh's own space
vec4 eye() { return vec4(viewpoint, 1.0); }
#else
#include "eye.glsl"
#endif
bool keeps(vec3 middle, vec3 twiceArea) {
    bool isFront = dot(twiceArea, toward(eye(), middle)) > 0.0;
#ifdef FRONT
    return !isFront;
#else
    return isFront;
#endif
}
#elif defined(AREA)
uniform float area = 0.01; // [0, 0.05] Smaller triangles are dropped
bool keeps(vec3 middle, vec3 twiceArea) {
    return length(twiceArea) >= 2.0 * area;
}
#else
uniform vec3 direction = vec3(1, 0.5, 0.1); // [-1, 1] The side of the plane that is dropped
uniform float offset = 0.2;                 // [-1.8, 1.8] From the mesh's centre to the plane
uniform vec3 center = vec3(0);
bool keeps(vec3 middle, vec3 twiceArea) {
    return dot(middle - center, unit(direction)) <= offset;
}
#endif

#ifdef NORMALS
in vec3 vNormal[];
out vec3 normal;
#endif
#ifdef TEXCOORDS
in vec2 vTexcoord[];
out vec2 texcoord;
#endif
#ifdef COLORS
in vec3 vColor[];
out vec3 color;
#endif

void main() {
    vec3 a = gl_in[0].gl_Position.xyz, ab = gl_in[1].gl_Position.xyz - a, ac = gl_in[2].gl_Position.xyz - a;
    bool isKept = keeps(a + (ab + ac) / 3.0, cross(ab, ac));
#ifdef DROPPED
    isKept = !isKept;
#endif
    if (!isKept) return;

    for (int corner = 0; corner < 3; corner++) {
        gl_Position = gl_in[corner].gl_Position;
#ifdef NORMALS
        normal = vNormal[corner];
#endif
#ifdef TEXCOORDS
        texcoord = vTexcoord[corner];
#endif
#ifdef COLORS
        color = vColor[corner];
#endif
        EmitVertex();
    }
}
