#version 330
uniform int side;
flat out ivec3 cell;

void main() { cell = ivec3(gl_VertexID / (side * side), gl_VertexID / side % side, gl_VertexID % side); }
