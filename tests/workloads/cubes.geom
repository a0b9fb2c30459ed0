#version 330
// Marching cubes in one pass, over every cell. gsnb/effects/cube_cases.py describes the table.
layout(points) in;
layout(triangle_strip, max_vertices = 12) out;
flat in ivec3 cell[];
uniform sampler3D volume;
uniform usampler1D cases;
uniform float level;

ivec3 cornerAt(int corner) { return cell[0] + (ivec3(corner) >> ivec3(2, 1, 0) & 1); }
float valueAt(ivec3 point) { return texelFetch(volume, point.zyx, 0).r; }

void main() {
    int inside = 0;
    for (int corner = 0; corner < 8; corner++) inside |= int(valueAt(cornerAt(corner)) > level) << corner;
    ivec4 row = ivec4(texelFetch(cases, inside, 0));
    for (int k = 0; k < row.w; k++) {
        int edge = (k < 6 ? row.x >> 5 * k : row.y >> 5 * (k - 6)) & 31;
        ivec3 from = cornerAt(edge), axis = ivec3(equal(ivec3(edge >> 3), ivec3(0, 1, 2)));
        float start = valueAt(from);
        gl_Position = vec4(vec3(from) + vec3(axis) * (level - start) / (valueAt(from + axis) - start), 1.0);
        EmitVertex();
        if ((row.z >> k & 1) == 1) EndPrimitive();
    }
}
