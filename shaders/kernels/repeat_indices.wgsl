// Fills an index buffer with one pattern, over and over, each time on the next vertices.

override REPEATS_PER_THREAD: u32;

struct Pattern {
    vertices: u32,
    indices: array<u32>,
}

@group(0) @binding(0) var<storage, read> pattern: Pattern;
@group(0) @binding(1) var<storage, read_write> indices: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let thread = id.y * groups.x * 64u + id.x;
    // Indices are stored as vec4s, which line up with the pattern again after four patterns: one period. A thread
    // works out one vec4 of a period, and stores it at that place in several periods, adding to its vertex numbers.
    let period = arrayLength(&pattern.indices);
    let words = thread % period * 4u + vec4(0u, 1u, 2u, 3u);
    let own = words % period;
    let step = 4u * pattern.vertices;
    let first = thread / period * REPEATS_PER_THREAD;
    let end = min((first + REPEATS_PER_THREAD) * period, arrayLength(&indices));
    var value = vec4(pattern.indices[own.x], pattern.indices[own.y], pattern.indices[own.z], pattern.indices[own.w]);
    value += words / period * pattern.vertices + first * step;
    for (var place = first * period + thread % period; place < end; place += period) {
        indices[place] = value;
        value += vec4(step);
    }
}
