#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { uint index, kept[3]; };

shared uint common_[3];

void main() {
    uint own[3] = kept;
    own[index] = 7;
    common_[index] = 7;
    kept[0] = own[index / 2] + common_[index / 2];
}
