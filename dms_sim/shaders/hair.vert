in vec4 in_strand;  // place and width
out float cover;

void main() {
    cover = min(1.0, in_strand.w * pixels_per_mm);
    gl_Position = on_screen(in_strand.xyz);
}
