#version 330
layout(lines_adjacency) in;
layout(line_strip, max_vertices = 65) out;
uniform float k;

void main() {
    for (int i = 0; i <= 64; i++) {
        float t = float(i) / 64.0, s = 1.0 - t;
        gl_Position = s * s * s * gl_in[0].gl_Position + 3.0 * s * s * t * gl_in[1].gl_Position
            + 3.0 * s * t * t * gl_in[2].gl_Position + t * t * t * gl_in[3].gl_Position + vec4(0.0, k, 0.0, 0.0);
        EmitVertex();
    }
}
