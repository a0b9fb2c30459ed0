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

@geometry(triangles_adjacency, triangle_strip) @max_vertices(12)
fn main(v: array<Corner, 6>) {
    if !faces(v[0].place, v[2].place, v[4].place) { return; }
    for (var i = 0; i < 6; i += 2) {
        let next = (i + 2) % 6;
        if faces(v[i].place, v[i + 1].place, v[next].place) { continue; }
        raise(v[i], 0);
        raise(v[i], 0.3);
        raise(v[next], 0);
        raise(v[next], 0.3);
        end_strip();
    }
}

fn faces(a: vec3f, b: vec3f, c: vec3f) -> bool {
    return dot(cross(b - a, c - a), toward) > 0;
}

fn raise(corner: Corner, reach: f32) {
    emit(Tinted(mvp * vec4(corner.place + corner.direction * reach, 1), vec4(1, reach * 3, 0.2, 1)));
}

@group(0) @binding(0) var<uniform> mvp: mat4x4f;
@group(0) @binding(1) var<uniform> toward: vec3f;
