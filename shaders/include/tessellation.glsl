// Cuts the input triangle into a grid, and blends its corners in a way that leaves no cracks.
#ifndef TESSELLATION_GLSL
#define TESSELLATION_GLSL

// OpenGL promises room for only 1,024 numbers from one run. gsnb has no such limit, so gsnb.effects defines more.
#ifndef MAX_LEVEL
#define MAX_LEVEL 7
#endif

layout(triangles) in;
#ifdef TESSELLATE_WITH_HOLES
layout(triangle_strip, max_vertices = 3 * MAX_LEVEL * MAX_LEVEL) out;
bool isPresent(vec3 weights); // The including shader defines this
#else
layout(triangle_strip, max_vertices = MAX_LEVEL * (MAX_LEVEL + 2)) out;
#endif

// The including shader defines this. The weights of the three corners add up to 1.
void emitAt(vec3 weights);

// Two triangles list their shared edge in opposite orders, and rounding depends on the order of a sum. So blending
// goes by the corners' positions instead, which both agree on, and the edge's points come out equal to the last bit.
bool swap01, swap12, swap01Again;

bool comesAfter(vec3 a, vec3 b) {
    return a.x != b.x ? a.x > b.x : a.y != b.y ? a.y > b.y : a.z > b.z;
}

// Three values, one for each corner, in the order that sortCorners() found.
vec3 sorted(vec3 values) {
    values = swap01 ? values.yxz : values;
    values = swap12 ? values.xzy : values;
    return swap01Again ? values.yxz : values;
}

void sortCorners() {
    vec3 a = gl_in[0].gl_Position.xyz, b = gl_in[1].gl_Position.xyz, c = gl_in[2].gl_Position.xyz;
    swap01 = comesAfter(a, b);
    swap12 = comesAfter(swap01 ? a : b, c);
    swap01Again = comesAfter(swap01 ? b : a, c);
}

float blend(float a, float b, float c, vec3 weights) {
    vec3 values = sorted(vec3(a, b, c)), shares = sorted(weights);
    return fma(values.z, shares.z, fma(values.y, shares.y, values.x * shares.x));
}

vec2 blend(vec2 a, vec2 b, vec2 c, vec3 weights) {
    return vec2(blend(a.x, b.x, c.x, weights), blend(a.y, b.y, c.y, weights));
}

vec3 blend(vec3 a, vec3 b, vec3 c, vec3 weights) {
    return vec3(blend(a.xy, b.xy, c.xy, weights), blend(a.z, b.z, c.z, weights));
}

// Where two corners are at one place, as at the pole of many a sphere, the first takes the steps of both. The triangle
// then collapses exactly onto its edge, and leaves no slivers.
vec3 weightsOf(vec3 steps, int segments) {
    vec3 a = gl_in[0].gl_Position.xyz, b = gl_in[1].gl_Position.xyz, c = gl_in[2].gl_Position.xyz;
    mat3 takes = mat3(vec3(1, 0, 0), vec3(b == a, b != a, 0), vec3(c == a, c != a && c == b, c != a && c != b));
    return takes * steps / float(segments);
}

#ifdef TESSELLATE_WITH_HOLES
// Makes those of segments * segments triangles whose three corners are present.
void tessellate(int segments) {
    sortCorners();
    int n = clamp(segments, 1, MAX_LEVEL);
    for (int row = 0; row < n; row++) {
        for (int number = 0; number < 2 * (n - row) - 1; number++) {
            // Every other triangle of a row is upside down.
            float way = number % 2 == 0 ? 1.0 : -1.0;
            ivec2 at = ivec2(row + number % 2, (number + 1) / 2);
            vec3 steps = vec3(n - at.x - at.y, at), a = weightsOf(steps, n);
            vec3 b = weightsOf(steps + way * vec3(-1, 1, 0), n), c = weightsOf(steps + way * vec3(-1, 0, 1), n);
            if (!(isPresent(a) && isPresent(b) && isPresent(c))) continue;
            for (int corner = 0; corner < 3; corner++) emitAt(corner == 0 ? a : corner == 1 ? b : c);
            EndPrimitive();
        }
    }
}
#else
// Makes segments * segments triangles, as one strip for each row.
// Past MAX_LEVEL it runs into max_vertices, which gsnb reports, rather than pass off a lower level as the right one.
void tessellate(int segments) {
    sortCorners();
    int n = clamp(segments, 1, MAX_LEVEL + 1);
    for (int row = 0; row < n; row++) {
        for (int column = 0; column <= n && row + column <= n; column++) {
            int rest = n - row - column;
            emitAt(weightsOf(vec3(rest, row, column), n));
            if (rest > 0) emitAt(weightsOf(vec3(rest - 1, row + 1, column), n));
        }
        EndPrimitive();
    }
}
#endif

#endif
