// OpenCL C only.
KERNEL void blur(__read_only image2d_t source, __write_only image2d_t target) {
    const sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int2 at = (int2)(GLOBAL_ID(0), GLOBAL_ID(1));
    write_imagef(target, at, read_imagef(source, linear, convert_float2(at) / convert_float2(get_image_dim(source))));
}
