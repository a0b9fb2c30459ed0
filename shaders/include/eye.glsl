// Where the camera is, as seen from the object. With no camera, it is far off along z.
#ifndef EYE_GLSL
#define EYE_GLSL

uniform mat4 modelViewInverse = mat4(1);
uniform mat4 projection = mat4(1);

// A point with w = 1. An orthographic camera looks from endlessly far away, which is a direction, with w = 0.
vec4 eye() {
    return projection[2][3] == 0.0 ? vec4(modelViewInverse[2].xyz, 0.0) : vec4(modelViewInverse[3].xyz, 1.0);
}

#endif
