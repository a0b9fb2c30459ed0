// In place of srgb.wgsl where only a software device draws. It is within 0.02%, and much quicker there.

fn linear_from_srgb(color: vec3f) -> vec3f {
    let base = (clamp(color, vec3f(), vec3f(1e6)) + 0.055) * (1.0 / 1.055);
    let square = base * base;
    // A float's bits grow with its logarithm, which gives base^0.4 within 4%. One step of Halley's method follows.
    let root = bitcast<vec3f>(vec3i(0.4 * vec3f(bitcast<vec3i>(base)) + 638990000.0));
    let fifth_power = (root * root) * (root * root) * root;
    let curved = square * root * (2.0 * fifth_power + 3.0 * square) / (3.0 * fifth_power + 2.0 * square);
    return select(curved, color * (1.0 / 12.92), color <= vec3f(0.04045));
}
