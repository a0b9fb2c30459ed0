// The sRGB transfer function, undone.

fn linear_from_srgb(color: vec3f) -> vec3f {
    let curved = pow((max(color, vec3f()) + 0.055) / 1.055, vec3f(2.4));
    return select(curved, color / 12.92, color <= vec3f(0.04045));
}
