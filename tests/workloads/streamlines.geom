#version 330
layout(points) in;
layout(line_strip, max_vertices = 48) out;
uniform float k;

void main() {
    vec3 p = gl_in[0].gl_Position.xyz;
    for (int i = 0; i < 48; i++) {
        gl_Position = vec4(p, 1.0);
        EmitVertex();
        p += 0.1 * k * vec3(-p.y, p.x, 0.3 - p.z * dot(p.xy, p.xy));
    }
}
