#version 400
layout(triangles, invocations = 6) in;
layout(triangle_strip, max_vertices = 3) out;
in vec3 vNormal[];
out float height;
uniform float k;

void main() {
    height = float(gl_InvocationID) / 5.0;
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position + vec4(k * height * vNormal[i], 0.0);
        EmitVertex();
    }
}
