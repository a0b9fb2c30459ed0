#version 330
// Covers each line with rectangles that face the camera, for glow.frag to paint lights on: a wide halo and a narrow one.
//
//   CORE  one rectangle for the white core instead. It is drawn after all halos, so that none of them tints it

#include "stroke.glsl"

layout(lines) in;
layout(triangle_strip, max_vertices = 8) out;

uniform mat4 modelView;
uniform mat4 projection;
uniform vec2 viewport = vec2(640, 480);
uniform float width = 0.01; // [0, 0.05] Of the white core
uniform int steps = 48;     // [1, 256] Segments in each bolt
#ifndef CORE
uniform float glow = 1.0;   // [0, 3] Brightness of the halo
#endif

in float strength[];
in float stepLength[];
out vec2 place;        // In pixels: along the line from its start, and across it
flat out vec4 shape;   // The line's length and the light's radius at both ends, in pixels; and its brightness
flat out float spread; // How far the light reaches, in radii

const float THINNEST = 0.55; // In pixels, as in glow.frag

void emitLight(Stroke stroke, float stepPixels, vec2 radii, float reach, float brightness) {
    // Blending rounds each layer to 8 bits, so hundreds of faint layers would give false colours. Where the lines are
    // much shorter than the light is wide, one line shines for several.
    vec2 drawn = max(radii, THINNEST);
    int stride = int(clamp(0.25 * min(drawn.x, drawn.y) / max(stepPixels, 1e-6), 1.0, float(max(steps / 16, 1))));
    // The others get empty rectangles, since a fixed number of vertices needs no pass to count them.
    bool shines = stroke.isSeen && gl_PrimitiveIDIn % stride == 0;

    for (int corner = 0; corner < 4; corner++) {
        place = cornerPlace(stroke, corner, reach * max(drawn.x, drawn.y), viewport);
        gl_Position = shines ? positionAt(stroke, place, viewport) : vec4(2, 2, 2, 1);
        shape = vec4(stroke.size, radii, brightness * float(stride));
        spread = reach;
        EmitVertex();
    }
    EndPrimitive();
}

void main() {
    mat4 toClip = projection * modelView;
    Stroke stroke = strokeBetween(toClip * gl_in[0].gl_Position, toClip * gl_in[1].gl_Position, viewport);
    vec2 pixelsPerUnit = length(modelView[0].xyz) * abs(projection[1][1]) * viewport.y / 2.0 / stroke.ws;
    float bright = (strength[0] + strength[1]) / 2.0;
    // The usual length gives a whole bolt the same stride. Only a line that points at the camera goes by its own.
    float stepPixels = min(stepLength[0] * min(pixelsPerUnit.x, pixelsPerUnit.y), 2.0 * stroke.size);
    vec2 radii = width / 2.0 * pixelsPerUnit, core = radii * (0.3 + 0.7 * bright);
#ifdef CORE
    emitLight(stroke, stepPixels, core, 3.5, 4.0 * bright);
#else
    emitLight(stroke, stepPixels, 0.6 + radii * (1.8 + 6.6 * bright), 2.7, 0.6 * glow * bright);
    emitLight(stroke, stepPixels, core, 6.0, 0.95 * sqrt(bright));
#endif
}
