#version 400
// Marching cubes: the last of three steps, after isosurface_blocks.geom and isosurface_cells.geom. Each input point is
// a cell that the surface goes through, and a table says which of its edges to join.
//
//   HOLES  leaves out the cells that have a missing value at a corner

#include "vectors.glsl"
#include "volume.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 12) out;

uniform float level = 0.0;          // [-1, 1] The value on the surface
uniform vec3 spacing = vec3(1);
uniform vec3 origin = vec3(0);
uniform float outside = -3e38;      // A value outside the solid: the other side of the level is inside

// For each set of corners that are inside. x, y: the edges to emit at, in 5 bits each, six to a word.
// z: a bit for each of them that ends a strip. w: how many there are.
uniform usampler1D cases;

in ivec4 cell[];
out vec3 normal;

// At the cell's corners, which are numbered 4x + 2y + z. They are fetched once, and serve all of its vertices.
float values[8];
vec3 slopes[8];         // The change in value over one cell along each axis, from the points on both sides
#ifdef HOLES
vec3 innerSlopes[8];    // The same from within the cell alone, for where a point outside it is missing
#endif

bool insideIsAbove() {
    return outside <= level;
}

ivec3 offsetOf(int corner) {
    return ivec3(corner) >> ivec3(2, 1, 0) & 1;
}

// Along each axis, a corner has one neighbour in the cell and one outside it. No step is taken out of the volume.
void findSlopes(int corner) {
    ivec3 offset = offsetOf(corner), at = cell[0].xyz + offset;
    ivec3 past = clamp(at + (2 * offset - 1), ivec3(0), lastPoint());
    vec3 inner = vec3(values[corner ^ 4], values[corner ^ 2], values[corner ^ 1]);
    vec3 outer = vec3(valueAt(ivec3(past.x, at.yz)), valueAt(ivec3(at.x, past.y, at.z)), valueAt(ivec3(at.xy, past.z)));
    slopes[corner] = mix(inner - outer, outer - inner, bvec3(offset)) * mix(vec3(0.5), vec3(1), equal(past, at));
#ifdef HOLES
    slopes[corner] = mix(slopes[corner], outer, lessThan(outer, vec3(MISSING))); // Then the slope is missing too
    innerSlopes[corner] = mix(inner - values[corner], values[corner] - inner, bvec3(offset));
#endif
}

// An edge is its axis times 8, plus the corner that it starts from. Every cell around an edge walks it the same way,
// so they all compute the same point.
void emitOn(int edge) {
    bvec3 axis = equal(ivec3(edge >> 3), ivec3(0, 1, 2));
    int from = edge & 7, to = from | 4 >> (edge >> 3);
    float rise = values[to] - values[from];
    // Staying just off the corners keeps triangles from collapsing where a value equals the level.
    float share = clamp((level - values[from]) / rise, 0.0005, 0.9995);
    gl_Position = vec4(origin + spacing * (vec3(cell[0].xyz + offsetOf(from)) + share * vec3(axis)), 1.0);

    vec3 gradient = mix(slopes[from], slopes[to], share);
#ifdef HOLES
    bvec3 meetsHole = lessThan(min(slopes[from], slopes[to]), vec3(MISSING));
    gradient = mix(gradient, mix(innerSlopes[from], innerSlopes[to], share), meetsHole);
#endif
    gradient = mix(gradient, vec3(rise), axis);
    // Dividing by the rise first brings values of any size to where their squares fit a float.
    normal = unit(gradient * ((insideIsAbove() ? -1.0 : 1.0) / abs(rise)) * (spacing.x / spacing));
    EmitVertex();
}

int edgeIn(ivec4 row, int k) {
    return (k < 6 ? row.x >> 5 * k : row.y >> 5 * (k - 6)) & 31;
}

void main() {
    for (int corner = 0; corner < 8; corner++) values[corner] = valueAt(cell[0].xyz + offsetOf(corner));
#ifdef HOLES
    float lowest = values[0];
    for (int corner = 1; corner < 8; corner++) lowest = min(lowest, values[corner]);
    if (lowest < MISSING) return;
#endif
    for (int corner = 0; corner < 8; corner++) findSlopes(corner);

    ivec4 row = ivec4(texelFetch(cases, insideIsAbove() ? cell[0].w : 255 - cell[0].w, 0));
    // Every cell has a first triangle. Outside the loop it is quicker, since the compiler knows where its strip starts.
    for (int k = 0; k < 3; k++) emitOn(edgeIn(row, k));
    for (int k = 3; k < 12 && k < row.w; k++) {
        if ((row.z >> (k - 1) & 1) == 1) EndPrimitive();
        emitOn(edgeIn(row, k));
    }
}
