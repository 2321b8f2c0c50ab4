in vec3 in_position, in_lens;
out vec3 position;
out vec3 lens;  // two coordinates on the lens, and 1 on the arm

void main() {
    position = in_position;
    lens = in_lens;
    gl_Position = projection * vec4(in_position, 1.0);
}
