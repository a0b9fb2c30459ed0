// The fragment stage of surface.wgsl for a deferred draw, in which each pixel fetches the corners of its triangle.

fn corner_at(vertex: u32, last: u32) -> Corner {
    let normal = gsnb_floats(select(vertex, last, has_flat_normals), normal_offset, normal_floats);
    let color = gsnb_floats(select(vertex, last, has_flat_colors), color_offset, color_floats);
    return place(gsnb_floats(vertex, position_offset, position_floats), normal.xyz, color);
}

struct Shaded {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn gsnb_fragment(@builtin(position) at: vec4f) -> Shaded {
    let seen = gsnb_seen_at(at.xy);
    let last = gsnb_vertex_at(3u * seen.primitive + 2u);
    let a = corner_at(gsnb_vertex_at(3u * seen.primitive), last);
    let b = corner_at(gsnb_vertex_at(3u * seen.primitive + 1u), last);
    let c = corner_at(last, last);
    let weights = gsnb_weights(a.clip, b.clip, c.clip, seen.pixel);
    let sides = mat2x3f(b.position - a.position, c.position - a.position);
    let normal = a.normal + mat2x3f(b.normal - a.normal, c.normal - a.normal) * weights;
    let color = a.color + mat2x4f(b.color - a.color, c.color - a.color) * weights;
    let corner = Corner(at, a.position + sides * weights, normal, color);
    return Shaded(shade_face(corner, cross(sides[0], sides[1]), seen.is_front), seen.depth);
}
