// Multiplies two matrices with a tiled HLSL kernel, and times it on the device. Usage: matrix_product [SIZE]
#include "matrix_product.spv.h"
#include <gpuproxy.hpp>
#include <iostream>
#include <random>

// Of small integers, so that every order of addition gives the same sum.
static std::vector<float> random_matrix(size_t size, unsigned seed) {
    std::minstd_rand random(seed);
    std::vector<float> matrix(size * size);
    for (float &element : matrix) element = float(random() % 9) - 4;
    return matrix;
}

int main(int argc, char **argv) try {
    const size_t size = argc > 1 ? std::stoul(argv[1]) : 1000;
    const std::vector<float> left = random_matrix(size, 1), right = random_matrix(size, 2);

    gp::device device = gp::open();
    gp::queue queue = gp::queue::timed(device);
    gp::kernel product(device, matrix_product_spv);
    gp::buffer<float> a(device, left), b(device, right), c(device, size * size);
    queue.launch(product, product.cover(size, size), a, b, c, gp::push(uint32_t(size)));
    const std::chrono::duration<double> time = queue.record().elapsed();
    const std::vector<float> result = queue.read(c);

    for (size_t row = 0; row < size; row += 1 + size / 50) {
        for (size_t column = 0; column < size; column++) {
            float expected = 0;
            for (size_t step = 0; step < size; step++) expected += left[row * size + step] * right[step * size + column];
            if (result[row * size + column] != expected) throw std::runtime_error("row " + std::to_string(row) + " is wrong");
        }
    }
    std::cout << size << " x " << size << " in " << time.count() * 1e3 << " ms, " << 2e-9 * double(size * size * size) / time.count()
              << " GFLOP/s, on " << device.info().name << ". The host agrees.\n";
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
