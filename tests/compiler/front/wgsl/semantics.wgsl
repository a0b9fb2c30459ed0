// Standard WGSL. Each function whose name starts with `case_` is run by naga and by gsnb, on the same arguments.
diagnostic(off, derivative_uniformity);

/* Comments /* nest */ here. */
const LATER = EARLIER * 2;
const EARLIER = 3;
const TABLE = array(1.5, 2, 4.25, -8);
const GRID = array(vec2(1, 2), vec2(3, 4), vec2(5, 6));
const TURN = mat2x2(0, 1, -1, 0);
const ORIGIN = Ray(vec3(1, 2, 3), Pair(4, 5));
const_assert LATER == 6;

alias Pair = array<Count, LATER / 3>;
alias Count = i32;
alias Changing = ptr<function, f32>;
struct Ray { start: vec3<f32>, hits: Pair }

var<private> counter: i32;
var<private> weights = vec3(0.25, 0.5, LATER);
var<private> größe = 2u;

fn next() -> i32 {
    counter += 1;
    return counter;
}

fn bump(value: ptr<function, f32>, by: f32) -> f32 {
    *value += by;
    return *value;
}

fn bump_twice(value: Changing) {
    bump(value, 1);
    bump(&*value, 2);
}

fn aim(ray: ptr<function, Ray>, index: i32) {
    (*ray).hits[index] = 7;
    ray.start.y *= 2;
}

fn halve(values: ptr<private, vec3f>) {
    *values /= 2;
}

fn classify(n: i32) -> f32 {
    switch n {
        case 0, 2,: { return 1; }
        case -1 { return 2; }
        case 3, default, EARLIER + 1: { return 3; }
    }
}

fn first_above(limit: f32) -> f32 {
    var value = 1.0;
    for (; value < 1000; value *= 3) {
        if value > limit { return value; }
    }
    return 0;
}

fn case_declarations_in_any_order(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    return vec4(LATER, weights.z, ORIGIN.start[u.x % 3] + f32(ORIGIN.hits[1]), f32(größe));
}

fn case_abstract_tables(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    let unsigned: vec2u = GRID[2];
    return vec4(TABLE[u.x % 4], f32(GRID[u.y % 3].y), f32(unsigned.x), (TURN * x.xy).x);
}

fn case_abstract_numbers_are_wide(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    const huge = 1 << 40;
    return vec4(huge >> 38, 1e60 / 1e59, 16777217.0 - 16777216.0, f32(u32(4294967295) / 65536));
}

fn case_literals(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    return vec4(0x1.8p1 + 0X.4 + 0x1p-2f, 1.e1 + .5f + 2f + 1E-1, f32(0x1f + 0xAi) + f32(3u), 7 / 2 + 7 / 2.0);
}

fn case_templates(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    let nested: array<array<vec2<i32>,1>,(8>>2)>= array(array(n.xy), array(n.zw));
    let a = n.x;
    let b = n.y;
    let flags = vec2(a<b || b>a, (a<b) == (n.z>(n.w)));
    return vec4(vec2<f32>(nested[1][0]), vec2f(flags));
}

fn case_pointers(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    var values = array(x.x, x.y, x.z);
    var index = u.x % 3;
    let chosen = &values[index];
    let again: ptr<function, f32> = chosen;
    index = (index + 1) % 3;
    *again = 10;
    values[index] += *chosen;
    var total = x.w;
    bump_twice(&total);
    return vec4(values[0], values[1], values[2], total);
}

fn case_pointers_to_structs(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    var ray = Ray(x.xyz, Pair());
    aim(&ray, n.x & 1);
    weights = x.xyz;
    halve(&weights);
    return vec4(ray.start.y, f32(ray.hits[0]), f32(ray.hits[1]), weights.y);
}

fn case_order_of_evaluation(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    counter = 0;
    var slots: array<i32, 4>;
    slots[next()] = next() * 10 + counter;
    var value = x.x;
    let sum = value + bump(&value, 1) + value;
    _ = next();
    counter += next();
    _ = &value;
    return vec4(f32(slots[1]), sum, f32(counter), bump(&value, bump(&value, 1)));
}

fn case_short_circuits(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    counter = 0;
    let lazy = x.x > 0 && next() > 0;
    let after_lazy = counter;
    let eager = (x.y > 0) | (next() > 5);
    return vec4(f32(lazy), f32(after_lazy), f32(eager), f32(counter));
}

fn case_let_is_a_copy(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    var a = x.x;
    let before = a;
    let ray = Ray(vec3(a), Pair(1, 2));
    a = 5;
    {
        let a = a + 1;
        let min = a * 2;
        return vec4(before, a, min, ray.start.z);
    }
}

fn case_continuing(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    var total = 0;
    var i = 0;
    loop {
        let stride = 1 + (i & 1);
        if i == n.x { continue; }
        total += i;
        continuing {
            let limit = 6 + n.y;
            i += stride;
            break if i >= limit;
        }
    }
    var j = 0u;
    loop {
        j++;
        continuing { break if j > u.x % 5; }
    }
    var k = 9;
    loop {
        let drop = 2;
        var more = k & 1;
        if k < n.z { break; }
        continuing { k -= drop + more; }
    }
    return vec4f(vec4(total, i, i32(j), k));
}

fn case_loops_and_switches(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    var total = 0.0;
    for (var i = -2; i < 6; i++) {
        switch (i - n.x) {
            case 1: { continue; }
            case 2: { if x.x > 0 { break; } total += 100; }
            default: {}
        }
        total += classify(i);
    }
    var left = u.y % 7;
    var turns: f32;
    while left > 0 { left--; turns += 1; }
    for (;;) { break; }
    var grade = 0.0;
    if x.y < -1 { grade = 1; } else if x.y < 1 { grade = 2; } else { grade = 3; }
    return vec4(total, turns, first_above(x.z * 20), grade);
}

fn case_compound_assignment(x: vec4f, n: vec4i, u: vec4u) -> vec4f {
    var a = n;
    a += 3; a *= 2; a <<= vec4(1); a ^= vec4(5); a %= 7; a.x--; a[1] |= 8; a.z >>= 1; a.w &= 6;
    var b = x;
    b %= 0.75; b.y /= 2;
    var turned = x.xy;
    turned *= TURN;
    return vec4f(a) + b + turned.xyxy;
}
