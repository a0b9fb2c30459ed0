// A grid of values, indexed as its numpy array is: volume[x, y, z].
#ifndef VOLUME_GLSL
#define VOLUME_GLSL

uniform sampler3D volume;

ivec3 lastPoint() {
    return textureSize(volume, 0).zyx - 1;
}

float valueAt(ivec3 point) {
    return texelFetch(volume, point.zyx, 0).r;
}

bool isMissing(ivec3 point) {
    return valueAt(point) < -3e38;
}

#endif
