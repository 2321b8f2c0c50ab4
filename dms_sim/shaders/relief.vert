in vec3 in_position;
out float height;

void main() {
    height = in_position.x;
    gl_Position = vec4(2.0 * in_position.yz / relief_span, -in_position.x / 400.0, 1.0);
}
