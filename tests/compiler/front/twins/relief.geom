#version 400
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in vec3 place[];
in vec3 direction[];
in vec2 uv[];
out vec4 tint;
uniform mat4 mvp;
uniform sampler2D heights;
void main() {
    for (int i = 0; i < 3; i++) {
        vec4 texel = textureLod(heights, uv[i], 0.0);
        gl_Position = mvp * vec4(place[i] + direction[i] * texel.r * 0.3, 1.0);
        tint = vec4(texel.rgb, 1.0);
        EmitVertex();
    }
}
