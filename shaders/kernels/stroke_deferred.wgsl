// The fragment stage of stroke.wgsl for a deferred draw, in which each pixel fetches the ends of its stroke.

fn in_clip_space(vertex: u32) -> vec4f {
    return gsnb_draw.transform * gsnb_point(vertex, position_offset, position_floats);
}

// As the rasteriser would blend the ends' colours over the line's quad.
fn color_along(first: u32, last: u32, pixel: vec2f) -> vec3f {
    let viewport = gsnb_draw.viewport_size;
    let width = stroke.width * stroke.pixel_ratio;
    let segment = segment_between(in_clip_space(first), in_clip_space(last), width, viewport);
    let from_start = pixel - (0.5 + 0.5 * segment.start.xy / segment.start.w) * viewport;
    let on_screen = saturate(share_of_quad(segment, dot(from_start, segment.along)));
    let in_space = on_screen * segment.start.w / mix(segment.end.w, segment.start.w, on_screen);
    return mix(color_at(first), color_at(last), mix(segment.shares.x, segment.shares.y, in_space));
}

fn color_at(vertex: u32) -> vec3f {
    return gsnb_floats(vertex, color_offset, color_floats).rgb;
}

@fragment
fn gsnb_fragment(passed: gsnb_Passed) -> gsnb_Shaded {
    let seen = gsnb_seen_at(gsnb_take(passed));
    var color = stroke.color.rgb;
    if color_floats > 0u {
        let first = gsnb_vertex_at(corners * seen.primitive);
        let last = gsnb_vertex_at(corners * seen.primitive + corners - 1u);
        color *= select(color_along(first, last, seen.pixel), color_at(last), is_flat || corners == 1u);
    }
    return gsnb_Shaded(vec4f(linear_from_srgb(color), 1.0), seen.depth);
}
