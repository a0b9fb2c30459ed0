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
override level: f32;

@geometry(triangles, triangle_strip) @max_vertices(12)
fn main(corners: array<Corner, 3>) {
    if corners[0].place.y < level { return; }
    let layers = select(1u, 3u, corners[0].place.x > 0.1);
    for (var layer = 0u; layer < layers; layer += 1) {
        for (var i = 0u; i < 3; i++) {
            let corner = corners[i];
            let moved = corner.place + corner.direction * 0.15 * f32(layer);
            emit(Tinted(mvp * vec4(moved, 1), vec4(corner.uv, f32(layer) * 0.5, 1)));
        }
        end_strip();
    }
}
