#version 330
layout(points) in;
layout(points, max_vertices = 1) out;
uniform float k;
uniform float cut;

void main() {
    if (gl_in[0].gl_Position.x < cut) {
        gl_Position = gl_in[0].gl_Position + vec4(0.0, k, 0.0, 0.0);
        EmitVertex();
    }
}
