// Heights for displace.geom from a texture, with their gradient in space.
#ifndef HEIGHTMAP_GLSL
#define HEIGHTMAP_GLSL

uniform sampler2D heightmap;
uniform vec2 heightRange = vec2(0, 1); // The heights at the two ends of the colour map

float readHeight(vec2 place) {
    return textureLod(heightmap, place, 0.0).r;
}

// The height in w, and its gradient in xyz.
vec4 heightAt(vec3 position, vec3 weights) {
    vec2 place = blend(vTexcoord[0], vTexcoord[1], vTexcoord[2], weights), agreed = place;
#ifdef SEAMS
    for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3, across = (from + 2) % 3;
        vec2 ends[3] = vec2[](vec2(0), vec2(0), vec2(0));
        ends[from] = seamEdge[from].xy;
        ends[to] = seamEdge[from].zw;
        if (weights[across] == 0.0) agreed = blend(ends[0], ends[1], ends[2], weights);
    }
    for (int corner = 0; corner < 3; corner++) {
        if (weights[(corner + 1) % 3] + weights[(corner + 2) % 3] == 0.0) agreed = seamCorner[corner];
    }
#endif

    // How the height changes along two sides of the triangle, measured over the size of one small triangle.
    vec2 stepB = (vTexcoord[1] - vTexcoord[0]) / float(level), stepC = (vTexcoord[2] - vTexcoord[0]) / float(level);
    vec2 reach = max(max(abs(stepB), abs(stepC)), 1.0 / vec2(textureSize(heightmap, 0))) / 2.0;
    vec2 change = vec2(readHeight(place + vec2(reach.x, 0)) - readHeight(place - vec2(reach.x, 0)),
                       readHeight(place + vec2(0, reach.y)) - readHeight(place - vec2(0, reach.y))) / (2.0 * reach);
    vec2 rise = float(level) * vec2(dot(change, stepB), dot(change, stepC));

    // The vector in the triangle's plane that gives those two rises.
    vec3 b = (gl_in[1].gl_Position - gl_in[0].gl_Position).xyz, c = (gl_in[2].gl_Position - gl_in[0].gl_Position).xyz;
    vec3 area = cross(b, c);
    vec3 gradient = cross(rise.x * c - rise.y * b, unit(area)) / max(length(area), 1e-30);
    return vec4(gradient, readHeight(agreed));
}

#endif
