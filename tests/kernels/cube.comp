#version 450
layout(local_size_x = 1) in;
layout(binding = 3, rgba8) uniform imageCube faces;
void main() { imageStore(faces, ivec3(0), vec4(1)); }
