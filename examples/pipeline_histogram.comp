#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Frame { uint samples[]; };
layout(binding = 1) buffer Histogram { uint counts[256]; };

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at < samples.length()) atomicAdd(counts[samples[at]], 1);
}
