// build: -DKIND=sampler2D -DAXES=xy | D1: -DKIND=sampler1D -DAXES=x | D1Array: -DKIND=sampler1DArray -DAXES=xy | D2Array: -DKIND=sampler2DArray -DAXES=xyz -O | D3: -DKIND=sampler3D -DAXES=xyz --target-env=vulkan1.2
// Samples each of several images, through its own sampler, at the places in a buffer.
#version 450
layout(constant_id = 0) const int COUNT = 1;
layout(local_size_x = 64) in;
layout(binding = 0) uniform KIND images[COUNT];
layout(binding = 1) buffer Places { vec4 places[]; };

vec4 sampled(KIND image, vec4 place) {
    return textureLod(image, place.AXES, 0);
}

void main() {
    places[gl_GlobalInvocationID.x] = sampled(images[gl_WorkGroupID.x], places[gl_GlobalInvocationID.x]);
}
