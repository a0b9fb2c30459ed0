#version 330
// Darkens the rims of a ribbon, which shows what passes in front where two cross.

uniform vec3 color = vec3(1); // Multiplies the line's own colours
uniform float shading = 0.5;  // [0, 1] How dark the rims are

in vec2 across;
in vec3 paint;
out vec4 fragment;

void main() {
    float side = across.x / across.y, rim = min(side * side, 1.0);
    fragment = vec4(color * paint * (1.0 - shading * rim * rim), 1.0);
}
