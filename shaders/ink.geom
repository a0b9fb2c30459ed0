#version 330
// Covers each line with a rectangle of a fixed width on the screen, for ink.frag to round off.

#include "stroke.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

uniform float width = 4.0; // [0, 16] In pixels
uniform mat4 modelView;
uniform mat4 projection;
uniform vec2 viewport = vec2(640, 480);
uniform float pixelRatio = 1.0;

out vec2 place;     // In pixels: along the line from its start, and across it
flat out vec2 size; // The line's length and half its width, in pixels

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
    Stroke stroke = strokeBetween(lifted(gl_in[0].gl_Position, lift), lifted(gl_in[1].gl_Position, lift), viewport);
    if (!stroke.isSeen) return;

    for (int corner = 0; corner < 4; corner++) {
        place = cornerPlace(stroke, corner, reach, viewport);
        gl_Position = positionAt(stroke, place, viewport);
        size = vec2(stroke.size, reach);
        EmitVertex();
    }
}
