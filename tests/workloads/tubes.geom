#version 330
layout(lines) in;
layout(triangle_strip, max_vertices = 18) out;
out vec3 normal;
uniform float k;

void main() {
    vec3 axis = normalize(gl_in[1].gl_Position.xyz - gl_in[0].gl_Position.xyz);
    vec3 side = normalize(cross(axis, abs(axis.x) < 0.7 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    vec3 up = cross(axis, side);
    for (int i = 0; i <= 8; i++) {
        float angle = float(i % 8) * 0.7853982;
        normal = cos(angle) * side + sin(angle) * up;
        for (int end = 0; end < 2; end++) {
            gl_Position = gl_in[end].gl_Position + vec4(k * normal, 0.0);
            EmitVertex();
        }
    }
}
