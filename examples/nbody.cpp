// Two discs of stars collide, in a WGSL kernel that a graph replays. Saves a long exposure of their paths.
// Usage: nbody nbody.wgsl PICTURE.png [BODIES [STEPS]]
#include <algorithm>
#include <cmath>
#include <gpuproxy.hpp>
#include <iostream>
#include <png.h>
#include <random>

constexpr uint32_t side = 800;

struct body {
    float x, y, speed_x, speed_y;
};

// Mirror images of each other, so that their momentum is zero.
static std::vector<body> two_discs(size_t count) {
    std::minstd_rand random(1);
    std::uniform_real_distribution<float> unit;
    std::vector<body> bodies;
    while (bodies.size() < count) {
        const float radius = 0.05f + 0.35f * unit(random), angle = 6.2832f * unit(random), speed = std::sqrt(1.1f * (radius - 0.05f) / radius);
        const body star{radius * std::cos(angle) - 0.9f, radius * std::sin(angle) - 0.3f, 0.35f - speed * std::sin(angle), speed * std::cos(angle) - 0.15f};
        bodies.insert(bodies.end(), {star, {-star.x, -star.y, -star.speed_x, -star.speed_y}});
    }
    return bodies;
}

static void save(const std::vector<uint32_t> &exposure, const char *path) {
    const float brightest = std::log1p(float(*std::max_element(exposure.begin(), exposure.end())));
    std::vector<uint8_t> pixels;
    for (uint32_t visits : exposure) {
        const float light = visits ? std::log1p(float(visits)) / brightest : 0;
        for (float gamma : {1.0f, 1.1f, 0.6f}) pixels.push_back(uint8_t(255 * std::pow(light, gamma)));
    }
    png_image png{};
    png.version = PNG_IMAGE_VERSION, png.width = png.height = side, png.format = PNG_FORMAT_RGB;
    if (!png_image_write_to_file(&png, path, 0, pixels.data(), 0, nullptr)) throw std::runtime_error(png.message);
}

int main(int argc, char **argv) try {
    if (argc < 3) throw std::runtime_error("usage: nbody nbody.wgsl PICTURE.png [BODIES [STEPS]]");
    const std::vector<body> start = two_discs(argc > 3 ? std::stoul(argv[3]) : 2048);
    const size_t steps = argc > 4 ? std::stoul(argv[4]) : 300;

    gp::device device = gp::open();
    gp::queue queue(device);
    gp::kernel advance(device, argv[1], "advance", {{"side", side}, {"pull", 1.0 / double(start.size())}});
    gp::buffer<body> even(device, start), odd(device, start.size());
    gp::buffer<uint32_t> exposure(device, side * side);

    gp::graph two_steps(device);
    two_steps.recorder().launch(advance, advance.cover(start.size()), even, odd, exposure);
    two_steps.recorder().launch(advance, advance.cover(start.size()), odd, even, exposure);
    for (size_t step = 0; step < steps; step += 2) queue.replay(two_steps);

    double momentum = 0;
    for (const body &star : queue.read(even)) momentum += star.speed_x / double(start.size());
    if (!(std::abs(momentum) < 1e-3)) throw std::runtime_error("momentum was not conserved");
    save(queue.read(exposure), argv[2]);
    std::cout << start.size() << " bodies kept their momentum on " << device.info().name << ". Saved as " << argv[2] << '\n';
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
