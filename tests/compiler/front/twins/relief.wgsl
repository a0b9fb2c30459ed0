struct Corner {
    @location(0) place: vec3f,
    @location(1) direction: vec3f,
    @location(2) uv: vec2f,
}
struct Tinted {
    @builtin(position) position: vec4f,
    @location(0) tint: vec4f,
}

@vertex
fn vs_main(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) texcoord: vec2f) -> Corner {
    return Corner(position, normalize(normal), texcoord);
}

@fragment
fn fs_main(in: Tinted) -> @location(0) vec4f {
    return vec4(sqrt(clamp(in.tint.rgb, vec3(0.01), vec3(1))), in.tint.a);
}

@group(0) @binding(0) var<uniform> mvp: mat4x4f;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;

@geometry(triangles, triangle_strip) @max_vertices(3)
fn main(v: array<Corner, 3>) {
    for (var i = 0; i < 3; i++) {
        let texel = textureSampleLevel(heights, smoothly, v[i].uv, 0);
        emit(Tinted(mvp * vec4(v[i].place + v[i].direction * texel.r * 0.3, 1), vec4(texel.rgb, 1)));
    }
}
