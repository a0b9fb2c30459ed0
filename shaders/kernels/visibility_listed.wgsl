// The entry point of visibility.wgsl for the primitives that visibility_runs.wgsl has left. The threads of each one
// take its rows in turn.

@group(0) @binding(4) var<storage> listed: array<u32>;

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    job = given;
    let thread = id.y * groups.x * 16u + id.x;
    draw_rows(listed[min(thread / job.run, job.end - 1u)], i32(thread % job.run), i32(job.run));
}
