#version 440
// Wraps each segment of a line in a tube. Neighbours compute the ring between them alike, so they join with no gap.
//
//   CAPS                    closes open ends
//   NEIGHBOURS              see polyline.glsl
//   COLORS, MAPPED, SCALES  see vertex_values.glsl

#include "polyline.glsl"
#include "vectors.glsl"

// OpenGL promises room for only 1,024 numbers from one run. gsnb has no such limit, so gsnb.effects defines more.
#ifndef MAX_SIDES
#define MAX_SIDES 24
#endif

layout(triangle_strip, max_vertices = 4 * MAX_SIDES + 2) out;

uniform float radius = 0.05; // [0, 0.25]
uniform int sides = 12;      // [3, 64]

out vec3 normal;
#ifdef COLORS
out vec3 color;
#endif

struct Ring {
    vec3 center, axis;
    vec3 x, y;    // Unit vectors across the tube
    mat2x3 reach; // Where they lead on the ring, which is an ellipse at a bend
    vec3 color;
    bool isOpen;
};

// Of radius 1, and white.
Ring ringAt(vec3 previous, vec3 center, vec3 next, vec3 forward) {
    vec3 arriving = unit(center - previous), leaving = unit(next - center);
    // A mitre would grow without end as a line doubles back, so past 120 degrees the tube stops and starts anew.
    bool isOpen = previous == center || next == center || dot(arriving, leaving) < -0.51;
    vec3 axis = isOpen ? forward : unit(arriving + leaving);
    vec3 x = perpendicular(axis), y = cross(axis, x);

    // The ring lies in the plane that halves the bend, and is stretched so that the tube keeps its thickness.
    vec3 bend = isOpen ? vec3(0) : leaving - arriving;
    float cosine = sqrt(1.0 - dot(bend, bend) / 4.0);
    vec3 stretch = bend / (4.0 * cosine * (1.0 + cosine));
    return Ring(center, axis, x, y, mat2x3(x + stretch * dot(x, bend), y + stretch * dot(y, bend)), vec3(1), isOpen);
}

vec2 around(int corner, int count) {
    float angle = TURN * float(corner < count ? corner : corner - count) / float(count);
    return vec2(cos(angle), sin(angle));
}

void emitAt(Ring ring, vec2 turn, vec3 facing) {
    gl_Position = vec4(ring.center + (turn.x * ring.reach[0] + turn.y * ring.reach[1]), 1.0);
    normal = facing;
#ifdef COLORS
    color = ring.color;
#endif
    EmitVertex();
}

void emitWall(Ring ring, vec2 turn) {
    emitAt(ring, turn, turn.x * ring.x + turn.y * ring.y);
}

// A strip that zig-zags across the ring. `way` is 1 at the end of a tube, and -1 at its start.
void emitCap(Ring ring, int count, int way) {
    for (int k = 0; k < MAX_SIDES && k < count; k++) {
        int offset = (k % 2 == 1 ? way : -way) * ((k + 1) / 2);
        emitAt(ring, around(count + offset, count), float(way) * ring.axis);
    }
}

void main() {
    vec3 a = gl_in[START].gl_Position.xyz, b = gl_in[END].gl_Position.xyz, forward = unit(b - a);
    Ring start = ringAt(BEFORE(START), a, AFTER(START), forward), end = ringAt(BEFORE(END), b, AFTER(END), forward);
    int count = clamp(sides, 3, MAX_SIDES);
#ifdef CAPS
    if (a == b || !isFinite(b - a + SCALE(START) * start.reach[0] + SCALE(END) * end.reach[0])) return;
#endif

    // Set apart from all that decides the emits, so that gsnb keeps its counts and indices while these change.
    start.reach *= radius * SCALE(START);
    end.reach *= radius * SCALE(END);
    start.color = COLOR(START).rgb;
    end.color = COLOR(END).rgb;

    // Each ring starts where it likes. Joining the corners that lie nearest keeps the tube from twisting.
    vec3 carried = reflect(start.x, unit(start.axis + end.axis));
    float twist = atan(dot(carried, end.y), dot(carried, end.x));
    int shift = int(floor(twist / TURN * float(count) + 0.5));
    shift += shift < 0 ? count : 0;

    for (int corner = 0; corner <= count; corner++) {
        vec2 endTurn = around(corner + shift, count), startTurn = around(corner, count);
        emitWall(end, endTurn);
        emitWall(start, startTurn);
    }
#ifdef CAPS
    // One loop serves both ends, since a CPU runs each loop once even where it has no turns.
    for (int cap = 0; cap < 2 && cap < int(start.isOpen) + int(end.isOpen); cap++) {
        bool isStart = cap == 0 && start.isOpen;
        EndPrimitive();
        emitCap(isStart ? start : end, count, isStart ? -1 : 1);
    }
#endif
}
