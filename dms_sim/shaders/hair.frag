uniform vec4 strand_colour;
in float cover;  // A hair is thinner than the line that stands for it.
out vec4 pixel;

void main() {
    pixel = vec4(encoded(0.7 * in_band(strand_colour) * (ambient_colour + key_colour)), cover);
}
