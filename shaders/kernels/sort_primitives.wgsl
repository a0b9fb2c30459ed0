// Copies an index buffer, with its primitives sorted by layer and viewport, and their corners turned.
// Each thread takes a run of primitives in order, so the order within a bin is kept.

const COUNT = 0u;
const SCATTER = 1u;

struct Job {
    primitives: u32,
    run: u32,
    corners: u32,
    provoking: u32,
    turn: u32, // the corner that comes first in the copy
    stride: u32,
    layers: u32,
    layer_offset: u32,
    viewports: u32,
    viewport_offset: u32,
    step: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage> vertices: array<u32>;
@group(0) @binding(2) var<storage> indices: array<u32>;
// For each thread and bin: a count after the first pass, and where its next primitive goes in the second.
@group(0) @binding(3) var<storage, read_write> cursors: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted: array<u32>;

fn advance(thread: u32, primitive: u32) -> u32 {
    let vertex = indices[primitive * job.corners + job.provoking] * job.stride;
    let layer = min(vertices[vertex + job.layer_offset], job.layers - 1u);
    let viewport = vertices[vertex + job.viewport_offset];
    let cursor = (thread * job.layers + layer) * job.viewports + select(0u, viewport, viewport < job.viewports);
    cursors[cursor] += 1u;
    return cursors[cursor] - 1u;
}

fn copy(primitive: u32, place: u32) {
    for (var corner = 0u; corner < job.corners; corner++) {
        sorted[place * job.corners + corner] = indices[primitive * job.corners + (corner + job.turn) % job.corners];
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let start = id.x * job.run;
    let end = min(start + job.run, job.primitives);
    if job.step == COUNT {
        for (var primitive = start; primitive < end; primitive++) {
            advance(id.x, primitive);
        }
    } else if job.step == SCATTER {
        for (var primitive = start; primitive < end; primitive++) {
            copy(primitive, advance(id.x, primitive));
        }
    } else {
        // With one bin there is nothing to sort, and only triangles are turned.
        for (var first = 3u * start; first < 3u * end; first += 3u) {
            sorted[first] = indices[first + 2u];
            sorted[first + 1u] = indices[first];
            sorted[first + 2u] = indices[first + 1u];
        }
    }
}
