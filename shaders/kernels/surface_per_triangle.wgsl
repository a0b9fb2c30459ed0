// The entry points of surface.wgsl that need a whole triangle: for flat outputs, and for a wireframe.

override normal_offset: u32;
override normal_floats: u32;
override has_flat_normals: bool;
override has_flat_colors: bool;
override is_wireframe: bool;

struct TriangleCorner {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) to_edges: vec3f,  // in logical pixels
}

fn on_screen(number: u32) -> vec2f {
    let clip = given.look.to_clip * position_of(indices[number] * stride);
    return 0.5 * given.look.wire.xy * clip.xy / clip.w;
}

@vertex
fn gsnb_vertex(@builtin(vertex_index) number: u32) -> TriangleCorner {
    let first = number / 3u * 3u;
    let here = indices[number] * stride;
    let last = indices[first + 2u] * stride;
    let normal = read(select(here, last, has_flat_normals) + normal_offset, normal_floats);
    let color = read(select(here, last, has_flat_colors) + color_offset, color_floats);
    let corner = place(given.look, position_of(here), normal.xyz, color);
    var out = TriangleCorner(corner.clip, corner.position, corner.normal, corner.color, vec3f());
    if is_wireframe {
        let start = on_screen(first + (number + 1u) % 3u);
        let along = normalize(on_screen(first + (number + 2u) % 3u) - start);
        let height = abs(dot(on_screen(number) - start, vec2f(-along.y, along.x)));
        out.to_edges = select(vec3f(), vec3f(height), vec3u(0u, 1u, 2u) == vec3u(number % 3u));
        out.clip.z -= 0.0001;  // so that wires show on a surface in the same place
    }
    return out;
}

@fragment
fn gsnb_fragment(corner: TriangleCorner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = shade_pixel(Corner(corner.clip, corner.position, corner.normal, corner.color), is_front);
    if is_wireframe && all(corner.to_edges > vec3f(0.5 * given.look.wire.z)) {
        discard;
    }
    return color;
}
