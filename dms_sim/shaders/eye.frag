uniform vec3 iris;
in vec3 position, normal, rest;  // `rest` is in the eyeball's frame: x runs along the gaze.
out vec4 pixel;

void main() {
    float radius = rest.x > 0.0 ? length(rest.yz) : 1.0;
    float fibres = 0.9 + 0.1 * sin(37.0 * atan(rest.z, rest.y));
    vec3 colour = mix(vec3(0.84, 0.8, 0.78), iris * 0.5, inside(radius, 0.0059, 0.0003));
    colour = mix(colour, iris * fibres, inside(radius, 0.0051, 0.0005));
    colour = mix(colour, vec3(0.01), inside(radius, infrared ? 0.0028 : 0.002, 0.0002));
    pixel = vec4(lit(colour, position, normalize(normal), 0.6, 600.0), 1.0);
}
