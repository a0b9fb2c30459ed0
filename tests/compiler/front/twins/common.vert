#version 330
in vec3 position;
in vec3 normal;
in vec2 texcoord;
out vec3 place;
out vec3 direction;
out vec2 uv;
void main() {
    place = position;
    direction = normalize(normal);
    uv = texcoord;
}
