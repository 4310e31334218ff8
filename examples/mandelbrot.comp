#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) writeonly buffer Picture { uint pixels[]; };
layout(push_constant) uniform View { uvec2 size; vec2 centre; float step; };

const int ITERATIONS = 600;

vec3 colour_at(vec2 c) {
    vec2 z = vec2(0);
    int n = 0;
    for (; n < ITERATIONS && dot(z, z) < 256; n++) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    if (n == ITERATIONS) return vec3(0);
    float smooth_count = n - log2(log2(dot(z, z)));
    return 0.5 + 0.5 * cos(3 + sqrt(smooth_count) * 0.9 + vec3(0, 0.6, 1));
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, size))) return;
    vec3 sum = vec3(0);
    for (int corner = 0; corner < 4; corner++) {
        sum += colour_at(centre + (vec2(pixel) + 0.5 * vec2(corner & 1, corner >> 1) - 0.5 * vec2(size)) * step);
    }
    pixels[pixel.y * size.x + pixel.x] = packUnorm4x8(vec4(sum / 4, 1));
}
