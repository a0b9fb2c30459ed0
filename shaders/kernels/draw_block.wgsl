// DRAW_BLOCK_FORMAT packs it.
struct gsnb_Draw {
    transform: mat4x4f,
    pick: vec4u,
    viewport_size: vec2f,
    origin: vec2f, // of window coordinates, in the target
    height: f32, // of the window
    width: f32, // of points or lines
    pixel_ratio: f32,
}
