// Copies a storage buffer that was not made to be the source of a plain copy.

@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> copy: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let place = id.y * groups.x * 64u + id.x;
    if place < arrayLength(&source) {
        copy[place] = source[place];
    }
}
