uniform vec3 skin, hair, shirt;
in vec3 position, normal, rest;  // `rest` is measured from between the eyes, before posing.
in vec4 parts;                   // lips, inside of the mouth, teeth, lashes
out vec4 pixel;

void main() {
    float side = abs(rest.y);
    vec3 colour = mix(skin, skin * vec3(0.86, 0.56, 0.58), smoothstep(0.25, 0.75, parts.x));
    colour = mix(colour, vec3(0.2, 0.05, 0.05), parts.y);
    colour = mix(colour, vec3(0.8, 0.77, 0.7), parts.z);

    float socket = length(vec2((side - 0.031) / 1.5, rest.z));
    colour *= 1.0 - 0.22 * inside(socket, 0.011, 0.007) * step(-0.02, rest.x);

    float arch = 0.0215 - 11.0 * pow(side - 0.037, 2.0);
    float brow = inside(abs(rest.z - arch), 0.0046 - 0.04 * side, 0.0016)
        * inside(abs(side - 0.033), 0.022, 0.004) * step(-0.02, rest.x);
    float hairline = 0.07 - 0.06 * smoothstep(0.0, 0.05, -rest.x)
        - 0.075 * smoothstep(0.085, 0.12, -rest.x);
    float haired = max(0.85 * brow, inside(hairline - rest.z, 0.0, 0.004));
    colour = mix(colour, hair, haired);
    colour = mix(colour, shirt, inside(rest.z + 0.45 * rest.x - 5.0 * side * side, -0.222, 0.002));

    pixel = vec4(lit(colour, position, normalize(normal), 0.06, 14.0), 1.0);
    if (parts.w > 0.5) pixel = vec4(0.35 * hair, 0.55 + 0.25 * sin(side * 5000.0));
}
