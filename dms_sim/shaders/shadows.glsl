// Shadows come from a map of how far forward the figure reaches at each place.
uniform sampler2D relief;
uniform float relief_span, shadow_depth;

float slope_towards(vec3 place, vec2 way, float reach) {
    float height = textureLod(relief, (place.yz + reach * way) / relief_span + 0.5, 0.0).r;
    float rise = height - place.x - 0.5;
    // Light passes behind whatever stands far in front, as the chin does of the neck.
    rise *= inside(rise, 45.0, 15.0);
    // The map ends at the chin.
    return rise * inside(-place.z, 0.5 * relief_span - 8.0, 10.0) / reach;
}

// The shares of the ambient light and of the key light that reach this place.
vec2 light_reaching(vec3 place) {
    float sky = 0.0;
    for (int i = 0; i < 6; i++) {
        float angle = 1.0472 * float(i) + 1.5708;
        vec2 way = vec2(cos(angle), sin(angle));
        float slope = max(slope_towards(place, way, 3.0), slope_towards(place, way, 9.0));
        slope = max(max(slope, slope_towards(place, way, 20.0)), -0.4);
        sky += (1.0 - slope * inversesqrt(1.0 + slope * slope))
            * max(0.1, 1.0 + 1.3 * dot(way, sky_slope.yz));
    }
    float aside = length(key_direction.yz) + 1e-4, slope = -10.0;
    for (int i = 0; i < 6; i++) {
        slope = max(slope, slope_towards(place, key_direction.yz / aside, 2.0 * pow(1.8, float(i))));
    }
    float key = inside(atan(slope), atan(key_direction.x, aside), key_size + 0.15);
    // Light that has bounced about, or passed through the skin, softens both.
    return vec2(0.1 + 0.9 * pow(min(sky / 6.0, 1.2), shadow_depth), 0.06 + 0.94 * key);
}
