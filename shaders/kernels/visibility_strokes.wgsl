// Fills the strokes of segment.wgsl, for visibility_runs.wgsl and visibility_listed.wgsl. The prefix defines CORNERS,
// and where a vertex has a width of its own.

// The rasteriser gives a quad the pixels whose centres lie on its left or upper edge, and not those on the others.
const NUDGE = 2e-5;

struct Stroke {
    segment: Segment,
    primitive: u32,
    // The end that lies nearer to the target, as `in_target` gives it. The other may be too far off to measure from.
    anchor: vec3f,
    along: vec2f, // from there, in the target
    rise: f32, // of the depth, to the other end
    low: vec2i, // the first pixel of its box
    sides: vec2i, // of that box. They are 0 if there is nothing to fill
    span: i32, // the pixels of one row that it may cover
}

fn set_up(primitive: u32) -> Stroke {
    let first = gsnb_vertex_at(CORNERS * primitive);
    let a = stored_corner(first);
    let b = corner(CORNERS * primitive + CORNERS - 1u);
    let width = select(job.width, gsnb_floats(first, size_offset, 1u).x, size_floats > 0u);
    let segment = segment_between(a, b, width * job.pixel_ratio, job.size);
    let start = in_target(segment.start);
    let end = in_target(segment.end);
    let is_turned = dot(end.xy, end.xy) < dot(start.xy, start.xy);
    let anchor = select(start, end, is_turned);
    let way = select(1.0, -1.0, is_turned);
    let along = way * segment.along * vec2f(1.0, select(-1.0, 1.0, job.bottom_up == 1u));
    let rise = way * (end.z - start.z);

    let extent = vec2f(job.extent);
    let low = clamp(ceil(min(start.xy, end.xy) - segment.radius), vec2f(0.0), extent);
    let sides = clamp(floor(max(start.xy, end.xy) + segment.radius) + 1.0, low, extent) - low;
    let span = min(sides.x, 2.0 * segment.radius / max(abs(along.y), 1e-9) + 1.0);
    let is_between_planes = (max(a.z, b.z) > 0.0 || min(a.z, b.z) == 0.0) && min(start.z, end.z) <= 1.0;
    let is_seen = is_between_planes && is_finite(a + b + segment.reach + segment.radius) && all(sides > vec2f(0.0));
    let filled = select(vec2i(0), vec2i(sides), is_seen);
    return Stroke(segment, primitive, anchor, along, rise, vec2i(low), filled, i32(span));
}

// Takes one row of the box in each `step`, from the row `first`.
fn fill(stroke: Stroke, first: i32, step: i32) {
    let segment = stroke.segment;
    let end = stroke.low + stroke.sides;
    // A row's span starts where the stroke's left edge crosses it, but stays in the box.
    let upright = select(stroke.along.y, 1.0, stroke.span == stroke.sides.x);
    let slant = stroke.along.x / upright;
    let left = stroke.anchor.x - segment.radius / abs(upright);
    let room = vec2f(f32(stroke.low.x), f32(end.x - stroke.span));
    var column = 0;
    var row = stroke.low.y + first;
    if row < end.y {
        loop {
            let down = f32(row) - stroke.anchor.y;
            let x = clamp(ceil(left + slant * down), room.x, room.y) + f32(column);
            let offset = vec2f(x - stroke.anchor.x, down) + NUDGE;
            let along = dot(offset, stroke.along);
            let apart = offset - clamp(along, 0.0, segment.reach) * stroke.along;
            let depth = stroke.anchor.z + stroke.rise * share_of_quad(segment, along);
            if dot(apart, apart) <= segment.radius * segment.radius && depth <= 1.0 {
                plot(vec2u(u32(x), u32(row)), depth, stroke.primitive, true);
            }
            continuing {
                let ends_row = column + 1 == stroke.span;
                column = select(column + 1, 0, ends_row);
                row += select(0, step, ends_row);
                break if row >= end.y;
            }
        }
    }
}

fn draw_if_small(primitive: u32) -> Outcome {
    var stroke = set_up(primitive);
    let pixels = stroke.sides.y * stroke.span;
    let is_left = pixels > i32(MOST_PIXELS);
    // The rasteriser shades whole blocks of pixels, so it loses along a stroke's edges, and wins inside a wide one.
    let gain = f32(SAVED_ON_STROKE) + 4.0 * f32(stroke.sides.y) - 0.35 * f32(pixels);
    stroke.sides *= i32(!is_left);
    fill(stroke, select(0, stroke.sides.y, job.spacing > job.run), 1); // a sample is only weighed
    return Outcome(select(f32(SAVED_ON_CULLED), gain, pixels > 0), is_left, stroke.low, stroke.sides);
}

fn draw_rows(primitive: u32, first: i32, step: i32) {
    fill(set_up(primitive), first, step);
}
