// Rasterises primitives into a visibility buffer: for each pixel of the target, the one that it ends up showing.
//
// A pixel starts as 0, and its greatest key wins. With a depth test, the high word is the depth's bits inverted, and
// the low one breaks ties: a number inverted if the first wins, else that number + 1. With no test, the two words
// change places. The number is twice the primitive's, plus 1 if its front is seen. deferred.wgsl reads the keys.
//
// The prefix defines DEPTH_TEST, FIRST_WINS and `stored_corner`. That gives a vertex's place in clip space, with y
// upward and z from 0 to w. It may set `is_see_through`, and the device's own rasteriser then draws the primitives.

struct Job {
    transform: mat4x4f,
    origin: vec2f, // of the viewport
    size: vec2f, // of the viewport
    extent: vec2i, // of the target
    row: u32, // keys in each
    bottom_up: u32,
    front: i32, // the sign of a front face's area in the target
    culled: i32, // that of the faces which are left out, or 0
    first: u32,
    end: u32,
    run: u32, // primitives for each thread; or threads for each large one
    spacing: u32, // from one thread's run to the next
    width: f32, // of strokes, in logical pixels
    pixel_ratio: f32,
}

const SUBPIXELS = 256.0; // Mesa's rasteriser rounds positions to a grid this fine

@group(0) @binding(0) var<uniform> given: Job;
@group(0) @binding(3) var<storage, read_write> keys: array<atomic<u64>>;

// A copy, since lavapipe would load a uniform again in each turn of a loop.
var<private> job: Job;
var<private> is_see_through: bool;

fn corner(entry: u32) -> vec4f {
    return stored_corner(gsnb_vertex_at(entry));
}

// In the target's own rows, with the centres of pixels at whole numbers; and depth.
fn in_target(place: vec4f) -> vec3f {
    let half = 0.5 * job.size;
    let scaled = place.xyz * (1.0 / place.w);
    let pixels = scaled.xy * vec2f(half.x, select(-half.y, half.y, job.bottom_up == 1u)) + (job.origin + half);
    return vec3f(pixels - 0.5, scaled.z);
}

// Tested by bits, since a driver may assume that no float is NaN.
fn is_finite(numbers: vec4f) -> bool {
    return all((bitcast<vec4u>(numbers) & vec4u(0x7f800000u)) != vec4u(0x7f800000u));
}

// Of `draw_if_small`, which visibility_runs.wgsl calls.
struct Outcome {
    gain: f32, // over the rasteriser
    is_left: bool,
    low: vec2i, // the first pixel of the box that was filled
    sides: vec2i,
}

fn plot(pixel: vec2u, depth: f32, primitive: u32, is_front: bool) {
    let nearness = u64(~bitcast<u32>(abs(saturate(depth))));
    let number = 2u * primitive + u32(is_front);
    let order = u64(select(number + 1u, ~number, FIRST_WINS));
    let key = select((order << 32u) | nearness, (nearness << 32u) | order, DEPTH_TEST);
    atomicMax(&keys[pixel.y * job.row + pixel.x], key);
}
