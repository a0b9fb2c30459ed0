#version 400
// Sends each triangle to those faces of a cube map that can see it. gl_Layer picks the face, so one draw fills all six.
//
//   NORMALS, COLORS  read those attributes

#include "lighting.glsl"
#include "vectors.glsl"

layout(triangles, invocations = 6) in;
layout(triangle_strip, max_vertices = 7) out;

uniform vec3 center = vec3(0); // [-1, 1] Where the cube looks from, in the mesh's own space
uniform bool lit = true;       // Shades the mesh, in place of showing its plain colours
uniform bool mirrored = true;  // pygfx looks a direction up at (-x, y, z). For OpenGL's own way, turn this off
uniform float nearest = 0.001; // Anything closer is cut away
uniform mat4 model = mat4(1);  // The faces stay square to the world while the mesh turns

#ifdef NORMALS
in vec3 vNormal[];
#endif
#ifdef COLORS
in vec3 vColor[];
#else
uniform vec3 color = vec3(1.0, 0.55, 0.3); // Of the mesh
#endif
out vec4 paint; // A colour with alpha 1; or with alpha 0, a direction in which the sky is seen

// For each face, the directions of its s and t axes and of its middle, as OpenGL lays a cube map out.
const mat3 FACES[6] = mat3[](
    mat3(0, 0, -1, 0, -1, 0, 1, 0, 0), mat3(0, 0, 1, 0, -1, 0, -1, 0, 0), // +x, -x
    mat3(1, 0, 0, 0, 0, 1, 0, 1, 0), mat3(1, 0, 0, 0, 0, -1, 0, -1, 0),   // +y, -y
    mat3(1, 0, 0, 0, -1, 0, 0, 0, 1), mat3(-1, 0, 0, 0, -1, 0, 0, 0, -1)  // +z, -z
);

void emitAt(vec4 position, vec4 value) {
    gl_Layer = gl_InvocationID;
    gl_Position = position;
    paint = value;
    EmitVertex();
}

void main() {
    mat3 face = FACES[gl_InvocationID];
    vec3 flip = vec3(mirrored ? -1 : 1, 1, 1);

    // The first triangle also brings the sky: a square over the whole face, behind all else.
    if (gl_PrimitiveIDIn == 0) {
        for (int corner = 0; corner < 4; corner++) {
            vec2 at = vec2(corner % 2, corner / 2) * 2.0 - 1.0;
            emitAt(vec4(at, 1.0, 1.0), vec4(flip * (face * vec3(at, 1.0)), 0.0));
        }
        EndPrimitive();
    }

    vec3 world[3], seen[3];
    vec4 inside = vec4(-1); // For each side of the face's view, above 0 once a corner is within it
    for (int corner = 0; corner < 3; corner++) {
        world[corner] = mat3(model) * (gl_in[corner].gl_Position.xyz - center);
        seen[corner] = (flip * world[corner]) * face;
        inside = max(inside, seen[corner].z + vec4(seen[corner].xy, -seen[corner].xy));
    }
    if (any(lessThanEqual(inside, vec4(0)))) return;

    vec3 facet = cross(unit(world[1] - world[0]), unit(world[2] - world[0]));
    vec3 toCenter = dot(facet, world[0]) < 0.0 ? facet : -facet;
    for (int corner = 0; corner < 3; corner++) {
        vec3 normal = toCenter;
#ifdef NORMALS
        normal = vNormal[corner] * inverse(mat3(model));
        normal = dot(normal, toCenter) < 0.0 ? -normal : normal;
#endif
#ifdef COLORS
        vec3 color = vColor[corner];
#endif
        // A view of 90 degrees with no far plane.
        vec4 position = vec4(seen[corner].xy, seen[corner].z - 2.0 * nearest, seen[corner].z);
        emitAt(position, vec4(lit ? color * (0.2 + 0.8 * studioLight(unit(normal))) : color, 1.0));
    }
}
