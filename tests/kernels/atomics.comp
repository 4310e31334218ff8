#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Totals { uint sum, lowest, highest, all_of, any_of, odd_of, winners, lock, swapped; int signed_low, signed_high; uint from_shared; };

shared uint group_sum;

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (gl_LocalInvocationIndex == 0) group_sum = 0;
    barrier();
    atomicAdd(sum, id);
    atomicMin(lowest, id + 5);
    atomicMax(highest, id | 0x80000000u);
    atomicAnd(all_of, id | 0xf000);
    atomicOr(any_of, id);
    atomicXor(odd_of, id * id);
    if (atomicCompSwap(lock, 0, id + 1) == 0) atomicAdd(winners, 1);
    atomicExchange(swapped, 42);
    atomicMin(signed_low, 100 - int(id));
    atomicMax(signed_high, 100 - int(id));
    atomicAdd(group_sum, 3);
    memoryBarrier();
    barrier();
    if (gl_LocalInvocationIndex == 63) atomicAdd(from_shared, group_sum);
}
