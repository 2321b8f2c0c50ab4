// The shape of glasses, for drawing them and for their shadow.
uniform bool has_glasses;
uniform vec4 lens_shape;  // half width, half height, squareness, narrowing
uniform vec3 rims;        // half thickness above and below; the height of the bridge and hinges
uniform vec4 transmission_colour;

// About how far a place on the lens's plane lies outside the lens. x runs towards the temple.
float beyond_lens(vec2 place) {
    vec2 size = lens_shape.xy * vec2(1.0 + lens_shape.w * min(0.0, place.y / lens_shape.y), 1.0);
    vec2 share = abs(place) / max(size, 1.0) + 1e-4;
    vec2 powers = pow(share, vec2(lens_shape.z));
    float radius = pow(powers.x + powers.y, 1.0 / lens_shape.z);
    return (radius - 1.0) * dot(powers, size) / (powers.x + powers.y + 1e-12);
}

float frame_cover(vec2 place, float beyond, float blur) {
    float rim = mix(rims.y, rims.x, smoothstep(-0.2, 0.4, place.y / lens_shape.y));
    float bar = inside(abs(place.y - rims.z * lens_shape.y), 0.4 + rims.x, blur) * step(0.0, beyond);
    return max(inside(abs(beyond), rim, blur) * min(1.0, 1.5 * rim / blur), bar);
}
