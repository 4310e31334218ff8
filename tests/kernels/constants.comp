// build: --target-env=vulkan1.2
#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int OFFSET = -5;
layout(constant_id = 2) const float GAIN = 1.5;
layout(constant_id = 3) const bool NEGATE = false;
layout(constant_id = 4) const uint64_t WIDE = 1ul;
layout(constant_id = 5) const uint SLOTS = 2;
layout(binding = 0) writeonly buffer Results { int results[]; };

const uvec2 SWAPPED = gl_WorkGroupSize.yx;
shared int slots[SLOTS * 2 + 1];

void main() {
    if (gl_LocalInvocationIndex != 0) return;
    slots[SLOTS * 2] = OFFSET;
    results[0] = int(SWAPPED.y);
    results[1] = NEGATE ? -slots[SLOTS * 2] : slots[SLOTS * 2];
    results[2] = int(GAIN * 100.0);
    results[3] = int(WIDE >> 40);
    results[4] = int(slots.length());
}
