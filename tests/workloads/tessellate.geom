#version 330
layout(triangles) in;
layout(triangle_strip, max_vertices = 48) out;
in vec3 vNormal[];
out vec3 normal;
uniform float k;
#ifndef LEVEL
uniform int level;
#define LEVEL level
#endif

void emitAt(int i, int j, int n) {
    vec3 w = vec3(n - i - j, i, j) / float(n);
    vec3 p = w.x * gl_in[0].gl_Position.xyz + w.y * gl_in[1].gl_Position.xyz + w.z * gl_in[2].gl_Position.xyz;
    normal = normalize(w.x * vNormal[0] + w.y * vNormal[1] + w.z * vNormal[2]);
    gl_Position = vec4(p + k * sin(7.0 * p.x) * sin(5.0 * p.y) * normal, 1.0);
    EmitVertex();
}

void main() {
    int n = LEVEL;
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n - row; column++) {
            emitAt(row, column, n);
            emitAt(row + 1, column, n);
        }
        emitAt(row, n - row, n);
        EndPrimitive();
    }
}
