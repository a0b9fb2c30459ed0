// Random numbers from integer arithmetic alone, so that every driver gets the same ones.
#ifndef HASH_GLSL
#define HASH_GLSL

// Each bit of the result depends on every bit of x.
uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x9E3779B1u + 0x7F4A7C15u;
    x = (x ^ (x >> 15)) * 0xB5297A4Du;
    return x ^ (x >> 16);
}

uint hash(uint key, int more) {
    return hash(key + 0x68E31DA5u * uint(more));
}

// From 0 up to 1.
float random(uint key) {
    return float(int(hash(key) >> 8)) / 16777216.0;
}

// Three numbers from -1 up to 1, in 1,024 steps each.
vec3 random3(uint key) {
    return vec3(ivec3((uvec3(hash(key)) >> uvec3(0, 10, 20)) & 1023u)) / 512.0 - 1.0;
}

#endif
