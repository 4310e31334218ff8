KERNEL void triad(GLOBAL float *a, GLOBAL const float *b, GLOBAL const float *c) {
    uint i = GLOBAL_ID(0);
    a[i] = b[i] + 3.0f * c[i];
}
