#version 330
// The closed surface around all that a mesh hides from a light.
//
// Each triangle hides a prism: itself as the near cap, a copy far away as the other, and a wall behind each edge. Where
// a neighbour carries the surface on, their two walls cancel and are left out. Only the outline's walls remain.
// Triangles that face away count too, turned over, so the mesh need not be closed or wound one way.

#include "adjacency.glsl"
#include "lamp.glsl"
#include "vectors.glsl"

layout(triangle_strip, max_vertices = 18) out;

uniform float reach = 100.0; // [0.1, 1000, log] How long the shadow is

out float behind; // How far behind the mesh

void emitAt(vec3 position, float away) {
    gl_Position = vec4(position - away * unit(toward(lamp(), position)), 1.0);
    behind = away;
    EmitVertex();
}

void main() {
    float side = ownFacing(lamp());
    if (side == 0.0) return;

    vec3 a = vertexAt(0), b = side > 0.0 ? vertexAt(2) : vertexAt(4), c = side > 0.0 ? vertexAt(4) : vertexAt(2);
    emitAt(a, 0.0);
    emitAt(b, 0.0);
    emitAt(c, 0.0);
    EndPrimitive();
    emitAt(a, reach);
    emitAt(c, reach);
    emitAt(b, reach);
    EndPrimitive();

    for (int edge = 0; edge < 6; edge += 2) {
        if (neighbourFacing(edge, lamp()) == side) continue;
        vec3 start = side > 0.0 ? vertexAt(edge) : vertexAt(edge + 2);
        vec3 end = side > 0.0 ? vertexAt(edge + 2) : vertexAt(edge);
        emitAt(start, 0.0);
        emitAt(start, reach);
        emitAt(end, 0.0);
        emitAt(end, reach);
        EndPrimitive();
    }
}
