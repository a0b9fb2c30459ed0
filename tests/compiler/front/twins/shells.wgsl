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

struct Settings {
    mvp: mat4x4<f32>,
    gap: f32,
}
@group(0) @binding(0) var<uniform> settings: Settings;

@geometry(triangles, triangle_strip) @max_vertices(3) @invocations(2)
fn main(v: array<Corner, 3>, @builtin(primitive_index) id: u32, @builtin(invocation_index) shell: u32) {
    let face = normalize(cross(v[1].place - v[0].place, v[2].place - v[0].place));
    let middle = (v[0].place + v[1].place + v[2].place) / 3;
    for (var i = 0; i < 3; i++) {
        let moved = mix(middle, v[i].place, 0.7) + face * settings.gap * f32(shell);
        emit(Tinted(settings.mvp * vec4(moved, 1), vec4(v[i].direction.xy * 0.5 + 0.5, f32(id % 4) / 3, 1)));
    }
}
