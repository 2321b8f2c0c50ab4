#version 330
// Everything is in the head's frame: millimetres forward, left and up. A picture's alpha says how
// clearly an eye shows at that pixel.
uniform mat4 projection;
uniform vec3 camera_position;
uniform float pixels_per_mm;

uniform bool infrared;
uniform vec3 key_direction, key_colour, ambient_colour, sky_slope;
uniform float key_size;
uniform vec4 shade;
uniform vec3 window_directions[3], window_shapes[3];

uniform sampler2D noise;
uniform vec2 grain_offset;

vec4 noise_at(vec2 place) {
    return textureLod(noise, place + grain_offset, 0.0) - 0.5;
}

float inside(float distance, float edge, float blur) {
    return 1.0 - smoothstep(edge - blur, edge + blur, distance);
}

// Where a place shows in the picture. Behind glasses, the eyes seem flatter or deeper.
uniform float bending, eye_plane;
vec4 on_screen(vec3 place) {
    float near_eye = inside(length(vec2(abs(place.y) - 32.0, place.z)), 24.0, 7.0) * step(-25.0, place.x);
    place.x += near_eye * (bending - 1.0) * (place.x - eye_plane);
    return projection * vec4(place, 1.0);
}

// A colour is red, green, blue and near infrared.
vec3 in_band(vec4 colour) {
    return infrared ? colour.aaa : colour.rgb;
}

vec3 encoded(vec3 light) {
    return sqrt(max(light, 0.0));
}

// What a mirror shows along this ray. `spread` is the least angle that a pixel can resolve.
vec3 surroundings(vec3 ray, float spread, float key_seen) {
    float glow = 0.5 + 0.5 * dot(ray, sky_slope);
    for (int i = 0; i < 3; i++) {
        vec3 offset = ray - window_directions[i];
        glow += window_shapes[i].z * inside(length(offset.xy), window_shapes[i].x, 0.04 + spread)
            * inside(abs(offset.z), window_shapes[i].y, 0.04 + spread);
    }
    float size = max(key_size, spread);
    float lamp = inside(length(ray - key_direction), size, 0.5 * size) / (size * size);
    return ambient_colour * glow + key_colour * lamp * key_seen;
}
