#version 330
// The light around one line. Every point of the line shines, so neighbouring lines add up with no beads at the joints.

uniform vec3 color = vec3(0.38, 0.48, 1.0); // Of the halo
uniform float glow = 1.0;                   // [0, 3] Brightness of the halo

in vec2 place;
flat in vec4 shape;
flat in float spread;
out vec4 fragment;

// The integral of 1 / distance^3 along the line, scaled to be 1 on an endless line and 1/2 at `radius` from it.
float light(float radius) {
    float squared = place.y * place.y + radius * radius;
    vec2 ends = vec2(place.x, shape.x - place.x);
    vec2 seen = ends * inversesqrt(ends * ends + squared);
    return 0.5 * (seen.x + seen.y) * radius * radius / squared;
}

void main() {
    float nearest = clamp(place.x, 0.0, shape.x), strength = shape.w;
    float core = mix(shape.y, shape.z, nearest / max(shape.x, 1e-6)), halo = 2.0 + spread * core;
    vec2 away = vec2(place.x - nearest, place.y) / halo;
    float fade = max(1.0 - dot(away, away), 0.0); // Nothing is left at the rectangle's rim

    float thin = core * (0.3 + 0.7 * strength), drawn = max(thin, 0.55); // Thinner than a pixel shows as dimmer
    float white = light(drawn) * fade * 2.0 * sqrt(strength) * thin / drawn;
    float haze = light(0.3 * halo) * fade * fade * 0.55 * glow * strength;
    // The halo also hides what is behind it, so that the bolt shows on a light background too.
    fragment = vec4(color * (haze + 0.5 * white) + 0.5 * white * min(white, 1.0), min(0.9 * haze + 0.45 * white, 1.0));
}
