#version 330
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
out vec2 uv;
uniform float k;

void main() {
    for (int corner = 0; corner < 4; corner++) {
        uv = vec2(corner & 1, corner >> 1);
        gl_Position = gl_in[0].gl_Position + vec4(k * (uv - 0.5), 0.0, 0.0);
        EmitVertex();
    }
}
