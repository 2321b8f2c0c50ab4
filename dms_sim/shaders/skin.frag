uniform vec4 hair_colour, mask_colour;
uniform vec4 brow;    // height, arch, half thickness, density
uniform vec3 mottle;  // blotches, pores, freckles
uniform float hairline, mask_top;
uniform vec3 lens_centre;  // the left one's
in vec3 position, normal, colour, light;
in vec3 rest;  // before any expression
in vec4 grain;
out vec4 pixel;

float hair_cover(float side) {
    float arch = brow.x + 2.0 - brow.y * (side - 37.0) * (side - 37.0);
    float strands = noise_at(vec2(side + rest.z, 4.0 * rest.z - 1.5 * side + rest.y) / 260.0).r;
    float brows = inside(abs(rest.z - arch) + 3.0 * strands, brow.z * (1.45 - side / 60.0), 1.8)
        * inside(abs(side - 33.0), 22.0, 5.0) * step(-15.0, rest.x) * brow.w * (0.85 + strands);
    float edge = hairline - 60.0 * smoothstep(0.0, 50.0, -rest.x)
        - 75.0 * smoothstep(85.0, 120.0, -rest.x);
    return clamp(max(brows, inside(edge - rest.z + 12.0 * strands, 0.0, 4.0)), 0.0, 0.97);
}

float through_glasses() {
    float reach = (lens_centre.x - position.x) / max(key_direction.x, 0.05);
    vec2 place = position.yz + reach * key_direction.yz;
    place = vec2(abs(place.x), place.y) - lens_centre.yz;
    float cover = frame_cover(place, beyond_lens(place), 0.4 + key_size * abs(reach));
    return 1.0 - 0.8 * cover * step(0.0, reach) * step(place.x, lens_shape.x + 7.0);
}

void main() {
    float side = abs(rest.y);
    vec4 fine = noise_at(vec2(rest.y + 0.5 * rest.x, rest.z) / 130.0);
    float wrinkle = grain.z * noise_at(grain.xy).r;
    float freckle = mottle.z * smoothstep(0.12, 0.4, fine.g);
    vec3 albedo = colour * (1.0 + mottle.x * fine.a + mottle.y * fine.r + 1.5 * wrinkle - 0.3 * freckle);
    float hair = hair_cover(side);
    albedo = mix(albedo, in_band(hair_colour), hair);
    float mask = inside(rest.z + side * side / 300.0, mask_top, 0.6)
        * step(-128.0, rest.z) * step(-45.0, rest.x);
    albedo = mix(albedo, in_band(mask_colour) * (1.0 + 0.15 * sin(0.4 * rest.z)), mask);

    vec3 facing = normalize(normal + vec3(0.0, mottle.y * fine.b, mottle.y * fine.r + wrinkle));
    vec3 view = normalize(camera_position - position);
    float key = light.y * inside(dot(position, shade.xyz), shade.w, 3.0 + 30.0 * key_size);
    if (has_glasses) key *= through_glasses();
    float wrap = 0.15 + 0.6 * key_size;
    float diffuse = max(0.0, (dot(facing, key_direction) + wrap) / (1.0 + wrap));
    float ambient = light.x * (1.0 + 0.3 * dot(facing, sky_slope));
    float shine = pow(max(dot(facing, normalize(view + key_direction)), 0.0), 14.0 + 90.0 * light.z);
    float sheen = 0.04 + 0.5 * pow(1.0 - max(dot(facing, view), 0.0), 3.0);
    vec3 reflected = key_colour * key * shine + ambient_colour * ambient * sheen;
    vec3 diffused = albedo * (ambient_colour * ambient + key_colour * key * diffuse);
    pixel = vec4(encoded(diffused + light.z * (1.0 - max(hair, mask)) * reflected), grain.w * (1.0 - mask));
}
