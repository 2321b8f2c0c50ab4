uniform sampler2D behind;  // the picture so far
uniform vec2 drawn_share;  // how much of that texture it fills
uniform vec3 lens_centre;
uniform mat3 lens_axes;
uniform vec2 lens_radii;  // of its two surfaces
uniform vec4 frame_colour;
uniform float magnification, reflectance;
in vec3 position, lens;
out vec4 pixel;

vec4 seen_at(vec3 place) {
    vec4 clip = projection * vec4(place, 1.0);
    vec4 seen = textureLod(behind, drawn_share * clamp(0.5 + 0.5 * clip.xy / clip.w, 0.002, 0.998), 0.0);
    return vec4(seen.rgb * seen.rgb, seen.a);
}

vec3 glare(vec3 view, float radius) {
    vec3 facing = lens_axes * normalize(vec3(radius, lens.xy));
    return reflectance * surroundings(reflect(-view, facing), 0.025, 1.0);
}

void main() {
    float blur = 0.7 / pixels_per_mm, beyond = beyond_lens(lens.xy);
    float pad = inside(length((lens.xy + vec2(lens_shape.x + 1.0, 5.0)) / vec2(1.5, 5.0)), 1.0, 0.3);
    float frame = max(max(frame_cover(lens.xy, beyond, blur), 0.4 * pad), lens.z);
    if (beyond > 0.0 && frame == 0.0) discard;

    vec3 view = normalize(camera_position - position);
    vec4 seen = seen_at(beyond > 0.0 ? position : mix(lens_centre, position, 1.0 / magnification));
    if (beyond <= 0.0) {
        vec3 passed = in_band(transmission_colour);
        // Trees and cabin trim break up what a lens reflects.
        vec2 scene = lens.xy + lens_radii.x * view.yz;
        float trees = noise_at(scene / 150.0).a, trim = noise_at(scene / vec2(260.0, 2200.0)).b;
        float broken = max(0.0, 1.0 + 2.0 * trees + grain_offset.x * clamp(12.0 * trim, -1.0, 1.5));
        vec3 veil = broken * 0.5 * (glare(view, lens_radii.x) + glare(view, lens_radii.y));
        vec3 skin = 0.25 * (ambient_colour + key_colour) * passed;
        float contrast = skin.g / (skin.g + veil.g + 0.04);
        seen = vec4(seen.rgb * passed + veil, seen.a * smoothstep(0.03, 0.35, contrast));
    }
    vec3 rounded = lens_axes * normalize(vec3(1.0, normalize(lens.xy + 1e-3) * beyond / (rims.x + 0.3)));
    vec3 rim = in_band(frame_colour)
        * (ambient_colour + key_colour * max(0.2, dot(rounded, key_direction)))
        + (0.02 + 0.2 * frame_colour.g) * min(surroundings(reflect(-view, rounded), 0.3, 1.0), 8.0);
    pixel = vec4(encoded(mix(seen.rgb, rim, frame)), seen.a * (1.0 - frame));
}
