#version 330
// A point for each triangle, with its area in x. The bounds of the output then give the largest.

layout(triangles) in;
layout(points, max_vertices = 1) out;

void main() {
    vec3 a = gl_in[0].gl_Position.xyz, ab = gl_in[1].gl_Position.xyz - a, ac = gl_in[2].gl_Position.xyz - a;
    gl_Position = vec4(length(cross(ab, ac)) / 2.0, 0.0, 0.0, 1.0);
    EmitVertex();
}
