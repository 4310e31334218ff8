// Makes each of the driver's calls fail in turn, and the host's allocations. Each time there must be a status that says so, or the right result;
// no hang, no leak, and no harm to what was written before.
#include "failing_driver.h"
#include "workload.hpp"
#include <iostream>
#include <thread>
#include <unistd.h>

// Whether it worked.
template <class Work> static bool attempt(Work work) try {
    return work(), true;
} catch (const gp::error &failure) {
    expect(failure.status() != GP_ERROR_INTERNAL && std::strlen(failure.what()) > 10, failure.what());
    return false;
}

static bool use_a_device() {
    bool has_worked = true;
    const bool is_intact = attempt([&] {
        const gp::device device = gp::open();
        const gp::queue queue(device);
        const gp::buffer kept(device, counting(1000, 5));
        queue.finish();
        for (auto work : workload) has_worked &= attempt([&] { work(device, 3); });
        expect(queue.read(kept) == counting(1000, 5), "earlier data was harmed");
    });
    return has_worked && is_intact;
}

// The last reference may be on one of the library's threads.
static bool settles_at(long objects) {
    for (int round = 0; round < 5000 && driver_live_objects() != objects; round++) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return driver_live_objects() == objects;
}

// Returns how many events were made before there was no room for one.
static size_t run_out_of_host_memory() {
    const gp::device device = gp::open();
    const gp::queue queue(device);
    const gp::buffer kept(device, counting(1000, 5)), large(device, counting(3 << 20, 0));
    const words values(large.size());
    std::vector<gp::event> events;
    for (auto work : workload) work(device, 3);
    host_refuse(0, SIZE_MAX);
    for (auto work : workload) attempt([&] { work(device, 3); });
    queue.suspend();
    expect(gp_write(queue.get(), large.get(), 0, values.data(), large.byte_size()) == GP_ERROR_OUT_OF_MEMORY, "a large copy was kept");
    queue.resume();
    while (attempt([&] { events.push_back(gp::event::on_host()); })) {}
    expect(gp_queue_suspend(queue.get()) == GP_ERROR_OUT_OF_MEMORY, "a call was not refused");
    expect(queue.read(kept) == counting(1000, 5) && queue.read(large) == counting(3 << 20, 0), "earlier data was harmed");
    const size_t made = events.size();
    events.clear();
    queue.fill(kept, 1);
    host_refuse(1, 0);
    return made;
}

// Usage: driver_faults [DENSE]. Of each function, the first DENSE calls are failed, and ever fewer of the later ones.
int main(int argc, char **argv) try {
    const long dense = argc > 1 ? std::stol(argv[1]) : 1000;
    expect(use_a_device(), "it fails with no fault");
    driver_fail(-1, 0);
    expect(use_a_device(), "it fails with no fault");
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    const long at_rest = driver_live_objects();
    std::vector<long> calls;
    for (int function = 0; function < driver_functions(); function++) calls.push_back(driver_calls_that_can_fail(function));

    int faults = 0, noticed = 0;
    for (int function = 0; function < int(calls.size()); function++) {
        for (long call = 1; call <= calls[size_t(function)]; call = call < dense ? call + 1 : 2 * call) {
            std::cout << driver_function_name(function) << ", call " << call << std::endl;
            alarm(120);
            driver_fail(function, call);
            faults++, noticed += !use_a_device();
            expect(settles_at(at_rest), "one of the driver's objects leaked, or was freed twice");
        }
    }
    driver_fail(-1, 0);
    // All but the sizes that starting a thread needs.
    for (auto [least, most] : {std::pair<size_t, size_t>{129, 4095}, {4097, SIZE_MAX}}) {
        host_refuse(least, most);
        expect(use_a_device() && settles_at(at_rest), "it fails without malloc");
    }
    host_refuse(1, 0);
    const size_t fitted = run_out_of_host_memory();
    expect(run_out_of_host_memory() > fitted / 2 && settles_at(at_rest), "the reserve or the driver has leaked");
    expect(use_a_device() && noticed > faults / 2, "it has not recovered, or the faults had no effect");
    std::cout << faults << " faults, of which " << noticed << " were reported\n";
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
