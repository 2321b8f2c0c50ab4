uniform vec3 eye_centre;
uniform mat3 eye_axes;  // The first is the optical axis.
uniform vec3 ball;      // the cornea's centre, the iris's plane, the iris's radius
uniform vec4 iris_colour, sclera_colour, lid_shadow;
uniform vec4 iris_pattern;  // the dark ring's depth and width, the fibres, the collar
uniform float pupil_mm, pupil_glow;
in vec3 position;
in vec2 light;
in vec2 clearance;  // from the upper lid and from the lower
out vec4 pixel;

const float CORNEA_INDEX = 1.35;

// `place` is on the iris's plane.
vec3 iris_at(vec2 place, float blur) {
    float radius = length(place);
    float across = (radius - pupil_mm) / (ball.z - pupil_mm);
    vec4 fibres = noise_at(place / (radius + 0.01) * (0.06 + 0.008 * across));
    vec3 colour = in_band(iris_colour)
        * (1.0 + 1.5 * iris_pattern.z * fibres.r + iris_pattern.w * inside(across, 0.35, 0.2))
        * (1.0 - iris_pattern.x * inside(ball.z - radius, iris_pattern.y, 0.5));
    return mix(colour, vec3(pupil_glow), inside(radius, pupil_mm, blur));
}

void main() {
    float blur = 0.1 + 0.5 / pixels_per_mm;
    vec3 local = (position - eye_centre) * eye_axes;
    vec3 view = normalize((camera_position - position) / vec3(bending, 1.0, 1.0));
    // The sclera overlaps the cornea a little above and below.
    float limbus = length(local.yz * vec2(1.0, 1.05)) + 20.0 * step(local.x, 0.0);
    float cornea = inside(limbus, ball.z, 0.3 + blur);
    vec3 facing = normalize(mix(normalize(local), normalize(local - vec3(ball.x, 0.0, 0.0)), cornea));

    vec3 ray = refract(-view * eye_axes, facing, 1.0 / CORNEA_INDEX);
    vec3 iris = iris_at(local.yz + ray.yz * (ball.y - 0.6 - local.x) / min(ray.x, -0.2), blur);
    vec4 veins = noise_at(local.yz / vec2(200.0, 90.0));
    float flush = smoothstep(6.0, 12.5, length(local.yz)) * (0.7 + veins.g);
    vec3 sclera = in_band(sclera_colour * (1.0 - flush * vec4(0.15, 0.35, 0.35, 0.1)));

    facing = eye_axes * facing;
    vec3 lit_as = normalize(mix(facing, eye_axes[0], cornea));
    float open = mix(lid_shadow.y, 1.0, smoothstep(-0.5, lid_shadow.x, clearance.x))
        * mix(lid_shadow.w, 1.0, smoothstep(-0.2, lid_shadow.z, clearance.y));
    float key = light.y * inside(dot(position, shade.xyz), shade.w, 3.0 + 30.0 * key_size);
    float diffuse = max(0.0, 0.25 + 0.75 * dot(lit_as, key_direction));
    vec3 diffused = mix(sclera, iris, cornea) * (ambient_colour * light.x + key_colour * key * diffuse);

    vec3 mirrored = reflect(-view, facing);
    float fresnel = 0.025 + 0.5 * pow(1.0 - max(dot(facing, view), 0.0), 5.0);
    // The lids and lashes hide much of the world from the wet surface.
    float unhidden = smoothstep(0.0, 1.5, clearance.x - 2.5 * mirrored.z)
        * smoothstep(-0.2, 0.3, mirrored.x) * (0.4 + 0.6 * cornea);
    vec3 wet = fresnel * unhidden * surroundings(mirrored, 0.2 / pixels_per_mm, key);
    pixel = vec4(encoded(open * diffused + wet), 1.0);
}
