// The entry points of stroke.wgsl that draw a quad for each stroke, from which the fragment stage cuts the ends.

override corners: u32;  // 1 for points, 2 for lines
override size_offset: u32;
override size_floats: u32;  // 0 if all have one width

struct Corner {
    @builtin(position) clip: vec4f,
    // Along the line from its start, across it, and its length, in radii. Times w, to interpolate on the screen.
    @location(0) place: vec3f,
    @location(1) color: vec4f,
}

@vertex
fn gsnb_vertex(@builtin(vertex_index) number: u32) -> Corner {
    // Bit n of each mask says on which side corner n of the quad's two triangles lies.
    let is_end = ((0x32u >> (number % 6u)) & 1u) != 0u;
    let side = vec2f(select(-1.0, 1.0, is_end), f32((0x2cu >> (number % 6u)) & 1u) * 2.0 - 1.0);
    let first = indices[number / 6u * corners] * stride;
    let last = indices[number / 6u * corners + corners - 1u] * stride;
    var width = stroke.width;
    if size_floats > 0u { width = vertices[first + size_offset]; }
    let a = stroke.to_clip * position_of(first);
    let segment = segment_between(a, stroke.to_clip * position_of(last), width * stroke.pixel_ratio, stroke.viewport);
    let tip = select(segment.start, segment.end, is_end);
    let across = vec2f(-segment.along.y, segment.along.x);
    let offset = (side.x * segment.along + side.y * across) * 2.0 * segment.radius / stroke.viewport;
    let radii = segment.reach / segment.radius;
    let place = vec3f(side.x + select(0.0, radii, is_end), side.y, radii);
    var corner = Corner(tip + vec4f(offset * tip.w, 0.0, 0.0), place * tip.w, stroke.color);
    if color_floats > 0u {
        let share = select(segment.shares.x, segment.shares.y, is_end);
        let last_color = read(last + color_offset, color_floats);
        corner.color *= select(mix(read(first + color_offset, color_floats), last_color, share), last_color, is_flat);
    }
    return corner;
}

@fragment
fn gsnb_fragment(corner: Corner) -> @location(0) vec4f {
    let place = corner.place * corner.clip.w;  // which is 1 / w here
    // Between the ends the quad's own edges decide, or rounding would thin a line that runs through pixels' centres.
    let beyond = place.x - clamp(place.x, 0.0, place.z);
    if (beyond != 0.0 && length(vec2f(beyond, place.y)) > 1.0) || corner.color.a <= 0.0 {
        discard;
    }
    return vec4f(linear_from_srgb(corner.color.rgb), select(saturate(corner.color.a), 1.0, is_opaque));
}
