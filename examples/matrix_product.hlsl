// c = a b, for square matrices of any size. A group shares each tile of a and of b among its threads.
#define TILE 16

[[vk::binding(0)]] StructuredBuffer<float> a;
[[vk::binding(1)]] StructuredBuffer<float> b;
[[vk::binding(2)]] RWStructuredBuffer<float> c;
[[vk::push_constant]] cbuffer Push { uint size; };

groupshared float a_tile[TILE][TILE];
groupshared float b_tile[TILE][TILE];

[numthreads(TILE, TILE, 1)]
void main(uint3 at : SV_DispatchThreadID, uint3 own : SV_GroupThreadID) {
    float sum = 0;
    for (uint start = 0; start < size; start += TILE) {
        a_tile[own.y][own.x] = at.y < size && start + own.x < size ? a[at.y * size + start + own.x] : 0;
        b_tile[own.y][own.x] = at.x < size && start + own.y < size ? b[(start + own.y) * size + at.x] : 0;
        GroupMemoryBarrierWithGroupSync();
        for (uint step = 0; step < TILE; step++) sum += a_tile[own.y][step] * b_tile[step][own.x];
        GroupMemoryBarrierWithGroupSync();
    }
    if (at.x < size && at.y < size) c[at.y * size + at.x] = sum;
}
