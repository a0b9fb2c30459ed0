// Fills a small triangle with visibility_fill.wgsl, for visibility_runs.wgsl.

alias Area = i32;
const LONGEST_SIDE = 100.0; // in pixels, so that an `Area` holds its square twice over

fn greatest(a: vec3f, b: vec3f, c: vec3f) -> vec3f {
    return max(a, max(b, c));
}

fn is_in_view(a: vec4f, b: vec4f, c: vec4f) -> bool {
    let above = greatest(a.xyz + vec3f(a.ww, 0.0), b.xyz + vec3f(b.ww, 0.0), c.xyz + vec3f(c.ww, 0.0));
    let below = greatest(a.w - a.xyz, b.w - b.xyz, c.w - c.xyz);
    return is_finite(a + b + c) && all(min(above, below) >= vec3f(0.0));
}

fn draw_if_small(primitive: u32) -> Outcome {
    let a = corner(3u * primitive);
    let b = corner(3u * primitive + 1u);
    let c = corner(3u * primitive + 2u);
    let depths = vec3f(a.z, b.z, c.z);
    let ws = vec3f(a.w, b.w, c.w);
    let places = mat3x3f(in_target(a), in_target(b), in_target(c));
    let spans = (greatest(places[0], places[1], places[2]) + greatest(-places[0], -places[1], -places[2])).xy;
    let sides = select(job.size, min(spans + 1.0, job.size), all(ws > vec3f(0.0)));
    let is_uncut = all(depths >= vec3f(0.0)) && all(depths <= ws);
    let is_small = is_uncut && all(spans <= vec2f(LONGEST_SIDE)) && (spans.x + 1.0) * (spans.y + 1.0) <= f32(MOST_PIXELS);
    let is_seen = is_in_view(a, b, c);

    var triangle = set_up(places[0], places[1], places[2], primitive);
    triangle.sides *= i32(is_seen && is_small);
    fill(triangle, select(0, triangle.sides.y, job.spacing > job.run), 1); // a sample is only weighed

    let saved = f32(u32(is_seen) * select(SAVED_ON_DRAWN, SAVED_ON_CULLED, i32(triangle.side) == job.culled));
    let is_left = is_seen && !is_small;
    let pixels = select(f32(triangle.sides.x * triangle.sides.y), f32(COST_OF_LARGE) + sides.x * sides.y, is_left);
    return Outcome(saved - pixels, is_left, triangle.low, triangle.sides);
}
