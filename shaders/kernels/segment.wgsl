// Where a stroke lies: a line with round ends, of a width in pixels, as pygfx draws it. A point is a line of no length.

struct Segment {
    start: vec4f,  // in clip space
    end: vec4f,
    shares: vec2f,  // how far along the whole line those two lie
    along: vec2f,  // a unit vector on the screen, with y upward
    reach: f32,  // in pixels
    radius: f32,
}

// `width` is in pixels.
fn segment_between(a: vec4f, b: vec4f, width: f32, viewport: vec2f) -> Segment {
    // The ends are cut at the near plane, since a place behind the camera has none on the screen.
    let cut = saturate(a.z / (a.z - b.z));
    let is_cut = vec2(a.z < 0.0 && b.z > 0.0, b.z < 0.0 && a.z > 0.0);
    let start = select(a, mix(a, b, cut), is_cut.x);
    let end = select(b, mix(a, b, cut), is_cut.y);
    let run = 0.5 * viewport * (end.xy / end.w - start.xy / start.w);
    let reach = length(run);
    let along = select(vec2f(1.0, 0.0), run / reach, reach > 0.0);
    // Anything thinner than a pixel's diagonal would have gaps.
    return Segment(start, end, select(vec2f(0.0, 1.0), vec2f(cut), is_cut), along, reach, 0.5 * max(width, 1.415));
}

// How far from one end of the stroke's quad to the other a place lies that is so many pixels along the segment.
fn share_of_quad(segment: Segment, pixels: f32) -> f32 {
    return (pixels + segment.radius) / (segment.reach + 2.0 * segment.radius);
}
