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
override segments = 2;

@geometry(triangles, triangle_strip) @max_vertices(32)
fn main(corners: array<Corner, 3>) {
    let root = corners[0];
    let side = (corners[1].place - root.place) * 0.3;
    var i = 0;
    loop {
        if i > segments { break; }
        let t = f32(i) / f32(segments);
        let spine = root.place + root.direction * 0.4 * t + vec3(0.2 * t * t, 0, 0);
        var out: Tinted;
        out.tint = vec4(t, 0.8, 0.2, 1);
        out.position = mvp * vec4(spine - side * (1.1 - t), 1);
        emit(out);
        out.position = mvp * vec4(spine + side * (1.1 - t), 1);
        emit(out);
        continuing { i++; }
    }
}
