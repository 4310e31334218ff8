KERNEL void product(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b) {
    SHARED float left[16][16], right[16][16];
    uint side = GROUP_COUNT(0) * 16, x = LOCAL_ID(0), y = LOCAL_ID(1), column = GLOBAL_ID(0), row = GLOBAL_ID(1);
    float sum = 0;
    for (uint tile = 0; tile < side; tile += 16) {
        left[y][x] = a[row * side + tile + x];
        right[y][x] = b[(tile + y) * side + column];
        BARRIER();
        for (uint step = 0; step < 16; step++) sum += left[y][step] * right[step][x];
        BARRIER();
    }
    c[row * side + column] = sum;
}
