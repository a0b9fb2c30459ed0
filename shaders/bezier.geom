#version 440
// Turns four control points into a cubic Bezier curve, with as few segments as keep it within a tolerance.
//
//   COLORS  blends the colours of the control points

// OpenGL promises room for only 1,024 numbers from one run. gsnb has no such limit, so gsnb.effects defines more.
#ifndef MAX_SEGMENTS
#define MAX_SEGMENTS 64
#endif

layout(lines_adjacency) in; // The usual way to hand a shader four points
layout(line_strip, max_vertices = MAX_SEGMENTS + 1) out;

uniform float tolerance = 0.001; // [0.0001, 0.3, log] How far the segments may lie from the true curve

in vec3 beyond[]; // At each end: the nearest control point of the curve that goes on from there, or the end itself
out vec3 before;  // The neighbouring points, by which tubes and ribbons shape their joints
out vec3 after;
#ifdef COLORS
in vec3 vColor[];
out vec3 color;
#endif

vec3 cubic(vec3 a, vec3 b, vec3 c, vec3 d, float t) {
    float s = 1.0 - t;
    return s * s * s * a + 3.0 * s * t * (s * b + t * c) + t * t * t * d;
}

// The first of some points that is not `end`. A handle may have no length.
vec3 awayFrom(vec3 end, vec3 nearest, vec3 next, vec3 furthest) {
    return nearest != end ? nearest : next != end ? next : furthest;
}

void main() {
    vec3 a = gl_in[0].gl_Position.xyz, b = gl_in[1].gl_Position.xyz;
    vec3 c = gl_in[2].gl_Position.xyz, d = gl_in[3].gl_Position.xyz;

    // The second derivative is at most 6 * bend, and a chord of 1 / n strays by at most an eighth of that over n^2.
    float bend = max(length((a - b) + (c - b)), length((b - c) + (d - c)));
    int count = int(clamp(ceil(sqrt(0.75 * bend / max(tolerance, 1e-30))), 1.0, float(MAX_SEGMENTS)));

    vec3 previous = beyond[0], here = a;
    for (int step = 0; step <= clamp(count, 1, MAX_SEGMENTS); step++) {
        vec3 next = step + 1 >= count ? d : a + cubic(vec3(0), b - a, c - a, d - a, float(step + 1) / float(count));
        gl_Position = vec4(here, 1.0);
        // At the ends the handles stand in for neighbours, since the next curve knows those too.
        before = step == count ? awayFrom(d, c, b, a) : previous;
        after = step == count ? beyond[3] : step == 0 ? awayFrom(a, b, c, d) : next;
#ifdef COLORS
        color = cubic(vColor[0], vColor[1], vColor[2], vColor[3], float(step) / float(count));
#endif
        EmitVertex();
        previous = here;
        here = next;
    }
}
