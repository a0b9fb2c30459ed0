// The triangle domain: concentric rings, each with two more segments a side than the one inside it.
// Vertices and triangles are numbered from the centre outward. A ring starts at its corner that is nearest to v = 1.

const gsnb_SIDE_ENDS = vec4(1.0, 2.0, 3.0, 3.0);

// The vertices inside a ring with this many segments a side, from 1 up.
fn gsnb_inside(segments: f32) -> f32 {
    return floor(0.75 * (segments - 1.0) * (segments - 1.0) + 0.25);
}

// The largest number up to twice the root of `square`, and up to `most`, that is odd or even as `most` is.
fn gsnb_ring(square: f32, most: i32) -> f32 {
    let odd = f32(most & 1);
    let found = 2.0 * floor(sqrt(square) - 0.5 * odd) + odd;
    return select(found, f32(most), found > f32(most));
}

fn gsnb_passed(number: f32, side_ends: vec4<f32>) -> vec3<bool> {
    return vec3(vec2(number) >= side_ends.xy, false);
}

fn gsnb_patch(outer: vec4<f32>, inner: vec2<f32>) -> gsnb_Patch {
    var cut = gsnb_outer_edges(outer, 3);
    cut.inner[0] = gsnb_edge(inner.x, cut.side_ends.w > 3.0);
    return gsnb_surface(cut, gsnb_inside(f32(cut.inner[0].segments)), all(gsnb_is_positive(outer).xyz));
}

fn gsnb_coordinates(cut: gsnb_Patch, vertex: i32) -> vec3<f32> {
    let whole = cut.inner[0].segments;
    // A ring of no segments is the centre point.
    let segments = gsnb_ring((f32(vertex) + 0.625) * (1.0 / 3.0), whole - 1) + 1.0;
    let ring = (whole - i32(segments)) >> 1u;
    let in_ring = f32(vertex) - gsnb_inside(segments);
    let side_ends = select(segments * gsnb_SIDE_ENDS, cut.side_ends, ring == 0);
    let passed = gsnb_passed(in_ring, side_ends);
    let edge = gsnb_either(cut.inner[0], gsnb_outer_edge(cut, passed), ring == 0);
    let forward = gsnb_place(edge, ring + i32(in_ring - gsnb_side_start(side_ends, passed)));
    // A ring's corner lies square to the points that cut the outer edges, which is two thirds as far inward.
    let inward = (gsnb_place(cut.inner[0], ring) * 0xaaaa + gsnb_ONE / 2) >> 16u;
    let is_second = passed.x != passed.y;
    let along = select(gsnb_ONE - forward, forward, is_second) - ((inward + 1) >> 1u);
    var uv = select(vec2(inward, along), vec2(along, select(gsnb_ONE - along - inward, inward, is_second)), passed.x);
    uv = select(uv, vec2(gsnb_ONE / 3), segments == 0.0);
    return gsnb_unit(vec3(uv, gsnb_ONE - uv.x - uv.y));
}

fn gsnb_corners(cut: gsnb_Patch, triangle: f32) -> vec3<f32> {
    let whole = cut.inner[0].segments;
    // A ring of s segments a side holds 3 s^2 / 2 triangles. The innermost triangle of an odd cut has s = -1 inside it.
    let small = gsnb_ring((triangle + 0.75) * (1.0 / 6.0), whole - 2);
    let large = small + 2.0;
    let inner_ends = small * gsnb_SIDE_ENDS;
    let outer_ends = select(large * gsnb_SIDE_ENDS, cut.side_ends, large == f32(whole));
    let in_band = triangle - floor(0.5 * small * inner_ends.w);
    let passed = gsnb_passed(in_band, outer_ends + inner_ends);
    let outer_start = gsnb_side_start(outer_ends, passed);
    let on_side = in_band - outer_start - gsnb_side_start(inner_ends, passed);
    let taken = gsnb_stitch(on_side, gsnb_of_side(outer_ends, passed) - outer_start, small);
    var outer = outer_start + taken;
    var inner = in_band - outer.x + vec2(0.0, 1.0);
    outer = select(outer, vec2(0.0), outer == outer_ends.ww);
    // The inner ring is counted back from the start of the outer one.
    inner = select(inner, vec2(0.0), inner >= inner_ends.ww) - select(inner_ends.w, 1.0, small == 0.0);
    let banded = gsnb_inside(large) + vec3(outer.x, select(inner.y, outer.y, taken.y > taken.x), inner.x);
    return select(banded, vec3(0.0, 1.0, 2.0), small < 0.0);
}
