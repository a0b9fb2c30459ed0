// A light that stays where it is in the world while the object moves.
#ifndef LAMP_GLSL
#define LAMP_GLSL

uniform vec3 light = vec3(-0.45, 1, 0.25); // [-3, 3] Where the light is
uniform bool parallel = true;              // Whether it is endlessly far off that way, like the sun
uniform mat4 modelInverse = mat4(1);

// In the object's space: a point with w = 1, or a direction with w = 0.
vec4 lamp() {
    float w = parallel ? 0.0 : 1.0;
    return vec4((modelInverse * vec4(light, w)).xyz, w);
}

#endif
