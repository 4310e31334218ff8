#include "vector_add.spv.h"
#include <gpuproxy.hpp>
#include <iostream>

int main() {
    gp::device device = gp::open();
    gp::queue queue(device);
    gp::kernel add(device, vector_add_spv);
    gp::buffer<float> a(device, {1, 2, 3, 4}), b(device, {10, 20, 30, 40});
    queue.launch(add, add.cover(b.size()), a, b);
    for (float sum : queue.read(b)) std::cout << sum << ' ';
    std::cout << '\n';
}
