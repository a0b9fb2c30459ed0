// The isoline domain: the first level counts lines, which are always evenly spaced, and the second cuts each line.

fn gsnb_patch(outer: vec4<f32>, inner: vec2<f32>) -> gsnb_Patch {
    var cut = gsnb_Patch();
    cut.outer[0] = gsnb_equal_edge(outer.x, 1.0);
    cut.outer[1] = gsnb_edge(outer.y, false);
    let lines = select(0, cut.outer[0].segments, all(gsnb_is_positive(outer).xy));
    cut.vertices = lines * (cut.outer[1].segments + 1);
    cut.primitives = select(cut.vertices - lines, cut.vertices, gsnb_POINT_MODE);
    return cut;
}

fn gsnb_coordinates(cut: gsnb_Patch, vertex: i32) -> vec3<f32> {
    let points = cut.outer[1].segments + 1;
    let line = i32(gsnb_quotient(f32(vertex), f32(points)));
    return gsnb_unit(vec3(gsnb_place(cut.outer[1], vertex - line * points), gsnb_place(cut.outer[0], line), 0));
}

fn gsnb_corners(cut: gsnb_Patch, segment: f32) -> vec3<f32> {
    return segment + gsnb_quotient(segment, f32(cut.outer[1].segments)) + vec3(0.0, 1.0, 0.0);
}
