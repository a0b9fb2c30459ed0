#version 330
// Draws a line along the normal of each vertex.
//
//   FACES      takes triangles, and draws from the middle of each. This normal comes from the order of the corners
//   ONE_COLOR  one colour, in place of a colour for each direction

#include "vectors.glsl"

#ifdef FACES
layout(triangles) in;
#else
layout(points) in;
in vec3 vNormal[];
#endif
layout(line_strip, max_vertices = 2) out;

uniform float length = 0.2; // [0, 0.5] Of each line
#ifdef ONE_COLOR
uniform vec3 color = vec3(1.0, 0.8, 0.3);
#endif

out vec3 frontColor;

void main() {
    vec3 start = gl_in[0].gl_Position.xyz;
#ifdef FACES
    vec3 ab = gl_in[1].gl_Position.xyz - start, ac = gl_in[2].gl_Position.xyz - start;
    vec3 direction = unit(cross(unit(ab), unit(ac)));
    start += (ab + ac) / 3.0;
#else
    vec3 direction = unit(vNormal[0]);
#endif
#ifndef ONE_COLOR
    vec3 color = 0.6 + 0.4 * direction; // x is red, y is green and z is blue
#endif

    gl_Position = vec4(start, 1.0);
    frontColor = 0.55 * color;
    EmitVertex();
    gl_Position = vec4(start + length * direction, 1.0);
    frontColor = color;
    EmitVertex();
}
