// For surface_deferred.wgsl.

fn painted(color: vec4f, vertices: vec3u, clip: mat3x4f, pixel: vec2f) -> vec4f {
    return color;
}
