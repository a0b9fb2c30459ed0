// The box around each run of vertices, leaving out those that are not finite. The host joins the boxes.

struct Places {
    count: u32,
    run: u32,
    stride: u32,
    offset: u32,
    components: u32,
}

@group(0) @binding(0) var<storage, read> places: Places;
@group(0) @binding(1) var<storage, read> vertices: array<u32>;
@group(0) @binding(2) var<storage, read_write> boxes: array<mat2x4<f32>>;

const FAR = 3.4e38;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let given = places;
    var low = vec3(FAR);
    var high = vec3(-FAR);
    for (var vertex = id.x * given.run; vertex < min((id.x + 1u) * given.run, given.count); vertex++) {
        let first = vertex * given.stride + given.offset;
        let stored = vec3(vertices[first], vertices[first + 1u], vertices[first + 2u]);
        let bits = select(vec3(0u), stored, vec3(0u, 1u, 2u) < vec3(given.components));
        // Tested by bits, since a driver may assume that no float is NaN.
        if all((bits & vec3(0x7f800000u)) != vec3(0x7f800000u)) {
            low = min(low, bitcast<vec3<f32>>(bits));
            high = max(high, bitcast<vec3<f32>>(bits));
        }
    }
    boxes[id.x] = mat2x4(vec4(low, 0.0), vec4(high, 0.0));
}
