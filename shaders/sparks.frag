#version 330
// A soft spot of light, for premultiplied blending. With little alpha, sparks mostly add up.

in vec2 place;
in vec3 light;
out vec4 fragment;

void main() {
    float fade = max(1.0 - dot(place, place), 0.0);
    fragment = fade * fade * vec4(light, 0.4 * max(light.r, max(light.g, light.b)));
}
