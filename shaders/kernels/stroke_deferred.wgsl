// The entry points of stroke.wgsl for a deferred draw, in which each pixel fetches the ends of its stroke.

// The uniforms, for the reason that deferred.wgsl gives.
struct Passed {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat) window: vec4f,
    @location(1) @interpolate(flat) to_clip0: vec4f,
    @location(2) @interpolate(flat) to_clip1: vec4f,
    @location(3) @interpolate(flat) to_clip2: vec4f,
    @location(4) @interpolate(flat) to_clip3: vec4f,
    @location(5) @interpolate(flat) color: vec3f,
    @location(6) @interpolate(flat) viewport_and_width: vec3f,  // in pixels
}

@vertex
fn gsnb_vertex(@builtin(vertex_index) number: u32) -> Passed {
    let columns = stroke.to_clip;
    return Passed(
        gsnb_over_viewport(number), gsnb_window(), columns[0], columns[1], columns[2], columns[3],
        stroke.color.rgb, vec3f(stroke.viewport, stroke.width * stroke.pixel_ratio),
    );
}

fn in_clip_space(passed: Passed, vertex: u32) -> vec4f {
    let to_clip = mat4x4f(passed.to_clip0, passed.to_clip1, passed.to_clip2, passed.to_clip3);
    return to_clip * gsnb_point(vertex, position_offset, position_floats);
}

// As the rasteriser would blend the ends' colours over the line's quad.
fn color_along(passed: Passed, first: u32, last: u32, pixel: vec2f) -> vec3f {
    let viewport = passed.viewport_and_width.xy;
    let width = passed.viewport_and_width.z;
    let segment = segment_between(in_clip_space(passed, first), in_clip_space(passed, last), width, viewport);
    let from_start = (pixel / gsnb_draw.viewport_size - 0.5 - 0.5 * segment.start.xy / segment.start.w) * viewport;
    let on_screen = saturate(share_of_quad(segment, dot(from_start, segment.along)));
    let in_space = on_screen * segment.start.w / mix(segment.end.w, segment.start.w, on_screen);
    return mix(color_at(first), color_at(last), mix(segment.shares.x, segment.shares.y, in_space));
}

fn color_at(vertex: u32) -> vec3f {
    return gsnb_floats(vertex, color_offset, color_floats).rgb;
}

@fragment
fn gsnb_fragment(passed: Passed) -> gsnb_Shaded {
    gsnb_take_window(passed.window);
    let seen = gsnb_seen_at(passed.at.xy);
    var color = passed.color;
    if color_floats > 0u {
        let first = gsnb_vertex_at(corners * seen.primitive);
        let last = gsnb_vertex_at(corners * seen.primitive + corners - 1u);
        color *= select(color_along(passed, first, last, seen.pixel), color_at(last), is_flat || corners == 1u);
    }
    return gsnb_Shaded(vec4f(linear_from_srgb(color), 1.0), seen.depth);
}
