#version 400
layout(triangles_adjacency) in;
layout(triangle_strip, max_vertices = 12) out;
in vec3 place[];
in vec3 direction[];
in vec2 uv[];
out vec4 tint;
uniform mat4 mvp;
uniform vec3 toward;
bool faces(vec3 a, vec3 b, vec3 c) {
    return dot(cross(b - a, c - a), toward) > 0.0;
}
void emit(int corner, float reach) {
    gl_Position = mvp * vec4(place[corner] + direction[corner] * reach, 1.0);
    tint = vec4(1.0, reach * 3.0, 0.2, 1.0);
    EmitVertex();
}
void main() {
    if (!faces(place[0], place[2], place[4])) return;
    for (int i = 0; i < 6; i += 2) {
        int next = (i + 2) % 6;
        if (faces(place[i], place[i + 1], place[next])) continue;
        emit(i, 0.0);
        emit(i, 0.3);
        emit(next, 0.0);
        emit(next, 0.3);
        EndPrimitive();
    }
}
