#version 330
// Covers each line with a rectangle of a fixed width on the screen, for ink.frag to round off.
// On an outline the ink lies beside the surface, which would hide any part that it overlaps.

#include "stroke.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

uniform float width = 4.0; // [0, 16] In pixels
uniform mat4 modelView;
uniform mat4 projection;
uniform vec2 viewport = vec2(640, 480);
uniform float pixelRatio = 1.0;

in float side[];
in float sharp[];
out vec2 place;     // In pixels: along the line from its start, and across it
flat out vec2 size; // The line's length and how far the ink reaches from it, in pixels

// Slides a point toward the eye. At a sharp edge, the faces or a floor beside it would otherwise hide the ink.
vec4 lifted(vec4 position, float pixels) {
    vec4 seen = modelView * position;
    float share = 2.0 * pixels / (viewport.y * abs(projection[1][1]));
    bool isOrthographic = projection[2][3] == 0.0;
    return projection * (isOrthographic ? seen + vec4(0, 0, share, 0) : vec4(seen.xyz / (1.0 + share), 1.0));
}

void main() {
    float pixels = width * pixelRatio;
    float inner = side[0] * sign(determinant(mat3(modelView)) * projection[0][0] * projection[1][1]);
    float reach = inner == 0.0 ? pixels / 2.0 : pixels, lift = 0.5 + 1.6 * pixels * sharp[0];
    Stroke stroke = strokeBetween(lifted(gl_in[0].gl_Position, lift), lifted(gl_in[1].gl_Position, lift), viewport);
    if (!stroke.isSeen) return;

    for (int corner = 0; corner < 4; corner++) {
        place = cornerPlace(stroke, corner, reach, viewport);
        place.y = place.y * inner > 0.0 ? 0.0 : place.y;
        gl_Position = positionAt(stroke, place, viewport);
        size = vec2(stroke.size, reach);
        EmitVertex();
    }
}
