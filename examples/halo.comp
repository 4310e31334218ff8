// One step of heat diffusion, for a strip with a halo row above and below. The plate's sides are insulated.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Before { float before[]; };
layout(binding = 1) writeonly buffer After { float after[]; };
layout(push_constant) uniform Push { uint width, first_row, row_step; };

void main() {
    uint x = gl_GlobalInvocationID.x, at = (first_row + gl_GlobalInvocationID.y * row_step) * width + x;
    if (x >= width) return;
    float left = before[x > 0 ? at - 1 : at], right = before[x + 1 < width ? at + 1 : at];
    after[at] = 0.25 * ((left + right) + (before[at - width] + before[at + width]));
}
