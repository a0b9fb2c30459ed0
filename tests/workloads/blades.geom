#version 330
layout(points) in;
layout(triangle_strip, max_vertices = 20) out;
out float along;
uniform float k;
uniform float cut;

void main() {
    vec4 root = gl_in[0].gl_Position;
    int segments = 1 + int(cut * root.z);
    for (int i = 0; i <= segments; i++) {
        along = float(i) / float(segments);
        vec4 middle = root + vec4(k * along * along, along, 0.0, 0.0);
        gl_Position = middle - vec4(0.0, 0.0, 0.1 * (1.0 - along), 0.0);
        EmitVertex();
        gl_Position = middle + vec4(0.0, 0.0, 0.1 * (1.0 - along), 0.0);
        EmitVertex();
    }
}
