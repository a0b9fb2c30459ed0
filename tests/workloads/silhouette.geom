#version 330
layout(triangles_adjacency) in;
layout(triangle_strip, max_vertices = 12) out;
uniform float k;
uniform float cut;

bool faces(int a, int b, int c) {
    vec2 u = gl_in[b].gl_Position.xy - gl_in[a].gl_Position.xy, v = gl_in[c].gl_Position.xy - gl_in[a].gl_Position.xy;
    return u.x * v.y - u.y * v.x > cut;
}

void fin(vec4 a, vec4 b) {
    vec4 outward = vec4(k * normalize(vec2(b.y - a.y, a.x - b.x)), 0.0, 0.0);
    gl_Position = a; EmitVertex();
    gl_Position = a + outward; EmitVertex();
    gl_Position = b; EmitVertex();
    gl_Position = b + outward; EmitVertex();
    EndPrimitive();
}

void main() {
    if (!faces(0, 2, 4)) return;
    for (int i = 0; i < 6; i += 2)
        if (!faces(i, i + 1, (i + 2) % 6)) fin(gl_in[i].gl_Position, gl_in[(i + 2) % 6].gl_Position);
}
