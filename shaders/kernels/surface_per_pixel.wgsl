// The entry points of surface.wgsl that light each pixel.

@vertex
fn gsnb_vertex(@location(0) position: vec4f, @location(1) normal: vec3f, @location(2) color: vec4f) -> Corner {
    return place(position, normal, color);
}

@fragment
fn gsnb_fragment(corner: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let view = toward_viewer(corner);
    // A normal of zero is what a program passes on from data that has none.
    let face = cross(dpdx(corner.position), dpdy(corner.position));
    let is_smooth = has_normals && any(corner.normal != vec3f());
    let normal = normalize(select(face, corner.normal, is_smooth));
    return shade(corner, select(-normal, normal, select(dot(face, view) > 0.0, is_front, is_smooth)), view);
}
