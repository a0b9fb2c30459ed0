#version 330
// Covers each line with a rectangle that faces the camera, wide enough for glow.frag to paint its light on.

#include "screen.glsl"
#include "vectors.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

uniform mat4 modelView;
uniform mat4 projection;
uniform vec2 viewport = vec2(640, 480);
uniform float width = 0.01; // [0, 0.05] Of the white core

in float strength[];
noperspective out vec2 place; // In pixels: along the line from its start, and across it
flat out vec4 shape;          // The line's length, the core's radius and the halo's, in pixels; and the strength

void main() {
    vec4 a = projection * modelView * gl_in[0].gl_Position, b = projection * modelView * gl_in[1].gl_Position;
    vec4 start = inFront(a, b), end = inFront(b, a);
    vec2 line = toPixels(end, viewport) - toPixels(start, viewport);
    vec2 along = line == vec2(0) ? vec2(1, 0) : unit(line), across = vec2(-along.y, along.x);

    float bright = (strength[0] + strength[1]) / 2.0;
    float pixelsInUnit = length(modelView[0].xyz) * projection[1][1] * viewport.y / (start.w + end.w);
    float core = clamp(width / 2.0 * pixelsInUnit, 0.0, viewport.y / 40.0);
    float halo = 2.0 + core * (6.0 + 22.0 * bright);

    for (int corner = 0; corner < 4; corner++) {
        vec2 outward = vec2(corner < 2 ? -halo : halo, corner % 2 == 0 ? halo : -halo);
        gl_Position = movedByPixels(corner < 2 ? start : end, outward.x * along + outward.y * across, viewport);
        place = outward + vec2(corner < 2 ? 0.0 : length(line), 0.0);
        shape = vec4(length(line), core, halo, bright);
        EmitVertex();
    }
}
