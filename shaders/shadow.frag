#version 330
// What to multiply the picture by.

uniform vec3 color = vec3(0.4, 0.43, 0.58); // Of white in the shadow

in float lit;
out vec4 fragment;

void main() {
    fragment = vec4(mix(color, vec3(1), smoothstep(0.08, 0.55, gl_FrontFacing ? lit : -lit)), 1.0);
}
