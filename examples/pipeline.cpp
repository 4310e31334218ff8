// One device makes frames while another counts their samples. The frames move by themselves, in the events' order.
// Usage: pipeline [SAMPLES [FIRST_DEVICE [SECOND_DEVICE]]]
#include "pipeline_histogram.spv.h"
#include "pipeline_waves.spv.h"
#include <gpuproxy.hpp>
#include <iostream>

constexpr uint32_t frames = 12;

// Another of the same backend, or of any; failing that, a second handle of the same.
static std::string second_device(const gp_device_info &first) {
    std::string found = first.selector;
    for (const gp_device_info &other : gp::devices()) {
        if (other.selector == std::string(first.selector)) continue;
        if (other.backend == std::string(first.backend) && other.kind == first.kind) return other.selector;
        if (found == first.selector) found = other.selector;
    }
    return found;
}

int main(int argc, char **argv) try {
    const size_t samples = argc > 1 ? std::stoul(argv[1]) : 1 << 20;
    gp::device first = gp::open(argc > 2 ? argv[2] : ""), second = gp::open(argc > 3 ? argv[3] : second_device(first.info()));
    gp::queue making(first), counting(second);
    making.trace_name("making");
    counting.trace_name("counting");
    gp::kernel make(first, pipeline_waves_spv), count(second, pipeline_histogram_spv);

    // One is made while the other is counted.
    const gp::buffer<uint32_t> slots[] = {{first, samples, "even frames"}, {first, samples, "odd frames"}};
    gp::buffer<uint32_t> histogram(second, 256, "histogram");
    gp::event counted[2];
    for (uint32_t frame = 0; frame < frames; frame++) {
        const std::string label = "frame " + std::to_string(frame);
        making.trace_label(label);
        counting.trace_label(label);
        if (counted[frame % 2]) making.wait(counted[frame % 2]);
        making.launch(make, make.cover(samples), slots[frame % 2], gp::push(frame));
        counting.wait(making.record());
        counting.launch(count, count.cover(samples), slots[frame % 2], histogram);
        counted[frame % 2] = counting.record();
    }

    std::vector<uint32_t> expected(256);
    for (uint32_t frame = 0; frame < frames; frame++) {
        for (uint32_t at = 0; at < samples; at++) expected[(at * at / 7 + frame * at) % 256]++;
    }
    counting.trace_label(nullptr);
    if (counting.read(histogram) != expected) throw std::runtime_error("the histogram is wrong");
    std::cout << frames << " frames went from " << first.info().selector << " to " << second.info().selector << ". The host agrees.\n";
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
