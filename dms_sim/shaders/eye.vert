in vec3 in_position;
in vec2 in_clearance;
out vec3 position;
out vec2 light, clearance;

void main() {
    position = in_position;
    clearance = in_clearance;
    light = light_reaching(in_position + vec3(0.6, 0.0, 0.0));
    gl_Position = on_screen(in_position);
}
