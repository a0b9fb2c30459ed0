// What visibility.wgsl needs of the vertices that a default look draws.

fn stored_corner(vertex: u32) -> vec4f {
    if !ignores_alpha && color_floats == 4u {
        is_see_through = is_see_through || !(gsnb_floats(vertex, color_offset, color_floats).a == 1.0);
    }
    return job.transform * gsnb_point(vertex, position_offset, position_floats);
}
