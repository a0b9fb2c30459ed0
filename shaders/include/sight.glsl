// Lines of sight, and an order of points for the shaders that look for outlines.
#ifndef SIGHT_GLSL
#define SIGHT_GLSL

// From a point to an eye or a lamp, which is a place if its w is 1 and a direction if its w is 0.
vec3 toward(vec4 source, vec3 point) {
    return source.xyz - source.w * point;
}

// An order of points. Two triangles run along the edge that they share in opposite ways, so it picks one of them.
bool precedes(vec3 a, vec3 b) {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

#endif
