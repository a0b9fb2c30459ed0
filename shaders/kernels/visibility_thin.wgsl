// The entry point of visibility.wgsl for thin lines and points. The viewport is the whole target, and rows run
// upward here, whatever the target's do. The prefix defines CORNERS.

// Pixels, and depth.
fn on_screen(place: vec4f) -> vec3f {
    return vec3f((0.5 * place.xy / place.w + 0.5) * job.size, place.z / place.w);
}

fn snapped(pixels: vec2f) -> vec2f {
    return round(pixels * SUBPIXELS) / SUBPIXELS;
}

// The pixel that a place lies in. Between two, the fill rule picks the left one, or else the target's upper one.
fn pixel_at(place: f32, rounds_up: bool) -> f32 {
    return select(ceil(place) - 1.0, floor(place), rounds_up);
}

fn plot_inside(pixel: vec2f, depth: f32, primitive: u32) {
    if all(pixel >= vec2f(0.0)) && all(pixel < job.size) {
        let row = select(job.size.y - 1.0 - pixel.y, pixel.y, job.bottom_up == 1u);
        plot(vec2u(vec2f(pixel.x, row)), depth, primitive, true);
    }
}

fn draw_point(primitive: u32) {
    let place = corner(primitive);
    if all(abs(place.xy) <= vec2f(place.w)) && place.z >= 0.0 && place.z <= place.w {
        let point = on_screen(place);
        let centre = snapped(point.xy);
        plot_inside(vec2f(pixel_at(centre.x, false), pixel_at(centre.y, job.bottom_up == 0u)), point.z, primitive);
    }
}

// The share of a line that three clip planes cut off at one end, from the distances of both ends. 1 if they cut all.
fn cut(here: vec3f, there: vec3f) -> f32 {
    let shares = select(vec3f(0.0), select(here / (here - there), vec3f(1.0), there < vec3f(0.0)), here < vec3f(0.0));
    return max(shares.x, max(shares.y, shares.z));
}

fn clipped_share(here: vec4f, there: vec4f) -> f32 {
    let below = cut(here.xyz + vec3f(here.ww, 0.0), there.xyz + vec3f(there.ww, 0.0));
    return max(below, cut(here.w - here.xyz, there.w - there.xyz));
}

fn draw_line(primitive: u32) {
    let a = corner(2u * primitive);
    let b = corner(2u * primitive + 1u);
    let shares = vec2f(clipped_share(a, b), clipped_share(b, a));
    var start = on_screen(a + shares.x * (b - a));
    var end = on_screen(b + shares.y * (a - b));
    // From here on, x is the axis that the line runs most along.
    let is_steep = abs(end.x - start.x) < abs(end.y - start.y);
    if is_steep {
        start = start.yxz;
        end = end.yxz;
    }
    let forward = end.x > start.x;
    let edges = vec2f(gsnb_line_edge(start.xy, forward), gsnb_line_edge(end.xy, forward));
    let slope = (end - start) / (end.x - start.x);
    let heights = snapped(start.y + (edges - start.x) * slope.y);
    let columns = abs(edges.y - edges.x);
    let rise = (heights.y - heights.x) * sign(edges.y - edges.x);
    let rounds_up = !is_steep && (rise > 0.0 || (rise == 0.0 && job.bottom_up == 0u));
    // A NaN in a position gives one in the slope, and fails these tests.
    if shares.x + shares.y < 1.0 && abs(slope.y) + abs(slope.z) < 1e30 {
        let last = min(max(edges.x, edges.y), max(job.size.x, job.size.y));
        for (var x = max(min(edges.x, edges.y), 0.0); x < last; x += 1.0) {
            let pixel = vec2f(x, pixel_at(heights.x + (x + 0.5 - edges.x) * rise / columns, rounds_up));
            plot_inside(select(pixel, pixel.yx, is_steep), start.z + (x + 0.5 - start.x) * slope.z, primitive);
        }
    }
}

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    job = given;
    let start = job.first + (id.y * groups.x * 16u + id.x) * job.spacing;
    for (var primitive = start; primitive < min(start + job.run, job.end); primitive++) {
        if CORNERS == 1u {
            draw_point(primitive);
        } else {
            draw_line(primitive);
        }
    }
}
