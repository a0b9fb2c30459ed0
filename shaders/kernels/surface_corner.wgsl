// What visibility.wgsl needs of surface.wgsl's vertices.

fn stored_corner(vertex: u32) -> vec4f {
    if !is_opaque && color_floats == 4u {
        is_see_through = is_see_through || !(gsnb_floats(vertex, color_offset, color_floats).a == 1.0);
    }
    let emitted = gsnb_floats(vertex, position_offset, position_floats);
    return job.transform * vec4f(emitted.xyz / select(emitted.w, 1.0, emitted.w == 0.0), 1.0);
}
