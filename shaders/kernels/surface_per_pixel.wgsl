// The entry points of surface.wgsl that light each pixel.

@vertex
fn gsnb_vertex(@location(0) position: vec4f, @location(1) normal: vec3f, @location(2) color: vec4f) -> Corner {
    return place(given.look, position, normal, color);
}

@fragment
fn gsnb_fragment(corner: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return shade_pixel(corner, is_front);
}
