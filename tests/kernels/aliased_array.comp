#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint VECTORS = 1;
layout(constant_id = 1) const float GAIN = 1;
layout(binding = 0) buffer Open { uint index; } open[];
layout(binding = 0) buffer Fixed { float value; } two[2];

shared vec3 vectors[VECTORS];

void main() {
    vectors[0] = vec3(GAIN);
    two[1].value = vectors[open[open[0].index].index].x;
}
