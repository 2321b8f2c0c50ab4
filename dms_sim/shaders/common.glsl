#version 330
// Positions are in the cabin frame: metres forward, left and up.
uniform vec3 camera_position;
uniform vec3 light_direction;
uniform bool infrared;

vec3 lit(vec3 colour, vec3 position, vec3 normal, float gloss, float sharpness) {
    vec3 view = normalize(camera_position - position);
    float diffuse = max(dot(normal, light_direction), 0.0);
    float fill = max(dot(normal, view), 0.0);
    float shine = pow(max(dot(normal, normalize(view + light_direction)), 0.0), sharpness);
    vec3 result = colour * (0.22 + 0.55 * diffuse + 0.3 * fill) + gloss * shine;
    // Skin and irises of every colour are pale in the near infrared.
    return infrared ? vec3(0.9 * pow(result.r, 0.75)) : result;
}

float inside(float distance, float edge, float blur) {
    return 1.0 - smoothstep(edge - blur, edge + blur, distance);
}
