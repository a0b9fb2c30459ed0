// The outline of a mesh, as an eye or a lamp sees it.
//
// Each triangle comes with six vertices. 0, 2 and 4 are its corners. 1, 3 and 5 are the far corners of its
// neighbours, across the edges that start at 0, 2 and 4. An edge with no neighbour has the triangle's own far corner.
#ifndef ADJACENCY_GLSL
#define ADJACENCY_GLSL

#include "sight.glsl"

layout(triangles_adjacency) in;

vec3 vertexAt(int number) {
    return gl_in[number % 6].gl_Position.xyz;
}

// 1 if the source is in front of the triangle, -1 if it is behind, and 0 if it sees no area.
// The corners are sorted first: then a triangle and its neighbours get the same answer, however it is rounded.
float facing(vec3 a, vec3 b, vec3 c, vec4 source) {
    bool ab = precedes(a, b), bc = precedes(b, c), ca = precedes(c, a);
    vec3 first = ab && !ca ? a : bc && !ab ? b : c;
    vec3 last = ca && !ab ? a : ab && !bc ? b : c;
    vec3 middle = ca == ab ? a : ab == bc ? b : c;
    float side = sign(dot(cross(middle - first, last - first), toward(source, first)));
    bool inOrder = int(ab) + int(bc) + int(ca) == 2;
    return a == b || b == c || c == a ? 0.0 : inOrder ? side : -side;
}

float ownFacing(vec4 source) {
    return facing(vertexAt(0), vertexAt(2), vertexAt(4), source);
}

// `edge` is the corner at which it starts: 0, 2 or 4.
float neighbourFacing(int edge, vec4 source) {
    return facing(vertexAt(edge), vertexAt(edge + 1), vertexAt(edge + 2), source);
}

// Whether the surface ends or turns away at this edge. Of two triangles that share it, only one says so.
bool isOutline(int edge, vec4 source) {
    bool isRim = vertexAt(edge + 1) == vertexAt(edge + 4);
    return isRim ? ownFacing(source) != 0.0 : ownFacing(source) > 0.0 && neighbourFacing(edge, source) <= 0.0;
}

#endif
