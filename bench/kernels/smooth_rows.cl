KERNEL void smooth_rows(GLOBAL uint *result, GLOBAL const uint *frame) {
    uint at = GLOBAL_ID(1) * GROUP_COUNT(0) * 256 + GLOBAL_ID(0);
    uint a = frame[at], b = frame[at - (GLOBAL_ID(0) > 0)];
    result[at] = (a & b) + (((a ^ b) & 0xfefefefe) >> 1);
}
