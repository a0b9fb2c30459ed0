// Fills triangles for visibility.wgsl, by Mesa's rules.
// The file that follows says whether `Area`, a product of two lengths in subpixels, is i32 or i64.

struct Triangle {
    corners: mat3x3f, // as `in_target` gives them
    primitive: u32,
    xs: vec3i, // in subpixels
    ys: vec3i,
    side: Area, // the sign of its area
    low: vec2i, // the first pixel of its box
    sides: vec2i, // of that box. They are 0 if there is nothing to fill
}

fn set_up(a: vec3f, b: vec3f, c: vec3f, primitive: u32) -> Triangle {
    let xs = vec3i(round(vec3f(a.x, b.x, c.x) * SUBPIXELS));
    let ys = vec3i(round(vec3f(a.y, b.y, c.y) * SUBPIXELS));
    let side = sign(Area(xs.y - xs.x) * Area(ys.z - ys.x) - Area(ys.y - ys.x) * Area(xs.z - xs.x));
    let least = vec2i(min(xs.x, min(xs.y, xs.z)), min(ys.x, min(ys.y, ys.z)));
    let most = vec2i(max(xs.x, max(xs.y, xs.z)), max(ys.x, max(ys.y, ys.z)));
    let low = max((least + 255) >> vec2u(8u), vec2i(0));
    let sides = max(min((most + 255) >> vec2u(8u), job.extent) - low, vec2i(0));
    let is_drawn = side != 0 && i32(side) != job.culled;
    return Triangle(mat3x3f(a, b, c), primitive, xs, ys, side, low, select(vec2i(0), sides, is_drawn));
}

// Takes one row of the box in each `step`, from the row `first`.
fn fill(triangle: Triangle, first: i32, step: i32) {
    // How the three edges' values change from one subpixel to the next. They are positive inside.
    let per_x = vec3<Area>(triangle.ys - triangle.ys.yzx) * triangle.side;
    let per_y = vec3<Area>(triangle.xs.yzx - triangle.xs) * triangle.side;
    // A pixel's centre that lies on an edge belongs to the triangle if that is a left edge, or else a top one.
    let owns_edge = select(per_x > vec3<Area>(), per_y > vec3<Area>(), per_x == vec3<Area>());
    var pixel = triangle.low + vec2i(0, first);
    var row_edges = per_x * vec3<Area>(256 * pixel.x - triangle.xs) + per_y * vec3<Area>(256 * pixel.y - triangle.ys);
    row_edges += vec3<Area>(owns_edge);
    var edges = row_edges;

    // Depth follows the corners as they were before rounding.
    let origin = triangle.corners[0];
    let normal = cross(triangle.corners[1] - origin, triangle.corners[2] - origin);
    let slope = select(-normal.xy / normal.z, vec2f(0.0), normal.z == 0.0);
    let end = triangle.low + triangle.sides;
    if all(pixel < end) {
        loop {
            let depth = origin.z + dot(slope, vec2f(pixel) - origin.xy);
            if all(edges > vec3<Area>()) {
                plot(vec2u(pixel), depth, triangle.primitive, i32(triangle.side) == job.front);
            }
            continuing {
                let ends_row = pixel.x + 1 == end.x;
                row_edges += select(vec3<Area>(), per_y * Area(256 * step), ends_row);
                edges = select(edges + 256 * per_x, row_edges, ends_row);
                pixel = select(pixel + vec2i(1, 0), vec2i(triangle.low.x, pixel.y + step), ends_row);
                break if pixel.y >= end.y;
            }
        }
    }
}
