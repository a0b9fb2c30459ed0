#version 400
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
in vec3 place[];
in vec3 direction[];
in vec2 uv[];
out vec4 tint;
uniform mat4 mvp;
uniform float gap;
void main() {
    vec3 face = normalize(cross(place[1] - place[0], place[2] - place[0]));
    vec3 middle = (place[0] + place[1] + place[2]) / 3.0;
    for (int i = 0; i < 3; i++) {
        vec3 moved = mix(middle, place[i], 0.7) + face * gap * float(gl_InvocationID);
        gl_Position = mvp * vec4(moved, 1.0);
        tint = vec4(direction[i].xy * 0.5 + 0.5, float(gl_PrimitiveIDIn % 4) / 3.0, 1.0);
        EmitVertex();
    }
}
