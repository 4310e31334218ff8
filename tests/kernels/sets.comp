#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 7) writeonly buffer Sums { uint sums[]; };
layout(set = 1, binding = 0) uniform Scale { uint scale; uvec4 bias; };
layout(set = 11, binding = 2) readonly buffer Term { uint values[]; } terms[3];
layout(set = 0, binding = 1) buffer Unused { uint unused[]; };
layout(push_constant) uniform Push { uvec2 pair; uint last; };

void main() {
    uint i = gl_LocalInvocationID.x;
    uint sum = terms[0].values[i] + 10 * terms[1].values[i] + 100 * terms[2].values[i];
    sums[i] = sum * scale + bias[i] + pair.x + pair.y + last;
}
