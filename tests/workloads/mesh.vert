#version 330
in vec3 position;
in vec3 normal;
out vec3 vNormal;
uniform mat4 placement;

void main() {
    gl_Position = placement * vec4(position, 1.0);
    vNormal = normal;
}
