// The quad domain: a grid of interior vertices, row by row, and a band that joins it to the boundary.
// The boundary starts at (0, 1).

fn gsnb_patch(outer: vec4<f32>, inner: vec2<f32>) -> gsnb_Patch {
    var cut = gsnb_outer_edges(outer, 4);
    let is_cut = i32(cut.side_ends.w) + gsnb_edge(inner.x, false).segments + gsnb_edge(inner.y, false).segments > 6;
    cut.inner = array(gsnb_edge(inner.x, is_cut), gsnb_edge(inner.y, is_cut));
    let interior = (cut.inner[0].segments - 1) * (cut.inner[1].segments - 1);
    return gsnb_surface(cut, f32(interior), all(gsnb_is_positive(outer)));
}

fn gsnb_coordinates(cut: gsnb_Patch, vertex: i32) -> vec3<f32> {
    let width = f32(max(cut.inner[0].segments - 1, 1));
    let row = gsnb_quotient(f32(vertex), width);
    let on_boundary = f32(vertex) - cut.interior;
    let is_inside = on_boundary < 0.0;
    let passed = vec3(on_boundary) >= cut.side_ends.xyz;
    let point = select(on_boundary - gsnb_side_start(cut.side_ends, passed), f32(vertex) - row * width + 1.0, is_inside);
    let edge = gsnb_either(gsnb_outer_edge(cut, passed), cut.inner[0], is_inside);
    let in_grid = gsnb_unit(vec3(gsnb_place(edge, i32(point)), gsnb_place(cut.inner[1], i32(row) + 1), 0));
    let u = gsnb_of_side(vec4(0.0, in_grid.x, 1.0, 1.0 - in_grid.x), passed);
    let v = gsnb_of_side(vec4(1.0 - in_grid.x, 0.0, in_grid.x, 1.0), passed);
    return select(vec3(u, v, 0.0), in_grid, is_inside);
}

fn gsnb_corners(cut: gsnb_Patch, triangle: f32) -> vec3<f32> {
    let width = f32(cut.inner[0].segments - 1);
    let height = f32(cut.inner[1].segments - 1);
    let cell = floor(0.5 * triangle);
    let low_left = cell + gsnb_quotient(cell, max(width - 1.0, 1.0));
    let in_grid = low_left + select(vec3(0.0, 1.0, width), vec3(1.0, width + 1.0, width), triangle > 2.0 * cell);

    let in_band = triangle - 2.0 * (width - 1.0) * (height - 1.0);
    let inner_segments = vec4(height, width, height, width) - 1.0;
    let ends = cut.side_ends + inner_segments.x * vec4(1.0, 1.0, 2.0, 2.0) + inner_segments.y * vec4(0.0, 1.0, 1.0, 2.0);
    let passed = vec3(in_band) >= ends.xyz;
    let on_side = in_band - gsnb_side_start(ends, passed);
    let side_start = gsnb_side_start(cut.side_ends, passed);
    let outer_segments = gsnb_of_side(cut.side_ends, passed) - side_start;
    let taken = gsnb_stitch(on_side, outer_segments, gsnb_of_side(inner_segments, passed));
    let outer = cut.interior + select(side_start + taken, vec2(0.0), side_start + taken == cut.side_ends.ww);
    let stride = gsnb_of_side(vec4(-width, 1.0, width, -1.0), passed);
    let inner_start = gsnb_of_side(vec4(cut.interior - width, 0.0, width - 1.0, cut.interior - 1.0), passed);
    let inner = inner_start + (on_side - taken.x) * stride;
    let banded = vec3(outer.x, select(inner + stride, outer.y, taken.y > taken.x), inner);

    let uncut = vec3(triangle + 1.0, triangle + 2.0, 0.0);
    return select(select(banded, in_grid, in_band < 0.0), uncut, cut.interior == 0.0);
}
