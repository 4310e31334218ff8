// build: --target-env=vulkan1.0
// Gathers and offsets, atomics, and stores that others in the workgroup load.
#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform usampler2D numbers;
layout(binding = 1, r32i) coherent uniform iimage2D tally;
layout(binding = 2) writeonly buffer Found { uvec4 found[][2]; };

void main() {
    ivec2 at = ivec2(gl_LocalInvocationID.xy), size = textureSize(numbers, 0);
    int index = int(gl_LocalInvocationIndex);
    imageAtomicAdd(tally, ivec2(0, 4), index);
    imageAtomicMin(tally, ivec2(1, 4), 3 - index);
    imageAtomicOr(tally, ivec2(2, 4), 1 << index);
    imageAtomicCompSwap(tally, ivec2(3, 4), 0, 77);
    imageStore(tally, at, ivec4(index));
    memoryBarrierImage();
    barrier();
    found[index][0] = textureGather(numbers, vec2(at + 1) / vec2(size), 1);
    found[index][1] = uvec4(
        textureLodOffset(numbers, (vec2(at) + 0.5) / vec2(size), 0, ivec2(-1, 2)).x,
        texelFetchOffset(numbers, at / 2, 0, ivec2(1, 2)).x,
        imageLoad(tally, 3 - at).x,
        textureQueryLevels(numbers) + texelFetch(numbers, at, 1 + index).x);
}
