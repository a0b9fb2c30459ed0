// A line as the screen shows it, and a rectangle around it for a fragment shader to paint on.
//
// The corners have w = 1, so their outputs vary evenly over the screen. `noperspective` would do the same, but Mesa's
// software drivers give wrong values or NaN for it in triangles that two sides of the screen cut.
#ifndef STROKE_GLSL
#define STROKE_GLSL

#include "screen.glsl"
#include "vectors.glsl"

struct Stroke {
    bool isSeen;        // False if all of it is behind the camera
    vec2 start, along;  // In pixels, and a unit vector
    float size;         // Its length in pixels
    vec2 depths, ws;    // z / w and w, at its two ends
};

// From two positions in clip space.
Stroke strokeBetween(vec4 a, vec4 b, vec2 viewport) {
    vec4 start = inFront(a, b), end = inFront(b, a);
    vec2 from = toPixels(start, viewport), line = toPixels(end, viewport) - from;
    vec2 along = line == vec2(0) ? vec2(1, 0) : unit(line), ws = vec2(start.w, end.w);
    bool isSeen = max(a.z + a.w, b.z + b.w) > 0.0;
    return Stroke(isSeen, from, along, length(line), max(vec2(start.z, end.z) / ws, -1.0), ws);
}

// One of four corners in the order of a strip, in pixels along the stroke from its start, and across it.
// The rectangle stops a little outside the screen: beside the camera, it would be too large to draw precisely.
vec2 cornerPlace(Stroke stroke, int corner, float reach, vec2 viewport) {
    vec2 place = vec2(corner < 2 ? -reach : stroke.size + reach, corner % 2 == 0 ? reach : -reach);
    vec2 middle = -stroke.start * mat2(stroke.along, -stroke.along.y, stroke.along.x);
    return clamp(place, middle - 0.6 * length(viewport), middle + 0.6 * length(viewport));
}

// How far along the stroke a place is, from 0 to 1.
float shareAt(Stroke stroke, vec2 place) {
    return clamp(place.x / max(stroke.size, 1e-6), 0.0, 1.0);
}

vec4 positionAt(Stroke stroke, vec2 place, vec2 viewport) {
    vec2 pixels = stroke.start + mat2(stroke.along, -stroke.along.y, stroke.along.x) * place;
    return vec4(pixels * 2.0 / viewport, mix(stroke.depths.x, stroke.depths.y, shareAt(stroke, place)), 1.0);
}

#endif
