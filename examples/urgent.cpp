// Times a small task beside one long launch: first as its equal, and then with the long one at a lower priority, which
// has the library cut it into slices. Usage: urgent [ROUNDS]
#include "urgent.spv.h"
#include <algorithm>
#include <gpuproxy.hpp>
#include <iostream>

using timer = std::chrono::steady_clock;

static void contend(const gp::device &device, const gp::kernel &busy, int32_t background_priority, uint32_t rounds) {
    gp::queue urgent(device), background(device, background_priority);
    urgent.trace_name("urgent");
    background.trace_name("background");
    gp::buffer<uint32_t> urgent_counts(device, 2), background_counts(device, 2);
    const auto task = [&] {
        const auto start = timer::now();
        urgent.launch(busy, 1, urgent_counts, gp::push(1));
        urgent.finish();
        return timer::now() - start;
    };
    task();

    const uint32_t groups = 1000 * device.info().compute_units;
    const auto start = timer::now();
    background.launch(busy, groups, background_counts, gp::push(rounds));
    const gp::event finished = background.record();
    uint32_t tasks = 0;
    timer::duration longest{};
    do longest = std::max(longest, task()), tasks++;
    while (!finished.wait_for(std::chrono::milliseconds(2)));
    const std::chrono::duration<double, std::milli> in_all = timer::now() - start, worst = longest;

    if (urgent.read(urgent_counts)[0] != tasks + 1 || urgent.read(background_counts)[0] != groups) throw std::runtime_error("a group was lost");
    std::cout << "Beside a launch of " << in_all.count() << " ms at priority " << background_priority << ", the slowest of " << tasks
              << " tasks took " << worst.count() << " ms.\n";
}

int main(int argc, char **argv) try {
    const auto rounds = uint32_t(argc > 1 ? std::stoul(argv[1]) : 20000);
    gp::device device = gp::open();
    gp::kernel busy(device, urgent_spv);
    for (int32_t priority : {0, -1}) contend(device, busy, priority, rounds);
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
