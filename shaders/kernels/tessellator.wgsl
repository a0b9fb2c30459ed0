// What the three domains share: how an edge is cut, and how two rings of points are joined.
// The generated code gives gsnb_EQUAL, gsnb_ODD and gsnb_POINT_MODE, and a domain_*.wgsl follows this file.
//
// Places are 16-bit fractions, as in hardware. So 1 - t is exact, and an edge is cut alike from either end.
// Vertices and primitives are numbered in floats, which are exact at these sizes, and far quicker on a software device.

const gsnb_ONE = 0x10000;

// Fractional spacing blends two even cuts: a coarse one, and a fine one with two more segments.
struct gsnb_Edge {
    segments: i32,
    newest: i32,  // the segment, counted from the nearer end, that only the fine cut has
    coarse: i32,  // the length of a segment in each cut
    fine: i32,
    blend: i32,
}

// A patch's interior vertices are numbered first, and then those of its boundary, anticlockwise.
struct gsnb_Patch {
    outer: array<gsnb_Edge, 4>,
    inner: array<gsnb_Edge, 2>,
    side_ends: vec4<f32>,  // the running total of the outer edges' segments
    interior: f32,
    vertices: i32,
    primitives: i32,
}

fn gsnb_one_over(segments: i32) -> i32 {
    return i32(f32(gsnb_ONE) / f32(segments) + 0.5);
}

// Tested by its bits, since a driver may assume that there is no NaN.
fn gsnb_is_positive(levels: vec4<f32>) -> vec4<bool> {
    return bitcast<vec4<u32>>(levels) - 1u < vec4(0x7f800000u);
}

fn gsnb_clamped(level: f32, least: f32, most: f32) -> f32 {
    return select(least, clamp(level, least, most), gsnb_is_positive(vec4(level)).x);
}

fn gsnb_equal_edge(level: f32, least: f32) -> gsnb_Edge {
    let segments = i32(ceil(gsnb_clamped(level, least, 64.0)));
    return gsnb_Edge(segments, segments, gsnb_one_over(segments), gsnb_one_over(segments), 0);
}

// With `is_cut`, the edge has more than one segment whatever its level.
fn gsnb_edge(level: f32, is_cut: bool) -> gsnb_Edge {
    let least = select(1.0, 1.0 + 1.0 / f32(gsnb_ONE), is_cut);
    if gsnb_EQUAL {
        return gsnb_equal_edge(level, least);
    }
    let odd = i32(gsnb_ODD);
    let fixed = i32(round(gsnb_clamped(level, select(2.0, least, gsnb_ODD), f32(64 - odd)) * f32(gsnb_ONE)));
    let half = (fixed + 1 + odd * gsnb_ONE) >> 1u;
    let blend = half & (gsnb_ONE - 1);
    let pairs = (half >> 16u) - odd;
    let coarse = 2 * pairs + odd;
    let segments = coarse + select(0, 2, blend > 0);
    // New segments appear in the order of a ruler's marks: each halves one of the longest gaps between earlier ones.
    let newest = select(0, 2 * (pairs - (1 << u32(firstLeadingBit(pairs | 1)))) + 1, pairs > 0);
    return gsnb_Edge(
        segments, select(segments, newest, blend > 0), gsnb_one_over(coarse), gsnb_one_over(segments), blend
    );
}

// Where the edge's point lies, from 0 to gsnb_ONE.
fn gsnb_place(edge: gsnb_Edge, point: i32) -> i32 {
    let near = min(point, edge.segments - point);
    var place = near * edge.fine;
    if !gsnb_EQUAL {
        let coarse = (near - i32(near > edge.newest)) * edge.coarse;
        place = coarse + (((place - coarse) * edge.blend + gsnb_ONE / 2) >> 16u);
    }
    return select(select(gsnb_ONE - place, place, near == point), gsnb_ONE / 2, 2 * point == edge.segments);
}

fn gsnb_either(first: gsnb_Edge, second: gsnb_Edge, takes_second: bool) -> gsnb_Edge {
    return gsnb_Edge(
        select(first.segments, second.segments, takes_second),
        select(first.newest, second.newest, takes_second),
        select(first.coarse, second.coarse, takes_second),
        select(first.fine, second.fine, takes_second),
        select(first.blend, second.blend, takes_second),
    );
}

// A side of a ring is told by which of the sides before the last it has `passed`.
fn gsnb_of_side(values: vec4<f32>, passed: vec3<bool>) -> f32 {
    return select(select(values.x, values.y, passed.x), select(values.z, values.w, passed.z), passed.y);
}

fn gsnb_side_start(side_ends: vec4<f32>, passed: vec3<bool>) -> f32 {
    return gsnb_of_side(vec4(0.0, side_ends.xyz), passed);
}

fn gsnb_outer_edge(cut: gsnb_Patch, passed: vec3<bool>) -> gsnb_Edge {
    let early = gsnb_either(cut.outer[0], cut.outer[1], passed.x);
    return gsnb_either(early, gsnb_either(cut.outer[2], cut.outer[3], passed.z), passed.y);
}

// The half keeps a whole quotient from being rounded down to the one below.
fn gsnb_quotient(number: f32, by: f32) -> f32 {
    return floor((number + 0.5) * (1.0 / by));
}

// Adds whole numbers below 2^23, in fewer steps than a conversion takes.
fn gsnb_added(first: u32, numbers: vec3<f32>) -> vec3<u32> {
    return bitcast<vec3<u32>>(numbers + 8388608.0) + (first - 0x4b000000u);
}

fn gsnb_unit(places: vec3<i32>) -> vec3<f32> {
    return vec3<f32>(places) * (1.0 / f32(gsnb_ONE));
}

// A band between two sides has a triangle for each segment of either, and takes the two kinds as evenly as it can.
// The result is the outer segments taken before this triangle, and with it.
fn gsnb_stitch(triangle: f32, outer: f32, inner: f32) -> vec2<f32> {
    let each = 1.0 / (outer + inner);
    // The quarter settles ties, which rounding must not.
    let before = (triangle * outer + 0.25) * each + 0.5;
    return floor(vec2(before, before + outer * each));
}

// A surface with no holes has this many triangles, whichever way they are joined.
fn gsnb_surface(edges: gsnb_Patch, interior: f32, is_kept: bool) -> gsnb_Patch {
    var cut = edges;
    cut.interior = interior;
    cut.vertices = select(0, i32(interior + cut.side_ends.w), is_kept);
    cut.primitives = select(0, select(cut.vertices + i32(interior) - 2, cut.vertices, gsnb_POINT_MODE), is_kept);
    return cut;
}

fn gsnb_outer_edges(levels: vec4<f32>, sides: i32) -> gsnb_Patch {
    var cut = gsnb_Patch();
    cut.outer = array(
        gsnb_edge(levels.x, false), gsnb_edge(levels.y, false), gsnb_edge(levels.z, false), gsnb_edge(levels.w, false)
    );
    let two = cut.outer[0].segments + cut.outer[1].segments;
    let three = two + cut.outer[2].segments;
    let all_sides = three + select(0, cut.outer[3].segments, sides == 4);
    cut.side_ends = vec4<f32>(vec4(cut.outer[0].segments, two, three, all_sides));
    return cut;
}
