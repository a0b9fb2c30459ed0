// The entry point of visibility.wgsl that gives each thread a run of primitives. `draw_if_small` fills the small ones,
// leaves the others to visibility_listed.wgsl, and weighs all that work against the rasteriser's. The prefix defines
// MOST_PIXELS, which it may test for a small one, and the costs, in such tests.

struct Tally {
    gain: f32,
    large: u32, // a bit for each primitive that is left
    low: u32, // of the box around the others' pixels, with x and y in 16 bits each
    high: u32,
}

@group(0) @binding(4) var<storage, read_write> tallies: array<Tally>;

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    job = given;
    let thread = id.y * groups.x * 16u + id.x;
    let start = job.first + thread * job.spacing;
    var gain = 0.0;
    var large = 0u;
    var low = vec2u(0xffffu);
    var high = vec2u(0u);
    var primitive = start;
    if start < job.end {
        loop {
            let outcome = draw_if_small(primitive);
            gain += outcome.gain;
            large |= u32(outcome.is_left) << (primitive - start);
            if all(outcome.sides > vec2i(0)) {
                low = min(low, vec2u(outcome.low));
                high = max(high, vec2u(outcome.low + outcome.sides));
            }
            continuing {
                primitive++;
                break if primitive >= min(start + job.run, job.end);
            }
        }
        gain = select(gain, -1e30, is_see_through);
        tallies[thread] = Tally(gain, large, low.x | (low.y << 16u), high.x | (high.y << 16u));
    }
}
