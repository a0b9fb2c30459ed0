// For surface_deferred.wgsl. The next pixel may show another triangle, so the steps over the image are worked out.

fn texcoord_at(vertex: u32) -> vec2f {
    return gsnb_floats(vertex, texcoord_offset, texcoord_floats).xy;
}

fn painted(color: vec4f, vertices: vec3u, clip: mat3x4f, pixel: vec2f) -> vec4f {
    let band = band_of(texcoord_at(vertices.x));
    let start = spot_on_image(texcoord_at(vertices.x), band);
    let others = mat2x2f(spot_on_image(texcoord_at(vertices.y), band), spot_on_image(texcoord_at(vertices.z), band));
    let sides = others - mat2x2f(start, start);
    let weights = gsnb_weights(clip[0], clip[1], clip[2], pixel);
    let across = gsnb_weights(clip[0], clip[1], clip[2], pixel + vec2f(1.0, 0.0)) - weights;
    let down = gsnb_weights(clip[0], clip[1], clip[2], pixel - vec2f(0.0, 1.0)) - weights;
    let texel = image_color(start + sides * weights, sides * mat2x2f(across, down), band, settings_of(band));
    return select(vec4f(1.0), color, has_own_colors) * vec4f(texel.rgb, 1.0);
}
