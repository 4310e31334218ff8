// build: -DKIND=uimage2D -DAXES=xy | D1: -DKIND=uimage1D -DAXES=x | D1Buffer: -DKIND=uimageBuffer -DAXES=x | D1Array: -DKIND=uimage1DArray -DAXES=xy | D2Array: -DKIND=uimage2DArray -DAXES=xyz -gV | D3: -DKIND=uimage3D -DAXES=xyz
// Turns an image end for end on every axis, and adds one. The grid may be larger than the image.
#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, r16ui) uniform KIND source;
layout(binding = 1, r16ui) uniform KIND target;

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID) - 1, size = ivec3(1);
    size.AXES = imageSize(source);
    ivec3 used = ivec3(0);
    used.AXES = at.AXES;
    if (at == used) imageStore(target, at.AXES, imageLoad(source, (size - 1 - at).AXES) + 1);
}
