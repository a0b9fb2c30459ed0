#version 330
// Turns each point into a square that faces the camera.
//
//   COLORS, SCALES  give each sprite its own colour and its own share of `size`

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

uniform float size = 0.1; // [0, 0.5] The side of a sprite
uniform mat4 modelView;
uniform mat4 projection;

#ifdef COLORS
in vec4 vColor[];
#endif
#ifdef SCALES
in float scale[];
#endif
out vec2 texcoord; // (0, 0) at the top left, where an image has its first pixel
out vec4 paint;

void main() {
    // In view space the camera looks along z, so a square in x and y faces it.
    vec4 center = modelView * gl_in[0].gl_Position;
    float side = size * length(modelView[0].xyz);
    vec4 own = vec4(1);
#ifdef SCALES
    side *= scale[0];
#endif
#ifdef COLORS
    own = vColor[0];
#endif
    for (int corner = 0; corner < 4; corner++) {
        texcoord = vec2(corner / 2, corner % 2);
        gl_Position = projection * (center + vec4(side * vec2(texcoord.x - 0.5, 0.5 - texcoord.y), 0.0, 0.0));
        paint = own;
        EmitVertex();
    }
}
