#version 330
in vec3 position;
uniform mat4 placement;

void main() { gl_Position = placement * vec4(position, 1.0); }
