#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1, rgba8) writeonly uniform image2D sharpened;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    // A linear sample at each corner of the pixel averages four, which makes a 3 x 3 blur.
    vec4 blurred = vec4(0);
    for (int corner = 0; corner < 4; corner++) {
        blurred += textureLod(photo, vec2(at + ivec2(corner % 2, corner / 2)) / textureSize(photo, 0), 0) / 4;
    }
    vec4 pixel = texelFetch(photo, at, 0);
    // A store outside the image does nothing, so the grid may overhang it.
    imageStore(sharpened, at, vec4(pixel.rgb + 1.5 * (pixel.rgb - blurred.rgb), pixel.a));
}
