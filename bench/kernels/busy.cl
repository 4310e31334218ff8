KERNEL void busy(GLOBAL uint *counts) {
    uint value = GLOBAL_ID(0) | 1u;
    for (uint round = 0; round < 500; round++) value = (value ^ (value >> 7)) * 1664525u;
    if (value == 0) counts[1] = 1;
    if (LOCAL_ID(0) == 0) ATOMIC_ADD(counts, 1u);
}
