// Copies between targets whose formats allow no plain copy, by drawing one triangle over all pixels.

@group(0) @binding(0) var source_color: texture_2d<f32>;
@group(0) @binding(0) var source_depth: texture_depth_2d;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// An sRGB target encodes what it is given, so this stores the source's bytes.
@fragment
fn color(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let stored = textureLoad(source_color, vec2u(pixel.xy), 0);
    return vec4f(linear_from_srgb(stored.rgb), stored.a);
}

@fragment
fn depth(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(source_depth, vec2u(pixel.xy), 0);
}
