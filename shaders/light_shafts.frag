#version 330
// The light that dust in a sheet scatters to the eye, for premultiplied blending.

#include "eye.glsl"
#include "noise.glsl"
#include "paper.glsl"
#include "sight.glsl"
#include "vectors.glsl"

uniform vec3 color = vec3(1.0, 0.7, 0.35); // Of the light
uniform float intensity = 1.0;             // [0, 3] Brightness
uniform float streaks = 0.9;               // [0, 1] How uneven the light is
uniform float radius = 1.0;                // Of the mesh

in vec3 gColor;
in vec4 source;
in float along;
in vec3 across;
in vec3 place;
out vec4 fragment;

void main() {
    float streak = streaks * valueNoise(source.xyz / source.w * 13.0 / radius, 0).w;
    float fade = max(1.0 - along / (0.8 + 0.2 * streak), 0.0); // Bright streaks reach further
    // Through the middle of a beam the eye looks at more dust than at its sides, where the sheet is seen edge on.
    float depth = abs(dot(across, unit(toward(eye(), place))));
    float brightness = 0.85 * intensity * (1.0 + streak) * fade * sqrt(fade * depth) * smoothstep(0.0, 0.06, along);
    // With no more alpha than its weakest channel, light can only brighten what is behind it.
    vec3 tint = color * gColor;
    vec4 glow = vec4(tint, min(tint.r, min(tint.g, tint.b))) * brightness;
    fragment = mix(glow, vec4(inkOf(tint), 1.0) * min(0.6 * brightness, 1.0), onPaper());
}
