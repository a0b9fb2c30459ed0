// The entry points of surface.wgsl for a model with images. model_images.glsl reads the same two textures.

override has_own_colors: bool;  // `has_colors` is always true here, so that `shade` takes the image's

@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var repeating: sampler;
// A column for each band of u. Row 0: where it starts, and what was added to u.
// Row 1: how u and v wrap (0 repeats, 1 clamps, 2 mirrors), whether texels are blocks, and the alpha cutoff or -1.
// Rows 2 and 3: the matrix from (u, v, 1) to the place on the image.
@group(0) @binding(3) var bands: texture_2d<f32>;

struct CornerOnImage {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) texcoord: vec2f,
    @location(4) @interpolate(flat) band: u32,
    @location(5) @interpolate(flat) settings: vec4f,
}

@vertex
fn gsnb_vertex(
    @location(0) position: vec4f, @location(1) normal: vec3f, @location(2) color: vec4f, @location(3) texcoord: vec2f
) -> CornerOnImage {
    let count = textureDimensions(bands).x;
    var band = 0u;
    for (var step = 1u << firstLeadingBit(count); step > 0u; step >>= 1u) {
        let next = min(band + step, count - 1u);
        band = select(band, next, texcoord.x >= textureLoad(bands, vec2u(next, 0u), 0).x);
    }
    let unshifted = vec3f(texcoord.x - textureLoad(bands, vec2u(band, 0u), 0).y, texcoord.y, 1.0);
    let placement = mat2x3f(textureLoad(bands, vec2u(band, 2u), 0).xyz, textureLoad(bands, vec2u(band, 3u), 0).xyz);
    let own = unshifted * placement;
    let corner = place(given.look, position, normal, color);
    let settings = textureLoad(bands, vec2u(band, 1u), 0);
    return CornerOnImage(corner.clip, corner.position, corner.normal, corner.color, own, band, settings);
}

@fragment
fn gsnb_fragment(corner: CornerOnImage, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(layers));
    let wraps = corner.settings.xy;
    let mirrored = 1.0 - abs(1.0 - 2.0 * fract(corner.texcoord / 2.0));
    let along_x = dpdx(corner.texcoord);
    let along_y = dpdy(corner.texcoord);
    // The sampler repeats, so a clamped read stays half a texel of its mipmap level from the rim.
    let rim = min(max(max(length(along_x * size), length(along_y * size)), 0.5) / size, vec2f(0.5));
    let inside = clamp(select(corner.texcoord, mirrored, wraps == vec2f(2.0)), rim, 1.0 - rim);
    var at = select(inside, corner.texcoord, wraps == vec2f(0.0));
    at = select(at, (floor(at * size) + 0.5) / size, corner.settings.z != 0.0);
    let texel = textureSampleGrad(layers, repeating, at, corner.band, along_x, along_y);

    let cutoff = corner.settings.w;
    let alpha = select(texel.a, step(cutoff, texel.a), cutoff >= 0.0);
    let color = select(vec4f(1.0), corner.color, has_own_colors) * vec4f(linear_from_srgb(texel.rgb), alpha);
    let shaded = shade_pixel(Corner(corner.clip, corner.position, corner.normal, color), is_front);
    if alpha < 0.02 {  // a clear texel must not hide what is drawn behind it later
        discard;
    }
    return shaded;
}
