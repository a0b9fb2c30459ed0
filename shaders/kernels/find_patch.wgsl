// Finds the patch that an output vertex or primitive belongs to. The generated code gives gsnb_patch_ends: for a patch,
// the vertices and primitives of all up to it and of itself.

struct gsnb_Found {
    item: u32,
    ends: vec2<u32>,
}

// Of the patches from `earliest` on in steps of `stride`, the first that ends after `number`. If there is none, the
// result ends at the largest u32. `kind` is 0 for a vertex and 1 for a primitive.
fn gsnb_find_patch(number: u32, kind: u32, earliest: u32, stride: u32, items: u32, per_thread: u32) -> gsnb_Found {
    let none = vec2(0xffffffffu);
    var found = gsnb_Found(0u, none);
    var low = 0u;
    var high = items;
    // `earliest` is tried first, since a thread walks from patch to patch.
    var tried = 0u;
    loop {
        let item = min(earliest + tried * stride, items - 1u);
        let ends = select(gsnb_patch_ends(item, per_thread), none, earliest + tried * stride >= items);
        if select(ends.x, ends.y, kind == 1u) > number {
            found = gsnb_Found(item, ends);
            high = tried;
        } else {
            low = tried + 1u;
        }
        continuing {
            tried = (low + high) >> 1u;
            break if low >= high;
        }
    }
    return found;
}
