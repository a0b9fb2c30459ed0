#version 400
layout(triangles) in;
layout(triangle_strip, max_vertices = 12) out;
in vec3 place[];
in vec3 direction[];
in vec2 uv[];
out vec4 tint;
uniform mat4 mvp;
uniform float level;
void main() {
    if (place[0].y < level) return;
    int layers = place[0].x > 0.1 ? 3 : 1;
    for (int layer = 0; layer < layers; layer++) {
        for (int i = 0; i < 3; i++) {
            gl_Position = mvp * vec4(place[i] + direction[i] * 0.15 * float(layer), 1.0);
            tint = vec4(uv[i], float(layer) * 0.5, 1.0);
            EmitVertex();
        }
        EndPrimitive();
    }
}
