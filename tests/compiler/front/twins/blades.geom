#version 400
layout(triangles) in;
layout(triangle_strip, max_vertices = 32) out;
in vec3 place[];
in vec3 direction[];
in vec2 uv[];
out vec4 tint;
uniform mat4 mvp;
uniform int segments;
void main() {
    vec3 side = (place[1] - place[0]) * 0.3;
    for (int i = 0; i <= segments; i++) {
        float t = float(i) / float(segments);
        vec3 spine = place[0] + direction[0] * 0.4 * t + vec3(0.2 * t * t, 0.0, 0.0);
        tint = vec4(t, 0.8, 0.2, 1.0);
        gl_Position = mvp * vec4(spine - side * (1.1 - t), 1.0);
        EmitVertex();
        gl_Position = mvp * vec4(spine + side * (1.1 - t), 1.0);
        EmitVertex();
    }
}
