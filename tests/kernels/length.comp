#version 450
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Items { uint items[]; };
layout(binding = 1) writeonly buffer Length { uint count; };

void main() {
    count = items.length();
}
