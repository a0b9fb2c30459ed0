#version 330
// The light around one line. Every point of the line shines, so neighbouring lines add up with no beads at the joints.

uniform vec3 color = vec3(0.38, 0.48, 1.0); // Of the halo
uniform float glow = 1.0;                   // [0, 3] Brightness of the halo

in vec2 place;
flat in vec4 shape;
flat in float spread;
out vec4 fragment;

// Integrals along the line: of 1 / distance^3 in x, and the sharper 1 / distance^5 in y. Each is 1 on an endless line.
vec2 light(float radius) {
    float squared = place.y * place.y + radius * radius, near = radius * radius / squared;
    vec2 ends = vec2(place.x, shape.x - place.x);
    vec2 seen = ends * inversesqrt(ends * ends + squared), sharper = seen * (1.5 - 0.5 * seen * seen);
    return 0.5 * near * vec2(seen.x + seen.y, near * (sharper.x + sharper.y));
}

void main() {
    float nearest = clamp(place.x, 0.0, shape.x), strength = shape.w;
    float core = mix(shape.y, shape.z, nearest / max(shape.x, 1e-6)), halo = 2.0 + spread * core;
    vec2 away = vec2(place.x - nearest, place.y) / halo;
    float fade = max(1.0 - dot(away, away), 0.0); // Nothing is left at the rectangle's rim

    float thin = core * (0.3 + 0.7 * strength), drawn = max(thin, 0.55); // Thinner than a pixel shows as dimmer
    vec2 close = light(drawn) * fade * thin / drawn;
    float white = 4.5 * strength * close.y;
    float haze = light(0.3 * halo).x * fade * fade * 0.55 * glow * strength + 0.7 * sqrt(strength) * close.x;
    // The light is a glowing fog, of which two layers blend to the same as one that is twice as thick. So it does not
    // matter how finely the bolt is cut. It also hides what is behind it, and so shows on a light background too.
    float thickness = haze + white, growth = 1.0 + 0.5 * thickness;
    float cover = growth / (1.0 + thickness * growth); // Close to (1 - exp(-thickness)) / thickness
    fragment = vec4(1.12 * color * haze + (1.0 + 0.3 * color) * white, thickness) * cover;
}
