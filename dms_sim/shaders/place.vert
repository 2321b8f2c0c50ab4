#version 330
uniform mat4 projection;
in vec3 in_position, in_normal, in_rest;
in vec4 in_parts;
out vec3 position, normal, rest;
out vec4 parts;

void main() {
    position = in_position;
    normal = in_normal;
    rest = in_rest;
    parts = in_parts;
    gl_Position = projection * vec4(in_position, 1.0);
}
