#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { uint index, kept[3]; };
layout(binding = 1) buffer Term { uint value; } terms[2];

shared uint common_[3];

void main() {
    uint own[3] = kept;
    own[index] = 7;
    common_[index] = 7;
    barrier();
    kept[0] = own[index / 2] + common_[2];
    terms[index].value = 9;
}
