#version 330
// The first of three steps to an isosurface: keeps the blocks of 4 x 4 x 4 cells that the surface goes through.
// The input points need no attributes: a block finds its place from its number.

layout(points) in;
layout(points, max_vertices = 1) out;

uniform float level = 0.0;
uniform sampler3D ranges; // The lowest and the highest value in each block

out ivec4 block; // Its first cell

void main() {
    ivec3 blocks = textureSize(ranges, 0);
    int row = gl_PrimitiveIDIn / blocks.x, layer = row / blocks.y;
    ivec3 texel = ivec3(gl_PrimitiveIDIn - row * blocks.x, row - layer * blocks.y, layer);
    vec2 range = texelFetch(ranges, texel, 0).xy;
    block = ivec4(4 * texel.zyx, 0);
    if (range.x <= level && level < range.y) EmitVertex();
}
