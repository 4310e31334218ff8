// build: -DT=vec4 -DSOURCE=texture2D -DTARGET=image2D | uint: -DT=uvec4 -DSOURCE=utexture2D -DTARGET=uimage2D | sint: -DT=ivec4 -DSOURCE=itexture2D -DTARGET=iimage2D
// Copies texels between a buffer and several images, each of which may have another format.
#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(constant_id = 0) const int COUNT = 1;
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) uniform SOURCE sources[COUNT];
layout(binding = 1) writeonly uniform TARGET targets[COUNT];
layout(binding = 2) writeonly buffer Fetched { T fetched[]; };
layout(binding = 3) readonly buffer Stored { T stored[]; };

void main() {
    uint image = gl_WorkGroupID.x, index = image * 32 + gl_LocalInvocationIndex;
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    fetched[index] = texelFetch(sources[image], at, 0);
    imageStore(targets[image], at, stored[index]);
}
