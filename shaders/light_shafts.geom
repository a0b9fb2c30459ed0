#version 330
// Draws a sheet of light away from the lamp, behind each edge of the outline that the lamp sees. Open edges are always
// part of it, so the panes of a window each give a beam.
//
//   COLORS  tints the light with the mesh's colours, like stained glass

#include "adjacency.glsl"
#include "lamp.glsl"
#include "vectors.glsl"

layout(triangle_strip, max_vertices = 12) out;

uniform float reach = 3.0;     // [0, 8] How long the shafts are
uniform vec3 center = vec3(0); // Of the mesh: the streaks move with it

#ifdef COLORS
in vec3 vColor[];
#endif
out vec3 gColor;
out vec4 source; // Where on the mesh this light left it, to be divided by w
out float along; // 0 at the mesh, and 1 at the far end
out vec3 across; // The sheet's normal
out vec3 place;

void emitAt(int vertex, float share, vec3 normal) {
    vec3 start = vertexAt(vertex), toLamp = toward(lamp(), start);
    place = start - share * reach * unit(toLamp);
    gl_Position = vec4(place, 1.0);
    // The sheet widens as it leaves a lamp. Scaling by as much keeps the streaks straight across its two triangles.
    source = vec4(start - center, 1.0) * (1.0 + lamp().w * share * reach / max(length(toLamp), 1e-30));
    along = share;
    across = normal;
#ifdef COLORS
    gColor = vColor[vertex % 6];
#else
    gColor = vec3(1);
#endif
    EmitVertex();
}

void main() {
    for (int edge = 0; edge < 6; edge += 2) {
        if (!isOutline(edge, lamp())) continue;
        vec3 normal = unit(cross(unit(vertexAt(edge + 2) - vertexAt(edge)), unit(toward(lamp(), vertexAt(edge)))));
        emitAt(edge, 0.0, normal);
        emitAt(edge, 1.0, normal);
        emitAt(edge + 2, 0.0, normal);
        emitAt(edge + 2, 1.0, normal);
        EndPrimitive();
    }
}
