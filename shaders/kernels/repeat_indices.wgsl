// Fills an index buffer with one pattern, over and over, each time on the next vertices.

struct Pattern {
    // The pattern is given four times over, so that it is a whole number of vectors.
    vertices: u32,
    repeats_per_thread: u32,
    indices: array<vec4<u32>>,
}

@group(0) @binding(0) var<storage, read> pattern: Pattern;
@group(0) @binding(1) var<storage, read_write> indices: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let thread = id.y * groups.x * 64u + id.x;
    let period = arrayLength(&pattern.indices);
    let first = thread / period * pattern.repeats_per_thread;
    let end = min((first + pattern.repeats_per_thread) * period, arrayLength(&indices));
    let step = pattern.vertices;
    var value = pattern.indices[thread % period] + first * step;
    for (var place = first * period + thread % period; place < end; place += period) {
        indices[place] = value;
        value += vec4(step);
    }
}
