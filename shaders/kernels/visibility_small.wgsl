// The entry point of visibility_fill.wgsl that gives each thread a run of triangles. It fills the small ones, notes the
// others for visibility_large.wgsl, and weighs all that work against the rasteriser's. The prefix defines MOST_PIXELS,
// which the box of a small triangle may have, and the costs, in pixels of a box.

alias Area = i32;
const LONGEST_SIDE = 100.0; // in pixels, so that an `Area` holds its square twice over

struct Tally {
    gain: f32,
    large: u32, // a bit for each triangle that is left
    low: u32, // of the box around the others' pixels, with x and y in 16 bits each
    high: u32,
}

var<private> low = vec2u(0xffffu);
var<private> high: vec2u;

@group(0) @binding(4) var<storage, read_write> tallies: array<Tally>;

fn greatest(a: vec3f, b: vec3f, c: vec3f) -> vec3f {
    return max(a, max(b, c));
}

fn is_in_view(a: vec4f, b: vec4f, c: vec4f) -> bool {
    let above = greatest(a.xyz + vec3f(a.ww, 0.0), b.xyz + vec3f(b.ww, 0.0), c.xyz + vec3f(c.ww, 0.0));
    let below = greatest(a.w - a.xyz, b.w - b.xyz, c.w - c.xyz);
    // Tested by bits, since a driver may assume that no float is NaN.
    let is_finite = all((bitcast<vec4u>(a + b + c) & vec4u(0x7f800000u)) != vec4u(0x7f800000u));
    return is_finite && all(min(above, below) >= vec3f(0.0));
}

struct Outcome {
    gain: f32,
    is_left: bool,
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
    if all(triangle.sides > vec2i(0)) {
        low = min(low, vec2u(triangle.low));
        high = max(high, vec2u(triangle.low + triangle.sides));
    }

    let saved = f32(u32(is_seen) * select(SAVED_ON_DRAWN, SAVED_ON_CULLED, i32(triangle.side) == job.culled));
    let is_left = is_seen && !is_small;
    let pixels = select(f32(triangle.sides.x * triangle.sides.y), f32(COST_OF_LARGE) + sides.x * sides.y, is_left);
    return Outcome(saved - pixels, is_left);
}

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    job = given;
    let thread = id.y * groups.x * 16u + id.x;
    let start = job.first + thread * job.spacing;
    var gain = 0.0;
    var large = 0u;
    var primitive = start;
    if start < job.end {
        loop {
            let outcome = draw_if_small(primitive);
            gain += outcome.gain;
            large |= u32(outcome.is_left) << (primitive - start);
            continuing {
                primitive++;
                break if primitive >= min(start + job.run, job.end);
            }
        }
        gain = select(gain, -1e30, is_see_through);
        tallies[thread] = Tally(gain, large, low.x | (low.y << 16u), high.x | (high.y << 16u));
    }
}
