// The vertex stage of deferred.wgsl that passes on the draw block alone.

struct gsnb_Passed {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat) window: vec4f,
    @location(1) @interpolate(flat) transform0: vec4f,
    @location(2) @interpolate(flat) transform1: vec4f,
    @location(3) @interpolate(flat) transform2: vec4f,
    @location(4) @interpolate(flat) transform3: vec4f,
}

@vertex
fn gsnb_vertex(@builtin(vertex_index) number: u32) -> gsnb_Passed {
    let columns = gsnb_given.transform;
    return gsnb_Passed(gsnb_over_viewport(number), gsnb_window(), columns[0], columns[1], columns[2], columns[3]);
}

// Gives the pixel's place in the target.
fn gsnb_take(passed: gsnb_Passed) -> vec2f {
    gsnb_take_window(passed.window);
    gsnb_draw.transform = mat4x4f(passed.transform0, passed.transform1, passed.transform2, passed.transform3);
    return passed.at.xy;
}
