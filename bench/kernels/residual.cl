KERNEL void residual(GLOBAL float *largest, GLOBAL const float *next, GLOBAL const float *field) {
    SHARED float partial[256];
    uint own = LOCAL_ID(0);
    float most = 0;
    for (uint at = own; at < 4096; at += 256) most = fmax(most, fabs(next[at] - field[at]));
    partial[own] = most;
    for (uint span = 128; span > 0; span /= 2) {
        BARRIER();
        if (own < span) partial[own] = fmax(partial[own], partial[own + span]);
    }
    if (own == 0) largest[0] = partial[0];
}
