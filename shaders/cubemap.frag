#version 400
// The mesh's colour, or where there is no mesh, a sky over a ground.

uniform vec3 sky = vec3(0.2, 0.42, 0.85);     // [color] Straight up
uniform vec3 horizon = vec3(0.95, 0.93, 0.9); // [color]
uniform vec3 ground = vec3(0.07, 0.08, 0.13); // [color] Straight down

in vec4 paint;
out vec4 fragment;

void main() {
    float up = paint.y / max(length(paint.xyz), 1e-30);
    vec3 backdrop = up > 0.0 ? mix(horizon, sky, sqrt(up)) : mix(horizon, ground, sqrt(sqrt(-up)));
    fragment = vec4(paint.w > 0.5 ? paint.rgb : backdrop, 1.0);
}
