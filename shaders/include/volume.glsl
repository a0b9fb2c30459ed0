// A grid of values, indexed as its numpy array is: volume[x, y, z].
#ifndef VOLUME_GLSL
#define VOLUME_GLSL

uniform sampler3D volume;

const float MISSING = -3e38; // A value below this stands for none

ivec3 lastPoint() {
    return textureSize(volume, 0).zyx - 1;
}

float valueAt(ivec3 point) {
    return texelFetch(volume, point.zyx, 0).r;
}

#endif
