// Studio lights, for shaders that do their own shading: a warm key from the upper left, and a cool rim.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL

// What to multiply a colour by, for a unit normal.
vec3 studioLight(vec3 normal) {
    float key = max(dot(normal, vec3(-0.42, 0.57, 0.71)), 0.0), rim = max(dot(normal, vec3(0.96, -0.24, -0.1)), 0.0);
    return sqrt(0.14 + key * vec3(0.86, 0.78, 0.68) + rim * vec3(0.16, 0.23, 0.41));
}

#endif
