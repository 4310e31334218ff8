// build: | optimized: -O | clusters: -DCLUSTERS
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_KHR_shader_subgroup_quad : enable
layout(local_size_x = 128) in;
#include "check.glsl"

uint count_active() {
    return subgroupAdd(U(1));
}

void main() {
    uint lane = gl_SubgroupInvocationID, size = gl_SubgroupSize, evens = (size + 1) / 2;
    SAME(gl_NumSubgroups * size, 128); SAME(gl_SubgroupID * size + lane, gl_LocalInvocationIndex);
    SAME(subgroupElect(), lane == 0);
    SAME(subgroupAny(lane == size - 1), true); SAME(subgroupAll(lane == 0), size == 1);
    SAME(subgroupAllEqual(uvec2(7, gl_SubgroupID)), true); SAME(subgroupAllEqual(vec2(7, lane)), size == 1);

    SAME(subgroupAdd(lane), size * (size - 1) / 2); SAME(subgroupInclusiveAdd(lane), lane * (lane + 1) / 2);
    SAME(subgroupExclusiveAdd(U(2)), 2 * lane); NEAR(subgroupMul(lane == 0 ? 3.0 : 1.0), 3.0);
    SAME(subgroupMin(int(lane) - 3), -3); SAME(subgroupMax(int(lane) - 300), int(size) - 301); SAME(subgroupMin(lane + 5), 5);
    NEAR(subgroupMax(vec2(lane, -1.0 - lane)).y, -1.0); SAME(subgroupExclusiveMin(U(9)), lane == 0 ? ~0u : 9u);
    SAME(subgroupOr(lane), size - 1); SAME(subgroupAnd(lane | 256u), 256); SAME(subgroupInclusiveXor(U(1)), (lane + 1) % 2);

    uvec4 ballot = subgroupBallot(lane % 2 == 0);
    SAME(subgroupBallotBitCount(ballot), evens); SAME(subgroupBallotExclusiveBitCount(ballot), (lane + 1) / 2);
    SAME(subgroupBallotInclusiveBitCount(ballot), lane / 2 + 1); SAME(subgroupInverseBallot(ballot), lane % 2 == 0);
    SAME(subgroupBallotFindLSB(ballot), 0); SAME(subgroupBallotFindMSB(ballot), 2 * evens - 2);
    SAME(subgroupBallotBitExtract(ballot, U(0)), true); SAME(subgroupBallotBitCount(gl_SubgroupLtMask), lane);
    SAME(subgroupBallotBitCount(gl_SubgroupGeMask), size - lane); SAME(subgroupBallotFindLSB(gl_SubgroupEqMask), lane);

    SAME(subgroupBroadcast(lane + 9, 0), 9); SAME(subgroupShuffle(lane * 3, size - 1 - lane), (size - 1 - lane) * 3);
    SAME(subgroupShuffleXor(lane, size / 2), lane ^ (size / 2));
    uint below = subgroupShuffleUp(lane, 1), above = subgroupShuffleDown(lane, 1);
    TRUE((lane == 0 || below == lane - 1) && (lane == size - 1 || above == lane + 1));

    // Lanes that part see only each other, and come together again.
    if (lane % 2 == 0) {
        SAME(count_active(), evens);
    } else {
        SAME(subgroupBroadcastFirst(lane), 1); SAME(subgroupInclusiveAdd(U(1)), (lane + 1) / 2);
    }
    SAME(count_active(), size);
    for (uint round = 0; round <= lane % 2 + U(1); round++) {
        SAME(count_active(), round < 2 ? size : size / 2);
        if (lane == 0) SAME(count_active(), 1);
    }
    subgroupBarrier();
    SAME(count_active(), size);

#ifdef CLUSTERS
    SAME(subgroupClusteredAdd(lane, 4), lane / 4 * 16 + 6);
    SAME(subgroupQuadBroadcast(lane, 2), lane / 4 * 4 + 2); SAME(subgroupQuadSwapDiagonal(lane), lane ^ 3);
#endif
}
