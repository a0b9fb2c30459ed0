// The images of a loaded model. An effect fills both samplers from its data; with no images, the surface is white.
// Each image has a band of u to itself, and a layer of the array. surface_with_images.wgsl reads the same textures.
#ifndef MODEL_IMAGES_GLSL
#define MODEL_IMAGES_GLSL

uniform sampler2DArray modelImages;
// A column for each band. Row 0: where it starts, and what was added to u.
// Row 1: how u and v wrap (0 repeats, 1 clamps, 2 mirrors), whether texels are blocks, and the alpha cutoff or -1.
// Rows 2 and 3: the matrix from (u, v, 1) to the place on the image.
uniform sampler2D modelImageBands;

// For a vertex: the coordinates on its own image, and that image's number.
vec3 placeOnImage(vec2 texcoord) {
    int last = textureSize(modelImageBands, 0).x - 1, band = 0;
    for (int jump = 128; jump > 0; jump /= 2) {
        int next = min(band + jump, last);
        if (texcoord.x >= texelFetch(modelImageBands, ivec2(next, 0), 0).x) band = next;
    }
    vec3 own = vec3(texcoord.x - texelFetch(modelImageBands, ivec2(band, 0), 0).y, texcoord.y, 1.0);
    vec3 toU = texelFetch(modelImageBands, ivec2(band, 2), 0).xyz;
    vec3 toV = texelFetch(modelImageBands, ivec2(band, 3), 0).xyz;
    return vec3(dot(toU, own), dot(toV, own), float(band));
}

// The sRGB colour and the alpha at such a place, for a pixel that spans these two steps.
vec4 imageColorGrad(vec3 place, vec2 alongX, vec2 alongY) {
    int band = int(place.z + 0.5);
    vec4 settings = texelFetch(modelImageBands, ivec2(band, 1), 0);
    vec2 size = vec2(textureSize(modelImages, 0).xy), mirrored = 1.0 - abs(1.0 - 2.0 * fract(place.xy / 2.0));
    // The sampler repeats, so a clamped read stays half a texel of its mipmap level from the rim.
    vec2 rim = min(max(max(length(alongX * size), length(alongY * size)), 0.5) / size, 0.5);
    vec2 inside = clamp(mix(place.xy, mirrored, equal(settings.xy, vec2(2))), rim, 1.0 - rim);
    vec2 at = mix(inside, place.xy, equal(settings.xy, vec2(0)));
    if (settings.z != 0.0) at = (floor(at * size) + 0.5) / size;
    vec4 texel = textureGrad(modelImages, vec3(at, float(band)), alongX, alongY);
    return vec4(texel.rgb, settings.w < 0.0 ? texel.a : step(settings.w, texel.a));
}

// For a fragment. It is a macro, since no other stage may even declare a use of dFdx.
#define imageColor(place) imageColorGrad(place, dFdx((place).xy), dFdy((place).xy))

#endif
