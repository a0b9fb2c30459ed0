#version 440
// Sows blades of grass on each triangle, by its area. Far blades get fewer segments, and then fewer blades grow.
//
//   WIND        bends them in gusts that travel over the ground
//   LAND        plants them on a height map, of which the triangles are only a rough cut
//   BY_PLACE    sows by where a triangle is and not by its number, for a mesh whose triangles come and go
//   MAX_BLADES  the most from one run of the shader. OpenGL only promises room for 11
//   RUNS        how often it runs for each triangle, to share out the blades of a large one

#include "hash.glsl"
#include "noise.glsl"
#include "sight.glsl"
#include "vectors.glsl"

#ifndef MAX_BLADES
#define MAX_BLADES 11
#endif
#ifndef RUNS
#define RUNS 1
#endif
const int MAX_SEGMENTS = 4;

layout(triangles, invocations = RUNS) in;
layout(triangle_strip, max_vertices = MAX_BLADES * (2 * MAX_SEGMENTS + 1)) out;

uniform float density = 600.0;               // [0, 3000] Blades on one square unit
uniform float height = 0.25;                 // [0, 0.6] Of the tallest blades
uniform float width = 0.02;                  // [0, 0.06] At the root
uniform float bend = 0.6;                    // [0, 1.5] How far they droop
uniform float detail = 40.0;                 // [2, 400, log] This many heights away, a blade is one triangle
uniform vec3 color = vec3(0.33, 0.72, 0.22); // Of the blades
uniform vec3 tip_color = vec3(0.95, 1.0, 0.5);
uniform int seed = 0;                        // [0, 100] Sows them anew
uniform vec3 center = vec3(0);               // Of the mesh: the patches and gusts move with it
uniform vec4 objectEye = vec4(0);            // With no camera w is 0, and every blade is near
#ifdef WIND
uniform float wind = 0.6; // [0, 2] Strength of the gusts
uniform float time;
#include "loop.glsl"
#endif

#ifdef LAND
#include "land.glsl"
uniform vec2 landSize; // `size` and `height` of terrain.geom
uniform float landHeight;

// Moves a root up or down onto the triangles that terrain.geom makes at its finest. False over a hole.
bool plant(inout vec3 root, out vec3 up) {
    vec2 place = ((root.xz - landMiddle.xz) / landSize + 0.5) * vec2(lastTexel());
    ivec2 cell = clamp(ivec2(place), ivec2(0), lastTexel() - 1);
    vec2 at = place - vec2(cell);
    vec4 shares = vec4(shareAt(cell), shareAt(cell + ivec2(1, 0)), shareAt(cell + ivec2(0, 1)), shareAt(cell + 1));
    float beyond = max(at.x + at.y - 1.0, 0.0); // Past the cell's diagonal
    root.y = landMiddle.y + landHeight * (landBase + dot(shares, vec4(1.0 - at.x - at.y + beyond, at - beyond, beyond)));
    up = landNormalAt(cell + ivec2(at + 0.5), vec3(landSize.x, landHeight, landSize.y));
    return all(greaterThanEqual(shares, vec4(0)));
}
#endif

in vec3 vNormal[];
out vec3 normal;
out vec3 frontColor;

// Which way the air pushes at a place, which is measured in heights of a blade.
vec3 gust(vec3 place) {
#ifdef WIND
    float wave = sin(dot(place, vec3(0.9, 0.3, 0.4)) - TURN * loopedRate(2.1 / TURN) * time);
    float ripple = sin(dot(place, vec3(1.3, -1.1, -1.7)) - TURN * loopedRate(3.7 / TURN) * time);
    return wind * vec3(0.55 + 0.6 * wave + 0.2 * ripple, 0.0, 0.2 + 0.3 * ripple);
#else
    return vec3(0);
#endif
}

void emitAt(vec3 position, vec3 facing, vec3 shade) {
    gl_Position = vec4(position, 1.0);
    normal = facing;
    frontColor = shade;
    EmitVertex();
}

struct Blade {
    vec3 root, up, lean, across, facing, body, tip;
    float tall;
};

// `share` is how far up the blade, from 0 to 1.
vec3 spine(Blade blade, float share) {
    return blade.root + blade.tall * share * unit(blade.up + share * blade.lean);
}

void emitRow(Blade blade, float share) {
    vec3 halfWidth = blade.across * (1.0 - share * share) / 2.0;
    vec3 shade = mix(blade.body * (0.3 + 1.1 * share), blade.tip, share * share); // Little light reaches the roots
    emitAt(spine(blade, share) - halfWidth, blade.facing, shade);
    emitAt(spine(blade, share) + halfWidth, blade.facing, shade);
}

void emitBlade(vec3 root, vec3 up, uint key, float segments, float breadth) {
    vec3 place = (root - center) / max(height, 1e-30), chance = random3(key) * 0.5 + 0.5;
    float lush = valueNoise(0.6 * place, seed).w; // Tall dark patches, and short pale ones
    float tall = height * (0.55 + 0.45 * chance.x) * (0.8 + 0.2 * lush);
    vec3 body = color * (0.75 + 0.45 * chance.y), tip = mix(body, tip_color, 0.3 + 0.45 * chance.z - 0.3 * lush);

    // It leans along the ground, and its flat side faces the way that it droops.
    vec3 droop = random3(key + 1u), lean = bend * droop + gust(place);
    lean -= up * dot(lean, up);
    vec3 across = unit(cross(droop, up));
    // With its front to the eye it can be lit much like the ground, which keeps the shape of the whole readable.
    across *= dot(cross(across, up + lean), toward(objectEye, root)) < 0.0 ? -1.0 : 1.0;

    Blade blade = Blade(root, up, lean, across * breadth, unit(up + 0.55 * cross(across, up)), body, tip, tall);
    // No loop here: a CPU adapter allows only so many turns for each triangle, and the blades need them.
    emitRow(blade, 0.0);
    if (segments > 1.0) emitRow(blade, 1.0 / segments);
    if (segments > 2.0) emitRow(blade, 2.0 / segments);
    if (segments > 3.0) emitRow(blade, 3.0 / segments);
    emitAt(spine(blade, 1.0), blade.facing, tip);
    EndPrimitive();
}

void main() {
    vec3 a = gl_in[0].gl_Position.xyz, ab = gl_in[1].gl_Position.xyz - a, ac = gl_in[2].gl_Position.xyz - a;
#ifdef BY_PLACE
    ivec3 bits = floatBitsToInt(a + (ab + ac) / 3.0);
    uint triangle = hash(hash(hash(hash(uint(seed)), bits.x), bits.y), bits.z);
#else
    uint triangle = hash(hash(uint(seed)), gl_PrimitiveIDIn);
#endif
    // Rounding at random keeps the density right on triangles that are too small for one blade.
    float wanted = density * length(cross(ab, ac)) / 2.0 + random(triangle);
    int blades = wanted >= 1.0 && height > 0.0 ? int(min(wanted, float(MAX_BLADES * RUNS))) : 0;

    for (int blade = gl_InvocationID; blade < blades; blade += RUNS) {
        uint key = hash(triangle, blade + 1);
        vec2 at = vec2(random(key + 2u), random(key + 3u));
        at = at.x + at.y > 1.0 ? 1.0 - at : at; // Folds the far half of the parallelogram back onto the triangle
        vec3 root = a + (at.x * ab + at.y * ac);
        vec3 up = unit((1.0 - at.x - at.y) * vNormal[0] + at.x * vNormal[1] + at.y * vNormal[2]);
#ifdef LAND
        if (!plant(root, up)) continue;
#endif

        // Below one segment, only that share of the blades grows, and they are as much wider.
        float earned = clamp(detail * height / max(length(toward(objectEye, root)), 1e-30), 0.125, float(MAX_SEGMENTS));
        if (random(key + 4u) < earned) emitBlade(root, up, key, ceil(earned), width / min(earned, 1.0));
    }
}
