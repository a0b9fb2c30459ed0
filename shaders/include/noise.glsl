// Smooth noise that comes with its own gradient, which gives a displaced surface its normals.
#ifndef NOISE_GLSL
#define NOISE_GLSL

// Large odd numbers: a step along each axis of the lattice.
const uvec3 LATTICE_STEP = uvec3(0x9E3779B1u, 0x6C8E9CF5u, 0xB5297A4Du);

// A value from -2^31 to 2^31 for each of four points of the lattice.
vec4 latticeValues(uvec4 keys) {
    keys ^= keys >> 15;
    return vec4(ivec4(keys * keys * keys));
}

// Blends the values at the eight corners of a cell. Returns the gradient in xyz, and the value, from -1 to 1, in w.
vec4 valueNoise(vec3 point, int seed) {
    vec3 cell = floor(point), inside = point - cell;
    vec3 blend = inside * inside * (3.0 - 2.0 * inside);
    vec3 blendSlope = 6.0 * inside * (1.0 - inside);

    uvec3 steps = uvec3(ivec3(cell)) * LATTICE_STEP;
    uint key = steps.x + steps.y + steps.z + uint(seed) * 0x7F4A7C15u + 0x68E31DA5u;
    uvec4 keys = key + uvec4(0u, LATTICE_STEP.x, LATTICE_STEP.y, LATTICE_STEP.x + LATTICE_STEP.y);

    vec4 near = latticeValues(keys), alongZ = latticeValues(keys + LATTICE_STEP.z) - near;
    vec4 square = near + blend.z * alongZ;
    vec2 alongY = square.zw - square.xy, line = square.xy + blend.y * alongY;
    float alongX = line.y - line.x;

    vec2 lineZ = mix(alongZ.xy, alongZ.zw, blend.y);
    vec3 change = vec3(alongX, mix(alongY.x, alongY.y, blend.x), mix(lineZ.x, lineZ.y, blend.x));
    return vec4(change * blendSlope, line.x + blend.x * alongX) / 2147483648.0;
}

// Coarse noise with finer noise on top, which is turned so that the two lattices do not line up.
vec4 fractalNoise(vec3 point, int seed) {
    const mat3 FINER = mat3(2, 2, -1, -1, 2, 2, 2, -1, 2) * 0.77;
    vec4 coarse = valueNoise(point + 0.37, seed);
    vec4 fine = valueNoise(FINER * point, seed + 101);
    return 0.7 * coarse + 0.3 * vec4(fine.xyz * FINER, fine.w);
}

#endif
