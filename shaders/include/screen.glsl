// Measuring and moving clip-space positions in pixels.
#ifndef SCREEN_GLSL
#define SCREEN_GLSL

// From the middle of the viewport.
vec2 toPixels(vec4 position, vec2 viewport) {
    return position.xy / position.w * viewport / 2.0;
}

vec4 movedByPixels(vec4 position, vec2 pixels, vec2 viewport) {
    return vec4(position.xy + pixels * 2.0 / viewport * position.w, position.zw);
}

// A point behind the camera has no place on the screen. This slides one along its line, up to the near plane.
vec4 inFront(vec4 position, vec4 other) {
    float depth = position.z + position.w, otherDepth = other.z + other.w;
    return depth < 0.0 && otherDepth > 0.0 ? mix(position, other, depth / (depth - otherDepth)) : position;
}

#endif
