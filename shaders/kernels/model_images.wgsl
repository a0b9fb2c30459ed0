// Reads a model's images for surface.wgsl. model_images.glsl reads the same two textures.

override has_own_colors: bool;  // `has_colors` is always true here, so that `shade` takes the image's

@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var repeating: sampler;
// A column for each band of u. Row 0: where it starts, and what was added to u.
// Row 1: how u and v wrap (0 repeats, 1 clamps, 2 mirrors), whether texels are blocks, and the alpha cutoff or -1.
// Rows 2 and 3: the matrix from (u, v, 1) to the place on the image.
@group(0) @binding(3) var bands: texture_2d<f32>;

fn band_of(texcoord: vec2f) -> u32 {
    let count = textureDimensions(bands).x;
    var band = 0u;
    for (var step = 1u << firstLeadingBit(count); step > 0u; step >>= 1u) {
        let next = min(band + step, count - 1u);
        band = select(band, next, texcoord.x >= textureLoad(bands, vec2u(next, 0u), 0).x);
    }
    return band;
}

fn spot_on_image(texcoord: vec2f, band: u32) -> vec2f {
    let unshifted = vec3f(texcoord.x - textureLoad(bands, vec2u(band, 0u), 0).y, texcoord.y, 1.0);
    return unshifted * mat2x3f(textureLoad(bands, vec2u(band, 2u), 0).xyz, textureLoad(bands, vec2u(band, 3u), 0).xyz);
}

fn settings_of(band: u32) -> vec4f {
    return textureLoad(bands, vec2u(band, 1u), 0);
}

// In linear light. `steps` lead to the spots of the next pixels across and down.
fn image_color(spot: vec2f, steps: mat2x2f, band: u32, settings: vec4f) -> vec4f {
    let size = vec2f(textureDimensions(layers));
    let wraps = settings.xy;
    let mirrored = 1.0 - abs(1.0 - 2.0 * fract(spot / 2.0));
    // The sampler repeats, so a clamped read stays half a texel of its mipmap level from the rim.
    let rim = min(max(max(length(steps[0] * size), length(steps[1] * size)), 0.5) / size, vec2f(0.5));
    let inside = clamp(select(spot, mirrored, wraps == vec2f(2.0)), rim, 1.0 - rim);
    var at = select(inside, spot, wraps == vec2f(0.0));
    at = select(at, (floor(at * size) + 0.5) / size, settings.z != 0.0);
    let texel = textureSampleGrad(layers, repeating, at, band, steps[0], steps[1]);
    let cutoff = settings.w;
    return vec4f(linear_from_srgb(texel.rgb), select(texel.a, step(cutoff, texel.a), cutoff >= 0.0));
}
