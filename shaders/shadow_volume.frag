#version 330
// The volume does its work in the stencil buffer. This only lets one see it.

uniform float haze = 0.0;   // [0, 1] Shows the volume itself
uniform float radius = 1.0; // Of the mesh

in float behind;
out vec4 fragment;

void main() {
    fragment = vec4(0.35, 0.55, 1.0, behind > 0.0 ? 0.2 * haze / (1.0 + 0.3 * behind / radius) : 0.0);
}
