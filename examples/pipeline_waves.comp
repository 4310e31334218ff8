#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Frame { uint samples[]; };
layout(push_constant) uniform Push { uint frame; };

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at < samples.length()) samples[at] = (at * at / 7 + frame * at) % 256;
}
