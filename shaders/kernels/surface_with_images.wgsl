// The entry points of surface.wgsl for a model with images.

struct CornerOnImage {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) texcoord: vec2f,
    @location(4) @interpolate(flat) band: u32,
    @location(5) @interpolate(flat) settings: vec4f,
}

@vertex
fn gsnb_vertex(
    @location(0) position: vec4f, @location(1) normal: vec3f, @location(2) color: vec4f, @location(3) texcoord: vec2f
) -> CornerOnImage {
    let band = band_of(texcoord);
    let own = spot_on_image(texcoord, band);
    let corner = place(given.look, position, normal, color);
    return CornerOnImage(corner.clip, corner.position, corner.normal, corner.color, own, band, settings_of(band));
}

@fragment
fn gsnb_fragment(corner: CornerOnImage, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let steps = mat2x2f(dpdx(corner.texcoord), dpdy(corner.texcoord));
    let texel = image_color(corner.texcoord, steps, corner.band, corner.settings);
    let color = select(vec4f(1.0), corner.color, has_own_colors) * texel;
    let shaded = shade_pixel(Corner(corner.clip, corner.position, corner.normal, color), is_front);
    if texel.a < 0.02 {  // a clear texel must not hide what is drawn behind it later
        discard;
    }
    return shaded;
}
