#version 330
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in vec3 vNormal[];
out vec3 normal;
uniform float k;
uniform float cut;

void main() {
    if (vNormal[0].z < cut) return;
    for (int i = 0; i < 3; i++) {
        normal = vNormal[i];
        gl_Position = gl_in[i].gl_Position + vec4(k * normal, 0.0);
        EmitVertex();
    }
}
