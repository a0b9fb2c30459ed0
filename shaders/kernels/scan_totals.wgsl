// Scans the totals of the count pass in blocks of 256. The host scans the blocks, since it needs their sum anyway.
// A total is vertices, primitives, stranded emits above nine bits that are not summed, and dropped emits.

@group(0) @binding(0) var<storage, read> totals: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> starts: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> block_totals: array<vec4<u32>>;

var<workgroup> sums: array<vec4<u32>, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) block: vec3<u32>, @builtin(local_invocation_index) place: u32) {
    let run = block.x * 256u + place;
    let own = totals[run] >> vec4(0u, 0u, 9u, 0u);
    var sum = own;
    for (var reach = 1u; reach < 256u; reach *= 2u) {
        sums[place] = sum;
        workgroupBarrier();
        if place >= reach {
            sum += sums[place - reach];
        }
        workgroupBarrier();
    }
    starts[run] = sum.xy - own.xy;
    if place == 255u {
        block_totals[block.x] = vec4(sum.xy, min(sum.z, 0x7fffffu) << 9u, sum.w);
    }
}
