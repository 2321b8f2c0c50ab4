in vec3 in_position, in_normal, in_rest;
in vec4 in_colour;
in float in_gloss;
in vec4 in_grain;
out vec3 position, normal, rest, colour;
out vec3 light;  // ambient, key, gloss
out vec4 grain;  // two coordinates, the wrinkles' depth, and nearness to the eye

void main() {
    position = in_position;
    normal = in_normal;
    rest = in_rest;
    colour = in_band(in_colour);
    light = vec3(light_reaching(in_position + 0.4 * in_normal), in_gloss);
    grain = in_grain;
    gl_Position = on_screen(in_position);
}
