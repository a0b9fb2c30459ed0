#version 330
// Where shadow.frag darkens the picture: over the whole screen, and the stencil test picks the pixels.
//
//   DUSK  over the mesh that casts the shadow instead, more as it turns from the light. That hides the jagged line
//         at which its own triangles fall into the volume

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

#ifdef DUSK
#include "lamp.glsl"
#include "sight.glsl"
#include "vectors.glsl"
in vec3 vNormal[];
#endif
out float lit; // The cosine between the normal and the way to the light

void main() {
    for (int corner = 0; corner < 3; corner++) {
#ifdef DUSK
        gl_Position = gl_in[corner].gl_Position;
        lit = dot(unit(vNormal[corner]), unit(toward(lamp(), gl_Position.xyz)));
#else
        // One triangle covers the screen. It lies on the far plane, so a depth test can leave the background out.
        gl_Position = vec4(corner == 1 ? 3.0 : -1.0, corner == 2 ? 3.0 : -1.0, 1.0, 1.0);
        lit = 0.0;
#endif
        EmitVertex();
    }
}
