// A deferred draw: one triangle over the viewport, each of whose pixels looks up its primitive in a visibility buffer.
// visibility.wgsl says what a key holds.

@group(1) @binding(0) var<uniform> gsnb_given: gsnb_Draw;
@group(1) @binding(3) var gsnb_keys: texture_storage_2d<rgba16uint, read>;

// In a fragment stage, lavapipe loads a uniform for each pixel by itself, at ten times the cost of a flat input. So the
// vertex stage passes on those that every pixel needs, and the fragment stage fills this with them.
var<private> gsnb_draw: gsnb_Draw;

fn gsnb_window() -> vec4f {
    return vec4f(gsnb_given.origin, gsnb_given.viewport_size);
}

fn gsnb_take_window(window: vec4f) {
    gsnb_draw = gsnb_given;
    gsnb_draw.origin = window.xy;
    gsnb_draw.viewport_size = window.zw;
}

fn gsnb_over_viewport(number: u32) -> vec4f {
    return vec4f(4.0 * vec2f(vec2u(number & 1u, number >> 1u)) - 1.0, 0.0, 1.0);
}

struct gsnb_Shaded {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

struct gsnb_Seen {
    is_covered: bool,
    primitive: u32,
    is_front: bool,
    depth: f32,
    pixel: vec2f, // in the viewport, with y upward
}

// Discards a pixel that shows nothing.
fn gsnb_seen_at(at: vec2f) -> gsnb_Seen {
    let words = gsnb_from_halves(textureLoad(gsnb_keys, vec2u(at)));
    let key = select(words.yx, words, gsnb_HAS_DEPTH);
    if key.x == 0u {
        discard;
    }
    let number = min(key.x - 1u, ~key.x);
    let inside = at - gsnb_draw.origin;
    let pixel = vec2f(inside.x, select(gsnb_draw.viewport_size.y - inside.y, inside.y, gsnb_BOTTOM_UP));
    return gsnb_Seen(key.x != 0u, number >> 1u, (number & 1u) == 1u, bitcast<f32>(~key.y), pixel);
}

// Of the second and the third corner of a triangle in clip space. Each weighs as much as the area that the other two
// span, seen from the pixel, which also holds for corners behind the eye.
fn gsnb_weights(a: vec4f, b: vec4f, c: vec4f, pixel: vec2f) -> vec2f {
    let centre = 2.0 * pixel / gsnb_draw.viewport_size - 1.0;
    let ws = vec3f(a.w, b.w, c.w);
    // Scaled, so that the areas fit a float whatever the scene's units are.
    let ys = (vec3f(a.y, b.y, c.y) - centre.y * ws) / (abs(a.w) + abs(b.w) + abs(c.w));
    let areas = cross(vec3f(a.x, b.x, c.x) - centre.x * ws, ys);
    let whole = areas.x + areas.y + areas.z;
    return select(areas.yz / whole, vec2f(0.0), whole == 0.0);
}
