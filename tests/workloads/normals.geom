#version 330
layout(triangles) in;
layout(line_strip, max_vertices = 6) out;
in vec3 vNormal[];
out float along;
uniform float k;

void main() {
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        along = 0.0;
        EmitVertex();
        gl_Position += vec4(k * vNormal[i], 0.0);
        along = 1.0;
        EmitVertex();
        EndPrimitive();
    }
}
