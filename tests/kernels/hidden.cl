// With no library, so that it reads the hidden arguments where its version of code object has them.
__kernel void hidden(__global unsigned *out) {
    __constant unsigned *hidden = (__constant unsigned *)__builtin_amdgcn_implicitarg_ptr();
    unsigned group = __builtin_amdgcn_workgroup_id_x(), own = __builtin_amdgcn_workitem_id_x();
    unsigned index = group * __builtin_amdgcn_workgroup_size_x() + own;
    // Indexed at run time, and so in scratch.
    volatile unsigned squares[100];
    for (unsigned at = 0; at < 100; at++) squares[at] = at * at;
    out[index] = squares[index + hidden[VERSION < 5 ? 0 : 10]];
}
