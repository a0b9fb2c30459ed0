#version 440
// Curved PN triangles (Vlachos, Peters, Boyd and Mitchell, 2001): each flat triangle becomes a cubic patch that goes
// through its corners at right angles to their normals.
//
//   TEXCOORDS, COLORS  pass those attributes on
//   CREASES            curves by vOutward, which both sides of a hard edge share. Its w is 0 on such an edge.

#include "tessellation.glsl"
#include "vectors.glsl"

uniform int level = 6;         // [1, 64] Segments along each edge
uniform float curvature = 1.0; // [0, 2] 0 is flat

in vec3 vNormal[];
out vec3 normal;
#ifdef TEXCOORDS
in vec2 vTexcoord[];
out vec2 texcoord;
#endif
#ifdef COLORS
in vec3 vColor[];
out vec3 color;
#endif
#ifdef CREASES
in vec4 vOutward[];
out vec3 outward;
#endif

vec3 corner[3], up[3];
vec3 dropToNext, dropToPrevious; // For each corner: how far another lies below its tangent plane
vec3 edgeNormal[3];              // In the middle of the edge from each corner to the next

void emitAt(vec3 w) {
    // The cubic, written as the flat triangle plus a lift along each corner's normal.
    vec3 middle = 0.5 * w.yzx * w.zxy;
    vec3 lift = w * (dropToNext * (w * w.yzx + middle) + dropToPrevious * (w * w.zxy + middle));
    vec3 position = blend(corner[0], corner[1], corner[2], w) + curvature * blend(up[0], up[1], up[2], lift);
    gl_Position = vec4(position, 1.0);

    // Normals are quadratic, so that they can follow an S-shaped edge.
    vec3 between = w * w.yzx;
    normal = unit(blend(vNormal[0], vNormal[1], vNormal[2], w * w)
                  + (between.x * edgeNormal[0] + between.y * edgeNormal[1] + between.z * edgeNormal[2]));
#ifdef TEXCOORDS
    texcoord = blend(vTexcoord[0], vTexcoord[1], vTexcoord[2], w);
#endif
#ifdef COLORS
    color = blend(vColor[0], vColor[1], vColor[2], w);
#endif
#ifdef CREASES
    outward = unit(blend(vOutward[0].xyz, vOutward[1].xyz, vOutward[2].xyz, w));
#endif
    EmitVertex();
}

void main() {
    for (int i = 0; i < 3; i++) {
        corner[i] = gl_in[i].gl_Position.xyz;
#ifdef CREASES
        up[i] = unit(vOutward[i].xyz) * vOutward[i].w;
#else
        up[i] = unit(vNormal[i]);
#endif
    }
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, previous = (i + 2) % 3;
        dropToNext[i] = dot(corner[i] - corner[next], up[i]);
        dropToPrevious[i] = dot(corner[i] - corner[previous], up[i]);
        edgeNormal[i] = reflect(vNormal[i] + vNormal[next], unit(corner[next] - corner[i]));
    }
    tessellate(level);
}
