KERNEL void invert(GLOBAL uint *result, GLOBAL const uint *frame) {
    uint at = GLOBAL_ID(1) * GROUP_COUNT(0) * 256 + GLOBAL_ID(0);
    result[at] = frame[at] ^ 0xffffff;
}
