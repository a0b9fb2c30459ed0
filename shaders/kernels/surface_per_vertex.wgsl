// The entry points of surface.wgsl that light each vertex, for triangles of a few pixels. A CPU adapter shades a
// block of 16 pixels for each triangle, so this is cheaper.

struct LitCorner {
    @builtin(position) clip: vec4f,
    @location(0) front: vec4f,
    @location(1) back: vec4f,
}

@vertex
fn gsnb_vertex(@location(0) position: vec4f, @location(1) normal: vec3f, @location(2) color: vec4f) -> LitCorner {
    let corner = place(given.look, position, normal, color);
    let view = toward_viewer(given.look, corner);
    var lit = LitCorner(corner.clip, vec4f(), vec4f());
    if shows_front {
        lit.front = shade(given.look, corner, corner.normal, view);
    }
    if shows_back {
        lit.back = shade(given.look, corner, -corner.normal, view);
    }
    return lit;
}

@fragment
fn gsnb_fragment(corner: LitCorner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return select(corner.back, corner.front, shows_front && (is_front || !shows_back));
}
