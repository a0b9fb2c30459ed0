#version 330
// Covers each line with a rectangle of a fixed width on the screen, for ink.frag to round off.

#include "screen.glsl"
#include "vectors.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

uniform float width = 4.0; // [0, 16] In pixels
uniform mat4 modelView;
uniform mat4 projection;
uniform vec2 viewport = vec2(640, 480);
uniform float pixelRatio = 1.0;

noperspective out vec2 place; // In pixels: along the line from its start, and across it
flat out vec2 size;           // The line's length and half its width, in pixels

// The line lies on a surface, which would hide half of it. So it slides a little toward the eye.
vec4 lifted(vec4 position, float pixels) {
    vec4 seen = modelView * position;
    float share = 2.0 * pixels / (viewport.y * abs(projection[1][1]));
    bool isOrthographic = projection[2][3] == 0.0;
    return projection * (isOrthographic ? seen + vec4(0, 0, share, 0) : vec4(seen.xyz / (1.0 + share), 1.0));
}

void main() {
    float reach = width * pixelRatio / 2.0;
    float lift = viewport.y / 30.0 + 4.0 * reach;
    vec4 a = lifted(gl_in[0].gl_Position, lift), b = lifted(gl_in[1].gl_Position, lift);
    vec4 start = inFront(a, b), end = inFront(b, a);
    vec2 line = toPixels(end, viewport) - toPixels(start, viewport);
    vec2 along = line == vec2(0) ? vec2(1, 0) : unit(line), across = vec2(-along.y, along.x);

    for (int corner = 0; corner < 4; corner++) {
        vec2 outward = vec2(corner < 2 ? -reach : reach, corner % 2 == 0 ? reach : -reach);
        gl_Position = movedByPixels(corner < 2 ? start : end, outward.x * along + outward.y * across, viewport);
        place = outward + vec2(corner < 2 ? 0.0 : length(line), 0.0);
        size = vec2(length(line), reach);
        EmitVertex();
    }
}
