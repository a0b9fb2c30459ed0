#version 440
// A landscape from a height map. Each input point is one square patch, which is cut finer the nearer the camera is.
// The points need no attributes: a patch finds its place from its number.

#include "colormap.glsl"

// OpenGL promises room for only 1,024 numbers from one run. gsnb has no such limit, so gsnb.effects defines more.
#ifndef MAX_LEVEL
#define MAX_LEVEL 4
#endif

layout(points) in;
layout(triangle_strip, max_vertices = 2 * MAX_LEVEL * (MAX_LEVEL + 1)) out;

uniform float height = 0.4;    // [0, 1] From the lowest point to the highest
uniform float detail = 200.0;  // [10, 1000, log] Segments in a length as great as its distance from the camera
uniform float rock = 0.8;      // [0, 1] How bare steep slopes are

uniform sampler2D heightmap;   // From 0 to 1
uniform vec2 size = vec2(2);   // Along x and z
uniform ivec2 patches = ivec2(8);
uniform int finest = MAX_LEVEL; // A power of two
uniform vec4 objectEye = vec4(0); // w stays 0 until there is a camera

out vec3 normal;
out vec2 texcoord;
out vec3 color;

// `place` runs from 0 to 1 across the land, which ends in the middle of the outermost texels.
float heightAt(vec2 place) {
    vec2 texels = vec2(textureSize(heightmap, 0));
    return textureLod(heightmap, (place * (texels - 1.0) + 0.5) / texels, 0.0).r;
}

vec3 positionAt(vec2 place, float share) {
    return vec3((place.x - 0.5) * size.x, height * share, (place.y - 0.5) * size.y);
}

// Segments along each side of a patch. As powers of two, a coarse patch's points are among a finer neighbour's.
int levelOf(ivec2 tile) {
    vec2 middle = (vec2(tile) + 0.5) / vec2(patches);
    float away = distance(objectEye.xyz, positionAt(middle, heightAt(middle)));
    if (objectEye.w == 0.0) away = max(size.x, size.y);
    float wanted = detail * size.x / float(patches.x) / max(away, 1e-30);
    return clamp(1 << findMSB(int(clamp(1.4 * wanted, 2.0, 1024.0))), 2, clamp(finest, 2, MAX_LEVEL));
}

// Moves a point of an edge onto one that a coarser neighbour has too, toward the nearer corner. That closes the crack.
int snapped(int along, int neighbourLevel) {
    int gap = MAX_LEVEL / neighbourLevel;
    return (2 * along < MAX_LEVEL ? along : along + gap - 1) & -gap;
}

// Points lie on one whole-numbered lattice, so two patches compute a shared point from the very same numbers.
void emitAt(ivec2 tile, ivec2 point, ivec4 neighbours) {
    ivec2 moved = point;
    if (point.x % MAX_LEVEL == 0) moved.y = snapped(point.y, point.x == 0 ? neighbours[0] : neighbours[1]);
    if (point.y % MAX_LEVEL == 0) moved.x = snapped(point.x, point.y == 0 ? neighbours[2] : neighbours[3]);
    vec2 place = vec2(tile * MAX_LEVEL + moved) / vec2(patches * MAX_LEVEL);
    float share = heightAt(place);
    gl_Position = vec4(positionAt(place, share), 1.0);

    vec2 texel = 1.0 / vec2(textureSize(heightmap, 0) - 1);
    vec2 low = max(place - texel, 0.0), high = min(place + texel, 1.0);
    vec2 rise = vec2(heightAt(vec2(high.x, place.y)) - heightAt(vec2(low.x, place.y)),
                     heightAt(vec2(place.x, high.y)) - heightAt(vec2(place.x, low.y)));
    vec2 slope = height * rise / ((high - low) * size);
    normal = normalize(vec3(-slope.x, 1.0, -slope.y));

    texcoord = place;
    color = mix(colorAt(share), vec3(0.56, 0.51, 0.48), rock * smoothstep(0.3, 0.6, 1.0 - normal.y));
    EmitVertex();
}

void main() {
    ivec2 tile = ivec2(gl_PrimitiveIDIn % patches.x, gl_PrimitiveIDIn / patches.x);
    ivec4 neighbours = ivec4(levelOf(tile - ivec2(1, 0)), levelOf(tile + ivec2(1, 0)),
                             levelOf(tile - ivec2(0, 1)), levelOf(tile + ivec2(0, 1)));
    int level = clamp(levelOf(tile), 2, MAX_LEVEL), gap = MAX_LEVEL / level;
    for (int row = 0; row < level; row++) {
        for (int column = 0; column <= level; column++) {
            emitAt(tile, gap * ivec2(column, row), neighbours);
            emitAt(tile, gap * ivec2(column, row + 1), neighbours);
        }
        EndPrimitive();
    }
}
