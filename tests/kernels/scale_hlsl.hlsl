// As scale.wgsl. The texture and the sampler land on one binding.
Texture2D<float4> picture : register(t0);
SamplerState smoothly : register(s0);
RWTexture2D<float4> scaled : register(u2);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint2 size;
    scaled.GetDimensions(size.x, size.y);
    scaled[id.xy] = picture.SampleLevel(smoothly, (id.xy + 0.5) / size, 0);
}
