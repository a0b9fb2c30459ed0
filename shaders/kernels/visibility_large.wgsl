// Clips a triangle and fills it with visibility_fill.wgsl, for visibility_listed.wgsl.

alias Area = i64;
// Pixels around the viewport in which nothing is clipped, so that an edge which is shared with a small triangle stays
// where that one has it.
const MARGIN = 128.0;

// Each of the six planes can add a corner.
var<private> outline: array<vec4f, 9>;

// Keeps the part of the outline's first `count` corners that is on the positive side, and gives their new count.
fn clip(plane: vec4f, count: u32) -> u32 {
    var before = outline;
    var kept = 0u;
    for (var number = 0u; number < count; number++) {
        let here = before[number];
        let next = before[select(number + 1u, 0u, number + 1u == count)];
        let is_inside = dot(plane, here) >= 0.0;
        if is_inside && kept < 9u {
            outline[kept] = here;
            kept++;
        }
        if is_inside != (dot(plane, next) >= 0.0) && kept < 9u {
            // Measured from the inner end, so that both triangles along an edge cut it at one place.
            let inner = select(next, here, is_inside);
            let outer = select(here, next, is_inside);
            outline[kept] = inner + (outer - inner) * (dot(plane, inner) / (dot(plane, inner) - dot(plane, outer)));
            kept++;
        }
    }
    return kept;
}

fn draw_rows(primitive: u32, first: i32, step: i32) {
    outline[0] = corner(3u * primitive);
    outline[1] = corner(3u * primitive + 1u);
    outline[2] = corner(3u * primitive + 2u);
    let reach = 1.0 + 2.0 * MARGIN / job.size;
    var planes = array(
        vec4f(0.0, 0.0, 1.0, 0.0),
        vec4f(0.0, 0.0, -1.0, 1.0),
        vec4f(1.0, 0.0, 0.0, reach.x),
        vec4f(-1.0, 0.0, 0.0, reach.x),
        vec4f(0.0, 1.0, 0.0, reach.y),
        vec4f(0.0, -1.0, 0.0, reach.y),
    );
    var count = 3u;
    for (var plane = 0u; plane < 6u; plane++) {
        count = clip(planes[plane], count);
    }
    for (var last = 2u; last < count; last++) {
        let fan = array(outline[0], outline[last - 1u], outline[last]);
        var triangle = set_up(in_target(fan[0]), in_target(fan[1]), in_target(fan[2]), primitive);
        triangle.sides *= i32(min(fan[0].w, min(fan[1].w, fan[2].w)) > 0.0);
        fill(triangle, first, step);
    }
}
