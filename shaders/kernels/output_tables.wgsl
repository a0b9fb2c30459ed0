// Reads an output from copies of its buffers in tables. schedule/deferred.py declares them, and their layout.

// The first texel of the vertex that an entry of the indices names.
fn gsnb_vertex_at(entry: u32) -> u32 {
    return textureLoad(gsnb_indices, gsnb_texel(entry)).x * (gsnb_STRIDE / gsnb_WIDTH);
}

fn gsnb_word(vertex: u32, offset: u32) -> u32 {
    let texel = textureLoad(gsnb_vertices, gsnb_texel(vertex + offset / gsnb_WIDTH));
    let words = select(texel, gsnb_from_halves(texel).xyxy, gsnb_WIDTH == 2u);
    let place = offset % gsnb_WIDTH;
    return select(select(words.x, words.y, place == 1u), select(words.z, words.w, place == 3u), place >= 2u);
}

// As a vertex attribute of `count` floats.
fn gsnb_floats(vertex: u32, offset: u32, count: u32) -> vec4f {
    let at = offset + vec4u(0u, 1u, 2u, 3u);
    let words = vec4u(gsnb_word(vertex, at.x), gsnb_word(vertex, at.y), gsnb_word(vertex, at.z), gsnb_word(vertex, at.w));
    return select(vec4f(0.0, 0.0, 0.0, 1.0), bitcast<vec4f>(words), at < vec4u(offset + count));
}

// As a position in object space, whose w is 1.
fn gsnb_point(vertex: u32, offset: u32, count: u32) -> vec4f {
    let emitted = gsnb_floats(vertex, offset, count);
    return vec4f(emitted.xyz / select(emitted.w, 1.0, emitted.w == 0.0), 1.0);
}
