// The entry points of surface.wgsl for a deferred draw, in which each pixel fetches the corners of its triangle.
// Another file defines `painted`, which lays any image over the vertices' colour.

// The look, for the reason that deferred.wgsl gives. A matrix goes as those of its rows that a pixel needs.
struct Passed {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat) window: vec4f,
    @location(1) @interpolate(flat) clip_x: vec4f,
    @location(2) @interpolate(flat) clip_y: vec4f,
    @location(3) @interpolate(flat) clip_w: vec4f,
    @location(4) @interpolate(flat) eye_x: vec4f,
    @location(5) @interpolate(flat) eye_y: vec4f,
    @location(6) @interpolate(flat) eye_z: vec4f,
    @location(7) @interpolate(flat) normal_x: vec3f,
    @location(8) @interpolate(flat) normal_y: vec3f,
    @location(9) @interpolate(flat) normal_z: vec3f,
    @location(10) @interpolate(flat) parallel_view: vec4f,
    @location(11) @interpolate(flat) color: vec4f,
    @location(12) @interpolate(flat) highlight: vec4f,  // `specular` and `shininess`
    @location(13) @interpolate(flat) ambient: vec3f,
    @location(14) @interpolate(flat) emissive: vec3f,
}

@vertex
fn gsnb_vertex(@builtin(vertex_index) number: u32) -> Passed {
    let look = given.look;
    let clip = transpose(look.to_clip);
    let eye = transpose(look.to_eye);
    let normal = transpose(look.to_normal);
    return Passed(
        gsnb_over_viewport(number), gsnb_window(),
        clip[0], clip[1], clip[3], eye[0], eye[1], eye[2], normal[0], normal[1], normal[2],
        look.parallel_view, look.color, vec4f(look.specular, look.shininess), look.ambient, look.emissive,
    );
}

fn look_in(passed: Passed) -> Look {
    return Look(
        transpose(mat4x4f(passed.clip_x, passed.clip_y, vec4f(), passed.clip_w)),
        transpose(mat4x4f(passed.eye_x, passed.eye_y, passed.eye_z, vec4f())),
        transpose(mat3x3f(passed.normal_x, passed.normal_y, passed.normal_z)),
        passed.parallel_view, passed.color, passed.highlight.rgb, passed.highlight.w, passed.ambient, passed.emissive,
        vec3f(),
    );
}

fn corner_at(look: Look, vertex: u32, last: u32) -> Corner {
    let normal = gsnb_floats(select(vertex, last, has_flat_normals), normal_offset, normal_floats);
    let color = gsnb_floats(select(vertex, last, has_flat_colors), color_offset, color_floats);
    return place(look, gsnb_floats(vertex, position_offset, position_floats), normal.xyz, color);
}

@fragment
fn gsnb_fragment(passed: Passed) -> gsnb_Shaded {
    gsnb_take_window(passed.window);
    let look = look_in(passed);
    let seen = gsnb_seen_at(passed.at.xy);
    let first = 3u * seen.primitive;
    let vertices = vec3u(gsnb_vertex_at(first), gsnb_vertex_at(first + 1u), gsnb_vertex_at(first + 2u));
    let a = corner_at(look, vertices.x, vertices.z);
    let b = corner_at(look, vertices.y, vertices.z);
    let c = corner_at(look, vertices.z, vertices.z);
    let weights = gsnb_weights(a.clip, b.clip, c.clip, seen.pixel);
    let sides = mat2x3f(b.position - a.position, c.position - a.position);
    let normal = a.normal + mat2x3f(b.normal - a.normal, c.normal - a.normal) * weights;
    let own_color = a.color + mat2x4f(b.color - a.color, c.color - a.color) * weights;
    let color = painted(own_color, vertices, mat3x4f(a.clip, b.clip, c.clip), seen.pixel);
    let corner = Corner(passed.at, a.position + sides * weights, normal, color);
    return gsnb_Shaded(shade_face(look, corner, cross(sides[0], sides[1]), seen.is_front), seen.depth);
}
