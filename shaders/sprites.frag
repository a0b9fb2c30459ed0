#version 330
// Paints a sprite as a shiny ball.
//
//   TEXTURE  paints it with an image instead

uniform vec3 color = vec3(1); // Multiplies the points' own colours
#ifdef TEXTURE
uniform sampler2D image;
uniform float cutoff = 0.5;   // [0, 1] What is less opaque than this is left out
#endif

in vec2 texcoord;
in vec4 paint;
out vec4 fragment;

void main() {
#ifdef TEXTURE
    vec4 texel = texture(image, texcoord);
    if (texel.a <= cutoff) discard;
    fragment = texel * paint * vec4(color, 1.0);
#else
    vec2 place = vec2(2.0 * texcoord.x - 1.0, 1.0 - 2.0 * texcoord.y);
    float inside = 1.0 - dot(place, place);
    if (inside < 0.0) discard;
    vec3 normal = vec3(place, sqrt(inside));
    float lit = max(dot(normal, normalize(vec3(-0.5, 0.65, 0.75))), 0.0);
    float shine = smoothstep(0.94, 1.0, dot(normal, normalize(vec3(-0.3, 0.4, 1.0))));
    fragment = vec4(color * paint.rgb * (0.3 + 0.75 * lit) + 0.5 * shine * shine, paint.a);
#endif
}
