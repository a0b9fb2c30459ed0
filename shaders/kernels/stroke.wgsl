// The default look of lines and points. segment.wgsl says where a stroke lies.

override is_flat: bool;
override is_opaque: bool;

struct Stroke {
    to_clip: mat4x4f,
    color: vec4f,  // sRGB; it multiplies the vertices' colours
    viewport: vec2f,
    width: f32,  // in logical pixels
    pixel_ratio: f32,
}

@group(0) @binding(0) var<uniform> stroke: Stroke;
