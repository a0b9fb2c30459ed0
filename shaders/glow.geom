#version 330
// Covers each line with a rectangle that faces the camera, wide enough for glow.frag to paint its light on.

#include "stroke.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

uniform mat4 modelView;
uniform mat4 projection;
uniform vec2 viewport = vec2(640, 480);
uniform float width = 0.01; // [0, 0.05] Of the white core

in float strength[];
out vec2 place;        // In pixels: along the line from its start, and across it
flat out vec4 shape;   // The line's length and the core's radius at both ends, in pixels; and the strength
flat out float spread; // The halo's radius, in radii of the core

void main() {
    mat4 toClip = projection * modelView;
    Stroke stroke = strokeBetween(toClip * gl_in[0].gl_Position, toClip * gl_in[1].gl_Position, viewport);
    if (!stroke.isSeen) return;

    float bright = (strength[0] + strength[1]) / 2.0, cores = 6.0 + 22.0 * bright;
    vec2 radii = width / 4.0 * length(modelView[0].xyz) * abs(projection[1][1]) * viewport.y / stroke.ws;
    for (int corner = 0; corner < 4; corner++) {
        place = cornerPlace(stroke, corner, 2.0 + cores * max(radii.x, radii.y), viewport);
        gl_Position = positionAt(stroke, place, viewport);
        shape = vec4(stroke.size, radii, bright);
        spread = cores;
        EmitVertex();
    }
}
