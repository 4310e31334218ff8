KERNEL void reduction(GLOBAL float *sums, GLOBAL const float *values) {
    SHARED float partial[256];
    uint own = LOCAL_ID(0), first = GROUP_ID(0) * 4096 + own;
    float sum = 0;
    for (uint step = 0; step < 16; step++) sum += values[first + step * 256];
    partial[own] = sum;
    BARRIER();
    for (uint span = 128; span > 0; span /= 2) {
        if (own < span) partial[own] += partial[own + span];
        BARRIER();
    }
    if (own == 0) sums[GROUP_ID(0)] = partial[0];
}
