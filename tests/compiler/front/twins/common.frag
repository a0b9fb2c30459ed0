#version 330
in vec4 tint;
out vec4 color;
void main() {
    color = vec4(sqrt(clamp(tint.rgb, 0.01, 1.0)), tint.a);
}
